//! What every call passes before its handler: its token, the limits and its deadline.
//! A record follows the call to its end, for its log line and its metrics.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Either, ok};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, Request, Response, StatusCode};
use rungs_core::work::{Lease, Permit};
use tokio::time::Instant;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::{Code, Status};
use tonic_types::StatusExt;
use tower::ServiceExt;
use tracing::{Instrument, Span};

use super::bodies::{ResponseBody, charged, frames};
use super::connect::CallForm;
use super::connection::Peer;
use super::credentials::{Access, Tokens};
use super::errors::{CALLER_STALLED, Fault};
use super::limits::{LARGEST_HEALTH_REQUEST, SMALL_CALL_BYTES, SMALL_CALLS};
use super::ports::HttpService;
use super::rpc::{Method, REFLECTION, method};
use super::runtime::{Call, CallPermit, ServerState};
use super::transcode::{read_request, write_response};
use crate::proto::{REVISION, REVISION_HEADER};

/// A tonic client's own timer ends a call as CANCELLED, so ours must fire first.
const DEADLINE_LEAD: Duration = Duration::from_millis(2);
/// The bytes that the log keeps of a caller's own id for a call.
const LONGEST_TRACE: usize = 128;

struct Admission {
    state: Arc<ServerState>,
    /// Health and reflection. It also refuses unknown methods.
    standard: Routes,
    tokens: Option<Tokens>,
}

pub fn with_admission(
    state: Arc<ServerState>,
    standard: Routes,
    tokens: Option<Tokens>,
) -> HttpService {
    let admission = Arc::new(Admission { state, standard, tokens });
    HttpService::new(tower::service_fn(move |request| admission.clone().pass(request).map(Ok)))
}

impl Admission {
    async fn pass(self: Arc<Self>, request: Request<Body>) -> Response<Body> {
        let method = method(request.uri().path());
        let peer = request.extensions().get::<Peer>().cloned().unwrap_or_default();
        let timeout =
            timeout(request.headers()).map(|timeout| timeout.saturating_sub(DEADLINE_LEAD));
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let tokens = self.tokens.as_ref().filter(|_| method.access != Access::Open);
        let found = tokens.map(|tokens| tokens.find(request.headers())).transpose();
        let token = found.as_ref().ok().cloned().flatten();
        let call = Call::new(self.state.clone(), peer, token, deadline, method.is_open_ended);
        let mut record = CallRecord::new(call.clone(), method, request.headers());
        let response = match found.and_then(|_| self.admit(method.access, &call)) {
            Ok(admitted) => {
                record.admitted = Some(admitted);
                self.handle(request, &call, method).instrument(record.span.clone()).await
            }
            Err(fault) => Err(fault),
        };
        let mut response = response.unwrap_or_else(|fault| Status::from(fault).into_http());
        response.headers_mut().insert(REVISION_HEADER, REVISION.into());
        record.note(response.headers());
        response.map(|body| Body::new(ResponseBody::new(body, record, method.name == REFLECTION)))
    }

    /// Health calls are counted apart, so that probes work on a full server.
    fn admit(&self, access: Access, call: &Call) -> Result<Admitted, Fault> {
        if call.token.as_ref().is_some_and(|token| token.access < access) {
            return Err(if call.is_play() { Fault::PlayOnly } else { Fault::ReadOnly });
        }
        let mut own_bytes = self.state.in_flight.lease();
        if access == Access::Open {
            let mut quotas = call.peer.health_call.iter().chain([&self.state.free_health_calls]);
            let permit = quotas.find_map(|quotas| quotas.try_take());
            if permit.is_none() && !own_bytes.try_grow(SMALL_CALL_BYTES) {
                return Err(Fault::TooManyBytes);
            }
            return Ok(Admitted { _call: None, _health_call: permit, _own_bytes: own_bytes });
        }
        if self.state.draining.is_cancelled() {
            return Err(Fault::ShuttingDown);
        }
        let permit = call.admit().ok_or(Fault::TooManyCalls)?;
        if self.state.calls.used() > SMALL_CALLS {
            match permit.is_handed_over {
                // The call that gives way is about to free as much.
                true => own_bytes.grow(SMALL_CALL_BYTES),
                false => call.cover_now(&mut own_bytes, SMALL_CALL_BYTES)?,
            }
        }
        Ok(Admitted { _call: Some(permit), _health_call: None, _own_bytes: own_bytes })
    }

    async fn handle(
        &self,
        mut request: Request<Body>,
        call: &Arc<Call>,
        method: &Method,
    ) -> Result<Response<Body>, Fault> {
        if call.peer.is_spare && method.access != Access::Open {
            return Err(Fault::TooManyConnections);
        }
        let Some(form) = request.extensions_mut().remove::<CallForm>() else {
            let is_streamed = method.reads_stream;
            let request =
                request.map(|body| charged(call, frames(call, body, is_streamed), is_streamed));
            return self.handle_grpc(request, call, method).await;
        };
        let limit = if method.access == Access::Open {
            LARGEST_HEALTH_REQUEST
        } else {
            call.largest_request()
        };
        let request = read_request(call, &form, request, limit)?;
        let response = self.handle_grpc(request, call, method).await?;
        // Boxed, so that it does not enlarge the future of every gRPC call.
        Ok(Box::pin(write_response(call.clone(), form, response)).await)
    }

