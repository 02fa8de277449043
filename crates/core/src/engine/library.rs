//! The engine as a plain, blocking library.

use std::num::NonZeroUsize;
use std::sync::Arc;

use futures::stream;

use super::answers::{Answer, Joiner, PackedAnswers};
use super::attempts::{Check, CheckOptions, Rate, RateOptions};
use super::balance::BalanceGroup;
use super::batches::{QueryBatch, in_batches};
use super::count::{Count, PuzzleCount};
use super::distances::{Distance, DistanceOptions, MapDistances};
use super::error::Error;
use super::generate::{Generate, PuzzleGroup};
use super::loaded::LoadedDictionary;
use super::look_up::{WordInfo, look_up};
use super::request::{Blocking, Request, all_results};
use super::schedule::{Schedule, ScheduleOptions, ScheduledDay};
use super::solve::{Solve, SolveOptions, solve_on_caller};
use crate::dictionary::Dictionary;
use crate::graph::WordLengthStats;
use crate::index::{DEFAULT_INDEX_MEMORY, IndexScheduler};
use crate::puzzle::{Attempt, Balance, Puzzle, PuzzleOptions, Rating, Review};
use crate::solver::Unsolvable;
use crate::work::{AnsweredCounts, Budget, CallThreads, TaskQueue, ThreadPolicy, Workers};

/// Solves, generates and checks on one dictionary, with the answers that the
/// service gives.
///
/// Graphs are built when first needed, and an index once searches have paid for
/// it, so keep one engine for many calls. Clones share all that, and threads may
/// share an engine. A long call uses every core, and no thread outlives its
/// call, so a process may fork between calls.
///
/// ```
/// use rungs_core::{Dictionary, Engine, Output};
///
/// let engine = Engine::new(Dictionary::from_words(["hot", "dot", "dog", "lot", "log", "cog"])?);
/// let answer = engine.solve("hit", "cog", &Output::AllLadders.into())?;
/// assert_eq!((answer.steps(), answer.ladder_count), (Some(4), 2));
/// assert_eq!(answer.ladders[0], ["hit", "hot", "dot", "dog", "cog"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Engine {
    dictionary: Arc<LoadedDictionary>,
    policy: ThreadPolicy,
    memory: Arc<Budget>,
    answered: Arc<AnsweredCounts>,
}

impl Engine {
    /// An engine whose indexes may take 1 GiB.
    pub fn new(dictionary: Dictionary) -> Self {
        Self::with_index_memory(dictionary, DEFAULT_INDEX_MEMORY)
    }

    /// An engine whose indexes may take this many bytes. With 0, every query is searched.
    pub fn with_index_memory(dictionary: Dictionary, bytes: usize) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let (background, builds) = {
            let queue = Arc::new(TaskQueue::new());
            (queue.clone(), move |build| queue.spawn(build).detach())
        };
        Self {
            dictionary: LoadedDictionary::new(
                dictionary,
                IndexScheduler::on_demand(bytes, threads, builds),
            ),
            policy: ThreadPolicy { threads, should_cancel: None, background },
            memory: Budget::unlimited(),
            answered: Arc::default(),
        }
    }

    /// The same engine, using at most this many threads for a call, the caller's
    /// own included. With 0 or 1 it starts none.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.policy.threads = threads;
        self
    }

    /// The same engine, whose calls end with [`Error::Cancelled`] once
    /// `should_cancel` returns true. It is asked many times a second, from any of
    /// a call's threads.
    ///
    /// ```
    /// use std::time::{Duration, Instant};
    /// use rungs_core::{Dictionary, Engine, Error, PuzzleOptions};
    ///
    /// let deadline = Instant::now() + Duration::from_millis(50);
    /// let engine = Engine::new(Dictionary::english()).cancel_when(move || Instant::now() > deadline);
    /// let options = PuzzleOptions::default().ladder_count(1 << 40..);
    /// let first = engine.generate(1, &options).and_then(|mut puzzles| puzzles.next().transpose());
    /// assert_eq!(first, Err(Error::Cancelled));
    /// ```
    #[must_use]
    pub fn cancel_when(mut self, should_cancel: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.policy.should_cancel = Some(Arc::new(should_cancel));
        self
    }

    /// The words that it works on.
    pub fn dictionary(&self) -> &Dictionary {
        self.dictionary.dictionary()
    }

    /// Says what the dictionary holds for each word, in order.
    ///
    /// ```
    /// let found = rungs_core::Engine::new(rungs_core::Dictionary::english_games()).look_up(["COLD", "qqq"]);
    /// assert_eq!((&found[0].word[..], found[0].rarity, found[1].rarity), ("cold", Some(10), None));
    /// ```
    pub fn look_up(&self, words: impl IntoIterator<Item: AsRef<str>>) -> Vec<WordInfo> {
        words.into_iter().map(|word| look_up(self.dictionary(), word.as_ref())).collect()
    }

    /// Describes the graph of each word length, shortest first.
    ///
    /// ```
    /// let engine = rungs_core::Engine::new(rungs_core::Dictionary::from_words(["hot", "dot", "cat"])?);
    /// let stats = engine.stats()?[0];
    /// assert_eq!((stats.word_length, stats.edges, stats.isolated_words), (3, 1, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stats(&self) -> Result<Vec<WordLengthStats>, Error> {
        self.run(async |workers| Ok(self.dictionary.stats(workers).await))
    }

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
        self.all(MapDistances { end: end.into(), options: options.clone() })
    }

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
        let request = Generate { count, options: options.clone() };
        let mut groups = call(self, request)?;
        let position_count = groups.next().transpose()?.map_or(0, |first| first.position_count);
        let ready = Vec::new().into_iter();
        Ok(Puzzles { ready, groups: Box::new(groups), position_count, ran_dry: None })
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
        let mut ran_dry = None;
        for group in call(self, Generate { count, options: options.clone().balance(balance) })? {
            let group = group?;
            ran_dry = group.ran_dry;
            if !group.is_empty() {
                deliver(Vec::from_iter(group))?;
            }
        }
        Ok(ran_dry)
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
        self.all(Count { options: options.clone() })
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
        self.all(Rate { batches: stream::iter(in_batches(pairs)), options: options.clone() })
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
        self.all(Schedule { days, options: options.clone() })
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
        self.all(Check { batches: stream::iter(in_batches(attempts)), options: options.clone() })
    }

    fn all<R: Request<Group: IntoIterator>>(
        &self,
        request: R,
    ) -> Result<Vec<<R::Group as IntoIterator>::Item>, Error> {
        all_results(call(self, request)?)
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

    fn run<T>(&self, call: impl AsyncFnOnce(&Workers) -> Result<T, Error>) -> Result<T, Error> {
        let (mut threads, workers) = self.begin_call();
        threads.run(call(&workers)).ok_or(Error::Cancelled)?
    }

    fn begin_call(&self) -> (CallThreads, Workers) {
        let threads = CallThreads::new(self.policy.clone());
        let (memory, answered) = (self.memory.clone(), self.answered.clone());
        let (executor, dictionary_memory) = (threads.executor(), memory.clone());
        let workers = Workers { executor, memory, dictionary_memory, answered };
        (threads, workers)
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Engine").field(self.dictionary()).finish()
    }
}

