//! A dictionary that the command line describes: word lists, or changes to a base.

use rungs::client::{DictionaryInfo, Naming};
use rungs::game::Game;
use rungs_core::dictionary::{Dictionary, Edited};
use rungs_files::{WordList, describe_unknown};

use super::console;
use super::error::CliError;
use super::host::Host;

pub struct OwnWords {
    pub list: WordList,
    pub base: Option<Game>,
    /// How many entries of the lists were left out.
    pub skipped: usize,
}

impl OwnWords {
    /// Makes the dictionary in this process, even if its base is on servers.
    pub fn build(
        self,
        host: impl FnOnce() -> Result<Host, CliError>,
    ) -> Result<Dictionary, CliError> {
        let Edited { dictionary, unknown_words, .. } = match self.base {
            None => self.list.build()?,
            Some(base) => match base.local_dictionary() {
                Some(base) => base.edit(&self.list.into_edit())?,
                None => host()?.fetch(base.id())?.edit(&self.list.into_edit())?,
            },
        };
        tell_of(&unknown_words);
        Ok(dictionary)
    }

    pub fn play(self, host: impl Fn() -> Result<Host, CliError>) -> Result<Game, CliError> {
        if let Some(base) = &self.base
            && let Some(servers) = base.servers()
        {
            let (game, unknown_words) =
                Game::edit(servers.clone(), base.id(), &self.list.into_edit())?;
            tell_of(&unknown_words);
            return Ok(game);
        }
        let dictionary = self.build(&host)?;
        host()?.play(dictionary)
    }

    pub fn register(
        self,
        host: impl Fn() -> Result<Host, CliError>,
        naming: &Naming,
    ) -> Result<DictionaryInfo, CliError> {
        if let Some(base) = &self.base
            && let Some(servers) = base.servers()
        {
            let edit = self.list.into_edit();
            let stored =
                servers.call(async |client| client.edit(base.id(), &edit, naming).await)?;
            tell_of(&stored.unknown_words);
            return Ok(stored.dictionary);
        }
        let dictionary = self.build(&host)?;
        host()?.register(dictionary, naming)
    }
}

fn tell_of(unknown_words: &[String]) {
    describe_unknown(unknown_words).iter().for_each(|note| console::say(note));
}
