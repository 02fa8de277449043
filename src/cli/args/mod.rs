//! The flags that several commands share.

mod connection;
mod files;
mod game;
mod limits;
mod rules;
pub mod values;

pub use connection::{ConnectionArgs, Locally};
pub use files::{DictionaryArgs, FileArgs, read_each};
pub use game::GameArgs;
pub use limits::LimitArgs;
