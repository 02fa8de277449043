//! Answers some consecutive queries of a batch. This is where an output gets its meaning.

use std::ops::Range;

use super::answer::AnswerHead;
use super::batch::Batch;
use super::options::Output;
use super::queries::Queries;
use super::writer::AnswerWriter;
use crate::engine::jobs::{RESULT_BYTES, Sink};
use crate::solver::{BLOCK, Ladders, QueryContext, ResolvedQuery};

/// What a job took.
pub(super) struct Cost {
    pub work: u64,
    pub bytes: usize,
}

pub(super) struct SolveJob<'b, Q, W: AnswerWriter> {
    batch: &'b Batch<Q, W>,
    /// Absent for a writer that is never full.
    sink: Option<Sink<W::Written>>,
    context: QueryContext<'b>,
    writer: W,
}

/// Answers a whole batch with no job, for a writer that is never full.
pub async fn answer_at_once<Q: Queries, W: AnswerWriter>(
    batch: &Batch<Q, W>,
) -> Result<W::Written, W::Error> {
    Ok(SolveJob::run(batch, 0..batch.queries.count(), None).await?.0)
}

impl<'b, Q: Queries, W: AnswerWriter> SolveJob<'b, Q, W> {
    /// Returns the final answers; any before them go to `sink`.
    pub async fn run(
        batch: &'b Batch<Q, W>,
        range: Range<usize>,
        sink: Option<Sink<W::Written>>,
    ) -> Result<(W::Written, Cost), W::Error> {
        let (context, writer) = (batch.view.context(), batch.writer.for_job(range.len()));
        let mut job = Self { batch, sink, context, writer };
        job.context.meter.is_strict = batch.is_tiny;
        if batch.output == Output::Length {
            job.lengths(range.clone()).await;
        } else {
            for index in range.clone() {
                let answered = job.answer(index).await;
                job.hand_on().await;
                answered?;
            }
        }
        batch.answered.add(range.len(), job.context.methods);
        let (written, bytes) = job.writer.finish(range.end == batch.queries.count());
        Ok((written, Cost { work: job.context.meter.work(), bytes }))
    }

    async fn lengths(&mut self, range: Range<usize>) {
        let (mut texts, mut lengths) = ([(&[][..], &[][..]); BLOCK], [Ok(0); BLOCK]);
        for start in range.clone().step_by(BLOCK) {
            let block = start..range.end.min(start + BLOCK);
            let (texts, lengths) = (&mut texts[..block.len()], &mut lengths[..block.len()]);
            for (texts, index) in texts.iter_mut().zip(block.clone()) {
                *texts = self.batch.queries.texts(index);
            }
            self.context.lengths(&self.batch.view.view, texts, lengths).await;
            for (index, &mut length) in block.zip(lengths) {
                self.writer.bare_answer(AnswerHead::new(index, length));
            }
        }
    }

    async fn answer(&mut self, index: usize) -> Result<(), W::Error> {
        let Batch { queries, view, memory, output, max_ladders, .. } = self.batch;
        let query = ResolvedQuery::find(&view.view, queries.texts(index), &mut self.context.meter);
        let found = match query.await {
            Ok(query) => self.context.ladders(&query).await,
            Err(cause) => Err(cause),
        };
        let length = found.as_ref().map(Ladders::length).map_err(|&cause| cause);
        let mut head = AnswerHead::new(index, length);
        let Ok(ladders) = found else { return self.writer.end_answer(head) };
        // A slow reader keeps these in memory.
        let _held = (ladders.bytes() > RESULT_BYTES).then(|| memory.hold(ladders.bytes()));
        let meter = &mut self.context.meter;
        match output {
            Output::Length => {}
            Output::Count => head.ladder_count = ladders.count_through(|_| true, meter).await,
            Output::FirstLadder => self.list(&ladders, head, 1).await?,
            Output::CommonestLadder => {
                let words = ladders.commonest_through(|_| true, meter).await.unwrap_or_default();
                self.writer.ladder(head, ladders.spell(&words))?;
            }
            Output::AllLadders => {
                head.ladder_count = ladders.count_through(|_| true, meter).await;
                head.truncated = head.ladder_count > u64::from(*max_ladders);
                self.list(&ladders, head, *max_ladders).await?;
            }
        }
        self.writer.end_answer(head)
    }

    async fn list(
        &mut self,
        ladders: &Ladders<'_>,
        head: AnswerHead,
        most: u32,
    ) -> Result<(), W::Error> {
        let mut listing = ladders.listing();
        for _ in 0..most {
            let Some(words) = listing.advance() else { break };
            self.writer.ladder(head, ladders.spell(words))?;
            self.context.meter.spend(8 * words.len());
            self.hand_on().await;
        }
        Ok(())
    }

    /// Sends what is full, and pauses if that is due.
    #[inline]
    async fn hand_on(&mut self) {
        if let Some(sink) = &mut self.sink
            && let Some(full) = self.writer.take_full()
        {
            self.context.release_indexes();
            sink.send(full).await;
        }
        self.context.pause_if_due().await;
    }
}
