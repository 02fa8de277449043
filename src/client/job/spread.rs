//! Runs the pieces of a job side by side, and gives their results in order.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::ops::ControlFlow;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use futures::stream::{BoxStream, FusedStream};
use futures::{Stream, StreamExt};

use super::placement::Placement;
use crate::client::error::ClientError;

/// Enough that a replica works while one piece's results, and the next's request, travel.
const PIECES_PER_REPLICA: usize = 3;
const FEWEST_AT_ONCE: usize = 4;
/// How far a job may get ahead of a slow piece, in rounds of the pieces that run at once.
const MOST_ROUNDS_AHEAD: usize = 8;
/// Results that wait for their turn. Past this, HTTP/2 holds their replicas back.
const MOST_WAITING_BYTES: usize = 32 << 20;
/// About what a word takes as a `String`.
pub const WORD_BYTES: usize = 48;

/// The results of one part of a job. It chooses its replica when it is first polled.
pub type Piece<T> = BoxStream<'static, Result<T, ClientError>>;

pub fn pieces_at_once(placement: &Placement) -> usize {
    FEWEST_AT_ONCE.max(PIECES_PER_REPLICA * placement.ready_count())
}

/// Takes each of `pieces` only when it can start, so that it may be cut to fit what
/// earlier ones have shown. An error comes after all the results before it.
pub async fn spread<T, E: From<ClientError>>(
    placement: &Placement,
    pieces: impl Stream<Item = Piece<T>>,
    weigh: fn(&T) -> usize,
    mut deliver: impl FnMut(T) -> Result<ControlFlow<()>, E>,
) -> Result<(), E> {
    let mut pieces = pin!(pieces.fuse());
    let mut window = Window { started: VecDeque::new(), running: 0, waiting_bytes: 0, weigh };
    while let Some(result) =
        poll_fn(|cx| window.poll_next(cx, pieces.as_mut(), pieces_at_once(placement))).await
    {
        if deliver(result?)?.is_break() {
            break;
        }
    }
    Ok(())
}

struct Window<T> {
    started: VecDeque<Started<T>>,
    running: usize,
    waiting_bytes: usize,
    weigh: fn(&T) -> usize,
}

struct Started<T> {
    waiting: VecDeque<(Result<T, ClientError>, usize)>,
    rest: Option<Piece<T>>,
}

impl<T> Window<T> {
    fn poll_next(
        &mut self,
        cx: &mut Context<'_>,
        mut pieces: Pin<&mut impl FusedStream<Item = Piece<T>>>,
        at_once: usize,
    ) -> Poll<Option<Result<T, ClientError>>> {
        loop {
            while self.running < at_once
                && self.started.len() < MOST_ROUNDS_AHEAD * at_once
                && self.waiting_bytes < MOST_WAITING_BYTES
                && let Poll::Ready(Some(piece)) = pieces.as_mut().poll_next(cx)
            {
                self.started.push_back(Started { waiting: VecDeque::new(), rest: Some(piece) });
                self.running += 1;
            }
            let was_running = self.running;
            self.read_ahead(cx);
            let Some(first) = self.started.front_mut() else {
                return if pieces.is_terminated() { Poll::Ready(None) } else { Poll::Pending };
            };
            if let Some((result, bytes)) = first.waiting.pop_front() {
                self.waiting_bytes -= bytes;
                return Poll::Ready(Some(result));
            }
            if first.rest.is_none() {
                self.started.pop_front();
            } else if self.running == was_running {
                return Poll::Pending;
            }
        }
    }

    /// The first piece is read whatever the others hold, or the job could never move on.
    fn read_ahead(&mut self, cx: &mut Context<'_>) {
        for (at, Started { waiting, rest }) in self.started.iter_mut().enumerate() {
            while (if at == 0 {
                waiting.is_empty()
            } else {
                self.waiting_bytes < MOST_WAITING_BYTES
            }) && let Some(piece) = rest
                && let Poll::Ready(result) = piece.poll_next_unpin(cx)
            {
                if !matches!(result, Some(Ok(_))) {
                    *rest = None;
                    self.running -= 1;
                }
                if let Some(result) = result {
                    let bytes = result.as_ref().map_or(0, self.weigh);
                    self.waiting_bytes += bytes;
                    waiting.push_back((result, bytes));
                }
            }
        }
    }
}
