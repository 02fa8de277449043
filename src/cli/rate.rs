//! `rungs rate`

use std::path::PathBuf;
use std::sync::Arc;

use clap::{ArgGroup, Args};
use rungs::game::{ParWatch, Record, Unclued, unsound_answers};
use rungs_core::build;
use rungs_core::dictionary::RarityLimit;
use rungs_core::engine::{Judged, Rate, RateOptions};
use rungs_core::puzzle::Rating;
use rungs_core::solver::Unsolvable;
use rungs_files::output::columns;
use rungs_files::{RowKind, RowOptions};

use super::args::{AnsweredRowArgs, GameArgs, Setup, common_rarity, warn};
use super::feed::Feed;
use super::output::{Format, Printer, Text, print_pieces};
use super::{CliError, console};

const EXAMPLES: &str = "\
Examples:
  rungs rate cold warm
  rungs rate cold warm --givens
  rungs rate --queries calendar.csv --keep-columns --format csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("row_flags").args(AnsweredRowArgs::FLAGS).multiple(true).conflicts_with("begin"))]
pub struct RateArgs {
    /// The word to start from
    #[arg(required_unless_present = "queries", requires = "end")]
    begin: Option<String>,
    /// The word to reach
    end: Option<String>,
    /// Rate each pair in this text, CSV, JSON, Parquet or .xlsx file; `-` is standard input. A row's own ladder is its answer
    #[arg(long, value_name = "FILE", conflicts_with = "begin")]
    queries: Option<PathBuf>,
    /// The highest rarity that counts as common [default: the dictionary's, which is 35 on a built-in one]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
    /// Find letters to print, so that the answer is the only ladder of its length that fits
    #[arg(long, conflicts_with = "insert_delete")]
    givens: bool,
    /// Add the dictionary's clue for each word of the answer
    #[arg(long)]
    clues: bool,
    /// How to write the ratings
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    rows: AnsweredRowArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: RateArgs) -> Result<(), CliError> {
    let files = args.game.files();
    let rows = args.rows.options(RowKind::Queries, files, args.format != Format::Text)?;
    let Setup { game, rules, fold } = args.game.open(args.queries.is_some())?;
    let rows = RowOptions { fold, own_ladders: true, ..rows };
    let common_rarity = common_rarity(args.common_rarity, &game);
    let options =
        build!(RateOptions { rules, common_rarity, givens: args.givens, clues: args.clues });
    let mut printer = Printer::new(args.format, &columns::rating_columns(&options), || {
        Record::rate(&game, &options)
    });
    let mut feed = match &args.queries {
        Some(path) => Feed::read(files.source(path), rows, &mut printer)?,
        None => Feed::of_pair([&args.begin, &args.end], &rows),
    };
    let (_progress, mut next_index) = (feed.progress("pairs"), 0);
    let shared_options = Arc::new(options.clone());
    let (mut pars, mut unclued) = (ParWatch::default(), Unclued::default());
    print_pieces(game.pipe(
        |workers| Rate { batches: feed.batches(workers), options },
        |Judged { attempts: pairs, results: ratings }| {
            pars.see(&pairs, &ratings).into_iter().for_each(warn);
            // Text says so on the row's own line.
            if args.format != Format::Text {
                unsound_answers(&pairs, &ratings).iter().for_each(|line| console::say(line));
            }
            ratings.iter().flatten().for_each(|rating| unclued.add(&rating.answer, &rating.clues));
            let (options, first_index) = (shared_options.clone(), next_index);
            next_index += ratings.len() as u64;
            Some(printer.job(ratings.len(), false, move |printer| {
                for (index, (pair, rating)) in (first_index..).zip(pairs.iter().zip(&ratings)) {
                    write(printer, index, [&pair.begin, &pair.end], rating, &options);
                }
                Ok(())
            }))
        },
    )?)?;
    game.clue_warning(unclued).into_iter().for_each(warn);
    feed.finish(|| printer.finish())
}

fn write(
    printer: &mut Printer,
    index: u64,
    ends @ [begin, end]: [&str; 2],
    rating: &Result<Rating, Unsolvable>,
    options: &RateOptions,
) {
    match (printer, rating) {
        (Printer::Records(records), _) => {
            columns::rating(index, ends, rating, options, |fields| records.write(fields));
        }
        (Printer::Text(text), Ok(rating)) => {
            describe(text.pair(begin, end), rating, options.givens)
        }
        (Printer::Text(text), &Err(cause)) => {
            text.pair(begin, end).no_ladder(cause, begin, end).put("\n");
        }
    }
}

/// The answer comes last, after the only colon, where our readers look for a ladder.
fn describe(text: &mut Text, rating: &Rating, has_givens: bool) {
    let Rating { puzzle, hidden_words, answer, clues, .. } = rating;
    text.count(puzzle.steps, "step").put(", ").put(puzzle.level().name());
    text.put(" (difficulty ").number(puzzle.difficulty()).put("), ");
    text.count(puzzle.ladder_count, "ladder").put(" (").number(puzzle.common_ladder_count);
    text.put(" common), rarity ").number(puzzle.rarity);
    let at_par = if *answer == puzzle.ladder { &[][..] } else { &puzzle.ladder };
    let pattern = if has_givens { rating.pattern() } else { Vec::new() };
    let lists = [(", hidden", &hidden_words[..]), (", at par", at_par), (", print", &pattern)];
    for (label, words) in lists.into_iter().filter(|(_, words)| !words.is_empty()) {
        text.put(label);
        words.iter().for_each(|word| _ = text.put(" ").word(word));
    }
    if answer.is_empty() {
        let cause = columns::unsound_answer(rating);
        let cause = cause.as_deref().unwrap_or("no ladder keeps to common words");
        text.put(", no answer, since ").put(cause).put("\n");
        return;
    }
    if !at_par.is_empty() {
        text.put(", answer of ").count(answer.len() as u64 - 1, "step");
    }
    text.put(": ").ladder(answer).put("\n").clues(answer, clues);
}
