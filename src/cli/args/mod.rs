//! The flags that several commands share.

mod connection;
mod dictionary;
mod files;
mod game;
mod limits;
mod rows;
mod rules;
pub mod values;

pub use connection::{ConnectionArgs, Locally};
pub use dictionary::DictionaryArgs;
pub use files::{FileArgs, read_each};
pub use game::GameArgs;
pub use limits::LimitArgs;
pub use rows::{AnsweredRowArgs, RowArgs};
