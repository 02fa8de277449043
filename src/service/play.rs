//! What a `play` token may ask for.
//!
//! Anyone can read such a token from its page or app. So each of its calls is cheap, gives away few
//! words, and builds little that outlasts the call.

use std::time::Duration;

use rungs_core::Output;
use rungs_core::dictionary::Dictionary;
use rungs_core::engine::{QueryBatch, SolveOptions};
use rungs_core::graph::Rules;
use rungs_core::puzzle::Attempt;

use super::errors::Fault;

pub const LARGEST_REQUEST: usize = 16 << 10;
/// A whole call's time on the workers. A player's call needs a few milliseconds.
pub const WORKER_TIME: Duration = Duration::from_secs(1);
/// From a call's start to its end, with room to load a large dictionary.
pub const DEADLINE: Duration = Duration::from_secs(30);
/// Attempts or queries in a request: enough for a week of puzzles.
const MOST_PUZZLES: usize = 8;
/// The words of one attempt, and the banned words of a request, which may be those played.
const MOST_PLAYED: usize = 100;
const MOST_LADDERS: usize = 20;
const MOST_LOOK_UPS: usize = 32;
/// Each kind of move has graphs of its own, which stay in memory. They take a few tens of
/// megabytes for this many words, and every built-in list has fewer.
const MOST_WORDS_WITH_MORE_MOVES: usize = 500_000;

pub fn allow_look_ups(words: &[String]) -> Result<(), Fault> {
    at_most("words", words.len(), MOST_LOOK_UPS)
}

pub fn allow_attempts(attempts: &[Attempt]) -> Result<(), Fault> {
    at_most("attempts", attempts.len(), MOST_PUZZLES)?;
    attempts.iter().try_for_each(|attempt| at_most("words", attempt.words.len(), MOST_PLAYED))
}

pub fn allow_batch(options: &SolveOptions, queries: &QueryBatch) -> Result<(), Fault> {
    if queries.word_list.is_some() {
        return Err(refusal("word_list", "may not bring its own words"));
    }
    at_most("queries", queries.len(), MOST_PUZZLES)?;
    match options.output {
        Output::Length | Output::Count | Output::FirstLadder | Output::CommonestLadder => Ok(()),
        Output::AllLadders | Output::CommonLadders => {
            at_most("max_ladders", options.max_ladders as usize, MOST_LADDERS)
        }
        _ => Err(refusal("output", "may ask only for lengths, counts and shortest ladders")),
    }
}

pub fn allow_rules(rules: &Rules, dictionary: &Dictionary) -> Result<(), Fault> {
    if (rules.insert_delete || rules.anagram)
        && dictionary.word_count() > MOST_WORDS_WITH_MORE_MOVES
    {
        let rule = format!(
            "may use insert_delete or anagram on at most {MOST_WORDS_WITH_MORE_MOVES} words"
        );
        return Err(refusal("rules", rule));
    }
    at_most("banned_words", rules.banned_words.len(), MOST_PLAYED)
}

fn at_most(field: &'static str, count: usize, most: usize) -> Result<(), Fault> {
    if count > most {
        return Err(refusal(field, format!("may ask for at most {most}, not {count}")));
    }
    Ok(())
}

fn refusal(field: &'static str, rule: impl Into<String>) -> Fault {
    Fault::PlayLimit { field, rule: rule.into() }
}
