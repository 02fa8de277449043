//! The generated clients, over one replica's connection and with a client's settings.

use std::collections::HashMap;
use std::time::Instant;

use http::StatusCode;
use http::uri::PathAndQuery;
use prost::Message;
use prost::bytes::Buf;
use tonic::client::Grpc;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::codec::{Codec, DecodeBuf, Decoder};
use tonic::metadata::AsciiMetadataValue;
use tonic::{Code, Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;
use tonic_types::{ErrorDetails, StatusExt};
use tower::ServiceExt;

use super::connect::Transport;
use crate::proto::dictionary_service_client::DictionaryServiceClient;
use crate::proto::puzzle_service_client::PuzzleServiceClient;
use crate::proto::solver_service_client::SolverServiceClient;
use crate::proto::{GenerateRequest, GenerateResponse, REVISION, REVISION_HEADER};

/// The generated clients share no trait.
macro_rules! stub {
    ($link:expr, $stub:ident) => {{
        let stub = $stub::new($link.transport.clone());
        if $link.settings.gzip { stub.send_compressed(Gzip).accept_compressed(Gzip) } else { stub }
    }};
}

#[derive(Clone)]
pub struct CallSettings {
    pub token: Option<AsciiMetadataValue>,
    pub gzip: bool,
    pub deadline: Option<Instant>,
}

#[derive(Clone)]
pub struct Link {
    transport: Transport,
    settings: CallSettings,
}

impl Link {
    /// Every call over it refuses a server that is too old.
    pub fn new(transport: Transport, settings: CallSettings) -> Self {
        let checked =
            transport.map_result(|reply: Result<_, Status>| reply.and_then(require_revision));
        Self { transport: Transport::new(checked), settings }
    }

    pub fn dictionaries(&self) -> DictionaryServiceClient<Transport> {
        stub!(self, DictionaryServiceClient)
    }

    pub fn solver(&self) -> SolverServiceClient<Transport> {
        stub!(self, SolverServiceClient)
    }

    pub fn puzzles(&self) -> PuzzleServiceClient<Transport> {
        stub!(self, PuzzleServiceClient)
    }

    /// What the generated client's method does, with a quicker codec.
    pub async fn generate(
        &self,
        request: Request<GenerateRequest>,
    ) -> Result<Response<Streaming<GenerateResponse>>, Status> {
        let mut grpc = stub!(self, Grpc);
        grpc.ready()
            .await
            .map_err(|cause| Status::unknown(format!("Service was not ready: {cause}")))?;
        let path = PathAndQuery::from_static("/rungs.v1.PuzzleService/Generate");
        grpc.server_streaming(request, path, GenerateCodec).await
    }

    pub fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        if let Some(token) = &self.settings.token {
            request.metadata_mut().insert("authorization", token.clone());
        }
        if let Some(deadline) = self.settings.deadline {
            request.set_timeout(deadline.saturating_duration_since(Instant::now()));
        }
        request
    }
}

pub const TOO_OLD: &str = "SERVER_TOO_OLD";

/// Passes a response on unless its server is of an earlier release, which would ignore the fields
/// that it does not know.
fn require_revision<B>(response: http::Response<B>) -> Result<http::Response<B>, Status> {
    let number = |name: &str| response.headers().get(name)?.to_str().ok()?.parse::<i32>().ok();
    let is_old = match (number(REVISION_HEADER), number("grpc-status").map(Code::from)) {
        (Some(revision), _) => revision < REVISION as i32,
        // The first revision sent no header, but neither does a proxy with its own errors.
        (None, None) => response.status() == StatusCode::OK,
        (None, Some(code)) => {
            matches!(code, Code::Ok | Code::Unimplemented | Code::InvalidArgument | Code::NotFound)
        }
    };
    if !is_old {
        return Ok(response);
    }
    let message = format!(
        "this client needs revision {REVISION} of the contract, and the server is older; upgrade the server"
    );
    let details = ErrorDetails::with_error_info(TOO_OLD, "rungs", HashMap::new());
    Err(Status::with_error_details(Code::Unimplemented, message, details))
}

type Usual = ProstCodec<GenerateRequest, GenerateResponse>;

/// prost's codec, but reading each message as one slice. Puzzles are many small fields, and tonic's
/// buffer is slow to step through.
struct GenerateCodec;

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
