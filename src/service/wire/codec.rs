//! The codec of every method, which takes responses that are encoded already as well as prost's.

use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use tonic::Status;
use tonic::codec::{DecodeBuf, Decoder, EncodeBuf, Encoder};

use super::encoded::Encoded;

pub trait Write {
    /// Its encoded size.
    fn size(&self) -> usize;

    fn write(self, target: &mut EncodeBuf<'_>);
}

impl<M: prost::Message> Write for M {
    fn size(&self) -> usize {
        self.encoded_len()
    }

    fn write(self, target: &mut EncodeBuf<'_>) {
        target.reserve(self.size());
        self.encode(target).expect("the buffer grows as needed");
    }
}

impl<M> Write for Encoded<M> {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn write(self, target: &mut EncodeBuf<'_>) {
        target.put_slice(&self.0);
    }
}

/// Leaves requests as they came, for their handlers to decode.
pub struct Codec<W, R>(PhantomData<(W, R)>);

impl<W, R> Default for Codec<W, R> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<W: Write + Send + 'static, R: From<Bytes> + Send + 'static> tonic::codec::Codec
    for Codec<W, R>
{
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

impl<W, R: From<Bytes>> Decoder for Codec<W, R> {
    type Item = R;
    type Error = Status;

    fn decode(&mut self, source: &mut DecodeBuf<'_>) -> Result<Option<R>, Status> {
        Ok(Some(source.copy_to_bytes(source.remaining()).into()))
    }
}
