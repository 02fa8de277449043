//! Runs the pieces of a job side by side, and gives their results in order.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::stream::{self, BoxStream, FusedStream};
use futures::{Stream, StreamExt};

use super::error::ClientError;
use super::placement::Placement;

/// Enough that a replica works while one piece's results, and the next's request, travel.
const PIECES_PER_REPLICA: usize = 3;
const FEWEST_AT_ONCE: usize = 4;
/// How far a job may get ahead of a slow piece, in rounds of the pieces that run at once.
const MOST_ROUNDS_AHEAD: usize = 8;
/// Results that wait for their turn. Past this, HTTP/2 holds their replicas back.
const MOST_WAITING_BYTES: usize = 32 << 20;

/// About the memory of some words or clues, each a `String`.
pub fn text_bytes<'a>(lists: impl IntoIterator<Item = &'a Vec<String>>) -> usize {
    lists.into_iter().flatten().map(|text| 48 + text.len()).sum()
}

/// The results of one part of a job. It chooses its replica when it is first polled.
pub type Piece<T> = BoxStream<'static, Result<T, ClientError>>;

pub fn pieces_at_once(placement: &Placement) -> usize {
    FEWEST_AT_ONCE.max(PIECES_PER_REPLICA * placement.ready_count())
}

/// Takes each of `pieces` only when it can start, so that it may be cut to fit what
/// earlier ones have shown. An error comes after all the results before it.
pub fn spread<T>(
    placement: Arc<Placement>,
    pieces: impl Stream<Item = Piece<T>>,
    weigh: fn(&T) -> usize,
) -> impl Stream<Item = Result<T, ClientError>> {
    let mut pieces = Box::pin(pieces.fuse());
    let mut window = Window { started: VecDeque::new(), running: 0, waiting_bytes: 0, weigh };
    stream::poll_fn(move |cx| window.poll_next(cx, pieces.as_mut(), pieces_at_once(&placement)))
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

const FEWEST_ROWS: usize = 8;
/// A piece should take at least this long, so that the cost of starting its call is negligible.
const SHORTEST_AIM: Duration = Duration::from_millis(100);
/// Pieces may take this share of the job so far. That outgrows any fixed cost of
/// a call, and is about all that the job loses by waiting for its last piece.
const SHARE_OF_JOB: u32 = 16;

/// A row takes from nanoseconds to seconds, so pieces are sized by how long the last ones took.
pub struct PieceSize {
    rows: Arc<AtomicUsize>,
    job_began: Instant,
}

impl PieceSize {
    pub fn new() -> Self {
        Self { rows: Arc::new(FEWEST_ROWS.into()), job_began: Instant::now() }
    }

    pub fn rows(&self) -> usize {
        self.rows.load(Relaxed)
    }

    /// Learns from a piece of this many rows, when it ends.
    pub fn timed<T: 'static>(
        &self,
        rows: usize,
        piece: impl Stream<Item = Result<T, ClientError>> + Send + 'static,
    ) -> Piece<T> {
        let (size, job_began, began) = (self.rows.clone(), self.job_began, Instant::now());
        let learn = stream::poll_fn(move |_| {
            let aim = SHORTEST_AIM.max(job_began.elapsed() / SHARE_OF_JOB);
            let fitting = (rows as f64 * aim.div_duration_f64(began.elapsed())) as usize;
            // The size changes by bounded steps, since one piece may be unusual, or be the few rows
            // that a slow pipe gave.
            let old = size.load(Relaxed);
            size.store(fitting.clamp(old / 2, old.max(4 * rows)).max(FEWEST_ROWS), Relaxed);
            Poll::Ready(None)
        });
        piece.chain(learn).boxed()
    }
}
