//! The rules of the game, as flags.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rungs_core::build;
use rungs_core::dictionary::Folding;
use rungs_core::graph::{self, Rules};

use super::FileArgs;
use crate::cli::CliError;

#[derive(Clone, Copy, ValueEnum)]
enum Endpoints {
    EndListed,
    Any,
    BothListed,
}

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct RulesArgs {
    /// Which of a ladder's ends must be in the dictionary
    #[arg(long, value_name = "RULE", default_value = "end-listed")]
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
    pub fn read(&self, files: &FileArgs, fold: &Folding) -> Result<Rules, CliError> {
        let endpoints = match self.endpoints {
            Endpoints::EndListed => graph::Endpoints::EndListed,
            Endpoints::Any => graph::Endpoints::Any,
            Endpoints::BothListed => graph::Endpoints::BothListed,
        };
        Ok(build!(Rules {
            endpoints,
            insert_delete: self.insert_delete,
            anagram: self.anagram,
            max_rarity: self.max_rarity,
            banned_words: files.gather(&self.ban, &self.ban_file, fold)?,
            skip_hidden: self.skip_hidden,
        }))
    }
}
