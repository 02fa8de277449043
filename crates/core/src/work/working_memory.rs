//! What a search or a walk allocates as it goes, charged to its call beforehand.

use super::budget::Lease;
use super::executor::{CallMemory, Executor};
use super::jobs::RESULT_BYTES;
use super::turn::{is_first, until_first_or};

/// Stays paid for when memory shrinks, so that a small list which comes and goes with each
/// query does not lock the server's budget each time.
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
    /// For what a job keeps while it is paused. Each job has room for a little.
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
            // The answers of earlier jobs go first.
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

    /// Stops paying, for buffers that pass from the call to another keeper.
    #[inline]
    pub fn release(&mut self) {
        self.lease = None;
    }

    fn lease(&mut self, memory: &CallMemory) -> &mut Lease {
        self.lease.get_or_insert_with(|| memory.account.lease())
    }
}

/// Holds a later job back while its call has more than a spare share of memory. This bounds
/// what jobs allocate where they cannot wait, such as an answer that is being written.
pub async fn wait_if_call_is_large(executor: &dyn Executor) {
    if let Some(memory) = executor.call_memory() {
        until_first_or(|| !memory.account.has_outgrown_spare()).await;
    }
}
