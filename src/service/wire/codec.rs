//! How each message is read and written: by prost, or in place.

use std::marker::PhantomData;

use bytes::Buf;
use tonic::Status;
use tonic::codec::{DecodeBuf, Decoder, EncodeBuf, Encoder};

use super::answers::RawAnswers;
use super::batch::RawBatch;
use super::fields::{field, malformed};
use crate::proto::{CheckRequest, RateRequest};
use crate::service::runtime::Fault;
use crate::service::runtime::limits::MOST_ATTEMPTS;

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

impl Write for RawAnswers {
    fn write(self, target: &mut EncodeBuf<'_>) {
        target.reserve(self.bytes());
        self.write_to(target);
    }
}

/// A request whose list was counted first: 4 MiB of empty entries would decode
/// to forty times that.
pub struct Counted<M>(pub M);
pub type CountedCheck = Counted<CheckRequest>;
pub type CountedRate = Counted<RateRequest>;

/// A request with a list of at most `MOST_ATTEMPTS` entries.
pub trait HasList: Read {
    /// The list's number and name.
    const FIELD: (u64, &str);
}

impl HasList for CheckRequest {
    const FIELD: (u64, &str) = (3, "attempts");
}

impl HasList for RateRequest {
    const FIELD: (u64, &str) = (3, "queries");
}

impl<M: HasList> Read for Counted<M> {
    fn read(source: &mut DecodeBuf<'_>) -> Result<Self, Fault> {
        let (bytes, (number, name)) = (source.chunk(), M::FIELD);
        let fields = std::iter::successors(field(bytes, 0), |(_, value)| field(bytes, value.end));
        if fields.filter(|(key, _)| key >> 3 == number).nth(MOST_ATTEMPTS).is_some() {
            return Err(Fault::invalid(
                name,
                format_args!("a request holds at most {MOST_ATTEMPTS}"),
            ));
        }
        M::read(source).map(Self)
    }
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
