//! A file or standard input, as UTF-8.

use std::{
    fs::{self, File},
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Cause, ReadError, lines::Lines};

/// No dictionary holds more text than this.
const MAX_LIST_BYTES: u64 = 1 << 30;

static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);

/// Where text comes from: a path, or `-` for standard input.
#[derive(Clone)]
pub struct Source {
    path: PathBuf,
    encoding: Option<&'static Encoding>,
}

impl Source {
    /// A byte order mark overrides `encoding`, and UTF-8 is the default.
    pub fn new(path: &Path, encoding: Option<&'static Encoding>) -> Self {
        // UTF-8 goes undecoded, so that a bad byte is found and not replaced.
        Self { path: path.to_owned(), encoding: encoding.filter(|&named| named != UTF_8) }
    }

    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".into() } else { self.path.display().to_string() }
    }

    /// The size in bytes, unless this is a pipe.
    pub fn size(&self) -> Option<u64> {
        let metadata = fs::metadata(&self.path).ok()?;
        (metadata.is_file() && !self.is_stdin()).then_some(metadata.len())
    }

    /// Whether someone is typing it.
    pub fn is_terminal(&self) -> bool {
        self.is_stdin() && io::stdin().is_terminal()
    }

    pub(super) fn error(&self, cause: Cause) -> ReadError {
        ReadError { file: self.name(), cause }
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub(super) fn has_extension(&self, wanted: &str) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    pub(super) fn open(&self) -> Result<impl Read + use<>, Cause> {
        let bytes: Box<dyn Read> = if !self.is_stdin() {
            Box::new(File::open(&self.path)?)
        } else if STDIN_TAKEN.swap(true, Ordering::Relaxed) {
            return Err(Cause::StdinTwice);
        } else {
            Box::new(io::stdin())
        };
        Ok(DecodeReaderBytesBuilder::new()
            .encoding(self.encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(self.encoding.is_none())
            .build_with_buffer(bytes, vec![0; 64 << 10])?)
    }

    pub(super) fn read_all(&self) -> Result<String, Cause> {
        let mut bytes = Vec::new();
        if self.open()?.take(MAX_LIST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_LIST_BYTES {
            return Err(Cause::TooLarge);
        }
        match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => Ok(text),
            Ok(text) => Err(first_fault(text.as_bytes())),
            Err(error) => Err(first_fault(error.as_bytes())),
        }
    }
}

/// Names the first line at fault in bytes that are not text.
fn first_fault(bytes: &[u8]) -> Cause {
    let mut lines = Lines::new(bytes);
    while let Ok(Some(line)) = lines.wait() {
        if let Some(fault) = line.fault {
            return Cause::Row { line: line.number, fault };
        }
    }
    Cause::Io(io::ErrorKind::InvalidData.into())
}
