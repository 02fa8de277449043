//! Solve's messages, read and written in place.
//!
//! Once an index answers, prost's string for each word would cost several times
//! the solving. So a batch stays the bytes that arrived, which its jobs share,
//! and each job writes its answers as the bytes that prost would have written.

mod answers;
mod batch;

use std::marker::PhantomData;

pub use answers::{AnswerHead, Piece, PieceWriter, RawAnswers};
pub use batch::{Queries, RawBatch};
use bytes::Buf;
use tonic::Status;
use tonic::codec::{DecodeBuf, Decoder, EncodeBuf, Encoder};

use super::fault::Fault;

pub trait Read: Sized {
    fn read(source: &mut DecodeBuf<'_>) -> Result<Self, Fault>;
}

pub trait Write {
    fn write(self, target: &mut EncodeBuf<'_>);
}

impl<M: prost::Message + Default> Read for M {
    fn read(source: &mut DecodeBuf<'_>) -> Result<Self, Fault> {
        M::decode(source).map_err(malformed)
    }
}

impl<M: prost::Message> Write for M {
    fn write(self, target: &mut EncodeBuf<'_>) {
        self.encode(target).expect("the buffer grows as needed");
    }
}

impl Read for RawBatch {
    fn read(source: &mut DecodeBuf<'_>) -> Result<Self, Fault> {
        Ok(Self(source.copy_to_bytes(source.remaining())))
    }
}

fn malformed(cause: impl ToString) -> Fault {
    Fault::invalid("request", cause)
}

/// The codec of every method: prost's for its own messages, and none for the raw ones.
pub struct Codec<W, R>(PhantomData<(W, R)>);

impl<W, R> Default for Codec<W, R> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<W: Write + Send + 'static, R: Read + Send + 'static> tonic::codec::Codec for Codec<W, R> {
    type Encode = W;
    type Decode = R;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<W: Write, R> Encoder for Codec<W, R> {
    type Item = W;
    type Error = Status;

    fn encode(&mut self, message: W, target: &mut EncodeBuf<'_>) -> Result<(), Status> {
        message.write(target);
        Ok(())
    }
}

impl<W, R: Read> Decoder for Codec<W, R> {
    type Item = R;
    type Error = Status;

    fn decode(&mut self, source: &mut DecodeBuf<'_>) -> Result<Option<R>, Status> {
        Ok(Some(R::read(source)?))
    }
}
