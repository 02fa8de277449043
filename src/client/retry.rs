//! Which failures are worth another try, and for how long.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::error::{ClientError, is_broken};

/// Behind a balancer, another replica can usually answer at once.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Why one try at a call ended early.
pub enum Stop {
    Call(Status),
    /// The replica has given no sign of life for this long.
    Frozen(Duration),
    /// No retry can help.
    Final(ClientError),
}

impl From<Status> for Stop {
    fn from(status: Status) -> Self {
        Self::Call(status)
    }
}

impl From<ClientError> for Stop {
    fn from(error: ClientError) -> Self {
        Self::Final(error)
    }
}

/// For a stream that ends well but too soon, as one that a proxy cuts may.
pub fn ended_early() -> Status {
    Status::unavailable("the stream ended before its last message")
}

/// Whether the server could not take the call, or was lost during it.
pub fn is_outage(status: &Status) -> bool {
    match status.code() {
        _ if is_broken(status) => true,
        Code::Unavailable => true,
        // rungs gives every error a reason, so these are a proxy's words for a lost replica.
        Code::Internal | Code::Cancelled | Code::Unknown => {
            status.get_details_error_info().is_none()
        }
        _ => false,
    }
}

/// The least pause before a retry, or `None` if a retry cannot help.
pub fn least_pause(status: &Status) -> Option<Duration> {
    let asked = status.get_details_retry_info().map(|info| info.retry_delay.unwrap_or_default());
    if is_outage(status) {
        Some(asked.unwrap_or_default())
    } else {
        asked.filter(|_| status.code() == Code::ResourceExhausted)
    }
}

/// The time since a call failed, while nothing new has arrived.
pub struct Outage {
    began: Instant,
    limit: Duration,
    pause: Duration,
    /// The tries that have failed in it.
    pub failures: usize,
}

impl Outage {
    /// One that has lasted for `so_far` already.
    pub fn new(so_far: Duration, limit: Duration) -> Self {
        Self {
            began: Instant::now(),
            limit: limit.saturating_sub(so_far),
            pause: FIRST_PAUSE,
            failures: 0,
        }
    }

    pub fn time_left(&self) -> Duration {
        self.limit.saturating_sub(self.began.elapsed())
    }

    pub fn next_pause(&mut self, least: Duration) -> Duration {
        // Callers that lost the same replica should not all come back at once.
        let jitter = 0.5 + (RandomState::new().hash_one(()) % 512) as f64 / 1024.0;
        let pause = self.pause.mul_f64(jitter).max(least).min(self.time_left());
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        pause
    }
}
