//! JSON Lines and CSV, from the same columns.

use super::buffer::{is_plain, put_number};
use crate::engine::columns::Field;
use crate::{cli::console::printable, files::needs_formula_guard};

pub struct Records {
    pub(super) out: Vec<u8>,
    is_json: bool,
    /// What comes before each column's value.
    prefixes: Vec<String>,
}

impl Records {
    pub fn jsonl(columns: &[&str]) -> Self {
        let prefix = |(at, name)| format!("{}\"{name}\":", if at == 0 { '{' } else { ',' });
        let prefixes = columns.iter().enumerate().map(prefix).collect();
        Self { out: Vec::new(), is_json: true, prefixes }
    }

    pub fn csv(columns: &[&str]) -> Self {
        let prefixes = (0..columns.len()).map(|at| if at == 0 { "" } else { "," }.into()).collect();
        Self { out: (columns.join(",") + "\n").into_bytes(), is_json: false, prefixes }
    }

    pub fn is_json(&self) -> bool {
        self.is_json
    }

    /// One field for each column.
    pub fn write(&mut self, fields: &[Field<'_>]) {
        debug_assert_eq!(fields.len(), self.prefixes.len());
        self.put_fields(fields);
        self.out.extend_from_slice(if self.is_json { b"}\n" } else { b"\n" });
    }

    /// Starts a JSON record whose last column is an array that comes in pieces.
    pub fn open_array(&mut self, fields: &[Field<'_>]) {
        self.put_fields(fields);
        self.out.extend_from_slice(self.prefixes[fields.len()].as_bytes());
        self.out.push(b'[');
    }

    pub fn extend_array(&mut self, is_first: bool, field: Field<'_>) {
        if !is_first {
            self.out.push(b',');
        }
        put_json(&mut self.out, field);
    }

    pub fn close_array(&mut self) {
        self.out.extend_from_slice(b"]}\n");
    }

    fn put_fields(&mut self, fields: &[Field<'_>]) {
        for (prefix, &field) in self.prefixes.iter().zip(fields) {
            self.out.extend_from_slice(prefix.as_bytes());
            if self.is_json {
                put_json(&mut self.out, field)
            } else {
                put_csv(&mut self.out, field)
            }
        }
    }
}

fn put_json(out: &mut Vec<u8>, field: Field<'_>) {
    const IN_MEMORY: &str = "text can always be written to memory";
    match field {
        Field::Text(text) => serde_json::to_writer(out, text).expect(IN_MEMORY),
        Field::Words(words) => serde_json::to_writer(out, words).expect(IN_MEMORY),
        Field::WordLists(lists) => serde_json::to_writer(out, lists).expect(IN_MEMORY),
        Field::Missing => out.extend_from_slice(b"null"),
        Field::Number(_) | Field::Flag(_) => put_csv(out, field),
    }
}

fn put_csv(out: &mut Vec<u8>, field: Field<'_>) {
    match field {
        Field::Text(text) if is_plain(text) => out.extend_from_slice(text.as_bytes()),
        Field::Text(text) => put_cell(out, text),
        Field::Words(words) => put_cell(out, &words.join(" ")),
        Field::WordLists(lists) => {
            put_cell(
                out,
                &lists.iter().map(|words| words.join(" ")).collect::<Vec<_>>().join(" | "),
            );
        }
        Field::Number(number) => put_number(out, number),
        Field::Flag(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
        Field::Missing => {}
    }
}

fn put_cell(out: &mut Vec<u8>, text: &str) {
    let text = printable(text.trim());
    let guard = if needs_formula_guard(&text) { "'" } else { "" };
    // Many spreadsheets part cells at semicolons as well.
    if text.contains([',', ';', '"']) {
        out.extend_from_slice(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(guard.as_bytes());
        out.extend_from_slice(text.as_bytes());
    }
}
