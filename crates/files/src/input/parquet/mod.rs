//! A Parquet file as JSON Lines: an object for each row, so a line's number is its row's.
//!
//! Every reader of JSON Lines thereby reads Parquet. Rows are decoded a batch at a time, however
//! large their row group is. `limits` checks what a file claims before the `parquet` crate
//! allocates for it, and `json` spells the values.

mod json;
mod limits;

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow_array::StructArray;
use arrow_schema::{DataType, Fields};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
};
use parquet::arrow::{
    ArrowBinaryType, ArrowStringType, FieldLevels, ProjectionMask, parquet_to_arrow_field_levels,
};
use parquet::file::reader::ChunkReader;
use rungs_core::dictionary::quoted;

use self::json::Speller;
use self::limits::{RowGroup, read_footer};
use super::heading::find_heading;
use super::source::{MAX_ROW_BYTES, Text};
use crate::message::ReadError;

/// The footer is read first, so a file that cannot be read from its end is held whole.
const MAX_PIPED_BYTES: usize = 256 << 20;
const PIPED_LIMIT: &str = "256 MiB for Parquet that is piped or gzipped; give a plain file's path";
/// About how much text is made at once.
const TEXT_BYTES: usize = 256 << 10;

/// Whether a file that starts so is Parquet, whatever its name. A page or the footer comes after the
/// mark, and both start with the same byte, which no text has.
pub fn is_parquet(start: &[u8]) -> bool {
    start == b"PAR1" || start.starts_with(b"PAR1\x15")
}

pub fn rows_of_pipe(pipe: impl Read) -> Result<Text<'static>, ReadError> {
    let mut all = Vec::new();
    pipe.take(MAX_PIPED_BYTES as u64 + 1).read_to_end(&mut all)?;
    if all.len() > MAX_PIPED_BYTES {
        return Err(ReadError::too_large(PIPED_LIMIT));
    }
    rows_of(Bytes::from(all))
}

pub fn rows_of(file: impl ChunkReader + 'static) -> Result<Text<'static>, ReadError> {
    without_panic(|| {
        // The stored Arrow schema would only add other layouts of the same values. As views, a
        // dictionary's long string is not copied for each row that has it.
        let options = ArrowReaderOptions::new()
            .with_skip_arrow_metadata(true)
            .with_arrow_string_type(Some(ArrowStringType::Utf8View))
            .with_arrow_binary_type(Some(ArrowBinaryType::BinaryView));
        let footer =
            ArrowReaderMetadata::try_new(read_footer(&file)?.into(), options).map_err(damaged)?;
        let (schema, fields) = (footer.parquet_schema(), footer.schema().fields());
        let levels = parquet_to_arrow_field_levels(schema, ProjectionMask::all(), Some(fields));
        let (levels, note) = (levels.map_err(damaged)?, note_on(fields));
        let (file, text) = (Arc::new(file), Cursor::default());
        let rows = Rows { file, footer, levels, next_group: 0, group: None, batch: None, text };
        let mut text = Text::new(rows, None);
        text.note = note.map(Into::into);
        Ok(text)
    })
}

/// What is lost of some columns.
fn note_on(fields: &Fields) -> Option<String> {
    let date = find_heading(fields.iter().map(|field| &field.name()[..]), &["date"]);
    let notes = fields.iter().enumerate().filter_map(|(at, field)| match field.data_type() {
        DataType::Timestamp(_, Some(_)) if date == Some(at) => Some(format!(
            "read {} in UTC, which may be another day than in its own time zone",
            quoted(field.name())
        )),
        DataType::Interval(_) => {
            Some(format!("read the intervals in {} as null", quoted(field.name())))
        }
        _ => None,
    });
    notes.reduce(|all, note| format!("{all}; {note}"))
}

struct Rows<F> {
    file: Arc<F>,
    footer: ArrowReaderMetadata,
    levels: FieldLevels,
    next_group: usize,
    /// The row group that is being read, and how many of its rows are still to come.
    group: Option<(RowGroup<F>, ParquetRecordBatchReader, i64)>,
    /// The batch that is being spelt, and which of its rows are still to come.
    batch: Option<(Speller, std::ops::Range<usize>)>,
    text: Cursor<Vec<u8>>,
}

impl<F: ChunkReader + 'static> Read for Rows<F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.text.set_position(0);
            self.text.get_mut().clear();
            without_panic(|| self.spell_more()).map_err(io::Error::other)?;
        }
        self.text.read(out)
    }
}

