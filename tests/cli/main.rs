//! The `rungs` command, run as its users run it.

mod book;
mod clues;
mod commands;
mod editor_files;
mod edits;
mod file_limits;
mod formats;
mod game_files;
mod game_flags;
mod games;
mod live_year;
mod outputs;
mod parquet;
mod puzzle_files;
mod rating;
mod remote;
mod resuming;
mod rows;
mod schedule;
mod scripted;
mod sets;
mod word_lists;
mod workbooks;
