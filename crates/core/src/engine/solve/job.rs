//! Answers some consecutive queries of a batch. This is where an output gets its meaning.

use std::ops::Range;
use std::pin::pin;
use std::sync::Arc;

use super::batch::Batch;
use super::options::Output;
use crate::dictionary::quoted;
use crate::engine::answers::{AnswerFigures, PackedAnswers, Packer};
use crate::engine::batches::QueryBatch;
use crate::engine::error::Error;
use crate::solver::{
    BLOCK, Ladders, MoveCost, QueryContext, RangeWalk, ResolvedQuery, Unsolvable, cheapest,
};
use crate::work::{
    JobPanicked, RESULT_BYTES, Sink, piece_size, wait_if_call_is_large, within_time,
};

/// The text of a full group of answers. Encoded for the wire, it is about one full result.
pub(super) const GROUP_BYTES: usize = RESULT_BYTES / 4 * 3;

/// Turns a job's answers into what its caller sends or shows, on the job's own worker.
pub trait AnswerEncoder: Send + Sync + 'static {
    type Encoded: Send + 'static;
    type Error: From<Error> + From<JobPanicked> + Send + 'static;
    /// Whether it needs the id of a batch's own word list, which takes a sort and a digest.
    const NAMES_ITS_DICTIONARY: bool = false;

    /// An encoder like this one, which will get all of one job's groups, in order.
    fn for_job(&self) -> Self;

    fn encode(
        &mut self,
        queries: &Arc<QueryBatch>,
        answers: PackedAnswers,
    ) -> Result<Self::Encoded, Self::Error>;
}

/// What a job took.
pub(super) struct Cost {
    pub work: u64,
    pub bytes: usize,
}

/// Why an answer's words were not all written.
enum Unwritten<E> {
    /// The query has no ladder, which is an answer too.
    Unsolvable(Unsolvable),
    /// The encoder failed, which ends the call.
    Refused(E),
}

impl<E> From<Unsolvable> for Unwritten<E> {
    fn from(cause: Unsolvable) -> Self {
        Self::Unsolvable(cause)
    }
}

pub(super) struct SolveJob<'b, E: AnswerEncoder> {
    batch: &'b Batch<E>,
    context: QueryContext<'b>,
    packer: Packer,
    /// What is known of the answer that is being written. It is complete before the first word.
    figures: AnswerFigures,
    encoder: E,
    /// Without a sink, the answers are not cut.
    sink: Option<Sink<E::Encoded>>,
    sent_bytes: usize,
}

impl<'b, E: AnswerEncoder> SolveJob<'b, E> {
    /// Returns the final group of answers; any before it go to `sink`.
    pub async fn run(
        batch: &'b Batch<E>,
        range: Range<usize>,
        sink: Option<Sink<E::Encoded>>,
    ) -> Result<(E::Encoded, Cost), E::Error> {
        let group = PackedAnswers::new(batch.output, range.start, range.len());
        let mut job = Self {
            batch,
            context: batch.view.context(),
            packer: Packer::new(group, piece_size(GROUP_BYTES)),
            figures: AnswerFigures::of_length(Ok(0)),
            encoder: batch.encoder.for_job(),
            sink,
            sent_bytes: 0,
        };
        job.context.meter.is_strict = batch.is_tiny;
        if batch.output == Output::Length {
            job.lengths(range.clone()).await;
        } else {
            let limit = batch.workers.executor.max_query_time();
            for index in range.clone() {
                job.hand_on().await?;
                within_time(limit, pin!(job.answer(index))).await.map_err(|limit| {
                    let [begin, end] = batch.queries.get(index).map(quoted);
                    Error::QueryTooCostly {
                        query: format!("the query from {begin} to {end}"),
                        limit,
                    }
                })??;
            }
        }
        batch.workers.answered.add(range.len(), job.context.methods);
        let bytes = job.sent_bytes + job.packer.group.bytes();
        let cost = Cost { work: job.context.meter.work(), bytes };
        Ok((job.encoder.encode(&batch.queries, job.packer.group)?, cost))
    }

