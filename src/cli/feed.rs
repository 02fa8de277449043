//! Turns a query or attempt file into batches. One thread reads it, and jobs parse its blocks.

use std::mem::take;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::{panic, thread};

use futures::{Stream, StreamExt, stream};
use rungs::game::GameError;
use rungs_core::Attempt;
use rungs_core::dictionary::{normalize, quoted, tidy};
use rungs_core::engine::{Batchable, Batcher, Error, QueryBatch};
use rungs_core::work::{JobPanicked, Workers};
use rungs_files::{
    Arrival, Event, Message, NO_ROWS, Notes, ReadError, Row, RowBlock, RowOptions, Source,
    read_blocks,
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::output::{KeptRows, Printer};
use super::{CliError, console};

/// A row with its own word list is a whole chunk, and the threads should not meet at each.
const CHUNKS_AHEAD: usize = 16;
/// The reader hands on its bad rows once it has this many, even if it has no batch.
const MOST_REMARKS: usize = 256;

/// A batch that rows of a file can be added to.
pub trait RowBatch: Default + Send + 'static {
    /// The row as the engine takes it, or why it is a bad row.
    fn row(row: &Row<'_>) -> Result<impl Batchable<Batch = Self>, String>;
}

impl RowBatch for QueryBatch {
    #[inline(always)]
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

/// Some consecutive rows of the file, and what there is to say of them.
#[derive(Default)]
struct Parsed<B: Default> {
    batcher: Batcher<B>,
    batches: Vec<B>,
    rows: u64,
    kept: KeptRows,
    remarks: Vec<Remark>,
    /// The share of the file that has been read with these rows, where that is known.
    share_read: Option<f64>,
}

enum Remark {
    BadRow { line: u64, why: String },
    Note(Message),
}

impl<B: RowBatch> Parsed<B> {
    /// Inlined from the parser to the batch, so that a plain pair never becomes a `Row` in memory.
    #[inline(always)]
    fn add(&mut self, event: Event<'_>, options: &RowOptions) {
        match event {
            Event::Row(row) => self.add_row(&row, options),
            Event::Bad { line, fault } => {
                self.remarks.push(Remark::BadRow { line, why: fault.to_string() })
            }
            Event::Note(note) => self.remarks.push(Remark::Note(note)),
            // A slow pipe gets its answers now, not when the batch fills.
            Event::Drained { .. } => self.batches.extend(self.batcher.flush()),
        }
    }

    #[inline(always)]
    fn add_row(&mut self, row: &Row<'_>, options: &RowOptions) {
        match B::row(row) {
            Ok(ready) => self.batcher.push(ready, |batch| self.batches.push(batch)),
            Err(why) => return self.remarks.push(Remark::BadRow { line: row.line, why }),
        }
        self.rows += 1;
        if options.keep_columns {
            self.kept.push(row.other_cells());
        }
    }
}

/// What the reader hands on.
enum Chunk<B: Default> {
    Parsed(Parsed<B>),
    Block(RowBlock),
}

impl<B: RowBatch> Chunk<B> {
    fn parse(self, options: &RowOptions) -> Parsed<B> {
        let mut parsed = Parsed::default();
        match self {
            Self::Parsed(by_reader) => parsed = by_reader,
            Self::Block(block) => {
                let _ = block.read(
                    options,
                    #[inline(always)]
                    |event| {
                        parsed.add(event, options);
                        ControlFlow::Continue(())
                    },
                );
            }
        }
        parsed.batches.extend(parsed.batcher.flush());
        parsed
    }
}

/// The rows that a command answers.
pub struct Feed<B: Default> {
    chunks: ReceiverStream<Chunk<B>>,
    options: Arc<RowOptions>,
    is_typed: bool,
    reader: Option<thread::JoinHandle<Result<(), ReadError>>>,
    tally: FileTotals,
}

/// What has been taken from the file so far.
#[derive(Default)]
struct FileTotals {
    file: String,
    rows: u64,
    bad_rows: u64,
    notes: Notes,
    kept: Option<std::sync::mpsc::Sender<KeptRows>>,
    has_panicked: bool,
}

impl<B: RowBatch> Feed<B> {
    fn new(chunks: mpsc::Receiver<Chunk<B>>, options: Arc<RowOptions>) -> Self {
        let (chunks, tally) = (chunks.into(), FileTotals::default());
        Self { chunks, options, is_typed: false, reader: None, tally }
    }

    /// One row from the command line.
    pub fn of(row: &Row<'_>) -> Self {
        let ((sender, chunks), options) = (mpsc::channel(1), Arc::default());
        let mut parsed = Parsed::default();
        parsed.add_row(row, &options);
        let _ = sender.try_send(Chunk::Parsed(parsed));
        Self::new(chunks, options)
    }

    /// One pair from the command line.
    pub fn of_pair([begin, end]: [&Option<String>; 2], options: &RowOptions) -> Self {
        let [begin, end] =
            [begin, end].map(|word| options.fold.apply(word.as_deref().unwrap_or_default()));
        Self::of(&Row { begin, end, ..Row::default() })
    }

    /// Starts to read a file, whose kept columns go to `printer`.
    pub fn read(
        source: Source,
        options: RowOptions,
        printer: &mut Printer,
    ) -> Result<Self, CliError> {
        let ((sender, chunks), options) = (mpsc::channel(CHUNKS_AHEAD), Arc::new(options));
        let mut feed = Self::new(chunks, options.clone());
        (feed.tally.file, feed.is_typed) = (source.name(), source.is_terminal());
        feed.tally.kept = options.keep_columns.then(|| printer.kept_rows());
        let reader = thread::Builder::new().name("rungs-reader".into());
        let reader = reader.spawn(move || read_chunks(&source, &options, sender));
        Ok(Self { reader: Some(reader.map_err(CliError::Thread)?), ..feed })
    }

    /// A bar would be drawn over rows that are being typed.
    pub fn progress(&self, unit: &'static str) -> Option<console::Progress> {
        (!self.is_typed).then(|| console::Progress::start(unit))
    }

    /// The file's batches, in order. Its notes and bad rows are told as they are passed.
    pub fn batches<'f>(&'f mut self, workers: &Workers) -> impl Stream<Item = B> + use<'f, B> {
        let Self { chunks, options, tally, .. } = self;
        let jobs = chunks.map(|chunk| {
            let options = options.clone();
            move || chunk.parse(&options)
        });
        let batches = workers
            .in_order(jobs)
            .scan(tally, |tally, parsed| std::future::ready(tally.take(parsed).map(stream::iter)));
        batches.flatten()
    }

    /// Call once the batches have run out. Completes the output unless the
    /// file as a whole failed, and then reports any rows that did.
    pub fn finish(self, complete: impl FnOnce() -> Result<(), CliError>) -> Result<(), CliError> {
        let FileTotals { file, rows, bad_rows, has_panicked, .. } = self.tally;
        if has_panicked {
            return Err(GameError::from(Error::from(JobPanicked)).into());
        }
        if let Some(reader) = self.reader {
            reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
        }
        if rows + bad_rows == 0 {
            console::say(&format!("{file}: {NO_ROWS}"));
        }
        complete()?;
        if bad_rows > 0 { Err(CliError::BadRows { file, rows: bad_rows }) } else { Ok(()) }
    }
}

