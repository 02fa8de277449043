//! Tells the forms of word list apart, and joins files into tiers.

use foldhash::HashSet;
use serde_json::Value;

use super::{
    Cause, Column, ReadError, Report, Source,
    entries::{Entries, Item, Scale},
    lines::{Lines, content_lines},
    numbers::Decimal,
    table,
};
use crate::dictionary::{
    Entry,
    format::{self, FormatError},
    quoted,
};

/// What to do with capitalised entries that stand among lower-case ones.
#[derive(Clone, Copy, Default)]
pub enum Capitals {
    #[default]
    Keep,
    KeepAndTell,
    Skip,
}

#[derive(Clone, Default)]
pub struct ListOptions {
    pub delimiter: Option<u8>,
    pub column: Option<Column>,
    pub ranked: bool,
    pub keep_symbols: bool,
    pub capitals: Capitals,
    /// The rarities come from elsewhere, so a fault in the numbers is no fault.
    pub ignore_numbers: bool,
}

impl ListOptions {
    pub(super) fn uses_numbers(&self) -> bool {
        !self.ranked && !self.ignore_numbers
    }
}

/// Words in normal form, in the order read and with any repeats.
#[derive(Default)]
pub struct WordList {
    text: String,
    items: Vec<Item>,
}

impl WordList {
    /// One file gives its own rarities. Of several, each is a tier, from 0.
    pub fn read(
        sources: &[Source],
        options: &ListOptions,
    ) -> Result<(Self, Vec<Report>), ReadError> {
        let tiered = sources.len() > 1;
        let options = ListOptions { ignore_numbers: tiered, ..options.clone() };
        let (mut list, mut reports) = (Self::default(), Vec::new());
        for (tier, source) in (0..).zip(sources) {
            let entries = source.read_all().and_then(|text| parse(&text, source, &options));
            let Entries { text, mut items, report, .. } =
                entries.map_err(|cause| source.error(cause))?;
            if items.is_empty() {
                let why = (!report.notes.is_empty()).then(|| report.notes.join("; "));
                return Err(source.error(Cause::NoWords(why)));
            }
            for item in &mut items {
                item.start += list.text.len();
                item.rarity = if tiered { tier } else { item.rarity };
            }
            list.text.push_str(&text);
            list.items.append(&mut items);
            reports.push(report);
        }
        Ok((list, reports))
    }

    /// Hides these words, and tells how many of them the list has.
    pub fn hide(&mut self, words: &[String]) -> usize {
        let words: HashSet<&str> = words.iter().map(String::as_str).collect();
        let mut found = HashSet::default();
        for item in &mut self.items {
            if let Some(word) = words.get(item.word(&self.text)) {
                item.hidden = true;
                found.insert(word);
            }
        }
        found.len()
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn entry(&self, at: usize) -> Entry<'_> {
        let item = &self.items[at];
        Entry { word: item.word(&self.text), rarity: item.rarity, hidden: item.hidden }
    }
}

pub(super) fn parse(text: &str, source: &Source, options: &ListOptions) -> Result<Entries, Cause> {
    if text.trim_start().starts_with(format::MARKER) {
        return read_export(text);
    }
    if is_hunspell(text, source) {
        return Err(Cause::Hunspell);
    }
    let mut entries = if is_json(text, source) {
        read_json(text, options)?
    } else {
        let is_csv = source.has_extension("csv") || source.has_extension("tsv");
        table::read(without_count(text), is_csv, options)?
    };
    entries.finish(options);
    Ok(entries)
}

/// Drops a first line that only counts the others, but not its line end.
fn without_count(text: &str) -> &str {
    let (first, rest) = text.split_at(text.find(['\n', '\r']).unwrap_or(0));
    match first.trim().parse::<usize>() {
        Ok(count) if count == content_lines(rest).count() => rest,
        _ => text,
    }
}

fn is_hunspell(text: &str, source: &Source) -> bool {
    let counted = content_lines(text).next().is_some_and(|first| first.parse::<u64>().is_ok());
    let flagged = || {
        let with_flags = content_lines(text).filter(|line| line.contains('/')).count();
        with_flags * 5 > content_lines(text).count()
    };
    if source.has_extension("dic") { counted || flagged() } else { counted && flagged() }
}

fn is_json(text: &str, source: &Source) -> bool {
    // Under a comment it is still JSON, and is better refused as such than read as a table.
    let start = content_lines(text).next().and_then(|first| text.find(first)).unwrap_or(0);
    let inside = text[start..].strip_prefix(['[', '{']).map(str::trim_start);
    inside.is_some_and(|inside| {
        source.has_extension("json") || inside.starts_with(['"', '[', '{', ']', '}'])
    })
}

fn read_json(text: &str, options: &ListOptions) -> Result<Entries, Cause> {
    let mut entries = Entries::default();
    let nested = |value: &Value| Cause::JsonShape(quoted(&value.to_string()));
    match serde_json::from_str(text)? {
        Value::Array(values) => {
            for value in values {
                match &value {
                    Value::String(word) => entries.add(word, None, options),
                    Value::Array(_) | Value::Object(_) => return Err(nested(&value)),
                    _ => entries.skip(&value.to_string()),
                }
            }
        }
        Value::Object(_) if options.ranked => {
            return Err(Cause::JsonShape("an object, which has no order for --ranked".into()));
        }
        Value::Object(counts) => {
            entries.scale = if options.uses_numbers() { Scale::Count } else { Scale::Absent };
            for (word, value) in &counts {
                let count = match value {
                    Value::Number(count) => count.as_f64(),
                    Value::String(count) => Decimal::Point.parse(count),
                    Value::Array(_) | Value::Object(_) => return Err(nested(value)),
                    Value::Null | Value::Bool(_) => None,
                };
                entries.add(word, count, options);
            }
        }
        value => return Err(nested(&value)),
    }
    Ok(entries)
}

fn read_export(text: &str) -> Result<Entries, Cause> {
    let (mut lines, mut entries) = (Lines::new(text.as_bytes()), Entries::default());
    let mut stated = None;
    while let Some(line) = lines.wait()? {
        match line.text.trim() {
            "" if line.fault.is_none() => {}
            marker if stated.is_none() => stated = Some(format::read_marker(marker)?),
            text => {
                let entry =
                    format::read_line(text).ok_or(FormatError::Line(line.number as usize))?;
                entries.push(entry.word, entry.rarity, entry.hidden);
            }
        }
    }
    let (stated, found) = (stated.unwrap_or(0), entries.items.len());
    if stated as usize != found {
        return Err(FormatError::Count { stated, found }.into());
    }
    Ok(entries)
}
