//! Reads a query or attempt file into batches, on a thread of its own.

use std::{mem, ops::ControlFlow, panic, thread};

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{CliError, console};
use crate::files::{Event, ReadError, Row, RowOptions, Source, read_rows};

/// The reading side of a stream of batches.
pub struct Feed {
    file: String,
    is_typed: bool,
    /// Gives the number of rows that it could not read.
    reader: Option<thread::JoinHandle<Result<u64, ReadError>>>,
}

impl Feed {
    /// One batch from the command line.
    pub fn of<B>(batch: B) -> (Self, ReceiverStream<B>) {
        let (sender, batches) = mpsc::channel(1);
        let _ = sender.try_send(batch);
        (Self { file: String::new(), is_typed: false, reader: None }, batches.into())
    }

    /// `add` puts a row in a batch, and tells whether the batch is then full.
    pub fn read<B: Default + Send + 'static>(
        source: Source,
        options: RowOptions,
        add: impl Fn(&mut B, Row<'_>) -> bool + Send + 'static,
    ) -> Result<(Self, ReceiverStream<B>), CliError> {
        let (sender, batches) = mpsc::channel(2);
        let (file, is_typed) = (source.name(), source.is_terminal());
        let reader = thread::Builder::new().spawn(move || pump(&source, &options, add, sender));
        Ok((
            Self { file, is_typed, reader: Some(reader.map_err(CliError::Thread)?) },
            batches.into(),
        ))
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

fn pump<B: Default>(
    source: &Source,
    options: &RowOptions,
    add: impl Fn(&mut B, Row<'_>) -> bool,
    sender: mpsc::Sender<B>,
) -> Result<u64, ReadError> {
    let (file, size) = (source.name(), source.size());
    let mut batch = B::default();
    let (mut rows, mut rows_sent, mut bad_rows) = (0_u64, 0, 0);
    let result = read_rows(source, options, |event| {
        let is_due = match event {
            Event::Row(row) => {
                rows += 1;
                add(&mut batch, row)
            }
            Event::Bad { line, fault } => {
                bad_rows += 1;
                console::say(&format!("{file}: line {line}: {fault}"));
                false
            }
            Event::Note(note) => {
                console::say(&format!("{file}: {note}"));
                false
            }
            Event::Drained { bytes_read } => {
                if let (Some(size), 1..) = (size, bytes_read) {
                    let scale = (size as f64 / bytes_read as f64).max(1.0);
                    console::expect_total((rows as f64 * scale) as u64);
                }
                // A slow pipe gets its answers now, not when the batch fills.
                rows > rows_sent
            }
        };
        if is_due {
            rows_sent = rows;
            if sender.blocking_send(mem::take(&mut batch)).is_err() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    });
    console::expect_total(rows);
    if rows > rows_sent {
        // If nobody takes it, the command is already failing for its own reason.
        let _ = sender.blocking_send(batch);
    }
    result.map(|()| bad_rows)
}
