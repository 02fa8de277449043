//! The flags that several commands share.

mod connection;
mod files;
mod rules;
pub mod values;

pub use connection::{ConnectionArgs, Locally};
pub use files::{DictionaryArgs, FileArgs, read_each};

use clap::Args;
use rules::RulesArgs;

use super::CliError;
use crate::{client::Client, proto::Rules};

/// What every command that plays on a dictionary takes.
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
