//! The `rungs` command, run as its users run it.

mod commands;
mod desk;
mod formats;
mod remote;
mod resuming;
mod rows;
mod scripted;
#[path = "../support/server.rs"]
mod server;
mod word_lists;
