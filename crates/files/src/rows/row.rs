//! One query or attempt, and how it is made from cells that have no headings.

use std::borrow::Cow;
use std::mem;

use rungs_core::dictionary::{Folding, tidy, words_of_reply};
use serde_json::Value;

use super::headings::column_options;
use crate::input::{
    CLUE_HEADINGS, Cell, Cells, find_heading, is_number, json_elements, json_word, on_one_line,
    split_object,
};
use crate::message::{Message, ReadError, option};

/// What a file's rows are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum RowKind {
    /// Pairs of words.
    #[default]
    Queries,
    /// Ladders, with or without their puzzles' ends.
    Attempts,
}

/// How to read rows.
#[derive(Clone, Default)]
pub struct RowOptions {
    /// What the rows are.
    pub kind: RowKind,
    /// Tried before the usual ones.
    pub delimiter: Option<u8>,
    /// A row that reads like a header is a row all the same.
    pub no_header: bool,
    /// The heading, key or dotted path of the begin word, if it is not a known one.
    pub begin_column: Option<String>,
    /// The same for the end word.
    pub end_column: Option<String>,
    /// The same for an attempt's ladder.
    pub words_column: Option<String>,
    /// The begin word of every query, or of each attempt that does not name its own.
    pub begin: Option<String>,
    /// The same for the end word.
    pub end: Option<String>,
    /// Gives each row its `word_list`. Without this, a note says that such lists are not used.
    pub word_lists: bool,
    /// Gives each query, as its `words`, any ladder that its author wrote beside the pair.
    pub own_ladders: bool,
    /// Gives each row its `others`.
    pub keep_columns: bool,
    /// Reads a schedule to mend. An empty date is then a row, where other readers pass over it. So
    /// is each line of text that gives a word's clue: its `begin` is that word, its `end` is empty,
    /// and its one other cell is the clue.
    pub kept_schedule: bool,
    /// Applied to every word.
    pub fold: Folding,
}

impl RowOptions {
    /// The defaults for rows of this kind.
    pub fn new(kind: RowKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Whether rows are puzzles whose par may be stated, and not bare queries.
    pub(super) fn reads_steps(&self) -> bool {
        self.kind == RowKind::Attempts || self.own_ladders
    }

    /// Whether a row is a query's one word, as the other is given.
    pub(super) fn has_fixed_end(&self) -> bool {
        self.kind == RowKind::Queries && (self.begin.is_some() || self.end.is_some())
    }
}

/// A query or an attempt. Its words are folded, but are otherwise as they were written, so they
/// may not be valid.
#[derive(Debug, Default)]
pub struct Row<'a> {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// For an attempt that names none, the options' word or else its ladder's first.
    pub begin: Cow<'a, str>,
    /// For an attempt that names none, the options' word or else its ladder's last.
    pub end: Cow<'a, str>,
    /// An attempt's ladder, which is empty if no move was made. A query has the ladder that its
    /// pair was taken from, or its author's answer, if any.
    pub words: Vec<Cow<'a, str>>,
    /// The par that it gives itself, as in a column `steps`. Only attempts have one, and queries
    /// whose own ladders are asked for.
    pub stated_steps: Option<u32>,
    /// A query's own dictionary, if the options ask for it.
    pub word_list: Option<Vec<Cow<'a, str>>>,
    /// Its other columns in the file's order, if the options ask for them. One with no heading
    /// is `column_N`, from 1. Rows of JSON may differ in which they have.
    pub others: Vec<(Cow<'a, str>, Cell<'a>)>,
    /// The cell that `words` came from, where each word may have its clue beside it.
    pub ladder_cell: &'a str,
    /// Whether it is a schedule's date that has no puzzle, and so no ends.
    pub is_empty_date: bool,
}

/// One of a row's other columns, copied so that it outlives the row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherCell {
    /// The column's heading or key.
    pub heading: String,
    /// Text, or JSON as it was written.
    pub value: String,
    /// Whether `value` is JSON other than a string.
    pub is_json: bool,
}

