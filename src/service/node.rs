//! What all the calls of one replica share.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Handle, Runtime};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::fault::Fault;
use super::limits::{Limits, bytes};
use super::metrics::Metrics;
use crate::dictionary::DictionaryId;
use crate::registry::{Indexer, Loaded, Reference, Registry, Store, blocking};
use crate::solver::{Budget, Lease};

pub struct Node {
    pub limits: Limits,
    pub registry: Registry,
    pub indexer: Arc<Indexer>,
    pub metrics: Metrics,
    pub workers: Handle,
    /// Counts calls, where the others count bytes.
    pub calls: Arc<Budget>,
    pub in_flight: Arc<Budget>,
    pub large_uploads: Semaphore,
    side_jobs: Arc<Semaphore>,
    /// No new work is taken.
    pub draining: CancellationToken,
    /// The time for draining is up.
    pub halted: CancellationToken,
}

/// The runtime that only solves, so that I/O and health checks never wait behind solving.
pub struct Workers(Option<Runtime>);

impl Drop for Workers {
    /// A plain drop would panic within another runtime, and wait for graph builds.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Node {
    pub fn start(store: Store, limits: Limits) -> std::io::Result<(Arc<Self>, Workers)> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(limits.worker_count())
            .thread_name("rungs-worker")
            // New jobs take turns with paused ones, so a small call waits for a slice or two.
            .global_queue_interval(2)
            .build()?;
        let indexer = Indexer::new(runtime.handle().clone(), bytes(limits.index_memory));
        let node = Self {
            registry: Registry::new(store, indexer.clone(), bytes(limits.dictionary_memory)),
            indexer,
            metrics: Metrics::new(),
            workers: runtime.handle().clone(),
            calls: Budget::new(limits.max_calls.get()),
            in_flight: Budget::new(bytes(limits.max_bytes_in_flight)),
            large_uploads: Semaphore::new(limits.max_large_uploads.into()),
            side_jobs: Arc::new(Semaphore::new(limits.worker_count() + 1)),
            draining: CancellationToken::new(),
            halted: CancellationToken::new(),
            limits,
        };
        Ok((Arc::new(node), Workers(Some(runtime))))
    }

    /// Counts bytes that a call already holds as in flight.
    pub fn hold(&self, bytes: usize) -> Lease {
        let mut lease = self.in_flight.lease();
        lease.grow(bytes);
        lease
    }

    /// Refuses new work while the bytes in flight are past their limit.
    pub fn check_room(&self) -> Result<(), Fault> {
        if self.in_flight.used() > self.in_flight.limit() {
            Err(Fault::TooManyBytes)
        } else {
            Ok(())
        }
    }

    /// Whether there is room for bytes that only make a call quicker. Half of
    /// the limit is kept for new calls.
    pub fn can_spare(&self, bytes: usize) -> bool {
        self.in_flight.used() + bytes <= self.in_flight.limit() / 2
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
    pub async fn open(&self, field: &str) -> Result<Arc<Loaded>, Fault> {
        let id = self.registry.resolve(&reference(field)?).await?;
        Ok(self.registry.load(id).await?)
    }

    /// Loads a dictionary for a stream under way, which waits for memory
    /// where a new call would be refused.
    pub async fn load_patiently(&self, id: DictionaryId) -> Result<Arc<Loaded>, Fault> {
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
