//! Conversions of Schedule's messages. The contract has dates where the engine numbers days.

use std::collections::BTreeSet;

use jiff::Span;
use jiff::civil::Date;
use rungs_core::build;
use rungs_core::dictionary::quoted;
use rungs_core::engine::{Change, Error, ScheduleOptions, ScheduledDay, check_kept_day};
use rungs_core::puzzle::{Misfit, Puzzle, RANGE_FILTERS, out_of_range};

use super::generated as wire;
use super::generated::misfit::{Kind, OutOfRange};
use super::ladders::{UnknownValue, read_outcome};
use super::puzzles::{read_level, write_level};

/// The dates of a schedule.
#[derive(Clone, Copy)]
pub struct Period {
    start: Date,
    pub days: u32,
}

fn read_date(field: &str, text: &str) -> Result<Date, Error> {
    let wrong =
        || Error::invalid(field, format_args!("{} is not a date such as 2027-01-31", quoted(text)));
    // The parser would take "27-01-31" for the year 27.
    Date::strptime("%Y-%m-%d", text).ok().filter(|_| text.find('-') == Some(4)).ok_or_else(wrong)
}

impl Period {
    fn day_of(self, date: Date) -> i64 {
        date.duration_since(self.start).as_hours() / 24
    }

    fn date(self, day: i64) -> Option<Date> {
        self.start.checked_add(Span::new().try_days(day).ok()?).ok()
    }
}

impl wire::ScheduleRequest {
    /// The engine's days have no dates, so this gives the earliest of them the earliest date.
    pub fn new(days: u32, options: ScheduleOptions) -> Result<Self, Error> {
        let ScheduleOptions {
            puzzles,
            pattern,
            rest_days,
            keep,
            kept_steps,
            mut kept_days,
            frozen_before,
            ..
        } = options;
        let numbers = BTreeSet::from_iter(keep.keys().chain(kept_days.keys()).copied());
        let earliest = numbers.first().map_or(0, |&day| day.min(0));
        let date = |day: i64| {
            let date = Period { start: Date::ZERO, days }.date(day.saturating_sub(earliest));
            let too_far =
                || Error::invalid("keep", "its days and the period span over 10,000 years");
            date.map(|date| date.to_string()).ok_or_else(too_far)
        };
        let dated = |day: i64| {
            let ScheduledDay { mut puzzle, mut dictionary_id, retired_pairs, .. } =
                kept_days.remove(&day).unwrap_or_default();
            let ends = puzzle.as_ref().map(|puzzle| (puzzle.begin.clone(), puzzle.end.clone()));
            let (begin, end) = keep.get(&day).cloned().or(ends).unwrap_or_default();
            // A request has a limit to its size, so it leaves out what the engine would not read.
            let is_in_period = (0..i64::from(days)).contains(&day);
            puzzle.take_if(|_| !is_in_period && !puzzles.distinct_runs);
            if !is_in_period || frozen_before.is_none_or(|first_open| day >= first_open) {
                dictionary_id.clear();
            }
            let (steps, puzzle) = (kept_steps.get(&day).copied(), puzzle.map(Into::into));
            let date = date(day)?;
            Ok(wire::DatedPair { date, begin, end, steps, puzzle, dictionary_id, retired_pairs })
        };
        let keep = numbers.into_iter().map(dated).collect::<Result<_, Error>>()?;
        let frozen_before = frozen_before.map(|day| date(day.clamp(0, days.into()))).transpose()?;
        Ok(Self {
            puzzles: Some(wire::GenerateRequest::new("", puzzles, 0)),
            start: date(0)?,
            days,
            pattern: pattern.into_iter().map(write_level).collect(),
            rest_days: Some(rest_days),
            keep,
            frozen_before: frozen_before.unwrap_or_default(),
        })
    }