impl OtherCell {
    /// Copies a cell and its heading.
    pub fn new(heading: &str, cell: Cell<'_>) -> Self {
        let (Cell::Text(value) | Cell::Json(value)) = cell;
        Self {
            heading: heading.into(),
            value: value.into(),
            is_json: matches!(cell, Cell::Json(_)),
        }
    }

    /// The value, as text or as JSON.
    pub fn cell(&self) -> Cell<'_> {
        if self.is_json { Cell::Json(&self.value) } else { Cell::Text(&self.value) }
    }

    /// Whether it has this heading, in any letter case.
    pub fn is_headed(&self, heading: &str) -> bool {
        self.heading.trim().eq_ignore_ascii_case(heading)
    }
}

/// What happens next in a file of rows.
pub enum Event<'a> {
    /// A row was read.
    Row(Row<'a>),
    /// A row cannot be read. Those after it still are.
    Bad {
        /// The line that it starts on, from 1.
        line: u64,
        /// What is wrong with it.
        fault: ReadError,
    },
    /// A decision about the file that its user should know of.
    Note(Message),
    /// Nothing more has arrived, so the next event may be long in coming.
    Drained {
        /// How much text has been read so far.
        bytes_read: u64,
    },
}

impl<'a> Event<'a> {
    pub(super) fn of(line: u64, row: Result<Row<'a>, ReadError>) -> Self {
        match row {
            Ok(row) => Self::Row(Row { line, ..row }),
            Err(fault) => Self::Bad { line, fault },
        }
    }
}

fn not_a_pair(fields: usize) -> ReadError {
    ReadError::new(message![
        format!("it has {fields} fields, not 2"),
        "; a header can name the `begin` and `end` columns, as can ",
        column_options()
    ])
}

fn not_one_word(fields: usize) -> ReadError {
    ReadError::new(message![
        format!("it has {fields} fields, but "),
        option("begin"),
        " and ",
        option("end"),
        " leave a row one word; a header can name its column"
    ])
}

pub fn numbered_heading(column: usize) -> Cow<'static, str> {
    format!("column_{}", column + 1).into()
}

/// A cell that should be one word. `what` names it in the error.
pub fn word_in<'a>(cell: Cell<'a>, what: &'static str) -> Result<Cow<'a, str>, ReadError> {
    match cell {
        Cell::Json(json) if json != "null" => json_word(json, what),
        _ => Ok(cell.text().trim().into()),
    }
}

