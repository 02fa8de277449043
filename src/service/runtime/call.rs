//! One call's deadline, caller and memory.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rungs_core::engine::LoadedDictionary;
use rungs_core::work::{Lease, Workers};
use tokio::time::Instant;

use super::call_executor::CallExecutor;
use super::callers::{CallerId, Seat};
use super::scope::Scope;
use super::state::ServerState;
use super::tenant::Tenant;
use crate::registry::Reference;
use crate::service::errors::Fault;
use crate::service::limits::{HANDOVER_BYTES, SMALL_CALL_BYTES};
use crate::service::socket::Peer;

/// One call, as its handler sees it.
pub struct Call {
    pub state: Arc<ServerState>,
    pub peer: Peer,
    pub workers: Workers,
    pub scope: Scope,
    /// The first that the call named, for its log line.
    dictionary: OnceLock<Reference>,
    executor: Arc<CallExecutor>,
    deadline: Option<Instant>,
    /// Its handler has begun, so the request of a unary call has all arrived.
    has_begun: AtomicBool,
}

impl Call {
    pub fn new(
        state: Arc<ServerState>,
        peer: Peer,
        caller: CallerId,
        scope: Scope,
        deadline: Option<Instant>,
    ) -> Arc<Self> {
        let memory = state.in_flight.account(SMALL_CALL_BYTES);
        let tenant = Tenant::new(memory.clone(), peer.clone());
        let executor = CallExecutor::new(state.clone(), state.callers.get(caller), tenant);
        let workers = Workers {
            executor: executor.clone(),
            memory,
            dictionary_memory: state.registry.cache.memory().clone(),
            answered: state.answered.clone(),
        };
        let (dictionary, has_begun) = Default::default();
        Arc::new(Self { state, peer, workers, scope, dictionary, executor, deadline, has_begun })
    }

    /// A place under `--max-calls`, if one is free or is this caller's due.
    pub fn seat(&self) -> Option<Seat> {
        self.state.callers.seat(&self.executor.caller, &self.executor.tenant)
    }

    /// Waits until a job finds no memory, or the call has to give way to another caller.
    pub async fn ended(&self) -> Fault {
        self.executor.tenant.ended().await
    }

    /// What a request's `dictionary` field points to, if this caller may read it.
    pub fn reference(&self, field: &str) -> Result<Reference, Fault> {
        let reference =
            Reference::parse(field).map_err(|cause| Fault::invalid("dictionary", cause))?;
        self.check_read(&reference).map(|()| reference)
    }

    pub fn check_read(&self, reference: &Reference) -> Result<(), Fault> {
        self.dictionary.get_or_init(|| reference.clone());
        self.scope.check_read(reference)
    }

    pub fn check_change(&self, reference: &Reference) -> Result<(), Fault> {
        self.dictionary.get_or_init(|| reference.clone());
        self.scope.check_change(reference)
    }

    pub fn dictionary(&self) -> Option<&Reference> {
        self.dictionary.get()
    }

    /// The dictionary that a request's `dictionary` field means.
    pub async fn open(&self, field: &str) -> Result<Arc<LoadedDictionary>, Fault> {
        let id = self.state.registry.resolve(&self.reference(field)?).await?;
        self.state.load(id, false).await
    }

    /// A lease of no bytes yet, on the call's account.
    pub fn lease(&self) -> Lease {
        self.workers.memory.lease()
    }

    /// Grows a lease to at least this size, before the memory is allocated.
    pub async fn cover(&self, lease: &mut Lease, size: usize) -> Result<(), Fault> {
        if lease.try_cover(size) {
            return Ok(());
        }
        // A call that is still small has little to lose, and waiting would keep its place.
        let waits = self.workers.memory.used() > SMALL_CALL_BYTES;
        self.executor.find_room(lease, size, waits).await
    }

    /// The same, for a few megabytes that cannot be waited for.
    pub fn cover_now(&self, lease: &mut Lease, size: usize) -> Result<(), Fault> {
        let is_covered =
            lease.try_cover(size) || self.executor.claim_share(lease, size, HANDOVER_BYTES);
        if is_covered { Ok(()) } else { Err(Fault::TooManyBytes) }
    }

    /// The call and the message of a request that has been admitted.
    pub fn begin<T>(request: tonic::Request<T>) -> (Arc<Self>, T) {
        let (_, mut extensions, message) = request.into_parts();
        let call: Arc<Self> = extensions.remove().expect("admission gives each request its call");
        call.has_begun.store(true, Relaxed);
        (call, message)
    }

    /// Runs `work` until the deadline, until the call is ended from outside, or until the server halts.
    pub async fn bound<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let expiry = async {
            match self.deadline {
                Some(deadline) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = expiry => Err(Fault::DeadlineExceeded),
            done = work => done,
            refusal = self.ended() => Err(refusal),
            () = self.state.halted.cancelled() => Err(Fault::ShuttingDown),
        }
    }

    pub async fn stalls_before_beginning(&self) {
        tokio::time::sleep(self.state.limits.stall_timeout).await;
        if self.has_begun.load(Relaxed) {
            std::future::pending().await
        }
    }
}
