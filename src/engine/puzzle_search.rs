//! Examines ranges of candidate pairs on the workers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures::StreamExt;
use futures::stream::BoxStream;

use super::error::Error;
use super::jobs::{RESULT_BYTES, Sink, Spawner, fan_out};
use super::loaded::{IndexedView, LoadedDictionary};
use super::workers::Workers;
use crate::graph::Endpoints;
use crate::puzzle::{
    CandidateRange, Candidates, FoundPuzzle, Plan, Puzzle, PuzzleOptions, Sequence, UnusablePool,
};
use crate::work::WorkMeter;

/// A job hands on what it has found at this many words of ladders, which are
/// then spelled out as strings.
const JOB_WORDS: usize = RESULT_BYTES / 16;
/// As demand for its rules, a call is one batch, and another for each of these:
/// about a quarter of a second. Only a long call earns graphs by itself.
const BATCH_WORK: u64 = 100_000_000;

/// One call's search, shared by its jobs.
pub struct PuzzleSearch {
    dictionary: Arc<LoadedDictionary>,
    workers: Workers,
    view: IndexedView,
    pub plan: Plan,
    /// The work of the jobs that have ended.
    work: AtomicU64,
}

impl PuzzleSearch {
    /// The defaults in `options` must be settled already.
    pub async fn new(
        mut options: PuzzleOptions,
        as_queries: usize,
        dictionary: Arc<LoadedDictionary>,
        workers: &Workers,
    ) -> Result<Arc<Self>, Error> {
        options.rules.endpoints = Endpoints::BothListed;
        let view = dictionary.masked_view(&options.rules, workers).await?;
        options.rules.banned_words = Vec::new();
        let Workers { dictionary_memory, memory, .. } = workers.clone();
        let planning = async move {
            let (memory, meter) = ([&dictionary_memory, &memory], &mut WorkMeter::default());
            (Plan::new(&view, options, memory, meter).await, view)
        };
        let (plan, view) = workers.run(planning).await?;
        let plan = plan.map_err(|UnusablePool(field)| {
            Error::invalid(field, "none of its words is both listed and not hidden")
        })?;
        let view = dictionary.promote(view, as_queries, plan.lengths, workers).await;
        let (workers, work) = (workers.clone(), AtomicU64::new(0));
        Ok(Arc::new(Self { dictionary, workers, view, plan, work }))
    }

    /// The pairs that qualify, in the seeded order.
    pub fn found(self: Arc<Self>) -> BoxStream<'static, Result<Vec<FoundPuzzle>, Error>> {
        let (spawner, results) = fan_out(&self.workers);
        results.fed_by(self.feed(spawner)).boxed()
    }

    async fn feed(self: Arc<Self>, spawner: Spawner<Vec<FoundPuzzle>, Error>) -> Result<(), Error> {
        let mut candidates = Candidates::new(&self.plan);
        let mut _shortlist_held = None;
        let (mut view, mut batches) = (self.view.clone(), 1);
        while let Some(range) = candidates.next() {
            let work = self.work.load(Relaxed);
            if work / BATCH_WORK >= batches && view.view.is_masked() {
                let Self { dictionary, plan, workers, .. } = &*self;
                view = dictionary.promote(view.view, usize::MAX, plan.lengths, workers).await;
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
        }
        // The last jobs still read the shortlist.
        spawner.idle().await;
        Ok(())
    }

    async fn examine(
        self: Arc<Self>,
        view: IndexedView,
        range: CandidateRange,
        mut sink: Sink<Vec<FoundPuzzle>>,
    ) -> Result<Vec<FoundPuzzle>, Error> {
        let mut context = view.context();
        let (mut found, mut words) = (Vec::new(), 0);
        for position in range.positions() {
            if let Some(puzzle) = self.plan.examine(&view.view, position, &mut context).await {
                words += puzzle.ladder.len();
                found.push(puzzle);
            }
            if words >= JOB_WORDS {
                context.release_indexes();
                sink.send(std::mem::take(&mut found)).await;
                words = 0;
            }
            context.pause_if_due().await;
        }
        self.work.fetch_add(context.meter.work(), Relaxed);
        self.workers.answered.add(range.len(), context.methods);
        Ok(found)
    }

    pub fn number(&self, found: &[FoundPuzzle], sequence: &mut Sequence) -> Vec<Puzzle> {
        let spell = |puzzle: &FoundPuzzle| {
            let index = sequence.admit(&self.plan, puzzle.ends())?;
            Some(puzzle.spell(self.dictionary.dictionary(), index))
        };
        found.iter().filter_map(spell).collect()
    }
}
