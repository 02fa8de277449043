//! `Game`: where it runs, and what is known of its dictionary.

use rungs_core::dictionary::{
    Dictionary, DictionaryEdit, DictionarySettings, Folding, RarityLimit,
};
use rungs_core::engine::{Engine, Error};
use rungs_core::graph::WordLengthStats;

use super::error::GameError;
use super::servers::Servers;
use super::stop::Stop;
use crate::client::{Naming, Overview};

/// One dictionary, in this process or on servers. It keeps to the id that it was opened with,
/// even if a name moves. Clones share its graphs, indexes and connections.
#[derive(Clone)]
pub struct Game {
    pub(super) place: Place,
    pub(super) stop: Stop,
    overview: Overview,
}

#[derive(Clone)]
pub(super) enum Place {
    Local(Engine),
    Remote(Servers),
}

impl Game {
    /// A game in this process.
    pub fn local(engine: Engine) -> Self {
        let (loaded, settings) = (&engine.dictionary, engine.dictionary().settings().clone());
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

    /// A game on a dictionary that is first registered on the servers, with no name.
    pub fn upload(servers: Servers, dictionary: Dictionary) -> Result<Self, GameError> {
        let stored = servers.call(async |client| client.register(dictionary, None, false).await)?;
        Self::open(servers, &stored.id)
    }

    /// A game on a dictionary that the servers make of `base`, with no name. Also gives the words
    /// to change that it lacks.
    pub fn edit(
        servers: Servers,
        base: &str,
        edit: &DictionaryEdit,
    ) -> Result<(Self, Vec<String>), GameError> {
        let stored =
            servers.call(async |client| client.edit(base, edit, &Naming::default()).await)?;
        Ok((Self::open(servers, &stored.dictionary.id)?, stored.unknown_words))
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

    /// Whether the dictionary keeps any word out of puzzles and hints.
    pub fn has_hidden_words(&self) -> bool {
        self.overview.has_hidden_words
    }

    /// Whether a limit that the caller chose can leave out no word, because every rarity is 0.
    pub fn ignores(&self, limit: RarityLimit) -> bool {
        matches!(limit, RarityLimit::AtMost(_)) && self.overview.highest_rarity == 0
    }

    /// The folding for the words that a caller reads: the dictionary's own, or else `asked`, which
    /// serves a list that was stored folded but with no settings. Fails if both are set and differ.
    pub fn folding_with(&self, asked: Folding) -> Result<Folding, GameError> {
        match &self.settings().folding {
            own if !own.is_active() => Ok(asked),
            own if !asked.is_active() || asked == *own => Ok(own.clone()),
            own => {
                let cause =
                    format_args!("leave it out, since the dictionary has its own: {}", own.rules());
                Err(Error::invalid("fold", cause).into())
            }
        }
    }

    /// The dictionary, if the game runs in this process.
    pub fn local_dictionary(&self) -> Option<&Dictionary> {
        match &self.place {
            Place::Local(engine) => Some(engine.dictionary()),
            Place::Remote(_) => None,
        }
    }

    /// The servers, unless the game runs in this process.
    pub fn servers(&self) -> Option<&Servers> {
        match &self.place {
            Place::Local(_) => None,
            Place::Remote(servers) => Some(servers),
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
