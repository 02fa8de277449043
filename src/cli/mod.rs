//! The command line: its commands, their flags and their output.

mod args;
mod check;
mod commands;
mod console;
mod counted;
mod dictionary;
mod distances;
mod error;
mod feed;
mod generate;
mod output;
mod purge;
mod rate;
mod serve;
mod solve;

pub use commands::run;
use error::CliError;
