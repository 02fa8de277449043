//! What a caller asks of a schedule.

use std::collections::BTreeMap;

use crate::engine::error::Error;
use crate::puzzle::{Level, PuzzleOptions};
use crate::setters;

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
