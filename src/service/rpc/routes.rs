//! Binds each method of the contract to its handler.

use stubs::dictionary_service_server::{DictionaryService, DictionaryServiceServer};
use stubs::puzzle_service_server::{PuzzleService, PuzzleServiceServer};
use stubs::solver_service_server::{SolverService, SolverServiceServer};
use tonic::codec::CompressionEncoding::Gzip;
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};

use super::respond::{Responses, respond};
use super::{check, dictionaries, distances, generate, rate, schedule, solve, upload};
use crate::proto::*;
use crate::service::runtime::Call;
use crate::service::wire::{Encoded, RawAnswers, RawBatch};

/// The server's stubs. They share the client's messages, but for those in `wire`.
#[allow(clippy::all)]
mod stubs {
    include!(concat!(env!("OUT_DIR"), "/service/rungs.v1.rs"));
}

type Reply<T> = Result<Response<T>, Status>;

/// Each call carries all the state that its handler needs.
pub struct Handlers;

pub const SERVICE_NAMES: [&str; 3] = [
    DictionaryServiceServer::<Handlers>::NAME,
    SolverServiceServer::<Handlers>::NAME,
    PuzzleServiceServer::<Handlers>::NAME,
];

pub fn routes() -> Routes {
    Routes::new(
        DictionaryServiceServer::new(Handlers).accept_compressed(Gzip).send_compressed(Gzip),
    )
    .add_service(SolverServiceServer::new(Handlers).accept_compressed(Gzip).send_compressed(Gzip))
    .add_service(PuzzleServiceServer::new(Handlers).accept_compressed(Gzip).send_compressed(Gzip))
}

#[tonic::async_trait]
impl SolverService for Handlers {
    type SolveStream = Responses<RawAnswers>;
    type MapDistancesStream = Responses<Encoded<MapDistancesResponse>>;

    async fn solve(&self, request: Request<Streaming<RawBatch>>) -> Reply<Self::SolveStream> {
        let (call, requests) = Call::begin(request);
        Ok(respond(call, |call, outbox| solve::stream(call, requests, outbox)))
    }

    async fn solve_once(&self, request: Request<RawBatch>) -> Reply<RawAnswers> {
        let (call, request) = Call::begin(request);
        Ok(Response::new(solve::once(&call, request).await?))
    }

    async fn map_distances(
        &self,
        request: Request<Encoded<MapDistancesRequest>>,
    ) -> Reply<Self::MapDistancesStream> {
        let (call, request) = Call::begin(request);
        Ok(respond(call, |call, outbox| distances::map(call, request, outbox)))
    }
}

#[tonic::async_trait]
impl PuzzleService for Handlers {
    type GenerateStream = Responses<Encoded<GenerateResponse>>;
    type ScheduleStream = Responses<Encoded<ScheduleResponse>>;

    async fn generate(
        &self,
        request: Request<Encoded<GenerateRequest>>,
    ) -> Reply<Self::GenerateStream> {
        let (call, request) = Call::begin(request);
        Ok(respond(call, |call, outbox| generate::generate(call, request, outbox)))
    }

    async fn schedule(
        &self,
        request: Request<Encoded<ScheduleRequest>>,
    ) -> Reply<Self::ScheduleStream> {
        let (call, request) = Call::begin(request);
        Ok(respond(call, |call, outbox| schedule::schedule(call, request, outbox)))
    }

    async fn check(&self, request: Request<Encoded<CheckRequest>>) -> Reply<CheckResponse> {
        let (call, request) = Call::begin(request);
        Ok(Response::new(check::check(&call, request).await?))
    }

    async fn rate(&self, request: Request<Encoded<RateRequest>>) -> Reply<RateResponse> {
        let (call, request) = Call::begin(request);
        Ok(Response::new(rate::rate(&call, request).await?))
    }

    async fn count_puzzles(
        &self,
        request: Request<Encoded<CountPuzzlesRequest>>,
    ) -> Reply<CountPuzzlesResponse> {
        let (call, request) = Call::begin(request);
        Ok(Response::new(generate::count(&call, request).await?))
    }
}

#[tonic::async_trait]
impl DictionaryService for Handlers {
    type ExportDictionaryStream = Responses<Encoded<ExportDictionaryResponse>>;

    async fn register_dictionary(
        &self,
        request: Request<Streaming<Encoded<RegisterDictionaryRequest>>>,
    ) -> Reply<RegisterDictionaryResponse> {
        let (call, parts) = Call::begin(request);
        Ok(Response::new(upload::register(&call, parts).await?))
    }

    async fn get_dictionary(
        &self,
        request: Request<Encoded<GetDictionaryRequest>>,
    ) -> Reply<GetDictionaryResponse> {
        let (call, request) = Call::begin(request);
        let (request, _held) = request.decode(&call).await?;
        Ok(Response::new(dictionaries::get(&call, &request.dictionary).await?))
    }

    async fn look_up_words(
        &self,
        request: Request<Encoded<LookUpWordsRequest>>,
    ) -> Reply<LookUpWordsResponse> {
        let (call, request) = Call::begin(request);
        Ok(Response::new(dictionaries::look_up(&call, request).await?))
    }

    async fn export_dictionary(
        &self,
        request: Request<Encoded<ExportDictionaryRequest>>,
    ) -> Reply<Self::ExportDictionaryStream> {
        let (call, request) = Call::begin(request);
        Ok(respond(call, |call, outbox| dictionaries::export(call, request, outbox)))
    }

    async fn list_dictionaries(
        &self,
        request: Request<Encoded<ListDictionariesRequest>>,
    ) -> Reply<ListDictionariesResponse> {
        let (call, request) = Call::begin(request);
        let (request, _held) = request.decode(&call).await?;
        Ok(Response::new(dictionaries::list(&call, request).await?))
    }

    async fn delete_dictionary(
        &self,
        request: Request<Encoded<DeleteDictionaryRequest>>,
    ) -> Reply<DeleteDictionaryResponse> {
        let (call, request) = Call::begin(request);
        let (request, _held) = request.decode(&call).await?;
        dictionaries::delete(&call, &request.dictionary).await?;
        Ok(Response::new(DeleteDictionaryResponse {}))
    }
}
