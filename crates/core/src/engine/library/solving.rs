//! The library's calls that find ladders and distances.

use std::sync::Arc;

use futures::{Stream, TryStreamExt, stream};

use super::engine::Engine;
use super::waiting::Waiting;
use crate::engine::distances::{Distance, DistanceOptions, map_distances};
use crate::engine::error::Error;
use crate::engine::solve::{
    Answer, AnswerJoiner, AnswerWriter, OwnedAnswers, PackedAnswers, Packer, QueryBatch,
    SolveOptions, solve_batches, solve_one,
};

impl Engine {
    /// Answers one query, on the calling thread.
    pub fn solve(&self, begin: &str, end: &str, options: &SolveOptions) -> Result<Answer, Error> {
        self.run(async |workers| {
            solve_one(self.dictionary.clone(), [begin, end], options, workers).await
        })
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
        let queries = queries.into_iter();
        self.collect(queries.size_hint().0, QueryBatch::all_of(queries), options)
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
        let mut groups =
            self.solve_batches(stream::iter(QueryBatch::all_of(queries)), options, |_| {
                OwnedAnswers::default()
            })?;
        let (mut parts, mut joiner) = (Vec::new().into_iter(), AnswerJoiner::default());
        Ok(std::iter::from_fn(move || {
            loop {
                if let Some(answer) = parts.find_map(|part| joiner.join(part)) {
                    return Some(Ok(answer));
                }
                match groups.next()? {
                    Ok(more) => parts = more.into_iter(),
                    Err(error) => return Some(Err(error)),
                }
            }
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
        self.collect(0, QueryBatch::one_for_each(cases), options)
    }

    fn collect(
        &self,
        expected: usize,
        batches: impl Iterator<Item = QueryBatch>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, Error> {
        let (mut answers, mut joiner) = (Vec::with_capacity(expected), AnswerJoiner::default());
        for group in
            self.solve_batches(stream::iter(batches), options, |_| OwnedAnswers::default())?
        {
            answers.extend(group?.into_iter().filter_map(|part| joiner.join(part)));
        }
        Ok(answers)
    }

    /// Each group of answers comes with the batch that their indexes refer to.
    pub fn packed_answers<S: Stream<Item = QueryBatch>>(
        &self,
        batches: S,
        options: &SolveOptions,
    ) -> Result<impl Iterator<Item = Result<(Arc<QueryBatch>, PackedAnswers), Error>> + use<S>, Error>
    {
        self.solve_batches(batches, options, Packer::new)
    }

    fn solve_batches<S: Stream<Item = QueryBatch>, W: AnswerWriter<Error = Error>>(
        &self,
        batches: S,
        options: &SolveOptions,
        writer_for: fn(Arc<QueryBatch>) -> W,
    ) -> Result<impl Iterator<Item = Result<W::Written, Error>> + use<S, W>, Error> {
        options.validate()?;
        let (threads, workers) = self.begin_call();
        let answers =
            solve_batches(self.dictionary.clone(), batches, options.clone(), writer_for, workers);
        Ok(Waiting::new(answers, threads))
    }

    /// Every listed word that can reach `end`: nearest first, then alphabetically.
    ///
    /// ```
    /// use rungs_core::{Dictionary, DistanceOptions, Engine};
    ///
    /// let engine = Engine::new(Dictionary::from_words(["hot", "dot", "dog"])?);
    /// let distances = engine.distances("dog", &DistanceOptions::default())?;
    /// assert_eq!((distances[2].word.as_str(), distances[2].steps), ("hot", 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn distances(&self, end: &str, options: &DistanceOptions) -> Result<Vec<Distance>, Error> {
        self.run(async |workers| {
            map_distances(self.dictionary.clone(), end, options, workers).await?.try_concat().await
        })
    }
}
