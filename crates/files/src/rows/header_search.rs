//! Finds the header among a file's first lines, below any titles.

use rungs_core::dictionary::quoted;

use super::header::Header;
use super::headings::Role;
use super::ladder::one_edit_apart;
use super::line::{Form, LineParser};
use super::notes::Notes;
use super::options::{Kind, RowOptions};
use crate::error::Cause;
use crate::input::{EARLY_ROWS, Line, Lines, Step, has_content, is_letters, is_number};

/// Looks for a header among the early lines, but never waits on a pipe once it has a row to
/// answer. `is_table` says that one is expected.
pub fn find_header(
    options: &RowOptions,
    lines: &mut Lines<'_>,
    is_table: bool,
    notes: &mut Notes,
) -> Result<Option<Header>, Cause> {
    let named: Vec<_> = Role::all_named(options).collect();
    let mut parser = LineParser::new(options);
    let mut early: Vec<Line> = Vec::new();
    let (mut has_row, mut has_json, mut found) = (false, false, None);
    while early.len() < EARLY_ROWS {
        let mut line = Line::default();
        match lines.step(&mut line)? {
            Step::Drained if !has_row && found.is_none() => continue,
            Step::Drained | Step::End => break,
            Step::Line => {}
        }
        let header = parser.as_header(&line.text).filter(|header| {
            let has_ends = header.layout.has(Role::Begin) && header.layout.has(Role::End);
            !options.no_header
                && (found.is_none() || has_ends)
                && (!named.is_empty() || !is_among_rows(header, &early, is_table, options))
        });
        let form = parser.split(&line.text);
        has_json |= matches!(form, Ok(Form::Json));
        let row = form.and_then(|form| parser.row(form, &mut Notes::default()));
        has_row |= matches!(row, Ok(Some(_))) && (named.is_empty() || has_json);
        early.push(line);
        if let Some(header) = header {
            // `Solution` alone may be a title, above the true header.
            let may_be_title = header.layout.has(Role::Ladder)
                && (header.layout.width == 1 || options.kind == Kind::Queries);
            found = Some((early.len() - 1, header));
            if !may_be_title {
                break;
            }
        }
    }
    // `path,wash` is a query, and `id,solution` a header. Only the rows below tell them apart.
    let found = found.filter(|(at, header)| {
        let has_ladders =
            || early[at + 1..].iter().any(|row| header.finds_ladder(&row.text, options));
        options.kind == Kind::Attempts || !header.layout.has(Role::Ladder) || has_ladders()
    });
    if let Some((at, header)) = found {
        lines.put_back(early.split_off(at + 1));
        if early[..at].iter().any(|title| has_content(&title.text) || title.fault.is_some()) {
            notes.add(&format!("passed over what is above the header, line {}", early[at].number));
        }
        header.layout.report(options, notes);
        return Ok(Some(header));
    }
    // Rows would be read by position, which is not what was asked for.
    if !named.is_empty() && !has_json && early.iter().any(|line| has_content(&line.text)) {
        let is_absent = |name: &str| {
            !early.iter().any(|line| line.text.to_lowercase().contains(&name.to_lowercase()))
        };
        let (role, name) = named.iter().find(|(_, name)| is_absent(name)).unwrap_or(&named[0]);
        return Err(Cause::NoSuchColumn { flag: role.option(), name: quoted(name) });
    }
    lines.put_back(early);
    Ok(None)
}

/// Headings are words too: `source target` among queries is one more query.
fn is_among_rows(header: &Header, above: &[Line], is_table: bool, options: &RowOptions) -> bool {
    let mut parser = LineParser::new(options);
    let (kind, has_fixed_end) = (options.kind, options.has_fixed_end());
    let mut is_typical = |line: &str| {
        let Some(cells) = parser.cells_of(line) else { return false };
        let words: Vec<_> = cells.filled().filter(|c| !has_fixed_end || !is_number(c)).collect();
        words.iter().all(|word| word.len() < 256 && is_letters(word))
            && match kind {
                Kind::Queries if has_fixed_end => words.len() == 1,
                Kind::Queries => words.len() == 2 && cells.delimiter() == header.delimiter,
                Kind::Attempts => words.windows(2).any(|pair| one_edit_apart(pair[0], pair[1])),
            }
    };
    let below_rows = above.iter().any(|line| is_typical(&line.text));
    match kind {
        Kind::Queries if header.layout.has(Role::Ladder) => below_rows,
        // In a plain list, `start` is a word even on the first line.
        Kind::Queries => (below_rows || has_fixed_end && !is_table) && is_typical(header.text()),
        Kind::Attempts => below_rows || is_typical(header.text()),
    }
}
