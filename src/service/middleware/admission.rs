//! What every call passes before its handler: auth, the limits and its deadline.

mod request_body;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use http::{HeaderMap, Request, Response};
use prost_reflect::MethodDescriptor;
use tokio::time::Instant;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::ServiceExt;
use tracing::Instrument;

use super::auth::{Access, Token, Tokens};
use super::methods::{REFLECTION, method};
use super::record::{Admitted, CallRecord};
use super::response_body::ResponseBody;
use crate::proto::{REVISION, REVISION_HEADER};
use crate::service::errors::Fault;
use crate::service::json::{read_request, write_response};
use crate::service::limits::{
    LARGEST_HEALTH_REQUEST, LARGEST_MESSAGE, SMALL_CALL_BYTES, SMALL_CALLS,
};
use crate::service::runtime::{Call, CallerId, ServerState};
use crate::service::socket::{Peer, Transport};

/// Marks a request whose messages are in JSON, each way, and gives its method.
#[derive(Clone)]
pub struct AsJson(pub MethodDescriptor);

/// A tonic client's own timer ends a call as CANCELLED, so ours must fire first.
const DEADLINE_LEAD: Duration = Duration::from_millis(2);

/// Their handlers may stop reading. Any other request is read to its end at once.
const STREAMED_REQUESTS: [&str; 3] = ["Solve", "RegisterDictionary", REFLECTION];

struct Admission {
    state: Arc<ServerState>,
    routes: Routes,
    tokens: Option<Tokens>,
}

pub fn with_admission(
    state: Arc<ServerState>,
    routes: Routes,
    tokens: Option<Tokens>,
) -> Transport {
    let admission = Arc::new(Admission { state, routes, tokens });
    Transport::new(tower::service_fn(move |request| admission.clone().pass(request).map(Ok)))
}

impl Admission {
    async fn pass(self: Arc<Self>, request: Request<Body>) -> Response<Body> {
        let (name, access) = method(request.uri().path());
        let peer = request.extensions().get::<Peer>().cloned().unwrap_or_default();
        let timeout =
            timeout(request.headers()).map(|timeout| timeout.saturating_sub(DEADLINE_LEAD));
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let tokens = self.tokens.as_ref().filter(|_| access != Access::Open);
        let found = tokens.map(|tokens| tokens.find(request.headers())).transpose();
        let token = found.as_ref().ok().cloned().flatten();
        let address = peer.address.map_or(CallerId::Server, |address| address.ip().into());
        let caller = token.as_ref().map_or(address, |token| CallerId::Token(token.digest));
        let scope = token.as_ref().map(|token| token.scope.clone()).unwrap_or_default();
        let call = Call::new(self.state.clone(), peer, caller, scope, deadline);
        let mut record =
            CallRecord::new(call.clone(), name, access == Access::Open, token, request.headers());
        let response = match found.and_then(|token| self.admit(access, token.as_deref(), &call)) {
            Ok(counted) => {
                record.hold(counted);
                self.handle(request, &call, name, access).instrument(record.span().clone()).await
            }
            Err(fault) => Err(fault),
        };
        let mut response = response.unwrap_or_else(|fault| Status::from(fault).into_http());
        response.headers_mut().insert(REVISION_HEADER, REVISION.into());
        record.note(response.headers());
        response.map(|body| {
            let mut body = ResponseBody::new(call, body, record);
            if name == REFLECTION {
                body.cut_off_if_idle();
            }
            Body::new(body)
        })
    }

    /// Health has places of its own, so probes work on a full server.
    fn admit(&self, access: Access, token: Option<&Token>, call: &Call) -> Result<Admitted, Fault> {
        if token.is_some_and(|token| token.access < access) {
            return Err(Fault::ReadOnly);
        }
        let mut own_bytes = self.state.in_flight.lease();
        if access == Access::Open {
            let mut places = call.peer.health_call.iter().chain([&self.state.free_health_calls]);
            let place = places.find_map(|places| places.try_take());
            if place.is_none() && !own_bytes.try_grow(SMALL_CALL_BYTES) {
                return Err(Fault::TooManyBytes);
            }
            return Ok(Admitted { _seat: None, _health_place: place, _own_bytes: own_bytes });
        }
        if self.state.draining.is_cancelled() {
            return Err(Fault::ShuttingDown);
        }
        let seat = call.seat().ok_or(Fault::TooManyCalls)?;
        if self.state.calls.used() > SMALL_CALLS {
            match seat.is_handed_over {
                // The call that gives way is about to free as much.
                true => own_bytes.grow(SMALL_CALL_BYTES),
                false => call.cover_now(&mut own_bytes, SMALL_CALL_BYTES)?,
            }
        }
        Ok(Admitted { _seat: Some(seat), _health_place: None, _own_bytes: own_bytes })
    }

    async fn handle(
        &self,
        mut request: Request<Body>,
        call: &Arc<Call>,
        name: &str,
        access: Access,
    ) -> Result<Response<Body>, Fault> {
        let Some(AsJson(method)) = request.extensions_mut().remove() else {
            return self.handle_grpc(request, call, name).await;
        };
        let limit = if access == Access::Open { LARGEST_HEALTH_REQUEST } else { LARGEST_MESSAGE };
        // Boxed, so that a gRPC call's future has no room for it.
        Box::pin(async {
            let request = call.bound(read_request(call, request, method.input(), limit)).await?;
            let response = self.handle_grpc(request, call, name).await?;
            Ok(write_response(call.clone(), response, method.output()).await)
        })
        .await
    }

    async fn handle_grpc(
        &self,
        request: Request<Body>,
        call: &Arc<Call>,
        name: &str,
    ) -> Result<Response<Body>, Fault> {
        let is_streamed = STREAMED_REQUESTS.contains(&name);
        let mut request = request.map(|body| request_body::charged(call, body, is_streamed));
        // Most clients always say that they accept gzip, which would cost more than
        // the solving. A caller asks for it by compressing its own request.
        if request.headers().get("grpc-encoding").is_none_or(|encoding| encoding != "gzip") {
            request.headers_mut().remove("grpc-accept-encoding");
        }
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
