//! Conversions of DictionaryService's messages.

use std::borrow::Borrow;

use rungs_core::build;
use rungs_core::dictionary::{
    Dictionary, DictionaryError, DictionarySettings, Entry, Folding, annotated_entry,
};
use rungs_core::engine::WordInfo;

use super::generated as wire;

/// The most that a text's key and length, and a word's rarity, add to a message.
pub const BYTES_BESIDE_TEXT: usize = 8;

/// A dictionary as the parts of an export or an upload, each of about `part_bytes`. One whose words
/// are all hidden is twice that.
pub fn parts_of(
    dictionary: impl Borrow<Dictionary>,
    part_bytes: usize,
) -> impl Iterator<Item = wire::ExportDictionaryResponse> {
    let mut numbers = 0..dictionary.borrow().word_count() as u32;
    let mut settings = Some(dictionary.borrow().settings().into());
    std::iter::from_fn(move || {
        let dictionary = dictionary.borrow();
        let mut part =
            wire::ExportDictionaryResponse { settings: settings.take(), ..Default::default() };
        let mut bytes = 0;
        while bytes < part_bytes
            && let Some(number) = numbers.next()
        {
            let (Entry { word, rarity, hidden, .. }, clue, related) =
                annotated_entry(dictionary, number);
            part.words.push(word.into());
            part.rarities.push(rarity);
            part.hidden_words.extend(hidden.then(|| word.into()));
            part.clues.push(clue.into());
            bytes += word.len() + clue.len() + BYTES_BESIDE_TEXT;
            for end in related {
                part.related.push(wire::Query { begin: word.into(), end: end.into() });
                bytes += word.len() + end.len() + BYTES_BESIDE_TEXT;
            }
        }
        if part.clues.iter().all(String::is_empty) {
            part.clues = Vec::new();
        }
        (bytes > 0).then_some(part)
    })
}

impl From<&DictionarySettings> for wire::Settings {
    fn from(settings: &DictionarySettings) -> Self {
        let DictionarySettings {
            common_rarity, endpoint_rarity, ref language, ref folding, ..
        } = *settings;
        let replacements = folding.replacements().map(|(from, to)| (from.to_string(), to.into()));
        let folding = folding.is_active().then(|| wire::Folding {
            turkish: folding.is_turkish(),
            replacements: replacements.collect(),
            accents: folding.drops_accents(),
            keep_letters: folding.keep_letters().into(),
        });
        Self { common_rarity, endpoint_rarity, language: language.clone(), folding }
    }
}

impl wire::Settings {
    pub fn read(settings: Option<Self>) -> Result<DictionarySettings, DictionaryError> {
        let Self { common_rarity, endpoint_rarity, language, folding } =
            settings.unwrap_or_default();
        let wire::Folding { turkish, replacements, accents, keep_letters } =
            folding.unwrap_or_default();
        let replacements = replacements.iter().map(|(from, to)| (&from[..], &to[..])).collect();
        let folding = Folding::of_parts(turkish, replacements, accents, &keep_letters)?;
        Ok(build!(DictionarySettings { common_rarity, endpoint_rarity, language, folding }))
    }
}

/// What a caller needs to know of a dictionary before it reads any input for it.
#[derive(Clone)]
pub struct Overview {
    pub id: String,
    pub settings: DictionarySettings,
    pub highest_rarity: u32,
    pub has_hidden_words: bool,
    pub has_clues: bool,
}

impl From<WordInfo> for wire::Entry {
    fn from(WordInfo { word, rarity, hidden, clue, .. }: WordInfo) -> Self {
        Self { word, rarity, hidden, clue: clue.unwrap_or_default() }
    }
}

impl From<wire::Entry> for WordInfo {
    fn from(wire::Entry { word, rarity, hidden, clue }: wire::Entry) -> Self {
        build!(Self { word, rarity, hidden, clue: Some(clue).filter(|clue| !clue.is_empty()) })
    }
}
