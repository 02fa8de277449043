//! Runs one call's jobs on the workers, and gives their results back in order.

use std::future::{Ready, ready};
use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use futures::future::Either;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinError;
use tokio_util::task::AbortOnDropHandle;

use super::fault::Fault;
use super::limits::MESSAGE_BYTES;
use super::node::Node;
use crate::solver::Lease;

/// Jobs that one call may have for each worker: enough that none runs dry
/// while an earlier job's result is being sent.
const JOBS_PER_WORKER: usize = 4;
/// What a job may hold: one result that waits, and one being written.
const JOB_BYTES: usize = 3 * MESSAGE_BYTES;

/// Work that has ended already, or is on the workers.
type Task<T> = Either<Ready<Result<T, JoinError>>, AbortOnDropHandle<T>>;

struct Job<T> {
    early_results: mpsc::Receiver<T>,
    task: Task<Result<T, Fault>>,
    _place: (OwnedSemaphorePermit, Lease),
}

/// Where a job puts any results before its last. Waiting here holds no worker.
pub struct Sink<T>(mpsc::Sender<T>);

impl<T> Sink<T> {
    pub async fn send(&self, result: T) {
        // If nobody is listening, the job is being aborted.
        let _ = self.0.send(result).await;
    }
}

pub struct Spawner<T> {
    node: Arc<Node>,
    window: u32,
    places: Arc<Semaphore>,
    jobs: mpsc::UnboundedSender<Job<T>>,
}

/// Dropping this aborts the jobs.
pub struct Results<T> {
    /// Bounded by the spawner's places.
    jobs: mpsc::UnboundedReceiver<Job<T>>,
    current: Option<Job<T>>,
}

pub fn fan_out<T>(node: &Arc<Node>) -> (Spawner<T>, Results<T>) {
    let window = JOBS_PER_WORKER * node.workers.metrics().num_workers();
    let (sender, jobs) = mpsc::unbounded_channel();
    let places = Arc::new(Semaphore::new(window));
    (
        Spawner { node: node.clone(), window: window as u32, places, jobs: sender },
        Results { jobs, current: None },
    )
}

impl<T: Send + 'static> Spawner<T> {
    /// The most jobs at once.
    pub fn window(&self) -> usize {
        self.window as usize
    }

    /// Waits until every job so far has been taken from the results.
    pub async fn idle(&self) {
        drop(self.places.acquire_many(self.window).await);
    }

    /// Waits for room for one more job. On a crowded server a call has one job
    /// at a time, and so depends on no other caller to go on.
    pub async fn ready(&self) {
        drop(self.places.acquire().await);
        if !self.node.can_spare(JOB_BYTES) {
            self.idle().await;
        }
    }

    pub async fn spawn<F>(&self, job: impl FnOnce(Sink<T>) -> F)
    where
        F: Future<Output = Result<T, Fault>> + Send + 'static,
    {
        self.add(|sink| Either::Right(on_worker(&self.node, job(sink)))).await;
    }

    /// Gives a job its first slice on this thread, and the rest to the workers.
    /// A tiny job then costs less than waking a worker, and being woken by it, would.
    pub async fn start_here<F>(&self, job: impl FnOnce(Sink<T>) -> F)
    where
        F: Future<Output = Result<T, Fault>> + Send + 'static,
    {
        let start = |sink| {
            let mut job = Box::pin(job(sink));
            match job.as_mut().now_or_never() {
                Some(done) => Either::Left(ready(Ok(done))),
                None => Either::Right(on_worker(&self.node, job)),
            }
        };
        self.add(start).await;
    }

    async fn add(&self, start: impl FnOnce(Sink<T>) -> Task<Result<T, Fault>>) {
        self.ready().await;
        let Ok(place) = self.places.clone().acquire_owned().await else { return };
        let (sink, early_results) = mpsc::channel(1);
        let task = start(Sink(sink));
        let _ =
            self.jobs.send(Job { early_results, task, _place: (place, self.node.hold(JOB_BYTES)) });
    }
}

impl<T> Results<T> {
    /// The next result, or `None` once the spawner is dropped and all are given.
    pub async fn next(&mut self) -> Result<Option<T>, Fault> {
        if self.current.is_none() {
            self.current = self.jobs.recv().await;
        }
        let Some(job) = &mut self.current else { return Ok(None) };
        if let Some(result) = job.early_results.recv().await {
            return Ok(Some(result));
        }
        let last = (&mut job.task).await;
        self.current = None;
        last?.map(Some)
    }
}

/// Runs a resumable call on the workers until it ends or its handle is dropped.
pub fn on_worker<T: Send + 'static>(
    node: &Node,
    work: impl Future<Output = T> + Send + 'static,
) -> AbortOnDropHandle<T> {
    let (queued, waits) = (Instant::now(), node.metrics.queue_seconds.clone());
    AbortOnDropHandle::new(node.workers.spawn(async move {
        waits.observe(queued.elapsed().as_secs_f64());
        work.await
    }))
}

/// Runs a call's two halves together. A fault in `feeding` is held back until
/// `draining` has dealt with every earlier job; `draining` may also end first.
pub async fn pipeline<T>(
    feeding: impl Future<Output = Result<(), Fault>>,
    draining: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    let mut draining = std::pin::pin!(draining);
    tokio::select! {
        biased;
        fed = feeding => {
            let drained = draining.await?;
            fed.map(|()| drained)
        }
        drained = &mut draining => drained,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registry::Store;
    use crate::service::Limits;

    #[tokio::test]
    async fn a_job_that_panics_is_a_fault_after_the_earlier_results() {
        let (node, _workers) = Node::start(Store::in_memory(), Limits::for_one_caller(0)).unwrap();
        let (spawner, mut results) = fan_out::<u8>(&node);
        spawner
            .spawn(|sink| async move {
                sink.send(1).await;
                Ok(2)
            })
            .await;
        spawner.spawn(|_| async { panic!("on purpose") }).await;
        assert_eq!(
            (results.next().await.unwrap(), results.next().await.unwrap()),
            (Some(1), Some(2))
        );
        assert!(matches!(results.next().await, Err(Fault::TaskFailed)));
    }
}
