//! Turns one of the engine's streams into an iterator.

use std::pin::Pin;

use futures::{Stream, StreamExt};

use crate::engine::error::Error;
use crate::work::CallThreads;

/// Works on the calling thread while it waits for each item. An error ends it, and dropping it
/// stops the work.
pub struct Waiting<S> {
    stream: Option<Pin<Box<S>>>,
    /// Declared last, so that it is dropped after the stream whose jobs it runs.
    threads: CallThreads,
}

impl<S> Waiting<S> {
    pub fn new(stream: S, threads: CallThreads) -> Self {
        Self { stream: Some(Box::pin(stream)), threads }
    }
}

impl<T, S: Stream<Item = Result<T, Error>>> Iterator for Waiting<S> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut stream = self.stream.take()?;
        let item = self.threads.run(stream.next()).unwrap_or(Some(Err(Error::Cancelled)))?;
        self.stream = item.is_ok().then_some(stream);
        Some(item)
    }
}
