//! One batch of queries, ready to be answered.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::options::{Output, SolveOptions};
use super::queries::Queries;
use crate::engine::error::Error;
use crate::engine::loaded::{IndexedView, LoadedDictionary};
use crate::work::Workers;

const TINY_BATCH: usize = 4;

/// Shared by its jobs.
pub struct Batch<Q, W> {
    pub(super) queries: Q,
    /// What each job's writer is like.
    pub(super) writer: W,
    pub(super) view: IndexedView,
    /// The same game among its common words, if the output needs that.
    pub(super) common: Option<IndexedView>,
    pub(super) output: Output,
    pub(super) max_ladders: u32,
    pub(super) steps: RangeInclusive<u64>,
    pub(super) step_cost: u32,
    pub(super) is_tiny: bool,
    pub(super) workers: Workers,
    /// Counts as in use while this lives.
    _dictionary: Arc<LoadedDictionary>,
}

fn begins(queries: &impl Queries) -> impl ExactSizeIterator<Item = &[u8]> {
    (0..queries.count()).map(|index| queries.texts(index).0)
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
        let SolveOptions { output, ref rules, max_ladders, ref steps, step_cost, common_rarity } =
            *options;
        let view = dictionary.view(rules, queries.count(), begins(&queries), workers).await?;
        let mut common = None;
        if output == Output::CommonLadders {
            let rarity = dictionary.dictionary().settings().common_limit(common_rarity);
            let made = dictionary.common_view(&view.view, rarity, begins(&queries), workers);
            common = Some(Box::pin(made).await);
        }
        Ok(Self {
            view,
            common,
            queries,
            writer,
            output,
            max_ladders,
            steps: steps.clone(),
            step_cost,
            is_tiny: false,
            workers: workers.clone(),
            _dictionary: dictionary,
        })
    }

    /// Says that this batch is all that its caller waits for. If it has only a
    /// few queries, it then starts on the caller's thread.
    pub fn alone(self) -> Self {
        Self { is_tiny: self.queries.count() <= TINY_BATCH, ..self }
    }
}
