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
