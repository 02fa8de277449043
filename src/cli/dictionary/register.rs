//! `rungs dictionary register`

use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use rungs::client::Naming;
use rungs::game::Game;
use rungs_files::counted;
use rungs_files::output::columns::Field;

use super::summary::{COLUMNS, describe, fields, number};
use crate::cli::args::{FileArgs, SettingsArgs, warn};
use crate::cli::connection::ConnectionArgs;
use crate::cli::console::{self, Progress};
use crate::cli::error::CliError;
use crate::cli::output::{Format, Printer};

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

pub fn run(args: RegisterArgs) -> Result<(), CliError> {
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
    let mut printer =
        Printer::new(args.format, &[&COLUMNS[..], &["merged", "skipped"].map(number)].concat());
    match &mut printer {
        Printer::Text(text) => describe(text, &dictionary),
        Printer::Records(records) => {
            let counts = [Field::Number(merged), Field::Number(skipped)];
            records.write(&[&fields(&dictionary)[..], &counts].concat());
        }
    }
    printer.finish()
}
