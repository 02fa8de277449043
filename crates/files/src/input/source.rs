//! A file or standard input as text: unpacked, decoded, made from a workbook or from Parquet, or
//! else refused.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::{parquet, workbook};
use crate::message::{Message, ReadError, option};

static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);

/// The encoding that `--encoding` means by this name.
pub fn encoding_named(label: &str) -> Result<&'static Encoding, &'static str> {
    // The standard's labels have `latin1`, where Python's have `latin-1`.
    [label.to_owned(), label.replace(['-', '_'], "")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .ok_or("name an encoding such as latin1, windows-1250, shift_jis or utf-16le")
}

/// Where text comes from: a path, or `-` for standard input.
#[derive(Clone)]
pub struct Source {
    path: PathBuf,
    encoding: Option<&'static Encoding>,
    is_exclusions: bool,
}

impl Source {
    /// A byte order mark overrides `encoding`, and UTF-8 is the default.
    pub fn new(path: &Path, encoding: Option<&'static Encoding>) -> Self {
        Self { path: path.to_owned(), encoding, is_exclusions: false }
    }

    /// Exclusions are earlier output, which is UTF-8 whatever the word list's encoding is. Reading
    /// them as anything else would quietly exclude the wrong words.
    #[must_use]
    pub fn of_exclusions(self) -> Self {
        Self { encoding: None, is_exclusions: true, ..self }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".into() } else { self.path.display().to_string() }
    }

    /// The size of its text in bytes, unless it is a pipe or is packed.
    pub fn size(&self) -> Option<u64> {
        let metadata = fs::metadata(&self.path).ok()?;
        let is_packed = self.is_workbook() || self.is_named_parquet();
        (self.is_plain_file() && !is_packed).then_some(metadata.len())
    }

    /// Whether there is anything at its path.
    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Whether someone is typing it.
    pub fn is_terminal(&self) -> bool {
        self.is_stdin() && io::stdin().is_terminal()
    }

    pub(crate) fn error(&self, error: ReadError) -> ReadError {
        error.at(self.name())
    }

    /// Starts a note with the name of this file.
    pub(crate) fn note(&self, note: Message) -> Message {
        message![self.name() + ": ", note]
    }

    /// In lower case, and from under any `.gz`.
    pub(crate) fn extension(&self) -> String {
        let name = if self.is_gzip() { self.path.with_extension("") } else { self.path.clone() };
        name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub(crate) fn is_workbook(&self) -> bool {
        self.extension() == "xlsx"
    }

    pub(crate) fn is_named_parquet(&self) -> bool {
        self.extension() == "parquet"
    }

    /// Whether it can be read in any order.
    fn is_plain_file(&self) -> bool {
        !self.is_stdin() && !self.is_gzip() && self.path.is_file()
    }

    /// Whether the file's extension is that of a table, which usually has a header.
    pub(crate) fn is_table(&self) -> bool {
        matches!(&self.extension()[..], "csv" | "tsv" | "xlsx")
    }

    pub(crate) fn open(&self) -> Result<Text<'static>, ReadError> {
        let mut bytes = BufReader::with_capacity(CHUNK_BYTES, self.unpacked()?);
        let start = bytes.fill_buf()?;
        // A run that failed early leaves an empty file, which must not pass for one with no rows.
        let is_spoilt = || start.is_empty() || signature(start).is_none() && is_binary(start);
        if parquet::is_parquet(start) || self.is_named_parquet() && is_spoilt() {
            return if self.is_plain_file() {
                parquet::rows_of(File::open(&self.path)?)
            } else {
                parquet::rows_of_pipe(bytes)
            };
        }
        if self.is_workbook() {
            return workbook::first_sheet(bytes);
        }
        let encoding = Encoding::for_bom(start).map(|(marked, _)| marked).or(self.encoding);
        // UTF-8 goes undecoded, so that a bad byte is found and not replaced.
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        let is_utf16 = [Some(UTF_16LE), Some(UTF_16BE)].contains(&encoding);
        if !is_utf16 && let Some(kind) = binary_kind(start) {
            return Err(kind);
        }
        if is_source_code(&self.extension(), start) {
            return Err(ReadError::new(SOURCE_CODE));
        }
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .strip_bom(true)
            .utf8_passthru(true)
            .build_with_buffer(bytes, vec![0; 64 << 10])?;
        Ok(Text { is_exclusions: self.is_exclusions, ..Text::new(decoded, encoding) })
    }

    /// Refuses a file that is too large to hold, before any of it is held. A pipe cannot be
    /// measured, and is refused only once it has passed the limit.
    pub(crate) fn check_size(&self) -> Result<(), ReadError> {
        if self.is_longer_than(MAX_HELD_BYTES)? {
            Err(ReadError::too_large(MOST_TEXT))
        } else {
            Ok(())
        }
    }

    fn is_longer_than(&self, limit: u64) -> Result<bool, ReadError> {
        let is_file = !self.is_stdin() && self.path.is_file();
        let bytes = if is_file && self.is_gzip() {
            io::copy(&mut self.unpacked()?.take(limit + 1), &mut io::sink())?
        } else {
            self.size().unwrap_or(0)
        };
        Ok(bytes > limit)
    }

    fn unpacked(&self) -> Result<Box<dyn Read>, ReadError> {
        if self.is_stdin() {
            let is_taken = STDIN_TAKEN.swap(true, Ordering::Relaxed);
            return if is_taken {
                Err(ReadError::new("it is named twice, but can be read only once"))
            } else {
                Ok(Box::new(io::stdin()))
            };
        }
        let file = File::open(&self.path)?;
        Ok(if self.is_gzip() { Box::new(Gzip(MultiGzDecoder::new(file))) } else { Box::new(file) })
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    fn is_gzip(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
    }
}

/// Says where an error such as "unexpected end of file" comes from.
struct Gzip(MultiGzDecoder<File>);

impl Read for Gzip {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out).map_err(|error| {
            io::Error::new(error.kind(), format!("it cannot be unpacked as gzip: {error}"))
        })
    }
}

