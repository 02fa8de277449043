//! The lists that come with rungs. Their words are in the crate `rungs-lists`.

use std::collections::BTreeMap;
use std::iter;

use rungs_lists::{LISTS, List};

use super::columns::Columns;
use super::{Dictionary, DictionaryId, DictionarySettings, Entry, marker};
use crate::lazy::Lazy;

const DEFAULT_NAME: &str = "english:games";

/// One version of a built-in list. All but its words are known without unpacking it.
///
/// Callers keep an id to repeat their results, so every version that was released is still served.
pub struct BuiltIn {
    pub name: &'static str,
    pub word_count: u32,
    /// The terms of its sources.
    pub notice: &'static str,
    id: DictionaryId,
    /// Whether its id is older than settings, and so covers only its words.
    is_known_by_words: bool,
    settings: DictionarySettings,
    list: &'static List,
    /// How many versions of the list are newer.
    age: usize,
}

static VERSIONS: Lazy<Vec<BuiltIn>> = Lazy::new(|| {
    let versions = |list: &'static List| {
        list.versions.lines().enumerate().map(move |(age, line)| {
            BuiltIn::read(list, age, line).expect("a built-in list's versions are sound")
        })
    };
    LISTS.iter().flat_map(versions).collect()
});

impl BuiltIn {
    /// Reads one line of a list's `versions`.
    fn read(list: &'static List, age: usize, line: &str) -> Option<Self> {
        let mut cells = line.split('\t');
        let (id, is_known_by_words) =
            (DictionaryId::parse(cells.next()?)?, cells.next()? == "words");
        let (word_count, settings) = marker::read(cells.next()?).ok()?;
        let List { name, notice, .. } = *list;
        Some(Self { name, word_count, notice, id, is_known_by_words, settings, list, age })
    }

    /// The named lists, and the earlier versions that only an id can select.
    pub fn every_version() -> impl Iterator<Item = &'static Self> {
        VERSIONS.iter()
    }

    /// The lists that names stand for, in order of name.
    pub fn named() -> impl Iterator<Item = &'static Self> {
        Self::every_version().filter(|list| !list.is_earlier())
    }

    /// The versions whose ids cover only their words.
    pub fn known_by_words() -> impl Iterator<Item = &'static Self> {
        Self::every_version().filter(|list| list.is_known_by_words)
    }

    /// The list that a name or an id stands for. An empty one means `english:games`.
    pub fn find(dictionary: &str) -> Option<&'static Self> {
        let name = if dictionary.is_empty() { DEFAULT_NAME } else { dictionary };
        Self::named().find(|list| list.name == name).or_else(|| {
            let id = DictionaryId::parse(&name.to_ascii_lowercase())?;
            Self::every_version().find(|list| list.id == id)
        })
    }

    /// Every name, for help and errors.
    pub fn names() -> String {
        Vec::from_iter(Dictionary::built_in_names()).join(", ")
    }

    /// The ids that the list's name stood for before, newest first.
    pub fn earlier_ids(&self) -> impl Iterator<Item = DictionaryId> {
        Self::every_version()
            .filter(|list| list.name == self.name && list.is_earlier())
            .map(Self::id)
    }

    /// Whether the list's name now stands for a later version.
    pub fn is_earlier(&self) -> bool {
        self.age > 0
    }

    pub fn id(&self) -> DictionaryId {
        self.id
    }

    pub fn settings(&self) -> DictionarySettings {
        self.settings.clone()
    }

    pub fn build(&self) -> Dictionary {
        let columns = unpack(pieces(self.list, self.age).into_iter().flat_map(lines));
        Dictionary::new(self.id, columns, self.settings())
    }
}

impl Dictionary {
    /// The list `english`: SCOWL's American words, with its levels as rarities.
    pub fn english() -> Self {
        Self::built_in("english").expect("it is built in")
    }

    /// The default list, `english:games`. It accepts what word games accept, but for slurs and
    /// obscenities, and its rarities say what may be shown: up to 30, an everyday base form, fit
    /// to be an end; up to 35, any everyday word.
    pub fn english_games() -> Self {
        Self::built_in(DEFAULT_NAME).expect("it is built in")
    }

    /// The built-in list with this name or id, as the service knows it. `french:games` and
    /// `spanish:games` have rarities like those of `english:games`, and fold accents.
    pub fn built_in(dictionary: &str) -> Option<Self> {
        BuiltIn::find(dictionary).map(BuiltIn::build)
    }

    /// The names of the built-in lists.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        LISTS.iter().map(|list| list.name)
    }
}

/// The text of the version that has `age` newer ones, as runs of whole lines. Those are runs of the
/// newest version, with the lines that differ between them.
fn pieces(list: &List, age: usize) -> Vec<&'static str> {
    let word = |line: &'static str| line.split(['\t', '\n']).next().unwrap_or_default();
    let (mut changes, mut earlier) = (BTreeMap::new(), list.earlier.split_inclusive('\n'));
    for _ in 0..age {
        let difference = earlier.by_ref().take_while(|&line| line != "\n");
        changes.extend(difference.map(|line| (word(line), line)));
    }
    let (mut pieces, mut rest) = (Vec::new(), list.lines);
    for (changed, line) in changes {
        let before = rest.split_inclusive('\n').take_while(|line| word(line) < changed);
        let unchanged;
        (unchanged, rest) = rest.split_at(before.map(str::len).sum());
        if word(rest) == changed {
            rest = rest.split_once('\n').unwrap_or_default().1;
        }
        pieces.push(unchanged);
        pieces.extend(line.contains('\t').then_some(line));
    }
    pieces.push(rest);
    pieces
}

