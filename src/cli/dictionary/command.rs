//! The subcommands of `rungs dictionary`, and those that only pass a dictionary or a list on.

use clap::{Args, Subcommand};
use rungs::game::GameSpec;
use rungs_core::dictionary::format;

use super::{look_up, purge, register, show, summary};
use crate::cli::args::{DictionaryArgs, SettingsArgs, warn};
use crate::cli::connection::ConnectionArgs;
use crate::cli::console::{self, Progress};
use crate::cli::error::CliError;
use crate::cli::output::{Format, Printer};

pub const EXAMPLES: &str = "\
Examples:
  rungs dictionary register game common.txt accepted.txt --hidden rude.txt --server localhost
  rungs dictionary register french mots.txt --fold accents --language fr --store ./dictionaries
  rungs dictionary register game new.txt --base game --hidden rude.txt --server localhost
  rungs dictionary show game --server localhost
  rungs dictionary look-up cold flam
  rungs dictionary export game --server localhost > game.txt
  rungs dictionary list --server localhost
  rungs dictionary delete game --server localhost";

#[derive(Subcommand)]
pub enum DictionaryCommand {
    /// Store word lists, or an edit of a dictionary, under a name
    #[command(after_help = EXAMPLES)]
    Register(register::RegisterArgs),
    /// Describe a dictionary, its settings, its earlier ids, and the graph of each word length
    #[command(after_help = EXAMPLES)]
    Show {
        /// How to write the description
        #[arg(long, default_value = "text")]
        format: Format,
        #[command(flatten)]
        subject: Subject,
    },
    /// Say whether a dictionary has some words, how rare they are, and their clues
    #[command(after_help = EXAMPLES)]
    LookUp(look_up::LookUpArgs),
    /// Write a dictionary as a file that registers to the same id
    #[command(after_help = EXAMPLES)]
    Export {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        settings: SettingsArgs,
    },
    /// List every name, then every id that has none
    #[command(after_help = EXAMPLES)]
    List {
        /// How to write the list
        #[arg(long, default_value = "text")]
        format: Format,
        #[command(flatten)]
        connection: ConnectionArgs,
    },
    /// Remove a name, or retire an id that has none
    #[command(after_help = EXAMPLES)]
    Delete {
        /// The name or id
        name: String,
        #[command(flatten)]
        connection: ConnectionArgs,
    },
    /// Erase the files of retired ids, while no server runs
    Purge(purge::PurgeArgs),
}

/// The dictionary to look at.
#[derive(Args)]
pub struct Subject {
    /// Its name or id, as for --dictionary
    #[arg(conflicts_with_all = ["dictionary", "words", "base"])]
    name: Option<String>,
    #[command(flatten)]
    choice: DictionaryArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Subject {
    fn spec(&self) -> Result<GameSpec, CliError> {
        let spec = self.choice.spec()?;
        Ok(GameSpec { name: self.name.clone().unwrap_or(spec.name), ..spec })
    }
}

pub fn run(command: DictionaryCommand) -> Result<(), CliError> {
    match command {
        DictionaryCommand::Register(args) => register::run(args),
        DictionaryCommand::Show { format, subject } => {
            show::run(format, subject.spec()?, &subject.connection)
        }
        DictionaryCommand::LookUp(args) => look_up::run(args),
        DictionaryCommand::Export { subject, settings } => {
            let (spec, progress) = (settings.apply(subject.spec()?), Progress::waiting());
            let dictionary =
                spec.dictionary(&subject.connection.connect(false)?.host, &mut warn)?;
            drop(progress);
            console::print(&format::write(&dictionary))
        }
        DictionaryCommand::List { format, connection } => list(format, &connection),
        DictionaryCommand::Delete { name, connection } => {
            Ok(connection.connect(false)?.delete(&name)?)
        }
        DictionaryCommand::Purge(args) => Ok(purge::run(args)?),
    }
}

fn list(format: Format, connection: &ConnectionArgs) -> Result<(), CliError> {
    let mut printer = Printer::new(format, &summary::COLUMNS);
    for dictionary in connection.connect(false)?.list()? {
        match &mut printer {
            Printer::Text(text) => summary::describe(text, &dictionary),
            Printer::Records(records) => records.write(&summary::fields(&dictionary)),
        }
    }
    printer.finish()
}
