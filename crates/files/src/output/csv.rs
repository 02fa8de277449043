//! CSV, in which each ladder of a list has a row of its own, and no cell can be taken for a formula.

use rungs_core::dictionary::{printable, quoted};

use super::columns::{Column, Field, LADDER, LADDER_COUNT, LADDERS};
use super::{Encoder, MakeRecord, is_plain_byte, put_flag, put_number, put_word, rename_others};
use crate::{OtherCell, clues_in_one_cell, needs_formula_guard};

#[derive(Clone, Default)]
struct Csv {
    names: Vec<&'static str>,
    /// The headings of the first row's other cells, once the header has been written.
    other_headings: Option<Vec<String>>,
    /// The current row's other cells, which end each of its lines.
    other_cells: Vec<u8>,
    /// Names the first other cells that the header had no place for.
    note: Option<String>,
    has_left_out: bool,
}

pub fn encoder(columns: &[Column], _: MakeRecord<'_>) -> Box<dyn Encoder> {
    // The heading is `ladder` for path sets, but `ladders` for a range, which has no count.
    let is_path_set = |column: &Column| *column == LADDERS && columns.contains(&LADDER_COUNT);
    let names =
        columns.iter().map(|column| if is_path_set(column) { LADDER.name } else { column.name });
    Box::new(Csv { names: names.collect(), ..Csv::default() })
}

impl Encoder for Csv {
    fn row(&mut self, out: &mut Vec<u8>, fields: &[Field<'_>], others: &mut [OtherCell]) {
        if !others.is_empty() || self.other_headings.as_ref().is_none_or(|all| !all.is_empty()) {
            self.take_others(out, others);
        }
        match *fields {
            [ref first @ .., Field::Ladders { lines, .. }] if !lines.is_empty() => {
                for ladder in lines.lines() {
                    put_fields(out, first);
                    put_field(out, Field::SpacedWords(ladder));
                    self.end_line(out);
                }
            }
            _ => {
                put_fields(out, fields);
                out.pop();
                self.end_line(out);
            }
        }
    }

    fn fork(&self) -> Option<Box<dyn Encoder>> {
        // The first row completes the header.
        self.other_headings.is_some().then(|| Box::new(self.clone()) as _)
    }

    fn finish(&mut self, out: &mut Vec<u8>) {
        self.take_others(out, &mut []);
    }

    fn take_note(&mut self) -> Option<String> {
        self.note.take()
    }
}

impl Csv {
    #[inline]
    fn end_line(&self, out: &mut Vec<u8>) {
        if !self.other_cells.is_empty() {
            out.extend_from_slice(&self.other_cells);
        }
        out.push(b'\n');
    }

    /// Encodes a row's other cells. The first row's also complete the header.
    fn take_others(&mut self, out: &mut Vec<u8>, cells: &mut [OtherCell]) {
        rename_others(cells, &self.names);
        let headings = self.other_headings.get_or_insert_with(|| {
            out.extend_from_slice(self.names.join(",").as_bytes());
            for cell in &*cells {
                out.push(b',');
                put_copied(out, &cell.heading);
            }
            out.push(b'\n');
            cells.iter().map(|cell| cell.heading.clone()).collect()
        });
        self.other_cells.clear();
        let mut copied = 0;
        for (at, heading) in headings.iter().enumerate() {
            self.other_cells.push(b',');
            let is_it = |cell: &&OtherCell| cell.heading == *heading;
            let Some(cell) = cells.get(at).filter(is_it).or_else(|| cells.iter().find(is_it))
            else {
                continue;
            };
            copied += 1;
            if !(cell.is_json && cell.value == "null") {
                put_copied(&mut self.other_cells, &cell.value);
            }
        }
        if copied < cells.len() && !std::mem::replace(&mut self.has_left_out, true) {
            let new = cells.iter().filter(|cell| !headings.contains(&cell.heading));
            let new = Vec::from_iter(new.map(|cell| quoted(&cell.heading))).join(", ");
            self.note = Some(format!(
                "left out {new}, and any other column that the first row lacks; --format jsonl keeps all"
            ));
        }
    }
}

/// Each with a comma after it.
#[inline(always)]
fn put_fields(out: &mut Vec<u8>, fields: &[Field<'_>]) {
    for &field in fields {
        put_field(out, field);
        out.push(b',');
    }
}

#[inline(always)]
fn put_field(out: &mut Vec<u8>, field: Field<'_>) {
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
        put_escaped(out, field);
    }
}

#[inline(never)]
fn put_escaped(out: &mut Vec<u8>, field: Field<'_>) {
    match field {
        Field::Text(text) | Field::SpacedWords(text) => put_text(out, text),
        Field::Words(words) => put_text(out, &words.join(" ")),
        Field::Ladders { lines, .. } | Field::Levels(lines) => {
            put_text(out, &Vec::from_iter(lines.lines()).join(" | "))
        }
        Field::Clues(clues) => put_text(out, &clues_in_one_cell(clues)),
        Field::Number(_) | Field::Flag(_) | Field::Missing => {}
    }
}

/// A word, which stays on one line and is never taken for a formula.
fn put_text(out: &mut Vec<u8>, text: &str) {
    let text = printable(text.trim());
    put_quoted(out, &text, needs_formula_guard(&text));
}

/// A copied cell, which keeps its line breaks, and stays a number if it is one.
fn put_copied(out: &mut Vec<u8>, text: &str) {
    let text = text.trim().lines().map(printable).collect::<Vec<_>>().join("\n");
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    put_quoted(out, &text, needs_formula_guard(&text) && !is_number);
}

fn put_quoted(out: &mut Vec<u8>, text: &str, is_guarded: bool) {
    let guard = if is_guarded { "'" } else { "" };
    // Many spreadsheets part cells at semicolons as well.
    if text.contains([',', ';', '"', '\n']) {
        out.extend_from_slice(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(guard.as_bytes());
        out.extend_from_slice(text.as_bytes());
    }
}
