//! Encodes a `SolveResponse` straight from a dictionary's words.

use bytes::{BufMut, Bytes};
use prost::length_delimiter_len;
use rungs_core::engine::AnswerHead;

use crate::proto::Outcome;

const fn number_key(field: u8) -> u8 {
    field << 3
}

pub(super) const fn bytes_key(field: u8) -> u8 {
    field << 3 | 2
}

const ANSWER: u8 = bytes_key(3);
pub const LAST: [u8; 2] = [number_key(4), 1];
const LADDER: u8 = bytes_key(5);
const WORD: u8 = bytes_key(1);
const LEVEL: u8 = bytes_key(8);
const LEVEL_WORD: u8 = bytes_key(2);

/// Some of a batch's answers, encoded as that field of a `SolveResponse`.
pub struct EncodedAnswers {
    /// The encoded fields that every response to the batch starts with.
    pub header: Bytes,
    pub bytes: Vec<u8>,
    /// Ends its batch.
    pub is_last: bool,
}

/// An encoded `SolveResponse`: consecutive answers of one batch.
#[derive(Default)]
pub struct RawAnswers {
    runs: Vec<EncodedAnswers>,
    bytes: usize,
}

impl RawAnswers {
    pub fn push(&mut self, answers: EncodedAnswers) {
        if self.runs.is_empty() {
            self.bytes = answers.header.len();
        }
        self.bytes += answers.bytes.len() + if answers.is_last { LAST.len() } else { 0 };
        self.runs.push(answers);
    }

    /// The encoded size, or 0 if nothing was pushed.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn write_to(self, target: &mut impl BufMut) {
        target.put_slice(self.runs.first().map_or(&[], |answers| &answers.header));
        for answers in &self.runs {
            target.put_slice(&answers.bytes);
            target.put_slice(if answers.is_last { &LAST } else { &[] });
        }
    }
}

/// Encodes answers, one after another.
#[derive(Default)]
pub struct AnswerEncoder {
    pub answers: Vec<u8>,
    /// The words of the answer to come.
    words: Vec<u8>,
}

impl AnswerEncoder {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { answers: Vec::with_capacity(bytes), words: Vec::new() }
    }

    pub fn word_bytes(&self) -> usize {
        self.words.len()
    }

    /// Adds a ladder to the answer to come.
    #[inline]
    pub fn ladder<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        delimited(&mut self.words, LADDER, |ladder| {
            words.for_each(|word| text(ladder, WORD, word))
        });
    }

    /// Adds an entry of its levels to the answer to come, which must have no ladder.
    pub fn level(&mut self, steps: u32, words: &[&str]) {
        delimited(&mut self.words, LEVEL, |level| {
            number(level, (1, steps.into()));
            words.iter().for_each(|word| text(level, LEVEL_WORD, word));
        });
    }

    /// Adds an answer that has no words.
    #[inline]
    pub fn bare_answer(&mut self, head: AnswerHead) {
        let (before, after) = numbers(head, false);
        delimited(&mut self.answers, ANSWER, |answer| {
            before.into_iter().for_each(|field| number(answer, field));
            after.into_iter().for_each(|field| number(answer, field));
        });
    }

    /// Adds an answer with the first `word_bytes` of the words. It continues if some are left.
    #[inline]
    pub fn answer(&mut self, head: AnswerHead, word_bytes: usize) {
        let (before, after) = numbers(head, word_bytes < self.words.len());
        let values = before.iter().chain(&after).map(|field| field.1).filter(|&value| value != 0);
        let size: usize = values.map(|value| 1 + prost::encoding::encoded_len_varint(value)).sum();
        self.answers.push(ANSWER);
        varint(&mut self.answers, (size + word_bytes) as u64);
        // Fields go in the order of their numbers, as prost writes them.
        let (between, last) =
            after.split_at(if self.words.first() == Some(&LEVEL) { 2 } else { 0 });
        before.iter().chain(between).for_each(|&field| number(&mut self.answers, field));
        self.answers.extend_from_slice(&self.words[..word_bytes]);
        self.words.drain(..word_bytes);
        last.iter().for_each(|&field| number(&mut self.answers, field));
    }
}

