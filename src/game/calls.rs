//! A game's calls, each on an engine or on a client.

use std::collections::BTreeSet;

use futures::{Stream, StreamExt, stream};
use rungs_core::engine::{
    self, Answer, AnswerPart, BalanceGroup, CheckOptions, Distance, DistanceOptions, Engine, Error,
    PackedAnswers, PuzzleCount, QueryBatch, RateOptions, ScheduleOptions, ScheduledDay,
    SolveOptions, SomePuzzles, Waiting, WordInfo,
};
use rungs_core::puzzle::{Attempt, Puzzle, PuzzleOptions, Rating, Review};
use rungs_core::solver::Unsolvable;
use rungs_core::work::Workers;

use super::error::GameError;
use super::handle::{Game, Place};
use crate::client::{AttemptBatch, Client, ClientError};

/// Batches that an engine rates or checks at once, so that it works on one while the caller
/// prints another.
const BATCHES_AT_ONCE: usize = 2;

type Ratings = Vec<Result<Rating, Unsolvable>>;

/// Wraps the caller's error type, so that `?` can convert a `ClientError` into it.
struct Failure<E>(E);

impl<E: From<GameError>> From<ClientError> for Failure<E> {
    fn from(error: ClientError) -> Self {
        Self(GameError::from(error).into())
    }
}

/// Calls that give their whole result at once.
impl Game {
    #[inline]
    fn call<I, T>(
        &self,
        input: I,
        local: impl FnOnce(&Engine, I) -> Result<T, Error>,
        remote: impl AsyncFnOnce(&Client, I) -> Result<T, ClientError>,
    ) -> Result<T, GameError> {
        match &self.place {
            Place::Local(engine) => local(engine, input).map_err(|error| self.stop.explain(error)),
            Place::Remote(servers) => servers.call(async |client| remote(client, input).await),
        }
    }

    /// As [`Engine::solve`].
    #[inline]
    pub fn solve(
        &self,
        begin: &str,
        end: &str,
        options: &SolveOptions,
    ) -> Result<Answer, GameError> {
        self.call(
            (),
            |engine, ()| engine.solve(begin, end, options),
            async |client, ()| {
                Ok(client.solve_many(self.id(), [(begin, end)], options).await?.remove(0))
            },
        )
    }

