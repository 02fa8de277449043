//! Answers some consecutive queries of a batch. This is where an output gets its meaning.

use std::ops::Range;
use std::pin::pin;
use std::time::Duration;

use super::answer::AnswerHead;
use super::batch::Batch;
use super::options::Output;
use super::queries::Queries;
use super::writer::AnswerWriter;
use crate::dictionary::quoted;
use crate::engine::error::Error;
use crate::solver::{
    BLOCK, Ladders, MoveCost, QueryContext, RangeWalk, ResolvedQuery, Texts, Unsolvable, cheapest,
};
use crate::work::{RESULT_BYTES, Sink, wait_if_call_is_large, within_time};

/// What a job took.
pub(super) struct Cost {
    pub work: u64,
    pub bytes: usize,
}

/// Why an answer's words were not all written.
enum Unwritten<E> {
    /// It has none, which is an answer too.
    Unsolvable(Unsolvable),
    Refused(E),
}

impl<E> From<Unsolvable> for Unwritten<E> {
    fn from(cause: Unsolvable) -> Self {
        Self::Unsolvable(cause)
    }
}

pub(super) struct SolveJob<'b, Q, W: AnswerWriter> {
    batch: &'b Batch<Q, W>,
    /// Absent for a writer that is never full.
    sink: Option<Sink<W::Written>>,
    context: QueryContext<'b>,
    writer: W,
}

