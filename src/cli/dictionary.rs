//! `rungs dictionary` and its subcommands.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use rungs::client::{DictionaryInfo, Naming};
use rungs::game::{Game, GameSpec, Record};
use rungs::registry::{Catalog, Reference, Store};
use rungs::service::StartError;
use rungs_core::build;
use rungs_core::dictionary::{DictionaryId, format};
use rungs_core::graph::WordLengthStats;
use rungs_files::counted;
use rungs_files::output::columns;
use rungs_files::output::columns::{Column, Field, Kind};

use super::args::{DictionaryArgs, FileArgs, SettingsArgs, warn};
use super::connection::ConnectionArgs;
use super::console::{self, Progress};
use super::error::CliError;
use super::output::{Format, Printer, Text};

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
    Register(RegisterArgs),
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
    LookUp(LookUpArgs),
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
    /// Remove a name, or retire an id that no name has, now or in its history
    #[command(after_help = EXAMPLES)]
    Delete {
        /// The name or id
        name: String,
        #[command(flatten)]
        connection: ConnectionArgs,
    },
    /// Erase the files of retired ids, while no server runs
    Purge(PurgeArgs),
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
        DictionaryCommand::Register(args) => register(args),
        DictionaryCommand::Show { format, subject } => {
            show(format, subject.spec()?, &subject.connection)
        }
        DictionaryCommand::LookUp(args) => look_up(args),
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
        DictionaryCommand::Purge(args) => Ok(purge(args)?),
    }
}

fn list(format: Format, connection: &ConnectionArgs) -> Result<(), CliError> {
    let mut printer = Printer::new(format, &[&COLUMNS[..], &[text("history_of")]].concat(), || {
        Record::plain("list", None)
    });
    for dictionary in connection.connect(false)?.list()? {
        match &mut printer {
            Printer::Text(text) => describe(text, &dictionary),
            Printer::Records(records) => {
                let history_of =
                    dictionary.history_of.as_deref().map_or(Field::Missing, Field::Text);
                records.write(&[fields(&dictionary), vec![history_of]].concat());
            }
        }
    }
    printer.finish()
}

