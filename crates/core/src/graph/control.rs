//! What one build of a graph may use: memory, threads and time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use crate::work::Lease;

const ITEMS_PER_CHECK: usize = 1 << 14;
const STOP_CHECK: Duration = Duration::from_millis(20);

/// Asked often, with the further bytes of sets and links that the build is
/// about to allocate. `None` tells it to give up.
pub(super) type GoOn<'a> = &'a dyn Fn(usize) -> Option<()>;

/// A part of a build that needs no other to end first.
pub(super) type Task<'a> = Box<dyn FnOnce(GoOn<'_>) -> Option<()> + Send + 'a>;

/// Does `each` for every item, unless it is told to give up.
#[inline]
pub(super) fn for_each<T>(
    items: impl IntoIterator<Item = T>,
    go_on: GoOn<'_>,
    mut each: impl FnMut(T),
) -> Option<()> {
    for (done, item) in items.into_iter().enumerate() {
        if done % ITEMS_PER_CHECK == 0 {
            go_on(0)?;
        }
        each(item);
    }
    Some(())
}

/// The memory of a build, which its threads share.
pub(super) struct BuildMemory {
    held: Mutex<Lease>,
    fixed_bytes: usize,
    link_bytes: AtomicUsize,
}

impl BuildMemory {
    pub fn new(held: Lease, fixed_bytes: usize) -> Self {
        Self { held: Mutex::new(held), fixed_bytes, link_bytes: 0.into() }
    }

    fn take(&self, bytes: usize) -> bool {
        bytes == 0 || {
            let links = self.link_bytes.fetch_add(bytes, Relaxed) + bytes;
            self.held.lock().try_cover(self.fixed_bytes + links)
        }
    }

    /// The lease, and the bytes of sets and links that were asked for.
    pub fn finish(self) -> (Lease, usize) {
        (self.held.into_inner(), self.link_bytes.into_inner())
    }
}

pub(super) struct Control<'a> {
    pub memory: &'a BuildMemory,
    pub threads: usize,
    /// This may be a caller's own function, so only the thread that began the build calls it.
    pub should_stop: &'a dyn Fn() -> bool,
}

impl Control<'_> {
    pub fn go_on(&self, bytes: usize) -> Option<()> {
        (self.memory.take(bytes) && !(self.should_stop)()).then_some(())
    }

    /// Runs the tasks side by side, starting them in order.
    pub fn run_all(&self, tasks: Vec<Task<'_>>) -> Option<()> {
        let threads = self.threads.min(tasks.len());
        let (tasks, has_failed) = (Mutex::new(tasks.into_iter()), AtomicBool::new(false));
        let work = |go_on: GoOn<'_>| {
            let is_done = std::iter::from_fn(|| tasks.lock().next())
                .all(|task| go_on(0).and_then(|()| task(go_on)).is_some());
            has_failed.fetch_or(!is_done, Relaxed);
        };
        if threads > 1 {
            let memory = self.memory;
            let go_on = |bytes| (memory.take(bytes) && !has_failed.load(Relaxed)).then_some(());
            let (working, all_ended) = mpsc::channel::<()>();
            thread::scope(|scope| {
                for working in vec![working; threads] {
                    let (work, go_on) = (&work, &go_on);
                    let thread = thread::Builder::new().name("rungs-build".into());
                    // A thread that cannot start leaves its tasks to the others, or to this one.
                    let _ = thread.spawn_scoped(scope, move || (work(go_on), drop(working)));
                }
                while all_ended.recv_timeout(STOP_CHECK) == Err(RecvTimeoutError::Timeout) {
                    has_failed.fetch_or((self.should_stop)(), Relaxed);
                }
            });
        }
        if !has_failed.load(Relaxed) {
            work(&|bytes| self.go_on(bytes));
        }
        (!has_failed.into_inner()).then_some(())
    }
}
