//! Examines ranges of candidate pairs on the workers.

use std::sync::{Arc, OnceLock};

use futures::stream::{BoxStream, Fuse};
use futures::{StreamExt, TryStreamExt};
use parking_lot::Mutex;

use super::balance::BalanceGroup;
use super::error::Error;
use super::loaded::{IndexedView, LoadedDictionary};
use crate::dictionary::RarityLimit;
use crate::graph::{Endpoints, View};
use crate::puzzle::{
    CandidateRange, Candidates, Examiner, FigureRows, FoundPuzzle, GROUP, LONG_CALL_WORK, Plan,
    PlanMemory, PuzzleOptions, RowsKey, Runs, UnusablePool, rarity_limits,
};
use crate::work::{
    Executor, Lease, RESULT_BYTES, Sink, Spawner, WorkMeter, Workers, fan_out, piece_size,
};

/// A job sends its puzzles once their ladders hold this many words, which bounds the memory that
/// spelling them takes.
const JOB_WORDS: usize = RESULT_BYTES / 16;
/// Each time a call has done this much work, about a quarter of a second, it counts as one more
/// batch towards building graphs for its rules.
const BATCH_WORK: u64 = 100_000_000;

/// One call's search, shared by its jobs.
pub struct PuzzleSearch {
    dictionary: Arc<LoadedDictionary>,
    pub workers: Workers,
    /// The whole dictionary's graphs, with the words that the rules remove masked out.
    pub masked_view: View,
    pub plan: Plan,
    /// The most puzzles that the caller could take.
    wanted: u64,
    /// Absent if no other call could use this one's rows.
    rows_key: Option<RowsKey>,
    /// Figures worked out for each end word. Running jobs use them as soon as they exist, and all
    /// groups of a call share them.
    rows: Arc<OnceLock<Arc<FigureRows>>>,
    /// The sums over the jobs that have ended.
    done: Mutex<SearchTotals>,
}

#[derive(Clone, Copy, Default)]
struct SearchTotals {
    work: u64,
    examined: u64,
    found: u64,
}

impl SearchTotals {
    /// The work of going on as before, until the puzzles or the candidates run out.
    fn work_left(self, wanted: u64, candidates_left: u64) -> u64 {
        let Self { work, examined, found } = self;
        let needed = wanted.saturating_sub(found).saturating_mul(examined) / found.max(1);
        (work / examined.max(1)).saturating_mul(needed.min(candidates_left))
    }
}

impl PuzzleSearch {
    /// Takes the rarity limits that `options` leaves open from the dictionary's settings.
    pub async fn new(
        mut options: PuzzleOptions,
        wanted: u64,
        dictionary: Arc<LoadedDictionary>,
        workers: &Workers,
    ) -> Result<Arc<Self>, Error> {
        if options.related && dictionary.dictionary().related_numbers().is_empty() {
            return Err(Error::NoRelatedPairs);
        }
        [options.common_rarity, options.endpoint_rarity] =
            rarity_limits(&options, dictionary.dictionary().settings()).map(RarityLimit::exactly);
        options.rules.endpoints = Endpoints::BothListed;
        let view = dictionary.masked_view(&options.rules, workers).await?;
        options.rules.banned_words = Vec::new();
        let (Workers { dictionary_memory, memory, .. }, loaded) =
            (workers.clone(), dictionary.clone());
        let planning = async move {
            let room = PlanMemory {
                dictionary_memory: &dictionary_memory,
                call_memory: &memory,
                shared: &loaded.pairs,
            };
            (Plan::new(&view, options, room, &mut WorkMeter::default()).await, view)
        };
        let (plan, view) = workers.run(planning).await?;
        let plan = plan.map_err(|UnusablePool(field)| {
            Error::invalid(field, "none of its words is both listed and not hidden")
        })?;
        let rows_key = RowsKey::of(&plan, &view);
        let kept_rows = rows_key.as_ref().and_then(|key| dictionary.rows.find(key));
        Ok(Arc::new(Self {
            rows: Arc::new(kept_rows.map(OnceLock::from).unwrap_or_default()),
            rows_key,
            dictionary,
            workers: workers.clone(),
            masked_view: view,
            plan,
            wanted,
            done: Mutex::default(),
        }))
    }

