//! Streamed responses, each written by a task of its own.

use std::sync::Arc;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use parking_lot::Mutex;
use rungs_core::work::Lease;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Response, Status};
use tracing::Instrument;

use crate::service::errors::Fault;
use crate::service::limits::{MESSAGE_BYTES, SMALL_CALL_BYTES, SMALL_TRANSFER, UNREAD_BYTES};
use crate::service::runtime::Call;
use crate::service::wire::Write;

pub type Responses<T> = BoxStream<'static, Result<T, Status>>;

/// Where a producer puts its messages. It waits while the caller is slow to read.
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
        let bytes: usize = messages.iter().map(Write::size).sum();
        self.sent_bytes = self.sent_bytes.saturating_add(bytes);
        // Two messages in the channel, one in HTTP/2, and this one.
        let size = UNREAD_BYTES + 4 * bytes.saturating_sub(2 * MESSAGE_BYTES);
        // No wait, since the call's job is not paid for until this is.
        if !self.is_small_with(bytes) {
            self.call.cover_now(&mut self.unread.lock(), size)?;
        }
        let sent = self.call.state.unless_stalled(self.messages.send(messages)).await?;
        sent.map_err(|_| Status::cancelled("the caller has gone").into())
    }

    /// A stream of small messages stays small for as long as its caller keeps up.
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
pub fn respond<T, F>(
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
        // Still running after this, the stream has not been read to its end.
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
