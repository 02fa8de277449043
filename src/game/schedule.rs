//! From a user's earlier schedules to the new one's rows, and to what they are told of it.

use std::collections::BTreeSet;

use jiff::ToSpan;
use jiff::civil::Date;
use rungs_core::engine::{Change, Gap, Schedule, ScheduleOptions, ScheduledDay};
use rungs_core::puzzle::{Misfit, Puzzle};
use rungs_files::output::columns::day_columns;
use rungs_files::{
    DatedRow, KeptSchedule, OtherCell, RowOptions, counted, days_between, message, option,
};

use super::error::GameError;
use super::handle::Game;
use super::puzzles::PuzzleSpec;
use super::record::Record;
use super::spec::Input;
use super::warning::{Unclued, Warn, Warning};

/// Where one cause can touch most dates of a year, only this many are named.
const MOST_EXAMPLES: usize = 5;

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
    /// Dates before this one have begun.
    pub frozen_before: Option<Date>,
}

/// A schedule that has been made, beside the one that it mends.
pub struct Scheduled {
    /// Every date of the period, in order.
    pub days: Vec<(Date, ScheduledDay)>,
    /// The earlier schedules.
    pub kept: KeptSchedule,
    /// Whether rows have clues: they were asked for, or the earlier schedules had some.
    pub has_clues: bool,
    /// Notes for the user on dates that were neither replaced nor rerated.
    pub remarks: Vec<String>,
    /// How it was made.
    pub record: Record,
}

impl ScheduleSpec {
    /// Reads the files, and makes the schedule.
    pub fn run(self, game: &Game, warn: Warn<'_>) -> Result<Scheduled, GameError> {
        if i64::from(self.days) - 1 > days_between(self.start, Date::MAX) {
            return Err(GameError::input(message![option("days"), " runs past the year 9999"]));
        }
        let mut kept = KeptSchedule::new(self.start, self.frozen_before, self.rows.fold.clone());
        kept.add(self.keep.given, "row")
            .map_err(|error| GameError::input(message![option("keep"), ": ", error.message]))?;
        for file in &self.keep.files {
            kept.read(file, &self.rows, &mut |note| warn(Warning::Note(note)))?;
        }
        // The engine reports on the pairs within the period, and a row that names its dictionary
        // was not typed by hand.
        let period = 0..i64::from(self.days);
        let typed = kept
            .days
            .iter()
            .filter(|(at, day)| !period.contains(at) && day.dictionary_id.is_empty());
        let ends =
            typed.flat_map(|(_, day)| &day.puzzle).flat_map(|puzzle| [&puzzle.begin, &puzzle.end]);
        game.warn_of_lacking("keep", ends, warn)?;
        let options = self
            .options
            .puzzles(self.puzzles.read(game, &self.rows.fold, warn)?)
            .kept_days(kept.days.iter().map(|(&at, day)| (at, day.record())))
            .frozen_before(self.frozen_before.map(|date| days_between(self.start, date)));
        let wants_clues = options.puzzles.clues;
        let has_clues = wants_clues || kept.has_clues;

        let request = Schedule { days: self.days, options };
        let record = Record::schedule(game, self.start, &request);
        let days = game.all(request)?;
        let days = self.start.series(1.day()).zip(days).collect();
        let mut scheduled = Scheduled { days, kept, has_clues, remarks: Vec::new(), record };
        scheduled.remarks = scheduled.remark(game, self.frozen_before)?;
        let has_new_words = |(_, day): &(Date, ScheduledDay)| {
            let has_moved = day.doubts.iter().any(|doubt| matches!(doubt, Misfit::LadderMoved(_)));
            day.puzzle.is_some()
                && (has_moved || matches!(day.change, Change::New | Change::Replaced))
        };
        if has_clues && !wants_clues && scheduled.days.iter().any(has_new_words) {
            warn(Warning::Note(message![
                "kept words keep their clues, but new words get none without ",
                option("clues")
            ]));
        }
        let mut unclued = Unclued::default();
        for puzzle in scheduled.days.iter().filter_map(|(_, day)| day.puzzle.as_ref()) {
            // A frozen date's own clues may not match its words one for one.
            if wants_clues && puzzle.clues.len() == puzzle.ladder.len() {
                unclued.add(&puzzle.ladder, &puzzle.clues);
            }
        }
        game.clue_warning(unclued).into_iter().for_each(warn);
        Ok(scheduled)
    }
}

impl Scheduled {
    /// The headings of the columns that are copied from the earlier schedules.
    pub fn copied_headings(&self) -> Vec<&str> {
        let own = Vec::from_iter(day_columns(self.has_clues).iter().map(|column| column.name));
        self.kept.other_headings(&own)
    }

    /// The dates to write, each with its cells under [`Self::copied_headings`]. An empty date is
    /// one of them only if it has retired pairs or such a cell, which the next mend must find.
    pub fn rows(&self) -> impl Iterator<Item = (Date, &ScheduledDay, Vec<OtherCell>)> {
        let headings = self.copied_headings();
        (0..).zip(&self.days).filter_map(move |(number, (date, day))| {
            let cells = self.kept.cells_under(&headings, number);
            let has_row = day.puzzle.is_some()
                || !day.retired_pairs.is_empty()
                || cells.iter().any(|cell| !cell.cell().text().is_empty());
            has_row.then_some((*date, day, cells))
        })
    }

