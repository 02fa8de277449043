//! Tells a running job whether its results are the next that its call will take.
//!
//! Only that job has to run for the call to go on. So when memory is short, the
//! later jobs wait, and a call needs no more with many workers than with one.

use std::cell::RefCell;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Waker};

use foldhash::HashMap;
use parking_lot::Mutex;

/// The jobs of one call, numbered in the order in which their results are taken.
#[derive(Default)]
pub struct JobOrder(Mutex<Progress>);

#[derive(Default)]
struct Progress {
    spawned: u64,
    taken: u64,
    waiting: HashMap<u64, Waker>,
}

/// A job's order, and its number there.
type Turn = Option<(Arc<JobOrder>, u64)>;

thread_local! {
    /// The turn of the job that this thread is polling.
    static CURRENT: RefCell<Turn> = const { RefCell::new(None) };
}

/// Makes a turn the current one until this is dropped, which a panic does too.
struct Polling<'t>(&'t mut Turn);

impl<'t> Polling<'t> {
    fn begin(turn: &'t mut Turn) -> Self {
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, turn));
        Self(turn)
    }
}

impl Drop for Polling<'_> {
    fn drop(&mut self) {
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, self.0));
    }
}

impl JobOrder {
    /// Gives a job the next number.
    pub fn add<F: Future>(
        self: &Arc<Self>,
        job: F,
    ) -> impl Future<Output = F::Output> + Unpin + use<F> {
        let mut progress = self.0.lock();
        let (mut job, mut turn) = (Box::pin(job), Some((self.clone(), progress.spawned)));
        progress.spawned += 1;
        poll_fn(move |context| {
            let _polling = Polling::begin(&mut turn);
            job.as_mut().poll(context)
        })
    }

    /// Records that the earliest job's results have all been taken.
    pub fn advance(&self) {
        let mut progress = self.0.lock();
        progress.taken += 1;
        let waiting = std::mem::take(&mut progress.waiting);
        drop(progress);
        waiting.into_values().for_each(Waker::wake);
    }
}

/// Whether no job is ahead of the running one. If one is, `waker` is woken when
/// the earliest has been taken. Work outside any order is always first.
pub fn is_first(waker: Option<&Waker>) -> bool {
    CURRENT.with_borrow(|turn| {
        let Some((order, number)) = turn else { return true };
        let mut progress = order.0.lock();
        let is_first = progress.taken >= *number;
        if let Some(waker) = waker.filter(|_| !is_first) {
            progress.waiting.insert(*number, waker.clone());
        }
        is_first
    })
}

/// Waits until the running job is first, or `may_go_on` says so. That is asked
/// again whenever an earlier job has been taken, and has freed its memory.
pub async fn until_first_or(mut may_go_on: impl FnMut() -> bool) {
    poll_fn(|context| match may_go_on() || is_first(Some(context.waker())) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await;
}
