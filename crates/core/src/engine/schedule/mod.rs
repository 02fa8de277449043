//! Schedule: a puzzle for each day.

mod kept;
mod supply;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem::take;
use std::sync::Arc;

use futures::Stream;

use self::kept::{book_kept, published_runs};
use self::supply::Supply;
use super::error::Error;
use super::library::Engine;
use super::loaded::LoadedDictionary;
use super::puzzle_search::PuzzleSearch;
use super::request::Request;
use crate::puzzle::{Calendar, Level, Misfit, Puzzle, PuzzleOptions};
use crate::setters;
use crate::work::{RESULT_BYTES, Sink, WorkMeter, Workers, fan_out, piece_size};

/// Over two and a half centuries.
const MOST_DAYS: u32 = 100_000;
const USUAL_REST_DAYS: u32 = 60;

/// How to fill days, which are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduleOptions {
    /// The puzzles to choose from. Its `skip` and `balance` must be unset, and with
    /// `distinct_endpoints` no end word ever returns.
    pub puzzles: PuzzleOptions,
    /// The days' levels, in a cycle from day 0. If it is empty, any puzzle will do.
    pub pattern: Vec<Level>,
    /// Whole days that must pass before a word is an end again: 60 by default. The only usable
    /// word of `begin_words`, or of `end_words`, needs none.
    pub rest_days: u32,
    /// An earlier schedule's pairs, by day. A day of the period keeps its pair while that is still
    /// one of the `puzzles`, whatever its level. Days outside the period count as published, but with
    /// `distinct_runs` their runs may return on a day that would else be empty.
    pub keep: BTreeMap<i64, (String, String)>,
    /// The par that days of `keep` had, where that is known, so that a change is reported.
    pub kept_steps: BTreeMap<i64, u32>,
    /// Days of `keep` before this one have been played, and keep their pairs in any case.
    pub frozen_before: Option<i64>,
}

impl Default for ScheduleOptions {
    fn default() -> Self {
        let (puzzles, pattern, keep, kept_steps, frozen_before) = Default::default();
        Self { puzzles, pattern, rest_days: USUAL_REST_DAYS, keep, kept_steps, frozen_before }
    }
}

impl ScheduleOptions {
    setters! {
        puzzles: PuzzleOptions,
        pattern: impl IntoIterator<Item = Level> => Vec::from_iter,
        rest_days: u32,
        keep: impl IntoIterator<Item = (i64, (String, String))> => BTreeMap::from_iter,
        kept_steps: impl IntoIterator<Item = (i64, u32)> => BTreeMap::from_iter,
        frozen_before: impl Into<Option<i64>> => Into::into,
    }

    /// Fails as a call with these options would, whatever its dictionary.
    pub fn validate(&self, days: u32) -> Result<(), Error> {
        if !(1..=MOST_DAYS).contains(&days) {
            return Err(Error::invalid("days", format_args!("it must be 1 to {MOST_DAYS}")));
        }
        if self.puzzles.skip > 0 {
            return Err(Error::invalid(
                "skip",
                "a schedule passes over no puzzles; use another seed",
            ));
        }
        if self.puzzles.balance.is_some() {
            return Err(Error::invalid("balance", "a schedule's levels come from its pattern"));
        }
        self.puzzles.validate()
    }

    /// What the pattern asks of a day of the period.
    pub fn level_of(&self, day: i64) -> Option<Level> {
        (day as usize).checked_rem(self.pattern.len()).map(|at| self.pattern[at])
    }
}

/// How a day stands to the earlier schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It had no pair.
    #[default]
    New,
    /// It has its pair still, and nothing about that has moved.
    Kept,
    /// It has its pair still, but [`ScheduledDay::doubts`] is not empty.
    Rerated,
    /// It has lost its pair, and [`ScheduledDay::displaced`] says why.
    Replaced,
}

/// One day of a schedule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduledDay {
    /// What the pattern asks of this day.
    pub level: Option<Level>,
    /// `None` if no puzzle is left that suits the day. If the day is frozen and no ladder joins
    /// its pair now, the puzzle has only its ends, and an empty `ladder`.
    pub puzzle: Option<Puzzle>,
    /// How the day stands to `keep`.
    pub change: Change,
    /// Why the day lost the pair that it had in `keep`, if it did.
    pub displaced: Option<Misfit>,
    /// What has changed about a pair that stays: its par has moved, its level is not the
    /// pattern's, or only being frozen saved it.
    pub doubts: Vec<Misfit>,
}

