//! The flags that choose a sequence of puzzles.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use rungs::game::Game;
use rungs_core::dictionary::{DictionarySettings, RarityLimit, quoted};
use rungs_core::puzzle::PuzzleOptions;
use rungs_files::{Cause, ReadError, Report, RowFault, Source, read_endpoints, read_pairs};

use super::args::{FileArgs, RangeArgs, Setup, common_rarity, read_each};
use super::console;
use super::counted::counted;
use super::error::CliError;

const MOST_EXAMPLES: usize = 5;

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
    /// The same for the two ends [default: the dictionary's, 30 on english:games, or a lower common rarity]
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
    /// Also leave out a puzzle whose ladder holds both words of an excluded pair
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
    /// Only the Ith of N equal shares of the sequence, from 0. Shares have no pair in common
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
    /// Reads the flags' files, and says which flags will not do what they seem to.
    pub fn read(&self, files: &FileArgs, setup: &Setup) -> Result<PuzzleOptions, CliError> {
        let Setup { game, rules, fold } = setup;
        let pool = |flag: &str, words: &[String], paths: &[PathBuf]| match files
            .gather(words, paths, fold)?
        {
            // To the engine, an empty pool would mean every word.
            pool if pool.is_empty() && !paths.is_empty() => {
                Err(CliError::Usage(format!("{flag} names a file with no words in it")))
            }
            pool => Ok(pool),
        };
        let pairs = read_exclusions(&self.exclude, |source| read_pairs(source, fold))?;
        let ends = read_exclusions(&self.exclude_endpoints, |source| read_endpoints(source, fold))?;
        tell_lacking("--exclude", pairs.as_flattened(), game)?;
        tell_lacking("--exclude-endpoints", &ends, game)?;
        let mut options = self
            .ranges
            .apply(PuzzleOptions::default())
            .rules(rules.clone())
            .seed(self.seed)
            .common_rarity(common_rarity(self.common_rarity, game))
            .endpoint_rarity(self.endpoint_rarity.unwrap_or_default())
            .begin_words(pool("--begin-file", &self.begin, &self.begin_file)?)
            .end_words(pool("--end-file", &self.end, &self.end_file)?)
            .exclude(pairs.into_iter().map(<(String, String)>::from))
            .exclude_within(self.exclude_within)
            // Puzzles share ends, and repeats would only fill the request.
            .exclude_endpoints(BTreeSet::from_iter(ends))
            .distinct_endpoints(self.distinct_endpoints)
            .distinct_runs(self.distinct_runs)
            .related(self.related);
        options.shard = self.shard.unwrap_or(options.shard);
        for (flag, is_given) in
            [("endpoints", self.distinct_endpoints), ("runs", self.distinct_runs)]
        {
            if is_given && options.shard.1 > 1 {
                console::say(&format!(
                    "--distinct-{flag} holds only within this shard; another may use the same words"
                ));
            }
        }
        Ok(if self.unique { options.ladder_count(..=1) } else { options })
    }

    /// What to try when too few puzzles qualify, if a dictionary's settings may be the cause.
    pub fn advice(&self, settings: &DictionarySettings) -> String {
        let asked = self.common_rarity.unwrap_or_default();
        let (common, ends) =
            (settings.common_limit(asked), settings.endpoint_limit(asked, RarityLimit::Default));
        let ends = ends.filter(|_| self.endpoint_rarity.is_none() && ends != common);
        match (common.filter(|_| self.common_rarity.is_none()), ends) {
            (None, None) => String::new(),
            (Some(rarity), None) => {
                format!(" among words of rarity up to {rarity}; --common-rarity allows rarer ones")
            }
            (_, Some(rarity)) => format!(
                " with ends of rarity up to {rarity}; --endpoint-rarity and --common-rarity allow rarer words"
            ),
        }
    }
}

/// A misspelt word would otherwise exclude nothing, and silently.
pub fn tell_lacking(flag: &str, words: &[String], game: &Game) -> Result<(), CliError> {
    let lacking = game.lacking(words.iter().map(String::as_str))?;
    if !lacking.is_empty() {
        let examples: Vec<_> =
            lacking.iter().take(MOST_EXAMPLES).map(|word| quoted(word)).collect();
        let (count, more) = (
            counted(lacking.len() as u64, "word"),
            if lacking.len() > MOST_EXAMPLES { ", ..." } else { "" },
        );
        console::say(&format!(
            "{flag}: the dictionary lacks {count}, which can exclude nothing: {}{more}",
            examples.join(", ")
        ));
    }
    Ok(())
}

/// Our output is UTF-8 whatever `--encoding` says of the word list, and reading
/// it as anything else would quietly exclude the wrong words.
fn read_exclusions<T>(
    paths: &[PathBuf],
    read: impl Fn(&Source) -> Result<(Vec<T>, Report), ReadError>,
) -> Result<Vec<T>, CliError> {
    read_each(paths.iter().map(|path| Source::new(path, None)), read).map_err(|error| {
        let Cause::Row { line, fault: RowFault::Encoding } = error.cause else {
            return error.into();
        };
        let fault = "it is not UTF-8 text, as a file of exclusions must be";
        CliError::Usage(format!("{}: line {line}: {fault}", error.file))
    })
}
