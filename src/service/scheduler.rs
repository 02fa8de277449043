//! The workers, and whose job they run next.
//!
//! A job starts in the runtime's own queue, where each slice waits for a slice of every other job.
//! A call or a caller is *heavy* once it has lately had more than a little time on the workers. A
//! job moves to one of its caller's queues if the server is crowded and its call is heavy, or if
//! another caller has jobs and its own caller is heavy. The more time its call has had, the later
//! the queue.
//!
//! A caller's queues are run by at most one task for each worker, and the tasks of all callers take
//! turns of equal length. So more jobs bring a caller no more time.

use std::future::poll_fn;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};
use std::task::Poll;
use std::time::{Duration, Instant};

use futures::future::{BoxFuture, select_all};
use parking_lot::Mutex;
use prometheus::Histogram;
use rungs_core::work::{BlockingJob, Permit, Quota, TaskQueue, pause};
use tokio::runtime::{Handle, Runtime};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::limits::IDLE_THREAD_LIFE;
use crate::offload::{blocking, blocking_apart};

/// The most words in each size class of builds, but for the last. Each class has threads of its
/// own, so that no build waits behind one many times its size.
const CLASS_WORDS: &[usize] = &[1 << 12, 1 << 15, 1 << 18];
/// With more jobs than this for each worker, the server is crowded. One call never has as many.
const CROWDED_JOBS: usize = 8;
/// About one slice. A task that runs for several turns at once then skips as many.
const TURN: Duration = Duration::from_micros(100);
const SIZE_CLASSES: usize = CLASS_WORDS.len() + 1;
/// The time on the workers after which a call's jobs move to each further queue. The
/// steps are small, so that a crowd that arrives at once soon leaves the first few.
const QUEUE_MILLISECONDS: &[u64] = &[2, 4, 8, 16, 32, 128];
/// A call's time is forgotten over this many times as long, so a quiet stream stays light.
const FORGETTING: u32 = 1000;
/// A call with a job this old counts as having had `LONG_JOB_TIME`. Otherwise all
/// the calls that waited for one large graph would fill the first queue at once.
const LONG_JOB: Duration = Duration::from_secs(1);
const LONG_JOB_TIME: Duration = Duration::from_millis(64);
const QUEUES: usize = QUEUE_MILLISECONDS.len() + 1;

/// The runtime that only solves, so that I/O and health checks never wait behind solving.
pub struct WorkerRuntime(Option<Runtime>);

impl Drop for WorkerRuntime {
    /// A plain drop would panic within another runtime, and wait for graph builds.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

pub struct Scheduler {
    pub workers: Handle,
    dispatcher: Arc<Dispatcher>,
    builds: [Arc<Semaphore>; SIZE_CLASSES],
    /// For builds that no call waits for.
    background: Arc<Semaphore>,
    queue_seconds: Histogram,
}

impl Scheduler {
    pub fn start(
        workers: usize,
        queue_seconds: Histogram,
    ) -> std::io::Result<(Self, WorkerRuntime)> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(workers)
            .thread_name("rungs-worker")
            .thread_keep_alive(IDLE_THREAD_LIFE)
            // New jobs take turns with paused ones, so a small call waits for a slice or two.
            .global_queue_interval(2)
            .build()?;
        let scheduler = Self {
            workers: runtime.handle().clone(),
            dispatcher: Dispatcher::new(workers),
            builds: std::array::from_fn(|_| Arc::new(Semaphore::new(workers))),
            background: Arc::new(Semaphore::new(workers.div_ceil(2))),
            queue_seconds,
        };
        Ok((scheduler, WorkerRuntime(Some(runtime))))
    }

    /// Runs a job that can pause. `time` is that of its call.
    pub fn spawn(
        &self,
        caller: Arc<CallerQueues>,
        time: Arc<RecentTime>,
        job: BoxFuture<'static, ()>,
    ) {
        let (queued, waits) = (Instant::now(), self.queue_seconds.clone());
        let timed = async move {
            waits.observe(queued.elapsed().as_secs_f64());
            job.await;
        };
        self.workers.spawn(self.dispatcher.task(Box::pin(timed), caller, time));
    }

    pub fn workers(&self) -> usize {
        self.workers.metrics().num_workers()
    }

    /// Runs a job that cannot pause, on this many words. Dropping the future tells it to give up.
    pub fn run_blocking(
        &self,
        caller: Arc<CallerQueues>,
        words: usize,
        job: BlockingJob,
    ) -> impl Future<Output = ()> + Send + use<> {
        let class = CLASS_WORDS.partition_point(|&most| most < words);
        let (turns, threads) = (self.builds[class].clone(), self.workers());
        async move {
            let _callers_turn = caller.build_turns(class, threads).acquire().await;
            run_in_turn(turns, words, job).await;
        }
    }

    /// Starts such a job, which no call waits for.
    pub fn run_in_background(&self, words: usize, job: BlockingJob) {
        // A small build ends soon, so it need not wait behind large ones in the background.
        let turns = if words <= CLASS_WORDS[1] { &self.builds[1] } else { &self.background };
        self.workers.spawn(run_in_turn(turns.clone(), words, job));
    }
}

