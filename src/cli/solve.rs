//! `rungs solve`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, ValueEnum, value_parser};
use rungs::game::{Game, OUTPUTS, Record};
use rungs_core::dictionary::RarityLimit;
use rungs_core::engine::{Output, PackedAnswers, Solve, SolveOptions, Solved};
use rungs_core::graph::Moves;
use rungs_core::puzzle::Bounds;
use rungs_files::output::columns;
use rungs_files::{RowKind, RowOptions};

use super::CliError;
use super::args::{AnsweredRowArgs, GameArgs, Setup, common_rarity, values};
use super::feed::Feed;
use super::output::{Dot, Format, Piece, PieceJob, Printer, print_pieces};

const EXAMPLES: &str = "\
Examples:
  rungs solve cold warm
  rungs solve cold warm --output all --format dot | dot -Tsvg > ladders.svg
  rungs solve head tail --output common
  rungs solve cold warm --output range --steps 4..5
  rungs solve hit cog --words hot-dot-dog.txt --endpoints any
  rungs solve --queries starts.txt --end warm
  rungs solve --queries pairs.csv --output count --format csv > answers.csv";

/// The formats of every command, and one more that only ladders have.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AnswerFormat {
    Usual(Format),
    Dot,
}

fn answer_format() -> impl TypedValueParser<Value = AnswerFormat> {
    let usual = Format::value_variants().iter().filter_map(Format::to_possible_value);
    PossibleValuesParser::new(usual.chain(["dot".into()]))
        .map(|name| Format::from_str(&name, false).map_or(AnswerFormat::Dot, AnswerFormat::Usual))
}

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("row_flags").args(AnsweredRowArgs::FLAGS).multiple(true).conflicts_with("begin"))]
pub struct SolveArgs {
    /// The word to start from
    #[arg(required_unless_present = "queries", requires = "end")]
    begin: Option<String>,
    /// The word to reach
    end: Option<String>,
    /// Solve each pair in this text, CSV, JSON, Parquet or .xlsx file; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "begin")]
    queries: Option<PathBuf>,
    /// Start every query from this word, and take its end word from each row
    #[arg(long = "begin", value_name = "WORD", conflicts_with_all = ["begin", "begin_column"])]
    every_begin: Option<String>,
    /// End every query at this word, and take its begin word from each row
    #[arg(long = "end", value_name = "WORD", conflicts_with_all = ["begin", "every_begin", "end_column"])]
    every_end: Option<String>,
    /// What to find [default: commonest for one pair, length for --queries, all for dot]
    #[arg(long, value_name = "WHAT", value_parser = values::one_of(&OUTPUTS))]
    output: Option<Output>,
    /// The most ladders that `--output all`, `common` or `range` gives for one pair [default: 1000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_ladders: Option<u32>,
    /// For `--output range`: the steps, such as 4..6, up to 64. Far above par, give --timeout
    #[arg(long, value_name = "RANGE", value_parser = values::range, required_if_eq("output", "range"))]
    steps: Option<Bounds>,
    /// For `--output least-rarity`: what each move costs, beside the rarity [default: 0]
    #[arg(long, value_name = "N")]
    step_cost: Option<u32>,
    /// The highest rarity that counts as common [default: the dictionary's, which is 35 on a built-in one]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
    /// How to write the answers
    #[arg(long, default_value = "text", value_parser = answer_format())]
    format: AnswerFormat,
    #[command(flatten)]
    rows: AnsweredRowArgs,
    #[command(flatten)]
    game: GameArgs,
}

impl SolveArgs {
    /// All but the rules.
    fn options(&self) -> Result<SolveOptions, CliError> {
        let mut options = SolveOptions::from(self.output()?);
        if self.steps.is_some() && options.output != Output::LaddersInRange {
            return Err(CliError::Usage("--steps needs --output range".into()));
        }
        if self.step_cost.is_some() && options.output != Output::LeastRarity {
            return Err(CliError::Usage("--step-cost needs --output least-rarity".into()));
        }
        let asks_for_common = options.output == Output::CommonLadders;
        if self.common_rarity.is_some() && !asks_for_common && !self.adds_common(options.output) {
            return Err(CliError::Usage("--common-rarity needs --output common".into()));
        }
        options.max_ladders = self.max_ladders.unwrap_or(options.max_ladders);

        options.step_cost = self.step_cost.unwrap_or(options.step_cost);
        Ok(self.steps.into_iter().fold(options, SolveOptions::steps))
    }

    /// Whether a person is shown one shortest ladder, and would want a common one beside a rare one.
    fn adds_common(&self, output: Output) -> bool {
        self.queries.is_none()
            && self.format == AnswerFormat::Usual(Format::Text)
            && matches!(output, Output::CommonestLadder | Output::FirstLadder)
    }

