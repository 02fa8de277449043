//! Carries one call through failures, from replica to replica, so that each result arrives once.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryFutureExt, TryStreamExt, future};
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at, sleep_until, timeout};
use tonic::{Code, Response, Status, Streaming};

use super::error::{ClientError, ended_early, is_broken, least_pause, root_cause};
use super::link::Link;
use super::placement::Placement;
use super::replica::Claim;
use super::silence::{Silence, TICK};

/// Behind a balancer, another replica can usually answer at once.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Why one try at a call ended early.
pub enum Failure {
    Call(Status),
    /// The replica has given no sign of life for this long.
    Frozen(Duration),
    /// No retry can help.
    Final(ClientError),
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self::Call(status)
    }
}

impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Self {
        Self::Final(error)
    }
}

pub type Messages<M> = BoxStream<'static, Result<M, Status>>;

/// The messages of a streamed reply.
pub fn messages<M: Send + 'static>(
    reply: impl Future<Output = Result<Response<Streaming<M>>, Status>> + Send + 'static,
) -> Messages<M> {
    reply.map_ok(Response::into_inner).try_flatten_stream().boxed()
}

/// A call that knows what it has received, and so can ask for the rest.
pub trait Resumable: Clone + Send + 'static {
    type Message: Send + 'static;
    type Item: Send;

    /// Begins a try, which sends nothing until it is polled.
    fn start(&mut self, link: Link, dictionary: String) -> Messages<Self::Message>;

    /// Records a message of the latest try, pins the job to its dictionary, and gives what is new in it.
    fn enter(
        &mut self,
        message: Self::Message,
        placement: &Placement,
    ) -> Result<Option<Self::Item>, Failure>;

    /// Records that the try ended well, though something was owed.
    fn enter_end(&mut self) -> Result<(), Status> {
        Err(ended_early())
    }

    fn is_owed(&self) -> bool;

    /// Whether more may yet be asked on the same stream.
    fn is_open(&self) -> bool {
        false
    }
}

struct Try<C: Resumable> {
    messages: Messages<C::Message>,
    claim: Claim,
    has_uploaded: bool,
}

impl<C: Resumable> Try<C> {
    fn start(call: &mut C, claim: Claim, placement: &Placement) -> Self {
        let mut messages = call.start(placement.link(&claim.replica), placement.dictionary());
        let upload = placement.pending_upload(&claim.replica);
        let has_uploaded = upload.is_some();
        if let Some(upload) = upload {
            messages = upload.map_ok(|()| messages).try_flatten_stream().boxed();
        }
        Self { messages, claim, has_uploaded }
    }

    async fn step(
        &mut self,
        call: &mut C,
        placement: &Placement,
    ) -> Result<Option<C::Item>, Failure> {
        let Some(message) = self.messages.try_next().await? else {
            call.enter_end()?;
            self.messages = stream::empty().boxed();
            return Ok(None);
        };
        self.claim.note_message();
        call.enter(message, placement)
    }
}

/// A call, with the try that is running it now.
pub struct Resuming<C: Resumable> {
    placement: Arc<Placement>,
    call: C,
    current: Option<Try<C>>,
    /// Races a current try that has been silent for long, from the same point.
    second: Option<(Try<C>, C)>,
    silence: Silence,
    ticks: Interval,
    outage: Option<Outage>,
    paused_until: Option<Instant>,
}

impl<C: Resumable> Resuming<C> {
    pub fn new(placement: Arc<Placement>, call: C) -> Self {
        let mut ticks = interval_at(Instant::now() + TICK, TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (current, second, silence, outage, paused_until) = Default::default();
        Self { placement, call, current, second, silence, ticks, outage, paused_until }
    }

    pub fn call(&self) -> &C {
        &self.call
    }

    /// Changes what is asked, in each try.
    pub fn update(&mut self, change: impl Fn(&mut C)) {
        change(&mut self.call);
        self.second.iter_mut().for_each(|(_, call)| change(call));
    }

    /// Whether `next` has anything to wait for.
    pub fn is_active(&self) -> bool {
        self.call.is_owed() || self.current.is_some()
    }

    pub fn into_stream(self) -> BoxStream<'static, Result<C::Item, ClientError>> {
        stream::try_unfold(
            self,
            |mut run| async move { Ok(run.next().await?.map(|item| (item, run))) },
        )
        .boxed()
    }

