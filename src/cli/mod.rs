//! The command line: its commands, their flags and their output.

mod args;
mod book;
mod check;
mod commands;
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

pub use commands::run;
use error::CliError;
