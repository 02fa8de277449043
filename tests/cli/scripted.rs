//! What the client retries and refuses, against a server that fails on cue.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures::{StreamExt, stream, stream::BoxStream};
use rungs::client::{Client, ClientError, ClientOptions};
use rungs::proto::{
    CheckRequest, CheckResponse, CountPuzzlesRequest, CountPuzzlesResponse, GenerateRequest,
    GenerateResponse, Puzzle, RateRequest, RateResponse,
    puzzle_service_server::{PuzzleService, PuzzleServiceServer},
};
use rungs::{Output, PuzzleOptions};
use tonic::{
    Code, Request, Response, Status,
    codec::CompressionEncoding,
    transport::{Server, server::TcpIncoming},
};
use tonic_types::{ErrorDetails, StatusExt};

use crate::desk::{Desk, Run};
use Ending::{NeverBegun, Well, With};

enum Ending {
    Well,
    With(Status),
    /// As when a replica freezes behind a proxy, and another answers the health checks.
    NeverBegun,
}

/// Each call sends one puzzle, and then ends as its place in the script says.
struct Script {
    is_revised: bool,
    endings: Vec<Ending>,
    calls: Arc<Mutex<Vec<Request<GenerateRequest>>>>,
}

#[tonic::async_trait]
impl PuzzleService for Script {
    type GenerateStream = BoxStream<'static, Result<GenerateResponse, Status>>;

