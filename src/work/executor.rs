//! What the core asks of the program around it.

use futures::future::BoxFuture;

use super::blocking::block_on;

/// Work that cannot pause. It asks its argument now and then whether to give up.
pub type BlockingJob = Box<dyn FnOnce(&dyn Fn() -> bool) + Send>;

/// Decides where a call's work runs: on tokio tasks in the server, and on
/// threads in the library.
pub trait Executor: Send + Sync {
    /// How many jobs can run at once.
    fn workers(&self) -> usize;

    /// Runs a job that pauses after each slice of work.
    fn spawn(&self, job: BoxFuture<'static, ()>);

    /// Runs a job that cannot pause, where it delays no other caller.
    fn run_blocking(&self, job: BlockingJob) -> BoxFuture<'static, ()>;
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

    fn run_blocking(&self, job: BlockingJob) -> BoxFuture<'static, ()> {
        Box::pin(async { job(&|| false) })
    }
}
