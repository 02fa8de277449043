//! Runs one call's jobs on the workers, and gives their results back in order.

use std::future::{Ready, poll_fn, ready};
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Poll, ready};

use futures::channel::mpsc;
use futures::future::{Either, RemoteHandle, select};
use futures::task::AtomicWaker;
use futures::{FutureExt, SinkExt, Stream, StreamExt, stream};

use super::budget::Lease;
use super::workers::{JobPanicked, Workers};
use super::working_memory::JobOrder;
use crate::lazy::Lazy;

/// A job hands on its results at about this size: large enough to hide the cost
/// of a message, and small enough that a stalled caller holds little.
pub const RESULT_BYTES: usize = 64 << 10;

/// The usual size of some piece of a call's input or results, unless `RUNGS_PIECE_SIZE` is lower.
/// Tests set that to a few bytes or rows, so that a cut falls at every position.
pub fn piece_size(usual: usize) -> usize {
    static MOST: Lazy<Option<NonZeroUsize>> =
        Lazy::new(|| std::env::var("RUNGS_PIECE_SIZE").ok()?.parse().ok());
    MOST.map_or(usual, |most| usual.min(most.get()))
}

/// Jobs that one call may have for each worker: enough that none runs dry
/// while an earlier job's result is being sent.
const JOBS_PER_WORKER: usize = 4;
/// What a job may hold: one result that waits, and one being written.
const JOB_BYTES: usize = 3 * RESULT_BYTES;

/// Work that has ended already, or is on the workers.
type Task<T> = Either<Ready<Result<T, JobPanicked>>, RemoteHandle<Result<T, JobPanicked>>>;

/// The jobs whose results have not all been taken, and the task that waits for fewer.
#[derive(Default)]
struct Open {
    jobs: AtomicUsize,
    order: Arc<JobOrder>,
    spawner: AtomicWaker,
}

struct OpenJob<T, E> {
    early_results: mpsc::Receiver<T>,
    task: Task<Result<T, E>>,
    open: Arc<Open>,
    /// A call's first job is paid for with its responses.
    _memory: Option<Lease>,
}

impl<T, E> Drop for OpenJob<T, E> {
    fn drop(&mut self) {
        self.open.order.advance();
        self.open.jobs.fetch_sub(1, SeqCst);
        self.open.spawner.wake();
    }
}

/// Where a job puts any results before its last. Waiting here holds no worker.
pub struct Sink<T>(mpsc::Sender<T>);

impl<T> Sink<T> {
    pub async fn send(&mut self, result: T) {
        // If nobody is listening, the job is being stopped.
        let _ = self.0.feed(result).await;
    }
}

/// What `produce` sends to its sink, and then its error if it fails. It runs only while the stream
/// is polled, and at most one result ahead of the stream's reader.
pub fn produced<T, E, F: Future<Output = Result<(), E>>>(
    produce: impl FnOnce(Sink<T>) -> F,
) -> impl Stream<Item = Result<T, E>> {
    let (sink, mut results) = mpsc::channel(0);
    let (mut running, mut failure) = (Some(Box::pin(produce(Sink(sink)))), None);
    stream::poll_fn(move |context| {
        if let Some(Poll::Ready(ended)) = running.as_mut().map(|run| run.poll_unpin(context)) {
            (running, failure) = (None, ended.err());
        }
        match ready!(results.poll_next_unpin(context)) {
            Some(result) => Poll::Ready(Some(Ok(result))),
            None if running.is_some() => Poll::Pending,
            None => Poll::Ready(failure.take().map(Err)),
        }
    })
}

/// For one task at a time.
pub struct Spawner<T, E> {
    workers: Workers,
    open: Arc<Open>,
    jobs: mpsc::UnboundedSender<OpenJob<T, E>>,
}

/// Dropping this stops the jobs.
pub struct Results<T, E> {
    /// Bounded by the spawner's window.
    jobs: mpsc::UnboundedReceiver<OpenJob<T, E>>,
    current: Option<OpenJob<T, E>>,
}

pub fn fan_out<T, E>(workers: &Workers) -> (Spawner<T, E>, Results<T, E>) {
    let (sender, jobs) = mpsc::unbounded();
    let spawner = Spawner { workers: workers.clone(), open: Arc::default(), jobs: sender };
    (spawner, Results { jobs, current: None })
}

impl<T: Send + 'static, E: Send + 'static> Spawner<T, E> {
    pub fn workers(&self) -> &Workers {
        &self.workers
    }

    /// The most jobs at once.
    pub fn window(&self) -> usize {
        JOBS_PER_WORKER * self.workers.executor.workers()
    }

