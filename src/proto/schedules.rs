//! Conversions of Schedule's messages. The contract has dates where the engine numbers days.

use jiff::Span;
use jiff::civil::Date;
use rungs_core::build;
use rungs_core::dictionary::quoted;
use rungs_core::engine::{Change, Error, ScheduleOptions, ScheduledDay};
use rungs_core::puzzle::{Level, Misfit, RANGE_FILTERS, out_of_range};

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
            puzzles, pattern, rest_days, keep, kept_steps, frozen_before, ..
        } = options;
        let earliest = keep.first_key_value().map_or(0, |(&day, _)| day.min(0));
        let date = |day: i64| {
            let date = Period { start: Date::ZERO, days }.date(day.saturating_sub(earliest));
            let too_far =
                || Error::invalid("keep", "its days and the period span over 10,000 years");
            date.map(|date| date.to_string()).ok_or_else(too_far)
        };
        let dated = |(day, (begin, end))| {
            Ok(wire::DatedPair {
                date: date(day)?,
                begin,
                end,
                steps: kept_steps.get(&day).copied(),
            })
        };
        let frozen_before = frozen_before.map(|day| date(day.clamp(0, days.into()))).transpose()?;
        Ok(Self {
            puzzles: Some(wire::GenerateRequest::new("", puzzles, 0)),
            start: date(0)?,
            days,
            pattern: pattern.into_iter().map(write_level).collect(),
            rest_days: Some(rest_days),
            keep: keep.into_iter().map(dated).collect::<Result<_, Error>>()?,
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
        for (at, wire::DatedPair { date, begin, end, steps }) in keep.into_iter().enumerate() {
            let (field, pair) = (format!("keep[{at}].date"), (begin, end));
            let day = period.day_of(read_date(&field, &date)?);
            if *options.keep.entry(day).or_insert_with(|| pair.clone()) != pair {
                return Err(Error::invalid(field, format_args!("{date} has two different pairs")));
            }
            options.kept_steps.extend(steps.map(|steps| (day, steps)));
        }
        Ok((dictionary, period, options))
    }
}

impl wire::ScheduledDay {
    /// Takes the day of the period with this number.
    pub fn new(period: Period, number: i64, day: ScheduledDay) -> Self {
        let reason = day.reason();
        let ScheduledDay { level: _, puzzle, change, displaced, doubts, .. } = day;
        let change = wire::Change::from(change);
        Self {
            date: period.date(number).map(|date| date.to_string()).unwrap_or_default(),
            puzzle: puzzle.map(Into::into),
            change: change.into(),
            reason,
            misfits: displaced.into_iter().chain(doubts).map(Into::into).collect(),
        }
    }

    /// `level` is what the pattern asks of this day.
    pub fn read(self, level: Option<Level>) -> Result<ScheduledDay, UnknownValue> {
        let Self { date: _, puzzle, change, reason: _, misfits } = self;
        let change = wire::Change::read("change", change)?
            .ok_or(UnknownValue { field: "change", value: change })?;
        let mut doubts: Vec<_> =
            misfits.into_iter().map(Misfit::try_from).collect::<Result<_, _>>()?;
        let displaced = doubts.pop_if(|_| change == Change::Replaced);
        let puzzle =
            puzzle.map(|puzzle| puzzle.read(matches!(change, Change::New | Change::Replaced)));
        Ok(build!(ScheduledDay { level, puzzle, change, displaced, doubts }))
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
        })
    }
}
