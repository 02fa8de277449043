//! A flag for each of the engine's range filters.

use std::ops::RangeBounds;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use rungs_core::puzzle::{Bounds, Level, PuzzleOptions, RANGE_FILTERS, RangeFilter};

use super::values;

/// The filters whose flags were given.
pub struct RangeArgs(Vec<(&'static RangeFilter, Bounds)>);

impl RangeArgs {
    pub fn apply(&self, options: PuzzleOptions) -> PuzzleOptions {
        self.0.iter().fold(options, |options, (filter, bounds)| (filter.set)(options, *bounds))
    }
}

fn range_or_level(text: &str) -> Result<Bounds, String> {
    if !text.contains(char::is_alphabetic) {
        return Ok(values::range(text)?);
    }
    let range = text.parse().map(Level::difficulty).map_err(|unknown| format!("{unknown}"))?;
    Ok((range.start_bound().cloned(), range.end_bound().cloned()))
}

impl Args for RangeArgs {
    fn augment_args(command: Command) -> Command {
        command.args(RANGE_FILTERS.iter().map(|filter| {
            let flag = Arg::new(filter.name).long(filter.name.replace('_', "-")).help(filter.help);
            match filter.name {
                "difficulty" => flag.value_name("RANGE|LEVEL").value_parser(range_or_level),
                _ => flag.value_name("RANGE").value_parser(values::range),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for RangeArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |filter: &'static RangeFilter| Some((filter, *matches.get_one(filter.name)?));
        Ok(Self(RANGE_FILTERS.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}
