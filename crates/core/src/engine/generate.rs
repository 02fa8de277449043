//! Generating and counting puzzles.

use std::ops::Range;
use std::sync::Arc;

use super::balance::BalanceGroup;
use super::error::Error;
use super::loaded::LoadedDictionary;
use super::puzzle_reader::PuzzleReader;
use super::puzzle_search::PuzzleSearch;
use crate::puzzle::{FoundPuzzle, PuzzleOptions, RANGE_FILTERS, Runs};
use crate::work::Workers;

impl PuzzleOptions {
    /// Fails as a call with these options would, whatever its dictionary.
    pub fn validate(&self) -> Result<(), Error> {
        if self.shard.0 >= self.shard.1 {
            return Err(Error::invalid(
                "shard",
                "its number, from 0, must be below the count of shards",
            ));
        }
        let ranges = RANGE_FILTERS.iter().map(|filter| (filter.name, (filter.get)(self)));
        for (field, range) in ranges.chain([("positions", &self.positions)]) {
            let (min, max) = range.clone().into_inner();
            if min > max {
                return Err(Error::invalid(
                    field,
                    format_args!("its min, {min}, is above its max, {max}"),
                ));
            }
        }
        self.groups().map(drop)
    }

    /// The groups of a balanced set. Without `balance`, a single `None` stands for the whole
    /// sequence.
    fn groups(&self) -> Result<Vec<Option<BalanceGroup>>, Error> {
        match self.balance {
            Some(balance) => Ok(balance.groups(self)?.into_iter().map(Some).collect()),
            None => Ok(vec![None]),
        }
    }
}

/// A request whose count, ranges and shard have been validated.
pub struct PuzzleRequest {
    pub options: PuzzleOptions,
    /// The indexes of the puzzles to give.
    wanted: Range<u64>,
    /// The part of its positions to look at.
    part: (u64, u64),
}

impl PuzzleRequest {
    /// Every puzzle at some part of the positions of options that are valid.
    pub(super) fn everything(options: PuzzleOptions, part: (u64, u64)) -> Self {
        Self { options, wanted: 0..u64::MAX, part }
    }

    pub fn new(options: PuzzleOptions, count: u32) -> Result<Self, Error> {
        if count == 0 {
            return Err(Error::invalid("count", "it must be at least 1"));
        }
        options.validate()?;
        Ok(Self {
            wanted: options.skip..options.skip.saturating_add(count.into()),
            options,
            part: (0, 1),
        })
    }

    pub async fn start(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: &Workers,
    ) -> Result<Generated, Error> {
        let (groups, wanted) = (self.options.groups()?, self.wanted);
        let share = wanted.end.div_ceil(groups.len() as u64);
        let mut search = PuzzleSearch::new(self.options, share, dictionary, workers).await?;
        Arc::get_mut(&mut search).expect("no job has it yet").plan.keep_part(self.part);
        let mut readers = Vec::with_capacity(groups.len());
        for group in groups {
            readers.push(PuzzleReader::new(&search, group).await);
        }
        let runs = search.distinct_runs();
        Ok(Generated { search, readers, runs, turn: 0, next_index: 0, wanted, ran_dry: None })
    }
}

/// The last, serial stage of a sequence: turns, distinct ends and runs, then `skip` and `count`.
pub struct Generated {
    search: Arc<PuzzleSearch>,
    /// One for each group. They are dropped at the end, which stops their jobs at once.
    readers: Vec<PuzzleReader>,
    runs: Option<Runs>,
    turn: usize,
    next_index: u64,
    wanted: Range<u64>,
    /// The group that ended a balanced set early.
    pub ran_dry: Option<BalanceGroup>,
}

impl Generated {
    pub fn position_count(&self) -> u64 {
        self.search.plan.position_count()
    }

    /// The positions that are looked at.
    pub(super) fn positions(&self) -> Range<u64> {
        self.search.plan.positions()
    }

    pub fn wants_clues(&self) -> bool {
        self.search.plan.wants_clues()
    }

    /// The next few puzzles with their indexes, or `None` at the end. Fewer in all than were
    /// asked for means that no more exist. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Option<Vec<(u64, FoundPuzzle)>>, Error> {
        while !self.readers.is_empty() {
            if let Some(runs) = &mut self.runs {
                runs.pay(&*self.search.workers.executor).await;
            }
            let numbered = self.take_ready();
            if self.next_index >= self.wanted.end {
                self.readers.clear();
            }
            if !numbered.is_empty() {
                return Ok(Some(numbered));
            }
            if let Some(reader) = self.readers.get_mut(self.turn)
                && !reader.refill().await?
            {
                self.ran_dry = reader.group;
                self.readers.clear();
            }
        }
        Ok(None)
    }

    /// Takes turns until the group whose turn it is has no puzzle ready.
    fn take_ready(&mut self) -> Vec<(u64, FoundPuzzle)> {
        let mut numbered = Vec::with_capacity(self.readers[self.turn].ready.len());
        while self.next_index < self.wanted.end
            && let Some(puzzle) = self.readers[self.turn].ready.next()
        {
            let is_fresh = |runs: &Runs| runs.shared_with(&puzzle.ladder).is_none();
            if self.runs.as_ref().is_none_or(is_fresh) && self.search.plan.claim_ends(puzzle.ends())
            {
                self.runs.iter_mut().for_each(|runs| runs.add(&puzzle.ladder));
                numbered.extend(
                    (self.next_index >= self.wanted.start).then_some((self.next_index, puzzle)),
                );
                self.next_index += 1;
                self.turn = if self.turn + 1 == self.readers.len() { 0 } else { self.turn + 1 };
            }
        }
        numbered
    }
}