impl<'a> Row<'a> {
    /// The other column with this heading, in any letter case or language.
    pub fn other(&self, heading: &str) -> Option<Cell<'a>> {
        let at = find_heading(self.others.iter().map(|(own, _)| &own[..]), &[heading])?;
        Some(self.others[at].1)
    }

    /// Copies of its other columns.
    pub fn other_cells(&self) -> Vec<OtherCell> {
        self.others.iter().map(|(heading, cell)| OtherCell::new(heading, *cell)).collect()
    }

    #[inline]
    pub(super) fn pair(begin: &'a str, end: &'a str) -> Self {
        Self { begin: begin.into(), end: end.into(), ..Self::default() }
    }

    pub(super) fn ladder(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self { words: words.into_iter().map(Cow::Borrowed).collect(), ..Self::default() }
    }

    /// Fills in the ends that the row does not give, and folds its words.
    pub fn complete(mut self, options: &'a RowOptions) -> Result<Self, ReadError> {
        if self.is_empty_date {
            return Ok(self);
        }
        if self.begin.is_empty() && self.end.is_empty() && !self.words.is_empty() {
            let has_no_ends = options.begin.is_none() && options.end.is_none();
            match options.kind {
                RowKind::Queries if !looks_like_ladder(&self.words) => {
                    return Err(ReadError::new("it has no pair, and no ladder to take one from"));
                }
                // A ladder written down the page would otherwise be a solved attempt on each line.
                RowKind::Attempts if has_no_ends && self.words.len() == 1 => {
                    return Err(ReadError::new(message![
                        "it has one word and no ends; write a ladder along one row, or give ",
                        option("end"),
                        " for one just begun"
                    ]));
                }
                _ => {}
            }
        }
        for (word, given, played, name) in [
            (&mut self.begin, &options.begin, self.words.first(), "begin"),
            (&mut self.end, &options.end, self.words.last(), "end"),
        ] {
            if word.is_empty() {
                let found = given.as_deref().map(Cow::from).or(played.cloned());
                *word = found.ok_or_else(|| ReadError::new(format!("it has no {name} word")))?;
            }
        }
        if options.fold.is_active() {
            let lists = self.words.iter_mut().chain(self.word_list.iter_mut().flatten());
            for word in lists.chain([&mut self.begin, &mut self.end]) {
                *word = options.fold.apply(mem::take(word));
            }
        }
        Ok(self)
    }

    pub(super) fn of_cells(cells: &'a Cells, options: &RowOptions) -> Result<Self, ReadError> {
        let is_ladder = |cell: &str| cell.contains(char::is_whitespace);
        let has_own_ladder =
            || matches!(cells.filled().collect::<Vec<_>>()[..], [_, _, last] if is_ladder(last));
        if options.kind == RowKind::Queries && !(options.own_ladders && has_own_ladder()) {
            return Self::query((0..cells.len()).map(|at| cells.cell(at)), options);
        }
        Ok(match cells.filled().collect::<Vec<_>>()[..] {
            [ladder] => Self::ladder(ladder_words(ladder)),
            [begin, end, ladder] if is_ladder(ladder) => {
                Self { words: Self::ladder(ladder_words(ladder)).words, ..Self::pair(begin, end) }
            }
            _ => Self::ladder(cells.filled()),
        })
    }

    /// A row that is written in one piece of text, with spaces or arrows between its words.
    pub(super) fn of_words(text: &'a str, options: &RowOptions) -> Result<Self, ReadError> {
        match options.kind {
            RowKind::Queries => Self::query(ladder_words(text).map(Cell::Text), options),
            RowKind::Attempts => Ok(Self::ladder(ladder_words(text))),
        }
    }

    /// `cold -> cord -> card`, or a line of our own text output:
    /// `cold -> warm  4 steps: cold cord card ward warm`.
    pub(super) fn of_arrows(
        line: &'a str,
        options: &RowOptions,
    ) -> Option<Result<Self, ReadError>> {
        let mut tokens = line.split_whitespace();
        let (begin, arrow, end) = (tokens.next()?, tokens.next()?, tokens.next()?);
        if !is_arrow(arrow) {
            return None;
        }
        Some(match tokens.clone().next() {
            Some(remark) if !is_arrow(remark) && options.has_fixed_end() => Err(not_one_word(2)),
            Some(remark) if !is_arrow(remark) => {
                // A puzzle's par comes next, as in `4 steps:`. A schedule has a date and a level first.
                let is_dated = is_iso_date(remark);
                let neighbours = tokens.clone().zip(tokens.clone().skip(1));
                let par = (neighbours.take(if is_dated { usize::MAX } else { 1 }))
                    .find(|(_, unit)| matches!(*unit, "step:" | "steps:" | "step," | "steps,"))
                    .map(|(steps, _)| steps);
                let stated_steps = par.filter(|_| options.reads_steps()).and_then(steps_in);
                let mut others = Vec::new();
                if options.keep_columns && is_dated {
                    others.push(("date".into(), Cell::Text(remark)));
                    others.extend(par.map(|steps| ("steps".into(), Cell::Text(steps))));
                }
                // After a `#`, it has its dictionary's id and its retired pairs.
                if !others.is_empty()
                    && let Some((_, record)) = line.split_once("  # ")
                {
                    let (id, retired) = record.split_once("retired ").unwrap_or((record, ""));
                    others.push(("dictionary_id".into(), Cell::Text(id.trim())));
                    others.push(("retired_pairs".into(), Cell::Text(retired.trim())));
                }
                let tokens = tokens.take_while(|&token| token != "#");
                let played = tokens.skip_while(|token| !token.ends_with(':')).skip(1);
                let words = Self::ladder(played).words;
                Ok(Self { words, stated_steps, others, ..Self::pair(begin, end) })
            }
            _ if begin.starts_with('#') => return None,
            _ => Self::of_words(line, options),
        })
    }

    /// A line of our own text output that gives a word's clue: `#   cold  Chilly`.
    pub(super) fn of_clue_line(line: &'a str) -> Option<Self> {
        let (word, clue) = line.strip_prefix("#   ")?.split_once("  ")?;
        Some(Self {
            others: vec![("clue".into(), Cell::Text(clue.trim()))],
            ..Self::pair(word, "")
        })
    }

    /// A line of our own text output for an empty date: `# 2027-01-05 Tue, no puzzle  # retired ...`.
    pub(super) fn of_empty_date_line(line: &'a str) -> Option<Self> {
        let (day, record) = line.strip_prefix("# ")?.split_once(", no puzzle")?;
        let date = day.split(' ').next().filter(|date| is_iso_date(date))?;
        let retired = record.split_once("# retired ").map_or("", |(_, marks)| marks);
        let others =
            vec![("date".into(), Cell::Text(date)), ("retired_pairs".into(), Cell::Text(retired))];
        Some(Self { others, is_empty_date: true, ..Self::default() })
    }

    fn query(
        cells: impl Iterator<Item = Cell<'a>>,
        options: &RowOptions,
    ) -> Result<Self, ReadError> {
        let filled: Vec<_> =
            cells.enumerate().filter(|(_, cell)| !cell.text().is_empty()).collect();
        let wanted = if options.has_fixed_end() { 1 } else { 2 };
        let (mut row, mut words) = (Self::default(), Vec::with_capacity(2));
        for &(column, cell) in &filled {
            let word = word_in(cell, "list of words")?;
            // A number beside the words is their id or their expected length.
            if filled.len() <= wanted || !is_number(&word) {
                words.push(word);
            } else if options.keep_columns {
                row.others.push((numbered_heading(column), cell));
            }
        }
        match (&mut words[..], wanted) {
            ([begin, end], 2) => (row.begin, row.end) = (mem::take(begin), mem::take(end)),
            ([end], 1) if options.begin.is_some() => row.end = mem::take(end),
            ([begin], _) if filled.len() == 1 || wanted == 1 => row.begin = mem::take(begin),
            (_, 1) => return Err(not_one_word(filled.len())),
            (ladder, _) if looks_like_ladder(ladder) => row.words = words,
            _ => return Err(not_a_pair(filled.len())),
        }
        Ok(row)
    }
}

