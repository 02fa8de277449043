//! Solve: what each output holds, how a batch is shared among jobs, and how they encode answers.

mod batch;
mod job;
mod options;
mod own_list;

use std::pin::pin;
use std::sync::Arc;

pub use batch::{Batch, BatchCutter};
use futures::{Stream, StreamExt, stream};
pub use job::AnswerEncoder;
pub use options::{Output, SolveOptions};
pub use own_list::own_list_bytes;

use super::answers::{Answer, Joiner, PackedAnswers};
use super::batches::{QueryBatch, in_batches};
use super::error::Error;
use super::library::Engine;
use super::loaded::LoadedDictionary;
use super::request::{Blocking, Request, all_results};
use crate::work::Workers;

impl Engine {
    /// Answers one query, on the calling thread.
    pub fn solve(&self, begin: &str, end: &str, options: &SolveOptions) -> Result<Answer, Error> {
        Ok(solve_one(self, [begin, end], options)?.get(0).to_answer())
    }

    /// Answers pairs of a begin and an end, in order.
    ///
    /// ```
    /// use rungs_core::{Dictionary, Engine, Rules, SolveOptions, Unsolvable};
    ///
    /// let engine = Engine::new(Dictionary::english());
    /// let options = SolveOptions::default().rules(Rules::default().max_rarity(35));
    /// let answers = engine.solve_many([("cold", "warm"), ("cold", "hot")], &options)?;
    /// assert_eq!(answers[0].length, 5);
    /// assert_eq!(answers[1].outcome, Err(Unsolvable::LengthMismatch));
    /// # Ok::<(), rungs_core::Error>(())
    /// ```
    pub fn solve_many<W: AsRef<str>>(
        &self,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, Error> {
        all_results(self.whole_answers(in_batches(queries), options)?)
    }

    /// The same for any number of queries, which are read and answered only a little ahead of
    /// the iterator's reader. An error ends it, and dropping it stops the work.
    ///
    /// ```
    /// use rungs_core::{Dictionary, Engine, SolveOptions};
    ///
    /// let engine = Engine::new(Dictionary::from_words(["hot", "dot", "dog"])?);
    /// let endless = std::iter::repeat(("hot", "dog"));
    /// for answer in engine.answers(endless, &SolveOptions::default())?.take(10_000) {
    ///     assert_eq!(answer?.steps(), Some(2));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn answers<W: AsRef<str>, Q: IntoIterator<Item = (W, W)>>(
        &self,
        queries: Q,
        options: &SolveOptions,
    ) -> Result<impl Iterator<Item = Result<Answer, Error>> + use<W, Q>, Error> {
        let groups = self.whole_answers(in_batches(queries), options)?;
        Ok(groups.flat_map(|group| {
            let (answers, error) =
                group.map_or_else(|error| (Vec::new(), Some(error)), |all| (all, None));
            answers.into_iter().map(Ok).chain(error.map(Err))
        }))
    }

    /// Answers each begin and end on its own word list, in place of this engine's
    /// dictionary. A list may be empty, and an invalid word in one is an error.
    ///
    /// ```
    /// use rungs_core::{Dictionary, Engine, SolveOptions};
    ///
    /// let cases = [("hit", "dot", vec!["hot", "dot"]), ("hit", "dot", vec!["dot"])];
    /// let engine = Engine::new(Dictionary::english());
    /// let answers = engine.solve_cases(cases, &SolveOptions::default())?;
    /// assert_eq!([answers[0].length, answers[1].length], [3, 0]);
    /// # Ok::<(), rungs_core::Error>(())
    /// ```
    pub fn solve_cases<W: AsRef<str>, L: IntoIterator<Item: AsRef<str>>>(
        &self,
        cases: impl IntoIterator<Item = (W, W, L)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, Error> {
        let cases = cases.into_iter().map(|(begin, end, words)| (begin, end, Some(words)));
        all_results(self.whole_answers(in_batches(cases), options)?)
    }

    fn whole_answers<B: Iterator<Item = QueryBatch>>(
        &self,
        batches: B,
        options: &SolveOptions,
    ) -> Result<impl Iterator<Item = Result<Vec<Answer>, Error>> + use<B>, Error> {
        options.validate()?;
        let (threads, workers) = self.begin_call();
        let request = Solve { batches: stream::iter(batches), options: options.clone() };
        Ok(Blocking::new(
            request.encoded(self.dictionary.clone(), workers, Joiner::default),
            threads,
        ))
    }
}

/// Answers batches of queries as they come.
pub struct Solve<S> {
    pub batches: S,
    pub options: SolveOptions,
}

/// Some answers, and the batch that their indexes refer to.
pub type Solved = (Arc<QueryBatch>, PackedAnswers);

impl<S: Stream<Item = QueryBatch>> Request for Solve<S> {
    type Group = Solved;

    fn validate(&self) -> Result<(), Error> {
        self.options.validate()
    }

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Solved, Error>> {
        self.encoded(dictionary, workers, || KeepPacked)
    }
}

impl<S: Stream<Item = QueryBatch>> Solve<S> {
    /// The same answers, as each job has encoded them.
    pub fn encoded<E: AnswerEncoder<Error = Error>>(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
        encoder: fn() -> E,
    ) -> impl Stream<Item = Result<E::Encoded, Error>> {
        let (Self { batches, options }, (cutter, results)) = (self, BatchCutter::new(&workers));
        results.fed_by(async move {
            let mut batches = pin!(batches);
            while let Some(queries) = batches.next().await {
                if queries.word_list.is_some() {
                    cutter
                        .submit_with_own_list(options.clone(), queries, move |_| encoder())
                        .await?;
                } else {
                    let batch =
                        Batch::new(dictionary.clone(), &options, queries, encoder(), &workers);
                    cutter.submit(batch.await?).await;
                }
            }
            Ok(())
        })
    }
}

/// Answers one query on the calling thread, since handing it to a job would cost more than a length.
#[inline]
pub fn solve_one(
    engine: &Engine,
    [begin, end]: [&str; 2],
    options: &SolveOptions,
) -> Result<PackedAnswers, Error> {
    engine.run(async |workers| {
        let mut query = QueryBatch::default();
        query.push(begin, end);
        let batch =
            Batch::new(engine.dictionary.clone(), options, query, KeepPacked, workers).await?;
        let ((_, answers), _) = job::SolveJob::run(&batch, 0..1, None).await?;
        Ok(answers)
    })
}

struct KeepPacked;

impl AnswerEncoder for KeepPacked {
    type Encoded = Solved;
    type Error = Error;

    fn for_job(&self) -> Self {
        Self
    }

    fn encode(
        &mut self,
        queries: &Arc<QueryBatch>,
        answers: PackedAnswers,
    ) -> Result<Solved, Error> {
        Ok((queries.clone(), answers))
    }
}

/// All the parts of an answer come from one job, so the jobs can make whole answers.
impl AnswerEncoder for Joiner {
    type Encoded = Vec<Answer>;
    type Error = Error;

    fn for_job(&self) -> Self {
        Self::default()
    }

    fn encode(
        &mut self,
        _: &Arc<QueryBatch>,
        answers: PackedAnswers,
    ) -> Result<Vec<Answer>, Error> {
        Ok(self.answers(&answers))
    }
}
