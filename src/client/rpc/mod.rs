//! The client's methods, by the call of the contract that they make.

mod check;
mod dictionaries;
mod distances;
mod generate;
mod look_up;
mod rate;
mod schedule;
mod solve;

pub use check::AttemptBatch;
pub use dictionaries::{DictionaryInfo, Naming, Stored};
pub use look_up::Overview;
