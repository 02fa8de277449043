//! A response's body on its way out, which keeps its call open until it has left.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use http_body::Frame;
use rungs_core::work::Lease;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tonic::body::Body;

use super::record::CallRecord;
use crate::service::errors::Fault;
use crate::service::runtime::Call;

/// HTTP/2 buffers a frame of any size, but takes the next only once the caller
/// has room for it. So the tail of a larger frame than this is held back, and the
/// call stays counted, and its status unsent, until the rest has gone.
const LARGEST_UNWATCHED: usize = 16 << 10;
/// Clear of what h2 counts as a small frame.
const TAIL: usize = 1 << 10;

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

pub struct ResponseBody {
    call: Arc<Call>,
    body: Body,
    record: CallRecord,
    tail: Option<Bytes>,
    /// The timer on the reader of the last large frame.
    unread: Option<AbortOnDropHandle<()>>,
    /// Ends a stream whose handler is not ours, and would wait for ever.
    cut_off: Option<BoxFuture<'static, Fault>>,
}

impl ResponseBody {
    pub fn new(call: Arc<Call>, body: Body, record: CallRecord) -> Self {
        Self { call, body, record, tail: None, unread: None, cut_off: None }
    }

    /// Ends the stream at shutdown, once it is as old as a stall may be, or when it must give way.
    pub fn cut_off_if_idle(&mut self) {
        let call = self.call.clone();
        let cause = async move {
            tokio::select! {
                stall = call.state.unless_stalled(call.state.draining.cancelled()) => {
                    stall.err().unwrap_or(Fault::ShuttingDown)
                }
                fault = call.ended() => fault,
            }
        };
        self.cut_off = Some(cause.boxed());
    }

    fn hold_back_tail(&mut self, data: &mut Bytes) {
        let patience = self.call.state.limits.unread_patience();
        let timer = tokio::spawn(self.call.peer.clone().hang_up_after(patience));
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
                let _held = self.call.workers.memory.hold(data.len());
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
