//! How a handler of each shape is given its requests, and how its responses are sent.

use std::sync::Arc;

use bytes::Bytes;
use futures::future::{BoxFuture, ok};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt, TryFutureExt};
use parking_lot::Mutex;
use rungs_core::work::Lease;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::body::Body;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::server::Grpc;
use tonic::{Request, Response, Status, Streaming};
use tower::service_fn;
use tracing::Instrument;

use crate::service::credentials::Access;
use crate::service::errors::Fault;
use crate::service::limits::{MESSAGE_BYTES, SMALL_CALL_BYTES, SMALL_TRANSFER, UNREAD_BYTES};
use crate::service::runtime::Call;
use crate::service::wire::{Codec, Write};

type Responses<T> = BoxStream<'static, Result<T, Status>>;
type Handler = dyn Fn(Arc<Call>, http::Request<Body>) -> BoxFuture<'static, http::Response<Body>>
    + Send
    + Sync;

/// All that the server knows of a method.
pub struct Method {
    /// Its name in logs and metrics.
    pub name: &'static str,
    pub access: Access,
    /// Its handler may stop reading. Any other request is read to its end at once.
    pub reads_stream: bool,
    /// It searches for puzzles, so the size of its request does not bound its work. The call as a
    /// whole is held to `--max-query-time`, and ends as soon as shutdown begins.
    pub is_open_ended: bool,
    pub handler: Option<Box<Handler>>,
}

impl Method {
    /// A method with no handler here, which is left to tonic's router.
    pub const fn standard(name: &'static str, access: Access, reads_stream: bool) -> Self {
        Self { name, access, reads_stream, is_open_ended: false, handler: None }
    }

    pub fn open_ended(self) -> Self {
        Self { is_open_ended: true, ..self }
    }

    fn served_by(self, handler: Box<Handler>) -> Self {
        Self { handler: Some(handler), ..self }
    }
}

/// One request, and one response.
pub fn unary<R, W, F>(
    name: &'static str,
    access: Access,
    handler: impl Fn(Arc<Call>, R) -> F + Copy + Send + Sync + 'static,
) -> Method
where
    R: From<Bytes> + Send + 'static,
    W: Write + Send + 'static,
    F: Future<Output = Result<W, Fault>> + Send + 'static,
{
    Method::standard(name, access, false).served_by(Box::new(move |call, http| {
        let mut grpc = grpc::<W, R>(&call);
        let service = service_fn(move |request: Request<R>| {
            handler(call.begin(), request.into_inner()).map_ok(Response::new).err_into()
        });
        async move { grpc.unary(service, http).await }.boxed()
    }))
}

/// Many requests, and one response.
pub fn client_stream<R, W, F>(
    name: &'static str,
    access: Access,
    handler: fn(Arc<Call>, Streaming<R>) -> F,
) -> Method
where
    R: From<Bytes> + Send + 'static,
    W: Write + Send + 'static,
    F: Future<Output = Result<W, Fault>> + Send + 'static,
{
    Method::standard(name, access, true).served_by(Box::new(move |call, http| {
        let mut grpc = grpc::<W, R>(&call);
        let service = service_fn(move |request: Request<Streaming<R>>| {
            handler(call.begin(), request.into_inner()).map_ok(Response::new).err_into()
        });
        async move { grpc.client_streaming(service, http).await }.boxed()
    }))
}

/// One request, and many responses.
pub fn server_stream<R, W, F>(
    name: &'static str,
    access: Access,
    handler: fn(Arc<Call>, R, Outbox<W>) -> F,
) -> Method
where
    R: From<Bytes> + Send + 'static,
    W: Write + Send + 'static,
    F: Future<Output = Result<(), Fault>> + Send + 'static,
{
    Method::standard(name, access, false).served_by(Box::new(move |call, http| {
        let mut grpc = grpc::<W, R>(&call);
        let service = service_fn(move |request: Request<R>| {
            ok(respond(call.begin(), |call, outbox| handler(call, request.into_inner(), outbox)))
        });
        async move { grpc.server_streaming(service, http).await }.boxed()
    }))
}

