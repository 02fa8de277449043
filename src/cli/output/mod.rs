//! Shows results as lines for people, or as rows for programs. In bulk, a job encodes each group of
//! results as a [`Piece`], and the pieces are printed in order.

mod destination;
mod dot;
mod text;

use std::collections::VecDeque;
use std::mem::{replace, take};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, mpsc};

use clap::ValueEnum;
use clap::builder::PossibleValue;
pub use destination::check_destination;
pub use dot::Dot;
use rungs::game::{GameError, Record};
use rungs_files::OtherCell;
use rungs_files::output::columns::{Column, Field};
use rungs_files::output::{Encoder, FORMATS};
pub use text::Text;

use super::{CliError, console};

/// Like the choice of colour, `--bom` holds for all that the process writes.
pub static WANTS_BOM: AtomicBool = AtomicBool::new(false);

/// Room for most pieces, so that a job seldom has to move what it has written.
const PIECE_BYTES: usize = 128 << 10;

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
        Self::Records(Records::new(bom.into(), encoder))
    }

    /// Where to send the other columns of the input's rows, before those rows are answered. They are
    /// copied after the results, unless this is text.
    pub fn kept_rows(&mut self) -> mpsc::Sender<KeptRows> {
        // The batches in flight bound this queue.
        let (sender, receiver) = mpsc::channel();
        if let Self::Records(records) = self {
            records.arriving = Some(receiver);
        }
        sender
    }

    /// A job in which `write` shows the next group of results. That completes `rows` rows, and
    /// `is_cut` says that it begins one more.
    pub fn job(
        &mut self,
        rows: usize,
        is_cut: bool,
        write: impl FnOnce(&mut Self) -> Result<(), CliError> + Send + 'static,
    ) -> PieceJob {
        let encode =
            move |printer: &mut Self| write(printer).and_then(|()| printer.take_piece(rows));
        let fork = match self {
            Self::Text(text) => Some(Self::Text(text.fork())),
            Self::Records(records) => records.fork(rows, is_cut).map(Self::Records),
        };
        match fork {
            Some(mut own) => Box::new(move || encode(&mut own)),
            None => {
                let piece = encode(self);
                Box::new(|| piece)
            }
        }
    }

    fn take_piece(&mut self, rows: usize) -> Result<Piece, CliError> {
        match self {
            Self::Text(text) => Ok(Piece::of(take(&mut text.out), rows)),
            Self::Records(Records { out, encoder, .. }) => match encoder.fault() {
                Some(fault) => Err(CliError::Usage(fault)),
                None => Ok(Piece { out: take(out), rows, note: encoder.take_note() }),
            },
        }
    }

    /// Prints what has been written so far.
    pub fn flush(&mut self) -> Result<(), CliError> {
        self.take_piece(0)?.print(&mut false)
    }

    /// Completes the output, and prints the rest of it.
    pub fn finish(mut self) -> Result<(), CliError> {
        if let Self::Records(records) = &mut self {
            records.encoder.finish(&mut records.out);
        }
        self.flush()
    }
}

/// The output for some consecutive results.
pub struct Piece {
    out: Vec<u8>,
    /// How far it moves the progress bar.
    rows: usize,
    /// Every job's encoder may give the same note, so only the first is told.
    note: Option<String>,
}

pub type PieceJob = Box<dyn FnOnce() -> Result<Piece, CliError> + Send>;

impl Piece {
    pub fn of(out: Vec<u8>, rows: usize) -> Self {
        Self { out, rows, note: None }
    }

    fn print(self, has_noted: &mut bool) -> Result<(), CliError> {
        let note = self.note.filter(|_| !replace(has_noted, true));
        note.iter().for_each(|note| console::say(note));
        console::advance(self.rows);
        console::print(&self.out)
    }
}

/// Prints each piece as it comes.
pub fn print_pieces(
    mut pieces: impl Iterator<Item = Result<Result<Piece, CliError>, GameError>>,
) -> Result<(), CliError> {
    let mut has_noted = false;
    pieces.try_for_each(|piece| piece??.print(&mut has_noted))
}

/// The other columns of some consecutive input rows.
pub type KeptRows = Vec<Vec<OtherCell>>;

pub struct Records {
    out: Vec<u8>,
    encoder: Box<dyn Encoder>,
    /// The other columns of the rows that are to be written next.
    pub kept: VecDeque<Vec<OtherCell>>,
    arriving: Option<mpsc::Receiver<KeptRows>>,
}

impl Records {
    fn new(out: Vec<u8>, encoder: Box<dyn Encoder>) -> Self {
        Self { out, encoder, kept: VecDeque::new(), arriving: None }
    }

    /// One field for each column.
    #[inline]
    pub fn write(&mut self, fields: &[Field<'_>]) {
        let Some(others) = self.kept.front_mut() else {
            return self.encoder.row(&mut self.out, fields, &mut []);
        };
        self.encoder.row(&mut self.out, fields, others);
        if !matches!(fields.last(), Some(Field::Ladders { continues: true, .. })) {
            self.kept.pop_front();
        }
    }

    /// Records for the next rows alone, if the format can have them written elsewhere.
    fn fork(&mut self, rows: usize, is_cut: bool) -> Option<Self> {
        self.kept.extend(self.arriving.iter().flat_map(mpsc::Receiver::try_iter).flatten());
        let encoder = self.encoder.fork()?;
        let mut fork = Self::new(Vec::with_capacity(PIECE_BYTES), encoder);
        if self.arriving.is_some() {
            fork.kept.extend(self.kept.drain(..rows));
            fork.kept.extend(self.kept.front().filter(|_| is_cut).cloned());
        }
        Some(fork)
    }
}
