//! A file or standard input, unpacked and decoded.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::not_text::{binary_kind, is_source_code};
use super::text::{CHUNK_BYTES, MAX_HELD_BYTES, TOO_MUCH_TEXT, Text};
use super::workbook;
use crate::error::{Cause, ReadError};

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
}

impl Source {
    /// A byte order mark overrides `encoding`, and UTF-8 is the default.
    pub fn new(path: &Path, encoding: Option<&'static Encoding>) -> Self {
        Self { path: path.to_owned(), encoding }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".into() } else { self.path.display().to_string() }
    }

    /// The size of its text in bytes, unless it is a pipe or is packed.
    pub fn size(&self) -> Option<u64> {
        let metadata = fs::metadata(&self.path).ok()?;
        let is_plain = !self.is_stdin() && !self.is_gzip() && !self.is_workbook();
        (metadata.is_file() && is_plain).then_some(metadata.len())
    }

    /// Whether someone is typing it.
    pub fn is_terminal(&self) -> bool {
        self.is_stdin() && io::stdin().is_terminal()
    }

    pub(crate) fn error(&self, cause: Cause) -> ReadError {
        ReadError { file: self.name(), cause }
    }

    /// In lower case, and from under any `.gz`.
    pub(crate) fn extension(&self) -> String {
        let name = if self.is_gzip() { self.path.with_extension("") } else { self.path.clone() };
        name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub(crate) fn is_workbook(&self) -> bool {
        self.extension() == "xlsx"
    }

    /// Whether its name leads one to expect a header.
    pub(crate) fn is_table(&self) -> bool {
        matches!(&self.extension()[..], "csv" | "tsv" | "xlsx")
    }

    pub(crate) fn open(&self) -> Result<Text<'static>, Cause> {
        let mut bytes = BufReader::with_capacity(CHUNK_BYTES, self.unpacked()?);
        if self.is_workbook() {
            return workbook::first_sheet(bytes);
        }
        let start = bytes.fill_buf()?;
        let encoding = Encoding::for_bom(start).map(|(marked, _)| marked).or(self.encoding);
        // UTF-8 goes undecoded, so that a bad byte is found and not replaced.
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        let is_utf16 = [Some(UTF_16LE), Some(UTF_16BE)].contains(&encoding);
        if !is_utf16 && let Some(kind) = binary_kind(start) {
            return Err(kind);
        }
        if is_source_code(&self.extension(), start) {
            return Err(Cause::SourceCode);
        }
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .strip_bom(true)
            .utf8_passthru(true)
            .build_with_buffer(bytes, vec![0; 64 << 10])?;
        Ok(Text::new(decoded, encoding))
    }

    /// Refuses a file that is too large to hold, before any of it is held. A pipe cannot be
    /// measured, and is refused only once it has passed the limit.
    pub(crate) fn check_size(&self) -> Result<(), Cause> {
        if self.is_longer_than(MAX_HELD_BYTES)? { Err(TOO_MUCH_TEXT) } else { Ok(()) }
    }

    fn is_longer_than(&self, limit: u64) -> Result<bool, Cause> {
        let is_file = !self.is_stdin() && self.path.is_file();
        let bytes = if is_file && self.is_gzip() {
            io::copy(&mut self.unpacked()?.take(limit + 1), &mut io::sink())?
        } else {
            self.size().unwrap_or(0)
        };
        Ok(bytes > limit)
    }

    fn unpacked(&self) -> Result<Box<dyn Read>, Cause> {
        if self.is_stdin() {
            let is_taken = STDIN_TAKEN.swap(true, Ordering::Relaxed);
            return if is_taken { Err(Cause::StdinTwice) } else { Ok(Box::new(io::stdin())) };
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
        self.0.read(out).map_err(|error| io::Error::new(error.kind(), Cause::Gzip(error)))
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
}
