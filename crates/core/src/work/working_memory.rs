//! What a search or a walk allocates as it goes, charged to its call beforehand, and the order in
//! which a call's jobs get memory when it is short.

use std::cell::RefCell;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Waker};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::budget::Lease;
use super::jobs::RESULT_BYTES;
use super::workers::{CallMemory, Executor};

/// Bytes that stay leased when the buffers shrink, so that a small list which comes and goes with
/// each query does not lock the server's budget each time.
const SLACK: usize = 16 << 10;

/// The call has no room now for working memory of this many bytes.
#[derive(Clone, Copy, Debug)]
pub struct NoRoom(pub usize);

/// The size of some buffers, and the lease that pays for them once they are large.
///
/// A call's first job takes what it needs. Later jobs take only spare memory,
/// and else wait for their turn. Where the executor limits no memory, this only counts.
pub struct WorkingMemory {
    bytes: usize,
    /// Up to this size, nothing is charged.
    free: usize,
    lease: Option<Lease>,
}

impl Default for WorkingMemory {
    /// For what a job keeps while it is paused. The job's own lease covers the first
    /// `RESULT_BYTES`.
    fn default() -> Self {
        Self::free_up_to(RESULT_BYTES)
    }
}

impl WorkingMemory {
    pub const fn free_up_to(free: usize) -> Self {
        Self { bytes: 0, free, lease: None }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds bytes that are about to be allocated, unless that would mean waiting.
    #[inline]
    pub fn try_grow(&mut self, executor: &dyn Executor, more: usize) -> Result<(), NoRoom> {
        let size = self.bytes + more;
        if size > self.free {
            self.try_pay(executor, size)?;
        }
        self.bytes = size;
        Ok(())
    }

    /// Adds bytes that are about to be allocated. If no room comes, the call ends.
    #[inline]
    pub async fn grow(&mut self, executor: &dyn Executor, more: usize) {
        if let Err(NoRoom(size)) = self.try_grow(executor, more) {
            Box::pin(self.pay(executor, size)).await;
            self.bytes = size;
        }
    }

    /// Makes room in a list for this many more items.
    #[inline]
    pub async fn reserve<T>(&mut self, executor: &dyn Executor, list: &mut Vec<T>, more: usize) {
        if list.capacity() - list.len() < more {
            // The old buffer stays counted, since both exist while the list is moved.
            let capacity = (list.len() + more).max(2 * list.capacity());
            self.grow(executor, capacity * size_of::<T>()).await;
            list.reserve_exact(capacity - list.len());
        }
    }

    /// Pays for this size, even if it would be free, unless that would mean waiting.
    pub fn try_pay(&mut self, executor: &dyn Executor, size: usize) -> Result<(), NoRoom> {
        let Some(memory) = executor.call_memory() else { return Ok(()) };
        let lease = self.lease(memory);
        let is_paid = size <= memory.most_working_bytes
            && (lease.try_spare(size) || is_first(None) && lease.try_cover(size));
        if is_paid { Ok(()) } else { Err(NoRoom(size)) }
    }

    /// Pays for this size, so that growing to it cannot fail.
    pub async fn pay(&mut self, executor: &dyn Executor, size: usize) {
        let Some(memory) = executor.call_memory() else { return };
        if size > memory.most_working_bytes {
            // Waits until the answers of earlier jobs are delivered, so that the refusal follows
            // them.
            until_first_or(|| false).await;
            (memory.refuse)(size);
            return std::future::pending().await;
        }
        let lease = self.lease(memory);
        until_first_or(|| lease.try_spare(size)).await;
        executor.reserve(lease, size).await;
    }

    /// Memory for something that will outlive these buffers, unless that would mean waiting.
    #[inline]
    pub fn try_split(&mut self, executor: &dyn Executor, bytes: usize) -> Result<Self, NoRoom> {
        let mut part = Self { bytes, ..Self::default() };
        if bytes > part.free {
            self.try_pay(executor, self.bytes + bytes)?;
            part.lease = self.lease.as_mut().map(|lease| lease.split_off(bytes));
        }
        Ok(part)
    }

    /// Records the size that the buffers have now, and gives back the rest.
    #[inline]
    pub fn settle(&mut self, size: usize) {
        self.bytes = size;
        if let Some(lease) = &mut self.lease {
            lease.settle(lease.bytes().clamp(size, size + SLACK));
        }
    }

    /// Ends the lease, for buffers that leave the call, such as those that go to the `BufferPool`.
    #[inline]
    pub fn release(&mut self) {
        self.lease = None;
    }

    fn lease(&mut self, memory: &CallMemory) -> &mut Lease {
        self.lease.get_or_insert_with(|| memory.account.lease())
    }
}

/// Holds a later job back while its call holds over half of the shared budget. This bounds what
/// jobs allocate where they cannot wait, such as an answer that is being written.
pub async fn wait_if_call_is_large(executor: &dyn Executor) {
    if let Some(memory) = executor.call_memory() {
        until_first_or(|| !memory.account.has_outgrown_spare()).await;
    }
}

/// The jobs of one call, numbered in the order in which their results are taken. Only the first has
/// to run for the call to go on. So when memory is short the later jobs wait, and a call needs no
/// more memory with many workers than with one.
#[derive(Default)]
pub struct JobOrder(Mutex<JobsInOrder>);

#[derive(Default)]
struct JobsInOrder {
    spawned: u64,
    taken: u64,
    waiting: HashMap<u64, Waker>,
}

/// A job's order, and its number there.
type Turn = Option<(Arc<JobOrder>, u64)>;

thread_local! {
    /// The turn of the job that this thread is polling.
    static CURRENT: RefCell<Turn> = const { RefCell::new(None) };
}

/// Sets `CURRENT` while a job is polled, and restores it on drop, even after a panic.
struct Polling<'t>(&'t mut Turn);