/// Many requests, and many responses.
pub fn two_way_stream<R, W, F>(
    name: &'static str,
    access: Access,
    handler: fn(Arc<Call>, Streaming<R>, Outbox<W>) -> F,
) -> Method
where
    R: From<Bytes> + Send + 'static,
    W: Write + Send + 'static,
    F: Future<Output = Result<(), Fault>> + Send + 'static,
{
    Method::standard(name, access, true).served_by(Box::new(move |call, http| {
        let mut grpc = grpc::<W, R>(&call);
        let service = service_fn(move |request: Request<Streaming<R>>| {
            ok(respond(call.begin(), |call, outbox| handler(call, request.into_inner(), outbox)))
        });
        async move { grpc.streaming(service, http).await }.boxed()
    }))
}

fn grpc<W: Write + Send + 'static, R: From<Bytes> + Send + 'static>(
    call: &Call,
) -> Grpc<Codec<W, R>> {
    Grpc::new(Codec::default())
        .max_decoding_message_size(call.largest_request())
        .accept_compressed(Gzip)
        .send_compressed(Gzip)
}

/// Where a handler puts its messages. It waits while the caller is slow to read.
pub struct Outbox<T> {
    call: Arc<Call>,
    messages: mpsc::Sender<Vec<T>>,
    sent_bytes: usize,
    /// Shared with the stream, which may hold messages after the producer has ended.
    unread: Arc<Mutex<Lease>>,
}

impl<T: Write> Outbox<T> {
    pub async fn send(&mut self, message: T) -> Result<(), Fault> {
        self.send_all(vec![message]).await
    }

    /// Hands over many small messages for the cost of one.
    pub async fn send_all(&mut self, messages: Vec<T>) -> Result<(), Fault> {
        self.call.restart_worker_time();
        let bytes: usize = messages.iter().map(Write::size).sum();
        self.sent_bytes = self.sent_bytes.saturating_add(bytes);
        // Two messages in the channel, one in HTTP/2, and this one.
        let size = UNREAD_BYTES + 4 * bytes.saturating_sub(2 * MESSAGE_BYTES);
        // These messages already exist, so waiting for room would hold their memory uncharged.
        if !self.is_small_with(bytes) {
            self.call.cover_now(&mut self.unread.lock(), size)?;
        }
        let sent = self.call.state.unless_stalled(self.messages.send(messages)).await?;
        sent.map_err(|_| Status::cancelled("the caller has gone").into())
    }

    /// Whether the stream need not be charged for buffers: it has sent little, or its messages are
    /// small and its caller keeps up.
    fn is_small_with(&self, bytes: usize) -> bool {
        self.sent_bytes <= SMALL_TRANSFER
            || bytes <= SMALL_TRANSFER / 2
                && self.messages.capacity() > 0
                && self.call.workers.memory.used() <= SMALL_CALL_BYTES
    }
}

/// Returns a stream at once, and runs `produce` as a task. Being a task, it
/// meets its deadline and frees its work even while nobody reads the stream.
/// Dropping the stream stops it.
fn respond<T, F>(
    call: Arc<Call>,
    produce: impl FnOnce(Arc<Call>, Outbox<T>) -> F,
) -> Response<Responses<T>>
where
    T: Send + 'static,
    F: Future<Output = Result<(), Fault>> + Send + 'static,
{
    let (messages, unread) = mpsc::channel(2);
    let (report, outcome) = oneshot::channel();
    let held = Arc::new(Mutex::new(call.lease()));
    let outbox = Outbox { call: call.clone(), messages, sent_bytes: 0, unread: held.clone() };
    let producer = produce(call.clone(), outbox);
    let task = async move {
        let _ = report.send(call.bound(producer).await);
        // Reading the stream to its end stops this task, so only an unread one is hung up on.
        call.peer.clone().hang_up_after(call.state.limits.stall_timeout).await;
    };
    let task = AbortOnDropHandle::new(tokio::spawn(task.in_current_span()));
    let status = async move {
        let outcome = outcome.await;
        drop((task, held));
        // A producer that panics must not look like one that finished.
        outcome.unwrap_or(Err(Fault::TaskFailed)).err().map(|fault| Err(fault.into()))
    };
    let status = stream::once(status).filter_map(std::future::ready);
    Response::new(ReceiverStream::new(unread).flat_map(stream::iter).map(Ok).chain(status).boxed())
}
