//! Builds the indexes that are in demand, within the memory that they share, and evicts idle ones.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::time::{Duration, Instant};

use async_lock::Semaphore;
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;

use super::slots::IndexRequest;
use crate::work::{Budget, Lease, Quota, Spawn, TaskRunner};

/// Holds tables for all of `english` many times over, or labels for Polish.
pub const DEFAULT_INDEX_MEMORY: usize = 1 << 30;
/// Indexes that may wait to be built. A request beyond this is dropped, and later searches make it
/// again.
const MOST_QUEUED: usize = 256;
/// An index is evicted only after being unused for this long. Otherwise two indexes that do not fit
/// together would evict each other without end.
const PROTECTED: Duration = Duration::from_secs(5);
/// A search of a large component takes about this many slices, and ends before it
/// pauses. With shorter turns, a build would be starved by the searches that it replaces.
const SLICES_PER_TURN: usize = 5;

/// Shared by all the dictionaries whose indexes share one limit.
pub struct IndexScheduler {
    /// Absent in a scheduler that builds only what it is told to.
    spawn: Option<Arc<Spawn>>,
    /// Builds that are running or waiting.
    queue: Arc<Quota>,
    /// What a build holds. It lacks `spawn`, through which a build would keep its own executor
    /// alive.
    builder: Arc<Builder>,
}

struct Builder {
    memory: Arc<Budget>,
    turns: Semaphore,
    runner: TaskRunner,
    built: Mutex<Vec<Box<dyn Evictable>>>,
    builds: AtomicU64,
    evictions: AtomicU64,
}

impl IndexScheduler {
    /// Builds become tasks of `spawn`, which take turns with queries.
    pub fn on_demand(
        memory: usize,
        workers: usize,
        spawn: impl Fn(BoxFuture<'static, ()>) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let spawn = move |task| spawn(in_long_turns(task));
        Self::new(memory, workers, (memory > 0).then(|| Arc::new(spawn) as Arc<Spawn>))
    }

    /// Builds only what it is told to.
    pub fn manual(memory: usize) -> Arc<Self> {
        Self::new(memory, 0, None)
    }

    fn new(memory: usize, workers: usize, spawn: Option<Arc<Spawn>>) -> Arc<Self> {
        let builder = Builder {
            memory: Budget::new(memory),
            turns: Semaphore::new(workers.max(2)),
            runner: spawn.as_ref().map(|spawn| TaskRunner::new(spawn, workers)).unwrap_or_default(),
            built: Mutex::default(),
            builds: AtomicU64::new(0),
            evictions: AtomicU64::new(0),
        };
        Arc::new(Self { spawn, queue: Quota::new(MOST_QUEUED), builder: Arc::new(builder) })
    }

    pub fn memory(&self) -> &Budget {
        &self.builder.memory
    }

    /// Indexes built and evicted so far.
    pub fn history(&self) -> (u64, u64) {
        (self.builder.builds.load(Relaxed), self.builder.evictions.load(Relaxed))
    }

    /// Indexes being built or waiting to be.
    pub fn pending(&self) -> usize {
        self.queue.used()
    }

    pub(super) fn schedule(&self, request: IndexRequest) {
        if let Some(spawn) = &self.spawn
            && let Some(queued) = self.queue.try_take()
        {
            let builder = self.builder.clone();
            spawn(Box::pin(async move {
                builder.build(request, &|| builder.evict()).await;
                drop(queued);
            }));
        }
    }

    /// Builds an index now, if it fits without evicting another.
    pub(super) async fn build_unasked(&self, request: IndexRequest) {
        self.builder.build(request, &|| false).await;
    }

    /// Leases index memory for another use, such as the rows of puzzles. It evicts idle indexes to
    /// make room.
    pub fn make_room(&self, bytes: usize) -> Option<Lease> {
        let evict = || self.builder.evict();
        let mut allowance = Allowance::new(&self.builder.memory, &evict);
        allowance.take(bytes).ok().map(|()| allowance.keep(bytes))
    }

    /// Lets a holder of memory from `make_room` be evicted as an index is.
    pub fn track(&self, built: impl Evictable + 'static) {
        self.builder.track(Box::new(built));
    }
}

impl Builder {
    async fn build(&self, request: IndexRequest, evict: &(dyn Fn() -> bool + Sync)) {
        let _turn = self.turns.acquire().await;
        let started = Instant::now();
        if let Err(cause) = request.build(Allowance::new(&self.memory, evict), &self.runner).await {
            tracing::debug!(?cause, "no index for a component; the search stays");
            return;
        }
        tracing::debug!(elapsed = ?started.elapsed(), "built an index");
        self.track(Box::new(request));
    }

