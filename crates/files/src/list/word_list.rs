//! The words of one or more files, on their way to being a dictionary, and how to read them.

use std::str::FromStr;

use foldhash::{HashMap, HashSet};
use rungs_core::build;
use rungs_core::dictionary::{
    Dictionary, DictionaryBuilder, DictionaryEdit, DictionaryError, DictionarySettings, Edited,
    Entry, Folding, quoted,
};

use super::entries::{Action, Entries, Item, Scale, nothing_in_it};
use super::forms::Content;
use crate::input::Source;
use crate::message::{Message, ReadError, Tell, counted, option};

/// How to read a word list. The default is that of the command with no flags.
#[derive(Clone, Default)]
pub struct ListOptions {
    /// What parts the columns, if not the first of the usual marks that most rows have.
    pub delimiter: Option<u8>,
    /// Where the words are.
    pub column: Option<WordColumn>,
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

    /// Whether rarities come from the numbers. If not, bad numbers do not fail the file.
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
pub enum WordColumn {
    /// Every one.
    All,
    /// From 1.
    Number(usize),
    /// A heading or a key, in lower case.
    Heading(String),
}

impl FromStr for WordColumn {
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

/// Words in normal form, in the order read and with any repeats.
#[derive(Default)]
pub struct WordList {
    text: String,
    items: Vec<Item>,
    /// Those of an export or a base, with the folding that the words were read with.
    pub settings: DictionarySettings,
    /// What goes with the words: those to hide, clues and so on. Words for a base are here too.
    pub edit: DictionaryEdit,
    /// How many entries of the files were left out.
    pub skipped: usize,
    is_for_base: bool,
}

impl WordList {
    /// An empty list, which edits a dictionary with the settings `base` if those are given. An
    /// active `fold` takes the place of the base's.
    pub fn new(base: Option<&DictionarySettings>, fold: &Folding) -> Self {
        let mut settings = base.cloned().unwrap_or_default();
        if fold.is_active() {
            settings.folding = fold.clone();
        }
        Self { settings, is_for_base: base.is_some(), ..Self::default() }
    }

    /// Adds files, none of which may be without words. One list gives its own rarities, as does
    /// each that edits a base. Otherwise each is a tier, from 0.
    pub fn read(
        &mut self,
        lists: &[Source],
        options: &ListOptions,
        tell: Tell<'_>,
    ) -> Result<(), ReadError> {
        let tiered = lists.len() > 1 && !self.is_for_base;
        if tiered && (options.ranked || Scale::stated(options).is_some()) {
            let flag = if options.ranked { "ranked" } else { "numbers" };
            let fault = message![option(flag), " takes one list; several lists are tiers"];
            return Err(lists[1].error(ReadError::new(fault)));
        }
        let numbers = if tiered { Some(Numbers::Ignore) } else { options.numbers };
        let options =
            ListOptions { numbers, fold: self.settings.folding.clone(), ..options.clone() };
        for (tier, source) in (0..).zip(lists) {
            let mut read = || {
                let entries = Content::read(source.open()?, source)?.entries(source, &options)?;
                self.append(entries, tiered.then_some(tier), &options)
            };
            let notes = read().map_err(|cause| source.error(cause))?;
            notes.into_iter().for_each(|note| tell(source.note(note)));
        }
        Ok(())
    }

    fn append(
        &mut self,
        mut entries: Entries,
        tier: Option<u32>,
        options: &ListOptions,
    ) -> Result<Vec<Message>, ReadError> {
        entries.note_gaps(self.is_for_base);
        let Entries { text, mut items, mut notes, skipped, scale, export, action_fault, .. } =
            entries;
        self.skipped += skipped;
        if items.is_empty() {
            return Err(nothing_in_it("words", notes));
        }
        match action_fault {
            Some(fault) if self.is_for_base => return Err(fault),
            Some(fault) => notes.push(message![
                fault.message,
                "; with no ",
                option("base"),
                " every row adds its word"
            ]),
            None => {}
        }
        if !self.is_for_base && items.iter().any(|item| item.action != Action::Add) {
            let fault = "it has words to hide, unhide or remove, so it needs a dictionary in ";
            return Err(ReadError::new(message![fault, option("base")]));
        }
        let is_rated = export.is_some() || options.ranked || scale != Scale::Absent;
        if let Some(mut export) = export {
            if tier.is_some() {
                return Err(ReadError::new(message![
                    "it is an export, whose rarities and settings would be lost among tiers; to \
                     add words to it, give its dictionary to ",
                    option("base")
                ]));
            }
            self.edit.clues.append(&mut export.clues);
            self.edit.related.append(&mut export.related);
            if !self.is_for_base {
                self.settings = export.settings.unwrap_or_default();
            }
        }
        if !self.is_for_base {
            for item in &mut items {
                item.start += self.text.len();
                item.rarity = tier.unwrap_or(item.rarity);
            }
            self.text.push_str(&text);
            self.items.append(&mut items);
        } else if scale == Scale::Count && options.numbers.is_none() && !options.ranked {
            return Err(ReadError::new(message![
                "its numbers would become ranks from 1, on another scale than the rarities of ",
                option("base"),
                "; head their column `rarity`, or give ",
                option("numbers")
            ]));
        } else {
            check_actions_agree(&items, &text)?;
            for item in items {
                let (word, edit) = (item.word(&text), &mut self.edit);
                let rarity = (is_rated && !item.is_unnumbered).then_some(item.rarity);
                // Only a rarity of its own adds a word to hide, so a misspelt one is reported.
                let is_added = match item.action {
                    Action::Add => true,
                    Action::Hide | Action::Unhide => rarity.is_some() && !options.ranked,
                    Action::Remove => false,
                };
                edit.words.extend(is_added.then(|| (word.into(), rarity)));
                match item.action {
                    Action::Add => edit.hidden_words.extend(item.hidden.then(|| word.into())),
                    Action::Hide => edit.hidden_words.push(word.into()),
                    Action::Unhide => edit.unhidden_words.push(word.into()),
                    Action::Remove => edit.removed_words.push(word.into()),
                }
            }
        }
        Ok(notes)
    }

