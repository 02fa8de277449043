//! The lists that come with rungs. Their words are in the crate `rungs-lists`.

use std::iter;

use super::columns::Columns;
use super::{Dictionary, DictionaryId, DictionarySettings, Entry, Folding};

/// The highest rarity of an everyday word. In SCOWL it is a level.
const EVERYDAY_RARITY: u32 = 35;
/// In a list for games, the highest rarity of a base form that is fit to be an end.
const BASE_FORM_RARITY: u32 = 30;
/// `sha256:` and 64 digits.
const ID_LENGTH: usize = 71;

/// A built-in list. All but its words are known without unpacking it.
pub struct BuiltIn {
    pub name: &'static str,
    /// Callers keep the id to repeat their results, so a release that changes the words must go on
    /// serving the earlier id.
    id: &'static str,
    pub word_count: u32,
    /// The terms of its sources.
    pub notice: &'static str,
    language: &'static str,
    endpoint_rarity: Option<u32>,
    /// The rules of its folding, and the letters that they spare.
    folding: (&'static str, &'static str),
    lines: &'static str,
    difference: Option<Difference>,
}

// These are statics, since each use of a constant could put another copy of its words in the binary.
static ENGLISH: BuiltIn =
    BuiltIn { name: "english", endpoint_rarity: None, ..BuiltIn::new(&rungs_lists::ENGLISH) };
static GAMES: BuiltIn = BuiltIn { name: "english:games", ..BuiltIn::new(&rungs_lists::GAMES) };
static FRENCH: BuiltIn = BuiltIn {
    name: "french:games",
    language: "fr",
    folding: ("accents", ""),
    ..BuiltIn::new(&rungs_lists::FRENCH)
};
static SPANISH: BuiltIn = BuiltIn {
    name: "spanish:games",
    language: "es",
    folding: ("accents", "ñ"),
    ..BuiltIn::new(&rungs_lists::SPANISH)
};

/// `english:games` before it accepted the words of Letterpress and Wordnik.
static EARLIER_GAMES: BuiltIn = BuiltIn {
    id: "sha256:08ccb33580827d2e4544d6356c116ab6ebbc3e493013ea2b078ce732dd1b711c",
    word_count: 255_191,
    difference: Some(Difference { lines: rungs_lists::EARLIER_GAMES, highest_rarity: 80 }),
    ..GAMES
};

impl BuiltIn {
    /// The lists that names stand for, in order of name.
    pub const ALL: [&Self; 4] = [&ENGLISH, &GAMES, &FRENCH, &SPANISH];

    /// The named lists, and the earlier versions that only an id can select.
    pub const EVERY_VERSION: [&Self; 5] = [&ENGLISH, &GAMES, &FRENCH, &SPANISH, &EARLIER_GAMES];

    /// The lists whose ids are older than settings, and so cover only their words.
    pub const KNOWN_BY_WORDS: [&Self; 2] = [&ENGLISH, &EARLIER_GAMES];

    /// An English list for games, with no name yet.
    const fn new(&rungs_lists::List { id_and_count, lines, notice }: &rungs_lists::List) -> Self {
        let (id, count) = id_and_count.split_at(ID_LENGTH);
        let Ok(word_count) = u32::from_str_radix(count.trim_ascii(), 10) else {
            panic!("id.txt must hold an id and a number of words");
        };
        Self {
            name: "",
            id,
            word_count,
            notice,
            language: "en",
            endpoint_rarity: Some(BASE_FORM_RARITY),
            folding: ("", ""),
            lines,
            difference: None,
        }
    }

