//! What the client retries and refuses, against a server that fails on cue.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use Ending::{NeverBegun, Well, With};
use futures::stream::BoxStream;
use futures::{StreamExt, stream};
use rungs::client::{Client, ClientError, ClientOptions};
use rungs::proto::dictionary_service_server::{DictionaryService, DictionaryServiceServer};
use rungs::proto::puzzle_service_server::{PuzzleService, PuzzleServiceServer};
use rungs::proto::*;
use rungs::{DictionaryBuilder, DictionarySettings, PuzzleOptions};
use test_support::desk::{Desk, Run};
use tonic::codec::CompressionEncoding;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Code, Request, Response, Status, Streaming};
use tonic_types::{ErrorDetails, StatusExt};

enum Ending {
    Well,
    With(Status),
    /// As when a replica freezes behind a proxy, and another answers the health checks.
    NeverBegun,
}

/// Each call sends one puzzle, and then ends as its place in the script says.
struct Script {
    endings: Vec<Ending>,
    calls: Arc<Mutex<Vec<Request<GenerateRequest>>>>,
}

#[tonic::async_trait]
impl PuzzleService for Script {
    type ScheduleStream = BoxStream<'static, Result<ScheduleResponse, Status>>;
    type GenerateStream = BoxStream<'static, Result<GenerateResponse, Status>>;

    async fn generate(
        &self,
        request: Request<GenerateRequest>,
    ) -> Result<Response<Self::GenerateStream>, Status> {
        let mut calls = self.calls.lock().unwrap();
        let position = request.get_ref().positions.and_then(|range| range.min).unwrap_or(0);
        let puzzles = vec![Puzzle { position: position.saturating_add(10), ..Default::default() }];
        let message = GenerateResponse {
            dictionary_id: "pinned".into(),
            puzzles,
            position_count: 100,
            ..Default::default()
        };
        let response = Response::new(match &self.endings[calls.len()] {
            Well => stream::iter([Ok(message)]).boxed(),
            With(status) => stream::iter([Ok(message), Err(status.clone())]).boxed(),
            NeverBegun => stream::pending().boxed(),
        });
        calls.push(request);
        Ok(response)
    }

    async fn check(&self, _: Request<CheckRequest>) -> Result<Response<CheckResponse>, Status> {
        Ok(Response::new(CheckResponse::default()))
    }

    /// Each call sends one more day than the last, and then ends as the script says.
    async fn schedule(&self, request: Request<ScheduleRequest>) -> Reply<Self::ScheduleStream> {
        let mut calls = self.calls.lock().unwrap();
        let day = |number| {
            let puzzle = Some(Puzzle { begin: format!("day{number}"), ..Default::default() });
            ScheduledDay { puzzle, change: Change::New.into(), ..Default::default() }
        };
        let message = ScheduleResponse {
            dictionary_id: "pinned".into(),
            days: (0..=calls.len()).map(day).collect(),
        };
        let failure = if let With(status) = &self.endings[calls.len()] {
            Some(Err(status.clone()))
        } else {
            None
        };
        calls.push(request.map(|request| request.puzzles.unwrap()));
        Ok(Response::new(stream::iter([Ok(message)].into_iter().chain(failure)).boxed()))
    }

    async fn rate(&self, _: Request<RateRequest>) -> Reply<RateResponse> {
        Err(Status::unimplemented(""))
    }

    /// Part `n` has `n` puzzles. The last part is too costly unless there are over 100.
    async fn count_puzzles(
        &self,
        request: Request<CountPuzzlesRequest>,
    ) -> Reply<CountPuzzlesResponse> {
        let CountPuzzlesRequest { part, parts, .. } = request.into_inner();
        if parts <= 100 && part + 1 == parts {
            let reason = ErrorDetails::with_error_info("QUERY_TOO_COSTLY", "rungs", []);
            return Err(Status::with_error_details(Code::ResourceExhausted, "too long", reason));
        }
        let counts = vec![PuzzleCount { steps: 2, detours: 0, puzzles: part.into() }];
        Ok(Response::new(CountPuzzlesResponse { counts, ..Default::default() }))
    }
}

type Reply<T> = Result<Response<T>, Status>;

/// Knows every name, and gives it the id `pinned`.
struct AnyName;

#[tonic::async_trait]
impl DictionaryService for AnyName {
    type ExportDictionaryStream = BoxStream<'static, Result<ExportDictionaryResponse, Status>>;

    async fn look_up_words(&self, _: Request<LookUpWordsRequest>) -> Reply<LookUpWordsResponse> {
        Ok(Response::new(LookUpWordsResponse {
            dictionary_id: "pinned".into(),
            ..Default::default()
        }))
    }

    async fn register_dictionary(
        &self,
        _: Request<Streaming<RegisterDictionaryRequest>>,
    ) -> Reply<RegisterDictionaryResponse> {
        Err(Status::data_loss("it has stored the words without their settings"))
    }

    async fn list_dictionaries(
        &self,
        _: Request<ListDictionariesRequest>,
    ) -> Reply<ListDictionariesResponse> {
        Ok(Response::new(ListDictionariesResponse::default()))
    }

    async fn get_dictionary(
        &self,
        _: Request<GetDictionaryRequest>,
    ) -> Reply<GetDictionaryResponse> {
        Err(Status::unimplemented(""))
    }

    async fn export_dictionary(
        &self,
        _: Request<ExportDictionaryRequest>,
    ) -> Reply<Self::ExportDictionaryStream> {
        Err(Status::unimplemented(""))
    }