    /// Adds a word that comes from no file, folded as the settings say.
    pub fn add(&mut self, word: &str, rarity: Option<u32>) -> Result<(), DictionaryError> {
        let invalid = |cause| DictionaryError::InvalidWord { text: quoted(word), cause };
        let word = self.settings.folding.normalize(word).map_err(invalid)?;
        if self.is_for_base {
            self.edit.words.push((word.into(), rarity));
        } else {
            self.items.push(Item::append(&mut self.text, &word, rarity.unwrap_or(0), false));
        }
        Ok(())
    }

    /// Takes each word's rarity and hidden mark from another dictionary, whose words are folded
    /// as the list's were, and takes the settings that say what those rarities mean. A word that
    /// the dictionary lacks is one rarer than both its rarest word and its common rarity. Gives a
    /// note on any such words.
    pub fn take_rarities(&mut self, from: &Dictionary) -> Option<Message> {
        self.settings.common_rarity = from.settings().common_rarity;
        self.settings.endpoint_rarity = from.settings().endpoint_rarity;
        let (mut known, mut rarest) =
            (HashMap::default(), self.settings.common_rarity.unwrap_or(0));
        for Entry { word, rarity, hidden, .. } in from.entries() {
            let merged = known.entry(self.settings.folding.apply(word)).or_insert((rarity, hidden));
            *merged = (merged.0.min(rarity), merged.1 || hidden);
            rarest = rarest.max(rarity);
        }
        let (mut lacking, lacking_rarity) = (HashSet::default(), rarest.saturating_add(1));
        for item in &mut self.items {
            let word = item.word(&self.text);
            // The other dictionary may know the word only as its own folding spells it.
            let found = known.get(word).or_else(|| known.get(&from.settings().folding.apply(word)));
            let (rarity, hidden) = found.copied().unwrap_or_else(|| {
                lacking.insert(word);
                (lacking_rarity, false)
            });
            item.rarity = rarity;
            item.hidden |= hidden;
        }
        let count = counted(lacking.len() as u64, "word");
        let note = message![
            format!("gave the rarity {lacking_rarity} to {count} that "),
            option("rarities-from"),
            " lacks"
        ];
        (!lacking.is_empty()).then_some(note)
    }

    /// How many entries there are, repeats included.
    pub fn entry_count(&self) -> usize {
        self.items.len() + self.edit.words.len()
    }

    /// The changes to a base.
    pub fn into_edit(self) -> DictionaryEdit {
        self.edit.settings(self.settings)
    }

    /// The dictionary of a list with no base. A word that comes twice keeps its lowest rarity, and
    /// is hidden if either is.
    pub fn build(&self) -> Result<Edited, DictionaryError> {
        let mut builder = DictionaryBuilder::with_settings(self.settings.clone())?;
        for item in &self.items {
            builder.add_entry(build!(Entry {
                word: item.word(&self.text),
                rarity: item.rarity,
                hidden: item.hidden,
            }))?;
        }
        self.edit.add_to(&mut builder)?;
        builder.finish(None)
    }
}

/// An edit's changes have no order, so a later row cannot undo an earlier one.
fn check_actions_agree(items: &[Item], text: &str) -> Result<(), ReadError> {
    let mut changes = HashMap::default();
    for item in items.iter().filter(|item| item.action != Action::Add) {
        changes.insert(item.word(text), item.action);
    }
    let disagrees = |item: &&Item| match (item.action, changes.get(item.word(text))) {
        (Action::Add, change) => change == Some(&Action::Remove),
        (action, change) => change != Some(&action),
    };
    items.iter().find(disagrees).map_or(Ok(()), |item| {
        let word = quoted(item.word(text));
        Err(ReadError::new(format!("{word} has rows with opposite actions; keep only one")))
    })
}
