//! The generated clients, over one replica's connection and with a client's settings.

use std::time::Instant;

use http::uri::PathAndQuery;
use tonic::client::Grpc;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::metadata::AsciiMetadataValue;
use tonic::{Request, Response, Status, Streaming};
use tower::ServiceExt;

use super::codec::GenerateCodec;
use super::connect::Transport;
use crate::client::revision;
use crate::proto::dictionary_service_client::DictionaryServiceClient;
use crate::proto::puzzle_service_client::PuzzleServiceClient;
use crate::proto::solver_service_client::SolverServiceClient;
use crate::proto::{GenerateRequest, GenerateResponse};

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
            transport.map_result(|reply: Result<_, Status>| reply.and_then(revision::require));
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
