//! `rungs distances`

use clap::Args;
use rungs::game::Record;
use rungs_core::build;
use rungs_core::engine::{DistanceOptions, MapDistances};
use rungs_files::output::columns;

use super::CliError;
use super::args::{GameArgs, Setup};
use super::console::{self, Progress};
use super::output::{Format, Printer};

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
    let Setup { game, rules, fold } = game.open(false)?;
    let options = build!(DistanceOptions { rules, max_steps });
    let request = MapDistances { end: fold.apply(end).into(), options };
    let mut printer =
        Printer::new(format, &columns::DISTANCE, || Record::distances(&game, &request));
    let _progress = Progress::start("words");
    for group in game.call(request)? {
        let group = group?;
        for distance in &group {
            match &mut printer {
                Printer::Text(text) => {
                    text.number(distance.steps).put("\t").word(&distance.word);
                    text.put(if distance.hidden { "\t(hidden)\n" } else { "\n" });
                }
                Printer::Records(records) => records.write(&columns::distance(distance)),
            }
        }
        console::advance(group.len());
        printer.flush()?;
    }
    printer.finish()
}