impl ScheduledDay {
    /// Why the day was rerated or replaced, for people. Empty for any other day.
    pub fn reason(&self) -> String {
        Vec::from_iter(self.displaced.iter().chain(&self.doubts).map(Misfit::to_string)).join("; ")
    }

    /// About the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let words = self.puzzle.iter().flat_map(Puzzle::texts);
        2 * size_of::<Self>()
            + words.map(|word| size_of::<String>() + 8 + word.len()).sum::<usize>()
    }
}

impl Engine {
    /// Gives each of up to 100,000 days a puzzle, with no pair twice and no end word again too soon.
    ///
    /// ```
    /// use rungs_core::{Dictionary, Engine, Level, PuzzleOptions, ScheduleOptions};
    ///
    /// let options = ScheduleOptions::default()
    ///     .puzzles(PuzzleOptions::default().word_length(4..=4))
    ///     .pattern([Level::Easy, Level::Hard]);
    /// let week = Engine::new(Dictionary::english_games()).schedule(7, &options)?;
    /// assert_eq!(week[5].puzzle.as_ref().map(|puzzle| puzzle.level()), Some(Level::Hard));
    /// # Ok::<(), rungs_core::Error>(())
    /// ```
    pub fn schedule(
        &self,
        days: u32,
        options: &ScheduleOptions,
    ) -> Result<Vec<ScheduledDay>, Error> {
        self.all(Schedule { days, options: options.clone() })
    }
}

/// Gives every day of a period a puzzle, in order.
pub struct Schedule {
    pub days: u32,
    pub options: ScheduleOptions,
}

impl Request for Schedule {
    type Group = Vec<ScheduledDay>;

    fn validate(&self) -> Result<(), Error> {
        self.options.validate(self.days)
    }

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Self::Group, Error>> {
        let (Self { days, mut options }, (spawner, results)) = (self, fan_out(&workers));
        results.fed_by(async move {
            let mut puzzles = take(&mut options.puzzles);
            // `distinct_endpoints` is treated as an endless rest, so that it holds across all levels.
            let rest_days = if take(&mut puzzles.distinct_endpoints) {
                u64::MAX
            } else {
                options.rest_days.into()
            };
            let search = PuzzleSearch::new(puzzles, days.into(), dictionary, &workers).await?;
            let calendar =
                Calendar::new(rest_days, search.plan.lone_words(), search.distinct_runs());
            spawner.spawn(|sink| fill(search, days, options, calendar, sink)).await;
            Ok(())
        })
    }
}

/// Sends each full batch of days to `sink`, and returns the last batch.
async fn fill(
    search: Arc<PuzzleSearch>,
    days: u32,
    options: ScheduleOptions,
    mut calendar: Calendar,
    mut sink: Sink<Vec<ScheduledDay>>,
) -> Result<Vec<ScheduledDay>, Error> {
    let (period, view) = (0..i64::from(days), search.promote(options.keep.len() as u64).await);
    let bookings = days as usize + options.keep.len();
    let mut held = search.workers.reserve(bookings * Calendar::DAY_BYTES).await;
    let mut kept = book_kept(&options, &period, (&search, &view), &mut calendar, &mut held).await;

    // A list has runs for only a year or two, so a published run is better than an empty day.
    let published = published_runs(&options, &period, (&search, &view)).await;
    let choices = Vec::from_iter(published.iter().map(Some).chain([None]));

    let (mut supplies, mut meter) = (BTreeMap::new(), WorkMeter::default());
    let (mut filled, mut bytes) = (Vec::new(), 0);
    for number in period.clone() {
        let level = options.level_of(number);
        let mut day = kept.remove(&number).unwrap_or(ScheduledDay {
            level,
            puzzle: None,
            change: Change::New,
            displaced: None,
            doubts: Vec::new(),
        });
        for &shunned in &choices {
            if day.puzzle.is_some() {
                break;
            }
            let supply = match supplies.entry((level, shunned.is_some())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(Supply::new(&search, level, shunned).await),
            };
            if let Some(puzzle) =
                supply.take(number..period.end, &calendar, &view, &mut meter).await?
            {
                calendar.book(number, puzzle.ends().map(Some));
                calendar.book_runs(&puzzle.ladder, view.view.executor()).await;
                day.puzzle =
                    Some(puzzle.spell(view.view.dictionary(), 0, search.plan.wants_clues()));
            }
        }
        if bytes > 0 && bytes + day.bytes() > piece_size(RESULT_BYTES) {
            sink.send(take(&mut filled)).await;
            bytes = 0;
        }
        bytes += day.bytes();
        filled.push(day);
    }
    Ok(filled)
}