    async fn lengths(&mut self, range: Range<usize>) {
        let (mut texts, mut lengths) = ([(&[][..], &[][..]); BLOCK], [Ok(0); BLOCK]);
        for start in range.clone().step_by(BLOCK) {
            let block = start..range.end.min(start + BLOCK);
            let (texts, lengths) = (&mut texts[..block.len()], &mut lengths[..block.len()]);
            for (texts, index) in texts.iter_mut().zip(block) {
                *texts = self.batch.queries.texts(index);
            }
            self.context.lengths(&self.batch.view.view, texts, lengths).await;
            for &mut length in lengths {
                self.packer.group.end_answer(AnswerFigures::of_length(length), false);
            }
        }
    }

    async fn answer(&mut self, index: usize) -> Result<(), E::Error> {
        let Batch { queries, view, .. } = self.batch;
        self.figures = AnswerFigures::of_length(Ok(0));
        let query = ResolvedQuery::find(&view.view, queries.texts(index), &mut self.context.meter);
        let written = match query.await {
            Ok(query) => self.write_output(&query).await,
            Err(cause) => Err(cause.into()),
        };
        match written {
            Ok(()) => {}
            Err(Unwritten::Unsolvable(cause)) => self.figures.length = Err(cause),
            Err(Unwritten::Refused(error)) => return Err(error),
        }
        self.packer.group.end_answer(self.figures, false);
        Ok(())
    }

    #[inline]
    async fn write_output(&mut self, query: &ResolvedQuery<'_>) -> Result<(), Unwritten<E::Error>> {
        let Batch { output, step_cost, .. } = *self.batch;
        match output {
            Output::Length => self.find_par(query).await.map(drop)?,
            Output::Count => {
                let ladders = self.find_shortest(query).await?;
                self.figures.ladder_count =
                    ladders.count_through(|_| true, &mut self.context.meter).await;
            }
            Output::FirstLadder => {
                let ladders = self.find_shortest(query).await?;
                self.list(&ladders, 1).await?;
            }
            Output::CommonestLadder => {
                let ladders = self.find_shortest(query).await?;
                let words = ladders.commonest_through(|_| true, &mut self.context.meter).await;
                self.write(ladders.spell(&words.unwrap_or_default()), true).await?;
            }
            Output::AllLadders => {
                let ladders = self.find_shortest(query).await?;
                self.count_and_list(&ladders).await?;
            }
            // The rarer outputs are boxed, to keep the job's own state small.
            Output::CommonLadders => Box::pin(self.common_ladders(query)).await?,
            Output::Levels => Box::pin(self.levels(query)).await?,
            Output::LaddersInRange => Box::pin(self.ladders_in_range(query)).await?,
            Output::LeastRarity => {
                Box::pin(self.cheapest(query, MoveCost::Rarity { step_cost })).await?
            }
            Output::LeastLetterDistance => {
                Box::pin(self.cheapest(query, MoveCost::LetterDistance)).await?
            }
        }
        Ok(())
    }

    async fn find_par(&mut self, query: &ResolvedQuery<'_>) -> Result<u32, Unsolvable> {
        let par = self.context.steps(query).await?;
        self.figures.length = Ok(par + 1);
        Ok(par)
    }

