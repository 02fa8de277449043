//! From a user's filters, exclusions and earlier schedules to the engine's options.

use jiff::civil::Date;
use rungs_core::dictionary::Folding;
use rungs_core::engine::{ScheduleOptions, ScheduledDay};
use rungs_core::puzzle::{Misfit, PuzzleOptions};
use rungs_files::{
    DatedRow, KeptSchedule, RowOptions, Source, days_between, message, option, read_endpoints,
    read_pairs,
};

use super::error::GameError;
use super::handle::Game;
use super::spec::{Input, fold_pair, fold_word};
use super::warning::{Warn, Warning};

/// A pattern that starts on another weekday misses most dates, so only a few of those are named.
const MOST_WRONG_LEVELS: usize = 5;

/// Which puzzles to make, before any file is read.
#[derive(Default)]
pub struct PuzzleSpec {
    /// All the filters but those below.
    pub options: PuzzleOptions,
    /// Words to begin with. With none, any word will do.
    pub begin: Input<String>,
    /// Words to end with, likewise.
    pub end: Input<String>,
    /// Pairs to leave out.
    pub exclude: Input<(String, String)>,
    /// Words to neither begin nor end with. A file may also be one of puzzles.
    pub exclude_endpoints: Input<String>,
}

impl PuzzleSpec {
    /// Reads the files, and warns of each option that will not do what it seems to.
    pub fn read(
        mut self,
        game: &Game,
        fold: &Folding,
        warn: Warn<'_>,
    ) -> Result<PuzzleOptions, GameError> {
        let mut options = self.options;
        for files in [&mut self.exclude.files, &mut self.exclude_endpoints.files] {
            *files = files.drain(..).map(Source::of_exclusions).collect();
        }
        options.exclude = self.exclude.read(fold_pair, read_pairs, fold, warn)?;
        let mut ends = self.exclude_endpoints.read(fold_word, read_endpoints, fold, warn)?;
        // Puzzles share ends, and repeats would only fill the request.
        ends.sort_unstable();
        ends.dedup();
        let paired = options.exclude.iter().flat_map(|(begin, end)| [begin, end]);
        game.warn_of_lacking("exclude", paired, warn)?;
        game.warn_of_lacking("exclude-endpoints", ends.iter(), warn)?;
        options.exclude_endpoints = ends;
        game.rarity_warning(options.common_rarity).into_iter().for_each(&mut *warn);
        options.begin_words = pool("begin-file", self.begin, fold, warn)?;
        options.end_words = pool("end-file", self.end, fold, warn)?;
        for (name, is_given) in [
            ("distinct-endpoints", options.distinct_endpoints),
            ("distinct-runs", options.distinct_runs),
        ] {
            if is_given && options.shard.1 > 1 {
                warn(Warning::DistinctWithinShard(name));
            }
        }
        Ok(options)
    }
}

/// Refuses files with no words, since to the engine an empty pool means every word.
fn pool(
    name: &str,
    input: Input<String>,
    fold: &Folding,
    warn: Warn<'_>,
) -> Result<Vec<String>, GameError> {
    let has_files = !input.files.is_empty();
    let words = input.words(fold, warn)?;
    if has_files && words.is_empty() {
        return Err(GameError::input(message![option(name), " names a file with no words in it"]));
    }
    Ok(words)
}

/// Which schedule to make, before any file is read.
pub struct ScheduleSpec {
    /// The first date.
    pub start: Date,
    /// How many dates to fill.
    pub days: u32,
    /// The pattern and the rest days.
    pub options: ScheduleOptions,
    /// The filters.
    pub puzzles: PuzzleSpec,
    /// Earlier schedules.
    pub keep: Input<DatedRow>,
    /// How to read their files, with the game's folding.
    pub rows: RowOptions,
    /// Kept dates before this one have been played.
    pub frozen_before: Option<Date>,
}

impl ScheduleSpec {
    /// Reads the files, and gives the earlier schedules as well as the options.
    pub fn read(
        self,
        game: &Game,
        warn: Warn<'_>,
    ) -> Result<(ScheduleOptions, KeptSchedule), GameError> {
        if i64::from(self.days) - 1 > days_between(self.start, Date::MAX) {
            return Err(GameError::input(message![option("days"), " runs past the year 9999"]));
        }
        let mut kept = KeptSchedule::new(self.start);
        kept.add(self.keep.given, "row")
            .map_err(|error| GameError::input(message![option("keep"), ": ", error.message]))?;
        for file in &self.keep.files {
            kept.read(file, &self.rows, &mut |note| warn(Warning::Note(note)))?;
        }
        // The engine itself reports the pairs within the period that cannot stay.
        let period = 0..i64::from(self.days);
        let published = kept.days.iter().filter(|(number, _)| !period.contains(number));
        game.warn_of_lacking("keep", published.flat_map(|(_, day)| [&day.begin, &day.end]), warn)?;
        let options = self
            .options
            .puzzles(self.puzzles.read(game, &self.rows.fold, warn)?)
            .keep(kept.days.iter().map(|(&at, day)| (at, (day.begin.clone(), day.end.clone()))))
            .kept_steps(kept.days.iter().filter_map(|(&at, day)| Some((at, day.steps?))))
            .frozen_before(self.frozen_before.map(|date| days_between(self.start, date)));
        Ok((options, kept))
    }
}

/// A line for each date that was replaced or rerated. `date` spells a day's number.
pub fn describe_changes(
    days: &[ScheduledDay],
    options: &ScheduleOptions,
    date: impl Fn(i64) -> String,
) -> Vec<String> {
    let (mut lines, mut wrong_levels) = (Vec::new(), 0);
    for (number, day) in (0..).zip(days) {
        let Some((begin, end)) = options.keep.get(&number) else { continue };
        let what = match (&day.displaced, &day.puzzle) {
            (Some(_), Some(new)) => format!("gives way to {} -> {}, since", new.begin, new.end),
            (Some(_), None) => "gives way to nothing, since".into(),
            _ if day.doubts.is_empty() => continue,
            (_, Some(kept)) if !kept.ladder.is_empty() => {
                format!("stays, at par {} and {}, though", kept.steps, kept.level())
            }
            _ => "stays, though".into(),
        };
        let has_only_wrong_level = matches!(day.doubts[..], [Misfit::WrongLevel(_)]);
        wrong_levels += usize::from(has_only_wrong_level);
        if !has_only_wrong_level || wrong_levels <= MOST_WRONG_LEVELS {
            lines.push(format!("{}: {begin} -> {end} {what} {}", date(number), day.reason()));
        }
    }
    if wrong_levels > MOST_WRONG_LEVELS {
        lines.push(format!(
            "{wrong_levels} dates in all keep a pair whose level is not the pattern's, which begins on {}",
            date(0)
        ));
    }
    lines
}
