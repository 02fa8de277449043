//! A workbook's first sheet as text: a line for each row, with tabs between its cells.

use std::io::{self, Cursor, Read};

use calamine::{Data, DataRef, Reader, Sheet, SheetType, SheetVisible, Xlsx};
use flate2::bufread::DeflateDecoder;
use rungs_core::dictionary::quoted;

use super::source::Text;
use crate::message::ReadError;

/// A full sheet of a million short rows unpacks to about half of this.
const MAX_BYTES: usize = 256 << 20;
const LIMIT: &str = "256 MiB for a workbook, once unpacked";
/// Stands for a formula that was never worked out. An empty cell would let its row vanish.
const UNSAVED_FORMULA: &str = "=UNSAVED_FORMULA";

pub fn first_sheet(file: impl Read) -> Result<Text<'static>, ReadError> {
    let mut packed = Vec::new();
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut packed)?;
    if packed.len() > MAX_BYTES || unpacks_past(&packed, MAX_BYTES as u64) {
        return Err(ReadError::too_large(LIMIT));
    }
    let mut workbook = Xlsx::new(Cursor::new(packed)).map_err(unreadable)?;
    let is_shown = |sheet: &&Sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    };
    let mut sheets = workbook.sheets_metadata().iter().filter(is_shown);
    let name = sheets.next().ok_or_else(|| unreadable("it shows no sheet"))?.name.clone();
    let sheet_note = sheets.next().map(|_| format!("read only its first sheet, {}", quoted(&name)));
    // Cell by cell, since a whole range takes memory for every empty cell within it.
    let mut cells = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
    let (mut text, mut last) = (String::new(), (0, 0));
    let mut formula_note = None;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
        let (row, column) = cell.pos;
        let value = if cell.formula.is_some() && cell.value == DataRef::Empty {
            formula_note.get_or_insert_with(|| {
                format!(
                    "a formula with no saved value reads as {UNSAVED_FORMULA}, first in row {}; \
                     open the workbook in a spreadsheet and save it",
                    u64::from(row) + 1
                )
            });
            UNSAVED_FORMULA.into()
        } else {
            spell(cell.value.into())
        };
        if value.is_empty() {
            continue;
        }
        if (row, column) <= last && !text.is_empty() {
            return Err(unreadable("its cells are out of order"));
        }
        let line_ends = (row - last.0) as usize;
        let tabs = if line_ends > 0 { column } else { column - last.1 } as usize;
        if text.len() + line_ends + tabs + value.len() > MAX_BYTES {
            return Err(ReadError::too_large(LIMIT));
        }
        text.extend(["\n".repeat(line_ends), "\t".repeat(tabs), value]);
        last = (row, column);
    }
    let mut text = Text::new(Cursor::new(text), None);
    text.note = sheet_note
        .into_iter()
        .chain(formula_note)
        .reduce(|a, b| format!("{a}; {b}"))
        .map(Into::into);
    Ok(text)
}

fn unreadable(cause: impl std::fmt::Display) -> ReadError {
    ReadError::new(format!("it cannot be read as a workbook: {cause}"))
}

fn spell(value: Data) -> String {
    match value {
        Data::String(text) => {
            // Line numbers in messages are then the sheet's row numbers.
            let text = text.replace(['\t', '\n', '\r'], " ");
            if text.contains('"') { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
        }
        Data::DateTime(moment) if moment.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            match (hour, minute, second) {
                (0, 0, 0) => date,
                _ => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
            }
        }
        other => other.to_string(),
    }
}

/// calamine holds a workbook's strings in memory, with no limit. The sizes that an archive
/// states may be false, so this inflates whatever follows a member's header, and keeps none of it.
fn unpacks_past(archive: &[u8], limit: u64) -> bool {
    const HEADER_BYTES: usize = 30;
    let mut total = 0;
    let mut headers = archive.windows(HEADER_BYTES).enumerate();
    headers.any(|(at, header)| {
        if header.starts_with(b"PK\x03\x04") {
            let length = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
            let data = archive.get(at + HEADER_BYTES + length(26) + length(28)..);
            let mut member = DeflateDecoder::new(data.unwrap_or_default());
            // A member that is not deflated fails here, and is no larger than the archive.
            let _ = io::copy(&mut member.by_ref().take(limit + 1), &mut io::sink());
            total += member.total_out().max(member.total_in()).max(HEADER_BYTES as u64);
        }
        total > limit
    })
}
