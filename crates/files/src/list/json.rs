//! Word lists in JSON: arrays of words or of rows, and maps from words.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

use foldhash::{HashMap, HashSet};
use rungs_core::dictionary::quoted;

use super::entries::{Action, Entries, Scale, check_rarity, guessed_counts, stray_actions};
use super::table::{self, Table, is_word_heading};
use super::word_list::{ListOptions, WordColumn};
use crate::input::{
    Cell, Cells, Decimal, Part, Text, check_entry_count, is_letters, is_spelt_out, json_text,
    json_too_large, json_word, read_document, split_array, split_object,
};
use crate::message::{Message, ReadError, option};

/// Objects with more distinct keys than this between them are not read as a table.
const MAX_KEYS: usize = 1000;
/// How many of an array's values settle whether it holds words as arrays of letters.
const EARLY_VALUES: usize = 1000;
/// A lone object with more keys than this is a map from words, even if one of them is `word`.
pub const MAX_ROW_KEYS: usize = 20;

/// JSON values as they were written, each with its line.
#[derive(Default)]
struct Values {
    json: Cells,
    lines: Vec<u32>,
}

impl Values {
    fn push(&mut self, line: u64, json: &str) {
        self.json.push(Cell::Text(json));
        self.lines.push(line as u32);
    }

    fn len(&self) -> usize {
        self.lines.len()
    }

    fn iter(&self, range: Range<usize>) -> impl Iterator<Item = (u64, &str)> + Clone {
        range.map(|at| (self.lines[at].into(), self.json.get(at)))
    }
}

#[derive(Default)]
pub struct Document {
    /// The elements of all arrays, and where each array's are.
    elements: Values,
    arrays: Vec<Range<usize>>,
    /// One for each array, unless the document is itself the array.
    array_keys: Cells,
    /// The outermost object's other members.
    members: Values,
    member_keys: Cells,
    /// The outermost objects. If there are several, they are the rows of a table.
    objects: Values,
}

impl Document {
    pub fn read(text: Text<'_>) -> Result<Self, ReadError> {
        let mut all = Self::default();
        read_document(text, |part| {
            match part {
                // An object too long for a row is kept as empty, and fails only if read as a row.
                Part::Object { line, json } => all.objects.push(line, json.unwrap_or_default()),
                Part::Drained { .. } => {}
                _ if all.objects.len() > 0 => {}
                Part::Array(key) => {
                    key.into_iter().for_each(|key| all.array_keys.push(Cell::Text(key)));
                    all.arrays.push(all.elements.len()..all.elements.len());
                }
                Part::Element { line, json } => {
                    all.elements.push(line, json);
                    all.arrays.last_mut().expect("an element is in an array").end += 1;
                }
                Part::Member { line, key, json } => {
                    all.member_keys.push(Cell::Text(key));
                    all.members.push(line, json);
                }
            }
            let held =
                all.elements.len() + all.arrays.len() + all.members.len() + all.objects.len();
            check_entry_count(held)
        })?;
        Ok(all)
    }

    pub fn entries(&self, options: &ListOptions) -> Result<Entries, ReadError> {
        if self.objects.len() > 1 || self.is_one_row() {
            return read_values(self.objects.iter(0..self.objects.len()), options);
        }
        if self.objects.len() == 0 {
            return read_values(self.elements_of(0), options);
        }
        let is_map = self.arrays.is_empty() || options.column.is_none() && self.maps_neighbours();
        match (is_map, self.arrays.is_empty()) {
            (false, _) => self.read_chosen_arrays(options),
            _ if options.ranked => {
                Err(wrong_shape(message!["an object, which has no order for ", option("ranked")]))
            }
            (true, true) => self.read_numbered_keys(options),
            (true, false) => Ok(self.read_neighbours(options)),
        }
    }

    /// Whether it is JSON Lines of one row, such as `{"word": "cold", "rarity": 5}`.
    fn is_one_row(&self) -> bool {
        let is_word = |(key, json)| {
            is_word_heading(key) && json_text(json).is_some_and(|word| is_letters(&word))
        };
        self.members.len() <= MAX_ROW_KEYS
            && self.member_keys.iter().zip(self.members.json.iter()).any(is_word)
    }

    fn elements_of(&self, array: usize) -> impl Iterator<Item = (u64, &str)> + Clone {
        self.elements.iter(self.arrays[array].clone())
    }

    fn listed_words(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.elements.json.iter().filter_map(json_text)
    }

