//! `rungs solve`

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use super::{
    CliError,
    args::GameArgs,
    feed::Feed,
    output::{AnswerFormat, AnswerPrinter},
};
use crate::{
    dictionary::tidy,
    engine::{Output, QueryBatch, SolveOptions},
    files::{Kind, Row},
};

const EXAMPLES: &str = "\
Examples:
  rungs solve cold warm
  rungs solve cold warm --output all --format dot | dot -Tsvg > ladders.svg
  rungs solve hit cog --words hot-dot-dog.txt --endpoints any
  rungs solve --queries pairs.csv --output count --format csv > answers.csv";

#[derive(Clone, Copy, ValueEnum)]
enum OutputChoice {
    /// How long a shortest ladder is
    Length,
    /// How many shortest ladders there are
    Count,
    /// The alphabetically first shortest ladder
    First,
    /// The shortest ladder with the commonest words
    Commonest,
    /// Every shortest ladder, up to --max-ladders
    All,
}

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SolveArgs {
    /// The word to start from
    #[arg(required_unless_present = "queries", requires = "end")]
    begin: Option<String>,
    /// The word to reach
    end: Option<String>,
    /// Solve each pair in this text, CSV, TSV or JSON Lines file; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "begin")]
    queries: Option<PathBuf>,
    /// Take every row as a query, even one that reads like a header
    #[arg(long, requires = "queries")]
    no_header: bool,
    /// What to find [default: commonest for one pair, length for --queries, all for dot]
    #[arg(long, value_name = "WHAT")]
    output: Option<OutputChoice>,
    /// The most ladders that `--output all` gives for one pair [default: 1000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_ladders: Option<u32>,
    /// How to write the answers
    #[arg(long, default_value = "text")]
    format: AnswerFormat,
    #[command(flatten)]
    game: GameArgs,
}

impl SolveArgs {
    fn output(&self) -> Result<Output, CliError> {
        let is_drawing = self.format == AnswerFormat::Dot;
        Ok(match self.output {
            Some(OutputChoice::Length | OutputChoice::Count) if is_drawing => {
                let clash =
                    "--format dot draws ladders, so --output must be first, commonest or all";
                return Err(CliError::Usage(clash.into()));
            }
            Some(OutputChoice::Length) => Output::Length,
            Some(OutputChoice::Count) => Output::Count,
            Some(OutputChoice::First) => Output::FirstLadder,
            Some(OutputChoice::Commonest) => Output::CommonestLadder,
            Some(OutputChoice::All) => Output::AllLadders,
            None if is_drawing => Output::AllLadders,
            None if self.queries.is_some() => Output::Length,
            None => Output::CommonestLadder,
        })
    }
}

fn add(batch: &mut QueryBatch, row: Row<'_>) -> bool {
    batch.push(&tidy(row.begin), &tidy(row.end));
    batch.is_full()
}

pub fn run(args: SolveArgs) -> Result<(), CliError> {
    let output = args.output()?;
    let files = args.game.files();
    args.game.play(args.queries.is_some(), async |client, dictionary, rules| {
        let (feed, batches) = match &args.queries {
            Some(path) => {
                let options = files.row_options(Kind::Queries, args.no_header);
                Feed::read(files.source(path), options, add)?
            }
            None => {
                let [begin, end] = [&args.begin, &args.end].map(|end| end.as_deref().unwrap_or(""));
                let mut batch = QueryBatch::default();
                add(&mut batch, Row { begin, end, words: Vec::new() });
                Feed::of(batch)
            }
        };
        let mut options = SolveOptions { rules, ..output.into() };
        options.max_ladders = args.max_ladders.unwrap_or(options.max_ladders);
        let _progress = feed.progress("queries");
        let mut printer = AnswerPrinter::new(args.format, output);
        let print = |batch: &QueryBatch, parts: Vec<_>| printer.print(batch, &parts);
        client.solve_batches(&dictionary, batches, &options, print).await?;
        feed.finish(|| printer.finish())
    })
}
