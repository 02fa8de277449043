//! What makes a pair a puzzle of a plan. Generating applies these tests as each figure becomes
//! known. A schedule applies them to a pair that it is asked to keep, and reports a `Misfit`.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::ends::relates;
use super::figures::{FoundPuzzle, Level, difficulty};
use super::options::{RANGE_FILTERS, UNBOUNDED};
use super::order::{split_key, split_number};
use super::plan::Plan;
use crate::dictionary::{Dictionary, WordNumber, printable};
use crate::graph::View;
use crate::solver::Unsolvable;

/// The test that a pair fails. It owns no text, since most candidates fail one.
#[derive(Clone, Copy)]
pub enum Flaw {
    UnfitEnd(WordNumber),
    NoCommonLadder,
    /// The name of a range filter, and the pair's figure.
    OutOfRange(&'static str, u64),
    Excluded,
    Unrelated,
}

#[inline]
fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

#[inline]
fn within(name: &'static str, range: &RangeInclusive<u64>, figure: u64) -> Result<(), Flaw> {
    require(range.contains(&figure), Flaw::OutOfRange(name, figure))
}

impl Plan {
    /// Every test, for a pair that need not be one of the plan's candidates.
    pub fn test(&self, view: &View, puzzle: &FoundPuzzle) -> Result<(), Flaw> {
        for (pool, end) in self.pools.iter().zip(puzzle.ends()) {
            require(pool.allows(view, &self.options, end), Flaw::UnfitEnd(end))?;
        }
        let [begin, end] = puzzle.ends();
        let is_related = |pair| relates(view.dictionary(), pair);
        require(
            !self.options.related || is_related((begin, end)) || is_related((end, begin)),
            Flaw::Unrelated,
        )?;
        self.test_ends(view, puzzle.ends())?;
        self.test_split(view.dictionary(), puzzle.ends())?;
        self.test_steps(puzzle.steps())?;
        self.test_detours(puzzle.steps(), puzzle.detours)?;
        self.test_counts([puzzle.ladder_count, puzzle.common_ladder_count])?;
        self.test_solution(puzzle)
    }

    #[inline]
    pub(super) fn test_ends(&self, view: &View, ends: [WordNumber; 2]) -> Result<(), Flaw> {
        let most_rarity = *self.options.rarity.end();
        for end in ends {
            let is_usable = !self.is_ruled_out(end)
                && view.lists(end)
                && self
                    .only_length
                    .is_none_or(|only| view.all_graphs().letters_in(end) as u64 == only)
                && (most_rarity == u64::MAX || most_rarity >= view.dictionary().rarity(end).into());
            require(is_usable, Flaw::UnfitEnd(end))?;
        }
        require(!self.excluded.contains(ends[0], ends[1]), Flaw::Excluded)
    }

    /// The range of split numbers, if the request has one.
    #[inline]
    pub(super) fn split(&self) -> Option<&RangeInclusive<u64>> {
        Some(&self.options.split).filter(|&split| *split != UNBOUNDED)
    }

    #[inline]
    pub(super) fn test_split(
        &self,
        dictionary: &Dictionary,
        ends: [WordNumber; 2],
    ) -> Result<(), Flaw> {
        let Some(split) = self.split() else { return Ok(()) };
        within("split", split, split_number(ends.map(|end| split_key(dictionary.word(end)))))
    }

    #[inline]
    pub(super) fn test_steps(&self, steps: u32) -> Result<(), Flaw> {
        within("steps", &self.options.steps, steps.into())
    }

    #[inline]
    pub(super) fn test_detours(&self, steps: u32, detours: u32) -> Result<(), Flaw> {
        within("detours", &self.options.detours, detours.into())?;
        within("difficulty", &self.options.difficulty, difficulty(steps, detours).into())
    }

    /// Makes all three tests with no early return, since the processor would mispredict that
    /// branch.
    #[inline]
    pub(super) fn test_counts(&self, [all, common]: [u64; 2]) -> Result<(), Flaw> {
        require(common > 0, Flaw::NoCommonLadder)
            .and(within("ladder_count", &self.options.ladder_count, all))
            .and(within("common_ladder_count", &self.options.common_ladder_count, common))
    }

    #[inline]
    pub(super) fn test_solution(&self, puzzle: &FoundPuzzle) -> Result<(), Flaw> {
        within("rarity", &self.options.rarity, puzzle.rarity.into())?;
        let gives_away = self.options.exclude_within && self.excluded.any_within(&puzzle.ladder);
        require(!gives_away, Flaw::Excluded)
    }
}

/// Pairs that a request leaves out. The cost of a test does not grow with their number.
#[derive(Default)]
pub struct ExcludedPairs {
    /// Each pair under its lower word.
    partners: HashMap<WordNumber, HashSet<WordNumber>>,
}

impl ExcludedPairs {
    pub fn insert(&mut self, a: WordNumber, b: WordNumber) {
        self.partners.entry(a.min(b)).or_default().insert(a.max(b));
    }

