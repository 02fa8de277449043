//! What the core asks of the program around it.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;

use super::blocking::block_on;
use super::budget::{Budget, Lease};
use super::shelf::Shelf;

/// Work that cannot pause. It asks its argument now and then whether to give up.
pub type BlockingJob = Box<dyn FnOnce(&dyn Fn() -> bool) + Send>;

/// Where one call's working memory comes from.
pub struct CallMemory {
    pub account: Arc<Budget>,
    /// Shared by all calls.
    pub shelf: Arc<Shelf>,
    /// The most for one search or walk, even in a call that is alone.
    pub most_working_bytes: usize,
    /// Ends the call, since one needs this many bytes, which are more than that.
    pub refuse: Box<dyn Fn(usize) + Send + Sync>,
}

/// Decides where a call's work runs: on tokio tasks in the server, and on
/// threads in the library.
pub trait Executor: Send + Sync {
    /// How many jobs can run at once.
    fn workers(&self) -> usize;

    /// Runs a job that pauses after each slice of work.
    fn spawn(&self, job: BoxFuture<'static, ()>);

    /// Runs a job that cannot pause, on this many words, where it delays no
    /// other caller. Dropping the future tells the job to give up.
    fn run_blocking(&self, words: usize, job: BlockingJob) -> BoxFuture<'static, ()>;

    /// The same, for a job that the call can do without. Where threads may
    /// outlive a call, the future is ready at once and the job goes on.
    fn run_in_background(&self, words: usize, job: BlockingJob) -> BoxFuture<'static, ()> {
        self.run_blocking(words, job)
    }

    /// Absent where working memory has no limit.
    fn call_memory(&self) -> Option<&CallMemory> {
        None
    }

    /// The most time that one query may have on the workers.
    fn max_query_time(&self) -> Option<Duration> {
        None
    }

    /// Grows a lease to a size for which its budget has no room yet. If none
    /// comes, this ends the whole call, and so never returns.
    fn wait_for_room<'a>(&'a self, lease: &'a mut Lease, size: usize) -> BoxFuture<'a, ()> {
        lease.settle(size);
        Box::pin(async {})
    }
}

impl dyn Executor + '_ {
    /// Grows a lease to at least this size, before the memory is allocated.
    pub async fn reserve(&self, lease: &mut Lease, size: usize) {
        if !lease.try_cover(size) {
            self.wait_for_room(lease, size).await;
        }
    }
}

/// Does all work at once, on the thread that asks for it.
pub struct Inline;

impl Executor for Inline {
    fn workers(&self) -> usize {
        1
    }

    fn spawn(&self, job: BoxFuture<'static, ()>) {
        block_on(job);
    }

    fn run_blocking(&self, _: usize, job: BlockingJob) -> BoxFuture<'static, ()> {
        Box::pin(async { job(&|| false) })
    }
}