/// A field's number and its value.
type Number = (u8, u64);

/// The fields of an `Answer` that come before its ladders, and those after.
#[inline]
fn numbers(head: AnswerHead, continues: bool) -> ([Number; 4], [Number; 3]) {
    let AnswerHead { index, length, ladder_count, truncated, cost } = head;
    let (outcome, length) = (Outcome::of(length) as u64, length.unwrap_or(0).into());
    (
        [(1, index.into()), (2, outcome), (3, length), (4, ladder_count)],
        [(6, truncated.into()), (7, continues.into()), (9, cost)],
    )
}

/// Leaves out a zero, as proto3 does.
#[inline]
pub(super) fn number(out: &mut Vec<u8>, (field, value): Number) {
    match value {
        0 => {}
        1..0x80 => out.extend_from_slice(&[number_key(field), value as u8]),
        _ => {
            out.push(number_key(field));
            varint(out, value);
        }
    }
}

#[inline]
pub(super) fn text(out: &mut Vec<u8>, key: u8, text: &str) {
    out.push(key);
    varint(out, text.len() as u64);
    out.extend_from_slice(text.as_bytes());
}

#[inline]
fn varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Writes a field whose size is known only afterwards, and is most often one byte.
#[inline]
pub(super) fn delimited(out: &mut Vec<u8>, key: u8, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend_from_slice(&[key, 0]);
    let start = out.len();
    write(out);
    let size = out.len() - start;
    let width = length_delimiter_len(size);
    if width == 1 {
        out[start - 1] = size as u8;
    } else {
        out.remove(start - 1);
        varint(out, size as u64);
        out[start - 1..].rotate_right(width);
    }
}

/// The messages here name every field, so that a new one must be added.
#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::proto::{Answer, Ladder, Level, SolveResponse};

    #[test]
    fn writes_the_bytes_that_prost_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut number = || random.u64(..).unbounded_shr(random.u32(0..=64));
            let (index, length, ladder_count, cost) =
                (number() as u32, number() as u32, number(), number());
            let (truncated, last) = (random.bool(), random.bool());
            let head = AnswerHead { index, length: Ok(length), ladder_count, truncated, cost };
            let words =
                (0..random.usize(1..40)).map(|_| "𝄞".repeat(random.usize(1..=64))).collect();
            let ladder = Ladder { words };

            let mut encoder = AnswerEncoder::default();
            encoder.bare_answer(head);
            encoder.ladder(ladder.words.iter().map(String::as_str));
            let one = encoder.word_bytes();
            encoder.ladder(ladder.words.iter().map(String::as_str));
            encoder.answer(head, one);
            encoder.answer(head, one);
            let level = Level { steps: random.u32(..300), words: ladder.words.clone() };
            encoder.level(level.steps, &Vec::from_iter(level.words.iter().map(String::as_str)));
            encoder.answer(head, encoder.word_bytes());

            let answer = |ladders, levels, continues| Answer {
                levels,
                cost,
                index,
                outcome: 1,
                length,
                ladder_count,
                ladders,
                truncated,
                continues,
            };
            let answers = vec![
                answer(vec![], vec![], false),
                answer(vec![ladder.clone()], vec![], true),
                answer(vec![ladder], vec![], false),
                answer(vec![], vec![level], false),
            ];
            let response = |answers, last| SolveResponse {
                batch_id: "b".into(),
                dictionary_id: "d".into(),
                answers,
                last,
            };
            let (mut message, mut written) = (RawAnswers::default(), Vec::new());
            let header = response(Vec::new(), false).encode_to_vec().into();
            message.push(EncodedAnswers { header, bytes: encoder.answers, is_last: last });
            let size = message.bytes();
            message.write_to(&mut written);
            assert_eq!((written.len(), written), (size, response(answers, last).encode_to_vec()));
        }
    }
}
