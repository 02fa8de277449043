//! A change to a dictionary, which makes a new one.

use super::builder::{DictionaryBuilder, DictionaryError, Edited};
use super::settings::DictionarySettings;
use super::words::Dictionary;
use crate::setters;
use crate::setters::strings;

/// What to change in a dictionary. All that it does not mention stays: words, rarities, hidden
/// marks, clues, related pairs and settings.
///
/// ```
/// use rungs_core::{Dictionary, DictionaryEdit};
///
/// let base = Dictionary::from_words(["cat", "cot", "dog"])?;
/// let edit = DictionaryEdit::default().words([("cog", None)]).removed_words(["dgo"]);
/// let edited = base.edit(&edit.clues([("cat", "It purrs")]))?;
/// assert_eq!(edited.dictionary.word_count(), 4);
/// assert_eq!(edited.unknown_words, ["dgo"]);
/// # Ok::<(), rungs_core::DictionaryError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DictionaryEdit {
    /// Words to add, or to give another rarity. With no rarity, a word of the base keeps its own,
    /// and a new word is as rare as the base's rarest, and rarer than the common rarity. So puzzles
    /// and hints do not show it, unless the dictionary has no common rarity.
    pub words: Vec<(String, Option<u32>)>,
    /// Words of the base to leave out, with their clues and related pairs. One that is also in
    /// `words` starts afresh.
    pub removed_words: Vec<String>,
    /// Words that a player may use, but no puzzle or hint offers.
    pub hidden_words: Vec<String>,
    /// Words that the base hides and the new dictionary does not, unless `hidden_words` has them.
    pub unhidden_words: Vec<String>,
    /// Words and their new clues. An empty one takes the word's clue away.
    pub clues: Vec<(String, String)>,
    /// More pairs of words that belong together, each in the direction that a puzzle should run.
    pub related: Vec<(String, String)>,
    /// Related pairs of the base to leave out, each in its own direction, unless `related` has them.
    pub unrelated: Vec<(String, String)>,
    /// In place of all of the base's settings.
    pub settings: Option<DictionarySettings>,
}

impl DictionaryEdit {
    setters! {
        words: impl IntoIterator<Item = (impl Into<String>, Option<u32>)> => rated,
        removed_words: impl IntoIterator<Item: Into<String>> => strings,
        hidden_words: impl IntoIterator<Item: Into<String>> => strings,
        unhidden_words: impl IntoIterator<Item: Into<String>> => strings,
        clues: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)> => pairs,
        related: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)> => pairs,
        unrelated: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)> => pairs,
        settings: impl Into<Option<DictionarySettings>> => Into::into,
    }

    /// Gives a builder all but the settings.
    pub fn add_to(&self, builder: &mut DictionaryBuilder) -> Result<(), DictionaryError> {
        let Self {
            words,
            removed_words,
            hidden_words,
            unhidden_words,
            clues,
            related,
            unrelated,
            settings: _,
        } = self;
        words.iter().try_for_each(|(word, rarity)| builder.add_maybe_rated(word, *rarity))?;
        removed_words.iter().try_for_each(|word| builder.remove(word))?;
        hidden_words.iter().try_for_each(|word| builder.hide(word))?;
        unhidden_words.iter().try_for_each(|word| builder.unhide(word))?;
        clues.iter().try_for_each(|(word, clue)| builder.set_clue(word, clue))?;
        related.iter().try_for_each(|(begin, end)| builder.relate(begin, end))?;
        unrelated.iter().try_for_each(|(begin, end)| builder.unrelate(begin, end))
    }
}

impl Dictionary {
    /// A new dictionary: this one with some changes.
    pub fn edit(&self, edit: &DictionaryEdit) -> Result<Edited, DictionaryError> {
        let mut builder = DictionaryBuilder::over(Some(self), edit.settings.clone())?;
        edit.add_to(&mut builder)?;
        builder.finish(Some(self))
    }
}

fn rated(
    words: impl IntoIterator<Item = (impl Into<String>, Option<u32>)>,
) -> Vec<(String, Option<u32>)> {
    words.into_iter().map(|(word, rarity)| (word.into(), rarity)).collect()
}

