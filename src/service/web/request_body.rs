//! A request's body on the HTTP port, whose caller may fall silent or be refused while it sends.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Version};
use http_body::{Body as _, Frame, SizeHint};
use http_body_util::BodyExt;
use rungs_core::work::Quota;
use tokio::time::{Sleep, sleep, timeout};
use tonic::Status;
use tonic::body::Body;

use crate::service::errors::Fault;
use crate::service::limits::SILENCE;

/// How long the rest of a refused request is read and thrown away.
const DISCARD_TIME: Duration = Duration::from_secs(5);

/// `discards` bounds the refused requests that are still being read.
pub fn watched(request: Request<Body>, discards: &Arc<Quota>) -> Request<Body> {
    let (has_pings, discards) = (request.version() == Version::HTTP_2, discards.clone());
    request.map(|body| Body::new(Watched { body, has_pings, silence: None, discards }))
}

struct Watched {
    /// Empty once it has ended or failed.
    body: Body,
    /// HTTP/2's pings find a caller that has fallen silent. HTTP/1 needs a timer.
    has_pings: bool,
    silence: Option<Pin<Box<Sleep>>>,
    discards: Arc<Quota>,
}

impl http_body::Body for Watched {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = match Pin::new(&mut self.body).poll_frame(context) {
            Poll::Ready(frame) => frame,
            Poll::Pending if self.has_pings => return Poll::Pending,
            Poll::Pending => {
                let silence = self.silence.get_or_insert_with(|| Box::pin(sleep(SILENCE)));
                ready!(silence.as_mut().poll(context));
                Some(Err(Fault::Silent.into()))
            }
        };
        self.silence = None;
        if !matches!(frame, Some(Ok(_))) {
            self.body = Body::empty();
        }
        Poll::Ready(frame)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// Leaving a request unread resets its stream or its socket, and many clients then lose the refusal.
impl Drop for Watched {
    fn drop(&mut self) {
        if !self.body.is_end_stream()
            && let Some(place) = self.discards.try_take()
        {
            let mut rest = std::mem::take(&mut self.body);
            tokio::spawn(timeout(DISCARD_TIME, async move {
                while let Some(Ok(_)) = rest.frame().await {}
                drop(place);
            }));
        }
    }
}
