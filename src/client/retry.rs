//! Which failures are worth another try, and for how long.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use tokio::time::sleep;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::calls::Client;
use super::error::{ClientError, is_broken, root_cause};

/// Behind a balancer, another replica can usually answer at once.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Why one try at a streamed call ended early.
pub enum Stop<E> {
    Call(Status),
    /// Not the call's fault, so no retry can help.
    Caller(E),
}

impl<E> From<Status> for Stop<E> {
    fn from(status: Status) -> Self {
        Self::Call(status)
    }
}

/// For a stream that ends well but too soon, as one that a proxy cuts may.
pub fn ended_early() -> Status {
    Status::unavailable("the stream ended before its last message")
}

/// The least pause before a retry, or `None` if a retry cannot help.
fn least_pause(status: &Status) -> Option<Duration> {
    let asked = status.get_details_retry_info().map(|info| info.retry_delay.unwrap_or_default());
    match status.code() {
        _ if is_broken(status) => Some(Duration::ZERO),
        Code::Unavailable => Some(asked.unwrap_or_default()),
        Code::ResourceExhausted => asked,
        _ => None,
    }
}

/// Paces the retries of one call.
pub struct Retry<'a> {
    client: &'a Client,
    failing_since: Option<Instant>,
    pause: Duration,
}

impl<'a> Retry<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self { client, failing_since: None, pause: FIRST_PAUSE }
    }

    /// Something new has arrived, so any outage is over.
    pub fn progressed(&mut self) {
        *self = Self::new(self.client);
    }

    /// Waits until the next try is due, or says why there is to be none.
    pub async fn after<E: From<ClientError>>(&mut self, stop: Stop<E>) -> Result<(), E> {
        match stop {
            Stop::Call(status) => Ok(self.wait(status).await?),
            Stop::Caller(error) => Err(error),
        }
    }

    async fn wait(&mut self, status: Status) -> Result<(), ClientError> {
        let Client { ref address, deadline, retry_for, on_outage, .. } = *self.client;
        let now = Instant::now();
        if deadline.is_some_and(|at| now >= at || status.code() == Code::DeadlineExceeded) {
            return Err(ClientError::Timeout);
        }
        let Some(least) = least_pause(&status) else { return Err(ClientError::refused(&status)) };
        let cause = root_cause(&status);
        let is_new = self.failing_since.is_none();
        let left = retry_for.saturating_sub(now - *self.failing_since.get_or_insert(now));
        if left.is_zero() {
            let (address, waited) = (address.clone(), retry_for);
            return Err(ClientError::GaveUp { address, waited, cause });
        }
        if is_new {
            let limit = humantime::format_duration(retry_for);
            on_outage(&format!("{address}: {cause}; retrying for up to {limit}"));
        }
        // Callers that lost the same replica should not all come back at once.
        let jitter = 0.5 + (RandomState::new().hash_one(()) % 512) as f64 / 1024.0;
        sleep(self.pause.mul_f64(jitter).max(least).min(left)).await;
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        Ok(())
    }
}

impl Client {
    /// Repeats a call that is safe to repeat from its start.
    pub(super) async fn retrying<T, F: Future<Output = Result<T, Status>>>(
        &self,
        mut call: impl FnMut() -> F,
    ) -> Result<T, ClientError> {
        let tries = async {
            let mut retry = Retry::new(self);
            loop {
                match call().await {
                    Ok(reply) => return Ok(reply),
                    Err(status) => retry.wait(status).await?,
                }
            }
        };
        self.by_deadline(tries).await
    }
}