const SIGNATURES: [(&[u8], &str); 9] = [
    (b"PK\x03\x04", "a zip archive; unpack it or, if it is a workbook, end its name in .xlsx"),
    (b"\x1f\x8b", "a gzip archive; unpack it, or end its name in .gz"),
    (b"BZh91AY&SY", "a bzip2 archive; unpack it"),
    (b"\xfd7zXZ", "an xz archive; unpack it"),
    (b"\x28\xb5\x2f\xfd", "a zstd archive; unpack it"),
    (b"7z\xbc\xaf", "a 7z archive; unpack it"),
    (b"\xd0\xcf\x11\xe0", "an old or encrypted Office file; save it as .xlsx or CSV"),
    (b"ARROW1\0\0", "an Arrow or Feather file; save it as Parquet"),
    (b"%PDF-", "a PDF document; save its words as text"),
];

const CODE_EXTENSIONS: [&str; 22] = [
    "c", "cjs", "cpp", "cs", "dart", "go", "h", "hpp", "java", "js", "jsx", "kt", "lua", "mjs",
    "php", "pl", "py", "rb", "rs", "swift", "ts", "tsx",
];

pub const SOURCE_CODE: &str = "it looks like source code; save its array as JSON";

const SAMPLE_BYTES: usize = 8 << 10;

/// What a file is, if it is not text.
fn binary_kind(start: &[u8]) -> Option<ReadError> {
    if let Some(kind) = signature(start) {
        return Some(ReadError::new(format!("it is {kind}")));
    }
    is_binary(start).then(|| {
        ReadError::new(message![
            "it is binary data, not text; if it is UTF-16, give its ",
            option("encoding")
        ])
    })
}

fn signature(start: &[u8]) -> Option<&'static str> {
    SIGNATURES.iter().find(|(magic, _)| start.starts_with(magic)).map(|&(_, kind)| kind)
}

fn is_binary(start: &[u8]) -> bool {
    let sample = &start[..start.len().min(SAMPLE_BYTES)];
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
    let controls = sample.iter().filter(is_control).count();
    // A tenth of random bytes are controls. One damaged row among sound ones is only a bad row.
    let starts_badly =
        sample.iter().take_while(|byte| !b"\r\n".contains(byte)).any(|b| is_control(&b));
    let least = if starts_badly { 4 } else { 64 };
    controls >= least && controls * 20 > sample.len()
}

/// Whether a file is a program. `words.cs` may be Czech, and `words.js` plain JSON, so the
/// extension is not enough.
fn is_source_code(extension: &str, start: &[u8]) -> bool {
    let start = &start[..start.len().min(SAMPLE_BYTES)];
    let inside = match start.trim_ascii_start() {
        [b'[' | b'{', inside @ ..] => inside.trim_ascii_start(),
        _ => &[],
    };
    CODE_EXTENSIONS.contains(&extension)
        && !matches!(inside.first(), Some(b'"' | b'[' | b'{'))
        && start.iter().any(|byte| b"=([{".contains(byte))
}

const CHUNK_BYTES: usize = 256 << 10;
/// A row of this size holds a ladder of many thousand steps, and still fits in a request.
pub const MAX_ROW_BYTES: usize = 1 << 20;
/// No dictionary holds more text than this.
const MAX_HELD_BYTES: u64 = 1 << 30;
const MOST_TEXT: &str = "1 GiB of text";

/// A stream of UTF-8 that can be looked into before it is read.
/// Bytes that did not fit the file's encoding are invalid UTF-8 here.
pub struct Text<'a> {
    /// What was left out in making the text, for the user to know.
    pub note: Option<Message>,
    reader: Box<dyn Read + 'a>,
    decoded_from: Option<&'static Encoding>,
    is_exclusions: bool,
    buffer: Vec<u8>,
    /// What has arrived and is not yet consumed lies between these.
    start: usize,
    end: usize,
    bytes_read: u64,
    limit: u64,
    /// Remembered because a terminal can be read again after its end, and would then wait.
    ended: bool,
}

