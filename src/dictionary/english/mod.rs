//! The built-in dictionary. `rebuild.sh` beside this file makes `words.tsv`.

use super::{Dictionary, DictionaryBuilder};

/// The name that the built-in dictionary goes by.
pub const NAME: &str = "english";
/// The highest of SCOWL's levels that holds everyday vocabulary.
pub const EVERYDAY_RARITY: u32 = 35;

pub(super) fn build() -> Dictionary {
    let mut builder = DictionaryBuilder::new();
    for line in include_str!("words.tsv").lines() {
        let (word, level) = line.split_once('\t').expect("a built-in line has two fields");
        let level = level.parse().expect("a built-in level is a number");
        builder.add(word, level).expect("a built-in word is valid");
    }
    for word in hidden_words() {
        builder.hide(word).expect("the hidden words are few");
    }
    builder.build().expect("the built-in list has words")
}

fn hidden_words() -> impl Iterator<Item = &'static str> {
    let lines = include_str!("hidden.txt").lines();
    lines.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_every_word_of_the_list() {
        assert_eq!(build().word_count(), 111_593);
    }

    /// The builder ignores a hidden word that it lacks, so a typing slip would go unseen.
    #[test]
    fn every_hidden_word_is_in_the_list() {
        let english = build();
        let missing: Vec<_> = hidden_words().filter(|word| english.find(word).is_none()).collect();
        assert!(missing.is_empty(), "not in words.tsv: {missing:?}");
    }

    #[test]
    fn hides_inflections_but_not_words_that_share_their_letters() {
        let english = build();
        let is_hidden = |word| english.is_hidden(english.find(word).unwrap());
        for word in ["shit", "shits", "shitting", "shittiest", "bullshitter", "raped", "gypped"] {
            assert!(is_hidden(word), "{word} is offered");
        }
        for word in ["mishit", "grape", "therapist", "cocktail", "assess", "spice", "gypsum"] {
            assert!(!is_hidden(word), "{word} is hidden");
        }
    }

    /// Callers keep this id to repeat their results. A release that changes `words.tsv` or
    /// `hidden.txt` must keep the earlier id loadable.
    #[test]
    fn the_id_is_pinned() {
        assert_eq!(
            build().id(),
            "sha256:481d77e4e43fb31da85cbd162f1846f8651f7f00c0329ae5088b7ae4d4a1bc26"
        );
    }
}
