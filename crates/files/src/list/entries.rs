//! Decides which of a file's entries are words, and how rare each one is.

use foldhash::HashSet;
use rungs_core::dictionary::{DictionaryEdit, normalize, quoted};

use super::options::{Capitals, ListOptions, Numbers};
use crate::error::Cause;
use crate::input::{Source, is_letters};
use crate::option_names::option;

const EXAMPLES: usize = 3;
/// Twice what a server takes by default.
pub const MAX_ENTRIES: usize = 20_000_000;
pub const TOO_MANY_ENTRIES: Cause = Cause::TooLarge("20 million lines or entries");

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

    fn describe(&self, what: &str) -> Option<String> {
        let noun = if self.count == 1 { "entry" } else { "entries" };
        let more = if self.count > EXAMPLES { ", ..." } else { "" };
        let examples = self.examples.join(", ");
        (self.count > 0).then(|| format!("{} {noun} {what} ({examples}{more})", self.count))
    }
}

/// What became of some files, beyond the words that they gave.
#[derive(Default)]
pub struct Report {
    /// How many entries were left out.
    pub skipped: usize,
    /// What was guessed or dropped, as lines for the user.
    pub notes: Vec<String>,
}

impl Report {
    /// Starts each note with the name of the file that it is about.
    pub(crate) fn naming(mut self, source: &Source) -> Self {
        self.notes.iter_mut().for_each(|note| *note = format!("{}: {note}", source.name()));
        self
    }

    fn skip(&mut self, entries: &EntryCount, what: &str, advice: &str) {
        self.skipped += entries.count;
        self.notes.extend(entries.describe(what).map(|which| format!("skipped {which}{advice}")));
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

pub fn guessed_counts(which: &str) -> String {
    format!(
        "took {which} as counts, where higher is commoner; {} says what they are",
        option("numbers")
    )
}

pub fn check_rarity(scale: Scale, number: Option<f64>, line: u64, text: &str) -> Result<(), Cause> {
    if scale == Scale::Rarity && number.is_some_and(|n| f64::from(n as u32) != n) {
        return Err(Cause::Rarity { line, text: quoted(text) });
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
    pub report: Report,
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

    /// Applies what depends on the whole file, and completes the report.
    pub fn finish(&mut self, options: &ListOptions) {
        self.report.skip(&self.not_words, "other than single words", "");
        self.report.skip(
            &self.with_symbols,
            "with digits or punctuation",
            &format!("; see {}", option("keep-symbols")),
        );
        // Capitals mark names only where other entries lack them.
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
        let unnumbered = self.unnumbered.describe("without a number");
        self.report.notes.extend(unnumbered.map(|which| format!("took {which} as the rarest")));
    }

    fn settle_capitalized(&mut self, options: &ListOptions) {
        match options.capitals {
            Capitals::Keep => {}
            Capitals::KeepAndTell => {
                let note = |which| {
                    format!("kept {which}; {} leaves out names", option("skip-capitalized"))
                };
                self.report.notes.extend(self.capitalized.describe("with a capital").map(note));
            }
            Capitals::Skip => {
                self.report.skip(&self.capitalized, "with a capital", "");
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
