//! Ends a query that has had too much time on the workers.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;
use std::time::{Duration, Instant};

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