/// For a reader that has no use for a schedule's empty dates.
pub const EMPTY_DATES: &str = "passed over each date that has no puzzle";

/// For a row that `Row::offer_ladder` turns down.
pub const NO_OWN_LADDER: &str =
    "a row has something other than a ladder where its answer would be, so rungs finds one";

impl<'a> Row<'a> {
    /// Takes some words as the author's answer, sound or not, unless they are plainly something
    /// else, such as a count of steps. Tells whether it did. No words at all mean no answer.
    pub fn offer_ladder(&mut self, words: Vec<Cow<'a, str>>) -> bool {
        let is_same = |word: &str, end: &str| tidy(word) == tidy(end);
        let is_ladder = match &words[..] {
            [] => true,
            [_] => false,
            [first, .., last] => {
                is_same(first, &self.begin) || is_same(last, &self.end) || looks_like_ladder(&words)
            }
        };
        if is_ladder {
            self.words = words;
        }
        is_ladder
    }

    /// Its other column `clues`: an array, or a cell as [`clues_in_one_cell`] writes it. With no
    /// such column, they are the clues beside its ladder's words.
    pub fn clues(&self) -> Result<Vec<String>, ReadError> {
        let clues = match self.other("clues").filter(|cell| !cell.text().is_empty()) {
            None => clues_of_ladder(self.ladder_cell),
            // A table's cell holds an array too, once `--keep-columns` has copied one into it.
            Some(cell) => match (serde_json::from_str::<Vec<Option<String>>>(cell.text()), cell) {
                (Ok(clues), _) => clues.into_iter().map(Option::unwrap_or_default).collect(),
                (Err(_), Cell::Text(text)) => printed_list(text).unwrap_or_else(|| clues_in(text)),
                (Err(_), Cell::Json(_)) => return Err(ReadError::not_text("list of clues")),
            },
        };
        Ok(clues.iter().map(|clue| on_one_line(clue)).collect())
    }
}

