//! The peer on the wire: a plain tonic and prost server that solves nothing.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use rungs::proto::solver_service_server::{SolverService, SolverServiceServer};
use rungs::proto::*;
use tokio::runtime::Runtime;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

pub struct PlainServer {
    pub url: String,
    replies: Replies,
    _runtime: Runtime,
}

/// Responses made beforehand. Without any, each query is echoed as an answer.
#[derive(Clone, Default)]
struct Replies(Arc<Mutex<VecDeque<SolveResponse>>>);

impl PlainServer {
    pub fn start() -> Self {
        let runtime = Runtime::new().unwrap();
        let incoming =
            runtime.block_on(async { TcpIncoming::bind(([127, 0, 0, 1], 0).into()) }).unwrap();
        let (url, replies) =
            (format!("http://{}", incoming.local_addr().unwrap()), Replies::default());
        let router = tonic::transport::Server::builder()
            .add_service(SolverServiceServer::new(replies.clone()));
        runtime.spawn(router.serve_with_incoming(incoming.with_nodelay(Some(true))));
        Self { url, replies, _runtime: runtime }
    }

    pub fn prepare(&self, responses: &[SolveResponse]) {
        self.replies.0.lock().unwrap().extend(responses.iter().cloned());
    }
}

impl Replies {
    fn to(&self, request: SolveRequest) -> Vec<SolveResponse> {
        let mut ready = self.0.lock().unwrap();
        if let Some(last) = ready.iter().position(|response| response.last) {
            return ready.drain(..=last).collect();
        }
        let echo = |(index, query): (u32, Query)| Answer {
            index,
            outcome: 1,
            length: query.begin.len() as u32,
            ..Default::default()
        };
        let answers = (0..).zip(request.queries).map(echo).collect();
        vec![SolveResponse {
            batch_id: request.batch_id,
            dictionary_id: request.dictionary,
            answers,
            last: true,
            packed_answers: None,
        }]
    }
}

type Messages<T> = BoxStream<'static, Result<T, Status>>;

#[tonic::async_trait]
impl SolverService for Replies {
    type SolveStream = Messages<SolveResponse>;
    type MapDistancesStream = Messages<MapDistancesResponse>;

    async fn solve(
        &self,
        request: Request<Streaming<SolveRequest>>,
    ) -> Result<Response<Self::SolveStream>, Status> {
        let replies = self.clone();
        let responses =
            request.into_inner().map_ok(move |request| stream::iter(replies.to(request)).map(Ok));
        Ok(Response::new(responses.try_flatten().boxed()))
    }

    async fn solve_once(
        &self,
        _: Request<SolveRequest>,
    ) -> Result<Response<SolveResponse>, Status> {
        Err(Status::unimplemented("only Solve is measured"))
    }

    async fn map_distances(
        &self,
        _: Request<MapDistancesRequest>,
    ) -> Result<Response<Self::MapDistancesStream>, Status> {
        Err(Status::unimplemented("only Solve is measured"))
    }
}
