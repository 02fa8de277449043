//! A dictionary's id: the digest of its lines.

use std::fmt;

use sha2::{Digest, Sha256};

use super::built_in::BuiltIn;
use super::columns::Columns;
use super::marker;
use super::settings::DictionarySettings;
use super::words::Dictionary;

/// The SHA-256 of a dictionary's lines. Displays as `sha256:` and hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DictionaryId([u8; 32]);

impl DictionaryId {
    pub const PREFIX: &str = "sha256:";

    /// The digest of some words' lines. With a marker line, it is that of a whole file of format 2.
    fn of(marker: Option<&str>, columns: &Columns) -> Self {
        let mut digest = Sha256::new_with_prefix(marker.unwrap_or_default());
        let mut lines = Vec::with_capacity(4096);
        for number in 0..columns.words.len() as u32 {
            columns.write_line(&mut lines, number, marker.is_some());
            if lines.len() >= 1 << 16 {
                digest.update(&lines);
                lines.clear();
            }
        }
        digest.update(&lines);
        Self(digest.finalize().into())
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::from_hex(text.strip_prefix(Self::PREFIX)?)
    }

    pub fn from_hex(digits: &str) -> Option<Self> {
        let mut digest = [0; 32];
        hex::decode_to_slice(digits, &mut digest).ok()?;
        Some(Self(digest))
    }

    pub fn hex(&self) -> String {
        hex::encode(self.0)
    }
}

impl fmt::Display for DictionaryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Self::PREFIX, self.hex())
    }
}

/// With settings, clues or related pairs, the id is the digest of the whole export. Otherwise it is
/// the digest of the words' lines.
///
/// Two built-in lists are the exception. Callers keep their ids, which cover only the words, so
/// those words have the list's settings wherever they come from, unless they bring others.
pub(super) fn identify(columns: Columns, settings: DictionarySettings) -> Dictionary {
    let count = columns.words.len();
    let could_be = |list: &&BuiltIn| {
        list.word_count as usize == count && (settings.is_empty() || settings == list.settings())
    };
    let list = BuiltIn::known_by_words().find(could_be);
    if !columns.has_clues_or_related() && (list.is_some() || settings.is_empty()) {
        let id = DictionaryId::of(None, &columns);
        if let Some(list) = list.filter(|list| list.id() == id) {
            return Dictionary::new(id, columns, list.settings());
        }
        if settings.is_empty() {
            return Dictionary::new(id, columns, settings);
        }
    }
    let id = DictionaryId::of(Some(&marker::write(count, &settings, true)), &columns);
    Dictionary::new(id, columns, settings)
}
