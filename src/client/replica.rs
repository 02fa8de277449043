//! One server's connection, and what is known of its health.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tonic::{ConnectError, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::connect::{CONNECT_TIMEOUT, Transport};
use super::error::{is_broken, is_outage, root_cause};

const PROBE_INTERVAL: Duration = Duration::from_secs(1);

pub struct Replica {
    /// How messages name it.
    pub label: String,
    pub transport: Transport,
    state: Mutex<ReplicaState>,
}

struct ReplicaState {
    /// When it last failed, unless it has worked since.
    failed_at: Option<Instant>,
    /// It has given no sign of life since a call stopped waiting for one.
    is_frozen: bool,
    /// The caller has been told of its outage.
    is_reported: bool,
    failures: u64,
    signs_of_life: u64,
    claims: usize,
    next_probe: Instant,
}

impl ReplicaState {
    fn note_life(&mut self) {
        self.signs_of_life += 1;
        self.is_frozen = false;
    }
}

impl Replica {
    /// It counts as down until it has answered.
    pub fn new(label: String, transport: Transport) -> Arc<Self> {
        let now = Instant::now();
        let state = ReplicaState {
            failed_at: Some(now),
            is_frozen: false,
            is_reported: false,
            failures: 0,
            signs_of_life: 0,
            claims: 0,
            next_probe: now,
        };
        Arc::new(Self { label, transport, state: Mutex::new(state) })
    }

    pub fn is_up(&self) -> bool {
        self.failed_at().is_none()
    }

    pub fn failed_at(&self) -> Option<Instant> {
        self.state.lock().failed_at
    }

    pub fn is_frozen(&self) -> bool {
        self.state.lock().is_frozen
    }

    /// Rises with each message and each answered probe.
    pub fn signs_of_life(&self) -> u64 {
        self.state.lock().signs_of_life
    }

    /// The calls that it has in progress.
    pub fn load(&self) -> usize {
        self.state.lock().claims
    }

    /// True once for each outage, however many calls meet it.
    pub fn take_report(&self) -> bool {
        !std::mem::replace(&mut self.state.lock().is_reported, true)
    }

    pub fn claim(self: &Arc<Self>) -> Claim {
        let mut state = self.state.lock();
        state.claims += 1;
        Claim { replica: self.clone(), failures: state.failures }
    }

    /// Checks its health on a task of its own, since a caller's may block on its output.
    pub fn probe_if_due(self: &Arc<Self>) {
        let (mut state, now) = (self.state.lock(), Instant::now());
        if now >= state.next_probe {
            state.next_probe = now + CONNECT_TIMEOUT + PROBE_INTERVAL;
            let replica = self.clone();
            tokio::spawn(async move {
                let _ = timeout(CONNECT_TIMEOUT, replica.check_health()).await;
                replica.state.lock().next_probe = Instant::now() + PROBE_INTERVAL;
            });
        }
    }

    /// A connection opens even where the two sides disagree about TLS, so only a
    /// reply shows that it works. Any reply will do, and a proxy gets a few chances.
    pub async fn greet(&self, advice: &str) -> Result<(), String> {
        let mut chances = 3;
        loop {
            match self.check_health().await {
                Err(status) if never_opened(&status) => return Err(root_cause(&status)),
                Err(status) if is_broken(&status) && chances == 0 => {
                    return Err(format!("{}; {advice}", root_cause(&status)));
                }
                Err(status) if is_broken(&status) => chances -= 1,
                _ => return Ok(()),
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    /// A server answers this apart from its workers, so it does however busy they are.
    async fn check_health(&self) -> Result<(), Status> {
        let reply =
            HealthClient::new(self.transport.clone()).check(HealthCheckRequest::default()).await;
        let is_serving = match reply {
            Ok(response) => response.get_ref().status() == ServingStatus::Serving,
            Err(status) if is_outage(&status) => return Err(status),
            // A proxy need not pass health checks on.
            Err(_) => true,
        };
        let mut state = self.state.lock();
        state.note_life();
        state.failed_at = state.failed_at.filter(|_| !is_serving);
        Ok(())
    }
}

fn never_opened(status: &Status) -> bool {
    std::iter::successors(status.source(), |&cause| cause.source())
        .any(<dyn Error>::is::<ConnectError>)
}

/// One call in progress. If its replica has failed since the call began, messages that were
/// already in its buffers do not count as signs of life.
pub struct Claim {
    pub replica: Arc<Replica>,
    failures: u64,
}

impl Claim {
    pub fn note_message(&self) {
        let mut state = self.replica.state.lock();
        if state.failures == self.failures {
            state.note_life();
            (state.failed_at, state.is_reported) = (None, false);
        }
    }

    pub fn note_failure(&self, is_frozen: bool) {
        let (mut state, now) = (self.replica.state.lock(), Instant::now());
        if state.failures == self.failures {
            state.failures += 1;
            state.failed_at = Some(now);
            state.is_frozen |= is_frozen;
            // A full server is healthy, and would be given work again at once.
            state.next_probe = state.next_probe.max(now + PROBE_INTERVAL / 4);
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.replica.state.lock().claims -= 1;
    }
}
