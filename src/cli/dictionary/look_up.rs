//! `rungs dictionary look-up`

use clap::Args;
use rungs_files::output::columns;

use crate::cli::args::{DictionaryArgs, warn};
use crate::cli::connection::ConnectionArgs;
use crate::cli::console;
use crate::cli::error::CliError;
use crate::cli::output::{Format, Printer};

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

pub fn run(args: LookUpArgs) -> Result<(), CliError> {
    let (game, fold) =
        args.dictionary.spec()?.open(&args.connection.connect(false)?.host, &mut warn)?;
    let mut printer = Printer::new(args.format, &columns::WORD_INFO);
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