    async fn generate(
        &self,
        request: Request<GenerateRequest>,
    ) -> Result<Response<Self::GenerateStream>, Status> {
        let mut calls = self.calls.lock().unwrap();
        let position = request.get_ref().positions.and_then(|range| range.min).unwrap_or(0);
        let puzzles = vec![Puzzle { position: position.saturating_add(10), ..Default::default() }];
        let message =
            GenerateResponse { dictionary_id: "pinned".into(), puzzles, ..Default::default() };
        let mut response = Response::new(match &self.endings[calls.len()] {
            Well => stream::iter([Ok(message)]).boxed(),
            With(status) => stream::iter([Ok(message), Err(status.clone())]).boxed(),
            NeverBegun => stream::pending().boxed(),
        });
        if self.is_revised {
            response.metadata_mut().insert("rungs-revision", 2.into());
        }
        calls.push(request);
        Ok(response)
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

fn run(line: &str, endings: Vec<Ending>) -> (Run, Vec<Request<GenerateRequest>>) {
    with_script(false, endings, |address| Desk::new().run(&format!("{line} --server {address}")))
}

fn with_script<T>(
    is_revised: bool,
    endings: Vec<Ending>,
    caller: impl FnOnce(&str) -> T,
) -> (T, Vec<Request<GenerateRequest>>) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (address, calls) = (incoming.local_addr().unwrap(), Arc::default());
    let service =
        PuzzleServiceServer::new(Script { is_revised, endings, calls: Arc::clone(&calls) })
            .accept_compressed(CompressionEncoding::Gzip);
    runtime.spawn(Server::builder().serve_with_incoming(service, incoming));
    let result = caller(&address.to_string());
    (result, std::mem::take(&mut calls.lock().unwrap()))
}

#[test]
fn resumes_by_id_after_each_passing_failure() {
    let later = ErrorDetails::with_retry_info(Some(Duration::from_millis(1)));
    let busy = Status::with_error_details(Code::ResourceExhausted, "busy", later);
    // The third call ends well, but too soon.
    let endings = vec![With(Status::unavailable("draining")), With(busy), Well, Well];
    let (run, calls) = run("generate --count 4 --skip 10 --dictionary game", endings);
    assert_eq!(run.expect(0, "draining; retrying").out.lines().count(), 4);
    let asked = calls.iter().map(Request::get_ref).map(|r| (&r.dictionary[..], r.skip, r.count));
    let expected = [("game", 10, 4), ("pinned", 11, 3), ("pinned", 12, 2), ("pinned", 13, 1)];
    assert_eq!(asked.collect::<Vec<_>>(), expected);
}

#[test]
fn does_not_retry_what_would_fail_again() {
    for code in
        [Code::ResourceExhausted, Code::Internal, Code::Cancelled, Code::Unknown, Code::DataLoss]
    {
        let reason = ErrorDetails::with_error_info("SOME_REASON", "rungs", HashMap::new());
        let status = Status::with_error_details(code, "for good", reason);
        let (run, calls) = run("generate --count 2", vec![With(status)]);
        assert_eq!((run.expect(1, "for good").out.lines().count(), calls.len()), (1, 1));
    }
    let (run, calls) = run("generate --count 2 --retry-for 0", vec![With(Status::unavailable(""))]);
    assert_eq!((run.status, calls.len()), (5, 1));
}

#[test]
fn the_deadline_and_compression_travel_with_the_call() {
    let late = With(Status::deadline_exceeded(""));
    let (run, calls) = run("generate --count 2 --timeout 1h --gzip", vec![late]);
    run.expect(6, "--timeout");
    assert!(calls[0].metadata().contains_key("grpc-timeout"));
    assert_eq!(calls[0].metadata().get("grpc-encoding").unwrap(), "gzip");
}

#[test]
fn missing_reviews_are_an_error() {
    run("check cold cord", Vec::new()).0.expect(1, "do not match the attempts");
}

#[test]
fn retries_a_proxys_errors_which_have_no_reason() {
    for code in [Code::Internal, Code::Cancelled, Code::Unknown] {
        let (run, calls) = run("generate --count 2", vec![With(Status::new(code, "cut")), Well]);
        assert_eq!((run.expect(0, "cut; retrying").out.lines().count(), calls.len()), (2, 2));
    }
}

#[test]
fn a_silent_call_is_overtaken_by_a_second_try() {
    let (run, calls) = run("generate --count 1 --retry-for 8s", vec![NeverBegun, Well]);
    assert_eq!((run.expect(0, "").out.lines().count(), calls.len()), (1, 2));
}

#[test]
fn generation_resumes_by_position_unless_ends_must_be_distinct() {
    let asked = |flags: &str| {
        let endings = vec![With(Status::unavailable("")), With(Status::unavailable("")), Well];
        let line = format!("generate --count 3 --skip 5 {flags} --server");
        let (_, calls) =
            with_script(true, endings, |address| Desk::new().ok(&format!("{line} {address}")));
        let requests = calls.iter().map(Request::get_ref);
        Vec::from_iter(requests.map(|r| (r.skip, r.positions.and_then(|range| range.min), r.count)))
    };
    assert_eq!(asked(""), [(5, None, 3), (0, Some(11), 2), (0, Some(22), 1)]);
    assert_eq!(asked("--distinct-endpoints"), [(5, None, 3), (6, None, 2), (7, None, 1)]);
}

/// Calls a server that sends no `rungs-revision`, under one name and then as two replicas.
fn on_old_servers(calls: impl AsyncFn(Client)) {
    for names in [&["127.0.0.1"][..], &["127.0.0.1", "localhost"]] {
        with_script(false, (0..20).map(|_| Well).collect(), |address| {
            let servers =
                Vec::from_iter(names.iter().map(|name| address.replace("127.0.0.1", name)));
            tokio::runtime::Handle::current().block_on(async {
                calls(
                    Client::connect(&servers.join(","), &ClientOptions::default()).await.unwrap(),
                )
                .await;
            });
        });
    }
}

#[test]
fn an_old_server_is_refused_by_the_calls_that_need_a_new_one() {
    on_old_servers(async |client| {
        let generate = async |dictionary, vary: fn(&mut PuzzleOptions)| {
            let mut options = PuzzleOptions::default();
            vary(&mut options);
            let refuse = |_| -> Result<(), ClientError> { panic!("it may have ignored a field") };
            client.generate(dictionary, 1, &options, refuse).await.unwrap_err()
        };
        let count = client.count_puzzles("", &PuzzleOptions::default()).await.unwrap_err();
        let rate = client.rate_many("", [("a", "b")], &Default::default()).await.unwrap_err();
        let levels = client.solve_many("", [("a", "b")], &Output::Levels.into()).await.unwrap_err();
        for (error, feature) in [
            (generate("", |options| options.difficulty = 3..=4).await, "difficulty"),
            (generate("", |options| options.exclude_within = true).await, "exclude_within"),
            (generate("", |options| options.shard = (1, 2)).await, "a shard"),
            (generate("english:games", |_| ()).await, "english:games"),
            (count, "counting puzzles"),
            (rate, "rating"),
            (levels, "this output"),
        ] {
            let expected =
                format!("{feature} needs revision 2 of the contract, and the server is older");
            let error = error.to_string();
            assert!(error.starts_with(&expected) && error.ends_with("(SERVER_TOO_OLD)"), "{error}");
        }
    });
}

#[test]
fn an_old_server_still_serves_the_calls_that_it_knows() {
    on_old_servers(async |client| {
        let check = |puzzles: Vec<rungs::Puzzle>| {
            assert_eq!(puzzles[0].position, None);
            Ok::<(), ClientError>(())
        };
        assert_eq!(client.generate("", 2, &PuzzleOptions::default(), check).await.unwrap(), 2);
    });
}
