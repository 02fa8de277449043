//! One batch of queries, ready to be answered.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::options::{Output, SolveOptions};
use super::queries::Queries;
use crate::engine::error::Error;
use crate::engine::loaded::{IndexedView, LoadedDictionary};
use crate::engine::workers::{AnsweredCounts, Workers};
use crate::work::{Budget, Lease};

const TINY_BATCH: usize = 4;

/// Shared by its jobs.
pub struct Batch<Q, W> {
    pub(super) queries: Q,
    /// What each job's writer is like.
    pub(super) writer: W,
    pub(super) view: IndexedView,
    pub(super) output: Output,
    pub(super) max_ladders: u32,
    pub(super) steps: RangeInclusive<u64>,
    pub(super) step_cost: u32,
    pub(super) is_tiny: bool,
    pub(super) memory: Arc<Budget>,
    pub(super) answered: Arc<AnsweredCounts>,
    /// Counts as in use while this lives.
    _dictionary: Arc<LoadedDictionary>,
    _held: Option<Lease>,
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
        let SolveOptions { output, ref rules, max_ladders, ref steps, step_cost } = *options;
        Ok(Self {
            view: dictionary.view(rules, queries.count(), workers).await?,
            queries,
            writer,
            output,
            max_ladders,
            steps: steps.clone(),
            step_cost,
            is_tiny: false,
            memory: workers.memory.clone(),
            answered: workers.answered.clone(),
            _dictionary: dictionary,
            _held: None,
        })
    }

    /// Keeps some memory counted as in flight until its last job ends.
    pub(super) fn holding(self, lease: Lease) -> Self {
        Self { _held: Some(lease), ..self }
    }

    /// Says that this batch is all that its caller waits for. If it has only a
    /// few queries, it then starts on the caller's thread.
    pub fn alone(self) -> Self {
        Self { is_tiny: self.queries.count() <= TINY_BATCH, ..self }
    }
}
