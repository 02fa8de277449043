//! The other columns of the input's rows, on their way to the output.

use std::mem;
use std::sync::mpsc;

use foldhash::HashSet;
use rungs_core::dictionary::quoted;
use rungs_files::{OtherCell, Row};

use super::cells::{put_csv_text, put_json_text};
use crate::cli::console;

/// One row's other columns.
pub struct KeptRow(pub Vec<OtherCell>);

impl KeptRow {
    pub fn of(row: &Row<'_>) -> Self {
        Self(row.other_cells())
    }
}

/// Writes each input row's other columns after the results for it.
pub struct KeptColumns {
    /// A row is sent here before it is sent to be answered, so it never has to be waited for.
    rows: mpsc::Receiver<KeptRow>,
    /// The output's own columns.
    taken: Vec<String>,
    /// In CSV, those of the first row.
    csv_headings: Option<Vec<String>>,
    has_dropped: bool,
    /// The index of the row in `written`.
    index: Option<u64>,
    written: Vec<u8>,
}

impl KeptColumns {
    pub fn new(rows: mpsc::Receiver<KeptRow>, taken: Vec<String>) -> Self {
        let (csv_headings, index, written) = (None, None, Vec::new());
        Self { rows, taken, csv_headings, has_dropped: false, index, written }
    }

    /// What ends each record of the current row.
    pub fn written(&self) -> &[u8] {
        &self.written
    }

    /// Moves on to the row with this index, which may have several records, or with none to the
    /// next row. At the first row of CSV, `out` holds just the header, which this completes.
    pub fn advance_to(&mut self, index: Option<u64>, is_json: bool, out: &mut Vec<u8>) {
        if mem::replace(&mut self.index, index) == index && index.is_some() {
            return;
        }
        let KeptRow(mut cells) = self.rows.try_recv().expect("each result has its row");
        self.rename(&mut cells);
        self.written.clear();
        if is_json { self.write_json(&cells) } else { self.write_csv(&cells, out) }
    }

    fn rename(&self, cells: &mut [OtherCell]) {
        let given: HashSet<_> = cells.iter().map(|cell| cell.heading.clone()).collect();
        let mut used: HashSet<_> = self.taken.iter().cloned().collect();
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

    fn write_json(&mut self, cells: &[OtherCell]) {
        for cell in cells {
            self.written.push(b',');
            put_json_text(&mut self.written, &cell.heading);
            self.written.push(b':');
            if cell.is_json {
                self.written.extend_from_slice(cell.value.as_bytes());
            } else {
                put_json_text(&mut self.written, &cell.value);
            }
        }
    }

    fn write_csv(&mut self, cells: &[OtherCell], header: &mut Vec<u8>) {
        let headings = self.csv_headings.get_or_insert_with(|| {
            header.pop();
            for cell in cells {
                header.push(b',');
                put_csv_text(header, &cell.heading);
            }
            header.push(b'\n');
            cells.iter().map(|cell| cell.heading.clone()).collect()
        });
        let mut copied = 0;
        for (at, heading) in headings.iter().enumerate() {
            self.written.push(b',');
            let is_it = |cell: &&OtherCell| cell.heading == *heading;
            let Some(cell) = cells.get(at).filter(is_it).or_else(|| cells.iter().find(is_it))
            else {
                continue;
            };
            copied += 1;
            if !(cell.is_json && cell.value == "null") {
                put_csv_text(&mut self.written, &cell.value);
            }
        }
        if copied < cells.len() && !mem::replace(&mut self.has_dropped, true) {
            let new = cells.iter().filter(|cell| !headings.contains(&cell.heading));
            let new: Vec<_> = new.map(|cell| quoted(&cell.heading)).collect();
            console::say(&format!(
                "left out {}, and any other column that the first row lacks; --format jsonl keeps all",
                new.join(", ")
            ));
        }
    }
}
