//! Runs work without the GIL, and stops it on Ctrl-C or at a timeout.

use std::cell::Cell;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyTimeoutError;
use pyo3::prelude::*;

/// Looking for signals takes the GIL, for which a busy thread can make us wait 5 ms.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// A loop that holds the GIL looks for signals once in this many turns.
const TURNS_BETWEEN_LOOKS: usize = 4096;

#[derive(Default)]
struct Watch {
    deadline: Option<Instant>,
    has_looked: bool,
    next_look: Option<Instant>,
    stopped_by: Option<PyErr>,
}

thread_local! {
    /// Only a calling thread has one, since Python runs signal handlers on no thread of ours.
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

impl Watch {
    fn look(&mut self) -> PyResult<()> {
        // A short call looks only once, and need not read the clock for that.
        if !std::mem::replace(&mut self.has_looked, true) && self.deadline.is_none() {
            return Ok(());
        }
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(PyTimeoutError::new_err("the deadline has passed"));
        }
        if now < *self.next_look.get_or_insert(now + SIGNAL_INTERVAL) {
            return Ok(());
        }
        self.next_look = None;
        Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))
    }
}

/// Whether the work that [`watching`] runs on this thread should give up.
pub fn should_stop() -> bool {
    // Taken out, since a signal handler may make a call of its own.
    let Some(mut watch) = WATCH.take() else { return false };
    watch.stopped_by = watch.stopped_by.take().or_else(|| watch.look().err());
    let is_stopped = watch.stopped_by.is_some();
    WATCH.set(Some(watch));
    is_stopped
}

/// Releases the GIL for `work`. If that is told to stop, the reason replaces its result.
pub fn watching<T: Send>(
    py: Python<'_>,
    deadline: Option<Instant>,
    work: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    let outer = WATCH.replace(Some(Watch { deadline, ..Watch::default() }));
    let result = py.detach(work);
    WATCH.replace(outer).and_then(|watch| watch.stopped_by).map_or(result, Err)
}

/// For loops that hold the GIL, in which Python itself would not look.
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
