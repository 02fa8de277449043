//! Calls that have one reply, and are safe to repeat from their start.

use std::sync::Arc;

use futures::{StreamExt, stream};
use tonic::Status;

use super::placement::Placement;
use super::resume::{Messages, Resumable, Resuming};
use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::retry::Stop;

/// `send` gets a copy of the request for each try.
pub async fn call<R, T, F>(
    placement: &Arc<Placement>,
    request: R,
    send: impl Fn(Link, R) -> F + Send + Sync + 'static,
) -> Result<T, ClientError>
where
    R: Clone + Send + Sync + 'static,
    T: Send + 'static,
    F: Future<Output = Result<T, Status>> + Send + 'static,
{
    let start: Start<T> = Arc::new(move |link| stream::once(send(link, request.clone())).boxed());
    let mut run = Resuming::new(placement.clone(), UnaryCall(start)).into_stream();
    let reply = async { run.next().await.expect("a unary call is owed its reply") };
    placement.client.by_deadline(reply).await
}

type Start<T> = Arc<dyn Fn(Link) -> Messages<T> + Send + Sync>;

struct UnaryCall<T>(Start<T>);

impl<T> Clone for UnaryCall<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + 'static> Resumable for UnaryCall<T> {
    type Message = T;
    type Item = T;

    fn start(&mut self, link: Link) -> Messages<T> {
        self.0(link)
    }

    fn enter(&mut self, reply: T) -> Result<Option<T>, Stop> {
        Ok(Some(reply))
    }

    /// It is dropped at its first reply.
    fn is_owed(&self) -> bool {
        true
    }
}