impl<'a> Text<'a> {
    pub fn new(reader: impl Read + 'a, decoded_from: Option<&'static Encoding>) -> Self {
        Self {
            note: None,
            reader: Box::new(reader),
            decoded_from,
            is_exclusions: false,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            bytes_read: 0,
            limit: u64::MAX,
            ended: false,
        }
    }

    pub fn of(text: &'a str) -> Self {
        Self::new(text.as_bytes(), None)
    }

    /// Text that has all arrived.
    pub fn holding(bytes: Vec<u8>) -> Self {
        Self { end: bytes.len(), buffer: bytes, ended: true, ..Self::of("") }
    }

    /// For a file whose content is kept in memory, and so must have an end.
    pub fn limited(self) -> Self {
        Self { limit: MAX_HELD_BYTES, ..self }
    }

    #[inline]
    pub fn arrived(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    #[inline]
    pub fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }

    pub fn bytes_consumed(&self) -> u64 {
        self.bytes_read - self.arrived().len() as u64
    }

    /// What to say of bytes that are not text.
    pub fn encoding_fault(&self) -> ReadError {
        ReadError::new(match self.decoded_from {
            Some(from) => message![
                format!(
                    "it does not fit the encoding {}; save it as UTF-8, or give its true ",
                    from.name()
                ),
                option("encoding")
            ],
            None if self.is_exclusions => {
                "it is not UTF-8 text, as a file of exclusions must be".into()
            }
            None => message![
                "it is not UTF-8 text, or holds a NUL; save it as UTF-8, or give its ",
                option("encoding")
            ],
        })
    }

    /// Waits for more to arrive, and gives false at the end.
    pub fn read_more(&mut self) -> Result<bool, ReadError> {
        if self.ended {
            return Ok(false);
        }
        if self.start == self.end {
            (self.start, self.end) = (0, 0);
        }
        self.buffer.resize(self.buffer.len().max(self.end + CHUNK_BYTES), 0);
        let room = &mut self.buffer[self.end..][..CHUNK_BYTES];
        loop {
            let count = match self.reader.read(room) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                // A reader that makes its text may fail for a reason of its own.
                count => count.map_err(|error| error.downcast().unwrap_or_else(ReadError::from))?,
            };
            if self.decoded_from.is_some() {
                spoil_replacements(&mut room[..count]);
            }
            self.end += count;
            self.bytes_read += count as u64;
            self.ended = count == 0;
            break;
        }
        if self.bytes_read > self.limit {
            return Err(ReadError::too_large(MOST_TEXT));
        }
        Ok(!self.ended)
    }

    /// Shows `decide` ever more of the start, until it answers. It is also told whether that is
    /// all that it will see: the whole text, or more than the longest row.
    pub fn look_ahead<T>(
        &mut self,
        mut decide: impl FnMut(&str, bool) -> Option<T>,
    ) -> Result<Option<T>, ReadError> {
        loop {
            let is_all = self.ended || self.arrived().len() > MAX_ROW_BYTES;
            let answer = decide(&String::from_utf8_lossy(self.arrived()), is_all);
            if answer.is_some() || is_all {
                return Ok(answer);
            }
            self.read_more()?;
        }
    }

    /// The whole text, or more than the longest row.
    pub fn head(&mut self) -> Result<String, ReadError> {
        while self.arrived().len() <= MAX_ROW_BYTES && self.read_more()? {}
        Ok(String::from_utf8_lossy(self.arrived()).into_owned())
    }
}

/// Makes each U+FFFD invalid UTF-8, so that its line is refused. The decoder writes one for bytes
/// that do not fit the encoding, and never splits it between reads.
fn spoil_replacements(decoded: &mut [u8]) {
    for at in 0..decoded.len() {
        if decoded[at] == 0xef && decoded[at..].starts_with("\u{fffd}".as_bytes()) {
            decoded[at] = 0xff;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    #[test]
    fn a_gzip_file_is_measured_as_it_unpacks() {
        let file = tempfile::Builder::new().suffix(".gz").tempfile().unwrap();
        let mut encoder = GzEncoder::new(file.as_file(), Compression::default());
        encoder.write_all(&[b'a'; 100_000]).and_then(|()| encoder.try_finish()).unwrap();
        let source = Source::new(file.path(), None);
        assert!(source.is_longer_than(99_999).unwrap());
        assert!(!source.is_longer_than(100_000).unwrap());
    }

    #[test]
    fn endless_text_stops_at_its_limit() {
        let mut text = Text::new(io::repeat(b'\n'), None).limited();
        let refusal = loop {
            match text.read_more() {
                Ok(_) => text.consume(text.arrived().len()),
                Err(cause) => break cause,
            }
        };
        assert_eq!(refusal.to_string(), "it passes the limit of 1 GiB of text");
        assert_eq!(text.buffer.len(), CHUNK_BYTES);
    }
}
