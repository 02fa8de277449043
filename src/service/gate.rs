//! What every call passes before its handler: auth, admission and its deadline.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures::FutureExt;
use http::{HeaderMap, Request, Response};
use tokio::time::Instant;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt};
use tracing::Instrument;

use super::auth::{Access, Tokens};
use super::connection::Peer;
use super::delivery::Delivery;
use super::fault::Fault;
use super::node::Node;
use super::record::Record;
use crate::solver::Lease;

/// The whole service, for a server to serve or a client to call in process.
pub type Transport = BoxCloneSyncService<Request<Body>, Response<Body>, BoxError>;

/// tonic's own timer ends a call as CANCELLED, so ours must fire first.
const DEADLINE_LEAD: Duration = Duration::from_millis(2);

const REFLECTION: &str = "Reflection";

/// The only values of the `method` label, with the access that each needs.
fn method(path: &str) -> (&'static str, Access) {
    const METHODS: [(&str, &str, Access); 10] = [
        ("SolverService", "Solve", Access::Read),
        ("SolverService", "SolveOnce", Access::Read),
        ("SolverService", "MapDistances", Access::Read),
        ("PuzzleService", "Generate", Access::Read),
        ("PuzzleService", "Check", Access::Read),
        ("DictionaryService", "GetDictionary", Access::Read),
        ("DictionaryService", "ExportDictionary", Access::Read),
        ("DictionaryService", "ListDictionaries", Access::Read),
        ("DictionaryService", "RegisterDictionary", Access::Write),
        ("DictionaryService", "DeleteDictionary", Access::Write),
    ];
    let called = path.strip_prefix("/rungs.v1.").and_then(|rest| rest.split_once('/'));
    match METHODS.into_iter().find(|&(service, name, _)| called == Some((service, name))) {
        Some((_, name, access)) => (name, access),
        None if path.starts_with("/grpc.health.v1.Health/") => ("Health", Access::Open),
        None if path.starts_with("/grpc.reflection.") => (REFLECTION, Access::Read),
        None => ("Unknown", Access::Read),
    }
}

/// One call, as its handler sees it.
pub struct Call {
    pub node: Arc<Node>,
    pub peer: Peer,
    deadline: Option<Instant>,
    /// Its handler has begun, so the request of a unary call has all arrived.
    has_begun: AtomicBool,
}

impl Call {
    /// The call and the message of a request that has passed the gate.
    pub fn begin<T>(request: tonic::Request<T>) -> (Arc<Self>, T) {
        let (_, mut extensions, message) = request.into_parts();
        let call: Arc<Self> = extensions.remove().expect("the gate gives each request its call");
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
            () = self.node.halted.cancelled() => Err(Fault::ShuttingDown),
        }
    }

    async fn stalls_before_beginning(&self) {
        tokio::time::sleep(self.node.limits.stall_timeout).await;
        if self.has_begun.load(Relaxed) {
            std::future::pending().await
        }
    }
}

struct Gate {
    node: Arc<Node>,
    routes: Routes,
    tokens: Option<Tokens>,
}

pub fn gate(node: Arc<Node>, routes: Routes, tokens: Option<Tokens>) -> Transport {
    let gate = Arc::new(Gate { node, routes, tokens });
    Transport::new(tower::service_fn(move |request| gate.clone().pass(request).map(Ok)))
}

impl Gate {
    async fn pass(self: Arc<Self>, request: Request<Body>) -> Response<Body> {
        let (name, access) = method(request.uri().path());
        let peer = request.extensions().get::<Peer>().cloned().unwrap_or_default();
        let mut record = Record::new(self.node.clone(), name, access == Access::Open, peer.address);
        let response = match self.admit(request.headers(), access) {
            Ok(place) => {
                record.hold(place);
                self.handle(request, peer.clone()).instrument(record.span().clone()).await
            }
            Err(fault) => Err(fault),
        };
        let response = response.unwrap_or_else(|fault| Status::from(fault).into_http());
        record.note(response.headers());
        response.map(|body| {
            let mut delivery = Delivery::new(self.node.clone(), peer, body, record);
            if name == REFLECTION {
                delivery.cut_off_if_idle();
            }
            Body::new(delivery)
        })
    }

    /// Health needs no token and takes no place, so probes work on a full server.
    fn admit(&self, headers: &HeaderMap, access: Access) -> Result<Lease, Fault> {
        let mut place = self.node.calls.lease();
        if access == Access::Open {
            return Ok(place);
        }
        self.tokens.as_ref().map_or(Ok(()), |tokens| tokens.check(headers, access))?;
        if self.node.draining.is_cancelled() {
            return Err(Fault::ShuttingDown);
        }
        self.node.check_room()?;
        if place.try_grow(1) { Ok(place) } else { Err(Fault::TooManyCalls) }
    }

    async fn handle(
        &self,
        mut request: Request<Body>,
        peer: Peer,
    ) -> Result<Response<Body>, Fault> {
        // Most clients always say that they accept gzip, which would cost more than
        // the solving. A caller asks for it by compressing its own request.
        if request.headers().get("grpc-encoding").is_none_or(|encoding| encoding != "gzip") {
            request.headers_mut().remove("grpc-accept-encoding");
        }
        let timeout =
            timeout(request.headers()).map(|timeout| timeout.saturating_sub(DEADLINE_LEAD));
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let call =
            Arc::new(Call { node: self.node.clone(), peer, deadline, has_begun: false.into() });
        request.extensions_mut().insert(call.clone());
        let handler = AssertUnwindSafe(self.routes.clone().oneshot(request)).catch_unwind();
        let handled = async {
            tokio::select! {
                biased;
                response = handler => response.map_err(|_| Fault::TaskFailed),
                () = call.stalls_before_beginning() => Err(Fault::Stalled),
            }
        };
        let Ok(response) = call.bound(handled).await?;
        // An error that tonic made by itself has no reason yet.
        let status = Status::from_header_map(response.headers());
        match status
            .filter(|status| status.code() != tonic::Code::Ok && status.details().is_empty())
        {
            Some(status) => {
                let mut refusal: Response<Body> =
                    Status::from(Fault::Transport(status)).into_http();
                let accepted = response.headers().get("grpc-accept-encoding").cloned();
                refusal.headers_mut().extend(
                    accepted.map(|value| {
                        (http::HeaderName::from_static("grpc-accept-encoding"), value)
                    }),
                );
                Ok(refusal)
            }
            None => Ok(response),
        }
    }
}

/// Reads `grpc-timeout`: up to eight digits and a unit.
fn timeout(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
