//! Takes a puzzle from each of several groups in turn.

use std::fmt;

use super::error::Error;
use super::generate::PuzzleRequest;
use super::source::{PuzzleSource, SequenceReader};
use crate::puzzle::{Calendar, Level, Puzzle, PuzzleOptions, overlap};

/// Each group holds a page of puzzles.
const MOST_GROUPS: u64 = 64;

/// What a balanced set has equally many of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Balance {
    /// Each value of `steps`, which must have at most 64.
    Steps,
    /// Each level that `difficulty` allows.
    Level,
}

/// One of the groups that take turns in a balanced set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BalanceGroup {
    /// The puzzles with this par.
    Steps(u64),
    /// The puzzles of this level.
    Level(Level),
}

impl fmt::Display for BalanceGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps(1) => f.write_str("puzzles of 1 step"),
            Self::Steps(steps) => write!(f, "puzzles of {steps} steps"),
            Self::Level(level) => write!(f, "{level} puzzles"),
        }
    }
}

impl Balance {
    fn groups(self, options: &PuzzleOptions) -> Result<Vec<BalanceGroup>, Error> {
        let (groups, need): (Vec<_>, _) = match self {
            Self::Steps => {
                let steps = overlap(&options.steps, &(1..=u64::MAX));
                let is_bounded = steps.end().saturating_sub(*steps.start()) < MOST_GROUPS;
                let groups =
                    is_bounded.then_some(steps).into_iter().flatten().map(BalanceGroup::Steps);
                (
                    groups.collect(),
                    format!("a range of steps with 1 to {MOST_GROUPS} values, such as 4..7"),
                )
            }
            Self::Level => {
                let is_allowed =
                    |level: &Level| !overlap(&level.difficulty(), &options.difficulty).is_empty();
                let groups = Level::ALL.into_iter().filter(is_allowed).map(BalanceGroup::Level);
                (groups.collect(), "a range of difficulty that some level is in".to_owned())
            }
        };
        if groups.is_empty() {
            Err(Error::invalid("balance", format_args!("it needs {need}")))
        } else {
            Ok(groups)
        }
    }
}

impl BalanceGroup {
    fn narrow(self, options: &PuzzleOptions) -> PuzzleOptions {
        let mut options = options.clone();
        match self {
            Self::Steps(steps) => options.steps = steps..=steps,
            Self::Level(level) => {
                options.difficulty = overlap(&options.difficulty, &level.difficulty())
            }
        }
        options
    }
}

/// Gives the group that ran dry, if one did. `skip`, indexes and
/// `distinct_endpoints` apply to the set as a whole.
pub async fn generate_balanced<S: PuzzleSource, E: From<S::Error>>(
    source: &S,
    PuzzleRequest { options, count }: PuzzleRequest,
    balance: Balance,
    mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
) -> Result<Option<BalanceGroup>, E> {
    let groups = balance.groups(&options).map_err(S::Error::from)?;
    let end = options.skip.saturating_add(count.into());
    let share = u32::try_from(end.div_ceil(groups.len() as u64)).unwrap_or(u32::MAX);
    let mut readers: Vec<_> =
        groups.iter().map(|group| SequenceReader::new(group.narrow(&options), share)).collect();
    let mut used = options.distinct_endpoints.then(|| Calendar::new(0, options.lone_words()));
    let (mut ready, mut index) = (Vec::new(), 0);
    let ran_dry = loop {
        if index == end {
            break None;
        }
        let turn = (index % groups.len() as u64) as usize;
        let reader = &mut readers[turn];
        if reader.needs_page() && !ready.is_empty() {
            deliver(std::mem::take(&mut ready))?;
        }
        let Some(puzzle) = reader.next(source).await? else { break Some(groups[turn]) };
        if let Some(used) = &mut used {
            let ends = [puzzle.begin.as_str(), &puzzle.end];
            if used.unrested(0, ends).is_some() {
                continue;
            }
            used.book(0, ends);
        }
        ready.extend((index >= options.skip).then_some(Puzzle { index, ..puzzle }));
        index += 1;
    };
    if !ready.is_empty() {
        deliver(ready)?;
    }
    Ok(ran_dry)
}