    /// Answers pairs in order, each on its own word list if it has one.
    pub fn solve_many<'w, L: IntoIterator<Item: AsRef<str>>>(
        &self,
        queries: impl IntoIterator<Item = ([&'w str; 2], Option<L>)>,
        options: &SolveOptions,
    ) -> Result<PackedAnswers, GameError> {
        let mut all = PackedAnswers::default();
        let keep = |_: &QueryBatch, more: &PackedAnswers| {
            all.extend(more);
            Ok::<(), GameError>(())
        };
        self.solve_batches(stream::iter(QueryBatch::of_cases(queries)), options, keep)?;
        Ok(all)
    }

    /// As [`Engine::rate_many`].
    pub fn rate_many<W: Into<String>>(
        &self,
        pairs: impl IntoIterator<Item = (W, W)>,
        options: &RateOptions,
    ) -> Result<Ratings, GameError> {
        self.rate_with_answers(pairs.into_iter().map(Attempt::of_pair), options)
    }

    /// As [`Engine::rate_with_answers`].
    pub fn rate_with_answers(
        &self,
        pairs: impl IntoIterator<Item = Attempt>,
        options: &RateOptions,
    ) -> Result<Ratings, GameError> {
        self.call(
            pairs,
            |engine, pairs| engine.rate_with_answers(pairs, options),
            async |client, pairs| client.rate_with_answers(self.id(), pairs, options).await,
        )
    }

    /// As [`Engine::check_many`].
    pub fn check_many(
        &self,
        attempts: impl IntoIterator<Item = Attempt>,
        options: &CheckOptions,
    ) -> Result<Vec<Review>, GameError> {
        self.call(
            attempts,
            |engine, attempts| engine.check_many(attempts, options),
            async |client, attempts| client.check_many(self.id(), attempts, options).await,
        )
    }

    /// As [`Engine::count_puzzles`]. `progress` is told how much has been done, and how much there
    /// is to do.
    pub fn count_puzzles(
        &self,
        options: &PuzzleOptions,
        progress: impl FnMut(u64, u64),
    ) -> Result<Vec<PuzzleCount>, GameError> {
        self.call(
            progress,
            |engine, progress| engine.count_with_progress(options, progress),
            async |client, progress| client.count_with_progress(self.id(), options, progress).await,
        )
    }

    /// As [`Engine::schedule`].
    pub fn schedule(
        &self,
        days: u32,
        options: &ScheduleOptions,
    ) -> Result<Vec<ScheduledDay>, GameError> {
        self.call(
            (),
            |engine, ()| engine.schedule(days, options),
            async |client, ()| client.schedule(self.id(), days, options).await,
        )
    }

    /// As [`Engine::look_up`].
    pub fn look_up(
        &self,
        words: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Vec<WordInfo>, GameError> {
        self.call(
            words,
            |engine, words| Ok(engine.look_up(words)),
            async |client, words| client.look_up(self.id(), words).await,
        )
    }

    /// Those of some words that the dictionary lacks, alphabetically and each once.
    pub fn lacking<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
    ) -> Result<Vec<String>, GameError> {
        let found = self.look_up(BTreeSet::from_iter(words))?;
        Ok(found.into_iter().filter(|info| info.rarity.is_none()).map(|info| info.word).collect())
    }
}

/// Calls that give `deliver` their results in order, some at a time. An error from it ends the call.
impl Game {
    fn stream<I, D, T, E: From<GameError>>(
        &self,
        (input, deliver): (I, D),
        local: impl FnOnce(&Engine, I, D, &dyn Fn(Error) -> E) -> Result<T, E>,
        remote: impl AsyncFnOnce(&Client, I, D) -> Result<T, Failure<E>>,
    ) -> Result<T, E> {
        match &self.place {
            Place::Local(engine) => {
                local(engine, input, deliver, &|error| self.stop.explain(error).into())
            }
            Place::Remote(servers) => servers.run(async |client| {
                remote(client, input, deliver).await.map_err(|Failure(error)| error)
            }),
        }
    }

