//! `rungs book`

mod command;
mod page;

pub use command::{BookArgs, run};
