//! The flags that choose a sequence of puzzles.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;

use super::args::{GameArgs, read_each, values};
use super::console;
use super::counted::counted;
use super::error::CliError;
use crate::client::Client;
use crate::dictionary::{RarityLimit, quoted};
use crate::engine::SolveOptions;
use crate::files::{Cause, ReadError, Report, RowFault, Source, read_endpoints, read_pairs};
use crate::graph::Rules;
use crate::puzzle::{Level, PuzzleOptions, UNBOUNDED};

const MOST_EXAMPLES: usize = 5;

#[derive(Args)]
#[command(next_help_heading = "Puzzles (a RANGE is 4, 4..6 with both included, 4.. or ..6)")]
pub struct FilterArgs {
    /// Chooses the sequence. The same seed, flags and dictionary always give the same one
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Letters in each end
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    word_length: Option<RangeInclusive<u64>>,
    /// Par: the fewest moves that solve the puzzle
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    steps: Option<RangeInclusive<u64>>,
    /// Only puzzles with exactly one ladder at par
    #[arg(long, conflicts_with = "ladder_count")]
    unique: bool,
    /// Ladders at par
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    ladder_count: Option<RangeInclusive<u64>>,
    /// Ladders at par that keep to common words
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    common_ladder_count: Option<RangeInclusive<u64>>,
    /// Steps beyond what the two ends suggest
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    detours: Option<RangeInclusive<u64>>,
    /// Steps plus detours, or a level: easy, medium, hard or expert
    #[arg(long, value_name = "RANGE|LEVEL", value_parser = difficulty)]
    difficulty: Option<RangeInclusive<u64>>,
    /// The rarity of the rarest word in the solution
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    rarity: Option<RangeInclusive<u64>>,
    /// The highest rarity that counts as common [default: 35 on a built-in dictionary, else any]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
    /// The same for the two ends [default: the common rarity, and at most 30 on english:games]
    #[arg(long, value_name = "N|any")]
    endpoint_rarity: Option<RarityLimit>,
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
    /// Only the Ith of N equal shares of the sequence, from 0. Shares have no pair in common
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(u64, u64)>,
}

fn difficulty(text: &str) -> Result<RangeInclusive<u64>, String> {
    if text.contains(char::is_alphabetic) {
        return text.parse().map(Level::difficulty).map_err(|unknown| format!("{unknown}"));
    }
    Ok(values::range(text)?)
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let (number, shards) = text.split_once('/').unwrap_or_default();
    let shard = number.parse().ok().zip(shards.parse().ok());
    shard
        .filter(|(number, shards)| number < shards)
        .ok_or("write I/N with I from 0 to N - 1, such as 0/8")
}

impl FilterArgs {
    /// Reads the flags' files. `complete` adds what depends on the dictionary.
    pub fn read(&self, game: &GameArgs) -> Result<PuzzleOptions, CliError> {
        let range = |flag: &Option<RangeInclusive<u64>>| flag.clone().unwrap_or(UNBOUNDED);
        let pool = |flag: &str, words: &[String], paths: &[PathBuf]| match game
            .files()
            .gather(words, paths)?
        {
            // To the engine, an empty pool would mean every word.
            pool if pool.is_empty() && !paths.is_empty() => {
                Err(CliError::Usage(format!("{flag} names a file with no words in it")))
            }
            pool => Ok(pool),
        };
        let (fold, defaults) = (game.files().fold()?, PuzzleOptions::default());
        let pairs = read_exclusions(&self.exclude, |source| read_pairs(source, &fold))?;
        let ends =
            read_exclusions(&self.exclude_endpoints, |source| read_endpoints(source, &fold))?;
        Ok(PuzzleOptions {
            seed: self.seed,
            common_rarity: self.common_rarity.unwrap_or_default(),
            endpoint_rarity: self.endpoint_rarity.unwrap_or_default(),
            word_length: range(&self.word_length),
            steps: range(&self.steps),
            ladder_count: if self.unique { 0..=1 } else { range(&self.ladder_count) },
            detours: range(&self.detours),
            difficulty: range(&self.difficulty),
            common_ladder_count: range(&self.common_ladder_count),
            rarity: range(&self.rarity),
            begin_words: pool("--begin-file", &self.begin, &self.begin_file)?,
            end_words: pool("--end-file", &self.end, &self.end_file)?,
            exclude: pairs.into_iter().map(Into::into).collect(),
            exclude_within: self.exclude_within,
            // Puzzles share ends, and repeats would only fill the request.
            exclude_endpoints: BTreeSet::from_iter(ends).into_iter().collect(),
            distinct_endpoints: self.distinct_endpoints,
            shard: self.shard.unwrap_or(defaults.shard),
            ..defaults
        })
    }

    /// Adds the rules and the dictionary's defaults, and says which flags will not do what they seem to.
    pub async fn complete(
        &self,
        options: &mut PuzzleOptions,
        game: &GameArgs,
        client: &Client,
        dictionary: &str,
        rules: Rules,
    ) -> Result<(), CliError> {
        game.tell_if_rarity_is_idle(client, dictionary, options.common_rarity).await;
        if options.distinct_endpoints && options.shard.1 > 1 {
            console::say(
                "--distinct-endpoints holds only within this shard; another may use the same words",
            );
        }
        options.rules = rules;
        options.settle(game.rarity_defaults(dictionary));
        let pairs = options.exclude.iter().flat_map(|(begin, end)| [begin, end]);
        tell_lacking("--exclude", pairs.collect(), client, dictionary).await?;
        tell_lacking(
            "--exclude-endpoints",
            options.exclude_endpoints.iter().collect(),
            client,
            dictionary,
        )
        .await
    }

    /// What to try when too few puzzles qualify, if a default may be the cause.
    pub fn advice(&self, settled: &PuzzleOptions) -> String {
        let by_default = |flag: Option<RarityLimit>, limit: RarityLimit| {
            limit.or(None).filter(|_| flag.is_none())
        };
        let common = by_default(self.common_rarity, settled.common_rarity);
        let ends = by_default(self.endpoint_rarity, settled.endpoint_rarity);
        match (common, ends.filter(|_| settled.endpoint_rarity != settled.common_rarity)) {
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
async fn tell_lacking(
    flag: &str,
    words: BTreeSet<&String>,
    client: &Client,
    dictionary: &str,
) -> Result<(), CliError> {
    // Under the default rules, a word has a ladder to itself only if the dictionary has it.
    let to_itself = words.iter().map(|&word| (word, word));
    let answers = client.solve_many(dictionary, to_itself, &SolveOptions::default()).await?;
    let lacking: Vec<_> = words
        .iter()
        .zip(answers)
        .filter(|(_, answer)| answer.outcome.is_err())
        .map(|(word, _)| word)
        .collect();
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
