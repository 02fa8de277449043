//! The flags of every command that plays on a dictionary.

use clap::Args;
use rungs::game::Game;
use rungs_core::dictionary::{Folding, RarityLimit};
use rungs_core::graph::Rules;

use super::rules::RulesArgs;
use super::{ConnectionArgs, DictionaryArgs, FileArgs};
use crate::cli::{CliError, console};

#[derive(Args)]
pub struct GameArgs {
    #[command(flatten)]
    rules: RulesArgs,
    #[command(flatten)]
    pub dictionary: DictionaryArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

/// What those flags come to.
pub struct Setup {
    pub game: Game,
    pub rules: Rules,
    /// For every word that the command reads, typed ones too.
    pub fold: Folding,
}

impl GameArgs {
    pub fn files(&self) -> &FileArgs {
        &self.dictionary.files
    }

    /// Opens the dictionary and reads the rules. `is_bulk` says that an index may pay.
    pub fn open(&self, is_bulk: bool) -> Result<Setup, CliError> {
        let asked = self.files().fold()?;
        let game = self.dictionary.open(&self.connection, is_bulk)?;
        let fold = game.folding_with(asked)?;
        Ok(Setup { rules: self.rules.read(self.files(), &fold)?, game, fold })
    }

    /// The same for a command that makes puzzles to publish, with a note if no word is hidden.
    pub fn open_to_publish(&self) -> Result<Setup, CliError> {
        let setup = self.open(true)?;
        if !setup.game.has_hidden_words() {
            console::say(
                "this dictionary hides no word, so a puzzle may show an offensive one; give such \
                 words to --hidden, or take them from a dictionary with --rarities-from",
            );
        }
        Ok(setup)
    }
}

/// The value of `--common-rarity`, with a note if it can leave out no word.
pub fn common_rarity(flag: Option<RarityLimit>, game: &Game) -> RarityLimit {
    let limit = flag.unwrap_or_default();
    if game.ignores(limit) {
        console::say(
            "--common-rarity can have no effect, because every rarity is 0; a list can take its \
             rarities from a dictionary, as with --rarities-from english:games",
        );
    }
    limit
}