fn too_costly((begin, end): Texts<'_>, limit: Duration) -> Error {
    let [begin, end] = [begin, end].map(|text| quoted(&String::from_utf8_lossy(text)));
    Error::QueryTooCostly { query: format!("the query from {begin} to {end}"), limit }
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
            let limit = batch.workers.executor.max_query_time();
            for index in range.clone() {
                let answered = within_time(limit, pin!(job.answer(index))).await;
                let answered = answered.unwrap_or_else(|limit| {
                    Err(too_costly(batch.queries.texts(index), limit).into())
                });
                job.hand_on().await;
                answered?;
            }
        }
        batch.workers.answered.add(range.len(), job.context.methods);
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
        let Batch { queries, view, .. } = self.batch;
        let mut head = AnswerHead::new(index, Ok(0));
        let written =
            match ResolvedQuery::find(&view.view, queries.texts(index), &mut self.context.meter)
                .await
            {
                Ok(query) => self.write_output(&query, &mut head).await,
                Err(cause) => Err(cause.into()),
            };
        match written {
            Ok(()) => self.writer.end_answer(head),
            Err(Unwritten::Unsolvable(cause)) => {
                self.writer.end_answer(AnswerHead::new(index, Err(cause)))
            }
            Err(Unwritten::Refused(error)) => Err(error),
        }
    }

    #[inline]
    async fn write_output(
        &mut self,
        query: &ResolvedQuery<'_>,
        head: &mut AnswerHead,
    ) -> Result<(), Unwritten<W::Error>> {
        let Batch { output, step_cost, .. } = *self.batch;
        match output {
            Output::Length => self.find_par(query, head).await.map(drop)?,
            Output::Count => {
                let ladders = self.find_shortest(query, head).await?;
                head.ladder_count = ladders.count_through(|_| true, &mut self.context.meter).await;
            }
            Output::FirstLadder => {
                let ladders = self.find_shortest(query, head).await?;
                self.list(&ladders, *head, 1).await?;
            }
            Output::CommonestLadder => {
                let ladders = self.find_shortest(query, head).await?;
                let words = ladders.commonest_through(|_| true, &mut self.context.meter).await;
                self.writer
                    .ladder(*head, ladders.spell(&words.unwrap_or_default()))
                    .map_err(Unwritten::Refused)?;
            }
            Output::AllLadders => {
                let ladders = self.find_shortest(query, head).await?;
                self.count_and_list(&ladders, head).await?;
            }
            // The rarer outputs are boxed, to keep the job's own state small.
            Output::CommonLadders => Box::pin(self.common_ladders(query, head)).await?,
            Output::Levels => Box::pin(self.levels(query, head)).await?,
            Output::LaddersInRange => Box::pin(self.ladders_in_range(query, head)).await?,
            Output::LeastRarity => {
                Box::pin(self.cheapest(query, head, MoveCost::Rarity { step_cost })).await?
            }
            Output::LeastLetterDistance => {
                Box::pin(self.cheapest(query, head, MoveCost::LetterDistance)).await?
            }
        }
        Ok(())
    }

    async fn find_par(
        &mut self,
        query: &ResolvedQuery<'_>,
        head: &mut AnswerHead,
    ) -> Result<u32, Unsolvable> {
        let par = self.context.steps(query).await?;
        head.length = Ok(par + 1);
        Ok(par)
    }

    #[inline]
    async fn find_shortest<'q>(
        &mut self,
        query: &ResolvedQuery<'q>,
        head: &mut AnswerHead,
    ) -> Result<Ladders<'q>, Unsolvable> {
        let ladders = self.context.ladders(query).await?;
        head.length = Ok(ladders.length());
        Ok(ladders)
    }

    #[inline]
    async fn list(
        &mut self,
        ladders: &Ladders<'_>,
        head: AnswerHead,
        most: u32,
    ) -> Result<(), Unwritten<W::Error>> {
        let mut listing = ladders.listing();
        for _ in 0..most {
            let Some(words) = listing.advance() else { break };
            self.writer.ladder(head, ladders.spell(words)).map_err(Unwritten::Refused)?;
            self.context.meter.spend(8 * words.len());
            self.hand_on().await;
        }
        Ok(())
    }

    #[inline]
    async fn count_and_list(
        &mut self,
        ladders: &Ladders<'_>,
        head: &mut AnswerHead,
    ) -> Result<(), Unwritten<W::Error>> {
        let most = self.batch.max_ladders;
        head.ladder_count = ladders.count_through(|_| true, &mut self.context.meter).await;
        head.truncated = head.ladder_count > most.into();
        self.list(ladders, *head, most).await
    }

    async fn common_ladders(
        &mut self,
        query: &ResolvedQuery<'_>,
        head: &mut AnswerHead,
    ) -> Result<(), Unwritten<W::Error>> {
        self.find_par(query, head).await?;
        let common = self.batch.common.as_ref().expect("the batch has it for this output");
        let mut context = common.context();
        let ladders = context.ladders_between(&common.view, query.words()).await;
        self.context.absorb(&context);
        drop(context);
        match ladders {
            Ok(ladders) => self.count_and_list(&ladders, head).await,
            Err(_) => Ok(()),
        }
    }

    async fn levels(
        &mut self,
        query: &ResolvedQuery<'_>,
        head: &mut AnswerHead,
    ) -> Result<(), Unwritten<W::Error>> {
        let ladders = self.find_shortest(query, head).await?;
        head.ladder_count = ladders.count_through(|_| true, &mut self.context.meter).await;
        for (steps, level) in (0..).zip(ladders.levels(&mut self.context.meter).await) {
            let longest = level.iter().map(|word| word.len()).max().unwrap_or(0);
            for words in level.chunks(RESULT_BYTES / (longest + 3)) {
                self.writer.level(*head, steps, words).map_err(Unwritten::Refused)?;
                self.context.meter.spend(20 * words.len());
                self.hand_on().await;
            }
        }
        Ok(())
    }

    /// Every part of an answer says whether it is truncated, so the ladders are counted first.
    async fn ladders_in_range(
        &mut self,
        query: &ResolvedQuery<'_>,
        head: &mut AnswerHead,
    ) -> Result<(), Unwritten<W::Error>> {
        let (steps, most) = (&self.batch.steps, u64::from(self.batch.max_ladders));
        let shortest = self.find_shortest(query, head).await?;
        // The walk may be long, and has no use for an index or a scratch.
        self.context.release_indexes();
        let (par, meter) = (shortest.length() - 1, &mut self.context.meter);
        let at_par = if steps.contains(&par.into()) {
            shortest.count_through(|_| true, meter).await
        } else {
            0
        };
        drop(shortest);
        let mut walk =
            RangeWalk::new(query, par, *steps.start() as u32..=*steps.end() as u32, meter).await;
        let count = if at_par > most {
            at_par
        } else {
            walk.count(most + 1, &mut self.context.meter).await
        };
        head.truncated = count > most;
        for _ in 0..count.min(most) {
            let Some(words) = walk.next(&mut self.context.meter).await else { break };
            self.writer.ladder(*head, words).map_err(Unwritten::Refused)?;
            self.context.meter.spend(8 * *steps.end() as usize);
            self.hand_on().await;
        }
        Ok(())
    }

    async fn cheapest(
        &mut self,
        query: &ResolvedQuery<'_>,
        head: &mut AnswerHead,
        cost: MoveCost,
    ) -> Result<(), Unwritten<W::Error>> {
        self.find_par(query, head).await?;
        let words;
        (words, head.cost) = cheapest(query, cost, &mut self.context).await;
        self.writer.ladder(*head, words.into_iter()).map_err(Unwritten::Refused)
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
        if self.context.meter.is_due() {
            self.context.release_indexes();
            wait_if_call_is_large(&*self.batch.workers.executor).await;
        }
        self.context.pause_if_due().await;
    }
}
