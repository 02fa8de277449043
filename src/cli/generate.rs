//! `rungs generate`

use clap::{Args, ValueEnum, value_parser};

use super::args::GameArgs;
use super::console::{self, Progress};
use super::error::CliError;
use super::filters::FilterArgs;
use super::output::{Format, Printer};
use crate::engine::{Balance, columns};
use crate::puzzle::{Puzzle, PuzzleOptions};

const EXAMPLES: &str = "\
Examples:
  rungs generate --dictionary english:games --count 50 --word-length 4 --difficulty medium
  rungs generate --dictionary english:games --count 50 --word-length 5 --unique --exclude used.csv
  rungs generate --dictionary english:games --count 30 --end warm --steps 5
  rungs generate --count 9000 --steps 3..8 --balance steps --shard 0/8 --format jsonl";

const ABOUT_GAMES: &str = "\
    for puzzles to publish, add --dictionary english:games, whose ends are everyday base forms; \
    --dictionary english keeps this list and drops this note";

#[derive(Clone, Copy, ValueEnum)]
enum BalanceChoice {
    /// Each value of a bounded --steps
    Steps,
    /// Each level that --difficulty allows
    Level,
}

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct GenerateArgs {
    /// How many puzzles to make
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    count: u32,
    /// Pass over this many puzzles of the sequence first
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// Take a puzzle from each of these in turn, and stop where one runs dry
    #[arg(long, value_name = "BY")]
    balance: Option<BalanceChoice>,
    /// How to write the puzzles
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: GenerateArgs) -> Result<(), CliError> {
    let mut options = PuzzleOptions { skip: args.skip, ..args.filters.read(&args.game)? };
    let (mut printer, mut made) = (Printer::new(args.format, &columns::PUZZLE), 0);
    let ran_dry = args.game.play(true, async |client, dictionary, rules| {
        if dictionary.is_empty() {
            console::say(ABOUT_GAMES);
        }
        console::expect_total(args.count.into());
        let _progress = Progress::start("puzzles");
        args.filters.complete(&mut options, &args.game, client, &dictionary, rules).await?;
        let deliver = |puzzles: Vec<Puzzle>| {
            puzzles.iter().for_each(|puzzle| write(&mut printer, puzzle));
            made += puzzles.len() as u32;
            console::advance(puzzles.len());
            printer.flush()
        };
        let balance = match args.balance {
            None => {
                return client
                    .generate(&dictionary, args.count, &options, deliver)
                    .await
                    .map(|_| None);
            }
            Some(BalanceChoice::Steps) => Balance::Steps,
            Some(BalanceChoice::Level) => Balance::Level,
        };
        client.generate_balanced(&dictionary, args.count, balance, &options, deliver).await
    })?;
    printer.flush()?;
    if made < args.count {
        let group = ran_dry.map_or(String::new(), |group| format!("{group} "));
        let cause = format!("no more {group}qualify{}", args.filters.advice(&options));
        return Err(CliError::FellShort { made, wanted: args.count, cause });
    }
    Ok(())
}

fn write(printer: &mut Printer, puzzle: &Puzzle) {
    match printer {
        Printer::Text(text) => {
            text.pair(&puzzle.begin, &puzzle.end).count(puzzle.steps, "step");
            text.put(": ").ladder(&puzzle.ladder).put("\n");
        }
        Printer::Records(records) => records.write(&columns::puzzle(puzzle)),
    }
}
