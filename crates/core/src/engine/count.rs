//! Counting puzzles: by searches from many words at once where the filters allow it, and else by
//! making every puzzle.

use std::ops::Range;
use std::sync::Arc;

use futures::stream::FuturesUnordered;
use futures::{Stream, StreamExt};

use super::error::Error;
use super::generate::Sequence;
use super::library::Engine;
use super::loaded::LoadedDictionary;
use super::puzzle_search::PuzzleSearch;
use super::request::Request;
use crate::puzzle::{
    CountTask, Counts, NO_POSITIONS, PuzzleOptions, Tally, count_tasks, count_tasks_bytes,
};
use crate::work::{Sink, WorkMeter, Workers, produced};

/// Tasks of small blocks go to a worker together, until they have this many pairs.
const JOB_PAIRS: u64 = 20_000;

/// How many puzzles of a sequence have some steps and detours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PuzzleCount {
    /// Their par.
    pub steps: u32,
    /// Their steps beyond what the ends suggest.
    pub detours: u32,
    /// How many there are: never 0.
    pub puzzles: u64,
}

impl Engine {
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
}

/// How far a count has come. Only the last group has counts, by steps and then by detours.
pub struct Counted {
    pub done: u64,
    pub total: u64,
    pub counts: Counts,
}

impl Counted {
    pub fn so_far(done: u64, total: u64) -> Self {
        Self { done, total, counts: Counts::new() }
    }

    pub fn finished(counts: Counts) -> Self {
        Self { done: 1, total: 1, counts }
    }
}

impl IntoIterator for Counted {
    type Item = PuzzleCount;
    type IntoIter = std::vec::IntoIter<PuzzleCount>;

    fn into_iter(self) -> Self::IntoIter {
        let count = |((steps, detours), puzzles)| PuzzleCount { steps, detours, puzzles };
        Vec::from_iter(self.counts.into_iter().map(count)).into_iter()
    }
}

/// Counts a whole sequence. Its `skip` is ignored.
pub struct Count {
    pub options: PuzzleOptions,
}

impl Request for Count {
    type Group = Counted;

    fn validate(&self) -> Result<(), Error> {
        self.options.validate()
    }

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Counted, Error>> {
        self.part((0, 1), dictionary, workers)
    }
}

impl Count {
    /// Counts one of some parts, numbered from 0, whose results add up to the whole.
    pub fn part(
        self,
        (part, parts): (u32, u32),
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Counted, Error>> {
        produced(move |mut sink| async move {
            if part >= parts {
                return Err(Error::invalid("part", "it must be below parts"));
            }
            let part = (part.into(), parts.into());
            let counts = if self.options.needs_no_ladder() {
                let search =
                    PuzzleSearch::new(self.options, u64::MAX, dictionary.clone(), &workers);
                tally(&dictionary, search.await?, part, &mut sink).await?
            } else {
                count_each(self.options, part, dictionary, &workers, &mut sink).await?
            };
            sink.send(Counted::finished(counts)).await;
            Ok(())
        })
    }
}

async fn count_each(
    mut options: PuzzleOptions,
    mut part: (u64, u64),
    dictionary: Arc<LoadedDictionary>,
    workers: &Workers,
    progress: &mut Sink<Counted>,
) -> Result<Counts, Error> {
    // Such a sequence cannot be shared out, so its first part is the whole.
    if options.depends_on_earlier() && std::mem::replace(&mut part, (0, 1)).0 > 0 {
        options.positions = NO_POSITIONS;
    }
    let mut all = Sequence::start(options, 0..u64::MAX, part, dictionary, workers).await?;
    let (mut counts, Range { start, end }) = (Counts::new(), all.positions());
    while let Some(some) = all.next().await? {
        for (_, puzzle) in &some {
            *counts.entry((puzzle.steps(), puzzle.detours)).or_default() += 1;
        }
        if let Some(position) = some.last().and_then(|(_, puzzle)| puzzle.position) {
            progress.send(Counted::so_far(position - start, end - start)).await;
        }
    }
    Ok(counts)
}

async fn tally(
    dictionary: &LoadedDictionary,
    search: Arc<PuzzleSearch>,
    (part, parts): (u64, u64),
    progress: &mut Sink<Counted>,
) -> Result<Counts, Error> {
    let (workers, planned) = (&search.workers, search.clone());
    let _tasks_held = workers.reserve(count_tasks_bytes(&search.plan)).await;
    let listing = async move { count_tasks(&planned.plan, &planned.masked_view).await };
    let mut tasks = workers.run(listing).await?;
    let mut numbers = 0..;
    tasks.retain(|_| numbers.next().is_some_and(|number: u64| number % parts == part));
    let (mut done, total) = (0, tasks.iter().map(|task| task.pair_count).sum());

    // Each worker's memory counts as an index's. With no room for any, the call pays for one.
    let bytes = |task: &CountTask| Tally::bytes(&search.masked_view, &task.component);
    let bytes = tasks.iter().map(bytes).max().unwrap_or(0);
    let wanted = workers.executor.workers().min(tasks.len());
    let mut held: Vec<_> =
        (0..wanted).map_while(|_| dictionary.scheduler.make_room(bytes)).collect();
    if held.is_empty() {
        held.push(workers.reserve(bytes).await);
    }
    let mut idle: Vec<_> = held.into_iter().map(|held| (Tally::default(), held)).collect();

    let (mut tasks, mut running) = (tasks.into_iter().peekable(), FuturesUnordered::new());
    loop {
        while tasks.peek().is_some()
            && let Some((mut tally, held)) = idle.pop()
        {
            let (mut job, mut pairs, search) = (Vec::new(), 0, search.clone());
            while pairs < JOB_PAIRS
                && let Some(task) = tasks.next()
            {
                pairs += job.push_mut(task).pair_count;
            }
            running.push(workers.run(async move {
                let meter = &mut WorkMeter::default();
                for task in &job {
                    tally.add(&search.plan, &search.masked_view, task, meter).await;
                }
                (tally, held, pairs)
            }));
        }
        let Some(ended) = running.next().await else { break };
        let (tally, held, pairs) = ended?;
        idle.push((tally, held));
        workers.answered.add(pairs as usize, Default::default());
        done += pairs;
        progress.send(Counted::so_far(done, total)).await;
    }
    let mut counts = Counts::new();
    for (figures, puzzles) in idle.into_iter().flat_map(|(tally, _)| tally.counts) {
        *counts.entry(figures).or_default() += puzzles;
    }
    Ok(counts)
}
