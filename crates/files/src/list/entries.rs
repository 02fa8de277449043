//! Decides which of a file's entries are words, and how rare each one is.

use foldhash::HashSet;
use rungs_core::dictionary::{DictionaryEdit, normalize, quoted};

use super::word_list::{Capitals, ListOptions, Numbers};
use crate::input::is_letters;
use crate::message::{Message, ReadError, option, option_with};

const EXAMPLES: usize = 3;

/// A count of entries of one kind, with the first few.
#[derive(Default)]
struct EntryCount {
    count: usize,
    bytes: usize,
    examples: Vec<String>,
}

impl EntryCount {
    fn add(&mut self, entry: &str) {
        self.count += 1;
        self.bytes += entry.len();
        if self.examples.len() < EXAMPLES {
            self.examples.push(quoted(entry));
        }
    }

    fn describe(&self, verb: &str, what: &str) -> Option<Message> {
        let noun = if self.count == 1 { "entry" } else { "entries" };
        let more = if self.count > EXAMPLES { ", ..." } else { "" };
        let examples = self.examples.join(", ");
        (self.count > 0)
            .then(|| format!("{verb} {} {noun} {what} ({examples}{more})", self.count).into())
    }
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
    capitalized: bool,
}

impl Item {
    /// Puts a word at the end of `text`, and gives the item that points to it.
    pub fn append(text: &mut String, word: &str, rarity: u32, hidden: bool) -> Self {
        let (start, bytes) = (text.len(), word.len() as u16);
        text.push_str(word);
        Self { start, bytes, rarity, hidden, capitalized: false }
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
    /// One for each item, unless the scale is absent.
    numbers: Vec<Option<f64>>,
    not_words: EntryCount,
    with_symbols: EntryCount,
    capitalized: EntryCount,
    unnumbered: EntryCount,
}

impl Entries {
    pub fn add(&mut self, entry: &str, number: Option<f64>, options: &ListOptions) {
        let folded = options.fold.apply(entry);
        let Ok(word) = normalize(&folded) else { return self.skip(entry) };
        if !options.keep_symbols && !is_letters(&word) {
            return self.with_symbols.add(entry);
        }
        let capitalized = entry.trim_start().starts_with(char::is_uppercase);
        if capitalized {
            self.capitalized.add(entry);
        }
        if self.scale != Scale::Absent {
            self.numbers.push(number);
            if number.is_none() {
                self.unnumbered.add(entry);
            }
        }
        self.push(&word, 0, false).capitalized = capitalized;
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
            (false, Scale::Absent) => return,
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
        let unnumbered = self.unnumbered.describe("took", "without a number");
        self.notes.extend(unnumbered.map(|note| note.and(" as the rarest")));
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
