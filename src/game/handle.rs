//! `Game`: where it runs, and what is known of its dictionary.

use rungs_core::dictionary::{Dictionary, DictionarySettings};
use rungs_core::engine::Engine;
use rungs_core::graph::WordLengthStats;

use super::error::GameError;
use super::servers::Servers;
use super::stop::Stop;
use crate::client::Overview;

/// One dictionary, in this process or on servers. It keeps to the id that it was opened with,
/// even if a name moves. Clones share its graphs, indexes and connections.
#[derive(Clone)]
pub struct Game {
    pub(super) place: Place,
    pub(super) stop: Stop,
    pub(super) overview: Overview,
}

#[derive(Clone)]
pub(super) enum Place {
    Local(Engine),
    Remote(Servers),
}

impl Game {
    /// A game in this process.
    pub fn local(engine: Engine) -> Self {
        let (loaded, settings) =
            (rungs_core::engine::loaded(&engine), engine.dictionary().settings().clone());
        let overview = Overview {
            id: loaded.id_text().into(),
            settings,
            highest_rarity: loaded.highest_rarity(),
            has_hidden_words: loaded.has_hidden_words(),
        };
        Self { place: Place::Local(engine), stop: Stop::default(), overview }
    }

    /// A game on the dictionary that a name or an id means on the servers now.
    pub fn open(servers: Servers, dictionary: &str) -> Result<Self, GameError> {
        let overview = servers.call(async |client| client.overview(dictionary).await)?;
        Ok(Self { stop: servers.stop, place: Place::Remote(servers), overview })
    }

    /// The same game, whose calls give up as `stop` says.
    #[must_use]
    pub fn stopping(self, stop: Stop) -> Self {
        let place = match self.place {
            Place::Local(engine) => Place::Local(engine.cancel_when(move || stop.is_due())),
            Place::Remote(mut servers) => {
                servers.stop = stop;
                Place::Remote(servers)
            }
        };
        Self { place, stop, ..self }
    }

    /// The dictionary's id.
    pub fn id(&self) -> &str {
        &self.overview.id
    }

    /// How the dictionary is played.
    pub fn settings(&self) -> &DictionarySettings {
        &self.overview.settings
    }

    /// The dictionary, if the game runs in this process.
    pub fn local_dictionary(&self) -> Option<&Dictionary> {
        match &self.place {
            Place::Local(engine) => Some(engine.dictionary()),
            Place::Remote(_) => None,
        }
    }

    /// The graph of each word length, shortest first.
    pub fn stats(&self) -> Result<Vec<WordLengthStats>, GameError> {
        match &self.place {
            Place::Local(engine) => engine.stats().map_err(|error| self.stop.explain(error)),
            Place::Remote(servers) => {
                Ok(servers.call(async |client| client.describe(self.id()).await)?.1)
            }
        }
    }
}