    /// Whether most of what the arrays list are the object's own keys.
    fn maps_neighbours(&self) -> bool {
        if self.arrays.len() < 2 || self.members.len() > 0 {
            return false;
        }
        let keys: HashSet<_> = self.array_keys.iter().collect();
        self.listed_words().filter(|word| keys.contains(&**word)).count() * 2 > self.elements.len()
    }

    fn read_neighbours(&self, options: &ListOptions) -> Entries {
        let mut entries = Entries::default();
        entries.notes.push("took it as a map from each word to its neighbours".into());
        let mut seen = HashSet::default();
        for word in self.array_keys.iter().map(Into::into).chain(self.listed_words()) {
            if seen.insert(word.clone()) {
                entries.add(&word, None, options);
            }
        }
        entries
    }

    fn read_numbered_keys(&self, options: &ListOptions) -> Result<Entries, ReadError> {
        let mut entries = Entries::default();
        if options.uses_numbers() {
            entries.scale = Scale::stated(options).unwrap_or(Scale::Count);
        }
        let mut has_numbers = false;
        let values = self.members.iter(0..self.members.len());
        for (word, (line, json)) in self.member_keys.iter().zip(values) {
            if json.starts_with('{') {
                return Err(wrong_shape(format!("an object under {}", quoted(word))));
            }
            let number = json_text(json).and_then(|text| Decimal::Point.parse(&text));
            check_rarity(entries.scale, number, line, json)?;
            let change = json_text(json).filter(|text| Action::is_change(text));
            if change.is_some() {
                entries.action_fault.get_or_insert_with(|| stray_actions("the object"));
            }
            entries.see_action(&change.unwrap_or_default());
            has_numbers |= number.is_some();
            entries.add(word, number, options);
        }
        if has_numbers && options.uses_numbers() && options.numbers.is_none() {
            entries.notes.push(guessed_counts("the numbers"));
        }
        Ok(entries)
    }

    fn read_chosen_arrays(&self, options: &ListOptions) -> Result<Entries, ReadError> {
        let could_hold_words = |&array: &usize| {
            self.elements_of(array).any(|(_, json)| json.starts_with(['"', '{', '[']))
        };
        let mut found: Vec<_> = (0..self.arrays.len()).filter(could_hold_words).collect();
        let keys = |arrays: &[usize]| {
            arrays.iter().map(|&array| self.array_keys.get(array)).collect::<Cells>().examples()
        };
        let named = match &options.column {
            Some(WordColumn::Heading(key)) => self.array_keys.position(key),
            // Lists are often grouped by their words' length.
            Some(WordColumn::Number(key)) => self.array_keys.position(&key.to_string()),
            _ => None,
        };
        let mut within = options.clone();
        match (named, &options.column, found.len()) {
            (Some(array), ..) => (found, within.column) = (vec![array], None),
            (_, Some(WordColumn::All), 2..) => within.column = None,
            (.., 2..) => {
                return Err(ReadError::new(message![
                    format!("the arrays {} could hold the words", keys(&found)),
                    "; keep just one or, for a dictionary's own list, give ",
                    option("column"),
                    " a key or `all`"
                ]));
            }
            (.., 0) if self.elements.len() > 0 || self.members.len() > 0 => {
                let keys = self.array_keys.examples();
                return Err(wrong_shape(format!("arrays without words, under {keys}")));
            }
            _ => {}
        }
        let mut entries =
            read_values(found.iter().flat_map(|&array| self.elements_of(array)), &within)?;
        if named.is_none()
            && found.iter().any(|&array| Action::is_change(self.array_keys.get(array)))
        {
            entries.action_fault = Some(stray_actions("the object"));
        }
        if named.is_none() && found.len() == 1 && self.arrays.len() + self.members.len() > 1 {
            entries.notes.push(format!("took the words under {}", keys(&found)).into());
        }
        Ok(entries)
    }
}

fn wrong_shape(found: impl Into<Message>) -> ReadError {
    ReadError::new(message![
        "JSON must hold an array of words or of rows, or map each word to a number or to its \
         neighbours, but it holds ",
        found
    ])
}

