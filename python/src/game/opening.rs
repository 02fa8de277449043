//! Makes a game from its arguments, or from a pickle.

use pyo3::prelude::*;
use pyo3::types::PyMapping;
use rungs::game::{GameError, GameSpec};
use rungs_core::dictionary::format;
use rungs_files::Capitals;

use super::class::NativeGame;
use crate::backend::{Backend, Location, built_in};
use crate::errors::{invalid, wrong_type};
use crate::input::{Reading, each_word, spelt};
use crate::interrupt::on_own_thread;
use crate::keywords::{Keywords, Value, flag, named, number, parsed, rarity_limit, string, text};
use crate::options::Settings;

/// What a pickle holds beside the game's keywords. No file is read again, as it may have changed.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Saved {
    id: String,
    /// The words and their settings, unless they are built in or on a server.
    export: Option<Vec<u8>>,
    is_chosen: bool,
}

/// How a game came by its dictionary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Default,
    Named,
    OwnWords,
}

pub fn open(
    name: Option<&str>,
    list: Keywords<'_>,
    keywords: Keywords<'_>,
) -> PyResult<NativeGame> {
    let py = keywords.py();
    with_keywords(keywords, |location, reading| {
        let spec = read_spec(name, list, reading)?;
        let origin = match name {
            _ if spec.has_own_words() => Origin::OwnWords,
            Some(_) => Origin::Named,
            None => Origin::Default,
        };
        let own = location.clone();
        let game;
        (game, reading.fold) = on_own_thread(py, move |warn| spec.open(&own.host()?, warn))?;
        Ok((Backend::sharing(py, location, game), origin))
    })
}

pub fn save(py: Python<'_>, NativeGame { backend, origin, .. }: &NativeGame) -> Saved {
    let is_own = *origin == Origin::OwnWords;
    let export = is_own.then(|| backend.with_local_dictionary(py, format::write)).flatten();
    Saved { id: backend.id.clone(), export, is_chosen: *origin != Origin::Default }
}

/// The keywords hold the folding that the game had, so no server is needed until a call.
pub fn restore(
    Saved { id, export, is_chosen }: Saved,
    keywords: Keywords<'_>,
) -> PyResult<NativeGame> {
    let py = keywords.py();
    let origin = match export {
        Some(_) => Origin::OwnWords,
        None if is_chosen => Origin::Named,
        None => Origin::Default,
    };
    with_keywords(keywords, |location, _| {
        if location.servers.is_some() {
            return Ok((Backend::new(location, id, None), origin));
        }
        if let Some(backend) = Backend::recent(py, &location, &id) {
            return Ok((backend, origin));
        }
        let game = location.play(on_own_thread(py, move |_| match export {
            Some(export) => {
                format::read(&export).map_err(|cause| GameError::input(cause.to_string()))
            }
            None => built_in(&id),
        })?);
        Ok((Backend::sharing(py, location, game), origin))
    })
}

/// Reads the keywords that are not about the dictionary, around a call that opens it.
fn with_keywords(
    keywords: Keywords<'_>,
    open: impl FnOnce(Location, &mut Reading) -> PyResult<(Backend, Origin)>,
) -> PyResult<NativeGame> {
    // These are read last, since the dictionary may say how words are folded.
    let banned_words = keywords.take("banned_words", |words| Ok(words.clone()))?;
    let mut settings = Settings { reading: Reading::read(&keywords)?, ..Settings::default() };
    settings.rules = settings.rules(&keywords)?;
    let location = Location::read(&keywords)?;
    keywords.finish()?;
    let (backend, origin) = open(location, &mut settings.reading)?;
    if let Some(words) = banned_words {
        settings.rules.banned_words =
            named("banned_words", &words, |words| settings.reading.read_words(words))?;
    }
    Ok(NativeGame { backend, settings, origin })
}

/// Reads `words=`, `base=` and the keywords that go with them.
fn read_spec(name: Option<&str>, keywords: Keywords<'_>, reading: &Reading) -> PyResult<GameSpec> {
    let mut spec = GameSpec {
        name: name.unwrap_or_default().into(),
        words: keywords.take("words", |words| reading.input(words, || rated_words(words)))?,
        base: keywords.take("base", string)?,
        fold: reading.fold.clone(),
        ..GameSpec::default()
    };
    match (&spec.words, &spec.base) {
        (None, None) => return keywords.refuse_all("words= or base=").map(|()| spec),
        (_, None) => ["remove", "unhide", "unrelate"]
            .iter()
            .try_for_each(|name| keywords.refuse(name, "base="))?,
        (_, Some(_)) => keywords.refuse("rarities_from", "words= with no base=")?,
    }
    if spec.words.as_ref().is_none_or(|words| words.files.is_empty()) {
        for name in ["column", "ranked", "numbers", "keep_symbols", "skip_capitalized"] {
            keywords.refuse(name, "words= to be a pathlib.Path")?;
        }
    }
    let options = &mut spec.list_options;
    options.delimiter = reading.delimiter;
    options.column = keywords.take("column", |column| match text(column) {
        Ok(_) => parsed(column),
        Err(_) => number::<u32>(column)?.to_string().parse().map_err(invalid),
    })?;
    options.numbers = keywords.take("numbers", parsed)?;
    keywords.set(&mut options.ranked, "ranked", flag)?;
    keywords.set(&mut options.keep_symbols, "keep_symbols", flag)?;
    if keywords.take("skip_capitalized", flag)? == Some(true) {
        options.capitals = Capitals::Skip;
    }
    keywords.set(&mut spec.remove, "remove", |value| reading.words(value))?;
    keywords.set(&mut spec.hidden, "hidden", |value| reading.words(value))?;
    keywords.set(&mut spec.unhide, "unhide", |value| reading.words(value))?;
    keywords.set(&mut spec.clues, "clues_from", |value| reading.clues(value))?;
    keywords.set(&mut spec.related, "related_from", |value| reading.pairs(value))?;
    keywords.set(&mut spec.unrelate, "unrelate", |value| reading.pairs(value))?;
    spec.rarities_from = keywords.take("rarities_from", |value| {
        let name = string(value).map_err(|_| wrong_type("a name or a pathlib.Path", value));
        reading.input(value, || Ok(vec![name?]))
    })?;
    keywords.set(&mut spec.common_rarity, "common_rarity", rarity_limit)?;
    keywords.set(&mut spec.endpoint_rarity, "endpoint_rarity", rarity_limit)?;
    spec.language = keywords.take("language", string)?;
    keywords.finish().map(|()| spec)
}

/// Words, or a dict of their rarities.
fn rated_words(words: &Value<'_>) -> PyResult<Vec<(String, Option<u32>)>> {
    let rarities = words.cast::<PyMapping>().ok();
    each_word(words, |word| {
        let rarity =
            rarities.map(|rarities| named("its rarity", &rarities.get_item(word)?, number));
        Ok((spelt(word)?, rarity.transpose()?))
    })
}
