//! Which statuses the client retries, against a server that fails on cue.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use rungs::proto::{
    CheckRequest, CheckResponse, CountPuzzlesRequest, CountPuzzlesResponse, GenerateRequest,
    GenerateResponse, Puzzle, RateRequest, RateResponse,
    puzzle_service_server::{PuzzleService, PuzzleServiceServer},
};
use tonic::{
    Code, Request, Response, Status,
    codec::CompressionEncoding,
    transport::{Server, server::TcpIncoming},
};
use tonic_types::{ErrorDetails, StatusExt};

use crate::desk::{Desk, Run};

/// Each call sends one puzzle, and then ends as its place in the script says.
struct Script {
    endings: Vec<Option<Status>>,
    calls: Arc<Mutex<Vec<Request<GenerateRequest>>>>,
}

#[tonic::async_trait]
impl PuzzleService for Script {
    type GenerateStream = tokio_stream::Iter<std::vec::IntoIter<Result<GenerateResponse, Status>>>;

    async fn generate(
        &self,
        request: Request<GenerateRequest>,
    ) -> Result<Response<Self::GenerateStream>, Status> {
        let mut calls = self.calls.lock().unwrap();
        let puzzles = vec![Puzzle { index: request.get_ref().skip, ..Default::default() }];
        let mut messages = vec![Ok(GenerateResponse {
            dictionary_id: "pinned".into(),
            puzzles,
            exhausted: false,
            position_count: 0,
        })];
        messages.extend(self.endings[calls.len()].clone().map(Err));
        calls.push(request);
        Ok(Response::new(tokio_stream::iter(messages)))
    }

    async fn check(&self, _: Request<CheckRequest>) -> Result<Response<CheckResponse>, Status> {
        Ok(Response::new(CheckResponse::default()))
    }

    async fn rate(&self, _: Request<RateRequest>) -> Result<Response<RateResponse>, Status> {
        Err(Status::unimplemented(""))
    }

    async fn count_puzzles(
        &self,
        _: Request<CountPuzzlesRequest>,
    ) -> Result<Response<CountPuzzlesResponse>, Status> {
        Err(Status::unimplemented(""))
    }
}

fn run(line: &str, endings: Vec<Option<Status>>) -> (Run, Vec<Request<GenerateRequest>>) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (address, calls) = (incoming.local_addr().unwrap(), Arc::default());
    let service = PuzzleServiceServer::new(Script { endings, calls: Arc::clone(&calls) })
        .accept_compressed(CompressionEncoding::Gzip);
    runtime.spawn(Server::builder().serve_with_incoming(service, incoming));
    let run = Desk::new().run(&format!("{line} --server {address}"));
    (run, std::mem::take(&mut calls.lock().unwrap()))
}

#[test]
fn resumes_by_id_after_each_passing_failure() {
    let later = ErrorDetails::with_retry_info(Some(Duration::from_millis(1)));
    let busy = Status::with_error_details(Code::ResourceExhausted, "busy", later);
    // The third call ends well, but too soon.
    let endings = vec![Some(Status::unavailable("draining")), Some(busy), None, None];
    let (run, calls) = run("generate --count 4 --skip 10 --dictionary game", endings);
    assert_eq!(run.expect(0, "draining; retrying").out.lines().count(), 4);
    let asked = calls.iter().map(Request::get_ref).map(|r| (&r.dictionary[..], r.skip, r.count));
    let expected = [("game", 10, 4), ("pinned", 11, 3), ("pinned", 12, 2), ("pinned", 13, 1)];
    assert_eq!(asked.collect::<Vec<_>>(), expected);
}

#[test]
fn does_not_retry_what_would_fail_again() {
    for code in [Code::ResourceExhausted, Code::Internal, Code::Unknown, Code::DataLoss] {
        let (run, calls) = run("generate --count 2", vec![Some(Status::new(code, "for good"))]);
        assert_eq!((run.expect(1, "for good").out.lines().count(), calls.len()), (1, 1));
    }
    let (run, calls) = run("generate --count 2 --retry-for 0", vec![Some(Status::unavailable(""))]);
    assert_eq!((run.status, calls.len()), (5, 1));
}

#[test]
fn the_deadline_and_compression_travel_with_the_call() {
    let late = Some(Status::deadline_exceeded(""));
    let (run, calls) = run("generate --count 2 --timeout 1h --gzip", vec![late]);
    run.expect(6, "--timeout");
    assert!(calls[0].metadata().contains_key("grpc-timeout"));
    assert_eq!(calls[0].metadata().get("grpc-encoding").unwrap(), "gzip");
}

#[test]
fn missing_reviews_are_an_error() {
    run("check cold cord", Vec::new()).0.expect(1, "do not match the attempts");
}
