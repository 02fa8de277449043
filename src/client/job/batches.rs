//! Sends batches as unary calls, several at a time, pinned to the dictionary that first answered.

use std::ops::{ControlFlow, Range};
use std::pin::pin;
use std::sync::Arc;

use futures::future::{self, BoxFuture};
use futures::{Stream, StreamExt, TryFutureExt, stream};

use super::piece_size::PieceSize;
use super::placement::Placement;
use super::spread::{Piece, spread};
use crate::client::error::ClientError;

/// The dictionary's id, and a result for each row.
pub type Reply<Row> = BoxFuture<'static, Result<(String, Vec<Row>), ClientError>>;

pub trait UnaryBatch: Send + 'static {
    /// A request with no rows.
    type Settings: Clone;
    type Row: Send + 'static;

    fn rows(&self) -> usize;

    fn pin(settings: &mut Self::Settings, id: String);

    fn weigh(row: &Self::Row) -> usize;

    fn ask(
        &self,
        rows: Range<usize>,
        settings: Self::Settings,
        placement: Arc<Placement>,
    ) -> Reply<Self::Row>;
}

/// Results of some rows, with their batch if they are its last.
type Answered<B> = (Vec<<B as UnaryBatch>::Row>, Option<B>);

/// `deliver` gets each batch back whole, in order, however replicas shared it.
pub async fn call_in_order<B: UnaryBatch, E: From<ClientError>>(
    placement: Arc<Placement>,
    settings: B::Settings,
    batches: impl Stream<Item = B>,
    mut deliver: impl FnMut(B, Vec<B::Row>) -> Result<(), E>,
) -> Result<(), E> {
    let cutter = Cutter {
        batches: pin!(batches),
        partly_sent: None,
        settings,
        is_pinned: false,
        size: PieceSize::new(),
        placement: placement.clone(),
    };
    let mut results = Vec::new();
    let gather = |(rows, batch): Answered<B>| {
        results.extend(rows);
        if let Some(batch) = batch {
            deliver(batch, std::mem::take(&mut results))?;
        }
        Ok(ControlFlow::Continue(()))
    };
    let weigh = |(rows, _): &Answered<B>| rows.iter().map(B::weigh).sum();
    spread(&placement, stream::unfold(cutter, Cutter::next), weigh, gather).await
}

struct Cutter<S, B: UnaryBatch> {
    batches: S,
    /// A batch, and its first row that is in no piece yet.
    partly_sent: Option<(B, usize)>,
    settings: B::Settings,
    is_pinned: bool,
    size: PieceSize,
    placement: Arc<Placement>,
}

impl<S: Stream<Item = B> + Unpin, B: UnaryBatch> Cutter<S, B> {
    async fn next(mut self) -> Option<(Piece<Answered<B>>, Self)> {
        let (batch, first) = match self.partly_sent.take() {
            Some(partly_sent) => partly_sent,
            None => (self.batches.next().await?, 0),
        };
        let is_shared = self.placement.client.replicas.are_several();
        let end = if is_shared { batch.rows().min(first + self.size.rows()) } else { batch.rows() };
        let mut reply = batch.ask(first..end, self.settings.clone(), self.placement.clone());
        if !self.is_pinned {
            // The first piece goes alone, to learn the id that the rest must use.
            let first_reply = reply.await;
            if let Ok((id, _)) = &first_reply {
                B::pin(&mut self.settings, id.clone());
            }
            self.is_pinned = end > first || first_reply.is_err();
            reply = Box::pin(future::ready(first_reply));
        }
        let mut finished = Some(batch);
        self.partly_sent = finished.take_if(|batch| end < batch.rows()).map(|batch| (batch, end));
        let answered = stream::once(reply.map_ok(|(_, rows)| (rows, finished)));
        Some((self.size.timed(end - first, answered), self))
    }
}
