//! Cuts a call's batches into jobs.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::batch::Batch;
use super::job::{Cost, SolveJob};
use super::queries::Queries;
use super::writer::AnswerWriter;
use crate::work::{RESULT_BYTES, Results, Spawner, Workers, fan_out};

/// The work in a job, about two milliseconds: the cost of a task is lost in that.
const JOB_WORK: u64 = 800_000;
/// Keeps a job of lengths within one result.
const MOST_JOB_QUERIES: usize = 8192;
/// Even the quickest queries are worth a task of their own from this many.
const WORTH_SHARING: usize = 1024;

pub struct BatchCutter<W: AnswerWriter> {
    pub spawner: Spawner<W::Written, W::Error>,
    /// The size of job that the latest one suggests, or 0 before any has ended.
    job_queries: Arc<AtomicUsize>,
}

impl<W: AnswerWriter> BatchCutter<W> {
    pub fn new(workers: &Workers) -> (Self, Results<W::Written, W::Error>) {
        let (spawner, results) = fan_out(workers);
        (Self { spawner, job_queries: Arc::default() }, results)
    }

    /// Returns once the batch's last job is under way.
    pub async fn submit<Q: Queries>(&self, batch: Batch<Q, W>) {
        let (count, batch) = (batch.queries.count(), Arc::new(batch));
        if batch.is_tiny {
            let job =
                |sink| async move { Ok(SolveJob::run(&batch, 0..count, Some(sink)).await?.0) };
            return self.spawner.start_here(job).await;
        }
        let mut start = 0;
        loop {
            self.spawner.ready().await;
            let range = start..count.min(start + self.next_job_queries(count));
            start = range.end;
            let (batch, job_queries) = (batch.clone(), self.job_queries.clone());
            let job = |sink| async move {
                let (written, cost) = SolveJob::run(&batch, range.clone(), Some(sink)).await?;
                job_queries.store(fitting_queries(range.len(), &cost), Relaxed);
                Ok(written)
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
    let by_bytes = queries * RESULT_BYTES / cost.bytes.max(1);
    by_bytes.min(by_work.try_into().unwrap_or(usize::MAX)).clamp(1, MOST_JOB_QUERIES)
}
