//! `rungs check`

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use rungs::game::{ParWatch, Record};
use rungs_core::build;
use rungs_core::dictionary::RarityLimit;
use rungs_core::engine::{Check, CheckOptions, Judged};
use rungs_core::graph::Endpoints;
use rungs_core::puzzle::{Attempt, Review, Verdict};
use rungs_core::solver::Unsolvable;
use rungs_files::output::columns;
use rungs_files::{RowKind, RowOptions, read_arguments};

use super::CliError;
use super::args::{AnsweredRowArgs, GameArgs, Setup, common_rarity, warn};
use super::feed::Feed;
use super::output::{Format, Printer, Text, print_pieces};

const EXAMPLES: &str = "\
Examples:
  rungs check cold cord --end warm
  rungs check \"cold, cord, card, ward, warm\"
  rungs check --begin cold --end warm
  rungs check --attempts guesses.csv --forbid-repeats --format jsonl";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("row_flags").args(AnsweredRowArgs::FLAGS).arg("words_column").multiple(true).requires("attempts").conflicts_with("played"))]
pub struct CheckArgs {
    /// The player's words so far, from the begin word on
    #[arg(value_name = "WORD", conflicts_with = "attempts")]
    played: Vec<String>,
    /// Check each ladder in this text, CSV, JSON, Parquet or .xlsx file; `-` is standard input
    #[arg(long, value_name = "FILE")]
    attempts: Option<PathBuf>,
    /// The puzzle's begin word, where a row does not say [default: the first word]
    #[arg(long, value_name = "WORD")]
    begin: Option<String>,
    /// The puzzle's end word, where a row does not say [default: the last word]
    #[arg(long, value_name = "WORD")]
    end: Option<String>,
    /// A word may be used only once
    #[arg(long)]
    forbid_repeats: bool,
    /// Hints keep to words no rarer than this [default: the dictionary's, which is 35 on a built-in one]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
    /// How to write the reviews
    #[arg(long, default_value = "text")]
    format: Format,
    /// The heading, key or dotted path of each row's ladder
    #[arg(long, value_name = "NAME", conflicts_with = "no_header", help_heading = "Reading rows")]
    words_column: Option<String>,
    #[command(flatten)]
    rows: AnsweredRowArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: CheckArgs) -> Result<(), CliError> {
    let (begin, end) = (args.begin.clone(), args.end.clone());
    if args.attempts.is_none() && args.played.is_empty() && (begin.is_none() || end.is_none()) {
        let lack = "give the words of a ladder, --attempts FILE, or both --begin and --end";
        return Err(CliError::Usage(lack.into()));
    }
    let files = args.game.files();
    let rows = args.rows.options(RowKind::Attempts, files, args.format != Format::Text)?;
    let Setup { game, rules, fold } = args.game.open(args.attempts.is_some())?;
    let rows = RowOptions { begin, end, words_column: args.words_column.clone(), fold, ..rows };
    let common_rarity = common_rarity(args.common_rarity, &game);
    let options =
        build!(CheckOptions { rules, forbid_repeats: args.forbid_repeats, common_rarity });
    let mut printer =
        Printer::new(args.format, &columns::REVIEW, || Record::check(&game, &options));
    let mut feed = match &args.attempts {
        Some(path) => Feed::read(files.source(path), rows, &mut printer)?,
        None => read_arguments(&args.played, &rows, |row| Feed::of(&row))
            .map_err(|fault| CliError::Usage(format!("cannot read the ladder: {fault}")))?,
    };
    let (_progress, mut next_index) = (feed.progress("attempts"), 0);
    // Where the rules allow an unlisted begin word, a review does not mention it, so text output
    // looks the word up.
    let asks = args.format == Format::Text && options.rules.endpoints != Endpoints::BothListed;
    let mut pars = ParWatch::default();
    print_pieces(game.pipe(
        |workers| Check { batches: feed.batches(workers), options },
        |Judged { attempts, results: reviews }| {
            pars.see(&attempts, &reviews).into_iter().for_each(warn);
            let (game, first_index) = (game.clone(), next_index);
            next_index += reviews.len() as u64;
            Some(printer.job(reviews.len(), false, move |printer| {
                let begins = attempts.iter().filter(|_| asks).map(|attempt| &attempt.begin[..]);
                let lacking = game.lacking(begins)?;
                for (index, (attempt, review)) in (first_index..).zip(attempts.iter().zip(&reviews))
                {
                    let is_begin_unlisted = review.outcome != Err(Unsolvable::InvalidWord)
                        && lacking.binary_search(&attempt.begin).is_ok();
                    match printer {
                        Printer::Text(text) => describe(text, attempt, review, is_begin_unlisted),
                        Printer::Records(records) => {
                            records.write(&columns::review(index, attempt, review))
                        }
                    }
                }
                Ok(())
            }))
        },
    )?)?;
    feed.finish(|| printer.finish())
}

fn describe(text: &mut Text, attempt: &Attempt, review: &Review, is_begin_unlisted: bool) {
    let word = |at: Option<u32>| at.and_then(|at| attempt.words.get(at as usize)).map_or("", |w| w);
    let fault = word(review.fault_index);
    text.pair(&attempt.begin, &attempt.end);
    match review.verdict {
        Verdict::Solved => text.put("solved in ").count(review.steps_taken, "step"),
        Verdict::Unfinished => text.put("unfinished after ").count(review.steps_taken, "step"),
        Verdict::Unsolvable => text.no_ladder(
            review.outcome.err().unwrap_or(Unsolvable::NoLadder),
            &attempt.begin,
            &attempt.end,
        ),
        Verdict::WrongBegin => text.word(fault).put(" is not the begin word"),
        Verdict::PastEnd => text.word(fault).put(" comes after the end"),
        Verdict::InvalidWord => text.word(fault).put(" is not a valid word"),
        Verdict::UnlistedWord => text.word(fault).put(" is not listed"),
        Verdict::RepeatedWord => text.word(fault).put(" is played twice"),
        _ => {
            let before = word(review.fault_index.and_then(|at| at.checked_sub(1)));
            text.word(fault).put(" is not one move from ").word(before)
        }
    };
    if let Some(par) = review.par_steps {
        text.put(", par ").number(par);
        match review.steps_left {
            Some(0) => {}
            Some(left) => _ = text.put(", ").count(left, "step").put(" left"),
            None => _ = text.put(", dead end"),
        }
    }
    if let Some(hint) = &review.hint {
        text.put(", try ").word(&hint.word).put(" (").count(hint.steps, "step").put(" that way)");
    } else if let Some(steps) = review.undo_steps {
        text.put(", undo ").count(steps, "step").put(" for a hint");
    } else if review.steps_left.is_some_and(|left| left > 0) {
        text.put(", no hint");
    }
    if is_begin_unlisted {
        text.put(" (").word(&attempt.begin).put(" is not in the dictionary)");
    }
    if !attempt.words.is_empty() {
        text.put(": ").ladder(&attempt.words);
    }
    text.put("\n");
}
