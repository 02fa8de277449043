//! Decides which of a file's entries are words, and how rare each one is.

use foldhash::HashSet;
use rungs_core::dictionary::{DictionaryEdit, normalize, quoted};

use super::word_list::{Capitals, ListOptions, Numbers};
use crate::input::is_letters;
use crate::message::{Message, ReadError, option, option_with};

const EXAMPLES: usize = 3;

/// A count of entries of one kind, with the first few.
#[derive(Default)]
pub struct EntryCount {
    pub count: usize,
    bytes: usize,
    examples: Vec<String>,
}

impl EntryCount {
    pub fn add(&mut self, entry: &str) {
        self.count += 1;
        self.bytes += entry.len();
        if self.examples.len() < EXAMPLES {
            self.examples.push(quoted(entry));
        }
    }

    pub fn describe(&self, verb: &str, what: &str) -> Option<Message> {
        let noun = if self.count == 1 { "entry" } else { "entries" };
        let more = if self.count > EXAMPLES { ", ..." } else { "" };
        let examples = self.examples.join(", ");
        (self.count > 0)
            .then(|| format!("{verb} {} {noun} {what} ({examples}{more})", self.count).into())
    }
}

/// The error for a file with no words or no clues, with the notes that may say why.
pub fn nothing_in_it(what: &str, notes: Vec<Message>) -> ReadError {
    let none = Message::from(format!("there are no {what} in it"));
    let marks = std::iter::once(": ").chain(std::iter::repeat("; "));
    ReadError::new(marks.zip(notes).fold(none, |all, (mark, note)| message![all, mark, note]))
}

/// What a row of an edit does to its word.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Add,
    Hide,
    Unhide,
    Remove,
}

impl Action {
    pub fn named(cell: &str) -> Option<Self> {
        let all = [
            ("add", Self::Add),
            ("hide", Self::Hide),
            ("unhide", Self::Unhide),
            ("remove", Self::Remove),
        ];
        let found = all.into_iter().find(|(name, _)| cell.trim().eq_ignore_ascii_case(name));
        found.map(|(_, action)| action)
    }

    /// Whether a cell asks for something other than adding, in our words or in a reviewer's.
    pub fn is_change(cell: &str) -> bool {
        let is_it = |name: &&str| cell.trim().eq_ignore_ascii_case(name);
        ["hide", "unhide", "remove", "keep", "delete", "drop", "ban"].iter().any(is_it)
    }
}

/// The error for an edit whose actions are at `place`, where they would be overlooked.
pub fn stray_actions(place: &str) -> ReadError {
    ReadError::new(format!("{place} holds actions; give each row the headings `word` and `action`"))
}

/// What the numbers beside the words mean.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Scale {
    #[default]
    Absent,
    /// Higher is commoner.
    Count,
    Rarity,
}

impl Scale {
    /// What the user says that the numbers are.
    pub fn stated(options: &ListOptions) -> Option<Self> {
        match options.numbers? {
            Numbers::Counts => Some(Self::Count),
            Numbers::Rarities => Some(Self::Rarity),
            Numbers::Ignore => None,
        }
    }
}

pub fn guessed_counts(which: &str) -> Message {
    message![
        format!("took {which} as counts, where higher is commoner; "),
        option("numbers"),
        " says what they are"
    ]
}

pub fn check_rarity(
    scale: Scale,
    number: Option<f64>,
    line: u64,
    text: &str,
) -> Result<(), ReadError> {
    if scale == Scale::Rarity && number.is_some_and(|n| f64::from(n as u32) != n) {
        return Err(ReadError::new(message![
            format!("the rarity {} is not a whole number from 0 to 4294967295", quoted(text)),
            "; if higher is commoner, head the column `score` or give ",
            option_with("numbers", "counts")
        ])
        .on_line(line));
    }
    Ok(())
}

/// A word, by its place in a shared text.
pub struct Item {
    pub start: usize,
    pub bytes: u16,
    pub rarity: u32,
    pub hidden: bool,
    pub action: Action,
    /// Whether its row left a gap among the file's numbers.
    pub is_unnumbered: bool,
    capitalized: bool,
}

impl Item {
    /// Puts a word at the end of `text`, and gives the item that points to it.
    pub fn append(text: &mut String, word: &str, rarity: u32, hidden: bool) -> Self {
        let (start, bytes) = (text.len(), word.len() as u16);
        text.push_str(word);
        Self {
            start,
            bytes,
            rarity,
            hidden,
            action: Action::Add,
            is_unnumbered: false,
            capitalized: false,
        }
    }

    pub fn word<'a>(&self, text: &'a str) -> &'a str {
        &text[self.start..][..self.bytes.into()]
    }
}

/// Collects one file's words, in normal form and in the file's order.
#[derive(Default)]
pub struct Entries {
    pub text: String,
    pub items: Vec<Item>,
    pub scale: Scale,
    /// How many entries were left out.
    pub skipped: usize,
    pub notes: Vec<Message>,
    /// An export's settings, clues and related pairs.
    pub export: Option<DictionaryEdit>,
    /// Why the file's actions cannot be followed. Only an edit is refused for it.
    pub action_fault: Option<ReadError>,
    /// What its first row asks for, and whether any other differs. Neither need be a known action.
    first_action: Option<String>,
    pub has_mixed_actions: bool,
    /// One for each item, unless the scale is absent.
    numbers: Vec<Option<f64>>,
    not_words: EntryCount,
    with_symbols: EntryCount,
    capitalized: EntryCount,
    unnumbered: EntryCount,
}

