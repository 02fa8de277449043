//! Solve's messages and Generate's puzzles, written in place; and the others, while they are bytes.
//!
//! Once an index answers, prost's string for each word would cost several times
//! the solving. So a batch is read as ranges of one string, which its jobs share,
//! and each job writes its answers as the bytes that prost would have written.

mod answers;
mod batch;
mod codec;
mod encode;
mod encoded;
mod fields;
#[cfg(test)]
mod fuzz;

pub use answers::{EncodedAnswers, RawAnswers, RowEncoder};
pub use batch::RawBatch;
pub use codec::{Codec, Write};
pub use encode::put_puzzle;
pub use encoded::Encoded;
pub use fields::fields;
