//! Makes a game from its arguments, or from a pickle.

use std::time::Duration;

use pyo3::prelude::*;
use rungs::game::Game;
use rungs::{Dictionary, DictionaryEdit};
use rungs_core::dictionary::format::{read as read_export, write as write_export};
use rungs_files::describe_unknown;

use super::state::{Origin, State};
use crate::backend::{Backend, Place, Resources, ServerOptions};
use crate::errors::{self, invalid};
use crate::input::{self, OwnWords, Reading, built_in, own_words};
use crate::interrupt::on_own_thread;
use crate::keywords::{Keywords, Value, named, seconds};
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

/// All of a game but its dictionary.
struct Setup<'py> {
    settings: Settings,
    /// Read last, since the dictionary may say how words are folded.
    banned_words: Option<Value<'py>>,
    place: Place,
    timeout: Option<Duration>,
}

impl<'py> Setup<'py> {
    fn read(keywords: Keywords<'py>) -> PyResult<Self> {
        let banned_words = keywords.take("banned_words", |words| Ok(words.clone()))?;
        let mut settings = Settings { reading: Reading::read(&keywords)?, ..Settings::default() };
        settings.rules = settings.rules(&keywords)?;
        let (servers, resources) = (ServerOptions::read(&keywords)?, Resources::read(&keywords)?);
        let place =
            servers.map_or(Place::Local(resources), |servers| Place::Remote(servers.into()));
        let timeout = keywords.take("timeout", seconds)?;
        keywords.finish()?;
        Ok(Self { settings, banned_words, place, timeout })
    }

    /// The whole dictionary with this name or id.
    fn fetch(&self, py: Python<'_>, name: &str) -> PyResult<Dictionary> {
        match (built_in(py, name), &self.place) {
            (Err(_), Place::Remote(servers)) => servers.call(py, self.timeout, |servers| {
                servers.call(async |client| client.export(name).await)
            }),
            (found, _) => found,
        }
    }

    /// A game on a dictionary that the caller has at hand.
    fn play(&self, py: Python<'_>, dictionary: Dictionary) -> PyResult<Game> {
        match self.place {
            Place::Local(resources) => on_own_thread(py, move |_| resources.game(dictionary)),
            Place::Remote(ref servers) => {
                servers.open(py, self.timeout, |servers| Game::upload(servers, dictionary))
            }
        }
    }

    /// A game on what the servers make of one of their dictionaries.
    fn edit(&self, py: Python<'_>, base: &str, edit: &DictionaryEdit) -> PyResult<Game> {
        let Place::Remote(servers) = &self.place else {
            unreachable!("a local base is edited as it is read")
        };
        let mut unknown_words = Vec::new();
        let game = servers.open(py, self.timeout, |servers| {
            let game;
            (game, unknown_words) = Game::edit(servers, base, edit)?;
            Ok(game)
        })?;
        errors::pass_on(py, describe_unknown(&unknown_words)).map(|()| game)
    }

    fn open(&self, py: Python<'_>, name: &str) -> PyResult<Game> {
        match &self.place {
            Place::Local(_) => self.play(py, built_in(py, name)?),
            Place::Remote(servers) => {
                servers.open(py, self.timeout, |servers| Game::open(servers, name))
            }
        }
    }

    fn finish(
        self,
        origin: Origin,
        backend: impl FnOnce(Place, Option<Duration>) -> PyResult<Backend>,
    ) -> PyResult<State> {
        let Self { mut settings, banned_words, place, timeout } = self;
        if let Some(words) = banned_words {
            settings.rules.banned_words =
                named("banned_words", &words, |words| input::words(&settings.reading, words))?;
        }
        Ok(State { backend: backend(place, timeout)?, settings, origin })
    }
}

impl State {
    pub fn open(name: Option<&str>, list: Keywords<'_>, keywords: Keywords<'_>) -> PyResult<Self> {
        let (py, mut setup) = (keywords.py(), Setup::read(keywords)?);
        let (fetch, open) = (|name: &str| setup.fetch(py, name), |name: &str| setup.open(py, name));
        let own = own_words(list, &setup.settings.reading, fetch, open)?;
        let (origin, game) = match (own, name) {
            (Some(OwnWords::Whole(dictionary)), _) => {
                (Origin::OwnWords, setup.play(py, dictionary)?)
            }
            (Some(OwnWords::Edit { base_id, edit }), _) => {
                (Origin::OwnWords, setup.edit(py, &base_id, &edit)?)
            }
            (None, Some(name)) => (Origin::Named, setup.open(py, name)?),
            (None, None) => (Origin::Default, setup.open(py, "")?),
        };
        let fold = &mut setup.settings.reading.fold;
        *fold = game.folding_with(fold.clone()).map_err(errors::of_game)?;
        setup.finish(origin, |place, timeout| Ok(Backend::new(place, timeout, game)))
    }

    pub fn save(&self, py: Python<'_>) -> Saved {
        let is_own = self.origin == Origin::OwnWords;
        let export = is_own.then(|| self.backend.with_local_dictionary(py, write_export)).flatten();
        Saved { id: self.backend.id.clone(), export, is_chosen: self.origin != Origin::Default }
    }

    /// The keywords hold the folding that the game had, so no server is needed until a call.
    pub fn restore(saved: Saved, keywords: Keywords<'_>) -> PyResult<Self> {
        let (py, Saved { id, export, is_chosen }) = (keywords.py(), saved);
        let origin = match export {
            Some(_) => Origin::OwnWords,
            None if is_chosen => Origin::Named,
            None => Origin::Default,
        };
        Setup::read(keywords)?.finish(origin, |place, timeout| {
            let resources = match place {
                Place::Local(resources) => resources,
                Place::Remote(servers) => return Ok(Backend::unconnected(servers, timeout, id)),
            };
            let dictionary = match export {
                Some(export) => {
                    on_own_thread(py, move |_| read_export(&export))?.map_err(invalid)?
                }
                None => built_in(py, &id)?,
            };
            Ok(Backend::new(Place::Local(resources), timeout, resources.game(dictionary)))
        })
    }
}
