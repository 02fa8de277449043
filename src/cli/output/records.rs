//! JSON Lines and CSV, from the same columns.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use rungs_core::engine::columns::{Column, Field};

use super::fields::{put_csv, put_json, put_json_lists};
use super::kept::{KeptColumns, KeptRow};

/// Like the choice of colour, this holds for all that the process writes.
static CSV_HAS_BOM: AtomicBool = AtomicBool::new(false);

pub struct Records {
    pub(super) out: Vec<u8>,
    is_json: bool,
    /// In JSON, what comes before each column's value.
    prefixes: Vec<String>,
    columns: Vec<String>,
    kept: Option<Box<KeptColumns>>,
}

impl Records {
    pub fn start_csv_with_bom() {
        CSV_HAS_BOM.store(true, Ordering::Relaxed);
    }

    pub fn jsonl(columns: &[Column]) -> Self {
        let prefix = |(at, Column { name, .. }): (_, &Column)| {
            format!("{}\"{name}\":", if at == 0 { '{' } else { ',' })
        };
        let prefixes = columns.iter().enumerate().map(prefix).collect();
        Self::new(String::new(), true, prefixes, columns)
    }

    pub fn csv(columns: &[Column]) -> Self {
        let bom = if CSV_HAS_BOM.load(Ordering::Relaxed) { "\u{feff}" } else { "" };
        Self::new(
            format!(
                "{bom}{}\n",
                Vec::from_iter(columns.iter().map(|column| column.name)).join(",")
            ),
            false,
            Vec::new(),
            columns,
        )
    }

    fn new(header: String, is_json: bool, prefixes: Vec<String>, columns: &[Column]) -> Self {
        let columns = columns.iter().map(|column| column.name.into()).collect();
        Self { out: header.into_bytes(), is_json, prefixes, columns, kept: None }
    }

    /// Ends each record with the other columns of its row. Records that start with the same `index`
    /// share a row.
    pub fn keep(&mut self, rows: Option<mpsc::Receiver<KeptRow>>) {
        self.kept = rows.map(|rows| KeptColumns::new(rows, self.columns.clone()).into());
    }

    pub fn is_json(&self) -> bool {
        self.is_json
    }

    /// One field for each column.
    pub fn write(&mut self, fields: &[Field<'_>]) {
        debug_assert_eq!(fields.len(), self.columns.len());
        self.put_fields(fields);
        self.end_record();
    }

    /// Starts a JSON record whose last column is an array that comes in pieces.
    pub fn open_array(&mut self, fields: &[Field<'_>]) {
        self.put_fields(fields);
        self.out.extend_from_slice(self.prefixes[fields.len()].as_bytes());
        self.out.push(b'[');
    }

    /// Adds an array of words for each of some lines.
    pub fn extend_array(&mut self, is_first: bool, lines: &str) {
        if !is_first && !lines.is_empty() {
            self.out.push(b',');
        }
        put_json_lists(&mut self.out, lines);
    }

    pub fn close_array(&mut self) {
        self.out.push(b']');
        self.end_record();
    }

    fn end_record(&mut self) {
        if let Some(kept) = &self.kept {
            self.out.extend_from_slice(kept.written());
        }
        if self.is_json {
            self.out.push(b'}');
        }
        self.out.push(b'\n');
    }

    fn put_fields(&mut self, fields: &[Field<'_>]) {
        if let Some(kept) = &mut self.kept {
            let index = if let &[Field::Number(index), ..] = fields { Some(index) } else { None };
            kept.advance_to(index, self.is_json, &mut self.out);
        }
        if self.is_json {
            for (prefix, &field) in self.prefixes.iter().zip(fields) {
                self.out.extend_from_slice(prefix.as_bytes());
                put_json(&mut self.out, field);
            }
        } else {
            for &field in fields {
                put_csv(&mut self.out, field);
                self.out.push(b',');
            }
            self.out.pop();
        }
    }
}