impl<F: ChunkReader + 'static> Rows<F> {
    /// Adds nothing only at the end of the file.
    fn spell_more(&mut self) -> Result<(), ReadError> {
        if self.batch.as_ref().is_none_or(|(_, rows)| rows.is_empty()) {
            // A batch keeps its pages in memory.
            self.batch = None;
            self.batch = self.next_batch()?;
        }
        let Some((spell, rows)) = &mut self.batch else { return Ok(()) };
        let (text, mut line) = (self.text.get_mut(), Vec::new());
        while text.len() < TEXT_BYTES
            && let Some(row) = rows.next()
        {
            line.clear();
            spell(row, &mut line);
            if line.len() > MAX_ROW_BYTES {
                // It was cut anywhere. This one is sound JSON, so that only its length is refused.
                line = format!("{{\"\":\"{}\"}}", "x".repeat(MAX_ROW_BYTES)).into();
            }
            text.extend_from_slice(&line);
            text.push(b'\n');
        }
        Ok(())
    }

    fn next_batch(&mut self) -> Result<Option<(Speller, std::ops::Range<usize>)>, ReadError> {
        loop {
            if let Some((group, batches, rows_left)) = &mut self.group {
                group.start_batch();
                let batch = batches.next().transpose().map_err(|error| group.explain(error))?;
                let rows = batch.as_ref().map_or(0, |batch| batch.num_rows());
                *rows_left -= rows as i64;
                if *rows_left < 0 || rows == 0 && *rows_left > 0 {
                    return Err(damaged(
                        "a row group does not have the rows that the footer states",
                    ));
                }
                if let Some(batch) = batch.filter(|_| rows > 0) {
                    return Ok(Some((json::speller(&StructArray::from(batch)), 0..rows)));
                }
                self.group = None;
            }
            let Some(stated) = self.footer.metadata().row_groups().get(self.next_group) else {
                return Ok(None);
            };
            let group = RowGroup::new(&self.file, self.footer.metadata(), self.next_group);
            self.next_group += 1;
            let (levels, rows) = (&self.levels, group.batch_rows());
            let batches =
                ParquetRecordBatchReader::try_new_with_row_groups(levels, &group, rows, None);
            let batches = batches.map_err(|error| group.explain(error))?;
            self.group = Some((group, batches, stated.num_rows()));
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    let cause = cause.to_string();
    let wrappers = ["Parquet argument error: ", "Parquet error: ", "External: ", "EOF: "];
    let cause = wrappers.iter().fold(&cause[..], |cause, text| cause.trim_start_matches(text));
    // The crate's messages may quote any amount of the file.
    let cause = String::from_iter(cause.chars().take(200));
    ReadError::new(format!("it is a damaged Parquet file: {cause}"))
}

/// The `parquet` crate panics at some damage, such as an offset beyond its page. This makes that an
/// error, and keeps the panic's report from the user.
fn without_panic<T>(read: impl FnOnce() -> Result<T, ReadError>) -> Result<T, ReadError> {
    thread_local!(static IS_READING: Cell<bool> = const { Cell::new(false) });
    static HAS_HOOK: AtomicBool = AtomicBool::new(false);
    if !HAS_HOOK.swap(true, Ordering::Relaxed) {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_READING.get() {
                report(panic);
            }
        }));
    }
    IS_READING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_READING.set(false);
    result.unwrap_or_else(|_| Err(damaged("its parts do not fit together")))
}
