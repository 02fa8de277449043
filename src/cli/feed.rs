//! Reads a query or attempt file into batches, on a thread of its own.

use std::ops::ControlFlow;
use std::{panic, thread};

use rungs_core::Attempt;
use rungs_core::dictionary::{normalize, quoted, tidy};
use rungs_core::engine::{Batchable, Batcher, QueryBatch};
use rungs_files::{Event, ReadError, Row, RowOptions, Source, read_rows};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::output::KeptRow;
use super::{CliError, console};

/// A batch that rows of a file can be added to.
pub trait RowBatch: Default + Send + 'static {
    /// The row as the engine takes it, or why it is a bad row.
    fn row(row: &Row<'_>) -> Result<impl Batchable<Batch = Self>, String>;
}

impl RowBatch for QueryBatch {
    #[inline]
    fn row(row: &Row<'_>) -> Result<impl Batchable<Batch = Self>, String> {
        // The server would fail the whole call for one invalid word of a list.
        for word in row.word_list.iter().flatten() {
            if let Err(cause) = normalize(word) {
                return Err(format!("{} in its word list is not valid: {cause}", quoted(word)));
            }
        }
        Ok((tidy(&row.begin), tidy(&row.end), row.word_list.as_ref()))
    }
}

impl RowBatch for Vec<Attempt> {
    fn row(row: &Row<'_>) -> Result<impl Batchable<Batch = Self>, String> {
        let words = row.words.iter().map(|word| tidy(word));
        Ok(Attempt::new(tidy(&row.begin), tidy(&row.end), words).stated_steps(row.stated_steps))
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
        B::row(row).expect("a typed row has no word list").add_to(&mut batch);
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
        let reader = thread::Builder::new().spawn(move || pump(&source, &options, sender, keep));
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

fn pump<B: RowBatch>(
    source: &Source,
    options: &RowOptions,
    sender: mpsc::Sender<B>,
    keep: Option<std::sync::mpsc::Sender<KeptRow>>,
) -> Result<u64, ReadError> {
    let (file, size) = (source.name(), source.size());
    let (mut rows, mut bad_rows) = (0_u64, 0);
    let mut refuse = |line: u64, why: String| {
        bad_rows += 1;
        console::say(&format!("{file}: line {line}: {why}"));
        ControlFlow::Continue(())
    };
    let mut batcher = Batcher::default();
    // Nobody takes batches once the command is failing for a reason of its own.
    let send =
        |batch| sender.blocking_send(batch).map_or(ControlFlow::Break(()), ControlFlow::Continue);
    let result = read_rows(source, options, |event| match event {
        Event::Row(row) => match B::row(&row) {
            Ok(ready) => {
                rows += 1;
                keep.iter().for_each(|keep| _ = keep.send(KeptRow(row.other_cells())));
                let mut flow = ControlFlow::Continue(());
                batcher.push(ready, |batch| flow = send(batch));
                flow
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
            batcher.flush().map_or(ControlFlow::Continue(()), send)
        }
    });
    console::expect_total(rows);
    let _ = batcher.flush().map(send);
    result.map(|()| bad_rows)
}
