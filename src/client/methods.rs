//! The client's calls on a dictionary. Each is a line or two over [`Client::call`].

use std::pin::pin;

use futures::{Stream, TryStreamExt, stream};
use rungs_core::engine::{
    Check, Count, Generate, Joiner, LookUp, MapDistances, QueryBatch, Rate, Schedule, Solve,
    in_batches,
};
use rungs_core::work::produced;
use rungs_core::{
    Answer, Attempt, Balance, BalanceGroup, CheckOptions, Distance, DistanceOptions, Puzzle,
    PuzzleCount, PuzzleOptions, RateOptions, Rating, Review, ScheduleOptions, ScheduledDay,
    SolveOptions, Unsolvable, WordInfo,
};

use super::placement::Placement;
use super::rpc::{self, Remote};
use super::{Client, ClientError};

impl Client {
    /// Answers pairs of a begin and an end, in order.
    pub async fn solve_many<W: AsRef<str>>(
        &self,
        dictionary: &str,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        self.whole_answers(dictionary, in_batches(queries), options).try_concat().await
    }

    /// The same for any number of queries: `deliver` gets each answer as it
    /// arrives, and an error from it ends the call.
    pub async fn solve_each<W: AsRef<str>, E: From<ClientError>>(
        &self,
        dictionary: &str,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
        mut deliver: impl FnMut(Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut groups = pin!(self.whole_answers(dictionary, in_batches(queries), options));
        while let Some(answers) = groups.try_next().await? {
            answers.into_iter().try_for_each(&mut deliver)?;
        }
        Ok(())
    }

    /// Answers each begin and end on its own word list, which the server does not store.
    pub async fn solve_cases<W: AsRef<str>, L: IntoIterator<Item: AsRef<str>>>(
        &self,
        cases: impl IntoIterator<Item = (W, W, L)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        let cases = cases.into_iter().map(|(begin, end, words)| (begin, end, Some(words)));
        self.whole_answers("", in_batches(cases), options).try_concat().await
    }

    /// Every listed word that can reach `end`: nearest first, then alphabetically.
    pub async fn distances(
        &self,
        dictionary: &str,
        end: &str,
        options: &DistanceOptions,
    ) -> Result<Vec<Distance>, ClientError> {
        self.all(dictionary, MapDistances { end: end.into(), options: options.clone() }).await
    }

    /// Makes `count` puzzles, or all that exist if those are fewer. `deliver`
    /// gets them in order, some at a time, and an error from it ends the call.
    /// Returns how many there were.
    pub async fn generate<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        options: &PuzzleOptions,
        deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<u32, E> {
        Ok(self.deliver(dictionary, Generate { count, options: options.clone() }, deliver).await?.0)
    }

    /// As [`Engine::generate_balanced`](rungs_core::Engine::generate_balanced).
    pub async fn generate_balanced<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        balance: Balance,
        options: &PuzzleOptions,
        deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<Option<BalanceGroup>, E> {
        let options = options.clone().balance(balance);
        Ok(self.deliver(dictionary, Generate { count, options }, deliver).await?.1)
    }

    /// Counts a whole sequence, by steps and then by detours. Its `skip` is ignored.
    pub async fn count_puzzles(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<Vec<PuzzleCount>, ClientError> {
        self.all(dictionary, Count { options: options.clone() }).await
    }

    /// Every [`Puzzle::position`] of a seeded order is below this, whatever `positions` says.
    pub async fn position_count(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<u64, ClientError> {
        options.validate()?;
        rpc::locate_shard(&Placement::new(self, dictionary), &mut options.clone()).await
    }

    /// As [`Engine::schedule`](rungs_core::Engine::schedule).
    pub async fn schedule(
        &self,
        dictionary: &str,
        days: u32,
        options: &ScheduleOptions,
    ) -> Result<Vec<ScheduledDay>, ClientError> {
        self.all(dictionary, Schedule { days, options: options.clone() }).await
    }

    /// Gives chosen pairs, in order, the figures that generated ones have.
    pub async fn rate_many<W: AsRef<str>>(
        &self,
        dictionary: &str,
        pairs: impl IntoIterator<Item = (W, W)>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
        let pairs =
            pairs.into_iter().map(|(begin, end)| Attempt::of_pair((begin.as_ref(), end.as_ref())));
        self.rate_with_answers(dictionary, pairs, options).await
    }

    /// As [`Engine::rate_with_answers`](rungs_core::Engine::rate_with_answers).
    pub async fn rate_with_answers(
        &self,
        dictionary: &str,
        pairs: impl IntoIterator<Item = Attempt>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
        let batches = stream::iter(in_batches(pairs));
        self.all(dictionary, Rate { batches, options: options.clone() }).await
    }

    /// Judges whole or partial ladders, in order, and gives hints.
    pub async fn check_many(
        &self,
        dictionary: &str,
        attempts: impl IntoIterator<Item = Attempt>,
        options: &CheckOptions,
    ) -> Result<Vec<Review>, ClientError> {
        let batches = stream::iter(in_batches(attempts));
        self.all(dictionary, Check { batches, options: options.clone() }).await
    }

    /// Says what a dictionary holds for each word, in order.
    pub async fn look_up(
        &self,
        dictionary: &str,
        words: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Vec<WordInfo>, ClientError> {
        self.all(dictionary, LookUp::of(words)).await
    }

    /// Runs any request on the servers, with the groups of results that an engine would give.
    pub(crate) fn call<R: Remote>(
        &self,
        dictionary: &str,
        request: R,
    ) -> impl Stream<Item = Result<R::Group, ClientError>> + use<R> {
        let placement = Placement::new(self, dictionary);
        produced(|mut sink| async move {
            request.validate()?;
            let mut groups = pin!(request.send(placement.clone()));
            while let Some(group) = placement.client.by_deadline(groups.try_next()).await? {
                sink.send(group).await;
            }
            Ok(())
        })
    }

    async fn all<R: Remote<Group: IntoIterator>>(
        &self,
        dictionary: &str,
        request: R,
    ) -> Result<Vec<<R::Group as IntoIterator>::Item>, ClientError> {
        self.call(dictionary, request).map_ok(Vec::from_iter).try_concat().await
    }

    fn whole_answers(
        &self,
        dictionary: &str,
        batches: impl Iterator<Item = QueryBatch>,
        options: &SolveOptions,
    ) -> impl Stream<Item = Result<Vec<Answer>, ClientError>> {
        let request = Solve { batches: stream::iter(batches), options: options.clone() };
        let mut joiner = Joiner::default();
        self.call(dictionary, request).map_ok(move |(_, answers)| joiner.answers(&answers))
    }

    /// Returns how many puzzles there were, and the group of a balanced set that ran dry.
    async fn deliver<E: From<ClientError>>(
        &self,
        dictionary: &str,
        request: Generate,
        mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<(u32, Option<BalanceGroup>), E> {
        let (mut groups, mut made, mut ran_dry) = (pin!(self.call(dictionary, request)), 0, None);
        while let Some(group) = groups.try_next().await? {
            (made, ran_dry) = (made + group.len() as u32, group.ran_dry);
            if !group.is_empty() {
                deliver(Vec::from_iter(group))?;
            }
        }
        Ok((made, ran_dry))
    }
}
