//! Many short strings in one allocation.

use super::error::DictionaryError;
use super::word::leading_bytes;

/// Strings packed end to end, at four bytes each beside their text.
#[derive(Clone)]
pub(super) struct Packed {
    text: String,
    bounds: Vec<u32>,
}

impl Default for Packed {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0] }
    }
}

impl Packed {
    /// Keeps every count of letters or words within a `u32`.
    const MAX_BYTES: usize = 1 << 30;

    pub fn with_capacity(strings: usize, bytes: usize) -> Self {
        let mut bounds = Vec::with_capacity(strings + 1);
        bounds.push(0);
        Self { text: String::with_capacity(bytes), bounds }
    }

    #[inline]
    pub fn push(&mut self, word: &str) -> Result<(), DictionaryError> {
        if self.text.len() + word.len() > Self::MAX_BYTES {
            return Err(DictionaryError::TooLarge);
        }
        self.text.push_str(word);
        self.bounds.push(self.text.len() as u32);
        Ok(())
    }

    #[inline]
    pub fn get(&self, number: u32) -> &str {
        &self.text[self.bounds[number as usize] as usize..self.bounds[number as usize + 1] as usize]
    }

    /// The eight bytes from a string's start, which may run on into the next.
    #[inline]
    pub fn eight_bytes(&self, number: u32) -> Option<[u8; 8]> {
        self.text.as_bytes()[self.bounds[number as usize] as usize..].first_chunk().copied()
    }

    /// A string's first eight bytes, as a number that sorts like them.
    #[inline]
    pub fn sort_key(&self, number: u32) -> u64 {
        let at = number as usize;
        let past_end = u64::MAX.unbounded_shr(8 * (self.bounds[at + 1] - self.bounds[at]));
        self.eight_bytes(number).map_or_else(
            || leading_bytes(self.get(number).as_bytes()),
            |bytes| u64::from_be_bytes(bytes) & !past_end,
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    pub fn reserve_like(&mut self, other: &Self) {
        self.text.reserve_exact(other.text.len());
        self.bounds.reserve_exact(other.len());
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.bounds.shrink_to_fit();
    }

    pub fn is_ascii(&self) -> bool {
        self.text.is_ascii()
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}
