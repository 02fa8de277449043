//! Results as rows of typed [`columns`], and an [`Encoder`] for each format.
//!
//! A new format is a file here with its encoder, and a line in [`FORMATS`].

pub mod arrow;
pub mod columns;
mod csv;
mod json;
mod parquet;

use foldhash::HashSet;

use self::columns::{Column, Field};
use crate::OtherCell;

/// A way to write rows.
pub struct RowFormat {
    /// The value of `--format`.
    pub name: &'static str,
    /// Whether a byte order mark may go before it, for spreadsheets.
    pub takes_bom: bool,
    /// Whether it must be all that its file holds, and is nothing to show at a terminal.
    pub is_binary: bool,
    pub encoder: fn(&[Column], MakeRecord<'_>) -> Box<dyn Encoder>,
}

/// Gives the record of how the rows are made, as JSON. Only a format that stores it asks, since
/// long exclusions take time to digest.
pub type MakeRecord<'a> = &'a dyn Fn() -> String;

pub const FORMATS: &[RowFormat] = &[
    RowFormat { name: "jsonl", takes_bom: false, is_binary: false, encoder: json::encoder },
    RowFormat { name: "csv", takes_bom: true, is_binary: false, encoder: csv::encoder },
    RowFormat { name: "parquet", takes_bom: false, is_binary: true, encoder: parquet::encoder },
];

/// Writes the rows of one result. The bytes do not depend on where a row's ladders were cut.
pub trait Encoder: Send {
    /// Takes a field for each column, and the input row's other cells, which go after those. A row
    /// whose ladders come in parts is given once for each part.
    fn row(&mut self, out: &mut Vec<u8>, fields: &[Field<'_>], others: &mut [OtherCell]);

    /// An encoder for some of the rows that follow, whose bytes can be put after this one's. While there
    /// is none, every row must come here.
    fn fork(&self) -> Option<Box<dyn Encoder>> {
        None
    }

    /// Completes the output, which may have had no row.
    fn finish(&mut self, _out: &mut Vec<u8>) {}

    /// Something that the format left out, for the user. Later notes only repeat the first.
    fn take_note(&mut self) -> Option<String> {
        None
    }

    /// Why the output would be wrong. What has been written since the last check must be dropped.
    fn fault(&self) -> Option<String> {
        None
    }
}

/// Puts `input_` before each heading that one of the output's own columns has.
fn rename_others(cells: &mut [OtherCell], own: &[&str]) {
    let given: HashSet<_> = cells.iter().map(|cell| cell.heading.clone()).collect();
    let mut used: HashSet<_> = own.iter().map(|&name| name.to_owned()).collect();
    for OtherCell { heading, .. } in cells {
        // A new name must not be one that a later column has by right.
        let mut is_renamed = false;
        while used.contains(heading) || is_renamed && given.contains(heading) {
            heading.insert_str(0, "input_");
            is_renamed = true;
        }
        used.insert(heading.clone());
    }
}

#[inline]
pub fn put_number(out: &mut Vec<u8>, number: u64) {
    // Most figures are this small, and a copy of unknown length is a call.
    match number {
        0..10 => out.push(b'0' + number as u8),
        10..100 => out.extend_from_slice(&[b'0' + number as u8 / 10, b'0' + number as u8 % 10]),
        _ => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}

/// Whether some text needs no escaping in any format, as most words do not.
pub fn is_plain(text: &str) -> bool {
    text.bytes().all(is_plain_byte)
}

/// With no branch, so that a loop over it can take many bytes at once.
#[inline(always)]
const fn is_plain_byte(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// Copies a word, and tells whether it is plain. If not, the caller must take it out again.
#[inline(always)]
#[expect(
    clippy::manual_inspect,
    reason = "`extend` knows the length of a `map`, and so checks for room once"
)]
fn put_word(out: &mut Vec<u8>, word: &str) -> bool {
    static IS_PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = is_plain_byte(byte as u8);
            byte += 1;
        }
        table
    };
    let mut is_plain = true;
    out.extend(word.bytes().map(|byte| {
        is_plain &= IS_PLAIN[usize::from(byte)];
        byte
    }));
    is_plain
}

fn put_flag(out: &mut Vec<u8>, flag: bool) {
    out.extend_from_slice(if flag { b"true" } else { b"false" });
}
