//! One batch of queries, and the jobs that answer it on the workers.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::convert::outcome;
use super::fanout::Sink;
use super::fault::Fault;
use super::limits::{LARGEST_MESSAGE, MESSAGE_BYTES};
use super::metrics::Outcomes;
use super::node::Node;
use super::wire::{AnswerHead, Piece, PieceWriter, Queries};
use crate::proto::{Outcome, Output};
use crate::registry::Loaded;
use crate::solver::{BLOCK, Ladders, Lease, Route, Unsolvable, View, Walker};

const TINY_BATCH: usize = 4;

/// A checked request, shared by its jobs.
pub struct Batch {
    pub node: Arc<Node>,
    pub view: View,
    pub queries: Queries,
    pub output: Output,
    pub max_ladders: u32,
    pub header: Bytes,
    /// Whether a large answer may be sent in parts.
    pub is_streamed: bool,
    /// Keeps the dictionary loaded, and the request counted as in flight.
    pub _held: (Arc<Loaded>, Lease),
}

impl Batch {
    /// A lone call for a few queries, whose caller is waiting on it.
    pub fn is_tiny(&self) -> bool {
        !self.is_streamed && self.queries.len() <= TINY_BATCH
    }
}

/// Answers some consecutive queries of a batch.
pub struct Job<'b> {
    batch: &'b Batch,
    sink: Sink<Piece>,
    walker: Walker,
    writer: PieceWriter,
    outcomes: Outcomes,
    sent_bytes: usize,
}

/// What a job took.
pub struct Cost {
    pub work: u64,
    pub bytes: usize,
}

impl<'b> Job<'b> {
    /// Returns the final piece; any before it go to `sink`.
    pub async fn run(
        batch: &'b Batch,
        range: Range<usize>,
        sink: Sink<Piece>,
    ) -> Result<(Piece, Cost), Fault> {
        let writer = PieceWriter::with_capacity(10 * range.len());
        let mut job = Self {
            batch,
            sink,
            walker: Walker::default(),
            writer,
            outcomes: [0; 7],
            sent_bytes: 0,
        };
        job.walker.pace.is_strict = batch.is_tiny();
        match batch.output {
            Output::Unspecified | Output::Length => job.lengths(range.clone()).await,
            _ => {
                for index in range.clone() {
                    job.ladders(index).await?;
                    job.walker.rest().await;
                }
            }
        }
        batch.node.metrics.count_outcomes(&job.outcomes);
        batch.node.metrics.count_methods(range.len(), job.walker.tally);
        let piece = job.piece(range.end == batch.queries.len());
        Ok((piece, Cost { work: job.walker.pace.work(), bytes: job.sent_bytes }))
    }

    async fn lengths(&mut self, range: Range<usize>) {
        let mut texts = Vec::with_capacity(BLOCK);
        let mut lengths = [Ok(0); BLOCK];
        for start in range.clone().step_by(BLOCK) {
            let block = start..range.end.min(start + BLOCK);
            texts.clear();
            texts.extend(block.clone().map(|index| self.batch.queries.get(index)));
            self.walker.lengths(&self.batch.view, &texts, &mut lengths[..block.len()]).await;
            for (index, &length) in block.zip(&lengths) {
                let head = self.head(index, length);
                self.writer.bare_answer(head);
            }
        }
    }

    async fn ladders(&mut self, index: usize) -> Result<(), Fault> {
        let batch = self.batch;
        let ladders =
            match Route::find(&batch.view, batch.queries.get(index), &mut self.walker.pace).await {
                Ok(route) => self.walker.ladders(&route).await,
                Err(cause) => Err(cause),
            };
        let mut head =
            self.head(index, ladders.as_ref().map(Ladders::length).map_err(|&cause| cause));
        let Ok(ladders) = ladders else { return self.answer(head, 0).await };
        // A slow reader keeps these in memory.
        let _held = (ladders.bytes() > MESSAGE_BYTES).then(|| batch.node.hold(ladders.bytes()));
        let pace = &mut self.walker.pace;
        if matches!(batch.output, Output::Count | Output::AllLadders) {
            head.ladder_count = ladders.count_through(|_| true, pace).await;
        }
        match batch.output {
            Output::CommonestLadder => {
                let words = ladders.commonest_through(|_| true, pace).await.unwrap_or_default();
                self.writer.ladder(ladders.spell(&words));
            }
            Output::FirstLadder => self.list(&ladders, head, 1).await?,
            Output::AllLadders => {
                head.truncated = head.ladder_count > batch.max_ladders.into();
                self.list(&ladders, head, batch.max_ladders).await?;
            }
            _ => {}
        }
        self.answer(head, self.writer.ladder_bytes()).await
    }

    /// Writes up to `most` ladders, and leaves the last of them for the final
    /// answer. Where an answer is cut depends on its own ladders alone.
    async fn list(
        &mut self,
        ladders: &Ladders<'_>,
        head: AnswerHead,
        most: u32,
    ) -> Result<(), Fault> {
        let mut listing = ladders.listing();
        for _ in 0..most {
            let Some(words) = listing.advance() else { break };
            let before = self.writer.ladder_bytes();
            self.writer.ladder(ladders.spell(words));
            self.walker.pace.spend(8 * words.len());
            if self.writer.ladder_bytes() > MESSAGE_BYTES {
                if self.batch.is_streamed && before > 0 {
                    self.answer(head, before).await?;
                } else if !self.batch.is_streamed && self.writer.ladder_bytes() > LARGEST_MESSAGE {
                    return Err(Fault::AnswersTooLarge);
                }
            }
            self.walker.rest().await;
        }
        Ok(())
    }

    #[inline]
    async fn answer(&mut self, head: AnswerHead, ladder_bytes: usize) -> Result<(), Fault> {
        // Sent only now, so that the job's final piece is never empty.
        if self.writer.answer_bytes() + ladder_bytes > MESSAGE_BYTES
            && self.writer.answer_bytes() > 0
        {
            self.walker.let_go();
            let piece = self.piece(false);
            self.sink.send(piece).await;
        }
        self.writer.answer(head, ladder_bytes);
        if self.batch.header.len() + self.writer.answer_bytes() + 2 > LARGEST_MESSAGE {
            let is_streamed = self.batch.is_streamed;
            return Err(if is_streamed { Fault::LadderTooLarge } else { Fault::AnswersTooLarge });
        }
        Ok(())
    }

    #[inline]
    fn head(&mut self, index: usize, length: Result<u32, Unsolvable>) -> AnswerHead {
        let outcome = length.map_or_else(outcome, |_| Outcome::Found);
        self.outcomes[outcome as usize] += 1;
        AnswerHead {
            index: index as u32,
            outcome,
            length: length.unwrap_or(0),
            ..AnswerHead::default()
        }
    }

    fn piece(&mut self, is_last: bool) -> Piece {
        self.sent_bytes += self.writer.answer_bytes();
        Piece { header: self.batch.header.clone(), answers: self.writer.take_answers(), is_last }
    }
}
