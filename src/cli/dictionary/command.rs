//! The subcommands of `rungs dictionary`, and those that only pass a dictionary or a list on.

use clap::{Args, Subcommand};
use rungs_core::dictionary::{Dictionary, format};
use rungs_files::WordList;

use super::{look_up, purge, register, show, summary};
use crate::cli::args::{ConnectionArgs, DictionaryArgs, SettingsArgs};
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
    fn into_parts(self) -> (DictionaryArgs, ConnectionArgs) {
        let dictionary = self.name.or(self.choice.dictionary);
        (DictionaryArgs { dictionary, ..self.choice }, self.connection)
    }
}

pub fn run(command: DictionaryCommand) -> Result<(), CliError> {
    match command {
        DictionaryCommand::Register(args) => register::run(args),
        DictionaryCommand::Show { format, subject } => {
            let (choice, connection) = subject.into_parts();
            show::run(format, &choice, &connection)
        }
        DictionaryCommand::LookUp(args) => look_up::run(args),
        DictionaryCommand::Export { subject, settings } => {
            console::print(&format::write(&to_export(subject, &settings)?))
        }
        DictionaryCommand::List { format, connection } => list(format, &connection),
        DictionaryCommand::Delete { name, connection } => connection.host(false)?.delete(&name),
        DictionaryCommand::Purge(args) => Ok(purge::run(args)?),
    }
}

fn to_export(subject: Subject, settings: &SettingsArgs) -> Result<Dictionary, CliError> {
    let ((choice, connection), _progress) = (subject.into_parts(), Progress::waiting());
    let host = || connection.host(false);
    if let Some(mut own) = choice.read(&connection, false)? {
        settings.apply(&mut own.list.settings);
        return own.build(host);
    }
    let stored = host()?.fetch(&choice.name())?;
    let mut list = WordList::new(Some(stored.settings()), &choice.files.fold()?);
    settings.apply(&mut list.settings);
    if list.settings == *stored.settings() {
        return Ok(stored);
    }
    Ok(stored.edit(&list.into_edit())?.dictionary)
}

fn list(format: Format, connection: &ConnectionArgs) -> Result<(), CliError> {
    let mut printer = Printer::new(format, &summary::COLUMNS);
    for dictionary in connection.host(false)?.list()? {
        match &mut printer {
            Printer::Text(text) => summary::describe(text, &dictionary),
            Printer::Records(records) => records.write(&summary::fields(&dictionary)),
        }
    }
    printer.flush()
}