    /// An empty record of runs, if the request allows none twice.
    pub fn distinct_runs(&self) -> Option<Runs> {
        self.plan.has_distinct_runs().then(|| Runs::new(self.workers.memory.lease()))
    }

    /// A search for just one group's puzzles.
    pub fn narrowed(&self, group: BalanceGroup) -> Arc<Self> {
        Arc::new(Self {
            dictionary: self.dictionary.clone(),
            workers: self.workers.clone(),
            masked_view: self.masked_view.clone(),
            plan: group.part_of(self.plan.clone(), &self.masked_view),
            wanted: self.wanted,
            rows_key: self.rows_key.clone(),
            rows: self.rows.clone(),
            done: Mutex::default(),
        })
    }

    /// The pairs that qualify, in the seeded order.
    pub fn found(self: Arc<Self>) -> BoxStream<'static, Result<Vec<FoundPuzzle>, Error>> {
        let (spawner, results) = fan_out(&self.workers);
        results.fed_by(self.feed(spawner)).boxed()
    }

    async fn feed(self: Arc<Self>, spawner: Spawner<Vec<FoundPuzzle>, Error>) -> Result<(), Error> {
        let mut candidates = Candidates::new(&self.plan);
        let mut _shortlist_held = None;
        let (mut view, mut batches) = (self.promote(self.wanted).await, 1);
        let mut next_rows_try =
            if self.earlier_work(0) < LONG_CALL_WORK { LONG_CALL_WORK } else { 0 };
        while let Some(range) = candidates.next() {
            let work = self.done.lock().work;
            if work / BATCH_WORK >= batches && view.view.is_masked() && !self.has_most_rows() {
                view = self.promote(u64::MAX).await;
                batches += 1;
            }
            spawner.spawn(|sink| self.clone().examine(view.clone(), range, sink)).await;
            if let Some(bytes) = candidates.wants_shortlist(&self.plan, work)
                && let Some(mut held) = self.workers.memory.spare(bytes)
            {
                let (search, view) = (self.clone(), view.view.clone());
                let trying = async move {
                    candidates
                        .try_shortlist(&search.plan, &view, &search.workers.memory, work)
                        .await;
                    candidates
                };
                candidates = self.workers.run(trying).await?;
                held.shrink_to(candidates.bytes());
                _shortlist_held = Some(held);
            }
            if self.rows.get().is_none() && work >= next_rows_try {
                let building = self.clone().try_rows(candidates.left());
                self.workers.run_with(Executor::spawn_untimed, building).await?;
                next_rows_try = LONG_CALL_WORK.max(work.saturating_mul(2));
            }
            if work >= LONG_CALL_WORK || self.has_most_rows() {
                candidates.allow_large_ranges();
            }
            if self.has_most_rows() && work >= LONG_CALL_WORK {
                candidates.stop_shortlisting();
            }
        }
        // The last jobs still read the shortlist.
        spawner.idle().await;
        Ok(())
    }

    /// Whether rows cover nearly all the pairs, so that building graphs for the rest would not pay.
    fn has_most_rows(&self) -> bool {
        self.rows.get().is_some_and(|rows| rows.coverage > 0.9)
    }

    /// The quickest view that is ready, after counting these queries as demand for a quicker one.
    pub async fn promote(&self, queries: u64) -> IndexedView {
        let Self { dictionary, masked_view, plan, workers, .. } = self;
        let queries = queries.try_into().unwrap_or(usize::MAX);
        dictionary.promote(masked_view.clone(), queries, plan.lengths, workers).await
    }

    /// Adds `more` to the work that calls with the same `RowsKey` did without rows, and gives the
    /// total.
    fn earlier_work(&self, more: u64) -> u64 {
        self.rows_key.as_ref().map_or(0, |key| self.dictionary.rows.note_work(key, more))
    }

    /// Sets rows up, if the work of like calls so far and the work that is left would pay for them.
    async fn try_rows(self: Arc<Self>, candidates_left: u64) {
        let work_left = self.done.lock().work_left(self.wanted, candidates_left);
        let work = work_left.saturating_add(self.earlier_work(0));
        if let Some(rows) = self.dictionary.rows.build(&self.plan, &self.masked_view, work).await {
            self.rows.get_or_init(|| rows);
        }
    }

    async fn examine(
        self: Arc<Self>,
        view: IndexedView,
        range: CandidateRange,
        mut sink: Sink<Vec<FoundPuzzle>>,
    ) -> Result<Vec<FoundPuzzle>, Error> {
        let (mut context, mut positions) = (view.context(), range.positions().peekable());
        let (mut found, mut words, mut count) = (Vec::new(), 0, 0);
        let (mut group, mut candidates) = (Vec::new(), Vec::new());
        let job_words = piece_size(JOB_WORDS);
        while positions.peek().is_some() {
            let rows = self.rows.get().map(Arc::as_ref);
            let examiner = Examiner { plan: &self.plan, view: &view.view, rows };
            group.clear();
            group.extend(positions.by_ref().take(GROUP));
            examiner.candidates(&group, &mut candidates, &mut context);
            context.pause_if_due().await;
            for candidate in &candidates {
                if let Some(puzzle) = examiner.examine(candidate, &mut context).await {
                    (words, count) = (words + puzzle.ladder.len(), count + 1);
                    found.push(puzzle);
                }
                if words >= job_words {
                    context.release_indexes();
                    sink.send(std::mem::take(&mut found)).await;
                    words = 0;
                }
                context.pause_if_due().await;
            }
        }
        self.workers.answered.add(range.len(), context.methods);
        self.earlier_work(if self.rows.get().is_none() { context.meter.work() } else { 0 });
        let mut done = self.done.lock();
        done.work += context.meter.work();
        done.examined += range.len() as u64;
        done.found += count;
        Ok(found)
    }
}

