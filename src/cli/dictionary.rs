//! `rungs dictionary`

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{
    CliError,
    args::{ConnectionArgs, DictionaryArgs, FileArgs, Locally},
    console::{self, Progress},
    counted::counted,
    output::{Format, Printer, Text},
    purge,
};
use crate::{
    client::{Client, DictionaryInfo},
    dictionary::format,
    engine::columns::Field,
    graph::WordLengthStats,
};

pub const EXAMPLES: &str = "\
Examples:
  rungs dictionary register game common.txt accepted.txt --hidden rude.txt --server localhost
  rungs dictionary register french /usr/share/dict/french --store ./dictionaries
  rungs dictionary show english
  rungs dictionary export game --server localhost > game.txt
  rungs dictionary list --server localhost
  rungs dictionary delete game --server localhost";

const COLUMNS: [&str; 3] = ["id", "name", "word_count"];
const STATS_COLUMNS: [&str; 6] =
    ["word_length", "words", "edges", "components", "isolated_words", "largest_component"];

#[derive(Subcommand)]
pub enum DictionaryCommand {
    /// Store word lists under a name
    #[command(after_help = EXAMPLES)]
    Register(RegisterArgs),
    /// Describe a dictionary, and the graph of each word length
    #[command(after_help = EXAMPLES)]
    Show {
        /// How to write the description
        #[arg(long, default_value = "text")]
        format: Format,
        #[command(flatten)]
        subject: Subject,
    },
    /// Write a dictionary as a file that registers to the same id
    #[command(after_help = EXAMPLES)]
    Export(Subject),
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

#[derive(Args)]
pub struct RegisterArgs {
    /// Up to 63 of a-z, 0-9, `.`, `_` and `-`
    name: String,
    /// Word lists; `-` is standard input. Several make tiers, the commonest first
    #[arg(value_name = "FILE", required = true)]
    lists: Vec<PathBuf>,
    /// Move the name if it points to other words
    #[arg(long)]
    replace: bool,
    /// How to write the result
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

/// The dictionary to look at.
#[derive(Args)]
pub struct Subject {
    /// Its name or id, as for --dictionary
    #[arg(conflicts_with_all = ["dictionary", "words"])]
    name: Option<String>,
    #[command(flatten)]
    choice: DictionaryArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Subject {
    fn with<T>(
        &self,
        work: impl AsyncFnOnce(&Client, &str) -> Result<T, CliError>,
    ) -> Result<T, CliError> {
        let _progress = Progress::waiting();
        self.choice.with(&self.connection, false, async |client, chosen| {
            work(client, self.name.as_deref().unwrap_or(&chosen)).await
        })
    }
}

pub fn run(command: DictionaryCommand) -> Result<(), CliError> {
    match command {
        DictionaryCommand::Register(args) => register(args),
        DictionaryCommand::Show { format, subject } => show(format, &subject),
        DictionaryCommand::Export(subject) => export(&subject),
        DictionaryCommand::List { format, connection } => list(format, &connection),
        DictionaryCommand::Delete { name, connection } => {
            connection.run(Locally::STORE_ONLY, async |client| Ok(client.delete(&name).await?))
        }
        DictionaryCommand::Purge(args) => Ok(purge::run(args)?),
    }
}

fn fields(dictionary: &DictionaryInfo) -> Vec<Field<'_>> {
    let name = dictionary.name.as_deref().map_or(Field::Missing, Field::Text);
    vec![Field::Text(&dictionary.id), name, dictionary.word_count.into()]
}

fn describe(text: &mut Text, dictionary: &DictionaryInfo) {
    let name = dictionary.name.as_deref().unwrap_or("(no name)");
    text.put(&console::printable(&format!("{name}  {}  ", dictionary.id)));
    text.count(dictionary.word_count, "word").put("\n");
}

fn register(args: RegisterArgs) -> Result<(), CliError> {
    let _progress = Progress::waiting();
    let upload = args.files.read_lists(&args.lists, &args.connection)?;
    let send = async |client: &Client| upload.send(client, &args.name, args.replace).await;
    args.connection.create_store()?;
    let dictionary = args.connection.run(Locally::STORE_ONLY, send)?;
    let kept = u64::from(dictionary.word_count);
    let (merged, skipped) = ((upload.entries() as u64).saturating_sub(kept), upload.skipped as u64);
    console::say(&format!(
        "kept {}, merged {}, skipped {skipped}",
        counted(kept, "word"),
        counted(merged, "repeat")
    ));
    if !args.connection.is_durable() {
        console::say("nothing was stored: give --server or --store to keep the dictionary");
    }
    let mut printer = Printer::new(args.format, &[&COLUMNS[..], &["merged", "skipped"]].concat());
    match &mut printer {
        Printer::Text(text) => describe(text, &dictionary),
        Printer::Records(records) => {
            let counts = [Field::Number(merged), Field::Number(skipped)];
            records.write(&[&fields(&dictionary)[..], &counts].concat());
        }
    }
    printer.flush()
}

fn figures(stats: &WordLengthStats) -> [u64; 6] {
    [
        stats.word_length.into(),
        stats.words.into(),
        stats.edges,
        stats.components.into(),
        stats.isolated_words.into(),
        stats.largest_component.into(),
    ]
}

fn show(format: Format, subject: &Subject) -> Result<(), CliError> {
    let (dictionary, stats) =
        subject.with(async |client, name| Ok(client.describe(name).await?))?;
    let mut printer = Printer::new(format, &[&COLUMNS[..], &STATS_COLUMNS].concat());
    match &mut printer {
        Printer::Text(text) => {
            describe(text, &dictionary);
            let headings = ["letters", "words", "edges", "components", "isolated", "largest"];
            let rows = stats.iter().map(|stats| figures(stats).map(|figure| figure.to_string()));
            for row in [headings.map(String::from)].into_iter().chain(rows) {
                text.put(&row.map(|cell| format!("{cell:>11}")).join(" ")).put("\n");
            }
        }
        Printer::Records(records) => {
            for figures in stats.iter().map(figures) {
                records.write(&[&fields(&dictionary)[..], &figures.map(Field::Number)].concat());
            }
        }
    }
    printer.flush()
}

/// Holds the file until it is whole: its first line counts the words, and a
/// failed export should leave nothing that looks like a list.
fn export(subject: &Subject) -> Result<(), CliError> {
    let dictionary = subject.with(async |client, name| Ok(client.export(name).await?))?;
    console::print(&format::write(&dictionary))
}

fn list(format: Format, connection: &ConnectionArgs) -> Result<(), CliError> {
    let mut printer = Printer::new(format, &COLUMNS);
    for dictionary in
        connection.run(Locally::STORE_ONLY, async |client| Ok(client.list().await?))?
    {
        match &mut printer {
            Printer::Text(text) => describe(text, &dictionary),
            Printer::Records(records) => records.write(&fields(&dictionary)),
        }
    }
    printer.flush()
}
