//! Streamed responses, each written by a task of its own.

use std::sync::Arc;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Response, Status};
use tracing::Instrument;

use crate::service::runtime::{Call, Fault, ServerState};

pub type Responses<T> = BoxStream<'static, Result<T, Status>>;

/// Where a producer puts its messages. It waits while the caller is slow to read.
pub struct Outbox<T> {
    state: Arc<ServerState>,
    messages: mpsc::Sender<T>,
}

impl<T> Outbox<T> {
    pub async fn send(&self, message: T) -> Result<(), Fault> {
        let sent = self.state.unless_stalled(self.messages.send(message)).await?;
        sent.map_err(|_| Status::cancelled("the caller has gone").into())
    }
}

/// Returns a stream at once, and runs `produce` as a task. Being a task, it
/// meets its deadline and frees its work even while nobody reads the stream.
/// Dropping the stream stops it.
pub fn respond<T, F>(
    call: Arc<Call>,
    produce: impl FnOnce(Arc<ServerState>, Outbox<T>) -> F,
) -> Response<Responses<T>>
where
    T: Send + 'static,
    F: Future<Output = Result<(), Fault>> + Send + 'static,
{
    let (messages, unread) = mpsc::channel(2);
    let (report, outcome) = oneshot::channel();
    let producer = produce(call.state.clone(), Outbox { state: call.state.clone(), messages });
    let task = async move {
        let _ = report.send(call.bound(producer).await);
        // Still running after this, the stream has not been read to its end.
        call.peer.clone().hang_up_after(call.state.limits.stall_timeout).await;
    };
    let task = AbortOnDropHandle::new(tokio::spawn(task.in_current_span()));
    let status = async move {
        let outcome = outcome.await;
        drop(task);
        // A producer that panics must not look like one that finished.
        outcome.unwrap_or(Err(Fault::TaskFailed)).err().map(|fault| Err(fault.into()))
    };
    let status = stream::once(status).filter_map(std::future::ready);
    Response::new(ReceiverStream::new(unread).map(Ok).chain(status).boxed())
}
