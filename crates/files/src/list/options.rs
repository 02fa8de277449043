//! What the user says about a word list.

use std::str::FromStr;

use rungs_core::dictionary::Folding;

/// How to read a word list. The default is that of the command with no flags.
#[derive(Clone, Default)]
pub struct ListOptions {
    /// What parts the columns, if not the first of the usual marks that most rows have.
    pub delimiter: Option<u8>,
    /// Where the words are.
    pub column: Option<Column>,
    /// A word's rarity is its position, whatever numbers the file has.
    pub ranked: bool,
    /// What the numbers beside the words are, if not what their heading says or else counts.
    pub numbers: Option<Numbers>,
    /// Entries with digits or punctuation are words too.
    pub keep_symbols: bool,
    /// What to do with entries that may be names.
    pub capitals: Capitals,
    /// Applied to every word. A `WordList` puts its own here.
    pub fold: Folding,
}

impl ListOptions {
    /// For a list that picks words out of a dictionary, whatever they are made of.
    pub(super) fn for_selection(fold: &Folding) -> Self {
        Self {
            keep_symbols: true,
            capitals: Capitals::Keep,
            numbers: Some(Numbers::Ignore),
            fold: fold.clone(),
            ..Self::default()
        }
    }

    /// If not, a fault in the numbers is no fault.
    pub(super) fn uses_numbers(&self) -> bool {
        !self.ranked && self.numbers != Some(Numbers::Ignore)
    }
}

/// What to do with capitalised entries that stand among lower-case ones.
#[derive(Clone, Copy, Default)]
pub enum Capitals {
    /// Keep them, with no note.
    Keep,
    /// Keep them, and say so.
    #[default]
    KeepAndTell,
    /// Leave them out.
    Skip,
}

/// What the numbers beside the words mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// Higher is commoner.
    Counts,
    /// Each is its word's rarity.
    Rarities,
    /// Nothing.
    Ignore,
}

impl FromStr for Numbers {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "counts" => Ok(Self::Counts),
            "rarities" => Ok(Self::Rarities),
            "ignore" => Ok(Self::Ignore),
            _ => Err("give `counts`, `rarities` or `ignore`"),
        }
    }
}

/// The user's choice of the column, or of the JSON array, that holds the words.
#[derive(Clone, Debug)]
pub enum Column {
    /// Every one.
    All,
    /// From 1.
    Number(usize),
    /// A heading or a key, in lower case.
    Heading(String),
}

impl FromStr for Column {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(0) => Err("columns count from 1"),
            Ok(number) => Ok(Self::Number(number)),
            Err(_) if text == "all" => Ok(Self::All),
            Err(_) => Ok(Self::Heading(text.trim().to_lowercase())),
        }
    }
}
