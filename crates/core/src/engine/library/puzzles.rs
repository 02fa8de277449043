//! The library's calls that make, rate and check puzzles.

use futures::TryStreamExt;

use super::engine::Engine;
use super::puzzle_iterator::Puzzles;
use crate::engine::balance::BalanceGroup;
use crate::engine::check::{CheckOptions, check};
use crate::engine::count::{CountPart, PuzzleCount, count_puzzles};
use crate::engine::error::Error;
use crate::engine::generate::PuzzleRequest;
use crate::engine::rate::{RateOptions, rate};
use crate::engine::schedule::{ScheduleOptions, ScheduledDay, schedule};
use crate::puzzle::{Attempt, Balance, Puzzle, PuzzleOptions, Rating, Review};
use crate::solver::Unsolvable;
use crate::work::Workers;

/// Items of a list that count as one batch, as demand for their rules.
const BATCH_ITEMS: usize = 10_000;

impl Engine {
    /// Makes `count` puzzles, or all that exist if those are fewer.
    ///
    /// ```
    /// use rungs_core::{Dictionary, Engine, PuzzleOptions};
    ///
    /// let options = PuzzleOptions::default().word_length(4..=4).steps(4..=6);
    /// let engine = Engine::new(Dictionary::english());
    /// let puzzles: Vec<_> = engine.generate(3, &options)?.collect::<Result<_, _>>()?;
    /// assert_eq!(puzzles[2].ladder, ["hick", "wick", "wink", "wine", "wide"]);
    /// # Ok::<(), rungs_core::Error>(())
    /// ```
    pub fn generate(&self, count: u32, options: &PuzzleOptions) -> Result<Puzzles, Error> {
        let request = PuzzleRequest::new(options.clone(), count)?;
        let (mut threads, workers) = self.begin_call();
        let started = threads.run(request.start(self.dictionary.clone(), &workers));
        Ok(Puzzles::new(started.ok_or(Error::Cancelled)??, self.dictionary.clone(), threads))
    }

    /// [`Engine::generate`] with this [`balance`](field@PuzzleOptions::balance). `deliver` gets the puzzles in order, some
    /// at a time, and an error from it ends the call. Returns the group that ran dry, if one did.
    pub fn generate_balanced<E: From<Error>>(
        &self,
        count: u32,
        balance: Balance,
        options: &PuzzleOptions,
        mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<Option<BalanceGroup>, E> {
        self.generate(count, &options.clone().balance(balance))?
            .deliver_to(|puzzles| deliver(puzzles.into_vec()), E::from)
    }

    /// Counts a whole sequence, by steps and then by detours. Its `skip` is ignored.
    ///
    /// ```
    /// let engine = rungs_core::Engine::new(rungs_core::Dictionary::from_words(["hot", "dot", "dog"])?);
    /// let counts = engine.count_puzzles(&Default::default())?;
    /// assert_eq!(Vec::from_iter(counts.iter().map(|c| (c.steps, c.puzzles))), [(2, 1)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn count_puzzles(&self, options: &PuzzleOptions) -> Result<Vec<PuzzleCount>, Error> {
        self.count_with_progress(options, |_, _| {})
    }

    /// `progress` is told how much has been done, and how much there is to do.
    pub fn count_with_progress(
        &self,
        options: &PuzzleOptions,
        progress: impl FnMut(u64, u64),
    ) -> Result<Vec<PuzzleCount>, Error> {
        self.run(async |workers| {
            count_puzzles(
                self.dictionary.clone(),
                options.clone(),
                CountPart::WHOLE,
                workers,
                progress,
            )
            .await
        })
    }

    /// Gives chosen pairs, in order, the figures that generated ones have.
    ///
    /// ```
    /// use rungs_core::{Dictionary, Engine, Level, RateOptions};
    ///
    /// let engine = Engine::new(Dictionary::from_words(["hit", "hot", "dot", "dog", "lot", "log", "cog"])?);
    /// let options = RateOptions::default().givens(true);
    /// let rating = engine.rate_many([("hit", "cog")], &options)?.remove(0)?;
    /// assert_eq!(rating.puzzle.level(), Level::Medium);
    /// assert_eq!(rating.pattern(), ["hit", "___", "d__", "___", "cog"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rate_many<W: Into<String>>(
        &self,
        pairs: impl IntoIterator<Item = (W, W)>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, Error> {
        self.rate_with_answers(pairs.into_iter().map(Attempt::of_pair), options)
    }

