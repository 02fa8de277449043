//! The flags of every command that plays on a dictionary.

use clap::Args;

use super::rules::RulesArgs;
use super::{ConnectionArgs, DictionaryArgs, FileArgs};
use crate::{
    cli::{CliError, console},
    client::Client,
    dictionary::{RarityDefaults, RarityLimit},
    graph::Rules,
};

#[derive(Args)]
pub struct GameArgs {
    #[command(flatten)]
    rules: RulesArgs,
    #[command(flatten)]
    pub dictionary: DictionaryArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl GameArgs {
    pub fn files(&self) -> &FileArgs {
        &self.dictionary.files
    }

    /// Those of the dictionary that `play` gave, or of the one that its rarities came from.
    pub fn rarity_defaults(&self, dictionary: &str) -> RarityDefaults {
        RarityDefaults::of(self.files().rarities_from.as_deref().unwrap_or(dictionary))
    }

    /// Says so if `--common-rarity` was given a number that can leave out no word.
    pub async fn tell_if_rarity_is_idle(
        &self,
        client: &Client,
        dictionary: &str,
        limit: RarityLimit,
    ) {
        if matches!(limit, RarityLimit::AtMost(_))
            && self.dictionary.has_rarities(client, dictionary).await == Some(false)
        {
            console::say(
                "--common-rarity can have no effect, because every rarity is 0; a list can take \
                 its rarities from a dictionary, as with --rarities-from english:games",
            );
        }
    }

    /// Reads the word lists, connects, and runs `play` with the dictionary's
    /// name or id and the rules. `is_bulk` says that an index may pay.
    pub fn play<T>(
        &self,
        is_bulk: bool,
        play: impl AsyncFnOnce(&Client, String, Rules) -> Result<T, CliError>,
    ) -> Result<T, CliError> {
        let rules = self.rules.read(self.files())?;
        self.dictionary.with(&self.connection, is_bulk, async |client, dictionary| {
            play(client, dictionary, rules).await
        })
    }
}
