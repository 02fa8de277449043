//! The contract's messages, with conversions to and from the engine's types.
//!
//! No conversion fills in with `..`, so a new field is a compile error in each.

mod checking;
mod dictionaries;
mod generated;
mod ladders;
mod puzzles;
mod revision;
mod solving;

pub use generated::*;
pub(crate) use ladders::UnknownValue;
pub(crate) use revision::{REVISION, REVISION_HEADER};
pub(crate) use solving::{AnswerPart, SolveSettings};
