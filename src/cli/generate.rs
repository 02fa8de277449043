//! `rungs generate`

use std::{ops::RangeInclusive, path::PathBuf};

use clap::{Args, value_parser};

use super::{
    CliError,
    args::{GameArgs, read_each, values},
    console::{self, Progress},
    output::{Format, Printer},
};
use crate::{
    dictionary::RarityLimit,
    engine::columns,
    files::{Cause, Fold, ReadError, Report, RowFault, Source, read_endpoints, read_pairs},
    puzzle::{Puzzle, PuzzleOptions, UNBOUNDED},
};

const EXAMPLES: &str = "\
A RANGE is 4, 4..6 (both included), 4.. or ..6.

Examples:
  rungs generate --count 365 --word-length 4 --steps 4..6 --format csv > 2027.csv
  rungs generate --count 365 --word-length 4 --steps 4..6 --exclude 2027.csv
  rungs generate --count 50 --word-length 5 --unique --detours 1..
  rungs generate --count 30 --end warm --steps 5";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct GenerateArgs {
    /// How many puzzles to make
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    count: u32,
    /// Chooses the sequence. The same seed, flags and dictionary always give the same one
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Pass over this many puzzles of the sequence first
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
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
    /// The rarity of the rarest word in the solution
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    rarity: Option<RangeInclusive<u64>>,
    /// The highest rarity that counts as common [default: 35 on english, else any]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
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
    /// Neither begin nor end with a word from this list, or with an end from this earlier output
    #[arg(long, value_name = "FILE")]
    exclude_endpoints: Vec<PathBuf>,
    /// Use no word as an end twice
    #[arg(long)]
    distinct_endpoints: bool,
    /// How to write the puzzles
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    game: GameArgs,
}

impl GenerateArgs {
    /// All but the rules.
    fn options(&self) -> Result<PuzzleOptions, CliError> {
        let range = |flag: &Option<RangeInclusive<u64>>| flag.clone().unwrap_or(UNBOUNDED);
        let fold = self.game.files().fold()?;
        // Puzzles share ends, and repeats would only fill the request.
        let mut exclude_endpoints =
            read_exclusions(&self.exclude_endpoints, |source| read_endpoints(source, &fold))?;
        exclude_endpoints.sort_unstable();
        exclude_endpoints.dedup();
        Ok(PuzzleOptions {
            seed: self.seed,
            skip: self.skip,
            common_rarity: self.common_rarity.unwrap_or_default(),
            word_length: range(&self.word_length),
            steps: range(&self.steps),
            ladder_count: if self.unique { 0..=1 } else { range(&self.ladder_count) },
            detours: range(&self.detours),
            common_ladder_count: range(&self.common_ladder_count),
            rarity: range(&self.rarity),
            begin_words: self.pool("--begin-file", &self.begin, &self.begin_file)?,
            end_words: self.pool("--end-file", &self.end, &self.end_file)?,
            exclude: self.excluded_pairs(&fold)?,
            exclude_endpoints,
            distinct_endpoints: self.distinct_endpoints,
            ..Default::default()
        })
    }

    fn pool(
        &self,
        flag: &str,
        words: &[String],
        paths: &[PathBuf],
    ) -> Result<Vec<String>, CliError> {
        let pool = self.game.files().gather(words, paths)?;
        // To the server, an empty pool would mean every word.
        if pool.is_empty() && !paths.is_empty() {
            return Err(CliError::Usage(format!("{flag} names a file with no words in it")));
        }
        Ok(pool)
    }

    fn excluded_pairs(&self, fold: &Fold) -> Result<Vec<(String, String)>, CliError> {
        let pairs = read_exclusions(&self.exclude, |source| read_pairs(source, fold))?;
        Ok(pairs.into_iter().map(Into::into).collect())
    }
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

pub fn run(args: GenerateArgs) -> Result<(), CliError> {
    let options = args.options()?;
    let mut default_rarity = None;
    let mut printer = Printer::new(args.format, &columns::PUZZLE);
    let made = args.game.play(true, async |client, dictionary, rules| {
        console::expect_total(args.count.into());
        let _progress = Progress::start("puzzles");
        let defaults = args.game.rarity_defaults(&dictionary);
        default_rarity = defaults.common.filter(|_| args.common_rarity.is_none());
        args.game.tell_if_rarity_is_idle(client, &dictionary, options.common_rarity).await;
        let mut options = PuzzleOptions { rules, ..options };
        options.settle(defaults);
        let deliver = |puzzles: Vec<Puzzle>| {
            puzzles.iter().for_each(|puzzle| write(&mut printer, puzzle));
            console::advance(puzzles.len());
            printer.flush()
        };
        client.generate(&dictionary, args.count, &options, deliver).await
    })?;
    printer.flush()?;
    if made < args.count {
        let advice = default_rarity.map_or(String::new(), |rarity| {
            format!(" among words of rarity up to {rarity}; --common-rarity allows rarer ones")
        });
        return Err(CliError::FellShort { made, wanted: args.count, advice });
    }
    Ok(())
}

fn write(printer: &mut Printer, puzzle: &Puzzle) {
    match printer {
        Printer::Text(text) => {
            text.pair(&puzzle.begin, &puzzle.end).count(puzzle.steps, "step");
            text.put(": ").ladder(&puzzle.ladder).put("\n");
        }
        Printer::Records(records) => records.write(&columns::puzzle(puzzle)),
    }
}