async fn run_in_turn(turns: Arc<Semaphore>, words: usize, job: BlockingJob) {
    let turn = turns.acquire_owned().await;
    let abandoned = CancellationToken::new();
    let _abandon_on_drop = abandoned.clone().drop_guard();
    let build = move || {
        job(&|| abandoned.is_cancelled());
        drop(turn);
    };
    if words <= CLASS_WORDS[0] { blocking(build).await } else { blocking_apart(build).await }
}

/// Decides which queue each job runs in.
struct Dispatcher {
    /// Exceeded while the server is crowded.
    jobs: Arc<Quota>,
    /// Exceeded while more than one caller has jobs.
    callers: Arc<Quota>,
}

struct Job {
    work: BoxFuture<'static, ()>,
    caller: Arc<CallerQueues>,
    time: Arc<RecentTime>,
    made: Instant,
    _counted: (Permit, Arc<Permit>),
}

impl Dispatcher {
    fn new(workers: usize) -> Arc<Self> {
        Arc::new(Self { jobs: Quota::new(CROWDED_JOBS * workers), callers: Quota::new(1) })
    }

    /// A task for the runtime's own queue. `time` is that of the job's call.
    fn task(
        self: &Arc<Self>,
        work: BoxFuture<'static, ()>,
        caller: Arc<CallerQueues>,
        time: Arc<RecentTime>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let _counted = (self.jobs.take(), caller.count_among(&self.callers));
        self.clone().run(Job { work, caller, time, made: Instant::now(), _counted }, None)
    }

    /// Which of its caller's queues a job belongs in, or `None` for the runtime's own.
    fn queue(&self, job: &Job, now: Instant) -> Option<usize> {
        let is_caller_heavy = self.callers.is_exceeded() && job.caller.time.queue(now, now) > 0;
        let queue =
            (is_caller_heavy || self.jobs.is_exceeded()).then(|| job.time.queue(job.made, now));
        queue.filter(|&queue| is_caller_heavy || queue > 0)
    }

    fn run(self: Arc<Self>, job: Job, queue: Option<usize>) -> impl Future<Output = ()> + Send {
        let mut unfinished = Some(job);
        poll_fn(move |context| {
            let Some(job) = &mut unfinished else { return Poll::Ready(()) };
            let started = Instant::now();
            if let Some(due) = self.queue(job, started).filter(|&due| Some(due) > queue) {
                unfinished.take().into_iter().for_each(|job| self.hand_to(due, job));
                return Poll::Ready(());
            }
            let polled = job.work.as_mut().poll(context);
            let spent = started.elapsed();
            job.time.add(started, spent);
            job.caller.time.add(started, spent);
            polled
        })
    }

    fn hand_to(self: &Arc<Self>, queue: usize, job: Job) {
        job.caller.clone().enqueue(queue, self.clone().run(job, Some(queue)));
    }
}

type Queues = [TaskQueue; QUEUES];

/// One caller's jobs and builds.
#[derive(Default)]
pub struct CallerQueues {
    time: RecentTime,
    /// Each of the caller's jobs holds this, so the caller is counted once while it has any.
    counted: Mutex<Weak<Permit>>,
    runners: Mutex<Runners>,
    builds: OnceLock<[Semaphore; SIZE_CLASSES]>,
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

impl CallerQueues {
    /// Counts the caller among `callers` for as long as a job keeps this.
    fn count_among(&self, callers: &Arc<Quota>) -> Arc<Permit> {
        let mut counted = self.counted.lock();
        counted.upgrade().unwrap_or_else(|| {
            let permit = Arc::new(callers.take());
            *counted = Arc::downgrade(&permit);
            permit
        })
    }

    /// Puts a job in one of the caller's queues, which take turns with each other.
    fn enqueue(&self, number: usize, job: impl Future<Output = ()> + Send + 'static) {
        let (runtime, jobs) = (Handle::current(), self.counted.lock().strong_count());
        let mut runners = self.runners.lock();
        let queues = runners.queues.upgrade().unwrap_or_default();
        runners.queues = Arc::downgrade(&queues);
        if runners.count < jobs.min(runtime.metrics().num_workers()) {
            runners.count += 1;
            runtime
                .spawn(runners.stop.clone().run_until_cancelled_owned(run_queues(queues.clone())));
        }
        queues[number].spawn(job).detach();
    }

