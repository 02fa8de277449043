//! `rungs check`

use std::path::PathBuf;

use clap::Args;

use super::{
    CliError,
    args::GameArgs,
    console,
    feed::Feed,
    output::{Format, Printer, Text},
};
use crate::{
    client::AttemptBatch,
    dictionary::{RarityLimit, tidy},
    engine::{CheckOptions, columns},
    files::{Kind, Row},
    puzzle::{Attempt, Review, Verdict},
    solver::Unsolvable,
};

const EXAMPLES: &str = "\
Examples:
  rungs check cold cord card ward warm
  rungs check cold cord --end warm
  rungs check --begin cold --end warm
  rungs check --attempts guesses.csv --forbid-repeats --format jsonl";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// The player's words so far, from the begin word on
    #[arg(value_name = "WORD", conflicts_with = "attempts")]
    played: Vec<String>,
    /// Check each ladder in this text, CSV, TSV or JSON Lines file; `-` is standard input
    #[arg(long, value_name = "FILE")]
    attempts: Option<PathBuf>,
    /// Take every row as an attempt, even one that reads like a header
    #[arg(long, requires = "attempts")]
    no_header: bool,
    /// The puzzle's begin word, where a row does not say [default: the first word]
    #[arg(long, value_name = "WORD")]
    begin: Option<String>,
    /// The puzzle's end word, where a row does not say [default: the last word]
    #[arg(long, value_name = "WORD")]
    end: Option<String>,
    /// A word may be used only once
    #[arg(long)]
    forbid_repeats: bool,
    /// Hints keep to words no rarer than this, where any way on does [default: 35 on english:games, else any]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
    /// How to write the reviews
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: CheckArgs) -> Result<(), CliError> {
    let (begin, end) = (args.begin.clone(), args.end.clone());
    if args.attempts.is_none() && args.played.is_empty() && (begin.is_none() || end.is_none()) {
        let lack = "give the words of a ladder, --attempts FILE, or both --begin and --end";
        return Err(CliError::Usage(lack.into()));
    }
    let add = move |batch: &mut AttemptBatch, row: Row<'_>| {
        let choose = |own: &str, flag: &Option<String>, played: Option<&&str>| {
            let own = Some(own).filter(|own| !own.is_empty());
            tidy(own.or(flag.as_deref()).or(played.copied()).unwrap_or("")).into_owned()
        };
        batch.push(Attempt {
            begin: choose(row.begin, &begin, row.words.first()),
            end: choose(row.end, &end, row.words.last()),
            words: row.words.iter().map(|word| tidy(word).into_owned()).collect(),
        });
        batch.is_full()
    };
    let files = args.game.files();
    args.game.play(args.attempts.is_some(), async |client, dictionary, rules| {
        let (feed, batches) = match &args.attempts {
            Some(path) => {
                let options = files.row_options(Kind::Attempts, args.no_header);
                Feed::read(files.source(path), options, add)?
            }
            None => {
                let words = args.played.iter().map(String::as_str).collect();
                let mut batch = AttemptBatch::default();
                add(&mut batch, Row { words, ..Row::default() });
                Feed::of(batch)
            }
        };
        let options = CheckOptions {
            rules,
            forbid_repeats: args.forbid_repeats,
            common_rarity: args.common_rarity.unwrap_or_default(),
        };
        let _progress = feed.progress("attempts");
        let (mut printer, mut index) = (Printer::new(args.format, &columns::REVIEW), 0);
        let deliver = |attempts: Vec<Attempt>, reviews: Vec<Review>| {
            for (attempt, review) in attempts.iter().zip(&reviews) {
                write(&mut printer, index, attempt, review);
                index += 1;
            }
            console::advance(reviews.len());
            printer.flush()
        };
        client.check_batches(&dictionary, batches, &options, deliver).await?;
        feed.finish(|| printer.flush())
    })
}

fn write(printer: &mut Printer, index: u64, attempt: &Attempt, review: &Review) {
    match printer {
        Printer::Text(text) => describe(text, attempt, review),
        Printer::Records(records) => records.write(&columns::review(index, attempt, review)),
    }
}

fn describe(text: &mut Text, attempt: &Attempt, review: &Review) {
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
        Verdict::IllegalMove => {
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
        text.put(", try ").word(&hint.word);
    }
    if !attempt.words.is_empty() {
        text.put(": ").ladder(&attempt.words);
    }
    text.put("\n");
}
