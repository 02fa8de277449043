//! A batch of queries that is ready to be answered, and its cutting into jobs.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::job::{AnswerEncoder, Cost, GROUP_BYTES, SolveJob};
use super::options::{Output, SolveOptions};
use crate::engine::batches::QueryBatch;
use crate::engine::error::Error;
use crate::engine::loaded::{IndexedView, LoadedDictionary};
use crate::work::{Results, Spawner, Workers, fan_out, piece_size};

/// The work in a job, about two milliseconds, which makes the cost of starting a task negligible.
const JOB_WORK: u64 = 800_000;
/// Keeps a job of lengths within one result.
const MOST_JOB_QUERIES: usize = 8192;
/// Even the quickest queries are worth a task of their own from this many.
const WORTH_SHARING: usize = 1024;
const TINY_BATCH: usize = 4;

/// The queries, with all that their jobs need to answer them.
pub struct Batch<E> {
    pub(super) queries: Arc<QueryBatch>,
    /// Each job makes an encoder of its own from this.
    pub(super) encoder: E,
    pub(super) view: IndexedView,
    /// The same game among its common words, if the output needs that.
    pub(super) common: Option<IndexedView>,
    pub(super) output: Output,
    pub(super) max_ladders: u32,
    pub(super) steps: RangeInclusive<u64>,
    pub(super) step_cost: u32,
    pub(super) is_tiny: bool,
    pub(super) workers: Workers,
    /// Keeps the dictionary counted as in use.
    _dictionary: Arc<LoadedDictionary>,
}

fn begins(queries: &QueryBatch) -> impl ExactSizeIterator<Item = &[u8]> {
    (0..queries.len()).map(|index| queries.texts(index).0)
}

impl<E> Batch<E> {
    pub async fn new(
        dictionary: Arc<LoadedDictionary>,
        options: &SolveOptions,
        queries: QueryBatch,
        encoder: E,
        workers: &Workers,
    ) -> Result<Self, Error> {
        options.validate()?;
        let SolveOptions { output, ref rules, max_ladders, ref steps, step_cost, common_rarity } =
            *options;
        let view = dictionary.view(rules, queries.len(), begins(&queries), workers).await?;
        let mut common = None;
        if output == Output::CommonLadders {
            let rarity = dictionary.dictionary().settings().common_limit(common_rarity);
            let made = dictionary.common_view(&view.view, rarity, begins(&queries), workers);
            common = Some(Box::pin(made).await);
        }
        Ok(Self {
            view,
            common,
            queries: Arc::new(queries),
            encoder,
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
        Self { is_tiny: self.queries.len() <= TINY_BATCH, ..self }
    }
}

/// Cuts one call's batches into jobs.
pub struct BatchCutter<E: AnswerEncoder> {
    pub spawner: Spawner<E::Encoded, E::Error>,
    /// The size of job that the latest one suggests, or 0 before any has ended.
    job_queries: Arc<AtomicUsize>,
}

impl<E: AnswerEncoder> BatchCutter<E> {
    pub fn new(workers: &Workers) -> (Self, Results<E::Encoded, E::Error>) {
        let (spawner, results) = fan_out(workers);
        (Self { spawner, job_queries: Arc::default() }, results)
    }

    /// Returns once the batch's last job is under way.
    pub async fn submit(&self, batch: Batch<E>) {
        let (count, batch) = (batch.queries.len(), Arc::new(batch));
        if batch.is_tiny {
            let job =
                |sink| async move { Ok(SolveJob::run(&batch, 0..count, Some(sink)).await?.0) };
            return self.spawner.start_here(job).await;
        }
        let mut start = 0;
        loop {
            self.spawner.ready().await;
            let range = start..count.min(start + piece_size(self.next_job_queries(count)));
            start = range.end;
            let (batch, job_queries) = (batch.clone(), self.job_queries.clone());
            let job = |sink| async move {
                let (encoded, cost) = SolveJob::run(&batch, range.clone(), Some(sink)).await?;
                job_queries.store(fitting_queries(range.len(), &cost), Relaxed);
                Ok(encoded)
            };
            self.spawner.spawn(job).await;
            if start == count {
                return;
            }
        }
    }

    /// A query takes from nanoseconds to seconds, so jobs are sized by what the last one cost.
    fn next_job_queries(&self, count: usize) -> usize {
        let share = count.div_ceil(self.spawner.workers().executor.workers());
        match self.job_queries.load(Relaxed) {
            0 => count.div_ceil(self.spawner.window()).clamp(1, 256),
            fitting => fitting.min(share.max(WORTH_SHARING)),
        }
    }
}

/// How many queries like those of a finished job make a job of the right cost.
fn fitting_queries(queries: usize, cost: &Cost) -> usize {
    let by_work = queries as u64 * JOB_WORK / cost.work.max(1);
    let by_bytes = queries * GROUP_BYTES / cost.bytes.max(1);
    by_bytes.min(by_work.try_into().unwrap_or(usize::MAX)).clamp(1, MOST_JOB_QUERIES)
}