    /// The list that a name or an id stands for. An empty one means `english:games`.
    pub fn find(dictionary: &str) -> Option<&'static Self> {
        let name = if dictionary.is_empty() { GAMES.name } else { dictionary };
        let by_id =
            || Self::EVERY_VERSION.into_iter().find(|list| list.id.eq_ignore_ascii_case(name));
        Self::ALL.into_iter().find(|list| list.name == name).or_else(by_id)
    }

    /// Every name, for help and errors.
    pub fn names() -> String {
        Self::ALL.map(|list| list.name).join(", ")
    }

    /// The ids that the list's name stood for before, newest first.
    pub fn earlier_ids(&self) -> impl Iterator<Item = DictionaryId> {
        let earlier = Self::EVERY_VERSION.into_iter().filter(|list| list.is_earlier());
        earlier.filter(|list| list.name == self.name).map(Self::id)
    }

    /// Whether the list's name now stands for a later version.
    pub fn is_earlier(&self) -> bool {
        self.difference.is_some()
    }

    pub fn id(&self) -> DictionaryId {
        DictionaryId::parse(self.id).expect("a built-in id is sound")
    }

    pub fn settings(&self) -> DictionarySettings {
        let (rules, keep_letters) = self.folding;
        DictionarySettings::default()
            .language(self.language)
            .common_rarity(EVERYDAY_RARITY)
            .endpoint_rarity(self.endpoint_rarity)
            .folding(Folding::new(rules, keep_letters).expect("a built-in folding is sound"))
    }

    pub fn build(&self) -> Dictionary {
        let columns = match &self.difference {
            None => unpack(self.lines),
            Some(difference) => unpack_earlier(self.lines, difference),
        };
        Dictionary::new(self.id(), columns, self.settings())
    }
}

impl Dictionary {
    /// The list `english`: SCOWL's American words, with its levels as rarities.
    pub fn english() -> Self {
        ENGLISH.build()
    }

    /// The default list, `english:games`. It accepts what word games accept,
    /// and its rarities say what may be shown: up to 30, an everyday base form, fit
    /// to be an end; up to 35, any everyday word.
    pub fn english_games() -> Self {
        GAMES.build()
    }

    /// The built-in list with this name or id, as the service knows it. `french:games` and
    /// `spanish:games` have rarities like those of `english:games`, and fold accents.
    pub fn built_in(dictionary: &str) -> Option<Self> {
        BuiltIn::find(dictionary).map(BuiltIn::build)
    }

    /// The names of the built-in lists.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BuiltIn::ALL.into_iter().map(|list| list.name)
    }
}

/// How to rebuild an earlier version of a list from the current one.
struct Difference {
    /// Lines to add to the current list's, or to put in their place.
    lines: &'static str,
    /// Rarer words are then left out.
    highest_rarity: u32,
}

/// Reads the `words.tsv` of a list. Every command that uses the list waits for this, so nothing is
/// checked here: a test holds the result to the list's id.
fn unpack(text: &str) -> Columns {
    let (mut columns, mut related) = (Columns::default(), Vec::new());
    for (number, (entry, more_cells)) in (0..).zip(lines(text)) {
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

/// An earlier list, which has no clues and no related pairs.
fn unpack_earlier(text: &str, difference: &Difference) -> Columns {
    let entries = |text| lines(text).map(|(entry, _)| entry).peekable();
    let (mut later, mut columns) = (entries(text), Columns::default());
    let mut push = |entry: Entry<'_>| {
        if entry.rarity <= difference.highest_rarity {
            columns.push(entry).expect("a built-in list is small");
        }
    };
    for change in entries(difference.lines) {
        iter::from_fn(|| later.next_if(|entry| entry.word < change.word)).for_each(&mut push);
        later.next_if(|entry| entry.word == change.word);
        push(change);
    }
    later.for_each(push);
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
        for list in BuiltIn::KNOWN_BY_WORDS {
            let bare = with_settings(list, DictionarySettings::default());
            assert_eq!((DictionaryId::from(&bare), bare.settings()), (list.id(), &list.settings()));
        }
        let stricter = with_settings(&ENGLISH, ENGLISH.settings().common_rarity(20));
        assert!(
            DictionaryId::from(&stricter) != ENGLISH.id()
                && stricter.settings().common_rarity == Some(20)
        );
    }

    /// Reading an export checks each word, their order, the clues and the related pairs.
    #[test]
    fn each_list_is_what_its_id_and_count_say() {
        for list in BuiltIn::EVERY_VERSION {
            let read = format::read(&format::write(&list.build())).unwrap();
            assert_eq!(
                (DictionaryId::from(&read), read.word_count() as u32),
                (list.id(), list.word_count)
            );
        }
    }

    #[test]
    fn the_script_folds_words_as_their_list_does() {
        for list in [FRENCH.build(), SPANISH.build()] {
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

    /// Callers keep this id to repeat their results. A release that changes the list must keep
    /// the earlier id loadable.
    #[test]
    fn the_id_is_pinned() {
        assert_eq!(
            Dictionary::english().id(),
            "sha256:481d77e4e43fb31da85cbd162f1846f8651f7f00c0329ae5088b7ae4d4a1bc26"
        );
    }
}