    #[inline]
    pub fn contains(&self, a: WordNumber, b: WordNumber) -> bool {
        self.partners.get(&a.min(b)).is_some_and(|partners| partners.contains(&a.max(b)))
    }

    /// Whether a ladder holds both words of some pair.
    pub fn any_within(&self, ladder: &[WordNumber]) -> bool {
        let mut words = ladder.to_vec();
        words.sort_unstable();
        (0..words.len()).map(|at| &words[at..]).any(|higher| match self.partners.get(&higher[0]) {
            None => false,
            // Going through the shorter side keeps a very long ladder from costing its square.
            Some(partners) if partners.len() < higher.len() => {
                partners.iter().any(|partner| higher.binary_search(partner).is_ok())
            }
            Some(partners) => higher.iter().any(|word| partners.contains(word)),
        })
    }

    pub fn bytes(&self) -> usize {
        let sets: usize = self.partners.values().map(|set| 32 + 5 * set.capacity()).sum();
        sets + self.partners.capacity() * size_of::<(WordNumber, HashSet<WordNumber>)>()
    }
}

/// Why a kept pair lost its day, or deserves a second look. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misfit {
    /// An end is no longer listed, or nothing joins the two.
    #[error(transparent)]
    Unsolvable(Unsolvable),
    /// This end is hidden, too rare, excluded, or not among the words asked for.
    #[error("{0} may no longer be an end")]
    UnfitEnd(String),
    /// Every ladder at par has a hidden or a rare word.
    #[error("no ladder at par keeps to common words")]
    NoCommonLadder,
    /// The figure with this name has this value, which is out of range.
    #[error("its {0}, {1}, is outside the range asked for")]
    OutOfRange(&'static str, u64),
    /// The par was this when the pair was scheduled, and is now another.
    #[error("its par is no longer {0}")]
    ParMoved(u32),
    /// The day asks for this level.
    #[error("the day asks for a puzzle that is {0}")]
    WrongLevel(Level),
    /// The pair, or one within its ladder, is excluded.
    #[error("it is excluded")]
    Excluded,
    /// Another day has the same pair.
    #[error("another day has the same pair")]
    Repeated,
    /// This word is an end on another day that is too near.
    #[error("{0} is an end again too soon")]
    TooSoon(String),
    /// Related ends are asked for, and the dictionary relates these in neither direction.
    #[error("its ends are not related")]
    Unrelated,
    /// The ladder of another day has these three words in a row.
    #[error("another day's ladder has the run {}", .0.join(" "))]
    SharedRun(Vec<String>),
    /// This was the day's ladder, which has had to give way to another.
    #[error("its ladder is no longer {}", printable(&.0.join(" ")))]
    LadderMoved(Vec<String>),
    /// These words of the kept ladder had no clue, and now have the dictionary's.
    #[error("it gains the dictionary's clue for {}", .0.join(", "))]
    CluesAdded(Vec<String>),
    /// This many clues are left out, since the day had no ladder that says which word each is for.
    #[error("it loses {0} of its clues, which had no ladder to match them to words")]
    CluesDropped(u32),
    /// A frozen day names no dictionary, and was not made on this one.
    #[error("it names no dictionary, and its par or its ladder does not hold on this one")]
    UnknownDictionary,
    /// A frozen day's ladder is another pair's, as when new ends were typed over its row.
    #[error("its ladder does not run from its begin to its end, so its par may be wrong")]
    LadderOfAnotherPair,
}

impl Misfit {
    /// Its list of words, which is most of its size.
    pub(crate) fn words(&self) -> &[String] {
        match self {
            Self::SharedRun(words) | Self::LadderMoved(words) | Self::CluesAdded(words) => words,
            _ => &[],
        }
    }

    pub(crate) fn of(flaw: Flaw, dictionary: &Dictionary) -> Self {
        match flaw {
            Flaw::UnfitEnd(word) => Self::UnfitEnd(dictionary.word(word).into()),
            Flaw::NoCommonLadder => Self::NoCommonLadder,
            Flaw::OutOfRange(name, figure) => out_of_range(name, figure),
            Flaw::Excluded => Self::Excluded,
            Flaw::Unrelated => Self::Unrelated,
        }
    }
}

/// The misfit for the range filter whose field has this name.
pub fn out_of_range(name: &str, figure: u64) -> Misfit {
    let filter = RANGE_FILTERS.iter().find(|filter| filter.name == name);
    Misfit::OutOfRange(filter.map_or("figure", |filter| filter.noun), figure)
}
