//! What every call has in common: a request goes in, and groups of results stream out.

use std::pin::Pin;
use std::sync::Arc;

use futures::{Stream, StreamExt};

use super::error::Error;
use super::loaded::LoadedDictionary;
use crate::work::{CallThreads, Workers};

/// One call of the contract. The library, the server and the client each run it as a stream.
pub trait Request {
    /// Some consecutive results.
    type Group;

    /// Fails if the request is wrong whatever its dictionary.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Answers a valid request, a little ahead of the stream's reader. Dropping the stream stops
    /// the work, and an error ends it.
    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Self::Group, Error>>;
}

/// A stream as an iterator, which works on the calling thread while it waits for each item.
pub struct Blocking<S> {
    /// Dropped at its end or at an error, which stops its jobs.
    stream: Option<Pin<Box<S>>>,
    /// Declared last, so that it is dropped after the stream whose jobs it runs.
    threads: CallThreads,
}

impl<S> Blocking<S> {
    pub fn new(stream: S, threads: CallThreads) -> Self {
        Self { stream: Some(Box::pin(stream)), threads }
    }
}

impl<T, S: Stream<Item = Result<T, Error>>> Iterator for Blocking<S> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut stream = self.stream.take()?;
        let item = self.threads.run(stream.next()).unwrap_or(Some(Err(Error::Cancelled)))?;
        self.stream = item.is_ok().then_some(stream);
        Some(item)
    }
}

/// The results of all the groups, in one list.
pub fn all_results<G: IntoIterator, E>(
    groups: impl Iterator<Item = Result<G, E>>,
) -> Result<Vec<G::Item>, E> {
    let mut all = Vec::new();
    for group in groups {
        all.extend(group?);
    }
    Ok(all)
}