    /// The same for pairs that may come with their authors' own answers, as their `words`.
    ///
    /// ```
    /// use rungs_core::{Attempt, Dictionary, Engine, RateOptions, Verdict};
    ///
    /// let engine = Engine::new(Dictionary::from_words(["hit", "hot", "dot", "lot", "log"])?);
    /// let pair = Attempt::new("hit", "lot", ["hit", "hot", "dot", "lot"]);
    /// let rating = engine.rate_with_answers([pair], &RateOptions::default())?.remove(0)?;
    /// assert_eq!((rating.puzzle.steps, rating.verdict), (2, Some(Verdict::Solved)));
    /// assert_eq!(rating.answer, ["hit", "hot", "dot", "lot"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rate_with_answers(
        &self,
        pairs: impl IntoIterator<Item = Attempt>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, Error> {
        self.in_batches(pairs, async |batch, workers| {
            rate(&self.dictionary, options, batch, workers).await
        })
    }

    /// Gives each of up to 100,000 days a puzzle, with no pair twice and no end word again too soon.
    ///
    /// ```
    /// use rungs_core::{Dictionary, Engine, Level, PuzzleOptions, ScheduleOptions};
    ///
    /// let options = ScheduleOptions::default()
    ///     .puzzles(PuzzleOptions::default().word_length(4..=4))
    ///     .pattern([Level::Easy, Level::Hard]);
    /// let week = Engine::new(Dictionary::english_games()).schedule(7, &options)?;
    /// assert_eq!(week[5].puzzle.as_ref().map(|puzzle| puzzle.level()), Some(Level::Hard));
    /// # Ok::<(), rungs_core::Error>(())
    /// ```
    pub fn schedule(
        &self,
        days: u32,
        options: &ScheduleOptions,
    ) -> Result<Vec<ScheduledDay>, Error> {
        self.run(async |workers| {
            schedule(self.dictionary.clone(), days, options.clone(), workers)
                .await?
                .try_concat()
                .await
        })
    }

    /// Judges a whole or partial ladder, and gives a hint.
    ///
    /// ```
    /// use rungs_core::{Attempt, CheckOptions, Dictionary, Engine, Verdict};
    ///
    /// let engine = Engine::new(Dictionary::english());
    /// let attempt = Attempt::new("cold", "warm", ["cold", "cord"]);
    /// let review = engine.check(attempt, &CheckOptions::default())?;
    /// assert_eq!((review.verdict, review.steps_left), (Verdict::Unfinished, Some(3)));
    /// assert_eq!(review.hint.unwrap().word, "card");
    /// # Ok::<(), rungs_core::Error>(())
    /// ```
    pub fn check(&self, attempt: Attempt, options: &CheckOptions) -> Result<Review, Error> {
        Ok(self.check_many([attempt], options)?.remove(0))
    }

    /// Judges attempts, in order.
    pub fn check_many(
        &self,
        attempts: impl IntoIterator<Item = Attempt>,
        options: &CheckOptions,
    ) -> Result<Vec<Review>, Error> {
        self.in_batches(attempts, async |batch, workers| {
            check(&self.dictionary, options, batch, workers).await
        })
    }

    fn in_batches<I, T>(
        &self,
        items: impl IntoIterator<Item = I>,
        work: impl AsyncFn(Vec<I>, &Workers) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, Error> {
        let (mut items, mut all) = (items.into_iter(), Vec::new());
        self.run(async |workers| {
            loop {
                let batch: Vec<I> = items.by_ref().take(BATCH_ITEMS).collect();
                let is_last = batch.len() < BATCH_ITEMS;
                all.extend(work(batch, workers).await?);
                if is_last {
                    return Ok(all);
                }
            }
        })
    }
}
