//! The flags of every command that plays on a dictionary.

use clap::Args;

use super::rules::RulesArgs;
use super::{ConnectionArgs, DictionaryArgs, FileArgs};
use crate::{cli::CliError, client::Client, graph::Rules};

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