    fn track(&self, new: Box<dyn Evictable>) {
        self.builds.fetch_add(1, Relaxed);
        let mut built = self.built.lock();
        if built.len() == built.capacity() {
            // Forgets the indexes that were freed along with their dictionaries.
            built.retain(|request| request.last_used().is_some());
        }
        built.push(new);
    }

    fn evict(&self) -> bool {
        let mut built = self.built.lock();
        let used =
            built.iter().enumerate().filter_map(|(at, request)| Some((request.last_used()?, at)));
        let Some((_, at)) = used.min().filter(|(last_used, _)| last_used.elapsed() >= PROTECTED)
        else {
            return false;
        };
        built.swap_remove(at).evict();
        self.evictions.fetch_add(1, Relaxed);
        true
    }
}

fn in_long_turns(mut task: BoxFuture<'static, ()>) -> BoxFuture<'static, ()> {
    Box::pin(poll_fn(move |context| {
        let has_ended = (0..SLICES_PER_TURN).any(|_| task.poll_unpin(context).is_ready());
        if has_ended { Poll::Ready(()) } else { Poll::Pending }
    }))
}

/// Why a component gets no index.
#[derive(Debug, PartialEq, Eq)]
pub enum NoIndex {
    /// It does not fit in the memory for indexes, as things stand.
    NoRoom,
    /// Its labels would be so long that the search is the better way.
    NoGain,
}

/// Something that keeps memory for indexes until that is needed for another.
pub trait Evictable: Send {
    /// When a query last used it, or `None` if it has been freed.
    fn last_used(&self) -> Option<Instant>;

    /// Removes it. Its memory is free once running queries let go of it.
    fn evict(&self);
}

/// The memory of one index, taken before it is allocated.
pub struct Allowance<'a> {
    lease: Lease,
    limit: usize,
    /// Evicts an index, if it can, to make room.
    evict: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Allowance<'a> {
    pub fn new(memory: &Arc<Budget>, evict: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { lease: memory.lease(), limit: memory.limit(), evict }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn take(&mut self, bytes: usize) -> Result<(), NoIndex> {
        // Evicting is no use to an index that would not fit alone.
        let could_fit = self.lease.bytes() + bytes <= self.limit;
        while !self.lease.try_grow(bytes) {
            if !(could_fit && (self.evict)()) {
                return Err(NoIndex::NoRoom);
            }
        }
        Ok(())
    }

    /// Takes the memory for one part of a task, and for more as far as it is free, up to `most`.
    /// Returns the number of parts.
    pub fn take_parts(&mut self, most: usize, bytes_each: usize) -> Result<usize, NoIndex> {
        self.take(bytes_each)?;
        Ok(1 + (1..most).take_while(|_| self.take_spare(bytes_each)).count())
    }

    /// Takes memory that the index could do without, if plenty is free.
    pub fn take_spare(&mut self, bytes: usize) -> bool {
        self.lease.bytes() + bytes <= self.limit / 2 && self.lease.try_grow(bytes)
    }

    pub fn give_back(&mut self, bytes: usize) {
        self.lease.shrink_to(self.lease.bytes() - bytes);
    }

    /// Gives back all but the bytes of the finished index.
    pub fn keep(mut self, bytes: usize) -> Lease {
        self.lease.shrink_to(bytes);
        self.lease
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::{TaskQueue, pause};

    #[test]
    fn a_build_does_several_slices_in_a_turn_and_then_gives_way() {
        let queue = Arc::new(TaskQueue::new());
        let tasks = queue.clone();
        let scheduler = IndexScheduler::on_demand(1, 1, move |task| tasks.spawn(task).detach());
        scheduler.spawn.as_ref().unwrap()(Box::pin(async {
            for _ in 1..3 * SLICES_PER_TURN {
                pause().await;
            }
        }));
        assert_eq!(std::iter::from_fn(|| queue.try_tick().then_some(())).count(), 3);
    }
}