#[derive(Args)]
pub struct RegisterArgs {
    /// Up to 63 of a-z, 0-9, `.`, `_` and `-`
    name: String,
    /// Word lists; `-` is standard input. Several make tiers, the commonest first
    #[arg(value_name = "FILE", required_unless_present = "base")]
    lists: Vec<PathBuf>,
    /// Move the name if it points to other words or settings
    #[arg(long)]
    replace: bool,
    /// Move the name, but only from this id [default: the id that was read, if --base is NAME]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    expect: Option<String>,
    /// How to write the result
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

fn register(args: RegisterArgs) -> Result<(), CliError> {
    let _progress = Progress::waiting();
    let spec = args.settings.apply(args.files.spec(&args.lists)?);
    let connection = args.connection.connect(false)?;
    if spec.base.is_some() {
        connection.make_store()?;
    }
    let own = spec.read(&connection.host, &mut warn)?;
    let own_base = own.base.as_ref().filter(|_| args.files.base.as_ref() == Some(&args.name));
    let expected = args.expect.as_deref().or(own_base.map(Game::id));
    let naming = Naming::default().name(&args.name).replace(args.replace || expected.is_some());
    let naming = naming.expected_id(expected.unwrap_or_default());
    let (entries, skipped) = (own.list.entry_count() as u64, own.list.skipped);
    let dictionary = connection.register(own, &naming)?;
    let kept = u64::from(dictionary.word_count);
    let (merged, skipped) = (entries.saturating_sub(kept), skipped as u64);
    console::say(&format!(
        "kept {}, merged {}, skipped {skipped}",
        counted(kept, "word"),
        counted(merged, "repeat")
    ));
    if !args.connection.is_durable() {
        console::say("nothing was stored: give --server or --store to keep the dictionary");
    }
    let mut printer = Printer::new(
        args.format,
        &[&COLUMNS[..], &["merged", "skipped"].map(number)].concat(),
        || Record::plain("register", Some(&dictionary.id)),
    );
    match &mut printer {
        Printer::Text(text) => describe(text, &dictionary),
        Printer::Records(records) => {
            let counts = [Field::Number(merged), Field::Number(skipped)];
            records.write(&[&fields(&dictionary)[..], &counts].concat());
        }
    }
    printer.finish()
}

const STATS: [&str; 6] =
    ["word_length", "words", "edges", "components", "isolated_words", "largest_component"];
const SETTINGS: [Column; 5] = [
    number("common_rarity"),
    number("endpoint_rarity"),
    text("language"),
    text("fold"),
    text("keep_letters"),
];

const EARLIER_IDS: Column = Column { name: "earlier_ids", kind: Kind::Words };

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

fn show(format: Format, spec: GameSpec, connection: &ConnectionArgs) -> Result<(), CliError> {
    let progress = Progress::waiting();
    let name = match Reference::parse(&spec.name) {
        Ok(Reference::Name(name)) if !spec.has_own_words() => Some(name.to_string()),
        _ => None,
    };
    let connection = connection.connect(false)?;
    let (game, _) = spec.open(&connection.host, &mut warn)?;
    let stats = game.stats()?;
    let earlier_ids = match &name {
        Some(name) => connection.earlier_ids(name)?,
        None => Vec::new(),
    };
    drop(progress);
    let word_count = stats.iter().map(|stats| stats.words).sum();
    let dictionary = build!(DictionaryInfo { id: game.id().into(), name, word_count });
    let (own, rules) = (game.settings(), game.settings().folding.rules());
    let texts = [&own.language, &rules, own.folding.keep_letters()];
    let texts = texts.map(|text| if text.is_empty() { Field::Missing } else { Field::Text(text) });
    let settings = [&[own.common_rarity.into(), own.endpoint_rarity.into()], &texts[..]].concat();

    let mut printer = Printer::new(
        format,
        &[&COLUMNS[..], &STATS.map(number), &SETTINGS, &[EARLIER_IDS]].concat(),
        || Record::plain("show", Some(game.id())),
    );
    match &mut printer {
        Printer::Text(text) => {
            describe(text, &dictionary);
            for (Column { name, .. }, value) in SETTINGS.iter().zip(settings) {
                match value {
                    Field::Number(number) => text.put(&format!("{name}: {number}\n")),
                    Field::Text(value) => {
                        text.put(&format!("{name}: {}\n", console::printable(value)))
                    }
                    _ => continue,
                };
            }
            for id in &earlier_ids {
                text.put(&format!("earlier: {}\n", console::printable(id)));
            }
            let headings = ["letters", "words", "edges", "components", "isolated", "largest"];
            let rows = stats.iter().map(|stats| figures(stats).map(|figure| figure.to_string()));
            for row in [headings.map(String::from)].into_iter().chain(rows) {
                text.put(&row.map(|cell| format!("{cell:>11}")).join(" ")).put("\n");
            }
        }
        Printer::Records(records) => {
            for figures in stats.iter().map(figures) {
                records.write(
                    &[
                        &fields(&dictionary)[..],
                        &figures.map(Field::Number),
                        &settings,
                        &[Field::Words(&earlier_ids)],
                    ]
                    .concat(),
                );
            }
        }
    }
    printer.finish()
}

#[derive(Args)]
pub struct LookUpArgs {
    /// The words to look for
    #[arg(value_name = "WORD", required = true)]
    wanted: Vec<String>,
    /// How to write what is found
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    dictionary: DictionaryArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

fn look_up(args: LookUpArgs) -> Result<(), CliError> {
    let (game, fold) =
        args.dictionary.spec()?.open(&args.connection.connect(false)?.host, &mut warn)?;
    let mut printer = Printer::new(args.format, &columns::WORD_INFO, || {
        Record::plain("look_up", Some(game.id()))
    });
    for info in game.look_up(args.wanted.iter().map(|word| fold.apply(word)))? {
        match &mut printer {
            Printer::Text(text) => {
                match info.rarity {
                    Some(rarity) => text.word(&info.word).put("  rarity ").number(rarity),
                    None => text.word(&info.word).put("  not in the dictionary"),
                }
                .put(if info.hidden { ", hidden" } else { "" });
                let clue = info.clue.iter().map(|clue| format!("  {}", console::printable(clue)));
                text.put(&clue.collect::<String>()).put("\n");
            }
            Printer::Records(records) => records.write(&columns::word_info(&info)),
        }
    }
    printer.finish()
}

const PURGE_NOTES: &str = "\
Stop every server that uses the store first: a purge could race with a registration.

Examples:
  rungs dictionary purge --store s3://puzzles/rungs
  rungs dictionary purge sha256:HEX --store /var/lib/rungs";

#[derive(clap::Args)]
#[command(after_help = PURGE_NOTES)]
pub struct PurgeArgs {
    /// Ids with no name to erase too, as when the store is too full to delete them
    #[arg(value_name = "ID", value_parser = |text: &str| DictionaryId::parse(text).ok_or("give sha256: and 64 hex digits"))]
    ids: Vec<DictionaryId>,
    /// The servers' store: a folder, or s3://BUCKET/PREFIX
    #[arg(long, env = "RUNGS_STORE", value_name = "LOCATION", default_value = rungs::service::DEFAULT_STORE)]
    store: String,
}

/// Prints each id whose words it removed.
fn purge(args: PurgeArgs) -> Result<(), StartError> {
    // The store gives the details of its errors only to the log.
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::WARN)
        .with_writer(std::io::stderr)
        .init();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let purged = runtime.block_on(Catalog::new(Store::open(&args.store)?).purge(&args.ids))?;
    eprintln!("Retired dictionaries purged: {}.", purged.len());
    match purged.iter().try_for_each(|id| writeln!(std::io::stdout(), "{id}")) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// How every subcommand's results begin.
const COLUMNS: [Column; 3] = [text("id"), text("name"), number("word_count")];

const fn text(name: &'static str) -> Column {
    Column { name, kind: Kind::Text }
}

const fn number(name: &'static str) -> Column {
    Column { name, kind: Kind::Number }
}

fn fields(dictionary: &DictionaryInfo) -> Vec<Field<'_>> {
    let name = dictionary.name.as_deref().map_or(Field::Missing, Field::Text);
    vec![Field::Text(&dictionary.id), name, dictionary.word_count.into()]
}

fn describe(text: &mut Text, dictionary: &DictionaryInfo) {
    let name = match (&dictionary.name, &dictionary.history_of) {
        (Some(name), _) => name.clone(),
        (None, Some(name)) => format!("(was {name})"),
        (None, None) => "(no name)".into(),
    };
    text.put(&console::printable(&format!("{name}  {}  ", dictionary.id)));
    text.count(dictionary.word_count, "word").put("\n");
}
