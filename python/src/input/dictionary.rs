//! A game's own word list: `words=` or `base=`, and the keywords that go with them.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyMapping;
use rungs::game::Game;
use rungs::{Dictionary, DictionaryEdit, DictionaryError, DictionarySettings, RarityLimit};
use rungs_files::{Capitals, ListOptions, Numbers, Source, WordList, describe_unknown};

use super::reading::{Reading, for_each, paths};
use super::selections::{self, WORDS};
use crate::errors::{self, invalid, wrong_type};
use crate::interrupt::on_own_thread;
use crate::keywords::{Keywords, Value, flag, named, number, parsed, rarity_limit, string, text};

const FILE_KEYWORDS: [&str; 5] =
    ["column", "ranked", "numbers", "keep_symbols", "skip_capitalized"];
const EDIT_KEYWORDS: [&str; 2] = ["remove", "unhide"];

pub fn built_in(py: Python<'_>, name: &str) -> PyResult<Dictionary> {
    py.detach(|| Dictionary::built_in(name)).ok_or_else(|| {
        let names = Vec::from_iter(Dictionary::built_in_names()).join(", ");
        invalid(format_args!(
            "no built-in dictionary is named {name:?}; give one of {names}, a server= that has it, \
             or words="
        ))
    })
}

/// What `words=`, `base=` and the keywords that go with them describe.
pub enum OwnWords {
    Whole(Dictionary),
    /// Changes to a dictionary on servers, which they make themselves.
    Edit {
        base_id: String,
        edit: DictionaryEdit,
    },
}

/// Gives `None` if the game has no list of its own. `fetch` finds a dictionary by its name, and
/// `open` starts a game on it.
pub fn own_words(
    keywords: Keywords<'_>,
    reading: &Reading,
    fetch: impl FnOnce(&str) -> PyResult<Dictionary>,
    open: impl FnOnce(&str) -> PyResult<Game>,
) -> PyResult<Option<OwnWords>> {
    let py = keywords.py();
    let words = keywords.take("words", |words| Ok(words.clone()))?;
    let base = keywords.take("base", |name| open(text(name)?))?;
    match (&words, &base) {
        (None, None) => return keywords.refuse_all("words= or base=").map(|()| None),
        (_, None) => {
            EDIT_KEYWORDS.into_iter().try_for_each(|name| keywords.refuse(name, "base="))?
        }
        (_, Some(_)) => keywords.refuse("rarities_from", "words= with no base=")?,
    }
    let rarities = keywords.take("rarities_from", |source| match paths(source)? {
        Some(paths) => {
            let list = WordList::new(None, &reading.fold);
            let list = read_files(py, list, reading, &paths, ListOptions::default())?;
            Ok(on_own_thread(py, move |_| list.build())?.map_err(invalid)?.dictionary)
        }
        None => fetch(text(source).map_err(|_| wrong_type("a name or a pathlib.Path", source))?),
    })?;
    let mut list = WordList::new(base.as_ref().map(Game::settings), &reading.fold);
    match words.as_ref().map(|words| named("words", words, paths)).transpose()?.flatten() {
        Some(paths) => {
            let options = file_options(&keywords, reading, rarities.is_some())?;
            list = read_files(py, list, reading, &paths, options)?;
        }
        None => {
            for name in FILE_KEYWORDS {
                keywords.refuse(name, "words= to be a pathlib.Path")?;
            }
            words.iter().try_for_each(|words| {
                named("words", words, |words| read_given(&mut list, words))
            })?;
        }
    }
    // An export or a base brings its own folding.
    let reading = Reading { fold: list.settings.folding.clone(), ..reading.clone() };
    read_changes(&keywords, &reading, &mut list.edit)?;
    let settings = GivenSettings::read(&keywords)?;
    keywords.finish()?;
    let (own, notes) = on_own_thread(py, move |_| {
        let note = rarities.and_then(|rarities| list.take_rarities(&rarities));
        settings.apply(&mut list.settings);
        let edited = match base {
            None => list.build()?,
            Some(base) => match base.local_dictionary() {
                Some(base) => base.edit(&list.into_edit())?,
                None => {
                    return Ok((
                        OwnWords::Edit { base_id: base.id().into(), edit: list.into_edit() },
                        [None, None],
                    ));
                }
            },
        };
        let notes = [note, describe_unknown(&edited.unknown_words)];
        Ok::<_, DictionaryError>((OwnWords::Whole(edited.dictionary), notes))
    })?
    .map_err(invalid)?;
    errors::pass_on(py, notes.into_iter().flatten()).map(|()| Some(own))
}