    /// Gives `None` once nothing is owed and the stream is over. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Option<C::Item>, ClientError> {
        while self.call.is_owed() {
            match self.advance().await {
                Ok(None) => {}
                Ok(item) => {
                    self.outage = None;
                    self.placement.note_progress();
                    return Ok(item);
                }
                Err(stop) => self.recover(stop)?,
            }
        }
        // Leaving before the end would count as cancelling. However it ends, nothing is lost.
        if let Some(Try { messages, .. }) = &mut self.current {
            if self.call.is_open() {
                messages.next().await;
            } else {
                let _ = timeout(TICK, messages.next()).await;
            }
        }
        self.current = None;
        Ok(None)
    }

    /// Waits for a message of either try, or for a tick.
    async fn advance(&mut self) -> Result<Option<C::Item>, Failure> {
        if let Some(end) = self.paused_until {
            sleep_until(end).await;
            self.paused_until = None;
        }
        let current = match &mut self.current {
            Some(current) => current,
            none => {
                none.insert(Try::start(&mut self.call, self.placement.choose()?, &self.placement))
            }
        };
        let second = async {
            match &mut self.second {
                Some((second, call)) => second.step(call, &self.placement).await,
                None => future::pending().await,
            }
        };
        tokio::select! {
            biased;
            step = current.step(&mut self.call, &self.placement) => {
                (self.second, self.silence) = Default::default();
                step
            }
            step = second => self.judge_second(step),
            _ = self.ticks.tick() => self.tick().map(|()| None),
        }
    }

    /// The second try takes over if it gets further than the first.
    fn judge_second(
        &mut self,
        step: Result<Option<C::Item>, Failure>,
    ) -> Result<Option<C::Item>, Failure> {
        let Some((second, call)) = self.second.take() else { return step };
        match &step {
            Ok(None) if call.is_owed() => self.second = Some((second, call)),
            Err(Failure::Call(status)) if least_pause(status).is_some() => return Ok(None),
            _ => (self.current, self.call, self.silence) = (Some(second), call, Silence::default()),
        }
        step
    }

    fn tick(&mut self) -> Result<(), Failure> {
        let (client, Some(current)) = (&self.placement.client, &self.current) else {
            return Ok(());
        };
        let replica = &current.claim.replica;
        client.replicas.look_for_more();
        self.silence.tick(replica);
        // If another try has found this replica frozen, there is no need to wait as long again.
        let is_known = replica.is_frozen()
            && self.silence.is_notable()
            && (self.placement.ready_count() > 0
                || self.outage.as_ref().is_some_and(|outage| outage.time_left().is_zero()));
        if is_known || self.silence.means_frozen(client.retry_for, client.replicas.are_several()) {
            return Err(Failure::Frozen(self.silence.of_replica));
        }
        if !self.silence.wants_second_try(client.retry_for) {
            self.second = None;
        } else if self.second.is_none() {
            let mut call = self.call.clone();
            self.second = Some((Try::start(&mut call, replica.claim(), &self.placement), call));
        }
        Ok(())
    }

    /// Prepares the next try, or says why there is to be none.
    fn recover(&mut self, stop: Failure) -> Result<(), ClientError> {
        let (status, frozen_for) = match stop {
            Failure::Call(status) => (status, None),
            Failure::Frozen(time) => (Status::unavailable("it has stopped answering"), Some(time)),
            Failure::Final(error) => return Err(error),
        };
        (self.second, self.silence) = Default::default();
        let Try { claim, has_uploaded, .. } = self.current.take().expect("only a try can fail");
        let (placement, client, replica) =
            (&self.placement, &self.placement.client, &claim.replica);
        let is_late = |deadline| {
            Instant::now() >= Instant::from_std(deadline) || status.code() == Code::DeadlineExceeded
        };
        if client.settings.deadline.is_some_and(is_late) {
            return Err(ClientError::Timeout);
        }
        let Some(least) = least_pause(&status) else {
            return placement.note_refusal(replica, status, has_uploaded);
        };
        claim.note_failure(frozen_for.is_some());
        placement.note_failure(replica);
        if let Some(refusal) =
            placement.refusal_at_start().filter(|_| frozen_for.is_some() || is_broken(&status))
        {
            return Err(refusal);
        }

        let (cause, retry_for) = (root_cause(&status), client.retry_for);
        let outage = self
            .outage
            .get_or_insert_with(|| Outage::new(frozen_for.unwrap_or_default(), retry_for));
        let has_other = !replica.is_up() && placement.ready_count() > 0;
        outage.failures += 1;
        // A freeze, or long work that was cut short, may use up the time. Each replica still gets its turn.
        let has_turn = has_other && outage.failures < client.replicas.all().len();
        if retry_for.is_zero() || outage.time_left().is_zero() && !has_turn {
            let address = client.replicas.label.clone();
            return Err(ClientError::GaveUp { address, waited: retry_for, cause });
        }
        if outage.failures == 1 && replica.take_report() {
            let plan = match has_other {
                true => "on another replica".to_owned(),
                false => format!("for up to {}", humantime::format_duration(retry_for)),
            };
            (client.on_outage)(&format!("{}: {cause}; retrying {plan}", replica.label));
        }
        let pause = if has_other { Duration::ZERO } else { outage.next_pause(least) };
        self.paused_until = Some(Instant::now() + pause);
        Ok(())
    }
}

/// The time since a call failed, while nothing new has arrived.
struct Outage {
    began: Instant,
    limit: Duration,
    pause: Duration,
    /// The tries that have failed in it.
    failures: usize,
}

impl Outage {
    /// One that has lasted for `so_far` already.
    fn new(so_far: Duration, limit: Duration) -> Self {
        Self {
            began: Instant::now(),
            limit: limit.saturating_sub(so_far),
            pause: FIRST_PAUSE,
            failures: 0,
        }
    }

    fn time_left(&self) -> Duration {
        self.limit.saturating_sub(self.began.elapsed())
    }

    fn next_pause(&mut self, least: Duration) -> Duration {
        // Callers that lost the same replica should not all come back at once.
        let jitter = 0.5 + (RandomState::new().hash_one(()) % 512) as f64 / 1024.0;
        let pause = self.pause.mul_f64(jitter).max(least).min(self.time_left());
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        pause
    }
}
