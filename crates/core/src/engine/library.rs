//! The engine as a plain, blocking library. Each of its calls stands beside the request that it makes.

use std::sync::Arc;

use super::error::Error;
use super::loaded::LoadedDictionary;
use super::request::{Blocking, Request, all_results};
use crate::dictionary::Dictionary;
use crate::graph::WordLengthStats;
use crate::index::{DEFAULT_INDEX_MEMORY, IndexScheduler};
use crate::work::{
    AnsweredCounts, Budget, CallThreads, TaskQueue, ThreadPolicy, Workers, one_for_each_core,
};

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
    pub(super) dictionary: Arc<LoadedDictionary>,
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
        let threads = one_for_each_core();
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

    pub(super) fn all<R: Request<Group: IntoIterator>>(
        &self,
        request: R,
    ) -> Result<Vec<<R::Group as IntoIterator>::Item>, Error> {
        all_results(call(self, request)?)
    }

    pub(super) fn run<T>(
        &self,
        call: impl AsyncFnOnce(&Workers) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (mut threads, workers) = self.begin_call();
        threads.run(call(&workers)).ok_or(Error::Cancelled)?
    }

    pub(super) fn begin_call(&self) -> (CallThreads, Workers) {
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

/// An engine's dictionary, with all that has been built from it.
pub fn loaded(engine: &Engine) -> &Arc<LoadedDictionary> {
    &engine.dictionary
}

/// The threads for one call on an engine, and its jobs' way to them.
pub fn begin_call(engine: &Engine) -> (CallThreads, Workers) {
    engine.begin_call()
}
