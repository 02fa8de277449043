//! One call: its caller, its deadline and its memory.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::BoxFuture;
use rungs_core::dictionary::BuiltIn;
use rungs_core::engine::LoadedDictionary;
use rungs_core::work::{BlockingJob, Budget, CallMemory, Executor, Lease, Workers};
use tokio::time::Instant;

use super::ServerState;
use super::callers::{CallHandle, CallPermit, Caller, CallerId};
use crate::registry::{Name, Reference, RegistryError};
use crate::service::connection::Peer;
use crate::service::credentials::{Access, Token};
use crate::service::errors::Fault;
use crate::service::limits::{
    HANDOVER_BYTES, HANDOVER_PATIENCE, LARGEST_MESSAGE, MEMORY_PATIENCE, MEMORY_PAUSE,
    SMALL_CALL_BYTES,
};
use crate::service::play;
use crate::service::scheduler::RecentTime;

/// Comparing the callers' shares visits every call, so a waiting call does it only this often.
const PAUSES_PER_CLAIM: usize = 16;
/// The least time between looks at how long a call has had on the workers.
const LEAST_WATCH_PAUSE: Duration = Duration::from_millis(5);

/// One call, as its handler sees it.
pub struct Call {
    pub state: Arc<ServerState>,
    pub peer: Peer,
    pub workers: Workers,
    pub token: Option<Arc<Token>>,
    /// The first dictionary that the call named, for its log line.
    pub dictionary: OnceLock<Reference>,
    executor: Arc<CallExecutor>,
    deadline: Option<Instant>,
    is_open_ended: bool,
    /// Its handler has begun, so the request of a unary call has all arrived.
    has_begun: AtomicBool,
}

impl Call {
    /// `is_open_ended` is as in the call's `Method`.
    pub fn new(
        state: Arc<ServerState>,
        peer: Peer,
        token: Option<Arc<Token>>,
        deadline: Option<Instant>,
        is_open_ended: bool,
    ) -> Arc<Self> {
        let address = peer.address.map_or(CallerId::Server, |address| address.ip().into());
        let caller = token.as_ref().map_or(address, |token| CallerId::Token(token.digest));
        let memory = state.in_flight.account(SMALL_CALL_BYTES);
        let handle = CallHandle::new(memory.clone(), peer.clone());
        let executor = CallExecutor::new(state.clone(), state.callers.get(caller), handle);
        let (deadline, dictionary_memory) = if is_play(&token) {
            let latest = Instant::now() + play::DEADLINE;
            // With no memory for them, a player's rules never get graphs of their own.
            (Some(deadline.map_or(latest, |deadline| deadline.min(latest))), Budget::new(0))
        } else {
            (deadline, state.registry.cache.memory().clone())
        };
        let workers = Workers {
            executor: executor.clone(),
            memory,
            dictionary_memory,
            answered: state.answered.clone(),
        };
        let (dictionary, has_begun) = Default::default();
        Arc::new(Self {
            state,
            peer,
            workers,
            token,
            dictionary,
            executor,
            deadline,
            is_open_ended,
            has_begun,
        })
    }

    /// Whether the limits in `play` apply.
    pub fn is_play(&self) -> bool {
        is_play(&self.token)
    }

    /// The most bytes in one message of the request.
    pub fn largest_request(&self) -> usize {
        if self.is_play() { play::LARGEST_REQUEST } else { LARGEST_MESSAGE }
    }

    /// Counts the call under `--max-calls`, if there is room or another call must give way.
    pub fn admit(&self) -> Option<CallPermit> {
        self.state.callers.admit(&self.executor.caller, &self.executor.handle, self.is_play())
    }

    /// Waits until a job finds no memory, or the call has to give way to another caller.
    pub async fn ended(&self) -> Fault {
        self.executor.handle.ended().await
    }

    /// What a request's `dictionary` field points to, if this caller may read it.
    pub fn reference(&self, field: &str) -> Result<Reference, Fault> {
        let reference =
            Reference::parse(field).map_err(|cause| Fault::invalid("dictionary", cause))?;
        self.check_read(&reference).map(|()| reference)
    }

    /// The start of the only names that this call's token may use.
    pub fn prefix(&self) -> Option<&Name> {
        self.token.as_ref()?.prefix.as_ref()
    }

    /// Anyone may read a built-in list, or an id, since ids cannot be guessed.
    pub fn check_read(&self, reference: &Reference) -> Result<(), Fault> {
        self.dictionary.get_or_init(|| reference.clone());
        match reference {
            Reference::Name(name) if BuiltIn::find(name.as_str()).is_none() => {
                self.check_change(reference)
            }
            _ => Ok(()),
        }
    }

    /// Callers who upload the same words share an id, so no token with a prefix may retire one.
    /// The store is never asked, so a refusal does not tell whether another team's name exists.
    pub fn check_change(&self, reference: &Reference) -> Result<(), Fault> {
        self.dictionary.get_or_init(|| reference.clone());
        let Some(prefix) = self.prefix() else { return Ok(()) };
        match reference {
            Reference::Name(name) if name.as_str().starts_with(prefix.as_str()) => Ok(()),
            Reference::Name(name) => {
                Err(Fault::OutsidePrefix { name: name.clone(), prefix: prefix.clone() })
            }
            Reference::Id(_) => Err(Fault::SharedId),
        }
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
        // A small call fails at once: it loses little work, and frees its turn under `--max-calls`.
        let waits = self.workers.memory.used() > SMALL_CALL_BYTES;
        self.executor.find_room(lease, size, waits).await
    }

