//! Parquet, with the types of Python's tables, in row groups as results come.
//!
//! Rows are gathered into batches by their own count and size, so the bytes do not depend on how
//! results arrived. Only `finish` writes the footer, without which no reader opens the file.

use std::mem;
use std::sync::Arc;

use arrow_array::builder::{LargeListBuilder, LargeStringBuilder};
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch, UInt64Array,
};
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use rungs_core::dictionary::quoted;
use serde::de::DeserializeOwned;

use super::arrow::{ArrowEncoder, RECORD_KEY, recorded};
use super::columns::{Column, Field, INDEX, Kind, POSITION};
use super::{Encoder, MakeRecord, rename_others};
use crate::OtherCell;

/// The first batch also settles the names and the types of the input's other columns.
const BATCH_ROWS: usize = 1 << 13;
const BATCH_BYTES: usize = 4 << 20;
/// Large enough to compress well, and small enough for readers to share a file among their cores.
const GROUP_ROWS: usize = 1 << 18;
const GROUP_BYTES: usize = 32 << 20;
/// A row is encoded whole, in several times the memory of its text.
const MOST_LADDER_BYTES: usize = 64 << 20;
/// Rows of JSON that each have keys of their own would otherwise make a column for every row.
const MOST_OTHER_COLUMNS: usize = 1000;

struct Parquet {
    columns: Vec<(String, Kind)>,
    names: Vec<&'static str>,
    record: String,
    batch: ArrowEncoder,
    rows: usize,
    bytes: usize,
    others: Vec<OtherColumn>,
    /// The parts so far of the current row's ladders, or just enough to pass the limit.
    ladders: String,
    /// Made from the first batch.
    file: Option<(ArrowWriter<Vec<u8>>, SchemaRef)>,
    note: Option<String>,
    /// Why the input's other columns cannot all be copied.
    fault: Option<String>,
}

pub fn encoder(columns: &[Column], record: MakeRecord<'_>) -> Box<dyn Encoder> {
    let names = Vec::from_iter(columns.iter().map(|column| column.name));
    let columns = Vec::from_iter(columns.iter().map(|column| (column.name.into(), column.kind)));
    Box::new(Parquet {
        batch: ArrowEncoder::new(&columns, BATCH_ROWS),
        columns,
        names,
        record: record(),
        rows: 0,
        bytes: 0,
        others: Vec::new(),
        ladders: String::new(),
        file: None,
        note: None,
        fault: None,
    })
}

const IN_MEMORY: &str = "fields fit their columns, and are written to memory";