    /// Each date that had a pair, with its earlier puzzle and its day now.
    fn mended(&self) -> impl Iterator<Item = (Date, &Puzzle, &ScheduledDay)> {
        let earlier = |number| self.kept.days.get(&number)?.puzzle.as_ref();
        (0..)
            .zip(&self.days)
            .filter_map(move |(number, (date, day))| Some((*date, earlier(number)?, day)))
    }

    /// How many dates with a puzzle, or that have lost one, stand so to the earlier schedule.
    pub fn count(&self, change: Change) -> u64 {
        let has_or_had = |day: &ScheduledDay| day.puzzle.is_some() || day.displaced.is_some();
        self.days.iter().filter(|(_, day)| day.change == change && has_or_had(day)).count() as u64
    }

    /// A line for each date that was replaced or rerated.
    pub fn changes(&self) -> Vec<String> {
        let (mut lines, mut wrong_levels) = (Vec::new(), 0);
        for (date, Puzzle { begin, end, .. }, day) in self.mended() {
            let what = match (&day.displaced, &day.puzzle) {
                (Some(cause), None) => format!("gives way to nothing, since {cause}"),
                (Some(cause), Some(new)) => {
                    format!("gives way to {} -> {}, since {cause}", new.begin, new.end)
                }
                _ if day.doubts.is_empty() => continue,
                (_, Some(kept)) if kept.steps > 0 => {
                    format!(
                        "stays, at par {} and {}, though {}",
                        kept.steps,
                        kept.level(),
                        day.reason()
                    )
                }
                _ => format!("stays, though {}", day.reason()),
            };
            let has_only_wrong_level = matches!(day.doubts[..], [Misfit::WrongLevel(_)]);
            wrong_levels += usize::from(has_only_wrong_level);
            if !has_only_wrong_level || wrong_levels <= MOST_EXAMPLES {
                lines.push(format!("{date}: {begin} -> {end} {what}"));
            }
        }
        if wrong_levels > MOST_EXAMPLES {
            lines.push(format!(
                "{wrong_levels} dates in all keep a pair whose level is not the pattern's, which begins on {}",
                self.days[0].0
            ));
        }
        lines
    }

    /// A line for each date that could have had a puzzle and has none.
    pub fn unfilled(&self) -> Vec<String> {
        let line = |(date, day): &(Date, ScheduledDay)| {
            let gap = day.gap.filter(|&gap| gap != Gap::Frozen)?;
            let level = day.level.map_or(String::new(), |level| format!("{level} "));
            Some(format!("{date}: no {level}puzzle is left for it, since {gap}"))
        };
        self.days.iter().filter_map(line).collect()
    }

    fn remark(&self, game: &Game, first_open: Option<Date>) -> Result<Vec<String>, GameError> {
        let empty = self.days.iter().filter(|(_, day)| day.gap == Some(Gap::Frozen));
        let empty = empty.map(|(date, _)| date.to_string()).collect();

        let figures =
            |puzzle: &Puzzle| (puzzle.ladder_count, puzzle.common_ladder_count, puzzle.rarity);
        let recounted = self.mended().filter(|(_, earlier, day)| {
            let has_moved = day.puzzle.as_ref().is_some_and(|now| figures(now) != figures(earlier));
            day.change == Change::Kept && earlier.ladder_count > 0 && has_moved
        });
        let recounted = recounted.map(|(date, ..)| date.to_string()).collect();

        let frozen = self.days.iter().take_while(|(date, _)| Some(*date) < first_open);
        let frozen = frozen.filter_map(|(date, day)| Some((date, day.puzzle.as_ref()?)));
        let words = BTreeSet::from_iter(frozen.clone().flat_map(|(_, puzzle)| words_of(puzzle)));
        let found = if words.is_empty() { Vec::new() } else { game.look_up(words)? };
        let hidden =
            BTreeSet::from_iter(found.into_iter().filter(|info| info.hidden).map(|info| info.word));
        let showing = frozen.filter_map(|(date, puzzle)| {
            Some(format!("{date} ({})", words_of(puzzle).find(|&word| hidden.contains(word))?))
        });

        let remarks = [
            ("no puzzle was kept for", "frozen date", ", so none is given", empty),
            ("a word that is now hidden stays in", "frozen date", "", showing.collect()),
            ("a count of ladders or a rarity has changed for", "kept date", "", recounted),
        ];
        let sentence = |(before, noun, after, dates): (&str, &str, &str, Vec<String>)| {
            let more = if dates.len() > MOST_EXAMPLES { ", ..." } else { "" };
            let named = dates.chunks(MOST_EXAMPLES).next()?.join(", ");
            Some(format!("{before} {}{after}: {named}{more}", counted(dates.len() as u64, noun)))
        };
        Ok(remarks.into_iter().filter_map(sentence).collect())
    }
}

fn words_of(puzzle: &Puzzle) -> impl Iterator<Item = &String> {
    [&puzzle.begin, &puzzle.end].into_iter().chain(&puzzle.ladder)
}