/// Memory reserved for one group: its first job's results, and the puzzles waiting in `ready`.
const READER_BYTES: usize = 4 * RESULT_BYTES;

/// Reads a search's puzzles one at a time, while its jobs work a little ahead.
pub struct PuzzleReader {
    pub group: Option<BalanceGroup>,
    pub ready: std::vec::IntoIter<FoundPuzzle>,
    more: Fuse<BoxStream<'static, Result<Vec<FoundPuzzle>, Error>>>,
    _held: Option<Lease>,
}

impl PuzzleReader {
    /// Reads all of a search, or one group of it. A call's own memory covers one search, so the
    /// reader of each group reserves more.
    pub async fn new(search: &Arc<PuzzleSearch>, group: Option<BalanceGroup>) -> Self {
        let (part, _held) = match group {
            Some(group) => {
                (search.narrowed(group), Some(search.workers.reserve(READER_BYTES).await))
            }
            None => (search.clone(), None),
        };
        Self { group, ready: Vec::new().into_iter(), more: part.found().fuse(), _held }
    }

    /// Refills `ready` once it is empty, and tells whether the search goes on.
    pub async fn refill(&mut self) -> Result<bool, Error> {
        Ok(self.more.try_next().await?.map(|found| self.ready = found.into_iter()).is_some())
    }

    pub async fn next(&mut self) -> Result<Option<FoundPuzzle>, Error> {
        while self.ready.len() == 0 && self.refill().await? {}
        Ok(self.ready.next())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_work_left_follows_the_share_of_pairs_that_qualify() {
        let left = |found| SearchTotals { work: 700, examined: 100, found }.work_left(1000, 50_000);
        assert_eq!([left(100), left(50), left(0)], [7 * 900, 7 * 1900, 7 * 50_000]);
    }
}