    /// Limits the caller's builds in one size class, so that another caller waits behind few.
    fn build_turns(&self, class: usize, threads: usize) -> &Semaphore {
        &self.builds.get_or_init(|| std::array::from_fn(|_| Semaphore::new(threads)))[class]
    }
}

async fn run_queues(queues: Arc<Queues>) {
    let (mut numbers, mut used) = ((0..QUEUES).cycle(), Duration::ZERO);
    loop {
        let started = Instant::now();
        if numbers.by_ref().take(QUEUES).any(|number| queues[number].try_tick()) {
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

/// The time that one call, or one caller, has had on the workers.
pub struct RecentTime {
    /// When all the time so far will have been forgotten.
    forgotten_at: Mutex<Instant>,
    /// All the nanoseconds since `restart`.
    total: AtomicU64,
}

impl Default for RecentTime {
    fn default() -> Self {
        Self { forgotten_at: Mutex::new(Instant::now()), total: AtomicU64::new(0) }
    }
}

impl RecentTime {
    pub fn total(&self) -> Duration {
        Duration::from_nanos(self.total.load(Relaxed))
    }

    /// Sets `total` to zero. The choice of queues is not affected.
    pub fn restart(&self) {
        self.total.store(0, Relaxed);
    }

    fn add(&self, started: Instant, spent: Duration) {
        self.total.fetch_add(spent.as_nanos() as u64, Relaxed);
        let mut forgotten_at = self.forgotten_at.lock();
        *forgotten_at = started.max(*forgotten_at) + spent * FORGETTING;
    }

    /// The number of the queue for a job that was made at `made`.
    fn queue(&self, made: Instant, now: Instant) -> usize {
        let mut forgotten_at = self.forgotten_at.lock();
        if now - made > LONG_JOB {
            *forgotten_at = (now + LONG_JOB_TIME * FORGETTING).max(*forgotten_at);
        }
        let time = forgotten_at.saturating_duration_since(now) / FORGETTING;
        QUEUE_MILLISECONDS.partition_point(|&most| Duration::from_millis(most) < time)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use futures::FutureExt;
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn a_small_build_passes_a_large_one_which_stops_when_it_is_dropped() {
        let waits =
            Histogram::with_opts(prometheus::HistogramOpts::new("waits", "Waits.")).unwrap();
        let (scheduler, _runtime) = Scheduler::start(1, waits).unwrap();
        let (running, mut stopped) = oneshot::channel::<()>();
        let endless = move |should_stop: &dyn Fn() -> bool| {
            while !should_stop() {
                std::thread::sleep(Duration::from_millis(1));
            }
            drop(running);
        };
        let mut large =
            Box::pin(scheduler.run_blocking(Arc::default(), 1 << 20, Box::new(endless)));
        assert!((&mut large).now_or_never().is_none());
        scheduler.run_blocking(Arc::default(), 10_000, Box::new(|_| ())).await;
        assert_eq!(stopped.try_recv(), Err(oneshot::error::TryRecvError::Empty));
        drop(large);
        stopped.await.unwrap_err();
    }

    fn make_heavy(time: &RecentTime) {
        time.add(Instant::now(), Duration::from_secs(4));
    }

    /// Starts a thousand endless jobs of heavy calls, and returns the count of their slices.
    fn start_crowd(dispatcher: &Arc<Dispatcher>, caller: &Arc<CallerQueues>) -> Arc<AtomicUsize> {
        let (slices, time) = (Arc::new(AtomicUsize::new(0)), Arc::new(RecentTime::default()));
        [&*time, &caller.time].into_iter().for_each(make_heavy);
        for slices in std::iter::repeat_n(slices.clone(), 1000) {
            let endless = async move {
                loop {
                    slices.fetch_add(1, Relaxed);
                    slice().await;
                }
            };
            tokio::spawn(dispatcher.task(Box::pin(endless), caller.clone(), time.clone()));
        }
        slices
    }

    async fn slice() {
        std::thread::sleep(Duration::from_micros(100));
        pause().await;
    }

    #[tokio::test]
    async fn a_light_job_waits_for_few_slices_of_a_heavy_crowd_which_still_goes_on() {
        let (dispatcher, caller) = (Dispatcher::new(1), Arc::default());
        let slices = start_crowd(&dispatcher, &caller);
        let light = async {
            for _ in 0..10 {
                pause().await;
            }
        };
        tokio::spawn(dispatcher.task(Box::pin(light), caller, Arc::default())).await.unwrap();
        // In one queue it would have waited for 10,000.
        assert!((1..200).contains(&slices.load(Relaxed)));
    }

    #[tokio::test]
    async fn a_caller_with_one_heavy_job_gets_about_the_time_of_one_with_a_thousand() {
        let (dispatcher, time) = (Dispatcher::new(1), Arc::default());
        let slices = start_crowd(&dispatcher, &Arc::default());
        make_heavy(&time);
        let heavy = async {
            for _ in 0..500 {
                slice().await;
            }
        };
        tokio::spawn(dispatcher.task(Box::pin(heavy), Arc::default(), time)).await.unwrap();
        // Shared by jobs, the crowd would have had 500,000.
        assert!((1..25_000).contains(&slices.load(Relaxed)), "{slices:?}");
    }

    #[test]
    fn a_long_wait_makes_a_call_heavy_until_it_is_forgotten() {
        let (time, start) = (RecentTime::default(), Instant::now());
        let [soon, later] = [2, 70].map(|seconds| start + Duration::from_secs(seconds));
        let jobs = [(start, start), (start, soon), (soon, soon), (later, later)];
        assert_eq!(jobs.map(|(made, now)| time.queue(made, now)), [0, 5, 5, 0]);
    }
}
