//! The server's executor as one call has it: within its caller's share, and its limits on memory.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use rungs_core::work::{BlockingJob, CallMemory, Executor, Lease};
use tokio::time::Instant;

use super::callers::Caller;
use super::state::ServerState;
use super::tenant::Tenant;
use crate::registry::RegistryError;
use crate::service::errors::Fault;
use crate::service::limits::{HANDOVER_BYTES, HANDOVER_PATIENCE, MEMORY_PATIENCE, MEMORY_PAUSE};
use crate::service::scheduler::Usage;

/// Weighing the callers takes a look at every call, so a waiting call does it only this often.
const PAUSES_PER_CLAIM: usize = 16;

pub struct CallExecutor {
    state: Arc<ServerState>,
    pub caller: Arc<Caller>,
    pub tenant: Arc<Tenant>,
    memory: CallMemory,
    usage: Arc<Usage>,
}

impl CallExecutor {
    pub fn new(state: Arc<ServerState>, caller: Arc<Caller>, tenant: Arc<Tenant>) -> Arc<Self> {
        let refused = tenant.clone();
        let memory = CallMemory {
            account: tenant.memory.clone(),
            shelf: state.shelf.clone(),
            most_working_bytes: state.in_flight.lone_limit(),
            refuse: Box::new(move |bytes| refused.end(Fault::QueryTooLarge { bytes })),
        };
        Arc::new(Self { state, caller, tenant, memory, usage: Arc::default() })
    }

    /// Grows a lease of bytes in flight past their limit by at most `overdraft`, if other
    /// callers hold more than their share. Their calls then end, and make up for it.
    pub fn claim_share(&self, lease: &mut Lease, size: usize, overdraft: usize) -> bool {
        self.state.shelf.free_idle(Duration::ZERO);
        let more = size.saturating_sub(lease.bytes());
        lease.try_cover(size)
            || self.state.callers.make_room(&self.caller, more, overdraft, || lease.grow(more))
    }

    /// Grows a lease for which its budget had no room, or says why the call must end.
    /// Unless it `waits`, it gets bytes in flight only if they are its caller's due.
    pub async fn find_room(
        &self,
        lease: &mut Lease,
        size: usize,
        waits: bool,
    ) -> Result<(), Fault> {
        match lease.draws_on(self.state.registry.cache.memory()) {
            true => self.find_dictionary_room(lease, size).await,
            false => self.find_room_in_flight(lease, size, waits).await,
        }
    }

    async fn find_room_in_flight(
        &self,
        lease: &mut Lease,
        size: usize,
        waits: bool,
    ) -> Result<(), Fault> {
        let (started, mut pauses, before) = (Instant::now(), 0, lease.bytes());
        let bytes = self.tenant.memory.drawn_now().saturating_add(size.saturating_sub(before));
        if bytes > self.state.in_flight.lone_limit() {
            return Err(Fault::QueryTooLarge { bytes });
        }
        while !(pauses % PAUSES_PER_CLAIM == 0 && self.claim_share(lease, size, usize::MAX)) {
            if lease.try_cover(size) {
                return Ok(());
            }
            if !waits || started.elapsed() >= MEMORY_PATIENCE {
                return Err(Fault::TooManyBytes);
            }
            self.pause().await;
            pauses += 1;
        }
        // The bytes are this call's now, but others may have yet to free them.
        let (in_flight, started) = (&self.state.in_flight, Instant::now());
        let most = in_flight.limit().saturating_add(HANDOVER_BYTES);
        while in_flight.used() > most.max(self.tenant.memory.drawn_now()) {
            if started.elapsed() >= HANDOVER_PATIENCE {
                lease.shrink_to(before);
                return Err(Fault::TooManyBytes);
            }
            self.pause().await;
        }
        Ok(())
    }

    async fn find_dictionary_room(&self, lease: &mut Lease, size: usize) -> Result<(), Fault> {
        let (cache, started) = (&self.state.registry.cache, Instant::now());
        loop {
            cache.make_room(size - lease.bytes());
            if lease.try_cover(size) {
                return Ok(());
            }
            if started.elapsed() >= MEMORY_PATIENCE {
                // Two dictionaries of one stream may be waiting for each other.
                if self.state.calls.used() == 1 {
                    lease.settle(size);
                    return Ok(());
                }
                return Err(RegistryError::MemoryFull { limit: cache.memory().limit() }.into());
            }
            self.pause().await;
        }
    }

    fn pause(&self) -> tokio::time::Sleep {
        let _timers = self.tenant.runtime.enter();
        tokio::time::sleep(MEMORY_PAUSE)
    }
}

impl Executor for CallExecutor {
    fn workers(&self) -> usize {
        self.state.executor.workers()
    }

    fn spawn(&self, job: BoxFuture<'static, ()>) {
        self.state.executor.spawn(self.caller.share.clone(), self.usage.clone(), job);
    }

    fn run_blocking(&self, words: usize, job: BlockingJob) -> BoxFuture<'static, ()> {
        Box::pin(self.state.executor.run_blocking(self.caller.share.clone(), words, job))
    }

    fn run_in_background(&self, words: usize, job: BlockingJob) -> BoxFuture<'static, ()> {
        self.state.executor.run_in_background(words, job);
        Box::pin(async {})
    }

    fn call_memory(&self) -> Option<&CallMemory> {
        Some(&self.memory)
    }

    fn max_query_time(&self) -> Option<Duration> {
        Some(self.state.limits.max_query_time).filter(|limit| !limit.is_zero())
    }

    fn wait_for_room<'a>(&'a self, lease: &'a mut Lease, size: usize) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            if let Err(refusal) = self.find_room(lease, size, true).await {
                self.tenant.end(refusal);
                std::future::pending().await
            }
        })
    }
}
