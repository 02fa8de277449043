//! The flags of every command that plays on a dictionary.

use std::path::PathBuf;

use clap::Args;
use rungs::game::{ENDPOINTS, Game, Warning};
use rungs_core::build;
use rungs_core::dictionary::{Folding, RarityLimit};
use rungs_core::graph::{Endpoints, Rules};

use super::dictionary::{DictionaryArgs, FileArgs};
use super::values;
use crate::cli::connection::ConnectionArgs;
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
        let spec = self.dictionary.spec()?;
        let (game, fold) = spec.open(&self.connection.connect(is_bulk)?.host, &mut warn)?;
        Ok(Setup { rules: self.rules.read(self.files(), &fold)?, game, fold })
    }

    /// The same for a command that makes puzzles to publish.
    pub fn open_to_publish(&self) -> Result<Setup, CliError> {
        let setup = self.open(true)?;
        setup.game.publishing_warning().into_iter().for_each(warn);
        Ok(setup)
    }
}

/// The value of `--common-rarity`, with a warning if it can leave out no word.
pub fn common_rarity(flag: Option<RarityLimit>, game: &Game) -> RarityLimit {
    let limit = flag.unwrap_or_default();
    game.rarity_warning(limit).into_iter().for_each(warn);
    limit
}

pub fn warn(warning: Warning) {
    console::say(&warning.message().to_string());
}

#[derive(Args)]
#[command(next_help_heading = "Rules")]
struct RulesArgs {
    /// Which of a ladder's ends must be in the dictionary
    #[arg(long, value_name = "RULE", default_value = "end-listed", value_parser = values::one_of(&ENDPOINTS))]
    endpoints: Endpoints,
    /// Inserting or deleting one letter is a move too
    #[arg(long)]
    insert_delete: bool,
    /// Rearranging the letters is a move too
    #[arg(long)]
    anagram: bool,
    /// Remove the words that are rarer than this
    #[arg(long, value_name = "N")]
    max_rarity: Option<u32>,
    /// Remove these words
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    ban: Vec<String>,
    /// Remove the words in this list
    #[arg(long, value_name = "FILE")]
    ban_file: Vec<PathBuf>,
    /// Remove the dictionary's hidden words
    #[arg(long)]
    skip_hidden: bool,
}

impl RulesArgs {
    fn read(&self, files: &FileArgs, fold: &Folding) -> Result<Rules, CliError> {
        Ok(build!(Rules {
            endpoints: self.endpoints,
            insert_delete: self.insert_delete,
            anagram: self.anagram,
            max_rarity: self.max_rarity,
            banned_words: files.input(&self.ban, &self.ban_file).words(fold, &mut warn)?,
            skip_hidden: self.skip_hidden,
        }))
    }
}