fn read_changes(
    keywords: &Keywords<'_>,
    reading: &Reading,
    edit: &mut DictionaryEdit,
) -> PyResult<()> {
    for (name, all) in [
        ("remove", &mut edit.removed_words),
        ("hidden", &mut edit.hidden_words),
        ("unhide", &mut edit.unhidden_words),
    ] {
        all.extend(
            keywords.take(name, |words| selections::words(reading, words))?.into_iter().flatten(),
        );
    }
    let clues = keywords.take("clues_from", |clues| selections::clues(reading, clues))?;
    edit.clues.extend(clues.into_iter().flatten());
    let related = keywords
        .take("related_from", |pairs| selections::pairs_in(reading.encoding, reading, pairs))?;
    edit.related.extend(related.into_iter().flatten());
    Ok(())
}

/// Each takes the place of what an export or `rarities_from` says.
struct GivenSettings {
    common_rarity: Option<RarityLimit>,
    endpoint_rarity: Option<RarityLimit>,
    language: Option<String>,
}

impl GivenSettings {
    fn read(keywords: &Keywords<'_>) -> PyResult<Self> {
        Ok(Self {
            common_rarity: keywords.take("common_rarity", rarity_limit)?,
            endpoint_rarity: keywords.take("endpoint_rarity", rarity_limit)?,
            language: keywords.take("language", string)?,
        })
    }

    fn apply(self, settings: &mut DictionarySettings) {
        for (given, setting) in [
            (self.common_rarity, &mut settings.common_rarity),
            (self.endpoint_rarity, &mut settings.endpoint_rarity),
        ] {
            match given {
                Some(RarityLimit::AtMost(rarity)) => *setting = Some(rarity),
                Some(_) => *setting = None,
                None => {}
            }
        }
        if let Some(language) = self.language {
            settings.language = language;
        }
    }
}

fn file_options(
    keywords: &Keywords<'_>,
    reading: &Reading,
    borrows_rarities: bool,
) -> PyResult<ListOptions> {
    let mut options = ListOptions { delimiter: reading.delimiter, ..ListOptions::default() };
    options.column = keywords.take("column", |column| match text(column) {
        Ok(_) => parsed(column),
        Err(_) => number::<u32>(column)?.to_string().parse().map_err(invalid),
    })?;
    options.numbers =
        keywords.take("numbers", parsed)?.or(borrows_rarities.then_some(Numbers::Ignore));
    keywords.set(&mut options.ranked, "ranked", flag)?;
    keywords.set(&mut options.keep_symbols, "keep_symbols", flag)?;
    if keywords.take("skip_capitalized", flag)? == Some(true) {
        options.capitals = Capitals::Skip;
    }
    Ok(options)
}

fn read_files(
    py: Python<'_>,
    mut list: WordList,
    reading: &Reading,
    paths: &[PathBuf],
    options: ListOptions,
) -> PyResult<WordList> {
    let sources: Vec<Source> = paths.iter().map(|path| reading.source(path)).collect();
    let (list, report) =
        on_own_thread(py, move |_| list.read(&sources, &options).map(|report| (list, report)))?
            .map_err(errors::of_file)?;
    errors::pass_on(py, report.notes).map(|()| list)
}

/// Unlike in a file, nothing is skipped or guessed here: text that is no word is an error.
fn read_given(list: &mut WordList, words: &Value<'_>) -> PyResult<()> {
    selections::refuse_frame(words)?;
    let rarities = words.cast::<PyMapping>().ok();
    for_each(WORDS, words, |word| {
        let rarity =
            rarities.map(|rarities| named("its rarity", &rarities.get_item(word)?, number));
        list.add(text(word)?, rarity.transpose()?).map_err(invalid)
    })
}