    /// Like `cover`, but never waits. It is for a few megabytes at most.
    pub fn cover_now(&self, lease: &mut Lease, size: usize) -> Result<(), Fault> {
        let is_covered =
            lease.try_cover(size) || self.executor.claim_share(lease, size, HANDOVER_BYTES);
        if is_covered { Ok(()) } else { Err(Fault::TooManyBytes) }
    }

    /// Notes that the handler has begun, and gives it the call.
    pub fn begin(self: &Arc<Self>) -> Arc<Self> {
        self.has_begun.store(true, Relaxed);
        self.clone()
    }

    /// Runs `work` until the deadline, until the call costs too much or is ended from outside, or
    /// until shutdown.
    pub async fn bound<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let expiry = async {
            match self.deadline {
                Some(deadline) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        let shutdown = if self.is_open_ended { &self.state.draining } else { &self.state.halted };
        tokio::select! {
            biased;
            () = expiry => Err(Fault::DeadlineExceeded),
            done = work => done,
            refusal = self.ended() => Err(refusal),
            refusal = self.costs_too_much() => Err(refusal),
            () = shutdown.cancelled() => Err(Fault::ShuttingDown),
        }
    }

    /// Notes that the call has something to send, which gives it its time on the workers anew.
    pub fn restart_worker_time(&self) {
        self.executor.time.restart();
    }

    /// Ends once the call as a whole has had too long on the workers, if it has such a limit.
    async fn costs_too_much(&self) -> Fault {
        let (limit, fault): (_, fn(Duration) -> Fault) = match self.executor.max_query_time() {
            _ if self.is_play() => (play::WORKER_TIME, Fault::PlayTooCostly),
            Some(limit) if self.is_open_ended => (limit, Fault::CallTooCostly),
            _ => return std::future::pending().await,
        };
        while let Some(left) = limit.checked_sub(self.executor.time.total()) {
            // Even on every worker at once, the call cannot use up its time sooner.
            let soonest = left / self.executor.workers() as u32;
            tokio::time::sleep(soonest.max(LEAST_WATCH_PAUSE)).await;
        }
        fault(limit)
    }

    /// Ends if the handler has not begun within `--stall-timeout`.
    pub async fn stalls_before_beginning(&self) {
        tokio::time::sleep(self.state.limits.stall_timeout).await;
        if self.has_begun.load(Relaxed) {
            std::future::pending().await
        }
    }
}

fn is_play(token: &Option<Arc<Token>>) -> bool {
    token.as_ref().is_some_and(|token| token.access == Access::Play)
}

/// The scheduler as one call uses it: within its caller's share, and its limits on memory.
struct CallExecutor {
    state: Arc<ServerState>,
    caller: Arc<Caller>,
    handle: Arc<CallHandle>,
    memory: CallMemory,
    time: Arc<RecentTime>,
}

impl CallExecutor {
    fn new(state: Arc<ServerState>, caller: Arc<Caller>, handle: Arc<CallHandle>) -> Arc<Self> {
        let refused = handle.clone();
        let memory = CallMemory {
            account: handle.memory.clone(),
            buffers: state.buffers.clone(),
            most_working_bytes: state.in_flight.lone_limit(),
            refuse: Box::new(move |bytes| refused.end(Fault::QueryTooLarge { bytes })),
        };
        Arc::new(Self { state, caller, handle, memory, time: Arc::default() })
    }

    /// Grows a lease of bytes in flight past their limit by at most `overdraft`, if other
    /// callers hold more than their share. Their calls then end, and make up for it.
    fn claim_share(&self, lease: &mut Lease, size: usize, overdraft: usize) -> bool {
        self.state.buffers.free_idle(Duration::ZERO);
        let more = size.saturating_sub(lease.bytes());
        lease.try_cover(size)
            || self.state.callers.make_room(&self.caller, more, overdraft, || lease.grow(more))
    }

    /// Grows a lease for which its budget had no room, or says why the call must end.
    /// Unless it `waits`, it gets bytes in flight only if another caller must give way.
    async fn find_room(&self, lease: &mut Lease, size: usize, waits: bool) -> Result<(), Fault> {
        if lease.draws_on(self.state.registry.cache.memory()) {
            return self.find_dictionary_room(lease, size).await;
        }
        let (started, mut pauses, before) = (Instant::now(), 0, lease.bytes());
        let bytes = self.handle.memory.drawn_now().saturating_add(size.saturating_sub(before));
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
        // The bytes are this call's now, but the calls that gave way may not have freed them yet.
        let (in_flight, started) = (&self.state.in_flight, Instant::now());
        let most = in_flight.limit().saturating_add(HANDOVER_BYTES);
        while in_flight.used() > most.max(self.handle.memory.drawn_now()) {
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
        let _timers = self.handle.runtime.enter();
        tokio::time::sleep(MEMORY_PAUSE)
    }
}

impl Executor for CallExecutor {
    fn workers(&self) -> usize {
        self.state.scheduler.workers()
    }

    fn spawn(&self, job: BoxFuture<'static, ()>) {
        self.state.scheduler.spawn(self.caller.queues.clone(), self.time.clone(), job);
    }

    fn spawn_untimed(&self, job: BoxFuture<'static, ()>) {
        self.state.scheduler.spawn(self.caller.queues.clone(), Arc::default(), job);
    }

    fn run_blocking(&self, words: usize, job: BlockingJob) -> BoxFuture<'static, ()> {
        Box::pin(self.state.scheduler.run_blocking(self.caller.queues.clone(), words, job))
    }

    fn run_in_background(&self, words: usize, job: BlockingJob) -> BoxFuture<'static, ()> {
        self.state.scheduler.run_in_background(words, job);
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
                self.handle.end(refusal);
                std::future::pending().await
            }
        })
    }
}
