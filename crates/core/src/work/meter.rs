//! Makes long calls resumable, and limits the time of a query.
//!
//! The core has no runtime and does no I/O. Its long calls are `async` only so that the compiler
//! writes their state machines: a call pauses after each slice of work, goes on when it is polled
//! again, and stops when it is dropped.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;
use std::time::{Duration, Instant};

/// Work between pauses, about a tenth of a millisecond. One unit is about the
/// cost of looking at one link of a graph.
const SLICE: u64 = 25_000;

/// Counts work, and pauses its caller after each slice.
#[derive(Default)]
pub struct WorkMeter {
    work: u64,
    paused_at: u64,
    /// Pause after every slice, even where finishing first would save memory.
    pub is_strict: bool,
}

impl WorkMeter {
    #[inline]
    pub fn spend(&mut self, work: usize) {
        self.work += work as u64;
    }

    /// All the work spent so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.work - self.paused_at >= SLICE
    }

    /// Spends `work`, then pauses once if the slice is used up.
    #[inline]
    pub async fn pause_if_due(&mut self, work: usize) {
        self.spend(work);
        if self.is_due() {
            self.paused_at = self.work;
            pause().await;
        }
    }
}

/// Gives other calls a turn.
pub async fn pause() {
    let mut has_paused = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_paused, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Runs a query until it has been polled for longer than `limit`, which is then the error.
/// Waiting for a worker, for memory or for a slow reader does not count. Nor does the
/// first slice, so that the usual query never reads the clock.
#[inline]
pub fn within_time<F: Future>(
    limit: Option<Duration>,
    mut query: Pin<&mut F>,
) -> impl Future<Output = Result<F::Output, Duration>> {
    let mut spent: Option<Duration> = None;
    poll_fn(move |context| {
        let started = spent.map(|_| Instant::now());
        if let Poll::Ready(done) = query.as_mut().poll(context) {
            return Poll::Ready(Ok(done));
        }
        let Some(limit) = limit else { return Poll::Pending };
        let spent = spent.get_or_insert_default();
        *spent += started.map_or(Duration::ZERO, |started| started.elapsed());
        if *spent > limit { Poll::Ready(Err(limit)) } else { Poll::Pending }
    })
}
