//! Conversions of DictionaryService's messages.

use super::generated as wire;
use crate::graph::WordLengthStats;

impl From<WordLengthStats> for wire::WordLengthStats {
    fn from(stats: WordLengthStats) -> Self {
        let WordLengthStats {
            word_length,
            words,
            edges,
            components,
            isolated_words,
            largest_component,
        } = stats;
        Self { word_length, words, edges, components, isolated_words, largest_component }
    }
}

impl From<wire::WordLengthStats> for WordLengthStats {
    fn from(stats: wire::WordLengthStats) -> Self {
        let wire::WordLengthStats {
            word_length,
            words,
            edges,
            components,
            isolated_words,
            largest_component,
        } = stats;
        Self { word_length, words, edges, components, isolated_words, largest_component }
    }
}