impl<'t> Polling<'t> {
    fn begin(turn: &'t mut Turn) -> Self {
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, turn));
        Self(turn)
    }
}

impl Drop for Polling<'_> {
    fn drop(&mut self) {
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, self.0));
    }
}

impl JobOrder {
    /// Gives a job the next number.
    pub fn add<F: Future>(
        self: &Arc<Self>,
        job: F,
    ) -> impl Future<Output = F::Output> + Unpin + use<F> {
        let mut progress = self.0.lock();
        let (mut job, mut turn) = (Box::pin(job), Some((self.clone(), progress.spawned)));
        progress.spawned += 1;
        poll_fn(move |context| {
            let _polling = Polling::begin(&mut turn);
            job.as_mut().poll(context)
        })
    }

    /// Records that the earliest job's results have all been taken.
    pub fn advance(&self) {
        let mut progress = self.0.lock();
        progress.taken += 1;
        let waiting = std::mem::take(&mut progress.waiting);
        drop(progress);
        waiting.into_values().for_each(Waker::wake);
    }
}

/// Whether no job is ahead of the running one. If one is, `waker` is woken when
/// the earliest has been taken. Work outside any order is always first.
fn is_first(waker: Option<&Waker>) -> bool {
    CURRENT.with_borrow(|turn| {
        let Some((order, number)) = turn else { return true };
        let mut progress = order.0.lock();
        let is_first = progress.taken >= *number;
        if let Some(waker) = waker.filter(|_| !is_first) {
            progress.waiting.insert(*number, waker.clone());
        }
        is_first
    })
}

/// Waits until the running job is first, or `may_go_on` says so. `may_go_on` is asked again
/// whenever an earlier job's results are taken, which frees memory.
async fn until_first_or(mut may_go_on: impl FnMut() -> bool) {
    poll_fn(|context| match may_go_on() || is_first(Some(context.waker())) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await;
}
