//! A dictionary as a file, stored or exported: a marker line, then a line for each word.

use super::columns::Columns;
use super::id::identify;
use super::marker::MarkerError;
use super::words::{Dictionary, Entry, WordNumber};
use super::{marker, word};

/// Why some bytes are not a dictionary.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error(transparent)]
    Marker(#[from] MarkerError),
    #[error("it is not UTF-8")]
    Encoding,
    #[error("line {0} is not a word, a rarity, a 0 or 1 and perhaps a clue, with tabs between")]
    Line(usize),
    #[error("line {0} relates its word to one that is not listed, or to too many")]
    Related(usize),
    #[error("line {0} is out of order")]
    Order(usize),
    #[error("its marker says {stated} words, but it has {found}")]
    Count { stated: u32, found: usize },
}

pub fn write(dictionary: &Dictionary) -> Vec<u8> {
    let (settings, columns) = (dictionary.settings(), dictionary.columns());
    let is_format_2 = !settings.is_empty() || columns.has_clues_or_related();
    let mut out = marker::write(dictionary.word_count(), settings, is_format_2).into_bytes();
    (0..dictionary.word_count() as u32)
        .for_each(|word| columns.write_line(&mut out, word, is_format_2));
    out
}

/// Reads a file as it stands: its words are never normalised again, so a newer
/// Unicode cannot change a stored dictionary.
pub fn read(file: &[u8]) -> Result<Dictionary, FormatError> {
    let mut lines = str::from_utf8(file).map_err(|_| FormatError::Encoding)?.lines();
    let (stated, settings) = marker::read(lines.next().unwrap_or_default())?;
    let mut columns = Columns::default();
    let (mut previous, mut related) = ("", Vec::new());
    for (word, text) in (0..).zip(lines) {
        let damaged = FormatError::Line(line_of(word));
        let Some(line) = read_line(text) else { return Err(damaged) };
        if line.entry.word <= previous {
            return Err(FormatError::Order(line_of(word)));
        }
        let pushed = columns.push(line.entry);
        pushed.and_then(|()| columns.push_clue(word, line.clue)).map_err(|_| damaged)?;
        related.extend(line.related().map(|end| (word, end)));
        previous = line.entry.word;
    }
    let found = columns.words.len();
    if found != stated as usize || found == 0 {
        return Err(FormatError::Count { stated, found });
    }
    let pairs = related.into_iter().map(|(word, end)| Ok((word, columns.find(end).ok_or(word)?)));
    let pairs: Result<Vec<_>, _> = pairs.collect();
    let set = pairs.and_then(|pairs| columns.set_related(pairs));
    set.map_err(|word| FormatError::Related(line_of(word)))?;
    Ok(identify(columns, settings))
}

fn line_of(word: WordNumber) -> usize {
    word as usize + 2
}

/// The most bytes in a clue.
const LONGEST_CLUE: usize = 200;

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
    // `split` takes longer to set up than a plain loop takes to scan these short cells.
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

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = "# rungs dictionary format=1 words=2\n#a\t0\t0\ncafé\t35\t1\n";

    #[test]
    fn format_1_reads_and_writes_unchanged() {
        assert_eq!(write(&read(FORMAT_1.as_bytes()).unwrap()), FORMAT_1.as_bytes());
    }

    #[test]
    fn format_2_reads_and_writes_unchanged_and_its_id_is_its_digest() {
        let file = "# rungs dictionary format=2 words=2 common_rarity=35 endpoint_rarity=0 language=es \
                    fold=turkish,ä=ae,accents keep_letters=ñ\n#a\t0\t0\t\taño\naño\t35\t1\tDoce meses\t\n";
        let dictionary = read(file.as_bytes()).unwrap();
        assert_eq!(write(&dictionary), file.as_bytes());
        let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, file.as_bytes());
        assert_eq!(dictionary.id(), format!("sha256:{}", hex::encode(digest)));
    }

    #[test]
    fn names_each_kind_of_damage() {
        let damaged = |from, to| read(FORMAT_1.replace(from, to).as_bytes()).unwrap_err();
        assert_eq!(damaged("rungs", "rings"), MarkerError::Malformed.into());
        assert_eq!(damaged("format=1", "format=3"), MarkerError::Version(3).into());
        assert_eq!(
            damaged("=2", "=2 colour=red"),
            MarkerError::Setting("\"colour=red\"".into()).into()
        );
        assert_eq!(damaged("\t1\n", "\t1\t\t\tmore\n"), FormatError::Line(3));
        assert_eq!(damaged("\t1\n", "\t1\t\ttea\n"), FormatError::Related(3));
        assert_eq!(damaged("#a", "zoo"), FormatError::Order(3));
        assert_eq!(damaged("35", "x"), FormatError::Line(3));
        assert_eq!(damaged("café\t35\t1\n", ""), FormatError::Count { stated: 2, found: 1 });
    }
}
