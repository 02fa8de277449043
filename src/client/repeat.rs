//! Calls that always give the same results, and so resume by starting again and passing over the
//! results that have been delivered.

use std::sync::Arc;

use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt};
use tonic::Status;

use super::error::ClientError;
use super::link::Link;
use super::placement::Placement;
use super::resume::{Failure, Messages, Resumable, Resuming};

/// Makes a call that has one reply. `send` gets a copy of the request for each try.
pub async fn unary<R, T, F>(
    placement: &Arc<Placement>,
    request: R,
    send: impl Fn(Link, R) -> F + Send + Sync + 'static,
) -> Result<T, ClientError>
where
    R: Clone + Send + Sync + 'static,
    T: Send + 'static,
    F: Future<Output = Result<T, Status>> + Send + 'static,
{
    let start = move |link, _| stream::once(send(link, request.clone()));
    let mut replies = streamed(placement.clone(), start, |reply| (None, vec![reply]));
    let reply = async { replies.next().await.expect("a try gives its reply or an error") };
    Ok(placement.client.by_deadline(reply).await?.remove(0))
}

/// Makes a call whose responses are streamed. `start` begins a try on the dictionary that it is
/// given, and `read` gives a response's results, with the dictionary's id if it has that.
pub fn streamed<M: Send + 'static, T: Send + 'static, S>(
    placement: Arc<Placement>,
    start: impl Fn(Link, String) -> S + Send + Sync + 'static,
    read: fn(M) -> (Option<String>, Vec<T>),
) -> BoxStream<'static, Result<Vec<T>, ClientError>>
where
    S: Stream<Item = Result<M, Status>> + Send + 'static,
{
    let start = Arc::new(move |link, dictionary| start(link, dictionary).boxed());
    let call = Repeated { start, read, delivered: 0, repeats: 0, has_ended: false };
    Resuming::new(placement, call).into_stream()
}

struct Repeated<M, T> {
    start: Arc<dyn Fn(Link, String) -> Messages<M> + Send + Sync>,
    read: fn(M) -> (Option<String>, Vec<T>),
    delivered: usize,
    /// Delivered results that this try has yet to send again.
    repeats: usize,
    has_ended: bool,
}

impl<M, T> Clone for Repeated<M, T> {
    fn clone(&self) -> Self {
        Self { start: self.start.clone(), ..*self }
    }
}

impl<M: Send + 'static, T: Send + 'static> Resumable for Repeated<M, T> {
    type Message = M;
    type Item = Vec<T>;

    fn start(&mut self, link: Link, dictionary: String) -> Messages<M> {
        self.repeats = self.delivered;
        (self.start)(link, dictionary)
    }

    fn enter(&mut self, response: M, placement: &Placement) -> Result<Option<Vec<T>>, Failure> {
        let (id, mut results) = (self.read)(response);
        id.into_iter().for_each(|id| placement.pin(id));
        self.repeats -= results.drain(..results.len().min(self.repeats)).count();
        self.delivered += results.len();
        Ok((!results.is_empty()).then_some(results))
    }

    fn enter_end(&mut self) -> Result<(), Status> {
        self.has_ended = true;
        Ok(())
    }

    fn is_owed(&self) -> bool {
        !self.has_ended
    }
}
