//! Results as rows of named columns, which the command and the Python package share.

use std::ops::Range;

use super::distances::Distance;
use super::generate::PuzzleCount;
use super::solve::{Answer, Output};
use crate::puzzle::{Attempt, Puzzle, Rating, Review, Verdict};
use crate::solver::Unsolvable;

/// One value of a row.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    Text(&'a str),
    Number(u64),
    Flag(bool),
    Words(&'a [String]),
    WordLists(&'a [Vec<String>]),
    Missing,
}

impl From<u32> for Field<'_> {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<Option<u32>> for Field<'_> {
    fn from(number: Option<u32>) -> Self {
        number.map_or(Self::Missing, Self::from)
    }
}

/// The contract's name, without its prefix and in lower case.
pub fn outcome_name(outcome: Result<(), Unsolvable>) -> &'static str {
    match outcome {
        Ok(()) => "found",
        Err(Unsolvable::InvalidWord) => "invalid_word",
        Err(Unsolvable::LengthMismatch) => "length_mismatch",
        Err(Unsolvable::BeginUnlisted) => "begin_unlisted",
        Err(Unsolvable::EndUnlisted) => "end_unlisted",
        Err(Unsolvable::NoLadder) => "no_ladder",
    }
}

fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Solved => "solved",
        Verdict::Unfinished => "unfinished",
        Verdict::Unsolvable => "unsolvable",
        Verdict::WrongBegin => "wrong_begin",
        Verdict::PastEnd => "past_end",
        Verdict::InvalidWord => "invalid_word",
        Verdict::UnlistedWord => "unlisted_word",
        Verdict::IllegalMove => "illegal_move",
        Verdict::RepeatedWord => "repeated_word",
    }
}

/// The columns of the answers to one output.
pub fn answer_columns(output: Output) -> Vec<&'static str> {
    let own: &[&str] = match output {
        Output::Length => &[],
        Output::Count => &["ladder_count"],
        Output::FirstLadder | Output::CommonestLadder => &["ladder"],
        Output::AllLadders => &["ladder_count", "truncated", "ladders"],
        Output::Levels => &["ladder_count", "levels"],
        Output::LaddersInRange => &["truncated", "ladders"],
        Output::LeastRarity | Output::LeastLetterDistance => &["ladder", "cost"],
    };
    [&["index", "begin", "end", "outcome", "length", "steps"], own].concat()
}

/// A field for each of [`answer_columns`], and then missing ones.
#[inline]
pub fn answer<'a>(
    output: Output,
    index: u64,
    [begin, end]: [&'a str; 2],
    answer: &'a Answer,
) -> [Field<'a>; 9] {
    use Field::{Flag, Missing, Number, Text, WordLists, Words};
    let Answer { outcome, length, ladder_count, ref ladders, truncated, ref levels, cost } =
        *answer;
    let ladder = Words(ladders.first().map_or(&[], Vec::as_slice));
    let [a, b, c] = match output {
        Output::Length => [Missing; 3],
        Output::Count => [Number(ladder_count), Missing, Missing],
        Output::FirstLadder | Output::CommonestLadder => [ladder, Missing, Missing],
        Output::AllLadders => [Number(ladder_count), Flag(truncated), WordLists(ladders)],
        Output::Levels => [Number(ladder_count), WordLists(levels), Missing],
        Output::LaddersInRange => [Flag(truncated), WordLists(ladders), Missing],
        Output::LeastRarity | Output::LeastLetterDistance => {
            [ladder, if outcome.is_ok() { Number(cost) } else { Missing }, Missing]
        }
    };
    let (outcome, steps) = (Text(outcome_name(outcome)), answer.steps().into());
    [Number(index), Text(begin), Text(end), outcome, length.into(), steps, a, b, c]
}

pub const PUZZLE: [&str; 12] = [
    "index",
    "begin",
    "end",
    "steps",
    "ladder_count",
    "common_ladder_count",
    "ladder",
    "rarity",
    "detours",
    "difficulty",
    "level",
    "position",
];

pub fn puzzle(puzzle: &Puzzle) -> [Field<'_>; PUZZLE.len()] {
    [
        Field::Number(puzzle.index),
        Field::Text(&puzzle.begin),
        Field::Text(&puzzle.end),
        puzzle.steps.into(),
        Field::Number(puzzle.ladder_count),
        Field::Number(puzzle.common_ladder_count),
        Field::Words(&puzzle.ladder),
        puzzle.rarity.into(),
        puzzle.detours.into(),
        puzzle.difficulty().into(),
        Field::Text(puzzle.level().name()),
        puzzle.position.map_or(Field::Missing, Field::Number),
    ]
}

/// Which columns of [`PUZZLE`] are its figures, which rated and scheduled puzzles have too.
pub const FIGURES: Range<usize> = 3..11;

pub fn rating_columns(has_givens: bool) -> Vec<&'static str> {
    let last: &[&str] = if has_givens { &["hidden_words", "pattern"] } else { &["hidden_words"] };
    [&["index", "begin", "end", "outcome"], &PUZZLE[FIGURES], last].concat()
}

/// `pattern` is the rating's own, or empty if there is none, where givens were asked for.
pub fn rating<'a>(
    index: u64,
    [begin, end]: [&'a str; 2],
    rating: &'a Result<Rating, Unsolvable>,
    pattern: Option<&'a [String]>,
) -> Vec<Field<'a>> {
    let outcome = outcome_name(rating.as_ref().map(drop).map_err(|&cause| cause));
    let mut fields =
        vec![Field::Number(index), Field::Text(begin), Field::Text(end), Field::Text(outcome)];
    match rating {
        Ok(rating) => {
            fields.extend(&puzzle(&rating.puzzle)[FIGURES]);
            fields.push(Field::Words(&rating.hidden_words));
        }
        Err(_) => {
            let blank =
                |&name: &&str| if name == "ladder" { Field::Words(&[]) } else { Field::Missing };
            fields.extend(PUZZLE[FIGURES].iter().map(blank).chain([Field::Words(&[])]));
        }
    }
    fields.extend(pattern.map(Field::Words));
    fields
}

pub const COUNT: [&str; 3] = ["steps", "detours", "puzzles"];

pub fn count(count: &PuzzleCount) -> [Field<'static>; COUNT.len()] {
    [count.steps.into(), count.detours.into(), Field::Number(count.puzzles)]
}

pub const REVIEW: [&str; 12] = [
    "index",
    "begin",
    "end",
    "words",
    "verdict",
    "fault_index",
    "outcome",
    "par_steps",
    "steps_taken",
    "steps_left",
    "hint",
    "hint_steps",
];

pub fn review<'a>(
    index: u64,
    attempt: &'a Attempt,
    review: &'a Review,
) -> [Field<'a>; REVIEW.len()] {
    [
        Field::Number(index),
        Field::Text(&attempt.begin),
        Field::Text(&attempt.end),
        Field::Words(&attempt.words),
        Field::Text(verdict_name(review.verdict)),
        review.fault_index.into(),
        Field::Text(outcome_name(review.outcome)),
        review.par_steps.into(),
        review.steps_taken.into(),
        review.steps_left.into(),
        review.hint.as_ref().map_or(Field::Missing, |hint| Field::Text(&hint.word)),
        review.hint.as_ref().map(|hint| hint.steps).into(),
    ]
}

pub const DISTANCE: [&str; 3] = ["steps", "word", "hidden"];

pub fn distance(distance: &Distance) -> [Field<'_>; DISTANCE.len()] {
    [distance.steps.into(), Field::Text(&distance.word), Field::Flag(distance.hidden)]
}
