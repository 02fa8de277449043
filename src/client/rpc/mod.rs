//! The client's methods, by the call of the contract that they make.

mod check;
mod dictionaries;
mod distances;
mod generate;
mod rate;
mod sets;
mod solve;

pub(crate) use check::AttemptBatch;
pub use dictionaries::DictionaryInfo;
