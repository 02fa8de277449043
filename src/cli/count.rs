//! `rungs count`

use clap::Args;
use rungs::game::Record;
use rungs_core::engine::{Count, PuzzleCount};
use rungs_files::output::columns;

use super::args::GameArgs;
use super::console::{self, Progress};
use super::error::CliError;
use super::filters::FilterArgs;
use super::output::{Format, Printer};

const EXAMPLES: &str = "\
Examples:
  rungs count --word-length 4 --steps 4..7
  rungs count --word-length 5 --unique --format csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct CountArgs {
    /// How to write the counts
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: CountArgs) -> Result<(), CliError> {
    let setup = args.game.open(true)?;
    let request = Count { options: args.filters.read(args.game.files(), &setup)? };
    let mut printer =
        Printer::new(args.format, &columns::COUNT, || Record::count(&setup.game, &request));
    let (mut counts, progress) = (Vec::new(), Progress::as_share());
    for counted in setup.game.call(request)? {
        let counted = counted?;
        console::set_progress(counted.done, counted.total);
        counts.extend(counted);
    }
    drop(progress);
    match &mut printer {
        Printer::Text(text) => {
            text.put(&format!("{:>7} {:>7} {:>11}\n", "steps", "detours", "puzzles"));
            for PuzzleCount { steps, detours, puzzles, .. } in &counts {
                text.put(&format!("{steps:>7} {detours:>7} {puzzles:>11}\n"));
            }
            let total: u64 = counts.iter().map(|count| count.puzzles).sum();
            text.put(&format!("{:>15} {total:>11}\n", "in all"));
        }
        Printer::Records(records) => {
            counts.iter().for_each(|count| records.write(&columns::count(count)))
        }
    }
    printer.finish()
}
