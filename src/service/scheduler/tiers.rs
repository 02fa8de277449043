//! Keeps the jobs of heavy calls, and of heavy callers, out of the way of light ones.
//!
//! A job starts in the runtime's own queue, where each slice waits for a slice of every other
//! job. It moves to a queue of its caller's, chosen by the time that its call has had, once
//! the server is crowded and its call is heavy, or another caller has jobs and its own is heavy.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use futures::future::BoxFuture;
use rungs_core::work::{Permit, Quota};

use super::share::Share;
use super::usage::Usage;

/// More jobs than this for each worker are a crowd. One call never has as many.
const CROWD: usize = 8;

pub struct Tiers {
    /// Its limit is where a crowd begins.
    jobs: Arc<Quota>,
    /// Those that have jobs. One has the workers to itself.
    callers: Arc<Quota>,
}

struct Job {
    work: BoxFuture<'static, ()>,
    share: Arc<Share>,
    usage: Arc<Usage>,
    made: Instant,
    _counted: (Permit, Arc<Permit>),
}

impl Tiers {
    pub fn new(workers: usize) -> Arc<Self> {
        Arc::new(Self { jobs: Quota::new(CROWD * workers), callers: Quota::new(1) })
    }

    /// A task for the runtime's own queue. `usage` is that of the job's call.
    pub fn task(
        self: &Arc<Self>,
        work: BoxFuture<'static, ()>,
        share: Arc<Share>,
        usage: Arc<Usage>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let _counted = (self.jobs.take(), share.attend(&self.callers));
        self.clone().run(Job { work, share, usage, made: Instant::now(), _counted }, None)
    }

    /// The queue of its caller's in which a job belongs, if any.
    fn tier(&self, job: &Job, now: Instant) -> Option<usize> {
        let is_held_to_share = self.callers.is_exceeded() && job.share.usage.tier(now, now) > 0;
        let tier =
            (is_held_to_share || self.jobs.is_exceeded()).then(|| job.usage.tier(job.made, now));
        tier.filter(|&tier| is_held_to_share || tier > 0)
    }

    fn run(self: Arc<Self>, job: Job, tier: Option<usize>) -> impl Future<Output = ()> + Send {
        let mut unfinished = Some(job);
        poll_fn(move |context| {
            let Some(job) = &mut unfinished else { return Poll::Ready(()) };
            let started = Instant::now();
            if let Some(due) = self.tier(job, started).filter(|&due| Some(due) > tier) {
                unfinished.take().into_iter().for_each(|job| self.hand_to(due, job));
                return Poll::Ready(());
            }
            let polled = job.work.as_mut().poll(context);
            let spent = started.elapsed();
            job.usage.add(started, spent);
            job.share.usage.add(started, spent);
            polled
        })
    }

    fn hand_to(self: &Arc<Self>, tier: usize, job: Job) {
        job.share.clone().enqueue(tier, self.clone().run(job, Some(tier)));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;
    use std::time::Duration;

    use rungs_core::work::pause;

    use super::*;

    fn make_heavy(usage: &Usage) {
        usage.add(Instant::now(), Duration::from_secs(4));
    }

    /// Starts a thousand endless jobs of heavy calls, and returns the count of their slices.
    fn start_crowd(tiers: &Arc<Tiers>, share: &Arc<Share>) -> Arc<AtomicUsize> {
        let (slices, usage) = (Arc::new(AtomicUsize::new(0)), Arc::new(Usage::default()));
        [&*usage, &share.usage].into_iter().for_each(make_heavy);
        for slices in std::iter::repeat_n(slices.clone(), 1000) {
            let endless = async move {
                loop {
                    slices.fetch_add(1, Relaxed);
                    slice().await;
                }
            };
            tokio::spawn(tiers.task(Box::pin(endless), share.clone(), usage.clone()));
        }
        slices
    }

    async fn slice() {
        std::thread::sleep(Duration::from_micros(100));
        pause().await;
    }

    #[tokio::test]
    async fn a_light_job_waits_for_few_slices_of_a_heavy_crowd_which_still_goes_on() {
        let (tiers, share) = (Tiers::new(1), Arc::default());
        let slices = start_crowd(&tiers, &share);
        let light = async {
            for _ in 0..10 {
                pause().await;
            }
        };
        tokio::spawn(tiers.task(Box::pin(light), share, Arc::default())).await.unwrap();
        // In one queue it would have waited for 10,000.
        assert!((1..200).contains(&slices.load(Relaxed)));
    }

    #[tokio::test]
    async fn a_caller_with_one_heavy_job_gets_about_the_time_of_one_with_a_thousand() {
        let (tiers, usage) = (Tiers::new(1), Arc::default());
        let slices = start_crowd(&tiers, &Arc::default());
        make_heavy(&usage);
        let heavy = async {
            for _ in 0..500 {
                slice().await;
            }
        };
        tokio::spawn(tiers.task(Box::pin(heavy), Arc::default(), usage)).await.unwrap();
        // Shared by jobs, the crowd would have had 500,000.
        assert!((1..25_000).contains(&slices.load(Relaxed)), "{slices:?}");
    }
}