impl Encoder for Parquet {
    fn row(&mut self, out: &mut Vec<u8>, fields: &[Field<'_>], others: &mut [OtherCell]) {
        match *fields {
            [ref first @ .., Field::Flag(truncated), Field::Ladders { lines, continues, .. }] => {
                if self.ladders.len() <= MOST_LADDER_BYTES {
                    self.ladders.push_str(lines);
                }
                if continues {
                    return;
                }
                let ladders = mem::take(&mut self.ladders);
                let lines = self.within_limit(&ladders);
                let truncated = Field::Flag(truncated || lines.len() < ladders.len());
                let whole = Field::Ladders { lines, resumes: false, continues: false };
                self.add(&[first, &[truncated, whole]].concat());
            }
            _ => self.add(fields),
        }
        if !others.is_empty() {
            self.add_others(others);
        }
        self.rows += 1;
        if self.rows == BATCH_ROWS || self.bytes >= BATCH_BYTES {
            out.append(self.write_batch().expect(IN_MEMORY).inner_mut());
        }
    }

    fn finish(&mut self, out: &mut Vec<u8>) {
        let writer = self.write_batch().expect(IN_MEMORY);
        writer.finish().expect(IN_MEMORY);
        out.append(writer.inner_mut());
    }

    fn take_note(&mut self) -> Option<String> {
        self.note.take()
    }

    fn fault(&self) -> Option<String> {
        let fault = self.fault.as_ref()?;
        Some(format!("Parquet cannot hold all the input: {fault}; --format jsonl can"))
    }
}

impl Parquet {
    /// The whole ladders that fit in a row.
    fn within_limit<'a>(&mut self, lines: &'a str) -> &'a str {
        if lines.len() <= MOST_LADDER_BYTES {
            return lines;
        }
        self.note = Some("truncated each row's ladders at 64 MiB; --format jsonl keeps all".into());
        let last_end = lines.as_bytes()[..MOST_LADDER_BYTES].iter().rposition(|&b| b == b'\n');
        &lines[..last_end.map_or(0, |at| at + 1)]
    }

    #[inline]
    fn add(&mut self, fields: &[Field<'_>]) {
        self.batch.row(fields).expect(IN_MEMORY);
        let bytes = |field: &Field<'_>| match *field {
            Field::Text(text) | Field::SpacedWords(text) | Field::Levels(text) => text.len(),
            Field::Ladders { lines, .. } => lines.len(),
            Field::Words(words) | Field::Clues(words) => {
                words.iter().map(|word| word.len() + 1).sum()
            }
            Field::Number(_) | Field::Flag(_) | Field::Missing => 0,
        };
        self.bytes += fields.iter().map(bytes).sum::<usize>();
    }

    fn add_others(&mut self, cells: &mut [OtherCell]) {
        rename_others(cells, &self.names);
        for (usual, OtherCell { heading, value, is_json }) in cells.iter().enumerate() {
            let is_it = |column: &OtherColumn| column.heading == *heading;
            let found = self.others.get(usual).is_some_and(is_it).then_some(usual);
            let at = found.or_else(|| self.others.iter().position(is_it));
            let is_null = *is_json && value == "null";
            if at.is_none() {
                let heading_is_late = self.file.is_some();
                if heading_is_late && is_null {
                    continue;
                }
                if heading_is_late || self.others.len() == MOST_OTHER_COLUMNS {
                    self.fault.get_or_insert_with(|| match heading_is_late {
                        true => format!("the first rows lack the column {}", quoted(heading)),
                        false => format!("the rows have over {MOST_OTHER_COLUMNS} other columns"),
                    });
                    return;
                }
                self.others.push(OtherColumn::new(heading));
            }
            let at = at.unwrap_or(self.others.len() - 1);
            let column = &mut self.others[at].cells;
            column.resize(self.rows, None);
            column.push((!is_null).then(|| (value.clone(), *is_json)));
            self.bytes += value.len() + size_of::<Copied>();
        }
    }

    fn write_batch(&mut self) -> Result<&mut ArrowWriter<Vec<u8>>, ParquetError> {
        let next = ArrowEncoder::new(&self.columns, BATCH_ROWS);
        let (own, mut arrays, _) = mem::replace(&mut self.batch, next).finish()?.into_parts();
        for column in &mut self.others {
            let (array, fits) = column.take_array(self.rows);
            if !fits {
                let (heading, kind) = (quoted(&column.heading), array.data_type());
                self.fault.get_or_insert(format!(
                    "the first rows gave the column {heading} the type {kind}, which a later value lacks"
                ));
            }
            arrays.push(array);
        }
        (self.rows, self.bytes) = (0, 0);
        let file = match self.file.take() {
            Some(file) => file,
            None => {
                let others = self.others.iter().zip(&arrays[self.columns.len()..]);
                let others = others.map(|(column, array)| {
                    arrow_schema::Field::new(&column.heading, array.data_type().clone(), true)
                });
                let fields = own.fields().iter().cloned().chain(others.map(Arc::new));
                let schema = recorded(fields.collect(), &self.record);
                let properties = Some(properties(&self.record, &self.names));
                (ArrowWriter::try_new(Vec::new(), schema.clone(), properties)?, schema)
            }
        };
        let (writer, schema) = self.file.insert(file);
        writer.write(&RecordBatch::try_new(schema.clone(), arrays)?)?;
        writer.sync()?;
        Ok(writer)
    }
}

fn properties(record: &str, own_columns: &[&str]) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_row_count(Some(GROUP_ROWS))
        .set_max_row_group_bytes(Some(GROUP_BYTES))
        // An index of pages would be held until the footer.
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        // pyarrow looks for the record in the Arrow schema, and Polars and DuckDB look here.
        .set_key_value_metadata(Some(vec![KeyValue::new(RECORD_KEY.into(), record.to_owned())]));
    // These only rise, so as differences they take a few bits each. A copied one may be text.
    for name in [INDEX.name, POSITION.name].into_iter().filter(|name| own_columns.contains(name)) {
        properties = properties
            .set_column_dictionary_enabled(name.into(), false)
            .set_column_encoding(name.into(), Encoding::DELTA_BINARY_PACKED);
    }
    properties.build()
}

