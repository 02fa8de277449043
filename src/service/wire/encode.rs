//! Writes answers and puzzles as the bytes that prost would, but with no string for each word.

use prost::length_delimiter_len;
use rungs_core::engine::{AnswerFigures, AnswerPart};
use rungs_core::{Output, Puzzle};

use crate::proto::{Outcome, PuzzleLevel};

/// Adds one entry of `SolveResponse.answers`.
#[inline]
pub fn put_answer(out: &mut Vec<u8>, part: AnswerPart<'_>) {
    let AnswerPart { output, index, figures, text, lines_before, continues } = part;
    let AnswerFigures { length, ladder_count, truncated, cost } = figures;
    let lines = text.as_bytes().split_inclusive(|&byte| byte == b'\n');
    let put_words = |out: &mut Vec<u8>, field, line: &[u8]| {
        // A line ends with a line feed, or with a space where a level is cut.
        line[..line.len() - 1]
            .split(|&byte| byte == b' ')
            .for_each(|word| put_text(out, field, word));
    };
    put_message(out, 3, |out| {
        put_number(out, 1, index as u64);
        put_number(out, 2, Outcome::of(length) as u64);
        put_number(out, 3, length.unwrap_or(0).into());
        put_number(out, 4, ladder_count);
        if output != Output::Levels {
            lines.clone().for_each(|line| put_message(out, 5, |out| put_words(out, 1, line)));
        }
        put_number(out, 6, truncated.into());
        put_number(out, 7, continues.into());
        if output == Output::Levels {
            for (steps, line) in (lines_before..).zip(lines) {
                put_message(out, 8, |out| {
                    put_number(out, 1, steps.into());
                    put_words(out, 2, line);
                });
            }
        }
        put_number(out, 9, cost);
    });
}

/// Marks a `SolveResponse` as its batch's last.
pub fn put_last(out: &mut Vec<u8>) {
    put_number(out, 4, 1);
}

/// Adds one entry of `GenerateResponse.puzzles`.
#[inline]
pub fn put_puzzle(out: &mut Vec<u8>, puzzle: &Puzzle) {
    put_message(out, 2, |out| {
        put_number(out, 1, puzzle.index);
        put_text(out, 2, puzzle.begin.as_bytes());
        put_text(out, 3, puzzle.end.as_bytes());
        put_number(out, 4, puzzle.steps.into());
        put_number(out, 5, puzzle.ladder_count);
        put_number(out, 6, puzzle.common_ladder_count);
        put_message(out, 7, |out| {
            puzzle.ladder.iter().for_each(|word| put_text(out, 1, word.as_bytes()))
        });
        put_number(out, 8, puzzle.rarity.into());
        put_number(out, 9, puzzle.detours.into());
        put_number(out, 10, puzzle.difficulty().into());
        put_number(out, 11, puzzle.position.unwrap_or(0));
        put_number(out, 12, PuzzleLevel::from(puzzle.level()) as u64);
        puzzle.clues.iter().for_each(|clue| put_text(out, 13, clue.as_bytes()));
    });
}

/// Leaves out a zero, as proto3 does.
#[inline]
fn put_number(out: &mut Vec<u8>, field: u8, value: u64) {
    match value {
        0 => {}
        1..0x80 => out.extend_from_slice(&[field << 3, value as u8]),
        _ => {
            out.push(field << 3);
            put_varint(out, value);
        }
    }
}

#[inline]
fn put_text(out: &mut Vec<u8>, field: u8, text: &[u8]) {
    out.push(field << 3 | 2);
    put_varint(out, text.len() as u64);
    out.extend_from_slice(text);
}

#[inline]
fn put_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Writes a field whose size is known only afterwards, and is most often one byte.
#[inline]
fn put_message(out: &mut Vec<u8>, field: u8, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend_from_slice(&[field << 3 | 2, 0]);
    let start = out.len();
    write(out);
    let size = out.len() - start;
    let width = length_delimiter_len(size);
    if width == 1 {
        out[start - 1] = size as u8;
    } else {
        out.remove(start - 1);
        put_varint(out, size as u64);
        out[start - 1..].rotate_right(width);
    }
}

/// The messages here name every field, so that a new one must be added.
#[cfg(test)]
mod tests {
    use prost::Message;
    use rungs_core::build;

    use super::*;
    use crate::proto::{Answer, GenerateResponse, Ladder, Level, SolveResponse};

    #[test]
    fn writes_the_bytes_that_prost_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut any = || random.u64(..).unbounded_shr(random.u32(..80));
            let [index, length, steps, rarity, detours] = [(); 5].map(|()| any() as u32 / 2);
            let [ladder_count, cost, position] = [(); 3].map(|()| any());
            let [truncated, continues, are_levels] = [(); 3].map(|()| random.bool());
            let words =
                Vec::from_iter((0..random.usize(1..40)).map(|_| "𝄞".repeat(random.usize(1..=64))));

            let text =
                &format!("{0}\n{0}{1}", words.join(" "), if are_levels { ' ' } else { '\n' });
            let output = if are_levels { Output::Levels } else { Output::AllLadders };
            let figures = AnswerFigures { length: Ok(length), ladder_count, truncated, cost };
            let (mut written, at) = (Vec::new(), index as usize);
            put_answer(
                &mut written,
                AnswerPart { output, index: at, figures, text, lines_before: steps, continues },
            );
            put_last(&mut written);
            let (mut ladders, mut levels) = (Vec::new(), Vec::new());
            for (steps, words) in [(steps, words.clone()), (steps + 1, words.clone())] {
                if are_levels {
                    levels.push(Level { steps, words })
                } else {
                    ladders.push(Ladder { words })
                }
            }
            let answer = Answer {
                index,
                outcome: 1,
                length,
                ladder_count,
                ladders,
                truncated,
                continues,
                levels,
                cost,
            };
            let response =
                SolveResponse { answers: vec![answer], last: true, ..Default::default() };
            assert_eq!(written, response.encode_to_vec());

            let puzzle = build!(Puzzle {
                index: cost,
                begin: words[0].clone(),
                end: "a".into(),
                steps,
                ladder_count,
                common_ladder_count: cost,
                ladder: words.clone(),
                rarity,
                detours,
                position: Some(position),
                clues: vec![String::new(), words.concat()],
            });
            written.clear();
            put_puzzle(&mut written, &puzzle);
            let response = GenerateResponse { puzzles: vec![puzzle.into()], ..Default::default() };
            assert_eq!(written, response.encode_to_vec());
        }
    }
}