    /// The `dictionary` field, and the rest.
    pub fn read(self) -> Result<(String, Period, ScheduleOptions), Error> {
        let Self { puzzles, start, days, pattern, rest_days, keep, frozen_before } = self;
        let (dictionary, puzzles, _) = puzzles.unwrap_or_default().read()?;
        let period = Period { start: read_date("start", &start)?, days };
        let pattern = pattern.into_iter().map(|level| read_level("pattern", level));
        let mut options = ScheduleOptions::default().puzzles(puzzles);
        options.pattern = pattern.collect::<Result<_, _>>()?;
        options.rest_days = rest_days.unwrap_or(options.rest_days);
        options.validate(days)?;
        if period.date(i64::from(days) - 1).is_none() {
            return Err(Error::invalid("days", "they run past the year 9999"));
        }
        if !frozen_before.is_empty() {
            options.frozen_before =
                Some(period.day_of(read_date("frozen_before", &frozen_before)?));
        }
        for (at, kept) in keep.into_iter().enumerate() {
            kept.add_to(&mut options, period, &format!("keep[{at}]"))?;
        }
        Ok((dictionary, period, options))
    }
}

impl wire::DatedPair {
    /// Of two entries for one date, the first that has a puzzle gives it.
    fn add_to(
        self,
        options: &mut ScheduleOptions,
        period: Period,
        field: &str,
    ) -> Result<(), Error> {
        let Self { date, begin, end, steps, puzzle, dictionary_id, retired_pairs } = self;
        let date_field = format!("{field}.date");
        let day = period.day_of(read_date(&date_field, &date)?);
        let mut puzzle = puzzle.map(|puzzle| {
            let has_position = puzzle.position > 0;
            puzzle.read(has_position)
        });
        let ends = puzzle.iter().map(|puzzle| (puzzle.begin.clone(), puzzle.end.clone()));
        for pair in ends.chain([(begin, end)]).filter(|pair| *pair != Default::default()) {
            if *options.keep.entry(day).or_insert_with(|| pair.clone()) != pair {
                return Err(Error::invalid(
                    date_field,
                    format_args!("{date} has two different pairs"),
                ));
            }
        }
        if let Some(puzzle) = &mut puzzle {
            let no_pair =
                || Error::invalid(format!("{field}.puzzle"), "it has no `begin` and `end`");
            (puzzle.begin, puzzle.end) = options.keep.get(&day).cloned().ok_or_else(no_pair)?;
        }
        options.kept_steps.extend(steps.map(|steps| (day, steps)));

        let new = build!(ScheduledDay { puzzle, dictionary_id, retired_pairs });
        check_kept_day(&new).map_err(|fault| Error::invalid(field, fault))?;
        if new != ScheduledDay::default() {
            let kept = options.kept_days.entry(day).or_default();
            if kept.puzzle.is_none() {
                (kept.puzzle, kept.dictionary_id) = (new.puzzle, new.dictionary_id);
            }
            kept.retired_pairs.extend(new.retired_pairs);
        }
        Ok(())
    }
}

impl wire::ScheduledDay {
    /// Takes the day of the period with this number.
    pub fn new(period: Period, number: i64, day: ScheduledDay) -> Self {
        let reason = day.reason();
        let ScheduledDay {
            puzzle,
            gap,
            dictionary_id,
            retired_pairs,
            change,
            displaced,
            doubts,
            ..
        } = day;
        let change = wire::Change::from(change);
        Self {
            date: period.date(number).map(|date| date.to_string()).unwrap_or_default(),
            puzzle: puzzle.map(Into::into),
            change: change.into(),
            reason,
            misfits: displaced.into_iter().chain(doubts).map(Into::into).collect(),
            dictionary_id,
            retired_pairs,
            gap: gap.map_or(0, |gap| wire::Gap::from(gap).into()),
        }
    }

    /// Reads the day of the period with this number, as the answer to these options.
    pub fn read(
        self,
        number: i64,
        options: &ScheduleOptions,
    ) -> Result<ScheduledDay, UnknownValue> {
        let Self { date: _, puzzle, change, reason: _, misfits, dictionary_id, retired_pairs, gap } =
            self;
        let change = wire::Change::read("change", change)?
            .ok_or(UnknownValue { field: "change", value: change })?;
        let mut doubts: Vec<_> =
            misfits.into_iter().map(Misfit::try_from).collect::<Result<_, _>>()?;
        let displaced = doubts.pop_if(|_| change == Change::Replaced);
        let puzzle = puzzle.map(|puzzle| {
            // A frozen puzzle that comes back whole has the position that it was sent with.
            let sent = options.kept_days.get(&number).and_then(|day| day.puzzle.as_ref());
            let is_frozen = options.frozen_before.is_some_and(|first_open| number < first_open);
            let is_whole = |sent: &Puzzle| sent.ladder_count > 0 && !sent.ladder.is_empty();
            let was_first = sent.is_some_and(|sent| is_whole(sent) && sent.position == Some(0));
            let is_new = matches!(change, Change::New | Change::Replaced);
            let has_position = is_new || puzzle.position > 0 || is_frozen && was_first;
            puzzle.read(has_position)
        });
        let (level, gap) = (options.level_of(number), wire::Gap::read("gap", gap)?);
        Ok(build!(ScheduledDay {
            level,
            puzzle,
            gap,
            dictionary_id,
            retired_pairs,
            change,
            displaced,
            doubts
        }))
    }
}

