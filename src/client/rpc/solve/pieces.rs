//! Shares queries among replicas, as one call of Solve for each piece.

use std::future::poll_fn;
use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use futures::{Stream, StreamExt, future, stream};
use rungs_core::engine::{AnswerPart, Queries, QueryBatch};

use super::call::{BatchAnswers, SolveCall};
use super::progress::{MOST_BATCHES, Slice};
use crate::client::error::ClientError;
use crate::client::job::piece_size::PieceSize;
use crate::client::job::placement::Placement;
use crate::client::job::resume::Resuming;
use crate::client::job::spread::{Piece, WORD_BYTES, spread};
use crate::client::rpc::look_up::look_up;
use crate::proto::SolveRequest;

/// A piece takes no further batch once those that it holds weigh this much.
const FULL_PIECE_BYTES: usize = 4 * QueryBatch::FULL_BYTES;

pub async fn solve_spread<E: From<ClientError>>(
    placement: Arc<Placement>,
    settings: SolveRequest,
    batches: impl Stream<Item = QueryBatch>,
    mut deliver: impl FnMut(&QueryBatch, Vec<AnswerPart>) -> Result<(), E>,
) -> Result<(), E> {
    let cutter = Cutter {
        batches: pin!(batches.fuse()),
        unsent: None,
        settings,
        is_pinned: false,
        size: PieceSize::new(),
        placement: placement.clone(),
    };
    let deliver = |(batch, parts): BatchAnswers| deliver(&batch, parts).map(ControlFlow::Continue);
    spread(&placement, stream::unfold(cutter, Cutter::next), weigh, deliver).await
}

fn weigh((_, parts): &BatchAnswers) -> usize {
    let lists = parts.iter().flat_map(|part| part.answer.ladders.iter().chain(&part.answer.levels));
    size_of_val(&parts[..]) + WORD_BYTES * lists.map(Vec::len).sum::<usize>()
}

struct Cutter<S> {
    batches: S,
    /// The end of a batch whose beginning is in a piece.
    unsent: Option<Slice>,
    settings: SolveRequest,
    is_pinned: bool,
    size: PieceSize,
    placement: Arc<Placement>,
}

impl<S: Stream<Item = QueryBatch> + Unpin> Cutter<S> {
    async fn next(mut self) -> Option<(Piece<BatchAnswers>, Self)> {
        let slices = self.cut().await?;
        if !self.is_pinned && slices.iter().any(|slice| slice.batch.word_list().is_none()) {
            self.is_pinned = true;
            match look_up(&self.placement, self.settings.dictionary.clone(), Vec::new()).await {
                Ok(found) => self.settings.dictionary = found.dictionary_id,
                Err(error) => return Some((stream::once(future::err(error)).boxed(), self)),
            }
        }
        let rows = slices.iter().map(|slice| slice.queries.len()).sum();
        let mut call = SolveCall::new(self.settings.clone());
        slices.into_iter().for_each(|slice| call.push(slice));
        call.close();
        let answers = Resuming::new(self.placement.clone(), call).into_stream();
        Some((self.size.timed(rows, answers), self))
    }

    /// Waits only for the first batch, so that a slow pipe's rows are answered as they come.
    async fn cut(&mut self) -> Option<Vec<Slice>> {
        let mut slice = match self.unsent.take() {
            Some(unsent) => unsent,
            None => Slice::whole(self.batches.next().await?),
        };
        let (mut slices, mut room, mut weight) = (Vec::new(), self.size.rows(), 0);
        loop {
            if slice.queries.len() > room {
                let cut = slice.queries.start + room;
                self.unsent =
                    Some(Slice { batch: slice.batch.clone(), queries: cut..slice.queries.end });
                slice.queries.end = cut;
            }
            room -= slice.queries.len();
            weight += slice.batch.weight();
            slices.push(slice);
            if room == 0 || weight >= FULL_PIECE_BYTES || slices.len() == MOST_BATCHES {
                return Some(slices);
            }
            match poll_fn(|cx| Poll::Ready(self.batches.poll_next_unpin(cx))).await {
                Poll::Ready(Some(batch)) => slice = Slice::whole(batch),
                _ => return Some(slices),
            }
        }
    }
}
