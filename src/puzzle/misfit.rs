//! Why an earlier schedule's pair no longer suits its day.

use foldhash::HashSet;

use super::difficulty::Level;
use super::figures::Puzzle;
use super::options::PuzzleOptions;
use super::rate::Rating;
use crate::dictionary::tidy;
use crate::solver::Unsolvable;

/// Why a kept pair had to give up its day. It displays as a sentence.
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
    /// The figure with this name now has this value, which is out of range.
    #[error("its {0} is now {1}")]
    OutOfRange(&'static str, u64),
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
}

/// The tests of a sequence, for a pair that is known only by its ratings.
pub struct Requirements<'o> {
    options: &'o PuzzleOptions,
    pools: [HashSet<String>; 2],
    excluded_ends: HashSet<String>,
    excluded_pairs: HashSet<[String; 2]>,
}

impl<'o> Requirements<'o> {
    /// The defaults in `options` must be settled already.
    pub fn new(options: &'o PuzzleOptions) -> Self {
        let word = |text: &String| tidy(text).into_owned();
        let both_ways = |(a, b): &(String, String)| [[word(a), word(b)], [word(b), word(a)]];
        Self {
            options,
            pools: [&options.begin_words, &options.end_words]
                .map(|pool| pool.iter().map(word).collect()),
            excluded_ends: options.exclude_endpoints.iter().map(word).collect(),
            excluded_pairs: options.exclude.iter().flat_map(both_ways).collect(),
        }
    }

    /// `ends` rates each end against itself, which tells its rarity and whether it is hidden.
    pub fn test(
        &self,
        puzzle: &Puzzle,
        ends: [&Rating; 2],
        level: Option<Level>,
    ) -> Result<(), Misfit> {
        let options = self.options;
        for (end, pool) in ends.into_iter().zip(&self.pools) {
            let Puzzle { begin: word, rarity, .. } = &end.puzzle;
            let is_wanted = match pool.is_empty() {
                true => options.endpoint_rarity.or(None).is_none_or(|max| *rarity <= max),
                false => pool.contains(word),
            };
            let fits = options.word_length.contains(&(word.chars().count() as u64));
            if !(is_wanted && fits && end.hidden_words.is_empty())
                || self.excluded_ends.contains(word)
            {
                return Err(Misfit::UnfitEnd(word.clone()));
            }
        }
        if puzzle.common_ladder_count == 0 {
            return Err(Misfit::NoCommonLadder);
        }
        let figures = [
            ("par", &options.steps, puzzle.steps.into()),
            ("count of ladders", &options.ladder_count, puzzle.ladder_count),
            ("count of common ladders", &options.common_ladder_count, puzzle.common_ladder_count),
            ("count of detours", &options.detours, puzzle.detours.into()),
            ("difficulty", &options.difficulty, puzzle.difficulty().into()),
            ("rarity", &options.rarity, puzzle.rarity.into()),
        ];
        if let Some((name, _, value)) =
            figures.into_iter().find(|(_, range, value)| !range.contains(value))
        {
            return Err(Misfit::OutOfRange(name, value));
        }
        if let Some(level) =
            level.filter(|level| !level.difficulty().contains(&puzzle.difficulty().into()))
        {
            return Err(Misfit::WrongLevel(level));
        }
        let ends = [puzzle.begin.clone(), puzzle.end.clone()];
        let words = if options.exclude_within { &puzzle.ladder[..] } else { &ends };
        let is_excluded =
            |a: &String, b: &String| self.excluded_pairs.contains(&[a.clone(), b.clone()]);
        if words.iter().enumerate().any(|(at, a)| words[at + 1..].iter().any(|b| is_excluded(a, b)))
        {
            return Err(Misfit::Excluded);
        }
        Ok(())
    }
}
