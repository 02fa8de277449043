//! Runs calls on plain threads. The library's executor uses the caller's thread, and starts more
//! while a call is long.

use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::thread::{JoinHandle, Thread};
use std::time::{Duration, Instant};

use futures::future::{BoxFuture, Either, select};

use super::workers::{BlockingJob, Executor};

/// How soon a sleeping thread notices that it should stop.
const STOP_CHECK: Duration = Duration::from_millis(20);

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

thread_local! {
    static WAKER: Waker = Arc::new(Unpark(thread::current())).into();
}

/// Runs a call to its end. The thread sleeps while the call waits for another's work.
#[inline]
pub fn block_on<T>(call: impl Future<Output = T>) -> T {
    block_on_unless(call, || false).expect("nothing stops the call")
}

/// As `block_on`, but gives up once `should_stop` says so.
#[inline]
fn block_on_unless<T>(call: impl Future<Output = T>, should_stop: impl Fn() -> bool) -> Option<T> {
    let mut call = pin!(call);
    while !should_stop() {
        match WAKER.with(|waker| call.as_mut().poll(&mut Context::from_waker(waker))) {
            Poll::Ready(value) => return Some(value),
            Poll::Pending => thread::park_timeout(STOP_CHECK),
        }
    }
    None
}

/// A call that ends sooner would spend longer starting threads than they save.
const WORTH_THREADS: Duration = Duration::from_micros(500);

/// More than any machine has cores. A call sizes its queues by its threads, and starts them all.
pub const MOST_THREADS: usize = 1024;

/// The threads that a call uses unless it is told otherwise.
pub fn one_for_each_core() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// Tasks that have no thread of their own.
pub type TaskQueue = async_executor::Executor<'static>;

/// How calls use threads. No thread outlives its call, so a process may fork between calls.
#[derive(Clone, Default)]
pub struct ThreadPolicy {
    /// How many threads a call uses, the caller's own included. With 0 or 1, none is started.
    pub threads: usize,
    pub should_cancel: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
    /// Tasks that outlast calls. A call polls one of them each time that it polls a job of its own.
    pub background: Arc<TaskQueue>,
}

struct Shared {
    policy: ThreadPolicy,
    jobs: TaskQueue,
    /// Saves looking at `jobs` in a call that spawned nothing, since the first look allocates.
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

/// The threads of one call. Drop this after every value that holds one of the call's jobs.
pub struct CallThreads {
    shared: Arc<Shared>,
    first_job: Option<Instant>,
    others: Option<Vec<JoinHandle<()>>>,
    spares_caller: bool,
}

impl CallThreads {
    pub fn new(policy: ThreadPolicy) -> Self {
        let shared = Shared {
            policy,
            jobs: TaskQueue::new(),
            has_spawned: false.into(),
            has_ended: false.into(),
        };
        Self { shared: Arc::new(shared), first_job: None, others: None, spares_caller: false }
    }

    /// For a caller that has work of its own, such as writing. If the call may use several threads,
    /// it starts all of them, and the caller then runs no more jobs.
    pub fn spare_caller(mut self) -> Self {
        self.spares_caller = self.shared.policy.threads > 1;
        self
    }

    pub fn executor(&self) -> Arc<dyn Executor> {
        self.shared.clone()
    }

    /// Runs `call` and the jobs that it spawns. Gives `None` if it is cancelled.
    pub fn run<T>(&mut self, call: impl Future<Output = T>) -> Option<T> {
        let mut call = pin!(call);
        loop {
            let shared = &*self.shared;
            if self.spares_caller && self.others.as_ref().is_some_and(|others| !others.is_empty()) {
                return block_on_unless(call, || shared.should_stop());
            }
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
                let wanted = usize::from(!self.spares_caller)..shared.policy.threads;
                let others = wanted.map_while(|_| self.start_thread().ok());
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
        // An abandoned job frees its memory, and its reference to this executor, when it is next
        // polled.
        if self.shared.has_spawned.load(Relaxed) {
            while self.shared.jobs.try_tick() {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_waiting_thread_sleeps() {
        let (sender, mut receiver) = futures::channel::oneshot::channel();
        let late = thread::spawn(|| {
            thread::sleep(5 * STOP_CHECK);
            sender.send(7)
        });
        let (started, mut polls) = (std::time::Instant::now(), 0);
        let value = block_on(std::future::poll_fn(|context| {
            polls += 1;
            pin!(&mut receiver).poll(context)
        }));
        assert_eq!((value, late.join().unwrap()), (Ok(7), Ok(())));
        let naps = started.elapsed().as_millis() / STOP_CHECK.as_millis();
        assert!(polls <= 2 * naps + 5, "{polls} polls");
    }
}
