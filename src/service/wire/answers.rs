//! Writes a `SolveResponse` straight from a dictionary's words.

use bytes::{BufMut, Bytes};
use prost::length_delimiter_len;
use tonic::codec::EncodeBuf;

use super::Write;
use crate::proto::Outcome;

const fn number_key(field: u8) -> u8 {
    field << 3
}

const fn bytes_key(field: u8) -> u8 {
    field << 3 | 2
}

const ANSWER: u8 = bytes_key(3);
const LAST: [u8; 2] = [number_key(4), 1];
const LADDER: u8 = bytes_key(5);
const WORD: u8 = bytes_key(1);

/// Some of a batch's answers, encoded as that field of a `SolveResponse`.
pub struct Piece {
    /// The encoded fields that every response to the batch starts with.
    pub header: Bytes,
    pub answers: Vec<u8>,
    /// Ends its batch.
    pub is_last: bool,
}

/// An encoded `SolveResponse`: consecutive pieces of one batch.
#[derive(Default)]
pub struct RawAnswers {
    pieces: Vec<Piece>,
    bytes: usize,
}

impl RawAnswers {
    pub fn push(&mut self, piece: Piece) {
        if self.pieces.is_empty() {
            self.bytes = piece.header.len();
        }
        self.bytes += piece.answers.len() + if piece.is_last { LAST.len() } else { 0 };
        self.pieces.push(piece);
    }

    /// The encoded size, or 0 with no piece.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Write for RawAnswers {
    fn write(self, target: &mut EncodeBuf<'_>) {
        target.reserve(self.bytes);
        target.put_slice(self.pieces.first().map_or(&[], |piece| &piece.header));
        for piece in &self.pieces {
            target.put_slice(&piece.answers);
            target.put_slice(if piece.is_last { &LAST } else { &[] });
        }
    }
}

/// The fields of an `Answer` but for its ladders.
#[derive(Clone, Copy, Default)]
pub struct AnswerHead {
    pub index: u32,
    pub outcome: Outcome,
    pub length: u32,
    pub ladder_count: u64,
    pub truncated: bool,
}

/// Encodes answers, one after another.
#[derive(Default)]
pub struct PieceWriter {
    answers: Vec<u8>,
    /// The ladders of the answer to come.
    ladders: Vec<u8>,
}

impl PieceWriter {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { answers: Vec::with_capacity(bytes), ladders: Vec::new() }
    }

    pub fn answer_bytes(&self) -> usize {
        self.answers.len()
    }

    pub fn ladder_bytes(&self) -> usize {
        self.ladders.len()
    }

    pub fn take_answers(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.answers)
    }

    /// Adds a ladder to the answer to come.
    #[inline]
    pub fn ladder<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        delimited(&mut self.ladders, LADDER, |ladder| {
            words.for_each(|word| {
                ladder.push(WORD);
                varint(ladder, word.len() as u64);
                ladder.extend_from_slice(word.as_bytes());
            });
        });
    }

    /// Adds an answer that has no ladder.
    #[inline]
    pub fn bare_answer(&mut self, head: AnswerHead) {
        delimited(&mut self.answers, ANSWER, |answer| head.write_numbers(answer));
    }

    /// Adds an answer with the first `ladder_bytes` of the ladders. It continues if some are left.
    #[inline]
    pub fn answer(&mut self, head: AnswerHead, ladder_bytes: usize) {
        let continues = ladder_bytes < self.ladders.len();
        let numbers =
            [head.index.into(), head.outcome as u64, head.length.into(), head.ladder_count];
        let fields = numbers.into_iter().chain([head.truncated.into(), continues.into()]);
        let size: usize =
            fields.filter(|&n| n != 0).map(|n| 1 + prost::encoding::encoded_len_varint(n)).sum();
        self.answers.push(ANSWER);
        varint(&mut self.answers, (size + ladder_bytes) as u64);
        head.write_numbers(&mut self.answers);
        self.answers.extend_from_slice(&self.ladders[..ladder_bytes]);
        self.ladders.drain(..ladder_bytes);
        number(&mut self.answers, 6, head.truncated.into());
        number(&mut self.answers, 7, continues.into());
    }
}

impl AnswerHead {
    #[inline]
    fn write_numbers(self, out: &mut Vec<u8>) {
        number(out, 1, self.index.into());
        number(out, 2, self.outcome as u64);
        number(out, 3, self.length.into());
        number(out, 4, self.ladder_count);
    }
}

/// Leaves out a zero, as proto3 does.
#[inline]
fn number(out: &mut Vec<u8>, field: u8, value: u64) {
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
fn varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Writes a field whose size is known only afterwards, and is most often one byte.
#[inline]
fn delimited(out: &mut Vec<u8>, key: u8, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend_from_slice(&[key, 0]);
    let start = out.len();
    write(out);
    let size = out.len() - start;
    if length_delimiter_len(size) == 1 {
        out[start - 1] = size as u8;
    } else {
        let mut delimiter = Vec::new();
        varint(&mut delimiter, size as u64);
        out.splice(start - 1..start, delimiter);
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::proto::{Answer, Ladder, SolveResponse};

    #[test]
    fn writes_the_bytes_that_prost_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut number = || random.u64(..).unbounded_shr(random.u32(0..=64));
            let (index, length, ladder_count) = (number() as u32, number() as u32, number());
            let head = AnswerHead {
                index,
                outcome: Outcome::Found,
                length,
                ladder_count,
                truncated: random.bool(),
            };
            let words =
                (0..random.usize(1..40)).map(|_| "𝄞".repeat(random.usize(1..=64))).collect();
            let ladder = Ladder { words };

            let mut writer = PieceWriter::default();
            writer.bare_answer(head);
            writer.ladder(ladder.words.iter().map(String::as_str));
            let one = writer.ladder_bytes();
            writer.ladder(ladder.words.iter().map(String::as_str));
            writer.answer(head, one);
            writer.answer(head, one);

            let bare = Answer { index, outcome: 1, length, ladder_count, ..Answer::default() };
            let last = Answer { ladders: vec![ladder], truncated: head.truncated, ..bare.clone() };
            let answers = vec![bare, Answer { continues: true, ..last.clone() }, last];
            assert_eq!(
                writer.take_answers(),
                SolveResponse { answers, ..Default::default() }.encode_to_vec()
            );
        }
    }
}
