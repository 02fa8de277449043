//! JSON Lines. Plain words are copied, and anything else is escaped.

use super::columns::{Column, Field};
use super::{Encoder, MakeRecord, put_flag, put_number, put_word, rename_others};
use crate::OtherCell;

#[derive(Clone)]
struct JsonLines {
    names: Vec<&'static str>,
    /// What comes before each column's value.
    prefixes: Vec<String>,
}

pub fn encoder(columns: &[Column], _: MakeRecord<'_>) -> Box<dyn Encoder> {
    let names = Vec::from_iter(columns.iter().map(|column| column.name));
    let prefix = |(at, name)| format!("{}\"{name}\":", if at == 0 { '{' } else { ',' });
    Box::new(JsonLines { prefixes: names.iter().enumerate().map(prefix).collect(), names })
}

impl Encoder for JsonLines {
    fn row(&mut self, out: &mut Vec<u8>, fields: &[Field<'_>], others: &mut [OtherCell]) {
        if let &[.., Field::Ladders { lines, resumes: true, .. }] = fields {
            out.push(b',');
            put_lists(out, lines);
        } else {
            for (prefix, &field) in self.prefixes.iter().zip(fields) {
                out.extend_from_slice(prefix.as_bytes());
                put_field(out, field);
            }
        }
        match fields.last() {
            Some(Field::Ladders { continues: true, .. }) => return,
            Some(Field::Ladders { .. }) => out.push(b']'),
            _ => {}
        }
        if !others.is_empty() {
            rename_others(others, &self.names);
        }
        for cell in others {
            out.push(b',');
            put_text(out, &cell.heading);
            out.push(b':');
            if cell.is_json {
                out.extend_from_slice(cell.value.as_bytes());
            } else {
                put_text(out, &cell.value);
            }
        }
        out.extend_from_slice(b"}\n");
    }

    fn fork(&self) -> Option<Box<dyn Encoder>> {
        Some(Box::new(self.clone()))
    }
}

/// Leaves the array of a row's ladders open, since more may follow.
#[inline(always)]
fn put_field(out: &mut Vec<u8>, field: Field<'_>) {
    match field {
        Field::Text(text) => put_string(out, text),
        Field::Words(words) | Field::Clues(words) => {
            put_words(out, words.iter().map(String::as_str))
        }
        Field::SpacedWords(words) => put_words(out, words.split_terminator(' ')),
        Field::Ladders { lines, .. } => {
            out.push(b'[');
            put_lists(out, lines);
        }
        Field::Levels(lines) => {
            out.push(b'[');
            put_lists(out, lines);
            out.push(b']');
        }
        Field::Number(number) => put_number(out, number),
        Field::Flag(flag) => put_flag(out, flag),
        Field::Missing => out.extend_from_slice(b"null"),
    }
}

fn put_text(out: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(out, text).expect("text can always be written to memory");
}

#[inline(always)]
fn put_string(out: &mut Vec<u8>, word: &str) {
    let start = out.len();
    out.push(b'"');
    if put_word(out, word) {
        return out.push(b'"');
    }
    out.truncate(start);
    put_text(out, word);
}

fn put_words<'w>(out: &mut Vec<u8>, words: impl Iterator<Item = &'w str>) {
    out.push(b'[');
    for (at, word) in words.enumerate() {
        out.extend((at > 0).then_some(b','));
        put_string(out, word);
    }
    out.push(b']');
}

/// An array for each line of spaced words, with commas between the arrays.
fn put_lists(out: &mut Vec<u8>, lines: &str) {
    /// A word and the marks after it are copied as one block of this size, and the rest is then
    /// overwritten.
    const BLOCK: usize = 16;
    let is_unescaped =
        |byte: u8| (byte >= b' ') & (byte != b'"') & (byte != b'\\') | (byte == b'\n');
    if !lines.bytes().fold(!lines.is_empty(), |all, byte| all & is_unescaped(byte)) {
        for (at, line) in lines.lines().enumerate() {
            out.extend((at > 0).then_some(b','));
            put_words(out, line.split(' '));
        }
        return;
    }
    out.extend_from_slice(b"[\"");
    let mut rest = lines.as_bytes();
    while let Some(length) = rest.iter().position(|&byte| byte <= b' ') {
        let end = out.len() + length;
        match rest.first_chunk::<BLOCK>().filter(|_| length <= BLOCK) {
            Some(block) => out.extend_from_slice(block),
            None => out.extend_from_slice(&rest[..length]),
        }
        out.truncate(end);
        match rest[length] {
            b' ' => out.extend_from_slice(b"\",\""),
            _ => out.extend_from_slice(b"\"],[\""),
        }
        rest = &rest[length + 1..];
    }
    out.truncate(out.len() - ",[\"".len());
}
