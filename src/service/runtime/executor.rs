//! Runs the engine's jobs as tokio tasks.

use std::sync::Arc;
use std::time::Instant;

use futures::future::BoxFuture;
use prometheus::Histogram;
use tokio::runtime::{Handle, Runtime};
use tokio::sync::Semaphore;

use crate::registry::blocking;
use crate::work::{BlockingJob, Executor};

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
    graph_builds: Arc<Semaphore>,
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
            // New jobs take turns with paused ones, so a small call waits for a slice or two.
            .global_queue_interval(2)
            .build()?;
        // One spare, so that a small graph need not wait behind large ones.
        let graph_builds = Arc::new(Semaphore::new(workers + 1));
        let executor = Self { workers: runtime.handle().clone(), graph_builds, queue_seconds };
        Ok((executor, WorkerRuntime(Some(runtime))))
    }
}

impl Executor for TaskExecutor {
    fn workers(&self) -> usize {
        self.workers.metrics().num_workers()
    }

    fn spawn(&self, job: BoxFuture<'static, ()>) {
        let (queued, waits) = (Instant::now(), self.queue_seconds.clone());
        self.workers.spawn(async move {
            waits.observe(queued.elapsed().as_secs_f64());
            job.await;
        });
    }

    fn run_blocking(&self, job: BlockingJob) -> BoxFuture<'static, ()> {
        let builds = self.graph_builds.clone();
        Box::pin(async move {
            let turn = builds.acquire_owned().await;
            blocking(move || {
                job(&|| false);
                drop(turn);
            })
            .await;
        })
    }
}
