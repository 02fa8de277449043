//! Chooses the worked example, in the book's own dictionary and under its own rules.

use std::collections::HashSet;
use std::mem::discriminant;

use rungs_core::engine::RateOptions;
use rungs_core::graph::Rules;
use rungs_core::puzzle::{Puzzle, PuzzleOptions};

use crate::grid::Move;
use crate::puzzle::BookPuzzle;

/// Enough to show the game, and few enough to take in at a glance.
const STEPS: u64 = 3;
/// Each candidate costs a search, so a few are tried before many.
const CANDIDATES: [u32; 2] = [8, 300];
/// Bounds the search in a large dictionary that has few puzzles.
const MOST_PAIRS: u64 = 1_000_000;

/// Chooses among the puzzles that `generate` gives for a count and some options. There is no
/// example if every candidate shares a step or its ends with one of the book's answers.
pub fn choose_example<E>(
    options: &RateOptions,
    puzzles: &[BookPuzzle],
    generate: impl Fn(u32, &PuzzleOptions) -> Result<Vec<Puzzle>, E>,
) -> Result<Option<Puzzle>, E> {
    let rules = &options.rules;
    let answers = || puzzles.iter().map(|puzzle| &puzzle.answer);
    let words: HashSet<&String> = answers().flatten().collect();
    let taken: HashSet<_> = answers().flat_map(|answer| links(answer)).collect();
    let flaws = |found: &Puzzle| {
        let shared_words = found.ladder.iter().filter(|word| words.contains(word)).count();
        (moves_not_shown(&found.ladder, rules), shared_words, found.detours)
    };

    let mut lengths = Vec::from_iter(answers().map(|answer| answer[0].chars().count() as u64));
    lengths.sort_unstable();
    let length = lengths[lengths.len() / 2];
    let usual = PuzzleOptions::default()
        .rules(rules.clone())
        .common_rarity(options.common_rarity)
        .steps(STEPS..=STEPS)
        .positions(..MOST_PAIRS);
    let like_the_book = usual.clone().word_length(length..=length);
    // Related ends make the best example, but are too few to be sure of showing other moves.
    let has_other_moves = rules.insert_delete || rules.anagram;
    let related = (!has_other_moves).then(|| like_the_book.clone().related(true));
    for wanted in related.into_iter().chain([like_the_book, usual.word_length(3..=6)]) {
        let mut best = None;
        for count in CANDIDATES {
            let mut fresh = generate(count, &wanted)?;
            fresh.retain(|found| links(&found.ladder).all(|link| !taken.contains(&link)));
            best = fresh.into_iter().min_by_key(|found| (flaws(found), found.rarity));
            if best.as_ref().is_some_and(|best| flaws(best) == (0, 0, 0)) {
                break;
            }
        }
        if best.is_some() {
            return Ok(best);
        }
    }
    Ok(None)
}

/// The two words of each step, and the two ends, each in alphabetical order.
fn links(ladder: &[String]) -> impl Iterator<Item = (&String, &String)> {
    ladder.iter().zip(ladder.iter().cycle().skip(1)).map(|(a, b)| (a.min(b), a.max(b)))
}

/// How many of the kinds of move that the rules allow are missing from a ladder.
fn moves_not_shown(ladder: &[String], rules: &Rules) -> usize {
    let kinds = ladder.windows(2).map(|step| discriminant(&Move::between(&step[0], &step[1])));
    let allowed = 1 + 2 * usize::from(rules.insert_delete) + usize::from(rules.anagram);
    allowed.saturating_sub(kinds.collect::<HashSet<_>>().len())
}