/// Runs any request on an engine. The calling thread works while it waits for each group.
pub fn call<R: Request>(
    engine: &Engine,
    request: R,
) -> Result<impl Iterator<Item = Result<R::Group, Error>> + use<R>, Error> {
    request.validate()?;
    let (threads, workers) = engine.begin_call();
    Ok(Blocking::new(request.answer(engine.dictionary.clone(), workers), threads))
}

/// Answers one query, on the calling thread.
#[inline]
pub fn solve_one(
    engine: &Engine,
    ends: [&str; 2],
    options: &SolveOptions,
) -> Result<PackedAnswers, Error> {
    engine.run(async |workers| {
        solve_on_caller(engine.dictionary.clone(), ends, options, workers).await
    })
}

/// An engine's dictionary, with all that has been built from it.
pub fn loaded(engine: &Engine) -> &LoadedDictionary {
    &engine.dictionary
}

/// The puzzles of [`Engine::generate`](crate::Engine::generate), made a little ahead of their
/// reader. An error ends them, and dropping this stops the work.
///
/// ```
/// use rungs_core::{Balance, BalanceGroup, Dictionary, Engine, PuzzleOptions};
///
/// let engine = Engine::new(Dictionary::from_words(["hit", "hot", "dot", "dog"])?);
/// let options = PuzzleOptions::default().steps(2..=3).balance(Balance::Steps);
/// let mut set = engine.generate(10, &options)?;
/// let steps: Vec<u32> = set.by_ref().map(|puzzle| Ok(puzzle?.steps)).collect::<Result<_, rungs_core::Error>>()?;
/// assert_eq!((steps, set.ran_dry()), (vec![2, 3, 2], Some(BalanceGroup::Steps(3))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Puzzles {
    ready: std::vec::IntoIter<Puzzle>,
    groups: Box<dyn Iterator<Item = Result<PuzzleGroup, Error>> + Send>,
    position_count: u64,
    ran_dry: Option<BalanceGroup>,
}

impl Puzzles {
    /// Every [`Puzzle::position`] of this seeded order is below this, whatever `positions` says.
    pub fn position_count(&self) -> u64 {
        self.position_count
    }

    /// Once the iterator has ended: the group that cut a balanced set short, if one did.
    pub fn ran_dry(&self) -> Option<BalanceGroup> {
        self.ran_dry
    }
}

impl Iterator for Puzzles {
    type Item = Result<Puzzle, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            match self.groups.next()? {
                Ok(group) => (self.ran_dry, self.ready) = (group.ran_dry, group.into_iter()),
                Err(error) => return Some(Err(error)),
            }
        }
        self.ready.next().map(Ok)
    }
}

impl std::fmt::Debug for Puzzles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Puzzles").finish_non_exhaustive()
    }
}
