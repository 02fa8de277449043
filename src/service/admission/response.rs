//! A response on its way out, and the log line and the metrics of its call's end.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::time::Instant;

use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use http::HeaderMap;
use http_body::Frame;
use rungs_core::work::{Lease, Permit};
use tokio_util::task::AbortOnDropHandle;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::StatusExt;
use tracing::Span;

use crate::service::errors::Fault;
use crate::service::rpc::Method;
use crate::service::runtime::{Call, CallPermit};
use crate::service::tokens::Access;

/// The bytes that the log keeps of a caller's own id for a call.
const LONGEST_TRACE: usize = 128;
/// HTTP/2 buffers a frame of any size, but takes the next only once the caller
/// has room for it. So the tail of a larger frame than this is held back, and the
/// call stays counted, and its status unsent, until the rest has gone.
const LARGEST_UNWATCHED: usize = 16 << 10;
/// Large enough that h2 does not count it against its allowance of small frames.
const TAIL: usize = 1 << 10;

/// What a call holds from its admission until its status is sent.
pub struct Admitted {
    pub _call: Option<CallPermit>,
    /// A health call has this instead, or else counts as bytes in flight.
    pub _health_call: Option<Permit>,
    pub _own_bytes: Lease,
}

/// Reports its call when dropped. A call that never got a status was cancelled.
pub struct CallRecord {
    call: Arc<Call>,
    method: &'static Method,
    pub span: Span,
    started: Instant,
    status: Option<Status>,
    pub admitted: Option<Admitted>,
}

impl CallRecord {
    pub fn new(call: Arc<Call>, method: &'static Method, headers: &HeaderMap) -> Self {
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
        self.call.state.metrics.call_ended(self.method.name, token, code, elapsed);
        let elapsed_ms = elapsed.as_micros() as f64 / 1000.0;
        let dictionary = self.call.dictionary.get().map(tracing::field::display);
        // The reason and not the message, which may quote a caller's words.
        let info = self.status.as_ref().and_then(Status::get_details_error_info);
        let reason = info.as_ref().map(|info| info.reason.as_str());
        // Probes would flood the log.
        if self.method.access == Access::Open {
            tracing::debug!(parent: &self.span, ?code, reason, elapsed_ms, "call ended");
        } else {
            tracing::info!(parent: &self.span, ?code, reason, dictionary, elapsed_ms, "call ended");
        }
    }
}

/// Bytes that stay charged until HTTP/2 has written them, which may be after their call.
struct Unsent {
    data: Bytes,
    _held: Lease,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

/// Keeps its call open until the last of it has been sent.
pub struct ResponseBody {
    body: Body,
    record: CallRecord,
    tail: Option<Bytes>,
    /// Closes the connection unless the caller reads the last large frame in time.
    unread: Option<AbortOnDropHandle<()>>,
    cut_off: Option<BoxFuture<'static, Fault>>,
}

impl ResponseBody {
    /// If it `may_idle`, the stream is ended at shutdown, after `--stall-timeout`, or when it must
    /// give way. That is for a library's handler, which would wait for ever.
    pub fn new(body: Body, record: CallRecord, may_idle: bool) -> Self {
        let call = record.call.clone();
        let cause = async move {
            tokio::select! {
                stall = call.state.unless_stalled(call.state.draining.cancelled()) => {
                    stall.err().unwrap_or(Fault::ShuttingDown)
                }
                fault = call.ended() => fault,
            }
        };
        Self { body, record, tail: None, unread: None, cut_off: may_idle.then(|| cause.boxed()) }
    }

    fn hold_back_tail(&mut self, data: &mut Bytes) {
        let patience = self.record.call.state.limits.unread_patience();
        let timer = tokio::spawn(self.record.call.peer.clone().hang_up_after(patience));
        self.unread = Some(AbortOnDropHandle::new(timer));
        self.tail = Some(data.split_off(data.len() - TAIL));
    }

    fn poll_cut_off(&mut self, context: &mut Context<'_>) -> Poll<Result<Frame<Bytes>, Status>> {
        let Some(cut_off) = &mut self.cut_off else { return Poll::Pending };
        cut_off.poll_unpin(context).map(|fault| {
            (self.body, self.cut_off) = (Body::empty(), None);
            Ok(Frame::trailers(fault.into()))
        })
    }
}

impl http_body::Body for ResponseBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        if let Some(tail) = self.tail.take() {
            return Poll::Ready(Some(Ok(Frame::data(tail))));
        }
        self.unread = None;
        let mut frame = match Pin::new(&mut self.body).poll_frame(context) {
            Poll::Pending => self.poll_cut_off(context).map(Some),
            ready => ready,
        };
        if let Poll::Ready(Some(Ok(frame))) = &mut frame {
            if let Some(trailers) = frame.trailers_ref() {
                self.record.note(trailers);
            } else if let Some(data) = frame.data_mut() {
                let _held = self.record.call.workers.memory.hold(data.len());
                *data = Bytes::from_owner(Unsent { data: std::mem::take(data), _held });
                if data.len() > LARGEST_UNWATCHED {
                    self.hold_back_tail(data);
                }
            }
        }
        frame
    }

    fn is_end_stream(&self) -> bool {
        self.tail.is_none() && self.body.is_end_stream()
    }
}
