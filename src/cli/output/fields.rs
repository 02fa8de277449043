//! One field as JSON or as CSV. Plain words are copied, and anything else is escaped.

use rungs_core::engine::columns::Field;
use rungs_files::clues_in_one_cell;

use super::buffer::{is_plain_byte, put_number, put_word};
use super::cells::{put_csv_word, put_json_text};

const IN_MEMORY: &str = "text can always be written to memory";

#[inline(always)]
pub fn put_json(out: &mut Vec<u8>, field: Field<'_>) {
    match field {
        Field::Text(text) => put_json_word(out, text),
        Field::Words(words) | Field::Clues(words) => {
            put_json_words(out, words.iter().map(String::as_str))
        }
        Field::SpacedWords(words) => put_json_words(out, words.split_terminator(' ')),
        Field::WordLists(lists) => serde_json::to_writer(out, lists).expect(IN_MEMORY),
        Field::WordLines(lines) => {
            out.push(b'[');
            put_json_lists(out, lines);
            out.push(b']');
        }
        Field::Number(number) => put_number(out, number),
        Field::Flag(flag) => put_flag(out, flag),
        Field::Missing => out.extend_from_slice(b"null"),
    }
}

#[inline(always)]
fn put_json_word(out: &mut Vec<u8>, word: &str) {
    let start = out.len();
    out.push(b'"');
    if put_word(out, word) {
        return out.push(b'"');
    }
    out.truncate(start);
    put_json_text(out, word);
}

fn put_json_words<'w>(out: &mut Vec<u8>, words: impl Iterator<Item = &'w str>) {
    out.push(b'[');
    for (at, word) in words.enumerate() {
        out.extend((at > 0).then_some(b','));
        put_json_word(out, word);
    }
    out.push(b']');
}

/// An array for each line of spaced words, with commas between the arrays.
pub fn put_json_lists(out: &mut Vec<u8>, lines: &str) {
    /// A word and the marks after it are copied as one block of this size, and the rest is then
    /// overwritten.
    const BLOCK: usize = 16;
    let is_unescaped =
        |byte: u8| (byte >= b' ') & (byte != b'"') & (byte != b'\\') | (byte == b'\n');
    if !lines.bytes().fold(!lines.is_empty(), |all, byte| all & is_unescaped(byte)) {
        for (at, line) in lines.lines().enumerate() {
            out.extend((at > 0).then_some(b','));
            put_json_words(out, line.split(' '));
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

#[inline(always)]
pub fn put_csv(out: &mut Vec<u8>, field: Field<'_>) {
    let start = out.len();
    let is_plain = match field {
        Field::Number(number) => return put_number(out, number),
        Field::Flag(flag) => return put_flag(out, flag),
        Field::Missing => return,
        Field::Text(text) => put_word(out, text),
        Field::Words([first, rest @ ..]) => rest.iter().fold(put_word(out, first), |all, word| {
            out.push(b' ');
            all & put_word(out, word)
        }),
        Field::SpacedWords(words) => {
            out.extend_from_slice(words.as_bytes());
            words.bytes().fold(true, |all, byte| all & (is_plain_byte(byte) | (byte == b' ')))
        }
        _ => false,
    };
    if !is_plain {
        out.truncate(start);
        put_escaped_csv(out, field);
    }
}

#[inline(never)]
fn put_escaped_csv(out: &mut Vec<u8>, field: Field<'_>) {
    match field {
        Field::Text(text) | Field::SpacedWords(text) => put_csv_word(out, text),
        Field::Words(words) => put_csv_word(out, &words.join(" ")),
        Field::WordLists(lists) => {
            put_csv_word(
                out,
                &Vec::from_iter(lists.iter().map(|words| words.join(" "))).join(" | "),
            );
        }
        Field::WordLines(lines) => put_csv_word(out, &Vec::from_iter(lines.lines()).join(" | ")),
        Field::Clues(clues) => put_csv_word(out, &clues_in_one_cell(clues)),
        Field::Number(_) | Field::Flag(_) | Field::Missing => {}
    }
}

fn put_flag(out: &mut Vec<u8>, flag: bool) {
    out.extend_from_slice(if flag { b"true" } else { b"false" });
}
