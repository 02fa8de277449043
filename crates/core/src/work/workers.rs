//! Where a call's jobs run: what the core asks of the program around it, and what jobs report.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::{BoxFuture, Either, RemoteHandle, join_all};
use futures::{FutureExt, Stream, StreamExt};

use super::budget::{Budget, BufferPool, Lease};
use super::threads::block_on;

/// Work that cannot pause. It asks its argument now and then whether to give up.
pub type BlockingJob = Box<dyn FnOnce(&dyn Fn() -> bool) + Send>;

/// Where one call's working memory comes from.
pub struct CallMemory {
    pub account: Arc<Budget>,
    /// Idle buffers, which all calls share.
    pub buffers: Arc<BufferPool>,
    /// The most memory for one search or walk, even when no other call is running.
    pub most_working_bytes: usize,
    /// Ends the call because a search needs this many bytes, which is over `most_working_bytes`.
    pub refuse: Box<dyn Fn(usize) + Send + Sync>,
}

/// Decides where a call's work runs: on tokio tasks in the server, and on
/// threads in the library.
pub trait Executor: Send + Sync {
    /// How many jobs can run at once.
    fn workers(&self) -> usize;

    /// Runs a job that pauses after each slice of work.
    fn spawn(&self, job: BoxFuture<'static, ()>);

    /// As `spawn`, for a job that builds an index. Its time is not held against the call: later calls
    /// share the index, and each of them would start it again and fail in turn.
    fn spawn_untimed(&self, job: BoxFuture<'static, ()>) {
        self.spawn(job);
    }

    /// Runs a job that cannot pause, on this many words, where it delays no
    /// other caller. Dropping the future tells the job to give up.
    fn run_blocking(&self, words: usize, job: BlockingJob) -> BoxFuture<'static, ()>;

    /// As `run_blocking`, for a job that the call can do without. Where threads may outlive a call,
    /// the future is ready at once and the job goes on.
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

    /// Grows a lease to a size for which its budget has no room yet. If no room comes, the executor
    /// ends the whole call, and the future never finishes.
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

/// A job panicked, which is a fault in rungs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobPanicked;

#[derive(Clone)]
pub struct Workers {
    pub executor: Arc<dyn Executor>,
    /// The call's requests and results in flight.
    pub memory: Arc<Budget>,
    /// For optional structures built from a dictionary, such as filtered graphs.
    pub dictionary_memory: Arc<Budget>,
    pub answered: Arc<AnsweredCounts>,
}

impl Workers {
    /// Workers whose memory has no limit.
    pub fn unlimited(executor: Arc<dyn Executor>) -> Self {
        let memory = Budget::unlimited();
        Self { executor, dictionary_memory: memory.clone(), memory, answered: Arc::default() }
    }

    /// Runs a resumable call until it ends or its handle is dropped.
    pub fn run<T: Send + 'static>(
        &self,
        call: impl Future<Output = T> + Send + 'static,
    ) -> RemoteHandle<Result<T, JobPanicked>> {
        self.run_with(Executor::spawn, call)
    }

    /// As `run`, with another of the executor's ways to spawn.
    pub fn run_with<T: Send + 'static>(
        &self,
        spawn: fn(&(dyn Executor + 'static), BoxFuture<'static, ()>),
        call: impl Future<Output = T> + Send + 'static,
    ) -> RemoteHandle<Result<T, JobPanicked>> {
        let caught = AssertUnwindSafe(call).catch_unwind();
        let (job, handle) = caught.map(|ended| ended.map_err(|_| JobPanicked)).remote_handle();
        spawn(&*self.executor, Box::pin(job));
        handle
    }

    /// Runs short jobs that need no pause, a few ahead of the stream's reader, and gives their results
    /// in order.
    pub fn in_order<T, J, S>(
        &self,
        jobs: S,
    ) -> impl Stream<Item = Result<T, JobPanicked>> + use<T, J, S>
    where
        T: Send + 'static,
        J: FnOnce() -> T + Send + 'static,
        S: Stream<Item = J>,
    {
        let workers = self.clone();
        jobs.map(move |job| workers.run(async { job() })).buffered(2 * self.executor.workers())
    }

    /// Sets memory aside for the call, before it is allocated.
    pub async fn reserve(&self, bytes: usize) -> Lease {
        let mut lease = self.memory.lease();
        self.executor.reserve(&mut lease, bytes).await;
        lease
    }
}

/// How one job's queries were answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MethodCounts {
    pub indexed: u64,
    pub searched: u64,
}

/// Queries, attempts and candidate puzzles, by how they were answered.
#[derive(Default)]
pub struct AnsweredCounts {
    pub indexed: AtomicU64,
    pub searched: AtomicU64,
    /// Those that needed neither an index nor a search.
    pub direct: AtomicU64,
}

impl AnsweredCounts {
    pub fn add(&self, total: usize, MethodCounts { indexed, searched }: MethodCounts) {
        self.indexed.fetch_add(indexed, Relaxed);
        self.searched.fetch_add(searched, Relaxed);
        self.direct.fetch_add((total as u64).saturating_sub(indexed + searched), Relaxed);
    }
}

pub type Spawn = dyn Fn(BoxFuture<'static, ()>) + Send + Sync;

/// Runs the parts of one long task, such as building an index, on the workers. The default has no
/// workers, and runs the parts within the calling task.
#[derive(Clone, Default)]
pub struct TaskRunner {
    /// Weak, since a task that held its own executor would keep it alive.
    spawn: Option<Weak<Spawn>>,
    workers: usize,
}

impl TaskRunner {
    pub fn new(spawn: &Arc<Spawn>, workers: usize) -> Self {
        Self { spawn: Some(Arc::downgrade(spawn)), workers }
    }

    pub fn workers(&self) -> usize {
        self.workers.max(1)
    }

    /// Runs the parts side by side, and gives their results in order. Dropping this stops them.
    pub async fn run_all<F>(&self, parts: Vec<F>) -> Vec<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let spawn = self.spawn.as_ref().and_then(Weak::upgrade).filter(|_| parts.len() > 1);
        let started = parts.into_iter().map(move |part| match &spawn {
            Some(spawn) => {
                let (task, result) = part.remote_handle();
                spawn(Box::pin(task));
                Either::Left(result)
            }
            None => Either::Right(part),
        });
        join_all(started).await
    }
}
