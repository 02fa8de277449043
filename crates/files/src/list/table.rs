//! Word lists in rows: finds the header, the words and the numbers. A plain list has one column.

use std::ops::ControlFlow;

use rungs_core::dictionary::quoted;

use super::entries::{Action, Entries, Scale, check_rarity, guessed_counts, stray_actions};
use super::word_list::{ListOptions, WordColumn};
use crate::input::{
    Cells, DELIMITERS, Decimal, EARLY_ROWS, Lines, NO_DELIMITER, Notation, OPEN_QUOTE, Source,
    Text, check_entry_count, content_lines, find_heading, has_content, heading_name, is_letters,
    is_number,
};
use crate::message::{Cause, Message, ReadError, option, option_with};

const NEXT: ControlFlow<()> = ControlFlow::Continue(());

/// Rows that can be gone through more than once.
pub trait Table {
    /// Empty if there is no header.
    fn headings(&self) -> &[String];

    /// Visits each row that has something in it, with its line, until `visit` breaks.
    fn rows(
        &self,
        visit: impl FnMut(u64, &Cells) -> Result<ControlFlow<()>, ReadError>,
    ) -> Result<(), ReadError>;

    /// Whether each row is known to be one cell.
    fn is_one_column(&self) -> bool;

    /// Whether numbers were stored as such, so that `1.234` is surely a fraction.
    fn has_typed_numbers(&self) -> bool;
}

pub struct TextTable<'a> {
    text: &'a str,
    delimiter: u8,
    is_workbook: bool,
    headings: Vec<String>,
    /// Rows start below this line.
    header_line: u64,
}

impl<'a> TextTable<'a> {
    pub fn new(text: &'a str, source: &Source, options: &ListOptions) -> Result<Self, ReadError> {
        let is_workbook = source.is_workbook();
        let delimiter = options.delimiter.or(is_workbook.then_some(b'\t'));
        let delimiter = delimiter.unwrap_or_else(|| find_delimiter(text));
        let mut table = Self { text, delimiter, is_workbook, headings: Vec::new(), header_line: 0 };
        let (mut lines, mut early) = (Vec::new(), Vec::new());
        table.rows(|line, cells| {
            lines.push(line);
            early.push(cells.iter().map(String::from).collect());
            Ok(if early.len() < EARLY_ROWS { NEXT } else { ControlFlow::Break(()) })
        })?;
        if let Some(at) = find_header(&early, source.is_table(), options) {
            (table.header_line, table.headings) = (lines[at], early.swap_remove(at));
        }
        Ok(table)
    }

    pub fn is_parted_by_spaces(&self) -> bool {
        self.delimiter == b' '
    }
}

impl Table for TextTable<'_> {
    fn headings(&self) -> &[String] {
        &self.headings
    }

    fn rows(
        &self,
        mut visit: impl FnMut(u64, &Cells) -> Result<ControlFlow<()>, ReadError>,
    ) -> Result<(), ReadError> {
        let mut cells = Cells::new(self.delimiter);
        Lines::new(Text::of(self.text)).each(|line, below| {
            if !has_content(&line.text) {
                return Ok(NEXT);
            }
            if cells.split(&line.text).is_err() && !cells.split_across(&line.text, below, false)? {
                cells.split_ignoring_quotes(&line.text);
            }
            let is_row = line.number > self.header_line && cells.filled().next().is_some();
            if is_row { visit(line.number, &cells) } else { Ok(NEXT) }
        })
    }

    fn is_one_column(&self) -> bool {
        self.delimiter == NO_DELIMITER
    }

    fn has_typed_numbers(&self) -> bool {
        self.is_workbook
    }
}

/// The delimiter of a header, whose rows may leave out their empty cells, or else the first that
/// most rows have.
fn find_delimiter(text: &str) -> u8 {
    let of_header = content_lines(text).take(EARLY_ROWS).find_map(|line| {
        DELIMITERS.into_iter().filter(|&delimiter| delimiter != b' ').find(|&delimiter| {
            let mut cells = Cells::new(delimiter);
            cells.split(line).is_ok()
                && cells.iter().any(is_word_heading)
                && cells.iter().any(is_other_heading)
        })
    });
    if let Some(delimiter) = of_header {
        return delimiter;
    }
    let (mut rows, mut counts) = (0, [0; DELIMITERS.len()]);
    for line in content_lines(text) {
        rows += 1;
        for (count, delimiter) in counts.iter_mut().zip(DELIMITERS) {
            *count += usize::from(line.as_bytes().contains(&delimiter));
        }
    }
    let common = DELIMITERS.into_iter().zip(counts).find(|(_, count)| count * 2 > rows);
    common.map_or(NO_DELIMITER, |(delimiter, _)| delimiter)
}

