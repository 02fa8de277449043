//! `rungs generate`

use clap::Args;
use rungs::game::{BALANCES, Record, Supply, Unclued, Warning};
use rungs_core::engine::{ALL_PUZZLES, DEFAULT_COUNT, Generate, puzzles_wanted};
use rungs_core::puzzle::{Balance, Puzzle};
use rungs_files::output::columns;

use super::args::{GameArgs, values, warn};
use super::console::{self, Progress};
use super::error::CliError;
use super::filters::FilterArgs;
use super::output::{Format, Printer, print_pieces};

const EXAMPLES: &str = "\
Examples:
  rungs generate
  rungs generate --count 50 --word-length 4 --difficulty medium
  rungs generate --count 50 --word-length 5 --unique --exclude used.csv
  rungs generate --count 20 --dictionary english:games --related --max-rarity 35 --clues
  rungs generate --count 30 --end warm --steps 5
  rungs generate --count 9000 --steps 3..8 --balance steps --split 0..9 --format jsonl
  rungs generate --count all --word-length 4 --shard 0/8 --format jsonl";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct GenerateArgs {
    /// How many puzzles to make
    #[arg(long, value_name = "N|all", value_parser = count, default_value_t = DEFAULT_COUNT)]
    count: u32,
    /// Pass over this many puzzles of the sequence first
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// Take a puzzle from each of these in turn, and stop where one runs dry
    #[arg(long, value_name = "BY", value_parser = values::one_of(&BALANCES))]
    balance: Option<Balance>,
    /// Add the dictionary's clue for each word of a ladder
    #[arg(long)]
    clues: bool,
    /// How to write the puzzles
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    game: GameArgs,
}

fn count(text: &str) -> Result<u32, &'static str> {
    let count = if text == "all" { Some(ALL_PUZZLES) } else { text.parse().ok() };
    count.filter(|&count| count > 0).ok_or("write a number from 1 to 4294967294, or all")
}

pub fn run(args: GenerateArgs) -> Result<(), CliError> {
    let setup = args.game.open_to_publish()?;
    let options = args
        .filters
        .read(args.game.files(), &setup)?
        .skip(args.skip)
        .balance(args.balance)
        .clues(args.clues);
    let columns = columns::puzzle_columns(args.clues);
    let (request, mut made) = (Generate { count: args.count, options }, 0);
    let mut printer =
        Printer::new(args.format, columns, || Record::generate(&setup.game, &request));
    let supply = Supply::new(&setup.game, &request);
    puzzles_wanted(args.count).into_iter().for_each(console::expect_total);
    let progress = Progress::start("puzzles");
    let (mut ran_dry, mut unclued) = (None, Unclued::default());
    print_pieces(setup.game.pipe(
        |_| request,
        |group| {
            (made, ran_dry) = (made + group.len() as u64, group.ran_dry);
            if args.clues {
                let mut scratch = Puzzle::default();
                for at in 0..group.len() {
                    let puzzle = group.get(at, &mut scratch);
                    unclued.add(&puzzle.ladder, &puzzle.clues);
                }
            }
            Some(printer.job(group.len(), false, move |printer| {
                let mut scratch = Puzzle::default();
                for at in 0..group.len() {
                    write(printer, group.get(at, &mut scratch), columns.len());
                }
                Ok(())
            }))
        },
    )?)?;
    drop(progress);
    printer.finish()?;
    setup.game.clue_warning(unclued).into_iter().for_each(warn);
    match supply.warning(made, ran_dry) {
        Some(Warning::FellShort(cause)) => return Err(CliError::FellShort(cause)),
        warning => warning.into_iter().for_each(warn),
    }
    Ok(())
}

fn write(printer: &mut Printer, puzzle: &Puzzle, column_count: usize) {
    match printer {
        Printer::Text(text) => {
            text.pair(&puzzle.begin, &puzzle.end).count(puzzle.steps, "step");
            text.put(": ").ladder(&puzzle.ladder).put("\n").clues(&puzzle.ladder, &puzzle.clues);
        }
        Printer::Records(records) => records.write(&columns::puzzle(puzzle)[..column_count]),
    }
}
