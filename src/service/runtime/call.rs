//! One call's deadline and caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::time::Instant;

use super::connection::Peer;
use super::fault::Fault;
use super::state::ServerState;

/// One call, as its handler sees it.
pub struct Call {
    pub state: Arc<ServerState>,
    pub peer: Peer,
    deadline: Option<Instant>,
    /// Its handler has begun, so the request of a unary call has all arrived.
    has_begun: AtomicBool,
}

impl Call {
    pub fn new(state: Arc<ServerState>, peer: Peer, deadline: Option<Instant>) -> Arc<Self> {
        Arc::new(Self { state, peer, deadline, has_begun: false.into() })
    }

    /// The call and the message of a request that has been admitted.
    pub fn begin<T>(request: tonic::Request<T>) -> (Arc<Self>, T) {
        let (_, mut extensions, message) = request.into_parts();
        let call: Arc<Self> = extensions.remove().expect("admission gives each request its call");
        call.has_begun.store(true, Relaxed);
        (call, message)
    }

    /// Runs `work` until the deadline, or until the server halts.
    pub async fn bound<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let expiry = async {
            match self.deadline {
                Some(deadline) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = expiry => Err(Fault::DeadlineExceeded),
            done = work => done,
            () = self.state.halted.cancelled() => Err(Fault::ShuttingDown),
        }
    }

    pub async fn stalls_before_beginning(&self) {
        tokio::time::sleep(self.state.limits.stall_timeout).await;
        if self.has_begun.load(Relaxed) {
            std::future::pending().await
        }
    }
}
