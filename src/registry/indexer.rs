//! Builds graphs and indexes in the background, and evicts idle indexes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::blocking;
use crate::solver::{Budget, Host, Wanted};

/// Indexes that may wait to be built. Demand asks again for any other.
const MOST_QUEUED: usize = 256;
/// An index gives way only after resting this long, so that components which
/// do not fit together do not rebuild each other's without end.
const PROTECTED: Duration = Duration::from_secs(5);

/// The solver's host within a server.
pub struct Indexer {
    workers: Handle,
    memory: Arc<Budget>,
    queue: Arc<Semaphore>,
    index_builds: Semaphore,
    graph_builds: Arc<Semaphore>,
    built: Mutex<Vec<Wanted>>,
    builds: AtomicU64,
    evictions: AtomicU64,
}

impl Indexer {
    /// Indexes are built as tasks of `workers`, which pause as often as queries do.
    pub fn new(workers: Handle, index_memory: usize) -> Arc<Self> {
        let threads = workers.metrics().num_workers();
        Arc::new(Self {
            workers,
            memory: Budget::new(index_memory),
            queue: Arc::new(Semaphore::new(MOST_QUEUED)),
            index_builds: Semaphore::new(threads.max(2)),
            // One spare, so that a small graph need not wait behind large ones.
            graph_builds: Arc::new(Semaphore::new(threads + 1)),
            built: Mutex::default(),
            builds: AtomicU64::new(0),
            evictions: AtomicU64::new(0),
        })
    }

    /// Indexes built and evicted so far.
    pub fn history(&self) -> (u64, u64) {
        (self.builds.load(Relaxed), self.evictions.load(Relaxed))
    }

    /// Indexes being built or waiting to be.
    pub fn pending(&self) -> usize {
        MOST_QUEUED - self.queue.available_permits()
    }

    async fn build(&self, wanted: Wanted) {
        let _turn = self.index_builds.acquire().await;
        let started = Instant::now();
        if let Err(cause) = wanted.build(self).await {
            tracing::debug!(?cause, "no index for a component; the search stays");
            return;
        }
        tracing::debug!(elapsed = ?started.elapsed(), "built an index");
        self.builds.fetch_add(1, Relaxed);
        let mut built = self.built.lock();
        if built.len() == built.capacity() {
            // Those of evicted dictionaries have gone with their graphs.
            built.retain(|wanted| wanted.last_used().is_some());
        }
        built.push(wanted);
    }
}

impl Host for Indexer {
    fn run_aside(&self, job: Box<dyn FnOnce() + Send>) -> BoxFuture<'static, ()> {
        let builds = self.graph_builds.clone();
        Box::pin(async move {
            let turn = builds.acquire_owned().await;
            blocking(move || {
                job();
                drop(turn);
            })
            .await;
        })
    }

    fn want_index(self: Arc<Self>, wanted: Wanted) {
        if self.memory.limit() > 0
            && let Ok(place) = self.queue.clone().try_acquire_owned()
        {
            self.workers.clone().spawn(async move {
                self.build(wanted).await;
                drop(place);
            });
        }
    }

    fn index_memory(&self) -> &Arc<Budget> {
        &self.memory
    }

    fn evict_an_index(&self) -> bool {
        let mut built = self.built.lock();
        let used =
            built.iter().enumerate().filter_map(|(at, wanted)| Some((wanted.last_used()?, at)));
        let Some((_, at)) = used.min().filter(|(last_used, _)| last_used.elapsed() >= PROTECTED)
        else {
            return false;
        };
        built.swap_remove(at).evict();
        self.evictions.fetch_add(1, Relaxed);
        true
    }
}
