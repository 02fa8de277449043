//! Runs resumable calls on a plain thread.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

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

/// The same, but gives up once `should_stop` says so.
#[inline]
pub fn block_on_unless<T>(
    call: impl Future<Output = T>,
    should_stop: impl Fn() -> bool,
) -> Option<T> {
    let mut call = pin!(call);
    while !should_stop() {
        match WAKER.with(|waker| call.as_mut().poll(&mut Context::from_waker(waker))) {
            Poll::Ready(value) => return Some(value),
            Poll::Pending => thread::park_timeout(STOP_CHECK),
        }
    }
    None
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