/// A clue for each word of a ladder of objects, or none at all if no word has one.
fn clues_of_ladder(json: &str) -> Vec<String> {
    let (mut keys, mut cells) = (Cells::default(), Cells::default());
    let clues = Vec::from_iter(json_elements(json).into_iter().flatten().map(|word| {
        let object = split_object(word, &mut keys, &mut cells).ok();
        let at = object.and_then(|()| find_heading(keys.iter(), &CLUE_HEADINGS));
        at.map_or("", |at| cells.get(at)).to_owned()
    }));
    if clues.iter().all(String::is_empty) { Vec::new() } else { clues }
}

/// Clues with `|` between them. Within a clue, `|` and `\` have a `\` before them.
pub fn clues_in_one_cell(clues: &[String]) -> String {
    let escaped = clues.iter().map(|clue| clue.replace('\\', r"\\").replace('|', r"\|"));
    Vec::from_iter(escaped).join("|")
}

/// Strings as Python or NumPy prints a list of them, which is how pandas writes one in a cell.
fn printed_list(cell: &str) -> Option<Vec<String>> {
    let mut letters = cell.trim().strip_prefix('[')?.strip_suffix(']')?.chars();
    let mut items = Vec::new();
    while let Some(quote) = letters.find(|&c| c != ',' && !c.is_whitespace()) {
        let mut item = matches!(quote, '\'' | '"').then(String::new)?;
        loop {
            match letters.next()? {
                '\\' => match letters.next()? {
                    mark @ ('x' | 'u') => {
                        let hex = String::from_iter(letters.by_ref().take(if mark == 'x' {
                            2
                        } else {
                            4
                        }));
                        item.push(char::from_u32(u32::from_str_radix(&hex, 16).ok()?)?);
                    }
                    letter => item.push(letter),
                },
                letter if letter == quote => break,
                letter => item.push(letter),
            }
        }
        items.push(item);
    }
    Some(items)
}

fn clues_in(cell: &str) -> Vec<String> {
    let (mut clues, mut clue, mut letters) = (Vec::new(), String::new(), cell.chars().peekable());
    loop {
        match letters.next() {
            Some('\\') => clue.push(letters.next_if(|c| matches!(c, '\\' | '|')).unwrap_or('\\')),
            Some('|') => clues.push(std::mem::take(&mut clue)),
            Some(letter) => clue.push(letter),
            None => break,
        }
    }
    clues.iter().chain([&clue]).map(|clue| clue.trim().to_owned()).collect()
}

/// pandas writes 4.0 in a column that has gaps, and a spreadsheet 1.5E+12 for a large count.
pub fn whole_number(text: &str) -> Option<u64> {
    let float = || text.trim().parse().ok().filter(|n: &f64| *n >= 0.0 && n.fract() == 0.0);
    text.trim().parse().ok().or_else(|| float().map(|number| number as u64))
}

pub fn steps_in(text: &str) -> Option<u32> {
    whole_number(text)?.try_into().ok()
}

fn is_iso_date(token: &str) -> bool {
    token.split('-').map(str::len).eq([4, 2, 2])
}

pub fn is_arrow(token: &str) -> bool {
    matches!(token, "->" | "→" | "=>")
}

