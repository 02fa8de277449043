//! One caller's share of the workers.
//!
//! A caller's queued jobs are run by at most one task for each worker, and the tasks of all
//! callers take turns of equal length. So more jobs bring a caller no more time.

use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use futures::future::select_all;
use parking_lot::Mutex;
use rungs_core::work::{Permit, Quota, TaskQueue, pause};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::usage::{TIERS, Usage};

/// About one slice. A task that has run for longer sits out as many turns.
const TURN: Duration = Duration::from_micros(100);
/// The kinds of build that have threads of their own.
pub const LANES: usize = 4;

type Queues = [TaskQueue; TIERS];

#[derive(Default)]
pub struct Share {
    pub(super) usage: Usage,
    /// Each of its jobs holds this, so the caller counts once while it has any.
    presence: Mutex<Weak<Permit>>,
    runners: Mutex<Runners>,
    lanes: OnceLock<[Semaphore; LANES]>,
}

#[derive(Default)]
struct Runners {
    /// Owned by the tasks that run them, so that their jobs are dropped with the runtime.
    queues: Weak<Queues>,
    count: usize,
    stop: CancellationToken,
}

impl Drop for Runners {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

impl Share {
    /// Counts the caller among `callers` for as long as a job keeps this.
    pub(super) fn attend(&self, callers: &Arc<Quota>) -> Arc<Permit> {
        let mut presence = self.presence.lock();
        presence.upgrade().unwrap_or_else(|| {
            let permit = Arc::new(callers.take());
            *presence = Arc::downgrade(&permit);
            permit
        })
    }

    /// Puts a job in one of the caller's queues, which take turns with each other.
    pub(super) fn enqueue(&self, tier: usize, job: impl Future<Output = ()> + Send + 'static) {
        let (runtime, jobs) = (Handle::current(), self.presence.lock().strong_count());
        let mut runners = self.runners.lock();
        let queues = runners.queues.upgrade().unwrap_or_default();
        runners.queues = Arc::downgrade(&queues);
        if runners.count < jobs.min(runtime.metrics().num_workers()) {
            runners.count += 1;
            runtime.spawn(runners.stop.clone().run_until_cancelled_owned(run(queues.clone())));
        }
        queues[tier].spawn(job).detach();
    }

    /// Limits the caller's builds in one lane's queue, so that another's waits behind few of them.
    pub(super) fn lane(&self, lane: usize, threads: usize) -> &Semaphore {
        &self.lanes.get_or_init(|| std::array::from_fn(|_| Semaphore::new(threads)))[lane]
    }
}

async fn run(queues: Arc<Queues>) {
    let (mut tiers, mut used) = ((0..TIERS).cycle(), Duration::ZERO);
    loop {
        let started = Instant::now();
        if tiers.by_ref().take(TIERS).any(|tier| queues[tier].try_tick()) {
            used += started.elapsed();
        } else {
            // The slice that ends this wait cannot be timed apart from it.
            select_all(queues.iter().map(|queue| Box::pin(queue.tick()))).await;
            used = TURN;
        }
        while used >= TURN {
            used -= TURN;
            pause().await;
        }
    }
}
