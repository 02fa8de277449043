//! Which dictionary to use.

use std::env;
use std::path::PathBuf;

use clap::Args;
use rungs::game::Game;
use rungs_core::dictionary::BuiltIn;

use super::connection::ConnectionArgs;
use super::files::FileArgs;
use crate::cli::CliError;
use crate::cli::own_words::OwnWords;

const DEFAULT_VARIABLE: &str = "RUNGS_DICTIONARY";

#[derive(Args)]
#[command(next_help_heading = "Dictionary")]
pub struct DictionaryArgs {
    #[arg(long, value_name = "NAME", help = name_help(), conflicts_with_all = ["words", "base"])]
    pub dictionary: Option<String>,
    /// Use this word list. Repeat it for tiers, the commonest first
    #[arg(long, value_name = "FILE")]
    pub words: Vec<PathBuf>,
    #[command(flatten)]
    pub files: FileArgs,
}

fn name_help() -> String {
    let default = format!("[default: ${DEFAULT_VARIABLE}, else english:games]");
    format!("{}, or a registered name or id {default}", BuiltIn::names())
}

impl DictionaryArgs {
    /// Whether the command line itself chooses one.
    pub fn is_named(&self) -> bool {
        self.dictionary.is_some() || self.has_own_words()
    }

    pub fn has_own_words(&self) -> bool {
        !self.words.is_empty() || self.files.base.is_some()
    }

    /// The name or id that is meant where there are no `--words`. Empty means the default.
    pub fn name(&self) -> String {
        // The variable is read here, since clap would take it to clash with `--words`.
        let default =
            || env::var_os(DEFAULT_VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
        self.dictionary.clone().unwrap_or_else(default)
    }

    /// What `--words` and `--base` describe, if either is given.
    pub fn read(
        &self,
        connection: &ConnectionArgs,
        is_bulk: bool,
    ) -> Result<Option<OwnWords>, CliError> {
        if !self.has_own_words() {
            return self.files.refuse_list_flags().map(|()| None);
        }
        self.files.read_lists(&self.words, connection, is_bulk).map(Some)
    }

    /// `is_bulk` says that an index may pay.
    pub fn open(&self, connection: &ConnectionArgs, is_bulk: bool) -> Result<Game, CliError> {
        match self.read(connection, is_bulk)? {
            Some(own) => own.play(|| connection.host(is_bulk)),
            None => connection.host(is_bulk)?.open(&self.name()),
        }
    }
}
