//! Callers that leave, or whose requests break: their calls end, and the fault counts as theirs.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use prost::Message;
use rungs::proto::*;
use serde_json::json;
use test_support::server::{PATIENCE, Server};
use tonic::Code;

use crate::calls::*;
use crate::web::*;

const IN_PROGRESS: &str = "rungs_calls_in_progress";
const HEALTH: &str = "/grpc.health.v1.Health/Check";
const JSON: &str = "application/json";
const GRPC_WEB: &str = "application/grpc-web";

fn send(web: &Web, line: &str, content_type: &str, length: &str, body: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(&web.address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let head = format!("POST {line}\r\ncontent-type: {content_type}\r\n{length}\r\n\r\n");
    socket.write_all(&[head.as_bytes(), body].concat()).unwrap();
    socket
}

fn response(mut socket: TcpStream) -> String {
    let mut response = Vec::new();
    // A reset may follow the response.
    let _ = socket.read_to_end(&mut response);
    String::from_utf8_lossy(&response).into()
}

fn framed(message: &impl Message) -> Vec<u8> {
    let size = message.encoded_len() as u32;
    [&[0][..], &size.to_be_bytes(), &message.encode_to_vec()].concat()
}

/// The calls that have ended with this code, of any method.
fn ended(server: &Server, code: &str) -> u32 {
    let (metrics, series) =
        (server.http_get("/metrics"), format!("rungs_calls_total{{code=\"{code}\""));
    let lines = metrics.lines().filter(|line| line.starts_with(&series));
    lines.map(|line| line.rsplit(' ').next().unwrap().parse::<u32>().unwrap()).sum()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_call_ends_when_its_http_caller_has_gone_whatever_it_sent_last() {
    let (server, web) = Web::start(&["--max-query-time", "0s", "--workers", "1"]);
    let hopeless = hopeless_sequence(&Client::of(&server)).await;
    let (id, words) = (&hopeless.dictionary, test_support::shapes::bucket(30, "a"));
    let sequence = json!({"dictionary": id, "count": 1, "ladderCount": {"min": 7, "max": 23}});
    let range = json!({
        "wordList": {"words": words},
        "queries": [{"begin": words[0], "end": words[1]}],
        "output": "OUTPUT_LADDERS_IN_RANGE", "minSteps": 64, "maxSteps": 64,
    });
    let week = json!({"start": "2027-01-04", "days": 7, "puzzles": sequence});
    let count = CountPuzzlesRequest { sequence: Some(hopeless.clone()), ..Default::default() };
    let calls = [
        ("PuzzleService/CountPuzzles", JSON, json!({"sequence": sequence}).to_string().into()),
        ("PuzzleService/Generate", JSON, sequence.to_string().into()),
        ("PuzzleService/Schedule", JSON, week.to_string().into()),
        ("SolverService/SolveOnce", JSON, range.to_string().into()),
        ("SolverService/Solve", JSON, range.to_string().into()),
        ("PuzzleService/CountPuzzles", GRPC_WEB, framed(&count)),
        ("PuzzleService/Generate", GRPC_WEB, framed(&hopeless)),
    ];
    let mut sockets = Vec::new();
    // The last is more than the server reads ahead.
    for extra in [&b""[..], b"\r\n", b"GET / HTTP/1.1\r\n\r\n", &[b'\n'; 50_000]] {
        for (method, content_type, body) in &calls {
            let (line, length) =
                (format!("/rungs.v1.{method} HTTP/1.1"), format!("content-length: {}", body.len()));
            sockets.push(send(&web, &line, content_type, &length, &[body, extra].concat()));
        }
    }
    metric_reaches(&server, IN_PROGRESS, |calls| calls == 28.0).await;
    // Unlike a close, this sends no reset for a response's unread head.
    sockets.iter().for_each(|socket| socket.shutdown(Shutdown::Write).unwrap());
    eventually("the calls to end", async || ended(&server, "Cancelled") == 28).await;
    assert_eq!(server.metric(IN_PROGRESS), 0.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_grpc_call_ends_when_its_connection_closes() {
    let server = Server::start(&["--max-query-time", "0s", "--workers", "1"]);
    let hopeless = hopeless_sequence(&Client::of(&server)).await;
    // Ending this runtime closes its socket, and resets no stream first.
    let callers = tokio::runtime::Runtime::new().unwrap();
    let client = (callers.enter(), Client::of(&server)).1;
    let count = CountPuzzlesRequest { sequence: Some(hopeless.clone()), ..Default::default() };
    let mut puzzles = client.puzzles();
    callers.spawn(async move { puzzles.count_puzzles(count).await });
    callers.spawn(async move { client.generate(hopeless).await });
    metric_reaches(&server, IN_PROGRESS, |calls| calls == 2.0).await;
    callers.shutdown_background();
    eventually("the calls to end", async || ended(&server, "Cancelled") == 2).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_broken_or_abandoned_body_is_never_the_servers_fault() {
    let (server, web) = Web::start(&["--stall-timeout", "1s"]);
    let (cut, chunked) = ("content-length: 99", "transfer-encoding: chunked");
    let mut calls = 0;
    for path in [HEALTH, CHECK, SOLVE, REGISTER] {
        for (content_type, length, body, leaves) in [
            (JSON, cut, &b"{"[..], true),
            (JSON, cut, b"{", false),
            (JSON, chunked, b"1\r\n{\r\nnot a size\r\n", false),
            (GRPC_WEB, cut, b"\0\0\0\0\x09a", true),
            (GRPC_WEB, cut, b"\0\0\0\0\x09a", false),
            (GRPC_WEB, chunked, b"not a size\r\n", false),
            (GRPC_WEB, "content-length: 6", b"\0\0\0\0\x09a", false),
            (GRPC_WEB, "content-length: 5", b"\x07\0\0\0\0", false),
            (GRPC_WEB, "content-length: 5", b"\x01\0\0\0\0", false),
            (GRPC_WEB, "grpc-encoding: gzip\r\ncontent-length: 6", b"\x01\0\0\0\x01a", false),
            (GRPC_WEB, "content-length: 6", b"\0\0\0\0\x01\xff", false),
            ("application/grpc-web-text", "content-length: 8", b"!!!!!!!!", false),
        ] {
            let socket = send(&web, &format!("{path} HTTP/1.1"), content_type, length, body);
            if leaves {
                socket.shutdown(Shutdown::Write).unwrap();
            }
            // Kept open until the test ends.
            std::mem::forget(socket);
            calls += 1;
        }
    }
    let count = |codes: &[&str]| codes.iter().map(|code| ended(&server, code)).sum::<u32>();
    let (theirs, ours) = (["InvalidArgument", "Cancelled"], ["Internal", "Unknown", "Unavailable"]);
    eventually("the calls to end", async || count(&theirs) + count(&ours) == calls).await;
    assert_eq!(count(&ours), 0, "{}", server.http_get("/metrics"));
    assert_eq!(server.metric("rungs_calls_total{code=\"Internal\",method=\"Rate\"}"), 0.0);
}

#[tokio::test]
async fn reflection_blames_its_caller_for_a_question_that_it_cannot_read() {
    let server = Server::start(&[]);
    let mut grpc = tonic::client::Grpc::new(Client::of(&server).0);
    grpc.ready().await.unwrap();
    let path = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo".parse().unwrap();
    // The first field of a question is text, and this message has a number there.
    let request = tonic::Request::new(7u32);
    let answer = grpc.unary(request, path, tonic_prost::ProstCodec::<u32, ()>::default()).await;
    assert_eq!(refusal(answer), (Code::InvalidArgument, "MALFORMED_REQUEST", false));
}

#[test]
fn http_1_0_gets_only_responses_that_show_when_they_are_cut() {
    let (_server, web) = Web::start(&[]);
    for (path, rpc) in rpcs() {
        let socket = send(&web, &format!("{path} HTTP/1.0"), JSON, "content-length: 2", b"{}");
        let response = response(socket);
        let is_refused = response.contains("HTTP_VERSION_TOO_OLD");
        assert_eq!(is_refused, rpc.is_server_streaming(), "{path}: {response}");
        assert_eq!(is_refused, response.contains("proxy_http_version 1.1"));
    }
    let line = format!("{CHECK} HTTP/1.0");
    let binary = response(send(&web, &line, "application/proto", "content-length: 0", b""));
    assert!(binary.contains("HTTP_VERSION_TOO_OLD"), "{binary}");
}
