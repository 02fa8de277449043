//! Output formats. Results gather in memory, and are written a message at a time.

mod answers;
mod dot;
mod records;
mod text;

pub use answers::{AnswerFormat, AnswerPrinter};
use clap::ValueEnum;
pub use records::{Field, Records};
pub use text::{Text, counted};

use super::{CliError, console};
use crate::proto::Outcome;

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
    pub fn new(format: Format, columns: &[&'static str]) -> Self {
        match format {
            Format::Text => Self::Text(Text::new()),
            Format::Jsonl => Self::Records(Records::jsonl(columns)),
            Format::Csv => Self::Records(Records::csv(columns)),
        }
    }

    pub fn flush(&mut self) -> Result<(), CliError> {
        match self {
            Self::Text(text) => flush(&mut text.out),
            Self::Records(records) => flush(&mut records.out),
        }
    }
}

fn flush(out: &mut Vec<u8>) -> Result<(), CliError> {
    console::print(out)?;
    out.clear();
    Ok(())
}

fn put_number(out: &mut Vec<u8>, number: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Whether some text needs no escaping in any format, as most words do not.
fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The contract's name, without its prefix and in lower case.
pub fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Unspecified => "unspecified",
        Outcome::Found => "found",
        Outcome::InvalidWord => "invalid_word",
        Outcome::LengthMismatch => "length_mismatch",
        Outcome::BeginUnlisted => "begin_unlisted",
        Outcome::EndUnlisted => "end_unlisted",
        Outcome::NoLadder => "no_ladder",
    }
}