    async fn handle_grpc(
        &self,
        mut request: Request<Body>,
        call: &Arc<Call>,
        method: &Method,
    ) -> Result<Response<Body>, Fault> {
        // Most clients always say that they accept gzip, which would cost more than
        // the solving. A caller asks for it by compressing its own request.
        if request.headers().get("grpc-encoding").is_none_or(|encoding| encoding != "gzip") {
            request.headers_mut().remove("grpc-accept-encoding");
        }
        let handler = match &method.handler {
            Some(handler) => handler(call.clone(), request),
            None => self.standard.clone().oneshot(request).map(|Ok(response)| response).boxed(),
        };
        let handler = AssertUnwindSafe(handler).catch_unwind();
        let handled = async {
            tokio::select! {
                biased;
                response = handler => response.map_err(|_| Fault::TaskFailed),
                () = call.stalls_before_beginning() => Err(Fault::Stalled),
            }
        };
        let response = call.bound(handled).await?;
        // An error that tonic made by itself has no reason yet.
        let status = Status::from_header_map(response.headers());
        let is_bare = |status: &Status| status.code() != Code::Ok && status.details().is_empty();
        let Some(status) = status.filter(is_bare) else { return Ok(response) };
        let mut refusal: Response<Body> = Status::from(Fault::Transport(status)).into_http();
        if let Some(accepted) = response.headers().get("grpc-accept-encoding") {
            refusal.headers_mut().insert("grpc-accept-encoding", accepted.clone());
        }
        Ok(refusal)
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

/// Refuses requests that are not gRPC, before they are counted as calls.
///
/// gRPC reports its errors under HTTP status 200, which any other client would take for success.
/// So its specification asks for 415 here.
pub fn only_grpc(service: HttpService) -> HttpService {
    HttpService::new(tower::service_fn(move |request: Request<Body>| {
        if is_grpc(request.headers()) {
            return Either::Left(service.clone().oneshot(request));
        }
        let mut refusal = Response::new(Body::empty());
        *refusal.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
        Either::Right(ok(refusal))
    }))
}

/// `application/grpc+proto` is gRPC, but `application/grpc-web` is another protocol.
fn is_grpc(headers: &HeaderMap) -> bool {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = content_type.and_then(|text| text.split(['+', ';']).next());
    media_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("application/grpc"))
}

/// What a call holds from its admission until its status is sent.
struct Admitted {
    _call: Option<CallPermit>,
    /// A health call has this instead, or else counts as bytes in flight.
    _health_call: Option<Permit>,
    _own_bytes: Lease,
}

/// Reports its call when dropped. A call that never got a status was cancelled.
pub struct CallRecord {
    pub call: Arc<Call>,
    method: &'static Method,
    span: Span,
    started: Instant,
    status: Option<Status>,
    admitted: Option<Admitted>,
}

impl CallRecord {
    fn new(call: Arc<Call>, method: &'static Method, headers: &HeaderMap) -> Self {
        static CALLS: AtomicU64 = AtomicU64::new(1);
        let trace = |name: &str| {
            let bytes = headers.get(name)?.as_bytes();
            Some(String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_TRACE)]))
        };
        // Each is given as a string, which both forms of the log quote and escape.
        let span = tracing::info_span!(
            "call",
            id = CALLS.fetch_add(1, Relaxed),
            method = method.name,
            peer = call.peer.address.map(tracing::field::display),
            token = call.token.as_ref().and_then(|token| token.name.as_deref()),
            traceparent = trace("traceparent").as_deref(),
            request_id = trace("x-request-id").as_deref(),
        );
        Self { call, method, span, started: Instant::now(), status: None, admitted: None }
    }

    /// Takes the call's status from its headers or trailers, if they have one.
    pub fn note(&mut self, headers: &HeaderMap) {
        if let Some(status) = Status::from_header_map(headers) {
            (self.status, self.admitted) = (Some(status), None);
        }
    }
}

impl Drop for CallRecord {
    fn drop(&mut self) {
        let code = self.status.as_ref().map_or(Code::Cancelled, Status::code);
        let elapsed = self.started.elapsed();
        let token = self.call.token.as_ref().and_then(|token| token.name.as_deref());
        let elapsed_ms = elapsed.as_micros() as f64 / 1000.0;
        let dictionary = self.call.dictionary.get().map(tracing::field::display);
        // The reason and not the message, which may quote a caller's words.
        let info = self.status.as_ref().and_then(Status::get_details_error_info);
        let reason = info.as_ref().map(|info| info.reason.as_str());
        // A caller that stalls is told UNAVAILABLE so that it retries, but the server has not failed.
        let counted = if reason == Some(CALLER_STALLED) { Code::Cancelled } else { code };
        self.call.state.metrics.call_ended(self.method.name, token, counted, elapsed);
        // Probes would flood the log.
        if self.method.access == Access::Open {
            tracing::debug!(parent: &self.span, ?code, reason, elapsed_ms, "call ended");
        } else {
            tracing::info!(parent: &self.span, ?code, reason, dictionary, elapsed_ms, "call ended");
        }
    }
}
