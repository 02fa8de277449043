//! Runs work without the GIL, and stops it on Ctrl-C or at a timeout.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use pyo3::prelude::*;
use rungs::game::{GameError, Stop, Warn};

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
    stopped_by: Option<PyErr>,
}

thread_local! {
    /// Only a thread that Python called from has a watch. Worker threads never run handlers.
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
    /// On a thread of [`on_own_thread`], whether its caller has stopped waiting.
    static ABANDONED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

impl Watch {
    fn look(&mut self) -> PyResult<()> {
        // A short call gets here only once, so skipping the first look spares it a clock read.
        if !std::mem::replace(&mut self.has_looked, true) {
            return Ok(());
        }
        let now = Instant::now();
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
    let outer = WATCH.replace(Some(Watch::default()));
    let result = py.detach(work);
    WATCH.replace(outer).and_then(|watch| watch.stopped_by).map_or(result, Err)
}

/// Runs work that cannot look for signals often, such as sorting a large list or reading a pipe,
/// and passes on its warnings. Ctrl-C ends the wait at once, and the work's result is dropped.
pub fn on_own_thread<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Warn<'_>) -> Result<T, GameError> + Send + 'static,
) -> PyResult<T> {
    let (abandoned, (working, ended)) = (Arc::<AtomicBool>::default(), mpsc::channel::<()>());
    let thread = thread::Builder::new().name("rungs-loader".into()).spawn({
        let abandoned = abandoned.clone();
        move || {
            let (_dropped_at_the_end, mut warnings) = (working, Vec::new());
            ABANDONED.with(|flag| _ = flag.set(abandoned));
            (work(&mut |warning| warnings.push(warning)), warnings)
        }
    })?;
    let (result, warnings) = py.detach(move || {
        while ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            Python::try_attach(|py| py.check_signals())
                .unwrap_or(Ok(()))
                .inspect_err(|_| abandoned.store(true, Relaxed))?;
        }
        PyResult::Ok(thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    })?;
    errors::pass_on(py, warnings)?;
    result.map_err(errors::of_game)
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
