//! Runs work without the GIL, and stops it on Ctrl-C or at a timeout.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{panic, thread};

use pyo3::prelude::*;
use rungs::game::{GameError, Stop, Warn, Warning};

use crate::errors;

/// Looking for signals takes the GIL, for which a busy thread can make us wait 5 ms.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// A loop that holds the GIL looks for signals once in this many turns.
const TURNS_BETWEEN_LOOKS: usize = 4096;

/// A call that a signal handler makes can be interrupted in turn, but only to this depth, since
/// each depth needs an engine of its own.
const MOST_PAUSED_CALLS: usize = 2;

/// Calls that are paused while a signal handler runs inside them. Changed only under the GIL.
static PAUSED_CALLS: AtomicUsize = AtomicUsize::new(0);

/// A paused call may hold a lock, such as a graph's build, that a new call must not wait for.
#[inline]
pub fn paused_calls(_holds_gil: Python<'_>) -> usize {
    PAUSED_CALLS.load(Relaxed)
}

fn run_signal_handlers(py: Python<'_>) -> PyResult<()> {
    if paused_calls(py) >= MOST_PAUSED_CALLS {
        return Ok(());
    }
    PAUSED_CALLS.fetch_add(1, Relaxed);
    let result = py.check_signals();
    PAUSED_CALLS.fetch_sub(1, Relaxed);
    result
}

#[derive(Default)]
struct Watch {
    has_looked: bool,
    next_look: Option<Instant>,
    deadline: Option<Instant>,
    stopped_by: Option<PyErr>,
}

thread_local! {
    /// Only a thread that Python called from has a watch. Worker threads never run handlers.
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
    /// On an [`OwnThread`], whether its caller has stopped waiting.
    static ABANDONED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

impl Watch {
    fn look(&mut self) -> PyResult<()> {
        // A short call gets here only once, so skipping the first look spares it a clock read.
        if !std::mem::replace(&mut self.has_looked, true) {
            return Ok(());
        }
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(errors::of_game(GameError::Timeout));
        }
        if now < *self.next_look.get_or_insert(now + SIGNAL_INTERVAL) {
            return Ok(());
        }
        self.next_look = None;
        Python::try_attach(run_signal_handlers).unwrap_or(Ok(()))
    }
}

/// Ends a game's calls once a signal handler raises, or once `timeout` has passed from now.
pub fn stop_after(timeout: Option<Duration>) -> Stop {
    Stop {
        deadline: timeout.map(|timeout| Instant::now() + timeout),
        should_cancel: Some(should_stop),
    }
}

/// Whether the work on this thread should give up.
pub fn should_stop() -> bool {
    // The watch is taken out of its cell, since a signal handler may make a call of its own.
    let Some(mut watch) = WATCH.take() else {
        return ABANDONED.with(|flag| flag.get().is_some_and(|flag| flag.load(Relaxed)));
    };
    watch.stopped_by = watch.stopped_by.take().or_else(|| watch.look().err());
    let is_stopped = watch.stopped_by.is_some();
    WATCH.set(Some(watch));
    is_stopped
}

/// Releases the GIL for `work`. If that is told to stop, the reason replaces its result.
pub fn watching<T: Send>(py: Python<'_>, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    watching_until(py, None, work)
}

/// The same, for work that has no deadline of its own.
#[inline]
pub fn watching_until<T: Send>(
    py: Python<'_>,
    deadline: Option<Instant>,
    work: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    let outer = WATCH.replace(Some(Watch { deadline, ..Watch::default() }));
    let result = py.detach(work);
    WATCH.replace(outer).and_then(|watch| watch.stopped_by).map_or(result, Err)
}

/// Work that cannot look for signals often, such as sorting a large list or reading a pipe. Ctrl-C
/// ends the wait for it at once. Dropping this tells the work to stop, and does not wait for that.
pub struct OwnThread<T> {
    thread: Option<JoinHandle<Result<T, GameError>>>,
    sent: Receiver<Sent<T>>,
    abandoned: Arc<AtomicBool>,
}

enum Sent<T> {
    Warning(Warning),
    Part(T),
}

impl<T: Send + 'static> OwnThread<T> {
    /// `work` may hand over parts ahead of the one that it returns. It then waits for each to be
    /// taken.
    pub fn start(
        work: impl FnOnce(Warn<'_>, &dyn Fn(T)) -> Result<T, GameError> + Send + 'static,
    ) -> PyResult<Self> {
        let (abandoned, (sender, sent)) = (Arc::<AtomicBool>::default(), mpsc::sync_channel(0));
        let thread = thread::Builder::new().name("rungs-loader".into()).spawn({
            let abandoned = abandoned.clone();
            move || {
                ABANDONED.with(|flag| _ = flag.set(abandoned));
                let send = |item| _ = sender.send(item);
                work(&mut |warning| send(Sent::Warning(warning)), &|part| send(Sent::Part(part)))
            }
        })?;
        Ok(Self { thread: Some(thread), sent, abandoned })
    }

    /// Waits for the next part, and passes on the warnings that came before it.
    pub fn next(&mut self, py: Python<'_>) -> PyResult<T> {
        let (Self { thread, sent, .. }, mut warnings) = (self, Vec::new());
        let gathered = &mut warnings;
        let part = py.detach(move || {
            loop {
                match sent.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(Sent::Warning(warning)) => gathered.push(warning),
                    Ok(Sent::Part(part)) => return PyResult::Ok(Ok(part)),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))?;
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        let last = thread.take().expect("no part follows the last").join();
                        return Ok(last.unwrap_or_else(|panic| panic::resume_unwind(panic)));
                    }
                }
            }
        })?;
        errors::pass_on(py, warnings)?;
        part.map_err(errors::of_game)
    }
}

impl<T> Drop for OwnThread<T> {
    fn drop(&mut self) {
        self.abandoned.store(true, Relaxed);
    }
}

/// Runs such work that has only one result.
pub fn on_own_thread<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Warn<'_>) -> Result<T, GameError> + Send + 'static,
) -> PyResult<T> {
    OwnThread::start(|warn, _| work(warn))?.next(py)
}

/// Looks for signals in a loop that holds the GIL, where Python itself would not look.
#[inline]
pub fn look_now_and_then(py: Python<'_>, turn: usize) -> PyResult<()> {
    if (turn + 1).is_multiple_of(TURNS_BETWEEN_LOOKS) { py.check_signals() } else { Ok(()) }
}

/// Ends this thread's work with an exception that a callback met, which may be Ctrl-C's.
pub fn stop_with(py: Python<'_>, error: PyErr) {
    match WATCH.take() {
        Some(watch) => WATCH.set(Some(Watch { stopped_by: Some(error), ..watch })),
        None => error.write_unraisable(py, None),
    }
}