/// A copied cell that is not null: its value, and whether that is JSON other than a string.
type Copied = Option<(String, bool)>;

/// Makes an array of one type, and tells whether every cell fitted. Those that did not are null.
type Convert = fn(&[Copied]) -> (ArrayRef, bool);

/// One of the input's other columns.
struct OtherColumn {
    heading: String,
    /// Those of the current batch, up to the last row that has this column.
    cells: Vec<Copied>,
    /// Chosen for the first batch.
    convert: Option<Convert>,
}

impl OtherColumn {
    fn new(heading: &str) -> Self {
        Self { heading: heading.into(), cells: Vec::new(), convert: None }
    }

    fn take_array(&mut self, rows: usize) -> (ArrayRef, bool) {
        let mut cells = mem::take(&mut self.cells);
        cells.resize(rows, None);
        self.convert.get_or_insert_with(|| narrowest(&self.heading, &cells))(&cells)
    }
}

/// The first type that holds all these cells. Text holds any, with JSON as it was written.
fn narrowest(heading: &str, cells: &[Copied]) -> Convert {
    let text: Convert = |cells| {
        let texts = cells.iter().map(|cell| cell.as_ref().map(|(value, _)| value));
        (Arc::new(LargeStringArray::from_iter(texts)), true)
    };
    let signed: Convert = |cells| parsed::<i64>(cells, |all| Arc::new(Int64Array::from(all)));
    let unsigned: Convert = |cells| parsed::<u64>(cells, |all| Arc::new(UInt64Array::from(all)));
    let float: Convert =
        |cells| converted(cells, exact_float, |all| Arc::new(Float64Array::from(all)));
    let flag: Convert = |cells| parsed::<bool>(cells, |all| Arc::new(BooleanArray::from(all)));
    let words: Convert = |cells| {
        parsed::<Vec<Option<String>>>(cells, |all| {
            let mut lists = LargeListBuilder::new(LargeStringBuilder::new());
            lists.extend(all);
            Arc::new(lists.finish())
        })
    };
    let word_lists: Convert = |cells| {
        parsed::<Vec<Option<Vec<Option<String>>>>>(cells, |all| {
            let mut lists = LargeListBuilder::new(LargeListBuilder::new(LargeStringBuilder::new()));
            lists.extend(all);
            Arc::new(lists.finish())
        })
    };
    // A column of earlier output keeps its type, even where its first rows would fit another.
    let name = heading.trim_start_matches("input_");
    let known = super::columns::ALL.iter().find(|column| column.name == name);
    let first = match known.map(|column| column.kind) {
        Some(Kind::Number) => signed,
        Some(Kind::LargeCount) => unsigned,
        Some(Kind::Flag) => flag,
        Some(Kind::Words) => words,
        Some(Kind::WordLists) => word_lists,
        _ if cells.iter().all(Option::is_none) => text,
        _ => signed,
    };
    let types = [first, signed, unsigned, float, flag, words, word_lists];
    types.into_iter().find(|convert| convert(cells).1).unwrap_or(text)
}

/// The double that keeps every digit of this JSON number. A long id or decimal has none.
fn exact_float(json: &str) -> Option<f64> {
    let digits = |number: &str| {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    let (number, written) = (json.parse::<f64>().ok()?, digits(json));
    // No double needs more digits than this.
    let is_kept = number.is_finite()
        && written.len() <= 17
        && [format!("{number:e}"), format!("{number:.*e}", written.len().saturating_sub(1))]
            .iter()
            .any(|spelt| digits(spelt) == written);
    is_kept.then_some(number)
}

fn parsed<T: DeserializeOwned>(
    cells: &[Copied],
    array: fn(Vec<Option<T>>) -> ArrayRef,
) -> (ArrayRef, bool) {
    converted(cells, |json| serde_json::from_str(json).ok(), array)
}

fn converted<T>(
    cells: &[Copied],
    of_json: fn(&str) -> Option<T>,
    array: fn(Vec<Option<T>>) -> ArrayRef,
) -> (ArrayRef, bool) {
    let mut fits = true;
    let values = cells.iter().map(|cell| {
        let (value, is_json) = cell.as_ref()?;
        let value = is_json.then(|| of_json(value)).flatten();
        fits &= value.is_some();
        value
    });
    (array(values.collect()), fits)
}