pub fn read(table: &impl Table, options: &ListOptions) -> Result<Entries, ReadError> {
    let headings = table.headings();
    // Joined files repeat their header. Under a lone heading, `word` is just a word.
    let filled_headings = || headings.iter().map(String::as_str).filter(|cell| !cell.is_empty());
    let is_wide = filled_headings().count() > 1;
    let repeats_header = |cells: &Cells| is_wide && cells.filled().eq(filled_headings());

    let mut survey = Survey::new(headings);
    let words = if table.is_one_column() && options.column.is_none() {
        vec![0]
    } else {
        table.rows(|line, cells| {
            if !repeats_header(cells) {
                survey.observe(line, cells, options);
            }
            Ok(NEXT)
        })?;
        survey.word_columns(options.column.as_ref())?
    };

    let mut entries = Entries::default();
    let headed = find_heading(headings.iter().map(String::as_str), &["action"]);
    let actions = headed.or_else(|| {
        let holds_actions =
            |profile: &Profile| profile.changes > 0 && profile.actions * 2 >= profile.filled;
        let column = survey.select(holds_actions).into_iter().find(|at| !words.contains(at))?;
        entries.action_fault = Some(stray_actions(&format!("column {}", column + 1)));
        Some(column)
    });
    let actions = actions.filter(|column| !words.contains(column));
    let mut notes = Vec::new();
    let numbers = match find_numbers(table, &survey, &words, options, &mut notes) {
        // Numbers that are not used still show which rows are titles and totals.
        found if !options.uses_numbers() => found.unwrap_or(None),
        found => {
            let found = found?;
            entries.notes = notes;
            entries.scale = found.map_or(Scale::Absent, |(_, scale, _)| scale);
            found
        }
    };
    let (mut in_titles, mut sum, mut repeats) = (headings.is_empty(), 0.0, Vec::new());
    table.rows(|line, cells| {
        if repeats_header(cells) {
            repeats.push(line);
            return Ok(NEXT);
        }
        let written = numbers.map_or("", |(column, ..)| cells.get(column));
        let number = numbers.and_then(|(.., decimal)| decimal.parse(written));
        check_rarity(entries.scale, number, line, written)?;
        let asked = actions.map_or("", |column| cells.get(column));
        let action = Action::named(asked).unwrap_or_else(|| {
            if !asked.is_empty() && entries.action_fault.is_none() {
                let fault = format!(
                    "the action {} is not `add`, `hide`, `unhide` or `remove`",
                    quoted(asked)
                );
                entries.action_fault = Some(ReadError::new(fault).on_line(line));
            }
            Action::Add
        });
        // Text in place of the first numbers is a title, or a header of unknown words.
        in_titles &= number.is_none();
        for word in words.iter().map(|&column| cells.get(column)) {
            let is_total = word.eq_ignore_ascii_case("total") && number == Some(sum) && sum > 0.0;
            if word.trim().contains('\n') {
                return Err(ReadError::new(OPEN_QUOTE).on_line(line));
            } else if in_titles && !written.is_empty() || is_total {
                entries.skip(&cells.iter().collect::<Vec<_>>().join(" "));
            } else {
                entries.add_row(word, number, action, options);
                if actions.is_some() && !word.is_empty() {
                    entries.see_action(asked);
                }
            }
        }
        sum += number.unwrap_or(0.0);
        check_entry_count(entries.items.len())
    })?;
    if let Some(first) = repeats.first() {
        let more = if repeats.len() > 1 { ", and later ones" } else { "" };
        entries.notes.push(format!("dropped a repeated header, line {first}{more}").into());
    }
    Ok(entries)
}

/// The column that says how rare the words are, what its numbers mean, and how they are written.
fn find_numbers(
    table: &impl Table,
    survey: &Survey<'_>,
    word_columns: &[usize],
    options: &ListOptions,
    notes: &mut Vec<Message>,
) -> Result<Option<(usize, Scale, Decimal)>, ReadError> {
    let &[words] = word_columns else { return Ok(None) };
    let stated = Scale::stated(options);
    let Some((column, scale)) = survey.number_column(words, stated, notes)? else {
        notes.extend(
            stated.map(|_| message!["it has no column of numbers for ", option("numbers")]),
        );
        return Ok(None);
    };
    let notation = &survey.columns[column].notation;
    if let Some((line, text)) = &notation.conflict {
        let fault = " marks its decimals or thousands unlike the numbers above it";
        return Err(ReadError::new(quoted(text) + fault).on_line(*line));
    }
    match notation.doubt() {
        Some(_) if table.has_typed_numbers() => return Ok(Some((column, scale, Decimal::Point))),
        Some(text) => {
            notes.push(
                format!("took the mark in {} for thousands, not decimals", quoted(text)).into(),
            );
        }
        None => {}
    }
    Ok(Some((column, scale, notation.decimal())))
}

