//! Generate: the puzzles of a seeded sequence, in order.

use std::ops::Range;
use std::sync::Arc;

use futures::Stream;

use super::balance::BalanceGroup;
use super::error::Error;
use super::library::{Engine, call};
use super::loaded::LoadedDictionary;
use super::puzzle_search::{PuzzleReader, PuzzleSearch};
use super::request::Request;
use crate::puzzle::{
    Balance, FoundPuzzle, Puzzle, PuzzleOptions, RANGE_FILTERS, Runs, SPLIT_NUMBERS,
};
use crate::work::{Workers, produced};

/// The count that asks for every puzzle, even if there are more than this number.
pub const ALL_PUZZLES: u32 = u32::MAX;
/// The count for a user who gives none.
pub const DEFAULT_COUNT: u32 = 10;

/// How many puzzles a count asks for, or `None` for all. Only a number can be fallen short of.
pub fn puzzles_wanted(count: u32) -> Option<u64> {
    (count != ALL_PUZZLES).then_some(count.into())
}

impl PuzzleOptions {
    /// Fails as a call with these options would, whatever its dictionary.
    pub fn validate(&self) -> Result<(), Error> {
        if self.shard.0 >= self.shard.1 {
            return Err(Error::invalid(
                "shard",
                "its number, from 0, must be below the count of shards",
            ));
        }
        // Whoever writes `80..100` may think that a max is left out, and so also write `0..80`.
        let (min, max) = self.split.clone().into_inner();
        if min >= SPLIT_NUMBERS || (SPLIT_NUMBERS..u64::MAX).contains(&max) {
            return Err(Error::invalid(
                "split",
                "a pair's number is from 0 to 99, and a range includes its min and its max",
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

impl Engine {
    /// Makes `count` puzzles, or all that exist if those are fewer. [`ALL_PUZZLES`] sets no limit.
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

/// Makes `count` puzzles, or all that exist if those are fewer. The first group and the last have
/// no puzzles: one says early that the request is sound, and the other why the puzzles ended.
pub struct Generate {
    pub count: u32,
    pub options: PuzzleOptions,
}

impl Generate {
    /// The indexes of the puzzles that are asked for.
    pub fn indexes(&self) -> Range<u64> {
        let skip = self.options.skip;
        skip..puzzles_wanted(self.count).map_or(u64::MAX, |count| skip.saturating_add(count))
    }
}

impl Request for Generate {
    type Group = PuzzleGroup;

    fn validate(&self) -> Result<(), Error> {
        if self.count == 0 {
            return Err(Error::invalid("count", "it must be at least 1"));
        }
        self.options.validate()
    }

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<PuzzleGroup, Error>> {
        produced(move |mut sink| async move {
            let (wanted, options) = (self.indexes(), self.options);
            let with_clues = options.clues;
            let mut sequence =
                Sequence::start(options, wanted, (0, 1), dictionary.clone(), &workers).await?;
            let position_count = sequence.search.plan.position_count();
            let group = |found, ran_dry| {
                let puzzles =
                    Spelling::Numbers { found, dictionary: dictionary.clone(), with_clues };
                PuzzleGroup { puzzles, position_count, ran_dry }
            };
            sink.send(group(Vec::new(), None)).await;
            while let Some(found) = sequence.next().await? {
                sink.send(group(found, None)).await;
            }
            sink.send(group(Vec::new(), sequence.ran_dry)).await;
            Ok(())
        })
    }
}

/// Some consecutive puzzles. The engine's are spelt only as they are read.
pub struct PuzzleGroup {
    puzzles: Spelling,
    /// Every position of the seeded order is below this.
    pub position_count: u64,
    /// In the last group: the group of a balanced set that cut it short, if one did.
    pub ran_dry: Option<BalanceGroup>,
}

enum Spelling {
    Numbers { found: Vec<(u64, FoundPuzzle)>, dictionary: Arc<LoadedDictionary>, with_clues: bool },
    Spelt(Vec<Puzzle>),
}

impl PuzzleGroup {
    pub fn spelt(puzzles: Vec<Puzzle>, position_count: u64, ran_dry: Option<BalanceGroup>) -> Self {
        Self { puzzles: Spelling::Spelt(puzzles), position_count, ran_dry }
    }

    pub fn len(&self) -> usize {
        match &self.puzzles {
            Spelling::Numbers { found, .. } => found.len(),
            Spelling::Spelt(puzzles) => puzzles.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lends one puzzle. It may be spelt into `scratch`, whose strings then serve the next too.
    #[inline]
    pub fn get<'a>(&'a self, at: usize, scratch: &'a mut Puzzle) -> &'a Puzzle {
        match &self.puzzles {
            Spelling::Numbers { found, dictionary, with_clues } => {
                let (index, puzzle) = &found[at];
                puzzle.spell_into(scratch, dictionary.dictionary(), *index, *with_clues);
                scratch
            }
            Spelling::Spelt(puzzles) => &puzzles[at],
        }
    }

    /// As `get`, for a caller that must own the puzzle.
    #[inline]
    pub fn get_owned(&self, at: usize, mut scratch: Puzzle) -> Puzzle {
        let puzzle = self.get(at, &mut scratch);
        if matches!(self.puzzles, Spelling::Spelt(_)) { puzzle.clone() } else { scratch }
    }
}

impl IntoIterator for PuzzleGroup {
    type Item = Puzzle;
    type IntoIter = std::vec::IntoIter<Puzzle>;

    fn into_iter(self) -> Self::IntoIter {
        let puzzles = match self.puzzles {
            Spelling::Numbers { found, dictionary, with_clues } => found
                .iter()
                .map(|(index, puzzle)| puzzle.spell(dictionary.dictionary(), *index, with_clues))
                .collect(),
            Spelling::Spelt(puzzles) => puzzles,
        };
        puzzles.into_iter()
    }
}

/// The last, serial stage of a sequence: turns, distinct ends and runs, then `skip` and `count`.
pub(super) struct Sequence {
    search: Arc<PuzzleSearch>,
    /// One for each group. They are dropped at the end, which stops their jobs at once.
    readers: Vec<PuzzleReader>,
    runs: Option<Runs>,
    turn: usize,
    next_index: u64,
    wanted: Range<u64>,
    /// The group that ended a balanced set early.
    ran_dry: Option<BalanceGroup>,
}

impl Sequence {
    /// The puzzles with the `wanted` indexes, among one part of the positions of valid options.
    pub async fn start(
        options: PuzzleOptions,
        wanted: Range<u64>,
        part: (u64, u64),
        dictionary: Arc<LoadedDictionary>,
        workers: &Workers,
    ) -> Result<Self, Error> {
        let groups = options.groups()?;
        let share = wanted.end.div_ceil(groups.len() as u64);
        let mut search = PuzzleSearch::new(options, share, dictionary, workers).await?;
        Arc::get_mut(&mut search).expect("no job has it yet").plan.keep_part(part);
        let mut readers = Vec::with_capacity(groups.len());
        for group in groups {
            readers.push(PuzzleReader::new(&search, group).await);
        }
        let runs = search.distinct_runs();
        Ok(Self { search, readers, runs, turn: 0, next_index: 0, wanted, ran_dry: None })
    }

    /// The positions that are looked at.
    pub fn positions(&self) -> Range<u64> {
        self.search.plan.positions()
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
