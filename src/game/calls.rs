//! A game's calls. [`Game::call`] makes any of them, and the others collect its results.

use std::collections::BTreeSet;

use futures::future::Either;
use futures::{TryStreamExt, stream};
use rungs_core::engine::{
    self, Batchable, Check, LookUp, PackedAnswers, QueryBatch, Rate, Solve, all_results, in_batches,
};
use rungs_core::{
    Attempt, CheckOptions, RateOptions, Rating, Review, SolveOptions, Unsolvable, WordInfo,
};

use super::error::GameError;
use super::handle::{Game, Place};
use crate::client::Remote;

type Ratings = Vec<Result<Rating, Unsolvable>>;

impl Game {
    /// Runs a request, in this process or on the servers. The work goes on only a little ahead of
    /// the iterator's reader. An error ends it, and dropping it stops the work.
    pub fn call<R: Remote>(
        &self,
        request: R,
    ) -> Result<impl Iterator<Item = Result<R::Group, GameError>> + use<R>, GameError> {
        let stop = self.stop;
        let mut groups = match &self.place {
            Place::Local(engine) => Either::Left(engine::call(engine, request)?),
            Place::Remote(servers) => {
                let start = async |client: &crate::client::Client| {
                    Ok(Box::pin(client.call(self.id(), request)))
                };
                Either::Right((servers.call(start)?, servers.clone()))
            }
        };
        Ok(std::iter::from_fn(move || match &mut groups {
            Either::Left(groups) => Some(groups.next()?.map_err(|error| stop.explain(error))),
            Either::Right((groups, servers)) => {
                servers.call(async |_| groups.try_next().await).transpose()
            }
        }))
    }

    /// All of a request's results, in one list.
    pub fn all<R: Remote<Group: IntoIterator>>(
        &self,
        request: R,
    ) -> Result<Vec<<R::Group as IntoIterator>::Item>, GameError> {
        all_results(self.call(request)?)
    }

    /// The answer to one query.
    #[inline]
    pub fn solve(
        &self,
        begin: &str,
        end: &str,
        options: &SolveOptions,
    ) -> Result<PackedAnswers, GameError> {
        match &self.place {
            Place::Local(engine) => engine::solve_one(engine, [begin, end], options)
                .map_err(|error| self.stop.explain(error)),
            Place::Remote(_) => self.solve_many([(begin, end)], options),
        }
    }

    /// Whole answers to queries, in order.
    pub fn solve_many(
        &self,
        queries: impl IntoIterator<Item: Batchable<Batch = QueryBatch>>,
        options: &SolveOptions,
    ) -> Result<PackedAnswers, GameError> {
        let queries = queries.into_iter();
        let mut all = PackedAnswers::new(options.output, 0, queries.size_hint().0);
        let batches = stream::iter(in_batches(queries));
        for group in self.call(Solve { batches, options: options.clone() })? {
            all.append(&group?.1);
        }
        Ok(all)
    }

    /// As [`Engine::rate_many`](crate::Engine::rate_many).
    pub fn rate_many<W: Into<String>>(
        &self,
        pairs: impl IntoIterator<Item = (W, W)>,
        options: &RateOptions,
    ) -> Result<Ratings, GameError> {
        self.rate_with_answers(pairs.into_iter().map(Attempt::of_pair), options)
    }

    /// As [`Engine::rate_with_answers`](crate::Engine::rate_with_answers).
    pub fn rate_with_answers(
        &self,
        pairs: impl IntoIterator<Item = Attempt>,
        options: &RateOptions,
    ) -> Result<Ratings, GameError> {
        self.all(Rate { batches: stream::iter(in_batches(pairs)), options: options.clone() })
    }

    /// As [`Engine::check_many`](crate::Engine::check_many).
    pub fn check_many(
        &self,
        attempts: impl IntoIterator<Item = Attempt>,
        options: &CheckOptions,
    ) -> Result<Vec<Review>, GameError> {
        self.all(Check { batches: stream::iter(in_batches(attempts)), options: options.clone() })
    }

    /// As [`Engine::look_up`](crate::Engine::look_up).
    pub fn look_up(
        &self,
        words: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Vec<WordInfo>, GameError> {
        self.all(LookUp::of(words))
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
