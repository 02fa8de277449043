//! Asks the game for each row's answer, and for the givens that make it the only one.

use std::collections::BTreeSet;

use rungs::game::Game;
use rungs_core::dictionary::quoted;
use rungs_core::engine::{CheckOptions, RateOptions};
use rungs_core::puzzle::{Attempt, Review, Verdict};

use super::entry::Entry;
use super::puzzle::Puzzle;
use crate::cli::error::CliError;

/// A puzzle, or the cause for leaving it out.
pub type Answered = Result<Puzzle, String>;

pub fn answer(
    game: &Game,
    entries: &[Entry],
    options: &RateOptions,
) -> Result<Vec<Answered>, CliError> {
    let attempt = |entry: &Entry| Attempt::new(&entry.begin, &entry.end, &entry.ladder);
    let ratings = game.rate_with_answers(entries.iter().map(attempt), options)?;
    let (mut answered, mut unsound) = (Vec::new(), Vec::new());
    for (at, (entry, rating)) in entries.iter().zip(ratings).enumerate() {
        if rating.as_ref().is_ok_and(|rating| rating.verdict.is_some_and(|v| v != Verdict::Solved))
        {
            unsound.push(at);
        }
        answered.push(
            rating.map_err(|cause| cause.to_string()).and_then(|rating| Puzzle::new(entry, rating)),
        );
    }
    // A rating says that a ladder is unsound, but only a review says where.
    let checking = CheckOptions::default().rules(options.rules.clone()).forbid_repeats(true);
    let reviews = game.check_many(unsound.iter().map(|&at| attempt(&entries[at])), &checking)?;
    for (at, review) in unsound.into_iter().zip(reviews) {
        answered[at] =
            Err(format!("its own ladder is not sound: {}", fault(&entries[at], &review)));
    }
    // Letters have no fixed places where a word's length may change.
    if !options.rules.insert_delete {
        let mut open = Vec::from_iter(
            answered
                .iter_mut()
                .filter(|puzzle| puzzle.as_ref().is_ok_and(|p| p.may_have_other_answers)),
        );
        add_givens(game, &mut open, &options.clone().givens(true).clues(false))?;
    }
    Ok(answered)
}

fn fault(entry: &Entry, review: &Review) -> String {
    let at = review.fault_index.map_or(entry.ladder.len() - 1, |at| at as usize);
    let (word, before) = (quoted(&entry.ladder[at]), quoted(&entry.ladder[at.saturating_sub(1)]));
    match review.verdict {
        Verdict::WrongBegin => format!("it begins with {word}"),
        Verdict::PastEnd => format!("{word} comes after the end"),
        Verdict::InvalidWord => format!("{word} is not a word"),
        Verdict::UnlistedWord => format!("{word} is not listed"),
        Verdict::IllegalMove => format!("{before} to {word} is not one move"),
        Verdict::RepeatedWord => format!("it has {word} twice"),
        _ => {
            format!("it stops at {word}")
        }
    }
}

/// Whether the game refused a call for what it asked, in this process or on a server.
pub fn is_bad_request(error: &CliError) -> bool {
    error.exit_status() == 2
}

/// The game refuses a whole call for one ladder that is too far above par to have givens. So this
/// halves a call that is refused, until it has found those ladders and left them out.
fn add_givens(
    game: &Game,
    puzzles: &mut [&mut Answered],
    options: &RateOptions,
) -> Result<(), CliError> {
    let attempts = puzzles
        .iter()
        .filter_map(|puzzle| puzzle.as_ref().ok())
        .map(|Puzzle { answer, .. }| Attempt::new(&answer[0], &answer[answer.len() - 1], answer));
    match game.rate_with_answers(attempts, options).map_err(CliError::from) {
        Ok(ratings) => {
            for (puzzle, rating) in puzzles.iter_mut().zip(ratings) {
                if let (Ok(puzzle), Ok(rating)) = (puzzle.as_mut(), rating) {
                    (puzzle.givens, puzzle.may_have_other_answers) = (rating.givens, false);
                }
            }
        }
        Err(error) if !is_bad_request(&error) || puzzles.is_empty() => {
            return Err(error);
        }
        Err(_) if puzzles.len() == 1 => {
            *puzzles[0] =
                Err("it is too far above par for given letters, and needs a clue for each word"
                    .into());
        }
        Err(_) => {
            for half in puzzles.chunks_mut(puzzles.len().div_ceil(2)) {
                add_givens(game, half, options)?;
            }
        }
    }
    Ok(())
}

/// Those of the puzzles' words that the dictionary hides. Only an author can have chosen them.
pub fn hidden_words(game: &Game, answered: &[Answered]) -> Result<BTreeSet<String>, CliError> {
    let words = BTreeSet::from_iter(answered.iter().flatten().flat_map(|puzzle| &puzzle.answer));
    Ok(game.look_up(words)?.into_iter().filter(|info| info.hidden).map(|info| info.word).collect())
}
