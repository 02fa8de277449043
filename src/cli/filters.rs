//! The flags that choose a sequence of puzzles.

use std::ops::RangeBounds;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use rungs::game::PuzzleSpec;
use rungs_core::dictionary::RarityLimit;
use rungs_core::puzzle::{Bounds, Level, PuzzleOptions, RANGE_FILTERS, RangeFilter};

use super::args::{FileArgs, Setup, values, warn};
use super::error::CliError;

#[derive(Args)]
#[command(next_help_heading = "Puzzles (a RANGE is 4, 4..6 with both included, 4.. or ..6)")]
pub struct FilterArgs {
    /// Chooses the sequence. The same seed, flags and dictionary always give the same one
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    ranges: RangeArgs,
    /// Only puzzles with exactly one ladder at par
    #[arg(long, conflicts_with = "ladder_count")]
    unique: bool,
    /// The highest rarity that counts as common [default: the dictionary's, which is 35 on a built-in one]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
    /// The same for the two ends [default: the dictionary's, 30 on english:games, or a lower common rarity; with --related, the common rarity]
    #[arg(long, value_name = "N|any")]
    endpoint_rarity: Option<RarityLimit>,
    /// Only pairs that the dictionary relates, such as cold and warm
    #[arg(long)]
    related: bool,
    /// Begin only with these words
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    begin: Vec<String>,
    /// Begin only with the words in this list
    #[arg(long, value_name = "FILE")]
    begin_file: Vec<PathBuf>,
    /// End only with these words
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    end: Vec<String>,
    /// End only with the words in this list
    #[arg(long, value_name = "FILE")]
    end_file: Vec<PathBuf>,
    /// Leave out the pairs in this file, such as earlier output in any format
    #[arg(long, value_name = "FILE")]
    exclude: Vec<PathBuf>,
    /// Also leave out a puzzle whose printed ladder holds both words of an excluded pair
    #[arg(long, requires = "exclude")]
    exclude_within: bool,
    /// Neither begin nor end with a word from this list, or with an end from this earlier output
    #[arg(long, value_name = "FILE")]
    exclude_endpoints: Vec<PathBuf>,
    /// Use no word as an end twice. With --shard, that holds only within each shard
    #[arg(long)]
    distinct_endpoints: bool,
    /// Use no three words in a row twice. With --shard, that holds only within each shard
    #[arg(long)]
    distinct_runs: bool,
    /// Only the Ith of N equal shares of the sequence, from 0, to share out work. To keep sets apart, use --split
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(u64, u64)>,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let (number, shards) = text.split_once('/').unwrap_or_default();
    let shard = number.parse().ok().zip(shards.parse().ok());
    shard
        .filter(|(number, shards)| number < shards)
        .ok_or("write I/N with I from 0 to N - 1, such as 0/8")
}

impl FilterArgs {
    pub fn spec(&self, files: &FileArgs, setup: &Setup) -> PuzzleSpec {
        let mut options = self
            .ranges
            .apply(PuzzleOptions::default())
            .rules(setup.rules.clone())
            .seed(self.seed)
            .common_rarity(self.common_rarity.unwrap_or_default())
            .endpoint_rarity(self.endpoint_rarity.unwrap_or_default())
            .exclude_within(self.exclude_within)
            .distinct_endpoints(self.distinct_endpoints)
            .distinct_runs(self.distinct_runs)
            .related(self.related);
        options.shard = self.shard.unwrap_or(options.shard);
        PuzzleSpec {
            options: if self.unique { options.ladder_count(..=1) } else { options },
            begin: files.input(&self.begin, &self.begin_file),
            end: files.input(&self.end, &self.end_file),
            exclude: files.input(&[], &self.exclude),
            exclude_endpoints: files.input(&[], &self.exclude_endpoints),
        }
    }

    pub fn read(&self, files: &FileArgs, setup: &Setup) -> Result<PuzzleOptions, CliError> {
        Ok(self.spec(files, setup).read(&setup.game, &setup.fold, &mut warn)?)
    }
}

/// The filters whose flags were given.
struct RangeArgs(Vec<(&'static RangeFilter, Bounds)>);

impl RangeArgs {
    fn apply(&self, options: PuzzleOptions) -> PuzzleOptions {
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
