//! Runs the engine's jobs as tokio tasks.

use std::sync::Arc;
use std::time::Instant;

use futures::future::BoxFuture;
use prometheus::Histogram;
use rungs_core::work::BlockingJob;
use tokio::runtime::{Handle, Runtime};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::share::{LANES, Share};
use super::tiers::Tiers;
use super::usage::Usage;
use crate::offload::{blocking, blocking_apart};
use crate::service::limits::IDLE_THREAD_LIFE;

/// Builds of up to these many words, and then all larger ones, each have threads
/// of their own, so that none waits behind one many times its size.
const LANE_WORDS: [usize; LANES - 1] = [1 << 12, 1 << 15, 1 << 18];

/// The runtime that only solves, so that I/O and health checks never wait behind solving.
pub struct WorkerRuntime(Option<Runtime>);

impl Drop for WorkerRuntime {
    /// A plain drop would panic within another runtime, and wait for graph builds.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

pub struct TaskExecutor {
    pub workers: Handle,
    tiers: Arc<Tiers>,
    lanes: [Arc<Semaphore>; LANES],
    /// For builds that no call waits for.
    background: Arc<Semaphore>,
    queue_seconds: Histogram,
}

impl TaskExecutor {
    pub fn start(
        workers: usize,
        queue_seconds: Histogram,
    ) -> std::io::Result<(Self, WorkerRuntime)> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(workers)
            .thread_name("rungs-worker")
            .thread_keep_alive(IDLE_THREAD_LIFE)
            // New jobs take turns with paused ones, so a small call waits for a slice or two.
            .global_queue_interval(2)
            .build()?;
        let executor = Self {
            workers: runtime.handle().clone(),
            tiers: Tiers::new(workers),
            lanes: std::array::from_fn(|_| Arc::new(Semaphore::new(workers))),
            background: Arc::new(Semaphore::new(workers.div_ceil(2))),
            queue_seconds,
        };
        Ok((executor, WorkerRuntime(Some(runtime))))
    }

    /// Runs a job of the caller that has this share, and of its call that has this usage.
    pub fn spawn(&self, share: Arc<Share>, usage: Arc<Usage>, job: BoxFuture<'static, ()>) {
        let (queued, waits) = (Instant::now(), self.queue_seconds.clone());
        let timed = async move {
            waits.observe(queued.elapsed().as_secs_f64());
            job.await;
        };
        self.workers.spawn(self.tiers.task(Box::pin(timed), share, usage));
    }

    pub fn workers(&self) -> usize {
        self.workers.metrics().num_workers()
    }

    /// Runs a job that cannot pause, on this many words. Dropping the future tells it to give up.
    pub fn run_blocking(
        &self,
        share: Arc<Share>,
        words: usize,
        job: BlockingJob,
    ) -> impl Future<Output = ()> + Send + use<> {
        let number = LANE_WORDS.partition_point(|&most| most < words);
        let (lane, threads) = (self.lanes[number].clone(), self.workers());
        async move {
            let _callers_turn = share.lane(number, threads).acquire().await;
            run_in_turn(lane, words, job).await;
        }
    }

    /// Starts such a job, which no call waits for.
    pub fn run_in_background(&self, words: usize, job: BlockingJob) {
        // One this small is done before a large one would notice.
        let lane = if words <= LANE_WORDS[1] { &self.lanes[1] } else { &self.background };
        self.workers.spawn(run_in_turn(lane.clone(), words, job));
    }
}

async fn run_in_turn(lane: Arc<Semaphore>, words: usize, job: BlockingJob) {
    let turn = lane.acquire_owned().await;
    let abandoned = CancellationToken::new();
    let _abandon_on_drop = abandoned.clone().drop_guard();
    let build = move || {
        job(&|| abandoned.is_cancelled());
        drop(turn);
    };
    if words <= LANE_WORDS[0] { blocking(build).await } else { blocking_apart(build).await }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures::FutureExt;
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn a_small_build_passes_a_large_one_which_stops_when_it_is_dropped() {
        let waits =
            Histogram::with_opts(prometheus::HistogramOpts::new("waits", "Waits.")).unwrap();
        let (executor, _runtime) = TaskExecutor::start(1, waits).unwrap();
        let (running, mut stopped) = oneshot::channel::<()>();
        let endless = move |should_stop: &dyn Fn() -> bool| {
            while !should_stop() {
                std::thread::sleep(Duration::from_millis(1));
            }
            drop(running);
        };
        let mut large = Box::pin(executor.run_blocking(Arc::default(), 1 << 20, Box::new(endless)));
        assert!((&mut large).now_or_never().is_none());
        executor.run_blocking(Arc::default(), 10_000, Box::new(|_| ())).await;
        assert_eq!(stopped.try_recv(), Err(oneshot::error::TryRecvError::Empty));
        drop(large);
        stopped.await.unwrap_err();
    }
}
