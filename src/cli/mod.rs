//! Commands and output formats.

mod purge;
mod serve;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Command {
    Serve(Box<serve::ServeArgs>),
    Purge(purge::PurgeArgs),
}

/// Runs the command that the process's arguments give.
pub fn run() -> ExitCode {
    let done = match Command::parse() {
        Command::Serve(args) => serve::run(*args),
        Command::Purge(args) => purge::run(args),
    };
    done.map_or_else(
        |error| {
            eprintln!("rungs: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
