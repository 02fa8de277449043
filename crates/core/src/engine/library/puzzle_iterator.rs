//! The puzzles of one call, as an iterator.

use std::sync::Arc;

use crate::dictionary::Dictionary;
use crate::engine::balance::BalanceGroup;
use crate::engine::error::Error;
use crate::engine::generate::Generated;
use crate::engine::loaded::LoadedDictionary;
use crate::puzzle::{FoundPuzzle, Puzzle};
use crate::work::CallThreads;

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
    /// Dropped at the end or at an error.
    more: Option<Generated>,
    dictionary: Arc<LoadedDictionary>,
    position_count: u64,
    ran_dry: Option<BalanceGroup>,
    /// Declared last, so that it is dropped after the searches whose jobs it runs.
    threads: CallThreads,
}

impl Puzzles {
    pub(super) fn new(
        generated: Generated,
        dictionary: Arc<LoadedDictionary>,
        threads: CallThreads,
    ) -> Self {
        let (ready, position_count) = (Vec::new().into_iter(), generated.position_count());
        Self { ready, more: Some(generated), dictionary, position_count, ran_dry: None, threads }
    }

    /// Every [`Puzzle::position`] of this seeded order is below this, whatever `positions` says.
    pub fn position_count(&self) -> u64 {
        self.position_count
    }

    /// Once the iterator has ended: the group that cut a balanced set short, if one did.
    pub fn ran_dry(&self) -> Option<BalanceGroup> {
        self.ran_dry
    }

    /// Gives `deliver` all the puzzles, some at a time, and returns the group that ran dry.
    pub fn deliver_to<E>(
        mut self,
        mut deliver: impl FnMut(SomePuzzles<'_>) -> Result<(), E>,
        convert: impl Fn(Error) -> E,
    ) -> Result<Option<BalanceGroup>, E> {
        while let Some(puzzles) = self.next_few().map_err(&convert)? {
            deliver(puzzles)?;
        }
        Ok(self.ran_dry)
    }

    fn next_few(&mut self) -> Result<Option<SomePuzzles<'_>>, Error> {
        let Some(mut more) = self.more.take() else { return Ok(None) };
        let found = self.threads.run(more.next()).ok_or(Error::Cancelled)??;
        self.ran_dry = more.ran_dry;
        let with_clues = more.wants_clues();
        self.more = found.is_some().then_some(more);
        let dictionary = self.dictionary.dictionary();
        Ok(found.map(|found| SomePuzzles(Form::Numbers { found, dictionary, with_clues })))
    }
}

/// Some consecutive puzzles, which are spelt only as they are read.
pub struct SomePuzzles<'a>(Form<'a>);

enum Form<'a> {
    Numbers { found: Vec<(u64, FoundPuzzle)>, dictionary: &'a Dictionary, with_clues: bool },
    Spelt(Vec<Puzzle>),
}

impl From<Vec<Puzzle>> for SomePuzzles<'_> {
    fn from(puzzles: Vec<Puzzle>) -> Self {
        Self(Form::Spelt(puzzles))
    }
}

impl SomePuzzles<'_> {
    /// The puzzles, each with strings of its own.
    pub fn into_vec(self) -> Vec<Puzzle> {
        match self.0 {
            Form::Numbers { found, dictionary, with_clues } => found
                .iter()
                .map(|(index, puzzle)| puzzle.spell(dictionary, *index, with_clues))
                .collect(),
            Form::Spelt(puzzles) => puzzles,
        }
    }

    /// Shows each puzzle in turn, in strings that serve them all.
    #[inline]
    pub fn for_each(self, mut show: impl FnMut(&Puzzle)) {
        match self.0 {
            Form::Numbers { found, dictionary, with_clues } => {
                let mut spelt = Puzzle::without_ladder(String::new(), String::new());
                for (index, puzzle) in found {
                    puzzle.spell_into(&mut spelt, dictionary, index, with_clues);
                    show(&spelt);
                }
            }
            Form::Spelt(puzzles) => puzzles.iter().for_each(show),
        }
    }
}

impl Iterator for Puzzles {
    type Item = Result<Puzzle, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            match self.next_few().transpose()? {
                Ok(puzzles) => self.ready = puzzles.into_vec().into_iter(),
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