    fn row_options(&self) -> Result<RowOptions, CliError> {
        let has_columns = matches!(self.format, AnswerFormat::Usual(Format::Rows(_)));
        Ok(RowOptions {
            begin: self.every_begin.clone(),
            end: self.every_end.clone(),
            word_lists: !self.game.dictionary.is_named(),
            ..self.rows.options(RowKind::Queries, self.game.files(), has_columns)?
        })
    }

    fn output(&self) -> Result<Output, CliError> {
        let is_drawing = self.format == AnswerFormat::Dot;
        Ok(match self.output {
            Some(Output::Length | Output::Count) if is_drawing => {
                let clash =
                    "--format dot draws ladders, which --output length and count do not give";
                return Err(CliError::Usage(clash.into()));
            }
            Some(output) => output,
            None if is_drawing => Output::AllLadders,
            None if self.queries.is_some() => Output::Length,
            None => Output::CommonestLadder,
        })
    }
}

pub fn run(args: SolveArgs) -> Result<(), CliError> {
    let (options, rows) = (args.options()?, args.row_options()?);
    let Setup { game, rules, fold } = args.game.open(args.queries.is_some())?;
    let rows = RowOptions { fold, ..rows };
    let common_rarity = common_rarity(args.common_rarity, &game);
    let options = options.rules(rules).common_rarity(common_rarity);
    let output = options.output;
    let (format, mut dot) = match args.format {
        AnswerFormat::Usual(format) => (format, None),
        AnswerFormat::Dot => (Format::Text, Some(Dot::new(Moves::of(&options.rules)))),
    };
    let mut printer =
        Printer::new(format, &columns::answer_columns(output), || Record::solve(&game, &options));
    let mut feed = match &args.queries {
        Some(path) => Feed::read(args.game.files().source(path), rows, &mut printer)?,
        None => Feed::of_pair([&args.begin, &args.end], &rows),
    };
    let _progress = feed.progress("queries");
    let (mut unfinished, mut next_index) = (None::<PackedAnswers>, 0);
    print_pieces(game.pipe(
        |workers| Solve { batches: feed.batches(workers), options: options.clone() },
        |(queries, mut answers): Solved| {
            // Ladders are shown as they come, since one answer may have millions. Levels are joined.
            if let Some(mut earlier) = unfinished.take() {
                earlier.append(&answers);
                answers = earlier;
            }
            let is_cut = answers.is_cut();
            if is_cut && !output.lists_ladders() {
                unfinished = Some(answers);
                return None;
            }
            let rows = answers.len() - usize::from(is_cut);
            if let Some(dot) = &mut dot {
                answers.iter().for_each(|answer| dot.add(queries.get(answer.index), answer));
                let piece = Piece::of(dot.take().into(), rows);
                return Some(Box::new(|| Ok(piece)) as PieceJob);
            }
            let first_index = next_index;
            next_index += rows as u64;
            let adds_common = args.adds_common(output).then(|| (game.clone(), options.clone()));
            Some(printer.job(rows, is_cut, move |printer| {
                write(printer, first_index, &(queries, answers), adds_common.as_ref())
            }))
        },
    )?)?;
    feed.finish(|| dot.map_or_else(|| printer.finish(), Dot::finish))
}

/// With `adds_common`, text shows a common ladder beside one that is not.
fn write(
    printer: &mut Printer,
    first_index: u64,
    (queries, answers): &Solved,
    adds_common: Option<&(Game, SolveOptions)>,
) -> Result<(), CliError> {
    for (index, answer) in (first_index..).zip(answers.iter()) {
        let ends = queries.get(answer.index);
        match printer {
            Printer::Records(records) => {
                columns::answer(index, ends, answer, |fields| records.write(fields))
            }
            Printer::Text(text) => {
                text.answer(ends, answer);
                if let Some((game, options)) = adds_common
                    && let Some(common) = common_in_place_of(answer.text, game, options)?
                {
                    text.pair(&common[0], &common[common.len() - 1])
                        .count(common.len() as u64 - 1, "step");
                    text.put(" in common words: ").ladder(common).put("\n");
                }
            }
        }
    }
    Ok(())
}

/// A ladder of common words with the same ends, if `shown` is not one itself.
fn common_in_place_of(
    shown: &str,
    game: &Game,
    options: &SolveOptions,
) -> Result<Option<Vec<String>>, CliError> {
    let [begin, inner @ .., end] = &Vec::from_iter(shown.split_whitespace())[..] else {
        return Ok(None);
    };
    let limit = game.settings().common_limit(options.common_rarity).unwrap_or(u32::MAX);
    if game.look_up(inner)?.iter().all(|word| !word.hidden && word.rarity <= Some(limit)) {
        return Ok(None);
    }
    let options = options.clone().output(Output::CommonLadders).max_ladders(1);
    Ok(game.solve(begin, end, &options)?.get(0).to_answer().ladders.pop())
}