    /// Waits until every job so far has been taken from the results.
    pub async fn idle(&self) {
        self.fewer_than(1).await;
    }

    /// Waits for room for one more job. On a crowded server a call has one job
    /// at a time, and so depends on no other caller to go on.
    pub async fn ready(&self) {
        self.room().await;
    }

    async fn room(&self) -> Option<Lease> {
        self.fewer_than(self.window()).await;
        if self.open.jobs.load(SeqCst) == 0 {
            return None;
        }
        self.spare_or_idle(JOB_BYTES).await
    }

    /// Memory for more work beside the open jobs, or else `None` once they have all been taken.
    pub async fn spare_or_idle(&self, bytes: usize) -> Option<Lease> {
        let spare = self.workers.memory.spare(bytes);
        if spare.is_none() {
            self.idle().await;
        }
        spare
    }

    async fn fewer_than(&self, jobs: usize) {
        poll_fn(|context| {
            self.open.spawner.register(context.waker());
            if self.open.jobs.load(SeqCst) < jobs { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    pub async fn spawn<F>(&self, job: impl FnOnce(Sink<T>) -> F)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        self.add(|sink| Either::Right(self.workers.run(self.open.order.add(job(sink))))).await;
    }

    /// Gives a job its first slice on this thread, and the rest to the workers.
    /// A tiny job then costs less than waking a worker, and being woken by it, would.
    pub async fn start_here<F>(&self, job: impl FnOnce(Sink<T>) -> F)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        let start = |sink| {
            let mut job = self.open.order.add(job(sink));
            match (&mut job).now_or_never() {
                Some(done) => Either::Left(ready(Ok(done))),
                None => Either::Right(self.workers.run(job)),
            }
        };
        self.add(start).await;
    }

    async fn add(&self, start: impl FnOnce(Sink<T>) -> Task<Result<T, E>>) {
        let _memory = self.room().await;
        let (sink, early_results) = mpsc::channel(0);
        let task = start(Sink(sink));
        self.open.jobs.fetch_add(1, SeqCst);
        let job = OpenJob { early_results, task, open: self.open.clone(), _memory };
        let _ = self.jobs.unbounded_send(job);
    }
}

impl<T: 'static, E: From<JobPanicked> + 'static> Results<T, E> {
    /// The next result, or `None` once the spawner is dropped and all are given.
    pub async fn next(&mut self) -> Result<Option<T>, E> {
        if self.current.is_none() {
            self.current = self.jobs.next().await;
        }
        let Some(job) = &mut self.current else { return Ok(None) };
        if let Some(result) = job.early_results.next().await {
            return Ok(Some(result));
        }
        let last = (&mut job.task).await;
        self.current = None;
        last?.map(Some)
    }

    /// The results as a stream, which also drives what spawns their jobs.
    pub fn fed_by(
        self,
        feeding: impl Future<Output = Result<(), E>>,
    ) -> impl Stream<Item = Result<T, E>> {
        let failure = feeding.into_stream().filter_map(|fed| ready(fed.err().map(Err)));
        let results = stream::try_unfold(self, |mut results| async move {
            Ok(results.next().await?.map(|result| (result, results)))
        });
        stream::select_with_strategy(failure, results, |(): &mut ()| stream::PollNext::Left)
    }
}

/// Runs a call's two halves together. A failure in `feeding` is held back until
/// `draining` has dealt with every earlier job; `draining` may also end first.
pub async fn pipeline<T, E>(
    feeding: impl Future<Output = Result<(), E>>,
    draining: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    match select(pin!(feeding), pin!(draining)).await {
        Either::Left((fed, draining)) => {
            let drained = draining.await?;
            fed.map(|()| drained)
        }
        Either::Right((drained, _)) => drained,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::{CallThreads, ThreadPolicy};

    #[test]
    fn a_job_that_panics_is_a_fault_after_the_earlier_results() {
        let mut threads = CallThreads::new(ThreadPolicy::default());
        let workers = Workers::unlimited(threads.executor());
        let call = async {
            let (spawner, mut results) = fan_out::<u8, JobPanicked>(&workers);
            let two_results = |mut sink: Sink<u8>| async move {
                sink.send(1).await;
                Ok(2)
            };
            spawner.spawn(two_results).await;
            spawner.spawn(|_| async { panic!("on purpose") }).await;
            [results.next().await, results.next().await, results.next().await]
        };
        assert_eq!(threads.run(call), Some([Ok(Some(1)), Ok(Some(2)), Err(JobPanicked)]));
    }
}