impl FileTotals {
    fn take<B: Default>(&mut self, parsed: Result<Parsed<B>, JobPanicked>) -> Option<Vec<B>> {
        self.has_panicked = parsed.is_err();
        let Parsed { batches, rows, kept, remarks, share_read, .. } = parsed.ok()?;
        let file = &self.file;
        for remark in remarks {
            match remark {
                Remark::BadRow { line, why } => {
                    self.bad_rows += 1;
                    console::say(&format!("{file}: line {line}: {why}"));
                }
                Remark::Note(note) => {
                    self.notes.add(note);
                    self.notes.untold().for_each(|note| console::say(&format!("{file}: {note}")));
                }
            }
        }
        if let Some(sender) = &self.kept {
            let _ = sender.send(kept);
        }
        self.rows += rows;
        if let Some(share) = share_read {
            console::expect_total((self.rows as f64 / share) as u64);
        }
        Some(batches)
    }
}

fn read_chunks<B: RowBatch>(
    source: &Source,
    options: &RowOptions,
    sender: mpsc::Sender<Chunk<B>>,
) -> Result<(), ReadError> {
    // Nobody takes chunks once the command is failing for a reason of its own.
    let send =
        |chunk| sender.blocking_send(chunk).map_or(ControlFlow::Break(()), ControlFlow::Continue);
    let (size, mut parsed) = (source.size(), Parsed::<B>::default());
    let result = read_blocks(source, options, |arrival| {
        let block = match arrival {
            Arrival::Block(block) => Some(block),
            Arrival::Event(event) => {
                if let (&Event::Drained { bytes_read: read @ 1.. }, Some(size)) = (&event, size) {
                    parsed.share_read = Some((read as f64 / size as f64).min(1.0));
                }
                let is_drained = matches!(event, Event::Drained { .. });
                parsed.add(event, options);
                if !is_drained && parsed.batches.is_empty() && parsed.remarks.len() < MOST_REMARKS {
                    return ControlFlow::Continue(());
                }
                None
            }
        };
        if parsed.rows > 0 || !parsed.remarks.is_empty() || parsed.share_read.is_some() {
            send(Chunk::Parsed(take(&mut parsed)))?;
        }
        block.map_or(ControlFlow::Continue(()), |block| send(Chunk::Block(block)))
    });
    let _ = send(Chunk::Parsed(Parsed { share_read: Some(1.0), ..parsed }));
    result
}