const COUNT_HEADINGS: [&str; 4] = ["count", "frequency", "freq", "score"];
const RARITY_HEADINGS: [&str; 4] = ["rank", "rarity", "level", "tier"];

pub fn is_word_heading(cell: &str) -> bool {
    matches!(&heading_name(cell)[..], "word" | "words")
}

/// Whether a cell is a heading that is known beside that of the words.
fn is_other_heading(cell: &str) -> bool {
    cell.split_whitespace().count() <= 3 && scale_of(cell) != Scale::Absent
        || matches!(&heading_name(cell)[..], "definition" | "action")
}

/// `Word count` and `freq_per_million` head numbers as well as `count` does.
fn scale_of(heading: &str) -> Scale {
    let mentions = |known: [&str; 4]| {
        let mut parts = heading.split(|c: char| !is_letters(c.encode_utf8(&mut [0; 4])));
        parts.any(|part| known.contains(&&heading_name(part)[..]))
    };
    if mentions(RARITY_HEADINGS) {
        Scale::Rarity
    } else if mentions(COUNT_HEADINGS) {
        Scale::Count
    } else {
        Scale::Absent
    }
}

/// The position of the header among a file's early rows.
fn find_header(early: &[Vec<String>], is_table: bool, options: &ListOptions) -> Option<usize> {
    (0..early.len()).find(|&at| {
        let row = &early[at];
        if let Some(WordColumn::Heading(heading)) = &options.column {
            return row.iter().any(|cell| cell.to_lowercase() == *heading);
        }
        let Some(column) = row.iter().position(|cell| is_word_heading(cell)) else { return false };
        let is_title = |row: &Vec<String>| !row.get(column).is_some_and(|cell| is_letters(cell));
        let is_counted_word = row.len() == 2 && row.iter().any(|cell| is_number(cell));
        row.iter().any(|cell| is_other_heading(cell))
            || is_table && early[..at].iter().all(is_title) && !is_counted_word
    })
}

#[derive(Default)]
struct Profile {
    filled: usize,
    words: usize,
    numbers: usize,
    /// Cells that name an action, and those among them that do more than add.
    actions: usize,
    changes: usize,
    /// Cells whose number is one more than the number above.
    successors: usize,
    previous: Option<u64>,
    notation: Notation,
}

impl Profile {
    fn holds_numbers(&self) -> bool {
        self.numbers * 2 > self.filled
    }

    fn numbers_the_rows(&self) -> bool {
        self.numbers > 2 && self.successors + 1 == self.numbers
    }
}

/// What the rows below the header hold, column by column.
struct Survey<'a> {
    headings: &'a [String],
    columns: Vec<Profile>,
    rows: usize,
}

impl<'a> Survey<'a> {
    fn new(headings: &'a [String]) -> Self {
        Self { headings, columns: Vec::new(), rows: 0 }
    }

    fn observe(&mut self, line: u64, cells: &Cells, options: &ListOptions) {
        self.rows += 1;
        self.columns.resize_with(self.columns.len().max(cells.len()), Profile::default);
        for (profile, cell) in self.columns.iter_mut().zip(cells.iter()) {
            profile.filled += usize::from(!cell.is_empty());
            if profile.notation.observe(line, cell) {
                let number = cell.parse::<u64>().ok();
                let next = profile.previous.and_then(|previous| previous.checked_add(1));
                profile.numbers += 1;
                profile.successors += usize::from(number.is_some() && number == next);
                profile.previous = number;
            } else if is_letters(cell) || options.keep_symbols && is_one_token(cell) {
                profile.words += 1;
                let is_change = Action::is_change(cell);
                profile.actions += usize::from(is_change || Action::named(cell).is_some());
                profile.changes += usize::from(is_change);
            }
        }
    }

