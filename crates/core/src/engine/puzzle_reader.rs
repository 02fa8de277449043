//! Reads a search's puzzles one at a time, while its jobs work a little ahead.

use std::sync::Arc;

use futures::stream::{BoxStream, Fuse};
use futures::{StreamExt, TryStreamExt};

use super::balance::BalanceGroup;
use super::error::Error;
use super::puzzle_search::PuzzleSearch;
use crate::puzzle::FoundPuzzle;
use crate::work::{Lease, RESULT_BYTES};

/// Memory reserved for one group: its first job's results, and the puzzles waiting in `ready`.
const READER_BYTES: usize = 4 * RESULT_BYTES;

pub struct PuzzleReader {
    pub group: Option<BalanceGroup>,
    pub ready: std::vec::IntoIter<FoundPuzzle>,
    more: Fuse<BoxStream<'static, Result<Vec<FoundPuzzle>, Error>>>,
    _held: Option<Lease>,
}

impl PuzzleReader {
    /// Reads all of a search, or one group of it. A call's own memory covers one search, so the
    /// reader of each group reserves more.
    pub async fn new(search: &Arc<PuzzleSearch>, group: Option<BalanceGroup>) -> Self {
        let (part, _held) = match group {
            Some(group) => {
                (search.narrowed(group), Some(search.workers.reserve(READER_BYTES).await))
            }
            None => (search.clone(), None),
        };
        Self { group, ready: Vec::new().into_iter(), more: part.found().fuse(), _held }
    }

    /// Refills `ready` once it is empty, and tells whether the search goes on.
    pub async fn refill(&mut self) -> Result<bool, Error> {
        Ok(self.more.try_next().await?.map(|found| self.ready = found.into_iter()).is_some())
    }

    pub async fn next(&mut self) -> Result<Option<FoundPuzzle>, Error> {
        while self.ready.len() == 0 && self.refill().await? {}
        Ok(self.ready.next())
    }
}
