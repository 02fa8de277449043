//! The choice between lines for people and records for programs.

use std::sync::mpsc;

use clap::ValueEnum;
use rungs_core::engine::columns::Column;

use super::buffer::flush;
use super::{KeptRow, Records, Text};
use crate::cli::CliError;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Jsonl,
    Csv,
}

/// Writes each result as a line for people or as a record for programs.
pub enum Printer {
    Text(Text),
    Records(Records),
}

impl Printer {
    pub fn new(format: Format, columns: &[Column]) -> Self {
        match format {
            Format::Text => Self::Text(Text::new()),
            Format::Jsonl => Self::Records(Records::jsonl(columns)),
            Format::Csv => Self::Records(Records::csv(columns)),
        }
    }

    /// Copies these rows' other columns after their results, unless this is text.
    pub fn keep(&mut self, rows: Option<mpsc::Receiver<KeptRow>>) {
        if let Self::Records(records) = self {
            records.keep(rows);
        }
    }

    pub fn flush(&mut self) -> Result<(), CliError> {
        match self {
            Self::Text(text) => flush(&mut text.out),
            Self::Records(records) => flush(&mut records.out),
        }
    }
}
