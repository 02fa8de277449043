//! A dictionary's id: the digest of its lines.

use std::fmt;

use sha2::{Digest, Sha256};

use super::columns::Columns;

/// The SHA-256 of a dictionary's lines. Displays as `sha256:` and hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DictionaryId([u8; 32]);

impl DictionaryId {
    pub const PREFIX: &str = "sha256:";

    /// The digest of some words' lines. With a marker line, it is that of a whole file of format 2.
    pub(super) fn of(marker: Option<&str>, columns: &Columns) -> Self {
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