/// Words with spaces, commas or arrows between them, or a list as pandas writes one in a cell.
pub fn ladder_words(text: &str) -> impl Iterator<Item = &str> {
    let listed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let listed = listed.filter(|inside| inside.is_empty() || inside.starts_with(['\'', '"']));
    let text = listed.unwrap_or(text);
    let commas = !text.contains(char::is_whitespace);
    let tokens = text.split(move |c: char| c.is_whitespace() || commas && matches!(c, ',' | ';'));
    let quotes: &[char] = if listed.is_some() { &['\'', '"'] } else { &[] };
    let words = tokens.map(move |token| token.trim_end_matches(',').trim_matches(quotes));
    words.filter(|word| !word.is_empty() && !is_arrow(word))
}

/// The words of a ladder or a word list. Text with an `<answer>` or a `\boxed{}` is a reply under
/// any heading, and so is a list of chat messages.
pub fn words_in(cell: Cell<'_>, is_reply: bool) -> Result<Vec<Cow<'_, str>>, ReadError> {
    match cell {
        // A table's cell holds JSON too, once `--keep-columns` has copied some into it.
        Cell::Text(text)
            if (text.starts_with("[{") || text.starts_with("[["))
                && json_elements(text).is_ok() =>
        {
            words_in(Cell::Json(text), is_reply)
        }
        Cell::Text(text) if is_reply || text.contains("<answer>") || text.contains(r"\boxed{") => {
            Ok(words_of_reply(text))
        }
        Cell::Json(json) if json != "null" => {
            // Strings with no escapes, as a long list's nearly always are, take one pass.
            if let Ok(words) = serde_json::from_str::<Vec<&str>>(json) {
                return Ok(words.into_iter().map(Cow::Borrowed).collect());
            }
            let word = |json| json_word(json, "list of words");
            let words = match json_elements(json) {
                Ok(elements) => elements.map(word).collect(),
                Err(_) => word(json).map(|numeral| vec![numeral]),
            };
            words.or_else(|fault| words_of_chat(json).ok_or(fault))
        }
        _ => Ok(ladder_words(cell.text()).map(Cow::Borrowed).collect()),
    }
}

/// The words of the reply in the last of some chat messages, or in a single message.
fn words_of_chat(json: &str) -> Option<Vec<Cow<'static, str>>> {
    let chat: Value = serde_json::from_str(json).ok()?;
    let message = chat.as_array().map_or(Some(&chat), |messages| messages.last())?;
    let reply = match message.get("content")? {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        // A message that only calls a tool has no content.
        Value::Null => String::new(),
        _ => return None,
    };
    Some(words_of_reply(&reply).into_iter().map(|word| word.into_owned().into()).collect())
}

/// Tells a ladder from a sentence, a list of words or a word's letters. Only most of its steps
/// need be moves, so that a ladder with a slip in it still counts.
pub fn looks_like_ladder(words: &[impl AsRef<str>]) -> bool {
    let words: Vec<_> = words.iter().map(|word| tidy(word.as_ref())).collect();
    let moves = words.windows(2).filter(|pair| one_edit_apart(&pair[0], &pair[1])).count();
    2 * moves >= words.len() && words.iter().any(|word| word.chars().count() > 1)
}

/// Whether one letter is changed, inserted or deleted.
pub fn one_edit_apart(a: &str, b: &str) -> bool {
    let (a, b): (Vec<_>, Vec<_>) = (a.chars().collect(), b.chars().collect());
    let prefix = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let tails = a[prefix..].iter().rev().zip(b[prefix..].iter().rev());
    prefix + tails.take_while(|(a, b)| a == b).count() + 1 == a.len().max(b.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clues_come_back_from_their_cell() {
        let clues = ["", "a|b", r"c\", r"\|", "=1", ""].map(String::from);
        assert_eq!(clues_in(&clues_in_one_cell(&clues)), clues);
        assert_eq!(clues_in(r"Either\or | Main point"), [r"Either\or", "Main point"]);
        let printed = printed_list(r#"['Icy, chilly' '', "It's" '\'a\' \\ "b"\xa0!']"#).unwrap();
        assert_eq!(printed, ["Icy, chilly", "", "It's", "'a' \\ \"b\"\u{a0}!"]);
        assert_eq!(printed_list("[Sigh]|[Yawn]"), None);
    }
}
