//! The command line: reads it, and runs the command that it names.

mod args;
mod book;
mod check;
mod connection;
mod console;
mod count;
mod dictionary;
mod distances;
mod error;
mod feed;
mod filters;
mod generate;
mod licenses;
mod output;
mod rate;
mod schedule;
mod serve;
mod solve;

use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use rungs_core::dictionary::BuiltIn;

use self::error::CliError;

const AFTER_HELP: &str = "\
A puzzle's par is exact for its dictionary: no ladder through the dictionary's words is shorter.
A player who may use other words can beat it, so judge ladders with the same dictionary.

Examples:
  rungs generate --count 60 --word-length 4 --steps 4..6 > puzzles.txt
  rungs book puzzles.txt > book.html
  rungs schedule --start 2027-01-01 --days 365 --word-length 4
  rungs check cold cord card --end warm
  rungs solve cold warm
  rungs serve
  rungs solve --server 127.0.0.1:50051 --queries pairs.csv --format csv

Exit status:
  0  Done. \"No ladder\" and a faulty attempt are answers, not failures.
  1  Failed, for a reason not listed here.
  2  A flag, a file or the request is wrong.
  3  Some rows could not be read; all others were answered.
  4  Fewer puzzles exist than were asked for, or than dates; those were written.
  5  The server could not be reached, or stayed unavailable.
  6  --timeout ran out.";

fn after_help() -> String {
    format!("Built-in dictionaries: {}\n\n{AFTER_HELP}", BuiltIn::names())
}

/// Exact word ladders and puzzles in bulk, alone or as a gRPC service.
#[derive(Parser)]
#[command(name = "rungs", version, after_help = after_help(), max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Start CSV output with a byte order mark, without which Excel garbles accents
    #[arg(long, global = true, display_order = 900)]
    bom: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Find shortest ladders, for one pair of words or a file of them
    Solve(solve::SolveArgs),
    /// Make puzzles of everyday words, with a par that no ladder in the dictionary beats
    Generate(Box<generate::GenerateArgs>),
    /// Count the puzzles that generate could make
    Count(Box<count::CountArgs>),
    /// Give each date a puzzle, by a weekly pattern of levels
    Schedule(Box<schedule::ScheduleArgs>),
    /// Make a page of grids to print, with the answers at the back
    Book(book::BookArgs),
    /// Give your own pairs the figures that generated puzzles have
    Rate(rate::RateArgs),
    /// Judge players' ladders, and give hints
    Check(check::CheckArgs),
    /// List every word that can reach an end word, nearest first
    Distances(distances::DistancesArgs),
    /// Register, inspect and remove dictionaries
    #[command(subcommand, after_help = dictionary::EXAMPLES)]
    Dictionary(dictionary::DictionaryCommand),
    /// Run the gRPC service
    Serve(serve::ServeArgs),
    /// Print the licences of rungs, its built-in lists and the crates that it is built from
    Licenses,
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(rungs completions bash)")]
    Completions { shell: Shell },
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    output::WANTS_BOM.store(cli.bom, Ordering::Relaxed);
    let result = output::check_destination(&matches).and_then(|()| match cli.command {
        Command::Solve(args) => solve::run(args),
        Command::Generate(args) => generate::run(*args),
        Command::Count(args) => count::run(*args),
        Command::Schedule(args) => schedule::run(*args),
        Command::Book(args) => book::run(args),
        Command::Rate(args) => rate::run(args),
        Command::Check(args) => check::run(args),
        Command::Distances(args) => distances::run(args),
        Command::Dictionary(command) => dictionary::run(command),
        Command::Serve(args) => serve::run(args).map_err(CliError::Start),
        Command::Licenses => licenses::run(),
        Command::Completions { shell } => print_completions(shell),
    });
    match result {
        Err(error) if !error.is_closed_pipe() => {
            console::say(&error.to_string());
            ExitCode::from(error.exit_status())
        }
        _ => ExitCode::SUCCESS,
    }
}

fn print_completions(shell: Shell) -> Result<(), CliError> {
    // clap_complete panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "rungs", &mut script);
    console::print(&script)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
