//! What counts as a word, and its one normal form.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The most letters (Unicode scalar values) in a word.
pub const MAX_LETTERS: usize = 64;

/// No text this long has a valid normal form: NFC joins at most four scalars
/// of at most four bytes into one.
pub const MAX_RAW_BYTES: usize = MAX_LETTERS * 16;

/// Why some text is not a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidWord {
    /// Nothing is left after trimming.
    #[error("it is empty")]
    Empty,
    /// It has more than 64 letters.
    #[error("it has more than {MAX_LETTERS} letters")]
    TooLong,
    /// It holds white space or a control character.
    #[error("it holds white space or a control character")]
    SpaceOrControl,
}

/// Trims, lower-cases and composes `text`. Borrows plain lower-case ASCII.
#[inline]
pub fn normalize(text: &str) -> Result<Cow<'_, str>, InvalidWord> {
    if is_plain_word(text) { Ok(Cow::Borrowed(text)) } else { normalize_unusual(text) }
}

#[inline]
fn is_plain_word(text: &str) -> bool {
    (1..=MAX_LETTERS).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Trims some text, and refuses it at once if it is far too long to be a word.
pub(super) fn trim(text: &str) -> Result<&str, InvalidWord> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if text.len() > MAX_RAW_BYTES { Err(InvalidWord::TooLong) } else { Ok(text) }
}

fn normalize_unusual(text: &str) -> Result<Cow<'_, str>, InvalidWord> {
    let text = trim(text)?;
    let word = if text.bytes().all(|b| b.is_ascii() && !b.is_ascii_uppercase()) {
        Cow::Borrowed(text)
    } else {
        let lower = text.to_lowercase();
        Cow::Owned(if unicode_normalization::is_nfc(&lower) {
            lower
        } else {
            lower.nfc().collect()
        })
    };
    validate(&word)?;
    Ok(word)
}

/// Text with this many characters is no word in any normal form, so output repeats no more of it.
const LONGEST_ECHO: usize = 4 * MAX_LETTERS;

/// A word as the engine will take it, so that output does not depend on how the input was typed.
/// Invalid text stays invalid, so that the engine still reports it.
#[inline]
pub fn tidy(text: &str) -> Cow<'_, str> {
    if is_plain_word(text) { text.into() } else { tidy_unusual(text) }
}

#[inline(never)]
fn tidy_unusual(text: &str) -> Cow<'_, str> {
    normalize_unusual(text).unwrap_or_else(|_| match text.trim().char_indices().nth(LONGEST_ECHO) {
        Some((cut, _)) => Cow::Owned(format!("{} ...", &text.trim()[..cut])),
        None => Cow::Borrowed(text),
    })
}

/// Shortens text for sending. A valid word stays the same word, and invalid text stays invalid.
#[inline]
pub fn shortened(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_RAW_BYTES {
        return text.into();
    }
    trim(text).map_or_else(|_| tidy(text), Cow::Borrowed)
}

/// Checks a word that is already in normal form.
pub(super) fn validate(word: &str) -> Result<(), InvalidWord> {
    if word.is_empty() {
        Err(InvalidWord::Empty)
    } else if word.len() > MAX_LETTERS && letter_count(word.as_bytes()) > MAX_LETTERS {
        Err(InvalidWord::TooLong)
    } else if word.chars().any(|c| c.is_whitespace() || c.is_control()) {
        Err(InvalidWord::SpaceOrControl)
    } else {
        Ok(())
    }
}

/// The letters in some UTF-8: every byte that does not continue one.
#[inline]
pub fn letter_count(utf8: &[u8]) -> usize {
    if utf8.is_ascii() {
        return utf8.len();
    }
    utf8.iter().filter(|&&byte| byte as i8 >= -0x40).count()
}

/// The first eight bytes, as a number that sorts like them.
pub fn leading_bytes(bytes: &[u8]) -> u64 {
    let mut leading = [0; 8];
    let count = bytes.len().min(8);
    leading[..count].copy_from_slice(&bytes[..count]);
    u64::from_be_bytes(leading)
}

/// A caller's text, escaped and cut short enough for a status or a log line.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// Text with its control characters and changes of direction escaped, so that a caller's text
/// cannot steer a terminal or reorder a page.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| if steers(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trims_folds_and_composes() {
        assert_eq!(normalize("\u{feff} CAFE\u{301}\r\n").unwrap(), "café");
        assert_eq!(normalize("ΟΔΟΣ").unwrap(), "οδος");
        assert_eq!(normalize(&"e\u{301}".repeat(64)).unwrap(), "é".repeat(64));
    }

    #[test]
    fn names_what_is_wrong() {
        assert_eq!(normalize(" \t"), Err(InvalidWord::Empty));
        assert_eq!(normalize(&"é".repeat(65)), Err(InvalidWord::TooLong));
        assert_eq!(normalize("ice cream"), Err(InvalidWord::SpaceOrControl));
        assert_eq!(normalize("a\0"), Err(InvalidWord::SpaceOrControl));
    }

    /// Normalising twice must change nothing: look-ups try a caller's bytes before normalising
    /// them, and an export may be registered again.
    #[test]
    fn a_normal_word_stays_as_it_is() {
        for letter in ('\0'..'\u{3000}').chain('\u{f900}'..'\u{12000}') {
            for text in [format!("{letter}"), format!("A{letter}\u{301}\u{323}")] {
                if let Ok(word) = normalize(&text) {
                    assert_eq!(normalize(&word).unwrap(), word);
                }
            }
        }
    }
}
