//! One batch of queries, ready to be answered.

use std::sync::Arc;

use super::options::{Output, SolveOptions};
use super::queries::Queries;
use crate::engine::error::Error;
use crate::engine::loaded::{IndexedView, LoadedDictionary};
use crate::engine::workers::{AnsweredCounts, Workers};
use crate::work::Budget;

const TINY_BATCH: usize = 4;

/// Shared by its jobs.
pub struct Batch<Q, W> {
    pub(super) queries: Q,
    /// What each job's writer is like.
    pub(super) writer: W,
    pub(super) view: IndexedView,
    pub(super) output: Output,
    pub(super) max_ladders: u32,
    pub(super) is_tiny: bool,
    pub(super) memory: Arc<Budget>,
    pub(super) answered: Arc<AnsweredCounts>,
    /// Counts as in use while this lives.
    _dictionary: Arc<LoadedDictionary>,
}

impl<Q: Queries, W> Batch<Q, W> {
    pub async fn new(
        dictionary: Arc<LoadedDictionary>,
        options: &SolveOptions,
        queries: Q,
        writer: W,
        workers: &Workers,
    ) -> Result<Self, Error> {
        options.validate()?;
        let SolveOptions { output, ref rules, max_ladders } = *options;
        Ok(Self {
            view: dictionary.view(rules, queries.count(), workers).await?,
            queries,
            writer,
            output,
            max_ladders,
            is_tiny: false,
            memory: workers.memory.clone(),
            answered: workers.answered.clone(),
            _dictionary: dictionary,
        })
    }

    /// Says that this batch is all that its caller waits for. If it has only a
    /// few queries, it then starts on the caller's thread.
    pub fn alone(self) -> Self {
        Self { is_tiny: self.queries.count() <= TINY_BATCH, ..self }
    }
}
