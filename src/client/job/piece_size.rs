//! A row takes from nanoseconds to seconds, so pieces are sized by how long the last ones took.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::time::{Duration, Instant};

use futures::{Stream, StreamExt, stream};

use super::spread::Piece;
use crate::client::error::ClientError;

const FEWEST_ROWS: usize = 8;
/// The cost of a call is lost in this.
const SHORTEST_AIM: Duration = Duration::from_millis(100);
/// Pieces may take this share of the job so far. That outgrows any fixed cost of
/// a call, and is about all that the job loses by waiting for its last piece.
const SHARE_OF_JOB: u32 = 16;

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
            // One piece is weak evidence, and the few rows of a slow pipe are none.
            let old = size.load(Relaxed);
            size.store(fitting.clamp(old / 2, old.max(4 * rows)).max(FEWEST_ROWS), Relaxed);
            Poll::Ready(None)
        });
        piece.chain(learn).boxed()
    }
}
