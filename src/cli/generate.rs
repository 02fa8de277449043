//! `rungs generate`

use std::{num::ParseIntError, path::PathBuf, str::FromStr};

use clap::{Args, value_parser};

use super::{
    CliError,
    args::{GameArgs, read_each, values},
    console::{self, Progress},
    output::{Field, Format, Printer},
};
use crate::{
    dictionary::{Dictionary, DictionaryId, english},
    files::{Cause, ReadError, Report, RowFault, Source, read_endpoints, read_pairs},
    proto::{GenerateRequest, Puzzle, Query, Range},
};

const EXAMPLES: &str = "\
A RANGE is 4, 4..6 (both included), 4.. or ..6.

Examples:
  rungs generate --count 365 --word-length 4 --steps 4..6 --format csv > 2027.csv
  rungs generate --count 365 --word-length 4 --steps 4..6 --exclude 2027.csv
  rungs generate --count 50 --word-length 5 --unique --detours 1..
  rungs generate --count 30 --end warm --steps 5";

const COLUMNS: [&str; 9] = [
    "index",
    "begin",
    "end",
    "steps",
    "ladder_count",
    "common_ladder_count",
    "ladder",
    "rarity",
    "detours",
];

/// `None` makes every word common.
#[derive(Clone, Copy)]
struct CommonRarity(Option<u32>);

impl FromStr for CommonRarity {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(if text == "any" { None } else { Some(text.parse()?) }))
    }
}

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
    word_length: Option<Range>,
    /// Par: the fewest moves that solve the puzzle
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    steps: Option<Range>,
    /// Only puzzles with exactly one ladder at par
    #[arg(long, conflicts_with = "ladder_count")]
    unique: bool,
    /// Ladders at par
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    ladder_count: Option<Range>,
    /// Ladders at par that keep to common words
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    common_ladder_count: Option<Range>,
    /// Steps beyond what the two ends suggest
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    detours: Option<Range>,
    /// The rarity of the rarest word in the solution
    #[arg(long, value_name = "RANGE", value_parser = values::range)]
    rarity: Option<Range>,
    /// The highest rarity that counts as common [default: 35 on english, else any]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<CommonRarity>,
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
    /// The whole request, but for the dictionary and the rules.
    fn request(&self) -> Result<GenerateRequest, CliError> {
        let common_rarity = match self.common_rarity {
            Some(CommonRarity(given)) => given,
            None => self.is_on_english().then_some(english::EVERYDAY_RARITY),
        };
        // Puzzles share ends, and repeats would only fill the request.
        let mut exclude_endpoints = read_exclusions(&self.exclude_endpoints, read_endpoints)?;
        exclude_endpoints.sort_unstable();
        exclude_endpoints.dedup();
        Ok(GenerateRequest {
            count: self.count,
            seed: self.seed,
            skip: self.skip,
            common_rarity,
            word_length: self.word_length,
            steps: self.steps,
            ladder_count: self
                .ladder_count
                .or(self.unique.then_some(Range { min: None, max: Some(1) })),
            detours: self.detours,
            common_ladder_count: self.common_ladder_count,
            rarity: self.rarity,
            begin_words: self.pool("--begin-file", &self.begin, &self.begin_file)?,
            end_words: self.pool("--end-file", &self.end, &self.end_file)?,
            exclude: self.excluded_pairs()?,
            exclude_endpoints,
            distinct_endpoints: self.distinct_endpoints,
            ..Default::default()
        })
    }

    /// Pinning english by its id must not change the puzzles.
    fn is_on_english(&self) -> bool {
        let choice = &self.game.dictionary;
        match choice.dictionary.as_deref().unwrap_or_default() {
            "" | english::NAME => choice.words.is_empty(),
            id => {
                DictionaryId::parse(id).is_some_and(|id| id == Dictionary::english().content_id())
            }
        }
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

    fn excluded_pairs(&self) -> Result<Vec<Query>, CliError> {
        let pairs = read_exclusions(&self.exclude, read_pairs)?;
        Ok(pairs.into_iter().map(|[begin, end]| Query { begin, end }).collect())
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
    let request = args.request()?;
    let default_rarity = request.common_rarity.filter(|_| args.common_rarity.is_none());
    let mut printer = Printer::new(args.format, &COLUMNS);
    let made = args.game.play(true, async |client, dictionary, rules| {
        console::expect_total(args.count.into());
        let _progress = Progress::start("puzzles");
        let request = GenerateRequest { dictionary, rules: Some(rules), ..request };
        let deliver = |puzzles: &[Puzzle]| {
            puzzles.iter().for_each(|puzzle| write(&mut printer, puzzle));
            console::advance(puzzles.len());
            printer.flush()
        };
        client.generate(request, deliver).await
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
    let ladder = puzzle.ladder.as_ref().map_or(&[][..], |ladder| &ladder.words);
    match printer {
        Printer::Text(text) => {
            text.pair(&puzzle.begin, &puzzle.end).count(puzzle.steps, "step");
            text.put(": ").ladder(ladder).put("\n");
        }
        Printer::Records(records) => records.write(&[
            Field::Number(puzzle.index),
            Field::Text(&puzzle.begin),
            Field::Text(&puzzle.end),
            puzzle.steps.into(),
            Field::Number(puzzle.ladder_count),
            Field::Number(puzzle.common_ladder_count),
            Field::Words(ladder),
            puzzle.rarity.into(),
            puzzle.detours.into(),
        ]),
    }
}