/// Whether most of some values are arrays of a word's letters.
fn are_spelt_out<'a>(values: impl Iterator<Item = (u64, &'a str)>) -> bool {
    let (mut cells, mut all, mut spelt) = (Cells::default(), 0, 0);
    for (_, json) in values.take(EARLY_VALUES) {
        let is_array = json.starts_with('[') && split_array(json, &mut cells).is_ok();
        let is_text = |at| matches!(cells.cell(at), Cell::Text(_));
        spelt +=
            usize::from(is_array && (0..cells.len()).all(is_text) && is_spelt_out(cells.iter()));
        all += 1;
    }
    spelt > 0 && spelt * 2 >= all
}

/// Reads the elements of an array, which are all words or all rows.
fn read_values<'a>(
    values: impl Iterator<Item = (u64, &'a str)> + Clone,
    options: &ListOptions,
) -> Result<Entries, ReadError> {
    let mut entries = Entries::default();
    if options.column.is_none() && are_spelt_out(values.clone()) {
        for (line, json) in values.filter(|&(_, json)| json != "null") {
            let word = json_word(json, "word").map_err(|fault| fault.on_line(line))?;
            entries.add(&word, None, options);
        }
        return Ok(entries);
    }
    if values.clone().any(|(_, json)| json.starts_with(['{', '['])) {
        return table::read(&JsonTable::new(values)?, options);
    }
    for (_, json) in values {
        match json_text(json).filter(|_| json.starts_with('"')) {
            Some(word) => entries.add(&word, None, options),
            None => entries.skip(json),
        }
    }
    Ok(entries)
}

/// Objects, whose keys are the headings, or arrays, which have none.
struct JsonTable<I> {
    rows: I,
    headings: Vec<String>,
    columns: HashMap<String, usize>,
}

impl<'a, I: Iterator<Item = (u64, &'a str)> + Clone> JsonTable<I> {
    fn new(rows: I) -> Result<Self, ReadError> {
        let (mut headings, mut columns) = (Vec::new(), HashMap::default());
        let (mut keys, mut cells, mut opener) = (Cells::default(), Cells::default(), None);
        for (line, json) in rows.clone().filter(|&(_, json)| json != "null") {
            let first = *json.as_bytes().first().ok_or_else(|| json_too_large(line))?;
            if !b"[{".contains(&first) || *opener.get_or_insert(first) != first {
                let mixed =
                    format!("{} among values of another kind, on line {line}", quoted(json));
                return Err(wrong_shape(mixed));
            }
            if first == b'{' {
                split_object(json, &mut keys, &mut cells)?;
            }
            for key in keys.iter() {
                if !columns.contains_key(key) {
                    columns.insert(key.to_owned(), headings.len());
                    headings.push(key.trim().to_owned());
                }
            }
            if headings.len() > MAX_KEYS {
                return Err(wrong_shape(format!("rows with over {MAX_KEYS} different keys")));
            }
        }
        Ok(Self { rows, headings, columns })
    }
}

impl<'a, I: Iterator<Item = (u64, &'a str)> + Clone> Table for JsonTable<I> {
    fn headings(&self) -> &[String] {
        &self.headings
    }

    fn rows(
        &self,
        mut visit: impl FnMut(u64, &Cells) -> Result<ControlFlow<()>, ReadError>,
    ) -> Result<(), ReadError> {
        let (mut keys, mut values, mut row) =
            (Cells::default(), Cells::default(), Cells::default());
        let mut order = Vec::new();
        let words = self.headings.iter().position(|heading| is_word_heading(heading));
        for (line, json) in self.rows.clone().filter(|&(_, json)| json != "null") {
            order.clear();
            if json.starts_with('[') {
                split_array(json, &mut values)?;
                order.extend((0..values.len()).map(Some));
            } else {
                split_object(json, &mut keys, &mut values)?;
                order.resize(self.headings.len(), None);
                keys.iter().enumerate().for_each(|(at, key)| order[self.columns[key]] = Some(at));
            }
            row.clear();
            for (column, at) in order.iter().enumerate() {
                match at.map(|at| values.cell(at)) {
                    // JSON's `true` and `false` are not words.
                    None | Some(Cell::Json("true" | "false")) => row.push(Cell::Text("")),
                    Some(Cell::Json(json)) if words == Some(column) && json.starts_with('[') => {
                        let word = json_word(json, "word").map_err(|fault| fault.on_line(line))?;
                        row.push(Cell::Text(&word));
                    }
                    Some(cell) => row.push(cell),
                }
            }
            if visit(line, &row)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn is_one_column(&self) -> bool {
        false
    }

    fn has_typed_numbers(&self) -> bool {
        true
    }
}