/// Every command that uses the list waits for this, so nothing is checked here: a test holds the
/// result to the list's id.
fn unpack<'a>(lines: impl Iterator<Item = (Entry<'a>, &'a str)>) -> Columns {
    let (mut columns, mut related) = (Columns::default(), Vec::new());
    for (number, (entry, more_cells)) in (0..).zip(lines) {
        columns.push(entry).expect("a built-in list is small");
        if !more_cells.is_empty() {
            let (clue, ends) = more_cells.split_once('\t').unwrap_or((more_cells, ""));
            columns.push_clue(number, clue).expect("a built-in list is small");
            related.extend(ends.split_whitespace().map(|end| (number, end)));
        }
    }
    let number = |word| columns.find(word).expect("a related word is listed");
    let pairs = related.into_iter().map(|(begin, end)| (begin, number(end))).collect();
    columns.set_related(pairs).expect("a built-in word has few related words");
    columns
}

/// Each line's entry, and the cells after it. Every rarity has two digits, so only the word's end
/// needs a search.
fn lines(mut text: &str) -> impl Iterator<Item = (Entry<'_>, &str)> {
    iter::from_fn(move || {
        let (word, cells) = text.split_at(text.bytes().position(|byte| byte == b'\t')?);
        let &[_, tens, units, _, hidden, next] = cells.as_bytes().first_chunk()?;
        let more_cells;
        (more_cells, text) =
            if next == b'\n' { ("", &cells[6..]) } else { cells[6..].split_once('\n')? };
        let rarity = u32::from(10 * (tens - b'0') + (units - b'0'));
        Some((Entry { word, rarity, hidden: hidden == b'1' }, more_cells))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dictionary::{DictionaryBuilder, format};

    fn with_settings(list: &BuiltIn, settings: DictionarySettings) -> Dictionary {
        let mut builder = DictionaryBuilder::with_settings(settings).unwrap();
        list.build().entries().for_each(|entry| builder.add_entry(entry).unwrap());
        builder.build().unwrap()
    }

    #[test]
    fn a_lists_words_have_its_settings_and_its_id_unless_they_bring_others() {
        for list in BuiltIn::known_by_words() {
            let bare = with_settings(list, DictionarySettings::default());
            assert_eq!((DictionaryId::from(&bare), bare.settings()), (list.id(), &list.settings()));
        }
        let english = BuiltIn::find("english").unwrap();
        let stricter = with_settings(english, english.settings().common_rarity(20));
        assert!(
            DictionaryId::from(&stricter) != english.id()
                && stricter.settings().common_rarity == Some(20)
        );
    }

    /// Reading an export checks each word, their order, the clues and the related pairs.
    #[test]
    fn each_version_is_what_its_id_and_count_say() {
        for list in BuiltIn::every_version() {
            let read = format::read(&format::write(&list.build())).unwrap();
            assert_eq!(
                (DictionaryId::from(&read), read.word_count() as u32),
                (list.id(), list.word_count)
            );
        }
    }

    #[test]
    fn the_script_folds_words_as_their_list_does() {
        for list in ["french:games", "spanish:games"].into_iter().flat_map(Dictionary::built_in) {
            assert!(list.entries().all(|entry| list.normalize(entry.word).unwrap() == entry.word));
        }
    }

    #[test]
    fn hides_inflections_but_not_words_that_share_their_letters() {
        let english = Dictionary::english();
        let is_hidden = |word| english.is_hidden(english.find(word).unwrap());
        for word in ["shit", "shits", "shitting", "shittiest", "bullshitter", "raped", "gypped"] {
            assert!(is_hidden(word), "{word} is offered");
        }
        for word in ["mishit", "grape", "therapist", "cocktail", "assess", "spice", "gypsum"] {
            assert!(!is_hidden(word), "{word} is hidden");
        }
    }

    /// Callers keep these ids to repeat their results, so none may ever leave this test.
    #[test]
    fn every_released_id_is_still_served() {
        for (name, digest) in [
            ("english", "481d77e4e43fb31da85cbd162f1846f8651f7f00c0329ae5088b7ae4d4a1bc26"),
            ("english:games", "08ccb33580827d2e4544d6356c116ab6ebbc3e493013ea2b078ce732dd1b711c"),
            ("english:games", "07c3f8fc748557a5dfe5df782e5cd491f3e10b9003a5e384e238eb47ce7315ce"),
            ("french:games", "260f7e200709ba989766dbce24575f2693dec0af0e62a23b41782de594939f43"),
            ("spanish:games", "4c1965b7c860de033301bc6509cea11a6d0ec9567d7d136201101f8a83136795"),
        ] {
            let found = BuiltIn::find(&format!("sha256:{digest}"));
            assert_eq!(found.map(|list| (list.name, list.id.hex())), Some((name, digest.into())));
        }
    }
}
