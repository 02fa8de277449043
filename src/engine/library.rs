//! The engine as a plain, blocking library.

use std::num::NonZeroUsize;
use std::sync::Arc;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};

use super::check::{CheckOptions, check};
use super::distances::{Distance, DistanceMap, DistanceOptions};
use super::error::Error;
use super::generate::PuzzleRequest;
use super::jobs::pipeline;
use super::loaded::LoadedDictionary;
use super::solve::{
    Answer, Batch, BatchCutter, OwnedAnswers, QueryBatch, SolveOptions, answer_at_once,
};
use super::workers::{AnsweredCounts, Workers};
use crate::dictionary::Dictionary;
use crate::graph::WordLengthStats;
use crate::index::{DEFAULT_INDEX_MEMORY, IndexScheduler};
use crate::puzzle::{Attempt, Puzzle, PuzzleOptions, Review};
use crate::work::{Budget, CallThreads, TaskQueue, ThreadPolicy};

/// Items of a list that count as one batch, as demand for their rules.
const BATCH_ITEMS: usize = 10_000;

/// Solves, generates and checks on one dictionary, with the answers that the
/// service gives.
///
/// Graphs are built when first needed, and an index once searches have paid for
/// it, so keep one engine for many calls. Clones share all that, and threads may
/// share an engine. A long call uses every core, and no thread outlives its
/// call, so a process may fork between calls.
///
/// ```
/// use rungs::{Dictionary, Engine, Output};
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
            memory: Budget::new(usize::MAX),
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
    /// use rungs::{Dictionary, Engine, Error, PuzzleOptions};
    ///
    /// let deadline = Instant::now() + Duration::from_millis(50);
    /// let engine = Engine::new(Dictionary::english()).cancel_when(move || Instant::now() > deadline);
    /// let mut options = PuzzleOptions::default();
    /// options.ladder_count = 1 << 40..=u64::MAX;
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

    /// Answers one query, on the calling thread.
    pub fn solve(&self, begin: &str, end: &str, options: &SolveOptions) -> Result<Answer, Error> {
        let mut query = QueryBatch::default();
        query.push(begin, end);
        self.run(async |workers| {
            let batch = self.batch(options, query, workers).await?;
            Ok(answer_at_once(&batch).await?.remove(0))
        })
    }

    /// Answers pairs of a begin and an end, in order.
    ///
    /// ```
    /// use rungs::{Dictionary, Engine, SolveOptions, Unsolvable};
    ///
    /// let engine = Engine::new(Dictionary::english());
    /// let mut options = SolveOptions::default();
    /// options.rules.max_rarity = Some(35);
    /// let answers = engine.solve_many([("cold", "warm"), ("cold", "hot")], &options)?;
    /// assert_eq!(answers[0].length, 5);
    /// assert_eq!(answers[1].outcome, Err(Unsolvable::LengthMismatch));
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn solve_many<W: AsRef<str>>(
        &self,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, Error> {
        options.validate()?;
        let queries = queries.into_iter();
        let mut answers = Vec::with_capacity(queries.size_hint().0);
        self.run(async |workers| {
            let (cutter, mut results) = BatchCutter::<OwnedAnswers>::new(workers);
            let feeding = async move {
                for queries in QueryBatch::all_of(queries) {
                    cutter.submit(self.batch(options, queries, workers).await?).await;
                }
                Ok(())
            };
            let draining = async {
                while let Some(more) = results.next().await? {
                    answers.extend(more);
                }
                Ok(answers)
            };
            pipeline(feeding, draining).await
        })
    }

    async fn batch(
        &self,
        options: &SolveOptions,
        queries: QueryBatch,
        workers: &Workers,
    ) -> Result<Batch<QueryBatch, OwnedAnswers>, Error> {
        Batch::new(self.dictionary.clone(), options, queries, OwnedAnswers::default(), workers)
            .await
    }

    /// Makes `count` puzzles, or all that exist if those are fewer.
    ///
    /// ```
    /// use rungs::{Dictionary, Engine, PuzzleOptions};
    ///
    /// let mut options = PuzzleOptions::default();
    /// (options.word_length, options.steps) = (4..=4, 4..=6);
    /// let engine = Engine::new(Dictionary::english());
    /// let puzzles: Vec<_> = engine.generate(3, &options)?.collect::<Result<_, _>>()?;
    /// assert_eq!(puzzles[2].ladder, ["hick", "wick", "wink", "wine", "wide"]);
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn generate(&self, count: u32, options: &PuzzleOptions) -> Result<Puzzles, Error> {
        let request = PuzzleRequest::new(options.clone(), count)?;
        let (mut threads, workers) = self.begin_call();
        let more = threads.run(request.start(self.dictionary.clone(), &workers));
        let more = Some(more.ok_or(Error::Cancelled)??);
        Ok(Puzzles { ready: Vec::new().into_iter(), more, threads })
    }

    /// Judges a whole or partial ladder, and gives a hint.
    ///
    /// ```
    /// use rungs::{Attempt, CheckOptions, Dictionary, Engine, Verdict};
    ///
    /// let engine = Engine::new(Dictionary::english());
    /// let attempt = Attempt::new("cold", "warm", ["cold", "cord"]);
    /// let review = engine.check(attempt, &CheckOptions::default())?;
    /// assert_eq!((review.verdict, review.steps_left), (Verdict::Unfinished, Some(3)));
    /// assert_eq!(review.hint.unwrap().word, "card");
    /// # Ok::<(), rungs::Error>(())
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

    /// Every listed word that can reach `end`: nearest first, then alphabetically.
    ///
    /// ```
    /// use rungs::{Dictionary, DistanceOptions, Engine};
    ///
    /// let engine = Engine::new(Dictionary::from_words(["hot", "dot", "dog"])?);
    /// let distances = engine.distances("dog", &DistanceOptions::default())?;
    /// assert_eq!((distances[2].word.as_str(), distances[2].steps), ("hot", 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn distances(&self, end: &str, options: &DistanceOptions) -> Result<Vec<Distance>, Error> {
        let map = DistanceMap::new(end, options.clone())?;
        self.run(async |workers| {
            map.start(self.dictionary.clone(), workers).await?.try_concat().await
        })
    }

    /// Describes the graph of each word length, shortest first.
    ///
    /// ```
    /// let engine = rungs::Engine::new(rungs::Dictionary::from_words(["hot", "dot", "cat"])?);
    /// let stats = engine.stats()?[0];
    /// assert_eq!((stats.word_length, stats.edges, stats.isolated_words), (3, 1, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stats(&self) -> Result<Vec<WordLengthStats>, Error> {
        self.run(async |workers| Ok(self.dictionary.stats(workers).await))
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

    fn run<T>(&self, call: impl AsyncFnOnce(&Workers) -> Result<T, Error>) -> Result<T, Error> {
        let (mut threads, workers) = self.begin_call();
        threads.run(call(&workers)).ok_or(Error::Cancelled)?
    }

    fn begin_call(&self) -> (CallThreads, Workers) {
        let threads = CallThreads::new(self.policy.clone());
        let (memory, answered) = (self.memory.clone(), self.answered.clone());
        let workers = Workers { executor: threads.executor(), memory, answered };
        (threads, workers)
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Engine").field(self.dictionary()).finish()
    }
}

/// The puzzles of [`Engine::generate`], made a little ahead of their reader.
/// An error ends them, and dropping this stops the work.
pub struct Puzzles {
    ready: std::vec::IntoIter<Puzzle>,
    more: Option<BoxStream<'static, Result<Vec<Puzzle>, Error>>>,
    /// After `more`, so that it is dropped after it.
    threads: CallThreads,
}

impl Iterator for Puzzles {
    type Item = Result<Puzzle, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            let mut more = self.more.take()?;
            match self.threads.run(more.next()).unwrap_or(Some(Err(Error::Cancelled)))? {
                Ok(puzzles) => (self.ready, self.more) = (puzzles.into_iter(), Some(more)),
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
