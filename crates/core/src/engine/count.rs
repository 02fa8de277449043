//! Counting puzzles: by searches from many words at once where the filters allow it, and else by
//! making every puzzle.

use std::sync::Arc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::error::Error;
use super::generate::PuzzleRequest;
use super::loaded::LoadedDictionary;
use super::puzzle_search::PuzzleSearch;
use crate::puzzle::shares::{self, Share};
use crate::puzzle::{Counts, NO_POSITIONS, PuzzleOptions, Tally};
use crate::work::{WorkMeter, Workers};

/// Shares of small blocks go to a worker together, until they have this many pairs.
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

impl PuzzleCount {
    pub fn all_of(counts: Counts) -> Vec<Self> {
        counts
            .into_iter()
            .map(|((steps, detours), puzzles)| Self { steps, detours, puzzles })
            .collect()
    }
}

/// The number, from 0, of one of some parts of a count, whose results add up to the whole.
#[derive(Clone, Copy)]
pub struct CountPart {
    pub number: u32,
    pub of: u32,
}

impl CountPart {
    pub const WHOLE: Self = Self { number: 0, of: 1 };
}

/// Counts a sequence, by steps and then by detours. `skip` is ignored. `progress` is told how many
/// pairs have been looked at, and how many there are.
pub async fn count_puzzles(
    dictionary: Arc<LoadedDictionary>,
    mut options: PuzzleOptions,
    part: CountPart,
    workers: &Workers,
    mut progress: impl FnMut(u64, u64),
) -> Result<Vec<PuzzleCount>, Error> {
    options.validate()?;
    if part.number >= part.of {
        return Err(Error::invalid("part", "it must be below parts"));
    }
    if options.needs_no_ladder() {
        let search = PuzzleSearch::new(options, u64::MAX, dictionary.clone(), workers).await?;
        return tally(&dictionary, search, part, &mut progress).await.map(PuzzleCount::all_of);
    }
    // Where each puzzle depends on those before it, the first part is the whole.
    let is_serial =
        options.distinct_endpoints || options.distinct_runs || options.balance.is_some();
    if is_serial && part.number > 0 {
        options.positions = NO_POSITIONS;
    }
    let part = if is_serial { CountPart::WHOLE } else { part };
    let mut all = PuzzleRequest::everything(options, (part.number.into(), part.of.into()))
        .start(dictionary, workers)
        .await?;
    let (mut counts, positions) = (Counts::new(), all.positions());
    while let Some(some) = all.next().await? {
        for (_, puzzle) in &some {
            *counts.entry((puzzle.steps(), puzzle.detours)).or_default() += 1;
        }
        if let Some(position) = some.last().and_then(|(_, puzzle)| puzzle.position) {
            progress(position - positions.start, positions.end - positions.start);
        }
    }
    Ok(PuzzleCount::all_of(counts))
}

async fn tally(
    dictionary: &LoadedDictionary,
    search: Arc<PuzzleSearch>,
    part: CountPart,
    progress: &mut impl FnMut(u64, u64),
) -> Result<Counts, Error> {
    let (workers, planned) = (&search.workers, search.clone());
    let _shares_held = workers.reserve(shares::most_bytes(&search.plan)).await;
    let listing = async move { shares::list(&planned.plan, &planned.masked_view).await };
    let mut shares = workers.run(listing).await?;
    let mut numbers = 0..;
    shares.retain(|_| {
        numbers
            .next()
            .is_some_and(|number: u64| number % u64::from(part.of) == u64::from(part.number))
    });
    let (mut done, total) = (0, shares.iter().map(|share| share.pair_count).sum());

    // Each worker's memory counts as an index's. With no room for any, the call pays for one.
    let bytes = |share: &Share| Tally::bytes(&search.masked_view, &share.component);
    let bytes = shares.iter().map(bytes).max().unwrap_or(0);
    let wanted = workers.executor.workers().min(shares.len());
    let mut held: Vec<_> =
        (0..wanted).map_while(|_| dictionary.scheduler.make_room(bytes)).collect();
    if held.is_empty() {
        held.push(workers.reserve(bytes).await);
    }
    let mut idle: Vec<_> = held.into_iter().map(|held| (Tally::default(), held)).collect();

    let (mut shares, mut running) = (shares.into_iter().peekable(), FuturesUnordered::new());
    loop {
        while shares.peek().is_some()
            && let Some((mut tally, held)) = idle.pop()
        {
            let (mut job, mut pairs, search) = (Vec::new(), 0, search.clone());
            while pairs < JOB_PAIRS
                && let Some(share) = shares.next()
            {
                pairs += job.push_mut(share).pair_count;
            }
            running.push(workers.run(async move {
                let meter = &mut WorkMeter::default();
                for share in &job {
                    tally.add(&search.plan, &search.masked_view, share, meter).await;
                }
                (tally, held, pairs)
            }));
        }
        let Some(ended) = running.next().await else { break };
        let (tally, held, pairs) = ended?;
        idle.push((tally, held));
        workers.answered.add(pairs as usize, Default::default());
        done += pairs;
        progress(done, total);
    }
    let mut counts = Counts::new();
    for (figures, puzzles) in idle.into_iter().flat_map(|(tally, _)| tally.counts) {
        *counts.entry(figures).or_default() += puzzles;
    }
    Ok(counts)
}
