//! Check and Rate, which each give one result for each attempt of a batch.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use futures::{Stream, StreamExt, stream};

use super::batches::in_batches;
use super::error::Error;
use super::library::Engine;
use super::loaded::{IndexedView, LoadedDictionary};
use super::request::Request;
use crate::dictionary::{RarityLimit, quoted};
use crate::graph::{Endpoints, Rules, View};
use crate::puzzle::{Attempt, Judging, Rater, Rating, Review, review};
use crate::setters;
use crate::solver::{QueryContext, Unsolvable};
use crate::work::{Lease, Workers, fan_out, piece_size, pipeline, within_time};

/// The workers take up one batch while the caller prints another.
const BATCHES_AT_ONCE: usize = 2;
const MOST_JOB_ITEMS: usize = 256;
/// What a word takes beside its text.
const WORD_BYTES: usize = size_of::<String>() + 8;

impl Engine {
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
}

/// Some attempts, and a result for each.
pub struct Judged<T> {
    pub attempts: Arc<Vec<Attempt>>,
    pub results: Vec<T>,
}

impl<T> IntoIterator for Judged<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.results.into_iter()
    }
}

/// Gives `judge` each batch with what the whole call shares, and its results in order.
fn judge_batches<C, F: Future>(
    batches: impl Stream<Item = Vec<Attempt>>,
    call: C,
    judge: impl Fn(Arc<C>, Vec<Attempt>) -> F,
) -> impl Stream<Item = F::Output> {
    let call = Arc::new(call);
    batches.map(move |batch| judge(call.clone(), batch)).buffered(BATCHES_AT_ONCE)
}

/// How to judge attempts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The game.
    pub rules: Rules,
    /// A word may be used only once, so steps left and hints avoid those played.
    pub forbid_repeats: bool,
    /// A hint follows a way on whose words are no rarer than this, even if a shorter way is left.
    /// The default is in the dictionary's settings.
    pub common_rarity: RarityLimit,
}

impl CheckOptions {
    setters! {
        rules: Rules,
        forbid_repeats: bool,
        common_rarity: impl Into<RarityLimit> => Into::into,
    }
}

/// Judges batches of attempts as they come.
pub struct Check<S> {
    pub batches: S,
    pub options: CheckOptions,
}

impl<S: Stream<Item = Vec<Attempt>>> Request for Check<S> {
    type Group = Judged<Review>;

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Self::Group, Error>> {
        judge_batches(
            self.batches,
            (dictionary, self.options, workers),
            |call, attempts| async move { check(&call.0, &call.1, attempts, &call.2).await },
        )
    }
}

#[derive(Clone)]
struct Checking {
    judging: Judging,
    /// The game among the words that a hint may offer.
    hints: IndexedView,
}

impl AttemptWork for Checking {
    type Result = Review;

    async fn run(
        &self,
        view: &View,
        attempt: &Attempt,
        context: &mut QueryContext<'_>,
    ) -> Result<Review, Error> {
        let mut hint_context = self.hints.context();
        let hints = (&self.hints.view, &mut hint_context);
        let review = review(attempt, self.judging, (view, context), hints).await;
        context.absorb(&hint_context);
        Ok(review)
    }

    /// A hint is no larger than the attempt, which was charged.
    fn words(_: &Review) -> (usize, usize) {
        (0, 0)
    }
}

fn attempt_begin(attempt: &Attempt) -> &[u8] {
    attempt.begin.as_bytes()
}

/// Judges one batch.
pub async fn check(
    dictionary: &LoadedDictionary,
    options: &CheckOptions,
    attempts: Vec<Attempt>,
    workers: &Workers,
) -> Result<Judged<Review>, Error> {
    let CheckOptions { ref rules, forbid_repeats, common_rarity } = *options;
    let common_rarity = dictionary.dictionary().settings().common_limit(common_rarity);
    let begins = attempts.iter().map(attempt_begin);
    let view = dictionary.view(rules, attempts.len(), begins.clone(), workers).await?;
    let hints = dictionary.common_view(&view.view, common_rarity, begins, workers).await;
    let checking = Checking { judging: Judging { forbid_repeats, common_rarity }, hints };
    for_each(checking, attempts, usize::MAX, view, workers).await
}

/// How to rate pairs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RateOptions {
    /// The game. Its `endpoints` has no effect here: both ends must be listed.
    pub rules: Rules,
    /// What counts as a common inner word. The default is in the dictionary's settings.
    pub common_rarity: RarityLimit,
    /// Asks for [`Rating::givens`], which `insert_delete` does not allow.
    pub givens: bool,
    /// Asks for [`Rating::clues`], and for those of its puzzle.
    pub clues: bool,
}

impl RateOptions {
    setters! {
        rules: Rules,
        common_rarity: impl Into<RarityLimit> => Into::into,
        givens: bool,
        clues: bool,
    }

    /// Fails as a call with these options would, whatever its dictionary.
    pub fn validate(&self) -> Result<(), Error> {
        if self.givens && self.rules.insert_delete {
            return Err(Error::invalid(
                "givens",
                "letters have no fixed places with insert_delete",
            ));
        }
        Ok(())
    }
}

/// Rates batches of pairs as they come. The words of each pair are its author's answer, if it has any.
pub struct Rate<S> {
    pub batches: S,
    pub options: RateOptions,
}

