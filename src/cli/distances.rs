//! `rungs distances`

use clap::Args;
use foldhash::HashSet;

use super::{
    CliError,
    args::GameArgs,
    console::{self, Progress},
    output::{Field, Format, Printer},
};
use crate::proto::{MapDistancesRequest, MapDistancesResponse};

const EXAMPLES: &str = "\
Examples:
  rungs distances warm --max-steps 2
  rungs distances warm --format csv > warm.csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct DistancesArgs {
    /// The word to reach
    end: String,
    /// Leave out the words that are farther than this
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// How to write the words
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: DistancesArgs) -> Result<(), CliError> {
    let DistancesArgs { end, max_steps, format, game } = args;
    let mut printer = Printer::new(format, &["steps", "word", "hidden"]);
    game.play(false, async |client, dictionary, rules| {
        let _progress = Progress::start("words");
        let request = MapDistancesRequest { dictionary, end, rules: Some(rules), max_steps };
        client.map_distances(request, |group| write(&mut printer, group)).await
    })?;
    printer.flush()
}

fn write(printer: &mut Printer, group: &MapDistancesResponse) -> Result<(), CliError> {
    let hidden: HashSet<_> = group.hidden_words.iter().collect();
    for word in &group.words {
        let is_hidden = hidden.contains(word);
        match printer {
            Printer::Text(text) => {
                text.number(group.steps).put("\t").word(word);
                text.put(if is_hidden { "\t(hidden)\n" } else { "\n" });
            }
            Printer::Records(records) => {
                records.write(&[group.steps.into(), Field::Text(word), Field::Flag(is_hidden)]);
            }
        }
    }
    console::advance(group.words.len());
    printer.flush()
}
