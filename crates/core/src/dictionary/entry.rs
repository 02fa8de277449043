//! One word of a dictionary, and its line in a file.

use super::word;

/// The most bytes in a clue.
const LONGEST_CLUE: usize = 200;

/// A word's position in its dictionary, which is alphabetical.
pub type WordNumber = u32;

/// One word of a dictionary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// The word, in normal form.
    pub word: &'a str,
    /// Lower is more common.
    pub rarity: u32,
    /// A player may use the word, but no puzzle or hint offers it.
    pub hidden: bool,
}

/// All that a file says of one word.
pub struct Line<'a> {
    pub entry: Entry<'a>,
    pub clue: &'a str,
    related: &'a str,
}

impl<'a> Line<'a> {
    /// The second word of each pair that begins with this line's word.
    pub fn related(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.related.split_whitespace()
    }
}

/// Format 2 has two more cells than format 1: a clue, and related words with spaces between.
#[inline]
pub fn write_line<'a>(
    out: &mut Vec<u8>,
    entry: Entry<'_>,
    more_cells: Option<(&str, impl Iterator<Item = &'a str>)>,
) {
    out.extend_from_slice(entry.word.as_bytes());
    out.push(b'\t');
    out.extend_from_slice(itoa::Buffer::new().format(entry.rarity).as_bytes());
    out.extend_from_slice(if entry.hidden { b"\t1" } else { b"\t0" });
    if let Some((clue, related)) = more_cells {
        out.push(b'\t');
        out.extend_from_slice(clue.as_bytes());
        out.push(b'\t');
        for (at, word) in related.enumerate() {
            out.extend((at > 0).then_some(b' '));
            out.extend_from_slice(word.as_bytes());
        }
    }
    out.push(b'\n');
}

/// Reads a line of either format that has no line end. Empty cells may be missing from its end.
pub fn read_line(line: &str) -> Option<Line<'_>> {
    let mut rest = line;
    // Cells are too short for `split`, whose search has a cost to start.
    let mut cell = || {
        let end = rest.bytes().position(|byte| byte == b'\t').unwrap_or(rest.len());
        let cell = &rest[..end];
        rest = rest.get(end + 1..).unwrap_or_default();
        cell
    };
    let (word, rarity) = (cell(), cell().parse().ok()?);
    let hidden = match cell() {
        "0" => false,
        "1" => true,
        _ => return None,
    };
    let (clue, related) = (checked_clue(cell()).ok()?, cell());
    let is_sound = word::validate(word).is_ok() && rest.bytes().all(|byte| byte == b'\t');
    is_sound.then_some(Line { entry: Entry { word, rarity, hidden }, clue, related })
}

/// The clue without white space around it, or what is wrong with it.
pub fn checked_clue(text: &str) -> Result<&str, &'static str> {
    let clue = text.trim();
    if clue.len() > LONGEST_CLUE {
        Err("it has more than 200 bytes")
    } else if clue.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        Err("it holds a line break, a tab or another control character")
    } else {
        Ok(clue)
    }
}
