//! What all the calls of one replica share. `call` has what each call has of its own, and `callers`
//! shares the limits out.

mod call;
mod callers;

use std::sync::Arc;
use std::time::Duration;

use rungs_core::dictionary::DictionaryId;
use rungs_core::engine::LoadedDictionary;
use rungs_core::index::IndexScheduler;
use rungs_core::work::{AnsweredCounts, Budget, BufferPool, Quota};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

pub use self::call::Call;
pub use self::callers::CallPermit;
use self::callers::Callers;
use super::errors::Fault;
use super::limits::{FREE_HEALTH_CALLS, LONE_CALL_BYTES, Limits, MEMORY_PAUSE, bytes};
use super::metrics::Metrics;
use super::scheduler::{Scheduler, WorkerRuntime};
use crate::offload::blocking;
use crate::registry::{Registry, RegistryError, Store};

/// How long an idle scratch for a large graph is kept.
const IDLE_SCRATCH_LIFE: Duration = Duration::from_secs(1);
/// How long a new call waits for dictionary memory that may be about to be freed.
const RELEASE_TIME: Duration = Duration::from_millis(500);

pub struct ServerState {
    pub limits: Limits,
    pub registry: Registry,
    pub indexes: Arc<IndexScheduler>,
    pub metrics: Metrics,
    scheduler: Scheduler,
    pub answered: Arc<AnsweredCounts>,
    /// Each call has an account here.
    pub in_flight: Arc<Budget>,
    pub calls: Arc<Quota>,
    callers: Callers,
    /// Scratches for large graphs, which count as bytes in flight.
    buffers: Arc<BufferPool>,
    pub free_health_calls: Arc<Quota>,
    pub large_uploads: Semaphore,
    side_jobs: Arc<Semaphore>,
    /// Cancelled once the dictionaries of `--warm` are built.
    pub warmed: CancellationToken,
    /// Cancelled when shutdown begins, after which no new work is taken.
    pub draining: CancellationToken,
    /// Cancelled when the time for draining is up.
    pub halted: CancellationToken,
}

impl ServerState {
    pub fn start(store: Store, limits: Limits) -> std::io::Result<(Arc<Self>, WorkerRuntime)> {
        let (metrics, threads) = (Metrics::new(), limits.worker_count());
        let (scheduler, runtime) = Scheduler::start(threads, metrics.queue_seconds.clone())?;
        let tasks = scheduler.workers.clone();
        let spawn_build = move |build| drop(tasks.spawn(build));
        let indexes = IndexScheduler::on_demand(bytes(limits.index_memory), threads, spawn_build);
        let in_flight = Budget::capped(bytes(limits.max_bytes_in_flight), LONE_CALL_BYTES);
        let calls = Quota::new(limits.max_calls.get());
        let state = Self {
            registry: Registry::new(store, indexes.clone(), bytes(limits.dictionary_memory)),
            indexes,
            metrics,
            scheduler,
            answered: Arc::default(),
            callers: Callers::new(calls.clone(), in_flight.clone()),
            buffers: BufferPool::new(in_flight.clone()),
            in_flight,
            calls,
            free_health_calls: Quota::new(FREE_HEALTH_CALLS),
            large_uploads: Semaphore::new(limits.max_large_uploads.into()),
            side_jobs: Arc::new(Semaphore::new(threads + 1)),
            warmed: CancellationToken::new(),
            draining: CancellationToken::new(),
            halted: CancellationToken::new(),
            limits,
        };
        Ok((Arc::new(state), runtime))
    }

    /// Frees the memory that no call has used lately, or that passes its limit.
    pub fn trim(&self) {
        self.registry.cache.make_room(0);
        self.buffers.free_idle(IDLE_SCRATCH_LIFE);
    }

    /// What health checks are told.
    pub fn is_ready(&self) -> bool {
        self.warmed.is_cancelled() && !self.draining.is_cancelled()
    }

    /// Runs a job that cannot pause off the I/O threads, a few at a time.
    pub async fn aside<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> T {
        let turn = self.side_jobs.clone().acquire_owned().await;
        blocking(move || (job(), turn).0).await
    }

    /// Waits for the caller to send or read, for at most `--stall-timeout`.
    pub async fn unless_stalled<T>(&self, wait: impl Future<Output = T>) -> Result<T, Fault> {
        tokio::time::timeout(self.limits.stall_timeout, wait).await.map_err(|_| Fault::Stalled)
    }

    /// Loads a dictionary. If memory is full, a new call waits only briefly, as for an abandoned
    /// build to stop. A stream under way waits for other calls to end.
    pub async fn load(
        &self,
        id: DictionaryId,
        is_under_way: bool,
    ) -> Result<Arc<LoadedDictionary>, Fault> {
        let patience = if is_under_way { self.limits.stall_timeout } else { RELEASE_TIME };
        let started = tokio::time::Instant::now();
        loop {
            match self.registry.load(id).await {
                Err(RegistryError::MemoryFull { .. }) if started.elapsed() < patience => {
                    tokio::time::sleep(MEMORY_PAUSE).await;
                }
                loaded => return Ok(loaded?),
            }
        }
    }
}
