//! A dictionary as a file, stored or exported: a marker line with the format's
//! version and the word count, then the lines that define the id.

use super::columns::Columns;
pub use super::entry::{read_line, write_line};
use super::{Dictionary, DictionaryId};

/// How every marker line starts.
pub const MARKER: &str = "# rungs dictionary";
/// Enough of a file to hold its marker line.
pub const MARKER_BYTES: usize = 64;
const VERSION: &str = "1";

/// Why some bytes are not a dictionary.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("its first line is not a rungs marker")]
    Marker,
    #[error("it has format {0}, which this release does not read")]
    Version(u32),
    #[error("it is not UTF-8")]
    Encoding,
    #[error("line {0} is not a word, a rarity and a 0 or 1, with tabs between")]
    Line(usize),
    #[error("line {0} is out of order")]
    Order(usize),
    #[error("its marker says {stated} words, but it has {found}")]
    Count { stated: u32, found: usize },
}

pub fn marker_line(word_count: u32) -> String {
    format!("{MARKER} format={VERSION} words={word_count}\n")
}

/// The word count in a marker line that has no line end.
pub fn read_marker(line: &str) -> Result<u32, FormatError> {
    let fields = line.strip_prefix(MARKER).and_then(|rest| rest.strip_prefix(" format="));
    let (version, rest) = fields.and_then(|f| f.split_once(' ')).ok_or(FormatError::Marker)?;
    if version != VERSION {
        return Err(version.parse().map_or(FormatError::Marker, FormatError::Version));
    }
    rest.strip_prefix("words=").and_then(|count| count.parse().ok()).ok_or(FormatError::Marker)
}

pub fn write(dictionary: &Dictionary) -> Vec<u8> {
    let mut out = marker_line(dictionary.word_count() as u32).into_bytes();
    for entry in dictionary.entries() {
        write_line(&mut out, entry.word, entry.rarity, entry.hidden);
    }
    out
}

/// Reads a file as it stands: its words are never normalised again, so a newer
/// Unicode cannot change a stored dictionary.
pub fn read(file: &[u8]) -> Result<Dictionary, FormatError> {
    let mut lines = str::from_utf8(file).map_err(|_| FormatError::Encoding)?.lines();
    let stated = read_marker(lines.next().unwrap_or_default())?;
    let mut columns = Columns::default();
    let mut previous = "";
    for (number, line) in (2..).zip(lines) {
        let entry = read_line(line).ok_or(FormatError::Line(number))?;
        if entry.word <= previous {
            return Err(FormatError::Order(number));
        }
        columns.push(entry).map_err(|_| FormatError::Line(number))?;
        previous = entry.word;
    }
    let found = columns.words.len();
    if found != stated as usize || found == 0 {
        return Err(FormatError::Count { stated, found });
    }
    Ok(Dictionary::new(DictionaryId::of_entries(columns.entries()), columns))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = "# rungs dictionary format=1 words=2\n#a\t0\t0\ncafé\t35\t1\n";

    #[test]
    fn format_1_reads_and_writes_unchanged() {
        assert_eq!(write(&read(FORMAT_1.as_bytes()).unwrap()), FORMAT_1.as_bytes());
    }

    #[test]
    fn names_each_kind_of_damage() {
        let damaged = |from, to| read(FORMAT_1.replace(from, to).as_bytes()).unwrap_err();
        assert_eq!(damaged("rungs", "rings"), FormatError::Marker);
        assert_eq!(damaged("format=1", "format=2"), FormatError::Version(2));
        assert_eq!(damaged("#a", "zoo"), FormatError::Order(3));
        assert_eq!(damaged("35", "x"), FormatError::Line(3));
        assert_eq!(damaged("café\t35\t1\n", ""), FormatError::Count { stated: 2, found: 1 });
    }
}
