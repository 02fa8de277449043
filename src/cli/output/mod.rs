//! Shows results as lines for people, or as rows for programs. Output gathers in memory, and is
//! written a group of results at a time.

mod destination;
mod dot;
mod text;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, mpsc};

use clap::ValueEnum;
use clap::builder::PossibleValue;
pub use destination::check_destination;
pub use dot::Dot;
use rungs::game::Record;
use rungs_files::OtherCell;
use rungs_files::output::columns::{Column, Field};
use rungs_files::output::{Encoder, FORMATS};
pub use text::Text;

use super::{CliError, console};

/// Like the choice of colour, `--bom` holds for all that the process writes.
pub static WANTS_BOM: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    /// The one at this position of [`FORMATS`].
    Rows(usize),
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Format>> = LazyLock::new(|| {
            [Format::Text].into_iter().chain((0..FORMATS.len()).map(Format::Rows)).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match *self {
            Self::Text => "text".into(),
            Self::Rows(at) => FORMATS[at].name.into(),
        })
    }
}

/// Writes each result as a line for people or as a record for programs.
pub enum Printer {
    Text(Text),
    Records(Records),
}

impl Printer {
    pub fn new(format: Format, columns: &[Column], record: impl Fn() -> Record) -> Self {
        let Format::Rows(at) = format else { return Self::Text(Text::new()) };
        let bom = if FORMATS[at].takes_bom && WANTS_BOM.load(Relaxed) { "\u{feff}" } else { "" };
        let encoder = (FORMATS[at].encoder)(columns, &|| record().to_string());
        Self::Records(Records { out: bom.into(), encoder, kept: None, others: Vec::new() })
    }

    /// Copies these rows' other columns after their results, unless this is text.
    pub fn keep(&mut self, rows: Option<mpsc::Receiver<KeptRow>>) {
        if let Self::Records(records) = self {
            records.kept = rows;
        }
    }

    /// Prints what has been written so far.
    pub fn flush(&mut self) -> Result<(), CliError> {
        let out = match self {
            Self::Text(text) => &mut text.out,
            Self::Records(records) => {
                records.encoder.take_note().iter().for_each(|note| console::say(note));
                &mut records.out
            }
        };
        console::print(out)?;
        out.clear();
        Ok(())
    }

    /// Completes the output, and prints the rest of it.
    pub fn finish(mut self) -> Result<(), CliError> {
        if let Self::Records(records) = &mut self {
            records.encoder.finish(&mut records.out);
        }
        self.flush()
    }
}

/// One input row's other columns.
pub struct KeptRow(pub Vec<OtherCell>);

pub struct Records {
    out: Vec<u8>,
    encoder: Box<dyn Encoder>,
    /// A row is sent here before it is sent to be answered, so it never has to be waited for.
    kept: Option<mpsc::Receiver<KeptRow>>,
    /// The other columns of the latest row.
    others: Vec<OtherCell>,
}

impl Records {
    /// One field for each column.
    #[inline]
    pub fn write(&mut self, fields: &[Field<'_>]) {
        if let Some(kept) = &self.kept
            && !matches!(fields.last(), Some(Field::Ladders { resumes: true, .. }))
        {
            KeptRow(self.others) = kept.try_recv().expect("each result has its row");
        }
        self.encoder.row(&mut self.out, fields, &mut self.others);
    }
}
