//! The contract's messages, with conversions to and from the engine's types.
//!
//! No conversion fills in a message with `..`, so a new field is a compile error in each.

mod checking;
mod dictionaries;
mod generated;
mod ladders;
mod puzzles;
mod schedules;
mod solving;

pub(crate) use dictionaries::{BYTES_BESIDE_TEXT, parts_of};
pub use generated::*;
pub(crate) use ladders::UnknownValue;
pub(crate) use puzzles::shard_fits_request;
pub(crate) use solving::SolveSettings;

pub(crate) const REVISION_HEADER: &str = "rungs-revision";
/// The revision of the contract that this release serves. The first had no header.
pub(crate) const REVISION: u32 = 3;