    fn word_columns(&self, choice: Option<&WordColumn>) -> Result<Vec<usize>, ReadError> {
        let missing = |name: String| ReadError::no_such_column("column", &name);
        match choice {
            Some(WordColumn::All) => Ok((0..self.columns.len()).collect()),
            Some(&WordColumn::Number(number)) if number <= self.columns.len() => {
                Ok(vec![number - 1])
            }
            Some(WordColumn::Number(number)) => Err(missing(format!("column {number}"))),
            Some(WordColumn::Heading(wanted)) => {
                let column =
                    self.headings.iter().position(|heading| heading.to_lowercase() == *wanted);
                column.map(|column| vec![column]).ok_or_else(|| missing(quoted(wanted)))
            }
            None => find_heading(self.headings.iter().map(String::as_str), &["word", "words"])
                .map_or_else(|| self.only_word_column(), |column| Ok(vec![column])),
        }
    }

    fn only_word_column(&self) -> Result<Vec<usize>, ReadError> {
        // A column needs several words, or a title's stray cell would count as one.
        let least = if self.rows > 2 { (self.rows / 10).max(2) } else { 1 };
        let mut found =
            self.select(|profile| profile.words * 2 > profile.filled && profile.words >= least);
        if found.is_empty() {
            found = self.select(|profile| profile.filled > 0 && !profile.holds_numbers());
        }
        if found.len() <= 1 {
            return Ok(found);
        }
        let message = message![
            list(&found),
            " could hold the words; put the heading `word` over the right one or, for a \
             dictionary's own list, give ",
            option("column"),
            " a heading, a number or `all`"
        ];
        Err(ReadError { message, cause: Cause::WhichColumn })
    }

    /// The column that says how rare the words in column `words` are, if any.
    fn number_column(
        &self,
        words: usize,
        stated: Option<Scale>,
        notes: &mut Vec<Message>,
    ) -> Result<Option<(usize, Scale)>, ReadError> {
        if self.rows == 0 {
            return Ok(None);
        }
        let mut numeric = self.select(Profile::holds_numbers);
        numeric.retain(|&column| column != words);
        // Under a heading, one bad cell of two must not lose the other's number.
        let half_numeric =
            self.select(|profile| profile.numbers > 0 && profile.numbers * 2 >= profile.filled);
        let heading = |column: usize| self.headings.get(column).map_or("", String::as_str);
        let headed = [Scale::Rarity, Scale::Count].into_iter().find_map(|scale| {
            let column = half_numeric
                .iter()
                .find(|&&column| column != words && scale_of(heading(column)) == scale)?;
            Some((*column, stated.unwrap_or(scale)))
        });
        if headed.is_some() {
            return Ok(headed);
        }
        if !self.headings.is_empty() && stated.is_none() {
            let unused = |&column: &usize| {
                column != words
                    && (numeric.contains(&column) || scale_of(heading(column)) != Scale::Absent)
            };
            if let Some(column) = (0..self.headings.len()).find(unused) {
                notes.push(message![
                    format!("took no rarities from {}", quoted(heading(column))),
                    "; that needs numbers headed `count` or `rank`, or ",
                    option("numbers")
                ]);
            }
            return Ok(None);
        }
        let (numbering, counts): (Vec<_>, Vec<_>) = numeric
            .into_iter()
            .partition(|&column| column < words && self.columns[column].numbers_the_rows());
        let (column, scale, note) = match (&counts[..], numbering.first()) {
            ([], None) => return Ok(None),
            ([], Some(&column)) => {
                let note = format!("took column {}, which numbers the rows, as ranks", column + 1);
                (column, Scale::Rarity, note.into())
            }
            (&[column], _) => {
                let which = format!("the numbers in column {}", column + 1);
                (column, Scale::Count, guessed_counts(&which))
            }
            _ => {
                return Err(ReadError::new(message![
                    list(&counts),
                    " hold numbers; add a header that names `word` and one `count` or `rank`, go \
                     by the order of the rows with ",
                    option("ranked"),
                    ", or give ",
                    option_with("numbers", "ignore")
                ]));
            }
        };
        notes.extend(stated.is_none().then_some(note));
        Ok(Some((column, stated.unwrap_or(scale))))
    }

    fn select(&self, wanted: impl Fn(&Profile) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&column| wanted(&self.columns[column])).collect()
    }
}

fn is_one_token(cell: &str) -> bool {
    !cell.is_empty() && !cell.contains(char::is_whitespace)
}

fn list(columns: &[usize]) -> String {
    let numbers: Vec<_> = columns.iter().take(6).map(|column| (column + 1).to_string()).collect();
    format!("columns {}{}", numbers.join(", "), if columns.len() > 6 { ", ..." } else { "" })
}
