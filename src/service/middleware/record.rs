//! Follows a call to its end, for its log line and its metrics.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use http::HeaderMap;
use rungs_core::work::{Lease, Permit};
use tonic::{Code, Status};
use tonic_types::StatusExt;
use tracing::Span;

use super::auth::Token;
use crate::service::runtime::{Call, Seat};

/// The bytes that the log keeps of a caller's own id for a call.
const LONGEST_TRACE: usize = 128;

/// What a call holds from its admission until its status is sent.
pub struct Admitted {
    /// A health call has a place of its own instead, or pays for one.
    pub _seat: Option<Seat>,
    pub _health_place: Option<Permit>,
    pub _own_bytes: Lease,
}

/// Reports its call when dropped. A call that never got a status was cancelled.
pub struct CallRecord {
    call: Arc<Call>,
    token: Option<Arc<Token>>,
    method: &'static str,
    /// Probes would drown the log.
    is_quiet: bool,
    span: Span,
    started: Instant,
    status: Option<Status>,
    admission: Option<Admitted>,
}

impl CallRecord {
    pub fn new(
        call: Arc<Call>,
        method: &'static str,
        is_quiet: bool,
        token: Option<Arc<Token>>,
        headers: &HeaderMap,
    ) -> Self {
        static CALLS: AtomicU64 = AtomicU64::new(1);
        let trace = |name: &str| {
            let bytes = headers.get(name)?.as_bytes();
            Some(String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_TRACE)]))
        };
        // Each is given as a string, which both forms of the log quote and escape.
        let span = tracing::info_span!(
            "call",
            id = CALLS.fetch_add(1, Relaxed),
            method,
            peer = call.peer.address.map(tracing::field::display),
            token = token.as_ref().and_then(|token| token.name.as_deref()),
            traceparent = trace("traceparent").as_deref(),
            request_id = trace("x-request-id").as_deref(),
        );
        Self {
            call,
            token,
            method,
            is_quiet,
            span,
            started: Instant::now(),
            status: None,
            admission: None,
        }
    }

    pub fn span(&self) -> &Span {
        &self.span
    }

    /// Keeps the call counted until its status is sent.
    pub fn hold(&mut self, admission: Admitted) {
        self.admission = Some(admission);
    }

    /// Takes the call's status from its headers or trailers, if they have one.
    pub fn note(&mut self, headers: &HeaderMap) {
        if let Some(status) = Status::from_header_map(headers) {
            (self.status, self.admission) = (Some(status), None);
        }
    }
}

impl Drop for CallRecord {
    fn drop(&mut self) {
        let code = self.status.as_ref().map_or(Code::Cancelled, Status::code);
        let elapsed = self.started.elapsed();
        let token = self.token.as_ref().and_then(|token| token.name.as_deref());
        self.call.state.metrics.call_ended(self.method, token, code, elapsed);
        let elapsed_ms = elapsed.as_micros() as f64 / 1000.0;
        let dictionary = self.call.dictionary().map(tracing::field::display);
        // The reason and not the message, which may quote a caller's words.
        let info = self.status.as_ref().and_then(Status::get_details_error_info);
        let reason = info.as_ref().map(|info| info.reason.as_str());
        if self.is_quiet {
            tracing::debug!(parent: &self.span, ?code, reason, elapsed_ms, "call ended");
        } else {
            tracing::info!(parent: &self.span, ?code, reason, dictionary, elapsed_ms, "call ended");
        }
    }
}