fn pairs(
    pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
) -> Vec<(String, String)> {
    pairs.into_iter().map(|(first, second)| (first.into(), second.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dictionary::{Folding, format};

    const BASE: &str = "# rungs dictionary format=2 words=4 common_rarity=2\n\
        cat\t1\t0\tIt purrs\tcôt dog\ncôt\t2\t1\tA bed\t\ndog\t7\t1\t\tcat\nrat\t3\t0\tA pest\tcat\n";

    fn edited(edit: DictionaryEdit) -> (String, Vec<String>) {
        let edited = format::read(BASE.as_bytes()).unwrap().edit(&edit).unwrap();
        (String::from_utf8(format::write(&edited.dictionary)).unwrap(), edited.unknown_words)
    }

    #[test]
    fn no_edit_gives_the_base() {
        assert_eq!(edited(DictionaryEdit::default()), (BASE.into(), vec![]));
    }

    #[test]
    fn changes_what_it_mentions_and_keeps_the_rest() {
        let edit = DictionaryEdit::default()
            .words([("Cat", None), ("cog", None), ("côt", Some(9)), ("rat", None), ("rot", None)])
            .removed_words(["rat", "rta"])
            .hidden_words(["cog", "two words", "rta"])
            .unhidden_words(["dog", "cog", "dgo"])
            .clues([("côt", " A crib "), ("emu", "A bird")])
            .related([("cog", "dog"), ("cat", "dog"), ("cat", "cat"), ("cat", "yak")]);
        let (export, mut unknown) = edited(edit);
        assert_eq!(
            export,
            "# rungs dictionary format=2 words=6 common_rarity=2\ncat\t1\t0\tIt purrs\tcôt dog\n\
             cog\t7\t1\t\tdog\ncôt\t9\t1\tA crib\t\ndog\t7\t0\t\tcat\nrat\t7\t0\t\t\nrot\t7\t0\t\t\n"
        );
        unknown.sort();
        assert_eq!(unknown, ["dgo", "emu", "rta", "two words", "yak"]);
    }

    #[test]
    fn a_clue_or_a_pair_goes_and_its_words_stay_as_they_were() {
        let edit = DictionaryEdit::default()
            .clues([("CÔT", " "), ("rat", ""), ("rat", "A rodent"), ("emu", "")])
            .unrelated([("Cat", "dog"), ("rat", "cat"), ("côt", "cat"), ("cat", "dgo")])
            .related([("rat", "cat")]);
        let (export, unknown) = edited(edit);
        assert_eq!(
            export,
            "# rungs dictionary format=2 words=4 common_rarity=2\ncat\t1\t0\tIt purrs\tcôt\n\
             côt\t2\t1\t\t\ndog\t7\t1\t\tcat\nrat\t3\t0\tA rodent\tcat\n"
        );
        assert_eq!(unknown, ["côt cat", "cat dgo", "emu"]);
    }

    #[test]
    fn a_new_word_is_never_common() {
        let limit = |common: Option<u32>| DictionarySettings::default().common_rarity(common);
        for (before, after, expected) in [
            (Some(2), Some(2), 7),
            (Some(7), Some(7), 8),
            (Some(35), Some(35), 36),
            (Some(2), Some(9), 10),
            (None, Some(7), 8),
            (None, None, 7),
        ] {
            let base = format::read(BASE.as_bytes()).unwrap();
            let base = base.edit(&DictionaryEdit::default().settings(limit(before))).unwrap();
            let edit = DictionaryEdit::default().words([("cog", None), ("dog", None)]);
            let edited = base.dictionary.edit(&edit.settings(limit(after))).unwrap().dictionary;
            let rarities = Vec::from_iter(edited.entries().map(|entry| entry.rarity));
            assert_eq!(rarities, [1, expected, 2, 7, 3], "{before:?} to {after:?}");
        }
    }

    #[test]
    fn a_new_folding_respells_the_base() {
        let settings = DictionarySettings::default().folding(Folding::new("accents", "").unwrap());
        let (export, unknown) =
            edited(DictionaryEdit::default().settings(settings).unhidden_words(["CÔT"]));
        assert!(
            export.contains("fold=accents\ncat\t1\t0\tIt purrs\tcot dog\ncot\t2\t0\tA bed\t\n")
        );
        assert!(unknown.is_empty());
    }

    #[test]
    fn refuses_a_bad_clue_and_too_many_pairs() {
        let words: Vec<_> = (0..=1001).map(|number| format!("w{number}")).collect();
        let base = Dictionary::from_words(&words).unwrap();
        let fault = |edit| base.edit(&edit).unwrap_err().to_string();
        assert!(fault(DictionaryEdit::default().clues([("w1", "a\tb")])).contains("a tab"));
        let long = "é".repeat(101);
        assert!(fault(DictionaryEdit::default().clues([("w1", long)])).contains("200 bytes"));
        let pairs = words.iter().map(|end| ("w0", end));
        assert!(fault(DictionaryEdit::default().related(pairs)).contains("\"w0\" begins more"));
    }
}
