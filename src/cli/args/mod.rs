//! The flags that several commands share.

mod dictionary;
mod game;
mod rows;
pub mod values;

pub use dictionary::{DictionaryArgs, FileArgs, SettingsArgs};
pub use game::{GameArgs, Setup, common_rarity, warn};
pub use rows::{AnsweredRowArgs, RowArgs};
