//! Schedule: a puzzle for each day.

mod kept;
mod record;
mod supply;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem::take;
use std::sync::Arc;

use foldhash::HashSet;
use futures::Stream;

use self::kept::Mender;
use self::record::DayRecord;
pub use self::record::check_kept_day;
use self::supply::Supply;
use super::error::Error;
use super::library::Engine;
use super::loaded::LoadedDictionary;
use super::puzzle_search::PuzzleSearch;
use super::request::Request;
use crate::dictionary::{Dictionary, FIND_WORK};
use crate::puzzle::{Calendar, Level, Misfit, Puzzle, PuzzleOptions};
use crate::setters;
use crate::work::{RESULT_BYTES, Sink, WorkMeter, Workers, fan_out, piece_size};

/// Over two and a half centuries.
const MOST_DAYS: u32 = 100_000;
/// The most that a mark takes in the set of retired pairs.
const MARK_BYTES: usize = 96;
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
    /// An earlier schedule's whole days, which count as days of `keep` and `kept_steps`. Only
    /// `puzzle`, `dictionary_id` and `retired_pairs` are read. A day that is not frozen keeps its
    /// ladder while that is sound, at par and common, and each word keeps its clue.
    pub kept_days: BTreeMap<i64, ScheduledDay>,
    /// Days before this one have begun. Each keeps its pair in any case, and its puzzle and
    /// dictionary unchanged if `kept_days` has them. One that had no pair stays empty.
    pub frozen_before: Option<i64>,
}

impl Default for ScheduleOptions {
    fn default() -> Self {
        let (puzzles, pattern, keep, kept_steps, kept_days, frozen_before) = Default::default();
        let rest_days = USUAL_REST_DAYS;
        Self { puzzles, pattern, rest_days, keep, kept_steps, kept_days, frozen_before }
    }
}

impl ScheduleOptions {
    setters! {
        puzzles: PuzzleOptions,
        pattern: impl IntoIterator<Item = Level> => Vec::from_iter,
        rest_days: u32,
        keep: impl IntoIterator<Item = (i64, (String, String))> => BTreeMap::from_iter,
        kept_steps: impl IntoIterator<Item = (i64, u32)> => BTreeMap::from_iter,
        kept_days: impl IntoIterator<Item = (i64, ScheduledDay)> => BTreeMap::from_iter,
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
        for (number, day) in &self.kept_days {
            let wrong = |fault| Error::invalid("kept_days", format_args!("day {number}: {fault}"));
            check_kept_day(day).map_err(wrong)?;
            if let (Some(puzzle), Some((begin, end))) = (&day.puzzle, self.keep.get(number))
                && (&puzzle.begin, &puzzle.end) != (begin, end)
            {
                return Err(wrong("`keep` gives it another pair".into()));
            }
        }
        self.puzzles.validate()
    }

    /// What the pattern asks of a day of the period.
    pub fn level_of(&self, day: i64) -> Option<Level> {
        (day as usize).checked_rem(self.pattern.len()).map(|at| self.pattern[at])
    }

    fn is_frozen(&self, day: i64) -> bool {
        self.frozen_before.is_some_and(|first_open| day < first_open)
    }

    /// A day with no puzzle yet.
    fn blank_day(&self, day: i64, dictionary: &Dictionary) -> ScheduledDay {
        let retired_pairs = self.kept_days.get(&day).map(|kept| kept.retired_pairs.clone());
        ScheduledDay {
            level: self.level_of(day),
            dictionary_id: dictionary.id(),
            retired_pairs: retired_pairs.unwrap_or_default(),
            ..ScheduledDay::default()
        }
    }
}

/// How a day stands to the earlier schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It had no pair.
    #[default]
    New,
    /// It has its pair still, with the same par, ladder and clues.
    Kept,
    /// It has its pair still, but [`ScheduledDay::doubts`] is not empty.
    Rerated,
    /// It has lost its pair, and [`ScheduledDay::displaced`] says why.
    Replaced,
}

/// Why a day has no puzzle. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Gap {
    /// No puzzle of the day's level passes the filters.
    #[error("none passes the filters")]
    NoneQualifies,
    /// Each that does has been used, or with `distinct_runs` has a run that has.
    #[error("each that passes the filters has been used, or has a run that may not come again")]
    AllUsed,
    /// Each unused one has an end that is an end on another day that is too near.
    #[error("each unused one would bring an end word back too soon")]
    AllResting,
    /// The day is frozen, and had no pair.
    #[error("the date is frozen, and had none")]
    Frozen,
}