    async fn delete_dictionary(
        &self,
        _: Request<DeleteDictionaryRequest>,
    ) -> Reply<DeleteDictionaryResponse> {
        Err(Status::unimplemented(""))
    }
}

fn run(line: &str, endings: Vec<Ending>) -> (Run, Vec<Request<GenerateRequest>>) {
    with_script(Some(4), endings, |address| Desk::new().run(&format!("{line} --server {address}")))
}

/// `revision` is what the server's header says, if it sends one.
fn with_script<T>(
    revision: Option<u32>,
    endings: Vec<Ending>,
    caller: impl FnOnce(&str) -> T,
) -> (T, Vec<Request<GenerateRequest>>) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (address, calls) = (incoming.local_addr().unwrap(), Arc::default());
    let puzzles = PuzzleServiceServer::new(Script { endings, calls: Arc::clone(&calls) })
        .accept_compressed(CompressionEncoding::Gzip);
    let dictionaries =
        DictionaryServiceServer::new(AnyName).accept_compressed(CompressionEncoding::Gzip);
    let header = tower::util::MapResponseLayer::new(
        move |mut response: http::Response<tonic::body::Body>| {
            revision
                .map(|revision| response.headers_mut().insert("rungs-revision", revision.into()));
            response
        },
    );
    runtime.spawn(
        Server::builder()
            .layer(header)
            .add_service(puzzles)
            .add_service(dictionaries)
            .serve_with_incoming(incoming),
    );
    let result = caller(&address.to_string());
    (result, std::mem::take(&mut calls.lock().unwrap()))
}

#[test]
fn resumes_by_id_after_each_passing_failure() {
    let later = ErrorDetails::with_retry_info(Some(Duration::from_millis(1)));
    let busy = Status::with_error_details(Code::ResourceExhausted, "busy", later);
    // The third call ends well, but too soon.
    let endings = vec![With(Status::unavailable("draining")), With(busy), Well, Well];
    let (run, calls) =
        run("generate --count 4 --skip 10 --distinct-endpoints --dictionary game", endings);
    assert_eq!(run.expect(0, "draining; retrying").out.lines().count(), 4);
    let asked = calls.iter().map(Request::get_ref).map(|r| (&r.dictionary[..], r.skip, r.count));
    let expected = [("pinned", 10, 4), ("pinned", 11, 3), ("pinned", 12, 2), ("pinned", 13, 1)];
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
    run("check cold cord --format csv", Vec::new()).0.expect(1, "do not match the attempts");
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
fn generation_resumes_by_position_unless_puzzles_depend_on_earlier_ones() {
    let asked = |flags: &str| {
        let endings = vec![With(Status::unavailable("")), With(Status::unavailable("")), Well];
        let (run, calls) = run(&format!("generate --count 3 --skip 5 {flags}"), endings);
        run.expect(0, "");
        let requests = calls.iter().map(Request::get_ref);
        Vec::from_iter(requests.map(|r| {
            (r.skip, r.positions.map(|range| (range.min.unwrap(), range.max)), r.shard.is_some())
        }))
    };
    assert_eq!(
        asked(""),
        [(5, None, false), (0, Some((11, None)), false), (0, Some((22, None)), false)]
    );
    assert_eq!(
        asked("--shard 0/2"),
        [(5, None, true), (0, Some((11, Some(49))), false), (0, Some((22, Some(49))), false)]
    );
    for flags in ["--distinct-endpoints", "--balance level"] {
        assert_eq!(asked(flags), [5, 6, 7].map(|skip| (skip, None, false)));
    }
}

#[test]
fn a_schedule_that_is_cut_gives_each_date_once() {
    let endings = vec![With(Status::unavailable("")), With(Status::unavailable("")), Well];
    let out = run("schedule --start 2027-01-01 --days 3 --format csv", endings)
        .0
        .expect(0, "retrying")
        .out;
    let days = Vec::from_iter(out.lines().skip(1).map(|row| &row[..15]));
    assert_eq!(days, ["2027-01-01,day0", "2027-01-02,day1", "2027-01-03,day2"]);
}

#[test]
fn a_server_of_an_earlier_release_is_refused_before_it_can_store_or_answer() {
    let calls = async |client: Client| {
        let refuse = |_| -> Result<(), ClientError> { panic!("it may have ignored a field") };
        let mut french =
            DictionaryBuilder::with_settings(DictionarySettings::default().language("fr")).unwrap();
        french.add("mot", 0).unwrap();
        for error in [
            client.generate("", 1, &PuzzleOptions::default(), refuse).await.unwrap_err(),
            client.count_puzzles("", &PuzzleOptions::default()).await.unwrap_err(),
            client.register(french.build().unwrap(), Some("mots"), true).await.unwrap_err(),
            client.delete("mots").await.unwrap_err(),
        ] {
            let error = error.to_string();
            assert!(
                error.contains("needs revision 4") && error.ends_with("(SERVER_TOO_OLD)"),
                "{error}"
            );
        }
    };
    // As one server with no header, and as two replicas of revision 3.
    for (revision, names) in [(None, &["127.0.0.1"][..]), (Some(3), &["127.0.0.1", "localhost"])] {
        with_script(revision, (0..20).map(|_| Well).collect(), |address| {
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
fn a_count_that_is_too_costly_starts_again_in_more_parts_if_it_has_any() {
    // The sum of 512 parts, with nothing kept from the tries in 8 and in 64.
    assert!(run("count --format csv", vec![]).0.expect(0, "").out.ends_with("\n2,0,130816\n"));
    run("count --distinct-endpoints", vec![]).0.expect(1, "QUERY_TOO_COSTLY");
}
