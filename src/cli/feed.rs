//! Reads a query or attempt file into batches, on a thread of its own.

use std::ops::ControlFlow;
use std::{mem, panic, thread};

use rungs_core::dictionary::{MAX_LETTERS, normalize, quoted, tidy};
use rungs_core::engine::QueryBatch;
use rungs_files::{Event, ReadError, Row, RowOptions, Source, read_rows};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::output::KeptRow;
use super::{CliError, console};

/// Rows that are answered together.
pub trait RowBatch: Default + Send + 'static {
    /// Adds a row, and tells whether the batch is then full.
    fn add(&mut self, row: &Row<'_>) -> bool;

    /// The batch for a row that cannot share one, or why it is a bad row.
    fn alone(_row: &Row<'_>) -> Option<Result<Self, String>> {
        None
    }
}

impl RowBatch for QueryBatch {
    #[inline]
    fn add(&mut self, row: &Row<'_>) -> bool {
        self.push(&tidy(&row.begin), &tidy(&row.end));
        self.is_full()
    }

    #[inline]
    fn alone(row: &Row<'_>) -> Option<Result<Self, String>> {
        let words = row.word_list.as_ref()?;
        // The server would fail the whole call for one such word.
        let is_plain = |word: &str| {
            (1..=MAX_LETTERS).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_lowercase())
        };
        for word in words.iter().filter(|word| !is_plain(word)) {
            if let Err(cause) = normalize(word) {
                return Some(Err(format!(
                    "{} in its word list is not valid: {cause}",
                    quoted(word)
                )));
            }
        }
        let mut batch = Self::on_words(words);
        batch.add(row);
        Some(Ok(batch))
    }
}

/// The reading side of a stream of batches.
#[derive(Default)]
pub struct Feed {
    file: String,
    is_typed: bool,
    /// The other columns of each row that is to be answered, if they are asked for.
    pub kept: Option<std::sync::mpsc::Receiver<KeptRow>>,
    /// Gives the number of rows that it could not read.
    reader: Option<thread::JoinHandle<Result<u64, ReadError>>>,
}

impl Feed {
    /// One row from the command line.
    pub fn of<B: RowBatch>(row: &Row<'_>) -> (Self, ReceiverStream<B>) {
        let ((sender, batches), mut batch) = (mpsc::channel(1), B::default());
        batch.add(row);
        let _ = sender.try_send(batch);
        (Self::default(), batches.into())
    }

    /// One pair from the command line.
    pub fn of_pair<B: RowBatch>(
        [begin, end]: [&Option<String>; 2],
        options: &RowOptions,
    ) -> (Self, ReceiverStream<B>) {
        let [begin, end] =
            [begin, end].map(|word| options.fold.apply(word.as_deref().unwrap_or_default()));
        Self::of(&Row { begin, end, ..Row::default() })
    }

    pub fn read<B: RowBatch>(
        source: Source,
        options: RowOptions,
    ) -> Result<(Self, ReceiverStream<B>), CliError> {
        // A row with its own word list is a whole batch, and the threads should not meet at each.
        let (sender, batches) = mpsc::channel(if options.word_lists { 16 } else { 2 });
        // The batches in flight bound this queue.
        let (keep, kept) = options.keep_columns.then(std::sync::mpsc::channel).unzip();
        let (file, is_typed) = (source.name(), source.is_terminal());
        let outbox = Outbox { batch: B::default(), has_rows: false, sender, keep };
        let reader = thread::Builder::new().spawn(move || pump(&source, &options, outbox));
        let reader = Some(reader.map_err(CliError::Thread)?);
        Ok((Self { file, is_typed, kept, reader }, batches.into()))
    }

    /// A bar would be drawn over rows that are being typed.
    pub fn progress(&self, unit: &'static str) -> Option<console::Progress> {
        (!self.is_typed).then(|| console::Progress::start(unit))
    }

    /// Call once the batches have run out. Completes the output unless the
    /// file as a whole failed, and then reports any rows that did.
    pub fn finish(self, complete: impl FnOnce() -> Result<(), CliError>) -> Result<(), CliError> {
        let rows = match self.reader {
            Some(reader) => reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?,
            None => 0,
        };
        complete()?;
        if rows > 0 { Err(CliError::BadRows { file: self.file, rows }) } else { Ok(()) }
    }
}

/// Its methods break once nobody takes batches, when the command is failing for its own reason.
struct Outbox<B> {
    batch: B,
    has_rows: bool,
    sender: mpsc::Sender<B>,
    keep: Option<std::sync::mpsc::Sender<KeptRow>>,
}

impl<B: RowBatch> Outbox<B> {
    fn add(&mut self, row: &Row<'_>, alone: Option<B>) -> ControlFlow<()> {
        if let Some(keep) = &self.keep {
            let _ = keep.send(KeptRow::of(row));
        }
        if let Some(batch) = alone {
            self.flush()?;
            return self.send(batch);
        }
        self.has_rows = true;
        if self.batch.add(row) { self.flush() } else { ControlFlow::Continue(()) }
    }

    fn flush(&mut self) -> ControlFlow<()> {
        if !mem::take(&mut self.has_rows) {
            return ControlFlow::Continue(());
        }
        let batch = mem::take(&mut self.batch);
        self.send(batch)
    }

    fn send(&self, batch: B) -> ControlFlow<()> {
        self.sender.blocking_send(batch).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}

fn pump<B: RowBatch>(
    source: &Source,
    options: &RowOptions,
    mut outbox: Outbox<B>,
) -> Result<u64, ReadError> {
    let (file, size) = (source.name(), source.size());
    let (mut rows, mut bad_rows) = (0_u64, 0);
    let mut refuse = |line: u64, why: String| {
        bad_rows += 1;
        console::say(&format!("{file}: line {line}: {why}"));
        ControlFlow::Continue(())
    };
    let result = read_rows(source, options, |event| match event {
        Event::Row(row) => match B::alone(&row).transpose() {
            Ok(alone) => {
                rows += 1;
                outbox.add(&row, alone)
            }
            Err(why) => refuse(row.line, why),
        },
        Event::Bad { line, fault } => refuse(line, fault.to_string()),
        Event::Note(note) => {
            console::say(&format!("{file}: {note}"));
            ControlFlow::Continue(())
        }
        Event::Drained { bytes_read } => {
            if let (Some(size), 1..) = (size, bytes_read) {
                let scale = (size as f64 / bytes_read as f64).max(1.0);
                console::expect_total((rows as f64 * scale) as u64);
            }
            // A slow pipe gets its answers now, not when the batch fills.
            outbox.flush()
        }
    });
    console::expect_total(rows);
    let _ = outbox.flush();
    result.map(|()| bad_rows)
}
