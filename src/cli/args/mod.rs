//! The flags that several commands share.

mod connection;
mod dictionary;
mod files;
mod game;
mod ranges;
mod rows;
mod rules;
mod settings;
pub mod values;

pub use connection::ConnectionArgs;
pub use dictionary::DictionaryArgs;
pub use files::{FileArgs, read_each};
pub use game::{GameArgs, Setup, common_rarity};
pub use ranges::RangeArgs;
pub use rows::{AnsweredRowArgs, RowArgs};
pub use settings::SettingsArgs;