    #[inline]
    async fn find_shortest<'q>(
        &mut self,
        query: &ResolvedQuery<'q>,
    ) -> Result<Ladders<'q>, Unsolvable> {
        let ladders = self.context.ladders(query).await?;
        self.figures.length = Ok(ladders.length());
        Ok(ladders)
    }

    #[inline]
    async fn list(&mut self, ladders: &Ladders<'_>, most: u32) -> Result<(), Unwritten<E::Error>> {
        let mut listing = ladders.listing();
        for _ in 0..most {
            let Some(words) = listing.advance() else { break };
            self.context.meter.spend(8 * words.len());
            self.write(ladders.spell(words), true).await?;
        }
        Ok(())
    }

    #[inline]
    async fn count_and_list(&mut self, ladders: &Ladders<'_>) -> Result<(), Unwritten<E::Error>> {
        let most = self.batch.max_ladders;
        self.figures.ladder_count = ladders.count_through(|_| true, &mut self.context.meter).await;
        self.figures.truncated = self.figures.ladder_count > most.into();
        self.list(ladders, most).await
    }

    async fn common_ladders(
        &mut self,
        query: &ResolvedQuery<'_>,
    ) -> Result<(), Unwritten<E::Error>> {
        self.find_par(query).await?;
        let common = self.batch.common.as_ref().expect("the batch has it for this output");
        let mut context = common.context();
        let ladders = context.ladders_between(&common.view, query.words()).await;
        self.context.absorb(&context);
        drop(context);
        match ladders {
            Ok(ladders) => self.count_and_list(&ladders).await,
            Err(_) => Ok(()),
        }
    }

    async fn levels(&mut self, query: &ResolvedQuery<'_>) -> Result<(), Unwritten<E::Error>> {
        let ladders = self.find_shortest(query).await?;
        self.figures.ladder_count = ladders.count_through(|_| true, &mut self.context.meter).await;
        for level in ladders.levels(&mut self.context.meter).await {
            let longest = level.iter().map(|word| word.len()).max().unwrap_or(0);
            let mut pieces = level.chunks((self.packer.limit / (longest + 1)).max(1));
            while let Some(words) = pieces.next() {
                self.context.meter.spend(20 * words.len());
                self.write(words.iter().copied(), pieces.len() == 0).await?;
            }
        }
        Ok(())
    }

    /// Every part of an answer says whether it is truncated, so the ladders are counted first.
    async fn ladders_in_range(
        &mut self,
        query: &ResolvedQuery<'_>,
    ) -> Result<(), Unwritten<E::Error>> {
        let (steps, most) = (&self.batch.steps, u64::from(self.batch.max_ladders));
        let shortest = self.find_shortest(query).await?;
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
        self.figures.truncated = count > most;
        for _ in 0..count.min(most) {
            let Some(words) = walk.next(&mut self.context.meter).await else { break };
            self.context.meter.spend(8 * *steps.end() as usize);
            self.write(words, true).await?;
        }
        Ok(())
    }

    async fn cheapest(
        &mut self,
        query: &ResolvedQuery<'_>,
        cost: MoveCost,
    ) -> Result<(), Unwritten<E::Error>> {
        self.find_par(query).await?;
        let words;
        (words, self.figures.cost) = cheapest(query, cost, &mut self.context).await;
        self.write(words.into_iter(), true).await
    }

    /// Adds a ladder, or some words of a level, to the answer.
    #[inline]
    async fn write<'w>(
        &mut self,
        words: impl Iterator<Item = &'w str>,
        ends_line: bool,
    ) -> Result<(), Unwritten<E::Error>> {
        self.packer.add(words, ends_line);
        self.hand_on().await.map_err(Unwritten::Refused)
    }

    /// Sends the groups that are full, and pauses if that is due.
    #[inline]
    async fn hand_on(&mut self) -> Result<(), E::Error> {
        while self.packer.is_full()
            && let Some(sink) = &mut self.sink
            && let Some(full) = self.packer.cut(self.figures)
        {
            self.sent_bytes += full.bytes();
            self.context.release_indexes();
            let encoded = self.encoder.encode(&self.batch.queries, full)?;
            sink.send(encoded).await;
        }
        if self.context.meter.is_due() {
            self.context.release_indexes();
            wait_if_call_is_large(&*self.batch.workers.executor).await;
        }
        self.context.pause_if_due().await;
        Ok(())
    }
}