impl Entries {
    pub fn see_action(&mut self, cell: &str) {
        let asked = if cell.is_empty() { "add" } else { cell };
        let first = self.first_action.get_or_insert_with(|| asked.into());
        self.has_mixed_actions |= !first.eq_ignore_ascii_case(asked);
    }

    pub fn add(&mut self, entry: &str, number: Option<f64>, options: &ListOptions) {
        self.add_row(entry, number, Action::Add, options);
    }

    pub fn add_row(
        &mut self,
        entry: &str,
        number: Option<f64>,
        action: Action,
        options: &ListOptions,
    ) {
        let folded = options.fold.apply(entry);
        let Ok(word) = normalize(&folded) else { return self.skip(entry) };
        if !options.keep_symbols && !is_letters(&word) {
            return self.with_symbols.add(entry);
        }
        let capitalized = entry.trim_start().starts_with(char::is_uppercase);
        if capitalized {
            self.capitalized.add(entry);
        }
        let is_unnumbered = self.scale != Scale::Absent && number.is_none();
        if self.scale != Scale::Absent {
            self.numbers.push(number);
        }
        if is_unnumbered && action == Action::Add {
            self.unnumbered.add(entry);
        }
        let item = self.push(&word, 0, false);
        (item.capitalized, item.action, item.is_unnumbered) = (capitalized, action, is_unnumbered);
    }

    /// Adds a valid word as it stands.
    pub fn push(&mut self, word: &str, rarity: u32, hidden: bool) -> &mut Item {
        self.items.push_mut(Item::append(&mut self.text, word, rarity, hidden))
    }

    pub fn skip(&mut self, entry: &str) {
        if !entry.trim().is_empty() {
            self.not_words.add(entry);
        }
    }

    pub fn skipped_bytes(&self) -> usize {
        self.not_words.bytes + self.with_symbols.bytes
    }

    /// Applies what depends on the whole file, and completes the notes.
    pub fn finish(&mut self, options: &ListOptions) {
        self.skipped = self.not_words.count + self.with_symbols.count;
        self.notes.extend(self.not_words.describe("skipped", "other than single words"));
        let with_symbols = self.with_symbols.describe("skipped", "with digits or punctuation");
        self.notes
            .extend(with_symbols.map(|note| message![note, "; see ", option("keep-symbols")]));
        // If every entry is capitalised, capitals do not mark names.
        if self.capitalized.count < self.items.len() {
            self.settle_capitalized(options);
        }
        match (options.ranked, self.scale) {
            (true, _) => self.rank((0..self.items.len()).map(|at| (at, -(at as f64))).collect()),
            (false, Scale::Absent) => {}
            (false, Scale::Count) => {
                let counts = self.numbers.iter().map(|count| count.unwrap_or(f64::MIN));
                self.rank(counts.enumerate().collect());
            }
            (false, Scale::Rarity) => {
                let rarest = self.numbers.iter().flatten().fold(0.0, |most, &n| n.max(most)) + 1.0;
                for (item, rarity) in self.items.iter_mut().zip(&self.numbers) {
                    item.rarity = rarity.unwrap_or(rarest) as u32;
                }
            }
        }
    }

    /// Says what became of the words that have no number, which differs in an edit.
    pub fn note_gaps(&mut self, is_edit: bool) {
        let outcome = if is_edit { " as unrated" } else { " as the rarest" };
        let unnumbered = self.unnumbered.describe("took", "without a number");
        self.notes.extend(unnumbered.map(|note| note.and(outcome)));
    }

    fn settle_capitalized(&mut self, options: &ListOptions) {
        match options.capitals {
            Capitals::Keep => {}
            Capitals::KeepAndTell => {
                let kept = self.capitalized.describe("kept", "with a capital");
                let advice = message!["; ", option("skip-capitalized"), " leaves out names"];
                self.notes.extend(kept.map(|note| note.and(advice)));
            }
            Capitals::Skip => {
                self.skipped += self.capitalized.count;
                self.notes.extend(self.capitalized.describe("skipped", "with a capital"));
                let mut items = self.items.iter();
                self.numbers.retain(|_| items.next().is_some_and(|item| !item.capitalized));
                self.items.retain(|item| !item.capitalized);
            }
        }
    }

    /// Ranks from 1, highest score first. Ties share a rank, and a repeated word
    /// takes up no second one, so that tidying a list leaves its id alone.
    fn rank(&mut self, mut scores: Vec<(usize, f64)>) {
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut seen = HashSet::default();
        for tied in scores.chunk_by(|a, b| a.1 == b.1) {
            let rank = seen.len() as u32 + 1;
            for &(at, _) in tied {
                self.items[at].rarity = rank;
                seen.insert(self.items[at].word(&self.text));
            }
        }
    }
}
