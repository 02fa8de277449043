//! Each call, on an engine or on a client.

use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rungs::client::{Client, ClientError};
use rungs::{
    Answer, Attempt, Balance, BalanceGroup, CheckOptions, Distance, DistanceOptions, Engine, Error,
    Puzzle, PuzzleCount, PuzzleOptions, RateOptions, Rating, Review, ScheduleOptions, ScheduledDay,
    SolveOptions, Unsolvable,
};

use super::local::Local;
use super::remote::Remote;
use crate::{errors, interrupt};

pub enum Place {
    Local(Local),
    Remote(Box<Remote>),
}

pub struct Backend {
    pub place: Place,
    /// Calls go by this and not by a name, which could move between them.
    pub id: String,
    /// For each call.
    pub timeout: Option<Duration>,
}

impl Backend {
    fn call<I: Send, T: Send>(
        &self,
        py: Python<'_>,
        input: I,
        local: impl FnOnce(&Engine, I) -> Result<T, Error> + Send,
        remote: impl AsyncFnOnce(&Client, I) -> Result<T, ClientError> + Send,
    ) -> PyResult<T> {
        let deadline = self.timeout.map(|timeout| Instant::now() + timeout);
        match &self.place {
            Place::Local(place) => {
                let engine = place.engine(py);
                interrupt::watching(py, deadline, || {
                    local(&engine, input).map_err(errors::of_engine)
                })
            }
            Place::Remote(place) => {
                place.call(py, deadline, async move |client| remote(client, input).await)
            }
        }
    }

    pub fn solve(
        &self,
        py: Python<'_>,
        [begin, end]: [&str; 2],
        options: &SolveOptions,
    ) -> PyResult<Answer> {
        self.call(
            py,
            (),
            |engine, ()| engine.solve(begin, end, options),
            async |client, ()| {
                Ok(client.solve_many(&self.id, [(begin, end)], options).await?.remove(0))
            },
        )
    }

    pub fn solve_many<'a>(
        &self,
        py: Python<'_>,
        pairs: impl Iterator<Item = (&'a str, &'a str)> + Send,
        options: &SolveOptions,
    ) -> PyResult<Vec<Answer>> {
        self.call(
            py,
            pairs,
            |engine, pairs| engine.solve_many(pairs, options),
            async |client, pairs| client.solve_many(&self.id, pairs, options).await,
        )
    }

    pub fn solve_cases<'a>(
        &self,
        py: Python<'_>,
        cases: impl Iterator<Item = (&'a str, &'a str, &'a [String])> + Send,
        options: &SolveOptions,
    ) -> PyResult<Vec<Answer>> {
        self.call(
            py,
            cases,
            |engine, cases| engine.solve_cases(cases, options),
            async |client, cases| client.solve_cases(cases, options).await,
        )
    }

    pub fn rate_many<'a>(
        &self,
        py: Python<'_>,
        pairs: impl Iterator<Item = (&'a str, &'a str)> + Send,
        options: &RateOptions,
    ) -> PyResult<Vec<Result<Rating, Unsolvable>>> {
        self.call(
            py,
            pairs,
            |engine, pairs| engine.rate_many(pairs, options),
            async |client, pairs| client.rate_many(&self.id, pairs, options).await,
        )
    }

    pub fn check_many(
        &self,
        py: Python<'_>,
        attempts: &[Attempt],
        options: &CheckOptions,
    ) -> PyResult<Vec<Review>> {
        self.call(
            py,
            attempts.iter().cloned(),
            |engine, attempts| engine.check_many(attempts, options),
            async |client, attempts| client.check_many(&self.id, attempts, options).await,
        )
    }

    /// Also gives the group of a balanced set that ran dry, if one did.
    pub fn generate(
        &self,
        py: Python<'_>,
        count: u32,
        balance: Option<Balance>,
        options: &PuzzleOptions,
    ) -> PyResult<(Vec<Puzzle>, Option<BalanceGroup>)> {
        fn keeping<E>(all: &mut Vec<Puzzle>) -> impl FnMut(Vec<Puzzle>) -> Result<(), E> {
            |puzzles| {
                all.extend(puzzles);
                Ok(())
            }
        }
        let mut puzzles = Vec::new();
        let ran_dry = self.call(
            py,
            &mut puzzles,
            |engine, all| match balance {
                Some(balance) => engine.generate_balanced(count, balance, options, keeping(all)),
                None => {
                    *all = engine.generate(count, options)?.collect::<Result<_, _>>()?;
                    Ok(None)
                }
            },
            async |client, all| match balance {
                Some(balance) => {
                    client.generate_balanced(&self.id, count, balance, options, keeping(all)).await
                }
                None => client.generate(&self.id, count, options, keeping(all)).await.map(|_| None),
            },
        )?;
        Ok((puzzles, ran_dry))
    }

    pub fn count(&self, py: Python<'_>, options: &PuzzleOptions) -> PyResult<Vec<PuzzleCount>> {
        self.call(
            py,
            (),
            |engine, ()| engine.count_puzzles(options),
            async |client, ()| client.count_puzzles(&self.id, options).await,
        )
    }

    pub fn schedule(
        &self,
        py: Python<'_>,
        days: u32,
        options: &ScheduleOptions,
    ) -> PyResult<Vec<ScheduledDay>> {
        self.call(
            py,
            (),
            |engine, ()| engine.schedule(days, options),
            async |client, ()| client.schedule(&self.id, days, options).await,
        )
    }

    pub fn distances(
        &self,
        py: Python<'_>,
        end: &str,
        options: &DistanceOptions,
    ) -> PyResult<Vec<Distance>> {
        self.call(
            py,
            (),
            |engine, ()| engine.distances(end, options),
            async |client, ()| client.distances(&self.id, end, options).await,
        )
    }
}
