//! A call's request and response on their way, charged to the call for as long as they are buffered.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt, TryStreamExt};
use http_body::Frame;
use http_body_util::{BodyStream, StreamBody};
use rungs_core::work::{Budget, Lease};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tonic::body::Body;

use super::admission::CallRecord;
use super::errors::Fault;
use super::limits::{SMALL_TRANSFER, STREAM_WINDOW};
use super::runtime::Call;

/// A message's flags, and its length.
pub const PREFIX_BYTES: usize = 5;
/// The most that gzip makes of one byte.
const GZIP_RATIO: usize = 1032;
/// What a queued frame takes, however few its bytes.
const FRAME_BYTES: usize = 128;
/// HTTP/2 buffers a frame of any size, but takes the next only once the caller
/// has room for it. So the tail of a larger frame than this is held back, and the
/// call stays counted, and its status unsent, until the rest has gone.
const LARGEST_UNWATCHED: usize = 16 << 10;
/// Large enough that h2 does not count it against its allowance of small frames.
const TAIL: usize = 1 << 10;

pub type Frames = BoxStream<'static, Result<Frame<Bytes>, Status>>;

/// What comes before each message of gRPC, and of a Connect stream.
pub fn prefix(flags: u8, size: usize) -> [u8; PREFIX_BYTES] {
    let [a, b, c, d] = (size as u32).to_be_bytes();
    [flags, a, b, c, d]
}

/// The flags and the length in a message's prefix.
pub fn read_prefix(data: &[u8]) -> Option<(u8, usize)> {
    let &[flags, size @ ..] = data.first_chunk::<PREFIX_BYTES>()?;
    Some((flags, u32::from_be_bytes(size) as usize))
}

/// A request's frames. `is_streamed` says that their reader may pause.
pub fn frames(call: &Arc<Call>, body: Body, is_streamed: bool) -> Frames {
    let body = BodyStream::new(body);
    if is_streamed { read_ahead(call.clone(), body) } else { body.boxed() }
}

/// Grows the lease of a request that is arriving. Only a stream may wait for memory, since its
/// window is charged: any other caller could fill HTTP/2's window meanwhile.
pub async fn cover_arriving(
    call: &Call,
    held: &mut Lease,
    size: usize,
    is_streamed: bool,
) -> Result<(), Fault> {
    if is_streamed { call.cover(held, size).await } else { call.cover_now(held, size) }
}

/// Charges the call for the buffers in which tonic reads these frames.
pub fn charged(call: &Arc<Call>, frames: Frames, is_streamed: bool) -> Body {
    let reader = (frames, call.clone(), MessageSizes::new(call.largest_request()), call.lease());
    let charging =
        stream::try_unfold(reader, move |(mut frames, call, mut sizes, mut held)| async move {
            let Some(frame) = frames.try_next().await? else { return Ok(None) };
            if let Some(data) = frame.data_ref() {
                // tonic keeps its buffers, at the size of the largest message, until the body is dropped.
                sizes.read(data);
                cover_arriving(&call, &mut held, sizes.buffer_bytes, is_streamed).await?;
            }
            Ok::<_, Status>(Some((frame, (frames, call, sizes, held))))
        });
    Body::new(StreamBody::new(charging.fuse()))
}

/// HTTP/2 buffers a window of whatever is not read, and does not say how much.
/// So a task reads a stream for as long as its handler keeps up, and then charges
/// the call for a whole window, or fails the stream.
fn read_ahead(call: Arc<Call>, mut body: BodyStream<Body>) -> Frames {
    // Bounded by `SMALL_TRANSFER`.
    let (early, mut unread) = mpsc::unbounded_channel();
    let backlog = Budget::unlimited();
    let reading = AbortOnDropHandle::new(tokio::spawn(async move {
        let mut is_small = true;
        while is_small {
            let Some(frame) = body.next().await else {
                return stream::empty().boxed();
            };
            let Ok(frame) = frame else { return stream::iter([frame]).boxed() };
            let queued = backlog.hold(FRAME_BYTES + frame.data_ref().map_or(0, Bytes::len));
            is_small = backlog.used() <= SMALL_TRANSFER;
            let _ = early.send((frame, queued));
        }
        let mut window = call.lease();
        if let Err(fault) = call.cover_now(&mut window, STREAM_WINDOW as usize) {
            return stream::iter([Err(fault.into())]).boxed();
        }
        // The closure owns the lease.
        body.inspect(move |_| _ = &window).boxed()
    }));
    let failed = |_| stream::iter([Err(Fault::TaskFailed.into())]).boxed();
    let rest = stream::once(reading).flat_map(move |rest| rest.unwrap_or_else(failed));
    let early = stream::poll_fn(move |context| unread.poll_recv(context));
    early.map(|(frame, _)| Ok(frame)).chain(rest).boxed()
}

/// Follows gRPC's framing, which gives each message's length before its bytes.
struct MessageSizes {
    /// The most bytes that tonic takes in one message of this call.
    largest: usize,
    prefix: Vec<u8>,
    /// Of the message being read.
    bytes_left: usize,
    /// What tonic needs for the largest message so far.
    buffer_bytes: usize,
}

impl MessageSizes {
    fn new(largest: usize) -> Self {
        Self { largest, prefix: Vec::new(), bytes_left: 0, buffer_bytes: 0 }
    }

    fn read(&mut self, mut data: &[u8]) {
        while !data.is_empty() {
            let skipped = self.bytes_left.min(data.len());
            self.bytes_left -= skipped;
            data = &data[skipped..];
            let (prefix, rest) = data.split_at(data.len().min(PREFIX_BYTES - self.prefix.len()));
            self.prefix.extend_from_slice(prefix);
            data = rest;
            if let Some((is_compressed, size)) = read_prefix(&self.prefix) {
                self.prefix.clear();
                self.bytes_left = size;
                // tonic refuses a larger one unread.
                let size = if self.bytes_left > self.largest { 0 } else { self.bytes_left };
                let unpacked = self.largest.min(size * GZIP_RATIO);
                let bytes = size + if is_compressed == 0 { 0 } else { unpacked };
                self.buffer_bytes = self.buffer_bytes.max(bytes);
            }
        }
    }
}

/// Bytes that stay charged until their last use.
pub fn with_lease(data: impl Into<Bytes>, _held: Lease) -> Bytes {
    Bytes::from_owner(Leased { data: data.into(), _held })
}

struct Leased {
    data: Bytes,
    _held: Lease,
}

impl AsRef<[u8]> for Leased {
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
                // HTTP/2 may write these bytes after their call has ended.
                let held = self.record.call.workers.memory.hold(data.len());
                *data = with_lease(std::mem::take(data), held);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_found_however_the_frames_fall() {
        let message = |flags, size| [&prefix(flags, size)[..], &vec![0xff; size]].concat();
        for (last, expected) in [(message(0, 7), 300), (message(1, 2), 2 + 2 * GZIP_RATIO)] {
            let bytes = [message(0, 0), message(0, 300), last].concat();
            for frame in 1..bytes.len() {
                let mut sizes = MessageSizes::new(4 << 20);
                bytes.chunks(frame).for_each(|data| sizes.read(data));
                assert_eq!((sizes.buffer_bytes, sizes.bytes_left), (expected, 0));
            }
        }
    }
}
