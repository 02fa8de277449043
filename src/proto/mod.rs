//! The contract's messages, with conversions to and from the engine's types.
//!
//! These are parts of the command, and may change in any release.
//!
//! No conversion fills in a message with `..`, so a new field is a compile error in each.

mod checking;
mod dictionaries;
mod ladders;
mod puzzles;
mod schedules;
mod solving;

/// The types and stubs generated from `proto/`.
mod generated {
    #![allow(missing_docs, clippy::all)]

    tonic::include_proto!("rungs.v1");

    /// The contract's encoded `FileDescriptorSet`, for reflection.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}

pub use dictionaries::{BYTES_BESIDE_TEXT, Overview, parts_of};
pub use generated::*;
pub use ladders::UnknownValue;
pub use puzzles::shard_fits_request;
pub use solving::SolveSettings;

pub const REVISION_HEADER: &str = "rungs-revision";
/// The revision of the contract that this release serves. The first had no header.
pub const REVISION: u32 = 4;
