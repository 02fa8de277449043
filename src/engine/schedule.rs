//! A puzzle for each day.

use std::collections::BTreeMap;

use super::error::Error;
use super::rate::RateOptions;
use super::source::{PuzzleSource, SequenceReader};
use crate::dictionary::tidy;
use crate::puzzle::{Calendar, Level, Misfit, Puzzle, PuzzleOptions, Requirements, overlap};

/// Over two and a half centuries.
const MOST_DAYS: u32 = 100_000;

/// How to fill days, which are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduleOptions {
    /// The puzzles to choose from. Its `skip` must be 0, and with
    /// `distinct_endpoints` no end word ever returns.
    pub puzzles: PuzzleOptions,
    /// The days' levels, in a cycle from day 0. If it is empty, any puzzle will do.
    pub pattern: Vec<Level>,
    /// Whole days that must pass before a word is an end again: 60 by default. A
    /// word that stands alone in `begin_words` or `end_words` needs none.
    pub rest_days: u32,
    /// An earlier schedule's pairs, by day. Those within the period stay wherever
    /// they still qualify, and those before or after it count as published.
    pub keep: BTreeMap<i64, (String, String)>,
}

impl Default for ScheduleOptions {
    fn default() -> Self {
        Self {
            puzzles: PuzzleOptions::default(),
            pattern: Vec::new(),
            rest_days: 60,
            keep: BTreeMap::new(),
        }
    }
}

/// One day of a schedule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduledDay {
    /// What the pattern asks of this day.
    pub level: Option<Level>,
    /// `None` if no puzzle is left that suits it.
    pub puzzle: Option<Puzzle>,
    /// Why it lost the pair that it had in `keep`, if it did.
    pub displaced: Option<Misfit>,
}

impl ScheduleOptions {
    pub(crate) fn validate(&self, days: u32) -> Result<(), Error> {
        if !(1..=MOST_DAYS).contains(&days) {
            return Err(Error::invalid("days", format_args!("it must be 1 to {MOST_DAYS}")));
        }
        if self.puzzles.skip > 0 {
            return Err(Error::invalid(
                "skip",
                "a schedule passes over no puzzles; use another seed",
            ));
        }
        self.puzzles.validate()
    }
}

/// `options` must be valid, with its defaults settled.
pub async fn schedule<S: PuzzleSource>(
    source: &S,
    days: u32,
    options: &ScheduleOptions,
) -> Result<Vec<ScheduledDay>, S::Error> {
    let ScheduleOptions { puzzles, pattern, rest_days, .. } = options;
    let rest = if puzzles.distinct_endpoints { u64::MAX } else { u64::from(*rest_days) };
    let mut calendar = Calendar::new(rest, puzzles.lone_words());
    let levels = (0..days as usize).map(|day| day.checked_rem(pattern.len()).map(|at| pattern[at]));
    let mut all: Vec<_> =
        levels.map(|level| ScheduledDay { level, puzzle: None, displaced: None }).collect();
    keep_earlier(source, options, &mut all, &mut calendar).await?;

    let mut supplies = BTreeMap::new();
    for (number, day) in (0..).zip(&mut all).filter(|(_, day)| day.puzzle.is_none()) {
        let supply = supplies.entry(day.level).or_insert_with(|| Supply::new(puzzles, day.level));
        day.puzzle = supply.take(source, number, &mut calendar).await?;
    }
    Ok(all)
}

/// Books every kept pair first, so that no new one can push it from its day.
async fn keep_earlier<S: PuzzleSource>(
    source: &S,
    options: &ScheduleOptions,
    all: &mut [ScheduledDay],
    calendar: &mut Calendar,
) -> Result<(), S::Error> {
    let kept = options.keep.iter().map(|(&day, (begin, end))| (day, [tidy(begin), tidy(end)]));
    let (within, published): (Vec<_>, Vec<_>) =
        kept.partition(|(day, _)| (0..all.len() as i64).contains(day));
    for (day, [begin, end]) in &published {
        calendar.book(*day, [begin, end]);
    }
    let questions =
        within.iter().flat_map(|(_, [begin, end])| [(begin, end), (begin, begin), (end, end)]);
    let questions = questions.map(|(begin, end)| (begin.to_string(), end.to_string())).collect();
    let PuzzleOptions { ref rules, common_rarity, .. } = options.puzzles;
    let rating = RateOptions { rules: rules.clone(), common_rarity, givens: false };
    let ratings = source.ratings(questions, &rating).await?;

    let requirements = Requirements::new(&options.puzzles);
    for ((number, [begin, end]), ratings) in within.iter().zip(ratings.chunks_exact(3)) {
        let (day, ends) = (&mut all[*number as usize], [&**begin, &**end]);
        let judge = || {
            let [pair, begin, end] = [0, 1, 2]
                .map(|at| ratings[at].as_ref().map_err(|&cause| Misfit::Unsolvable(cause)));
            let puzzle = &pair?.puzzle;
            requirements.test(puzzle, [begin?, end?], day.level)?;
            match calendar.unrested(*number, ends) {
                _ if calendar.has_pair(ends) => Err(Misfit::Repeated),
                Some(word) => Err(Misfit::TooSoon(word.into())),
                None => Ok(puzzle.clone()),
            }
        };
        match judge() {
            Ok(puzzle) => {
                calendar.book(*number, ends);
                day.puzzle = Some(puzzle);
            }
            Err(misfit) => day.displaced = Some(misfit),
        }
    }
    // Readers may have seen a pair that has lost its day.
    within.iter().for_each(|(_, [begin, end])| calendar.retire([begin, end]));
    Ok(())
}

/// One level's sequence, read round and round, since a pair that comes too soon may suit a later day.
struct Supply {
    reader: SequenceReader,
    /// Every pair of it has had a day.
    is_used_up: bool,
}

impl Supply {
    fn new(options: &PuzzleOptions, level: Option<Level>) -> Self {
        let mut options = options.clone();
        if let Some(level) = level {
            options.difficulty = overlap(&options.difficulty, &level.difficulty());
        }
        Self { reader: SequenceReader::new(options, 256), is_used_up: false }
    }

    async fn take<S: PuzzleSource>(
        &mut self,
        source: &S,
        day: i64,
        calendar: &mut Calendar,
    ) -> Result<Option<Puzzle>, S::Error> {
        if self.is_used_up {
            return Ok(None);
        }
        let mut any_unused = false;
        // The rest of the sequence, and then all of it.
        for _ in 0..2 {
            while let Some(puzzle) = self.reader.next(source).await? {
                let ends = [puzzle.begin.as_str(), &puzzle.end];
                if !calendar.has_pair(ends) {
                    if calendar.unrested(day, ends).is_none() {
                        calendar.book(day, ends);
                        return Ok(Some(puzzle));
                    }
                    any_unused = true;
                }
            }
            self.reader.rewind();
        }
        self.is_used_up = !any_unused;
        Ok(None)
    }
}
