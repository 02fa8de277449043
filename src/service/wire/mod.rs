//! Solve's messages, read and written in place.
//!
//! Once an index answers, prost's string for each word would cost several times
//! the solving. So a batch stays the bytes that arrived, which its jobs share,
//! and each job writes its answers as the bytes that prost would have written.

mod answers;
mod batch;

use std::marker::PhantomData;
use std::ops::Range;

pub use answers::{AnswerHead, Piece, PieceWriter, RawAnswers};
pub use batch::{Queries, RawBatch};
use bytes::Buf;
use tonic::Status;
use tonic::codec::{DecodeBuf, Decoder, EncodeBuf, Encoder};

use super::fault::Fault;
use super::limits::MOST_ATTEMPTS;
use crate::proto::CheckRequest;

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

/// A `CheckRequest` whose attempts were counted first: 4 MiB of empty ones
/// would decode to forty times that.
pub struct CountedCheck(pub CheckRequest);

impl Read for CountedCheck {
    fn read(source: &mut DecodeBuf<'_>) -> Result<Self, Fault> {
        const ATTEMPTS: u64 = 3;
        let bytes = source.chunk();
        let fields = std::iter::successors(field(bytes, 0), |(_, value)| field(bytes, value.end));
        if fields.filter(|(key, _)| key >> 3 == ATTEMPTS).nth(MOST_ATTEMPTS).is_some() {
            return Err(Fault::invalid(
                "attempts",
                format_args!("a request holds at most {MOST_ATTEMPTS}"),
            ));
        }
        CheckRequest::read(source).map(Self)
    }
}

/// The key of the field at `at`, and where its value lies.
fn field(bytes: &[u8], at: usize) -> Option<(u64, Range<usize>)> {
    let varint = |at: usize| {
        let mut rest = bytes.get(at..)?;
        let value = prost::encoding::decode_varint(&mut rest).ok()?;
        Some((value, bytes.len() - rest.len()))
    };
    let (key, start) = varint(at).filter(|&(key, _)| key >> 3 != 0)?;
    let value = match key & 7 {
        0 => start..varint(start)?.1,
        1 => start..start + 8,
        2 => varint(start)
            .and_then(|(size, start)| Some(start..start.checked_add(size.try_into().ok()?)?))?,
        5 => start..start + 4,
        _ => return None,
    };
    (value.end <= bytes.len()).then_some((key, value))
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
