//! Messages while they are bytes, so that a call is charged for each before prost decodes it.

mod answers;
mod batch;
mod codec;
mod encoded;

pub use answers::{AnswerLayout, AnswerMessage, AnswerWriter};
pub use batch::RawBatch;
pub use codec::{Codec, Write};
pub use encoded::{Encoded, fields};