/// One day of a schedule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduledDay {
    /// What the pattern asks of this day.
    pub level: Option<Level>,
    /// `None` if the day has a `gap`. A frozen day that was kept in part may lack its `ladder`, and
    /// figures that are unknown are 0.
    pub puzzle: Option<Puzzle>,
    /// Why the day has no puzzle, if it has none.
    pub gap: Option<Gap>,
    /// The dictionary on which to judge the day's ladders: the call's, unless the day is frozen and
    /// was made on another. It is empty if that other is unknown.
    pub dictionary_id: String,
    /// A mark for each pair that the day has lost. While they are in `kept_days`, no day is given
    /// one of those pairs.
    pub retired_pairs: Vec<String>,
    /// How the day stands to `keep`.
    pub change: Change,
    /// Why the day lost the pair that it had in `keep`, if it did.
    pub displaced: Option<Misfit>,
    /// What has changed about a pair that stays: its par, its ladder or its clues, or else its
    /// level is not the pattern's, or only being frozen saved it.
    pub doubts: Vec<Misfit>,
}

impl ScheduledDay {
    /// Why the day was rerated or replaced, and why it has no puzzle, for people. Empty for any
    /// other day.
    pub fn reason(&self) -> String {
        let misfits = self.displaced.iter().chain(&self.doubts).map(Misfit::to_string);
        let gap = self.gap.map(|gap| format!("it has no puzzle, since {gap}"));
        Vec::from_iter(misfits.chain(gap)).join("; ")
    }

    /// About the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let words = self.puzzle.iter().flat_map(Puzzle::texts);
        let words = words.chain(self.doubts.iter().flat_map(Misfit::words));
        let words = words.chain(&self.retired_pairs).chain([&self.dictionary_id]);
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
    ///
    /// // Mending it for a smaller dictionary leaves the days that have begun as they were.
    /// let options = options.kept_days((0..).zip(week.clone())).frozen_before(3);
    /// let mended = Engine::new(Dictionary::english()).schedule(7, &options)?;
    /// assert_eq!((&mended[2].puzzle, &mended[2].dictionary_id), (&week[2].puzzle, &week[2].dictionary_id));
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
    let kept_count = options.keep.len().max(options.kept_days.len());
    let (period, view) = (0..i64::from(days), search.promote(kept_count as u64).await);
    let marks: usize = options.kept_days.values().map(|day| day.retired_pairs.len()).sum();
    let bookings = days as usize + options.keep.len() + options.kept_days.len();
    let booked_bytes = bookings * Calendar::DAY_BYTES + (marks + kept_count) * MARK_BYTES;
    let mut held = search.workers.reserve(booked_bytes).await;
    let (dictionary, mut meter) = (view.view.dictionary(), WorkMeter::default());

    let mut mender = Mender::new(&options, (&search, &view), &mut calendar);
    let mut kept = mender.book_kept(&period, &mut held).await;
    // A list has runs for only a year or two, so a published run is better than an empty day.
    let published = match search.distinct_runs() {
        Some(runs) => mender.published_runs(&period, runs).await,
        None => None,
    };
    drop(mender);
    let choices = Vec::from_iter(published.iter().map(Some).chain([None]));

    let mut retired = HashSet::default();
    for day in options.kept_days.values().chain(kept.values()) {
        for mark in &day.retired_pairs {
            retired.insert(mark.clone());
            meter.pause_if_due(FIND_WORK).await;
        }
    }
    // The calendar knows only listed words, and such an end may now be listed with other accents.
    for (_, record) in DayRecord::all(&options) {
        if record.numbers(dictionary).contains(&None) {
            retired.insert(record::pair_mark(record.ends, dictionary));
        }
        meter.pause_if_due(4 * FIND_WORK).await;
    }

    let (mut supplies, mut filled, mut bytes) = (BTreeMap::new(), Vec::new(), 0);
    for number in period.clone() {
        let mut day = kept.remove(&number).unwrap_or_else(|| options.blank_day(number, dictionary));
        for &shunned in &choices {
            if day.puzzle.is_some() {
                break;
            }
            if options.is_frozen(number) {
                day.gap = Some(Gap::Frozen);
                break;
            }
            let supply = match supplies.entry((day.level, shunned.is_some())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    place.insert(Supply::new(&search, day.level, shunned, &retired).await)
                }
            };
            match supply.take(number..period.end, &calendar, &view, &mut meter).await? {
                Ok(found) => {
                    calendar.book(number, found.ends().map(Some));
                    calendar.book_runs(&found.ladder, view.view.executor()).await;
                    let mut puzzle = found.spell(dictionary, 0, search.plan.wants_clues());
                    if let Some(record) = DayRecord::of(&options, number) {
                        record.pass_on_clues(&mut puzzle, dictionary, &mut meter).await;
                    }
                    if !search.plan.wants_clues() && puzzle.clues.iter().all(String::is_empty) {
                        puzzle.clues.clear();
                    }
                    (day.puzzle, day.gap) = (Some(puzzle), None);
                }
                Err(gap) => day.gap = Some(gap),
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
