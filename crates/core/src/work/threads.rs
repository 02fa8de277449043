//! The library's executor: the caller's thread, and more while a call is long.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use futures::future::{BoxFuture, Either, select};

use super::blocking::block_on_unless;
use super::executor::{BlockingJob, Executor};

/// A call that ends sooner would spend longer starting threads than they save.
const WORTH_THREADS: Duration = Duration::from_micros(500);

/// Tasks that have no thread of their own.
pub type TaskQueue = async_executor::Executor<'static>;

/// How calls use threads. No thread outlives its call, so a process may fork between calls.
#[derive(Clone, Default)]
pub struct ThreadPolicy {
    /// The caller's own included. Fewer than two starts none.
    pub threads: usize,
    pub should_cancel: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
    /// Work that outlasts calls. Each call gives it a turn for each of its own.
    pub background: Arc<TaskQueue>,
}

struct Shared {
    policy: ThreadPolicy,
    jobs: TaskQueue,
    /// Most short calls spawn nothing, and the first look at the queue allocates it.
    has_spawned: AtomicBool,
    has_ended: AtomicBool,
}

impl Shared {
    fn should_stop(&self) -> bool {
        if self.policy.should_cancel.as_ref().is_some_and(|should_cancel| should_cancel()) {
            self.has_ended.store(true, Relaxed);
        }
        self.has_ended.load(Relaxed)
    }
}

impl Executor for Shared {
    fn workers(&self) -> usize {
        self.policy.threads.max(1)
    }

    fn spawn(&self, job: BoxFuture<'static, ()>) {
        self.has_spawned.store(true, Relaxed);
        self.jobs.spawn(job).detach();
    }

    fn run_blocking(&self, _: usize, job: BlockingJob) -> BoxFuture<'static, ()> {
        job(&|| self.should_stop());
        Box::pin(async {})
    }
}

/// The threads of one call. Drop it after all that has jobs on it.
pub struct CallThreads {
    shared: Arc<Shared>,
    first_job: Option<Instant>,
    others: Option<Vec<JoinHandle<()>>>,
}

impl CallThreads {
    pub fn new(policy: ThreadPolicy) -> Self {
        let shared = Shared {
            policy,
            jobs: TaskQueue::new(),
            has_spawned: false.into(),
            has_ended: false.into(),
        };
        Self { shared: Arc::new(shared), first_job: None, others: None }
    }

    pub fn executor(&self) -> Arc<dyn Executor> {
        self.shared.clone()
    }

    /// Runs `call` and the jobs that it spawns. Gives `None` if it is cancelled.
    pub fn run<T>(&mut self, call: impl Future<Output = T>) -> Option<T> {
        let mut call = pin!(call);
        loop {
            let shared = &*self.shared;
            let step = async {
                match select(call.as_mut(), pin!(shared.jobs.tick())).await {
                    Either::Left((value, _)) => Some(value),
                    Either::Right(_) => None,
                }
            };
            let ended = block_on_unless(step, || shared.should_stop())?;
            shared.policy.background.try_tick();
            if ended.is_some() {
                return ended;
            }
            if self.others.is_none()
                && self.first_job.get_or_insert_with(Instant::now).elapsed() > WORTH_THREADS
            {
                // A thread that cannot start only makes the call slower.
                let others = (1..shared.policy.threads).map_while(|_| self.start_thread().ok());
                self.others = Some(others.collect());
            }
        }
    }

    fn start_thread(&self) -> std::io::Result<JoinHandle<()>> {
        let shared = self.shared.clone();
        thread::Builder::new().name("rungs-worker".into()).spawn(move || {
            while block_on_unless(shared.jobs.tick(), || shared.has_ended.load(Relaxed)).is_some() {
                shared.policy.background.try_tick();
            }
        })
    }
}

impl Drop for CallThreads {
    fn drop(&mut self) {
        self.shared.has_ended.store(true, Relaxed);
        for thread in self.others.take().into_iter().flatten() {
            thread.thread().unpark();
            let _ = thread.join();
        }
        // An abandoned job frees its memory, and its hold on this executor, at its next turn.
        if self.shared.has_spawned.load(Relaxed) {
            while self.shared.jobs.try_tick() {}
        }
    }
}
