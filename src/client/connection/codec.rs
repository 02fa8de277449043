//! prost's codec, but reading each message as one slice.

use prost::Message;
use prost::bytes::Buf;
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder};
use tonic_prost::ProstCodec;

use crate::proto::{GenerateRequest, GenerateResponse};

type Usual = ProstCodec<GenerateRequest, GenerateResponse>;

/// Puzzles are many small fields, and tonic's buffer is slow to step through.
pub struct GenerateCodec;

impl Codec for GenerateCodec {
    type Encode = GenerateRequest;
    type Decode = GenerateResponse;
    type Encoder = <Usual as Codec>::Encoder;
    type Decoder = Self;

    fn encoder(&mut self) -> Self::Encoder {
        Usual::default().encoder()
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Decoder for GenerateCodec {
    type Item = GenerateResponse;
    type Error = Status;

    fn decode(&mut self, source: &mut DecodeBuf<'_>) -> Result<Option<Self::Item>, Status> {
        let bytes = source.copy_to_bytes(source.remaining());
        Message::decode(&bytes[..]).map(Some).map_err(|cause| Status::internal(cause.to_string()))
    }
}
