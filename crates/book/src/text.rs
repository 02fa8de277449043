//! Text as it is typeset, and the room that it takes.

use rungs_core::dictionary::printable;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::format::Type;

/// The width of a space, in ems.
const SPACE: f32 = 0.26;

/// In ems. Each is a little above the width in the embedded typefaces, so a browser takes the same
/// number of lines or fewer.
fn width_of(character: char) -> f32 {
    match character {
        'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '!' | '‘' | '’' | '·' | '-' => 0.35,
        '\u{a0}' => SPACE,
        'f' | 't' | 'I' | '(' | ')' => 0.43,
        'r' | 's' | 'c' | 'z' | '_' | '«' | '»' => 0.54,
        'm' | 'w' | 'æ' | 'œ' => 0.96,
        'M' | 'W' | '@' | '%' | 'Æ' => 1.1,
        'a'..='z' | 'ß'..='ÿ' => 0.63,
        '0'..='9' => 0.7,
        mark if is_combining_mark(mark) => 0.0,
        // Past Cyrillic, a character may be a full square or an emoji.
        '\u{530}'.. => 1.25,
        _ => 0.85,
    }
}

/// Printable text, with the width of each word.
#[derive(Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Text {
    text: String,
    /// In ems.
    #[serde(skip)]
    word_widths: Vec<f32>,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let words = Vec::from_iter(text.split_ascii_whitespace());
        let text = printable(&typeset(&words.join(" "))).into_owned();
        let word_widths =
            text.split_ascii_whitespace().map(|word| word.chars().map(width_of).sum()).collect();
        Self { text, word_widths }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The width of the text on one line.
    pub fn width(&self, style: Type) -> f32 {
        self.word_widths.iter().map(|width| width + SPACE).sum::<f32>() * style.size
    }

    pub fn widest_word(&self, style: Type) -> f32 {
        self.word_widths.iter().copied().fold(0.0, f32::max) * style.size
    }

    /// The height of the text when wrapped to `width`. A wider word is broken.
    pub fn height(&self, style: Type, width: f32) -> f32 {
        let (room, mut lines, mut taken) = (width / style.size, 0.0, f32::INFINITY);
        for &word in &self.word_widths {
            taken += SPACE + word;
            if taken > room {
                // Each piece of a broken word may stop a character short of the line's end.
                lines += if word > room { (word / (room - 1.0).max(1.0)).ceil() } else { 1.0 };
                taken = word;
            }
        }
        lines * style.line
    }
}

/// Curls typewriter apostrophes, and keeps French punctuation on the same line as its word.
fn typeset(typed: &str) -> String {
    let characters = Vec::from_iter(typed.nfc());
    let set = |at: usize| {
        let (before, after) = (characters[..at].last(), &characters[at + 1..]);
        match (before, characters[at], after.first()) {
            // With no later mark to close it, this is an elision, as in 'tis.
            (None | Some(' ' | '('), '\'', _) if after.contains(&'\'') => '‘',
            (_, '\'', _) => '’',
            (Some('«'), ' ', _) | (_, ' ', Some('»' | '?' | '!' | ':' | ';')) => '\u{a0}',
            // The typefaces lack the narrow space that French word processors write.
            (_, '\u{202f}', _) => '\u{a0}',
            (_, character, _) => character,
        }
    };
    (0..characters.len()).map(set).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_punctuation_is_set_as_a_printer_would() {
        for (typed, set) in [
            ("Say 'th' in place of 's'", "Say ‘th’ in place of ‘s’"),
            ("For goodness' ___!", "For goodness’ ___!"),
            ("'Tis the season", "’Tis the season"),
            ("S'___ :  fuir", "S’___\u{a0}: fuir"),
            ("Fait « hic » !", "Fait «\u{a0}hic\u{a0}»\u{a0}!"),
            ("¿Que\u{301}? «Sí»", "¿Qué? «Sí»"),
            ("Quoi\u{202f}?", "Quoi\u{a0}?"),
        ] {
            assert_eq!(Text::new(typed).text, set);
        }
    }
}
