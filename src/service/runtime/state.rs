//! What all the calls of one replica share.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::executor::{TaskExecutor, WorkerRuntime};
use super::fault::Fault;
use super::limits::{Limits, bytes};
use super::metrics::Metrics;
use crate::dictionary::DictionaryId;
use crate::engine::{LoadedDictionary, Workers};
use crate::index::IndexScheduler;
use crate::registry::{Reference, Registry, Store, blocking};
use crate::work::{Budget, Lease};

pub struct ServerState {
    pub limits: Limits,
    pub registry: Registry,
    pub indexes: Arc<IndexScheduler>,
    pub metrics: Metrics,
    pub workers: Workers,
    /// Counts calls, where the others count bytes.
    pub calls: Arc<Budget>,
    pub large_uploads: Semaphore,
    side_jobs: Arc<Semaphore>,
    /// No new work is taken.
    pub draining: CancellationToken,
    /// The time for draining is up.
    pub halted: CancellationToken,
}

impl ServerState {
    pub fn start(store: Store, limits: Limits) -> std::io::Result<(Arc<Self>, WorkerRuntime)> {
        let (metrics, threads) = (Metrics::new(), limits.worker_count());
        let (executor, runtime) = TaskExecutor::start(threads, metrics.queue_seconds.clone())?;
        let tasks = executor.workers.clone();
        let spawn_build = move |build| drop(tasks.spawn(build));
        let indexes = IndexScheduler::on_demand(bytes(limits.index_memory), threads, spawn_build);
        let state = Self {
            registry: Registry::new(store, indexes.clone(), bytes(limits.dictionary_memory)),
            indexes,
            metrics,
            workers: Workers {
                executor: Arc::new(executor),
                memory: Budget::new(bytes(limits.max_bytes_in_flight)),
                answered: Arc::default(),
            },
            calls: Budget::new(limits.max_calls.get()),
            large_uploads: Semaphore::new(limits.max_large_uploads.into()),
            side_jobs: Arc::new(Semaphore::new(threads + 1)),
            draining: CancellationToken::new(),
            halted: CancellationToken::new(),
            limits,
        };
        Ok((Arc::new(state), runtime))
    }

    /// Counts bytes that a call already holds as in flight.
    pub fn hold(&self, bytes: usize) -> Lease {
        self.workers.memory.hold(bytes)
    }

    /// Refuses new work while the bytes in flight are past their limit.
    pub fn check_room(&self) -> Result<(), Fault> {
        if self.workers.memory.used() > self.workers.memory.limit() {
            Err(Fault::TooManyBytes)
        } else {
            Ok(())
        }
    }

    /// Runs a job that cannot pause off the I/O threads, a few at a time.
    pub async fn aside<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> T {
        let turn = self.side_jobs.clone().acquire_owned().await;
        blocking(move || (job(), turn).0).await
    }

    /// Waits for something that only the caller can bring about.
    pub async fn unless_stalled<T>(&self, wait: impl Future<Output = T>) -> Result<T, Fault> {
        tokio::time::timeout(self.limits.stall_timeout, wait).await.map_err(|_| Fault::Stalled)
    }

    /// The dictionary that a request's `dictionary` field means.
    pub async fn open(&self, field: &str) -> Result<Arc<LoadedDictionary>, Fault> {
        let id = self.registry.resolve(&reference(field)?).await?;
        Ok(self.registry.load(id).await?)
    }

    /// Loads a dictionary for a stream under way, which waits for memory
    /// where a new call would be refused.
    pub async fn load_patiently(&self, id: DictionaryId) -> Result<Arc<LoadedDictionary>, Fault> {
        const PAUSE: Duration = Duration::from_millis(20);
        let started = tokio::time::Instant::now();
        loop {
            match self.registry.load(id).await {
                Err(crate::registry::RegistryError::MemoryFull { .. })
                    if started.elapsed() < self.limits.stall_timeout =>
                {
                    tokio::time::sleep(PAUSE).await;
                }
                loaded => return Ok(loaded?),
            }
        }
    }
}

pub fn reference(field: &str) -> Result<Reference, Fault> {
    Reference::parse(field).map_err(|cause| Fault::invalid("dictionary", cause))
}