impl From<Misfit> for wire::Misfit {
    fn from(misfit: Misfit) -> Self {
        let kind = match misfit {
            Misfit::Unsolvable(cause) => {
                Kind::Unsolvable(wire::Outcome::of::<()>(Err(cause)).into())
            }
            Misfit::UnfitEnd(word) => Kind::UnfitEnd(word),
            Misfit::NoCommonLadder => Kind::NoCommonLadder(true),
            Misfit::OutOfRange(noun, value) => {
                let filter = RANGE_FILTERS.iter().find(|filter| filter.noun == noun);
                let field = filter.map_or(noun, |filter| filter.name).into();
                Kind::OutOfRange(OutOfRange { field, value })
            }
            Misfit::ParMoved(steps) => Kind::ParMovedFrom(steps),
            Misfit::WrongLevel(level) => Kind::WrongLevel(write_level(level)),
            Misfit::Excluded => Kind::Excluded(true),
            Misfit::Repeated => Kind::Repeated(true),
            Misfit::TooSoon(word) => Kind::TooSoon(word),
            Misfit::Unrelated => Kind::Unrelated(true),
            Misfit::SharedRun(words) => Kind::SharedRun(wire::Ladder { words }),
            Misfit::LadderMoved(words) => Kind::LadderMovedFrom(wire::Ladder { words }),
            Misfit::CluesAdded(words) => Kind::CluesAdded(wire::Ladder { words }),
            Misfit::CluesDropped(count) => Kind::CluesDropped(count),
            Misfit::UnknownDictionary => Kind::UnknownDictionary(true),
            Misfit::LadderOfAnotherPair => Kind::LadderOfAnotherPair(true),
            _ => unreachable!("{misfit:?} is not in the contract"),
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<wire::Misfit> for Misfit {
    type Error = UnknownValue;

    fn try_from(wire::Misfit { kind }: wire::Misfit) -> Result<Self, UnknownValue> {
        let unknown = |value| UnknownValue { field: "misfit", value };
        Ok(match kind.ok_or(unknown(0))? {
            Kind::Unsolvable(outcome) => {
                Self::Unsolvable(read_outcome(outcome)?.err().ok_or(unknown(outcome))?)
            }
            Kind::UnfitEnd(word) => Self::UnfitEnd(word),
            Kind::NoCommonLadder(_) => Self::NoCommonLadder,
            Kind::OutOfRange(OutOfRange { field, value }) => out_of_range(&field, value),
            Kind::ParMovedFrom(steps) => Self::ParMoved(steps),
            Kind::WrongLevel(level) => Self::WrongLevel(read_level("wrong_level", level)?),
            Kind::Excluded(_) => Self::Excluded,
            Kind::Repeated(_) => Self::Repeated,
            Kind::TooSoon(word) => Self::TooSoon(word),
            Kind::Unrelated(_) => Self::Unrelated,
            Kind::SharedRun(wire::Ladder { words }) => Self::SharedRun(words),
            Kind::LadderMovedFrom(wire::Ladder { words }) => Self::LadderMoved(words),
            Kind::CluesAdded(wire::Ladder { words }) => Self::CluesAdded(words),
            Kind::CluesDropped(count) => Self::CluesDropped(count),
            Kind::UnknownDictionary(_) => Self::UnknownDictionary,
            Kind::LadderOfAnotherPair(_) => Self::LadderOfAnotherPair,
        })
    }
}