impl<S: Stream<Item = Vec<Attempt>>> Request for Rate<S> {
    type Group = Judged<Result<Rating, Unsolvable>>;

    fn validate(&self) -> Result<(), Error> {
        self.options.validate()
    }

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Self::Group, Error>> {
        judge_batches(self.batches, (dictionary, self.options, workers), |call, pairs| async move {
            rate(&call.0, &call.1, pairs, usize::MAX, &call.2).await
        })
    }
}

#[derive(Clone)]
struct PairRating {
    rater: Rater,
    /// The game among its common words, for the pairs that have no common ladder at par.
    common: IndexedView,
}

impl AttemptWork for PairRating {
    type Result = Result<Rating, Unsolvable>;

    async fn run(
        &self,
        view: &View,
        pair: &Attempt,
        context: &mut QueryContext<'_>,
    ) -> Result<Self::Result, Error> {
        let mut common_context = self.common.context();
        let common = (&self.common.view, &mut common_context);
        let rating = self.rater.rate(pair, (view, context), common).await;
        context.absorb(&common_context);
        rating.map_err(|cause| {
            let [begin, end] = [&pair.begin, &pair.end].map(|word| quoted(word));
            Error::invalid("givens", format_args!("{begin} to {end} {cause}"))
        })
    }

    fn words(result: &Self::Result) -> (usize, usize) {
        let Ok(rating) = result else { return (0, 0) };
        // The two ends and the figures take about as much memory as eight more words.
        (rating.texts().count() + 8, rating.texts().map(String::len).sum())
    }
}

/// Rates one batch, with valid options. Leaves out the remaining pairs once the text of the ladders and clues passes `most_text` bytes.
pub async fn rate(
    dictionary: &LoadedDictionary,
    options: &RateOptions,
    pairs: Vec<Attempt>,
    most_text: usize,
    workers: &Workers,
) -> Result<Judged<Result<Rating, Unsolvable>>, Error> {
    let RateOptions { ref rules, common_rarity, givens, clues } = *options;
    let common_rarity = dictionary.dictionary().settings().common_limit(common_rarity);
    let rules = Rules { endpoints: Endpoints::BothListed, ..rules.clone() };
    let begins = pairs.iter().map(attempt_begin);
    let view = dictionary.view(&rules, pairs.len(), begins.clone(), workers).await?;
    let common = dictionary.common_view(&view.view, common_rarity, begins, workers).await;
    let rating = PairRating { rater: Rater { common_rarity, givens, clues }, common };
    for_each(rating, pairs, most_text, view, workers).await
}

/// What is done for each attempt, or for each pair to rate.
trait AttemptWork: Clone + Send + Sync + 'static {
    type Result: Send + 'static;

    /// An error ends the whole call.
    fn run(
        &self,
        view: &View,
        item: &Attempt,
        context: &mut QueryContext<'_>,
    ) -> impl Future<Output = Result<Self::Result, Error>> + Send;

    /// The words that a result spells out, and the bytes of their text.
    fn words(result: &Self::Result) -> (usize, usize);
}

/// One result for each item, in order. Once their words pass `most_text` bytes,
/// the remaining items are left out.
async fn for_each<W: AttemptWork>(
    work: W,
    items: Vec<Attempt>,
    most_text: usize,
    view: IndexedView,
    workers: &Workers,
) -> Result<Judged<W::Result>, Error> {
    let attempts = Arc::new(items);
    let items = &attempts;
    let (spawner, mut results) = fan_out::<(Vec<W::Result>, Lease), Error>(workers);
    let (count, text) = (items.len(), Arc::new(AtomicUsize::new(0)));
    let feeding = async move {
        let size = count.div_ceil(spawner.window()).clamp(1, piece_size(MOST_JOB_ITEMS));
        for first in (0..count).step_by(size) {
            let (items, range) = (items.clone(), first..count.min(first + size));
            let (view, workers, all_text) = (view.clone(), workers.clone(), text.clone());
            let work = work.clone();
            let job = |_| async move {
                let (mut context, mut done) = (view.context(), Vec::with_capacity(range.len()));
                let mut held = workers.memory.lease();
                let limit = workers.executor.max_query_time();
                for item in items[range].iter().take_while(|_| all_text.load(Relaxed) <= most_text)
                {
                    let result =
                        within_time(limit, pin!(work.run(&view.view, item, &mut context))).await;
                    let result = result.map_err(|limit| {
                        let query = format!("item {} of the request", first + done.len() + 1);
                        Error::QueryTooCostly { query, limit }
                    })??;
                    let (words, text) = W::words(&result);
                    all_text.fetch_add(text, Relaxed);
                    let size = held.bytes() + WORD_BYTES * words + text;
                    if !held.try_cover(size) {
                        // The result exists already, so it is counted before the job waits.
                        held.settle(size);
                        workers.executor.reserve(&mut held, size + 1).await;
                    }
                    done.push(result);
                    context.pause_if_due().await;
                }
                workers.answered.add(done.len(), context.methods);
                Ok((done, held))
            };
            spawner.spawn(job).await;
        }
        Ok(())
    };
    let draining = async {
        let (mut all, mut all_held) = (Vec::with_capacity(count), Vec::new());
        while let Some((more, held)) = results.next().await? {
            all_held.push(held);
            all.extend(more);
        }
        Ok::<_, Error>(all)
    };
    let results = pipeline(feeding, draining).await?;
    Ok(Judged { attempts, results })
}