    /// As [`Engine::generate`]. Returns the group that cut a balanced set short, if one did.
    pub fn generate<E: From<GameError>>(
        &self,
        count: u32,
        options: &PuzzleOptions,
        deliver: impl FnMut(SomePuzzles<'_>) -> Result<(), E>,
    ) -> Result<Option<BalanceGroup>, E> {
        self.stream(
            ((), deliver),
            |engine, (), deliver, failed: &dyn Fn(Error) -> E| {
                engine.generate(count, options).map_err(failed)?.deliver_to(deliver, failed)
            },
            async |client, (), mut deliver| {
                let deliver = |puzzles: Vec<Puzzle>| deliver(puzzles.into()).map_err(Failure);
                client.generate_until_dry(self.id(), count, options.clone(), deliver).await
            },
        )
    }

    /// As [`Engine::distances`].
    pub fn distances<E: From<GameError>>(
        &self,
        end: &str,
        options: &DistanceOptions,
        deliver: impl FnMut(Vec<Distance>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.stream(
            ((), deliver),
            |engine, (), mut deliver, failed: &dyn Fn(Error) -> E| {
                let (mut threads, workers) = engine.begin_call();
                let groups = threads.run(engine::map_distances(
                    engine.dictionary.clone(),
                    end,
                    options,
                    &workers,
                ));
                let groups = groups.unwrap_or(Err(Error::Cancelled)).map_err(failed)?;
                Waiting::new(groups, threads).try_for_each(|group| deliver(group.map_err(failed)?))
            },
            async |client, (), mut deliver| {
                client
                    .distance_groups(self.id(), end, options, |group| {
                        deliver(group).map_err(Failure)
                    })
                    .await
            },
        )
    }

    /// Answers batches as they come. Each part's index is within its batch.
    pub fn solve_batches<E: From<GameError>>(
        &self,
        batches: impl Stream<Item = QueryBatch>,
        options: &SolveOptions,
        deliver: impl FnMut(&QueryBatch, &PackedAnswers) -> Result<(), E>,
    ) -> Result<(), E> {
        self.stream(
            (batches, deliver),
            |engine, batches, mut deliver, failed: &dyn Fn(Error) -> E| {
                engine.packed_answers(batches, options).map_err(failed)?.try_for_each(|answers| {
                    let (batch, answers) = answers.map_err(failed)?;
                    deliver(&batch, &answers)
                })
            },
            async |client, batches, mut deliver| {
                let deliver = |batch: &QueryBatch, parts: Vec<AnswerPart>| {
                    let mut answers = PackedAnswers::default();
                    parts
                        .iter()
                        .for_each(|part| answers.push(part.index, &part.answer, part.continues));
                    deliver(batch, &answers).map_err(Failure)
                };
                client.solve_batches(self.id(), batches, options, deliver).await
            },
        )
    }

    /// Rates batches as they come.
    pub fn rate_batches<E: From<GameError>>(
        &self,
        batches: impl Stream<Item = AttemptBatch>,
        options: &RateOptions,
        deliver: impl FnMut(Vec<Attempt>, Ratings) -> Result<(), E>,
    ) -> Result<(), E> {
        self.stream(
            (batches, deliver),
            |engine, batches, deliver, failed: &dyn Fn(Error) -> E| {
                let rate = async |pairs, workers: &Workers| {
                    engine::rate(&engine.dictionary, options, pairs, workers).await
                };
                each_batch(engine, batches, rate, deliver, failed)
            },
            async |client, batches, mut deliver| {
                let deliver = |batch, ratings| deliver(batch, ratings).map_err(Failure);
                client.rate_batches(self.id(), batches, options, deliver).await
            },
        )
    }

    /// Judges batches as they come.
    pub fn check_batches<E: From<GameError>>(
        &self,
        batches: impl Stream<Item = AttemptBatch>,
        options: &CheckOptions,
        deliver: impl FnMut(Vec<Attempt>, Vec<Review>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.stream(
            (batches, deliver),
            |engine, batches, deliver, failed: &dyn Fn(Error) -> E| {
                let check = async |attempts, workers: &Workers| {
                    engine::check(&engine.dictionary, options, attempts, workers).await
                };
                each_batch(engine, batches, check, deliver, failed)
            },
            async |client, batches, mut deliver| {
                let deliver = |attempts, reviews| deliver(attempts, reviews).map_err(Failure);
                client.check_batches(self.id(), batches, options, deliver).await
            },
        )
    }
}

/// Runs `work` on each batch's rows, and gives `deliver` the rows with their results.
fn each_batch<Results, E>(
    engine: &Engine,
    batches: impl Stream<Item = AttemptBatch>,
    work: impl AsyncFn(Vec<Attempt>, &Workers) -> Result<Results, Error>,
    mut deliver: impl FnMut(Vec<Attempt>, Results) -> Result<(), E>,
    failed: &dyn Fn(Error) -> E,
) -> Result<(), E> {
    let (threads, workers) = engine.begin_call();
    let (workers, work) = (&workers, &work);
    let done = batches.map(|AttemptBatch { attempts, .. }| async move {
        Ok((work(attempts.clone(), workers).await?, attempts))
    });
    Waiting::new(done.buffered(BATCHES_AT_ONCE), threads).try_for_each(|done| {
        let (results, rows) = done.map_err(failed)?;
        deliver(rows, results)
    })
}
