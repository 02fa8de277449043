//! The commands of those who publish puzzles, or make sets of them.
#![cfg(feature = "cli")]

mod book;
// Each test binary uses a different part of it.
#[allow(dead_code)]
#[path = "../cli/desk.rs"]
mod desk;
mod games;
mod schedule;
#[path = "../support/server.rs"]
mod server;
mod sets;
