//! Tells words from other cells.

use unicode_normalization::char::is_combining_mark;

/// Whether some text has only letters. Marks and joiners spell many scripts' words.
pub fn is_letters(text: &str) -> bool {
    let spells =
        |c: char| c.is_alphabetic() || is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}');
    !text.is_empty() && text.chars().all(spells)
}
