//! The words of one or more files, on their way to being a dictionary.

use foldhash::{HashMap, HashSet};
use rungs_core::build;
use rungs_core::dictionary::{
    Dictionary, DictionaryBuilder, DictionaryEdit, DictionaryError, DictionarySettings, Edited,
    Entry, Folding, MOST_UNKNOWN, quoted,
};

use super::entries::{Entries, Item, Report, Scale};
use super::forms::Content;
use super::options::{ListOptions, Numbers};
use crate::error::{Cause, ReadError};
use crate::input::Source;
use crate::option_names::option;

/// Words in normal form, in the order read and with any repeats.
#[derive(Default)]
pub struct WordList {
    text: String,
    items: Vec<Item>,
    /// Those of an export or a base, with the folding that the words were read with.
    pub settings: DictionarySettings,
    /// What goes with the words: those to hide, clues and so on. Words for a base are here too.
    pub edit: DictionaryEdit,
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
    pub fn read(&mut self, lists: &[Source], options: &ListOptions) -> Result<Report, ReadError> {
        let tiered = lists.len() > 1 && !self.is_for_base;
        if tiered && (options.ranked || Scale::stated(options).is_some()) {
            let flag = if options.ranked { "ranked" } else { "numbers" };
            return Err(lists[1].error(Cause::NotForTiers(flag)));
        }
        let numbers = if tiered { Some(Numbers::Ignore) } else { options.numbers };
        let options =
            ListOptions { numbers, fold: self.settings.folding.clone(), ..options.clone() };
        let mut all = Report::default();
        for (tier, source) in (0..).zip(lists) {
            let mut read = || {
                let entries = Content::read(source.open()?, source)?.entries(source, &options)?;
                self.append(entries, tiered.then_some(tier), &options)
            };
            let report = read().map_err(|cause| source.error(cause))?;
            all.skipped += report.skipped;
            all.notes.append(&mut report.naming(source).notes);
        }
        Ok(all)
    }

    fn append(
        &mut self,
        entries: Entries,
        tier: Option<u32>,
        options: &ListOptions,
    ) -> Result<Report, Cause> {
        let Entries { text, mut items, report, scale, export, .. } = entries;
        if items.is_empty() {
            return Err(Cause::NoWords(
                (!report.notes.is_empty()).then(|| report.notes.join("; ")),
            ));
        }
        let is_rated = export.is_some() || options.ranked || scale != Scale::Absent;
        if let Some(mut export) = export {
            if tier.is_some() {
                return Err(Cause::ExportAmongTiers);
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
            return Err(Cause::CountsForBase);
        } else {
            for item in items {
                let word = item.word(&text);
                self.edit.words.push((word.into(), is_rated.then_some(item.rarity)));
                self.edit.hidden_words.extend(item.hidden.then(|| word.into()));
            }
        }
        Ok(report)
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
    /// the dictionary lacks is one rarer than its rarest. Gives a note on any such words.
    pub fn take_rarities(&mut self, from: &Dictionary) -> Option<String> {
        self.settings.common_rarity = from.settings().common_rarity;
        self.settings.endpoint_rarity = from.settings().endpoint_rarity;
        let (mut known, mut rarest) = (HashMap::default(), 0);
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
        let note = format!(
            "gave the rarity {lacking_rarity} to {} that {} lacks",
            words(lacking.len()),
            option("rarities-from")
        );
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

/// A note on the words that were to be hidden, removed and so on, but that a dictionary lacks.
pub fn describe_unknown(unknown: &[String]) -> Option<String> {
    let named: Vec<_> = unknown.iter().map(|word| quoted(word)).collect();
    let more = if unknown.len() == MOST_UNKNOWN { ", ..." } else { "" };
    (!unknown.is_empty()).then(|| {
        format!(
            "passed over words that the dictionary lacks, perhaps misspelt: {}{more}",
            named.join(", ")
        )
    })
}

fn words(count: usize) -> String {
    format!("{count} word{}", if count == 1 { "" } else { "s" })
}
