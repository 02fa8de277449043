//! The HTTP port under the server's limits, deadlines and drain.

use std::io::{Read, Write};
use std::net::TcpStream;

use http::Response;
use hyper::body::Incoming;
use serde_json::{Value, json};
use test_support::server::{PATIENCE, Server};
use test_support::shapes;

use crate::calls::*;
use crate::web::*;

const IN_PROGRESS: &str = "rungs_calls_in_progress";

/// A batch of up to 2^64 ladders, on a list that this registers.
async fn ladders(server: &Server, count: u32) -> Value {
    let words = shapes::diamonds(64);
    json!({
        "dictionary": Client::of(server).register("", &words).await,
        "queries": [{"begin": words[0], "end": words[255]}],
        "output": "OUTPUT_ALL_LADDERS",
        "maxLadders": count,
    })
}

async fn endless(server: &Server, web: &Web) -> Response<Incoming> {
    web.open("POST", SOLVE, ladders(server, u32::MAX).await.to_string().into()).await
}

/// Writes all of a request before it reads, as many clients do.
fn exchange(web: &Web, path: &str, headers: &str, body: &[u8]) -> String {
    let mut socket = TcpStream::connect(&web.address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let head = format!(
        "POST {path} HTTP/1.1\r\ncontent-type: application/json\r\nconnection: close\r\n{headers}\r\n\r\n"
    );
    socket.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut response = String::new();
    // A reset may follow the response.
    let _ = socket.read_to_string(&mut response);
    response
}

#[test]
fn a_body_past_the_limit_is_refused_however_it_comes() {
    let (_server, web) = Web::start(&[]);
    let spaces = " ".repeat(16 << 20);
    let chunked = format!("{:x}\r\n{spaces}\r\n0\r\n\r\n", spaces.len());
    for (path, headers, body) in [
        (CHECK, "content-length: 4194305", ""),
        (CHECK, "content-length: 16777216", &spaces),
        (CHECK, "transfer-encoding: chunked", &chunked),
        ("/grpc.health.v1.Health/Check", "content-length: 1025", ""),
    ] {
        let response = exchange(&web, path, headers, body.as_bytes());
        assert!(response.contains(" 400 ") && response.contains("REQUEST_TOO_LARGE"), "{response}");
    }
    let largest = format!("{{}}{}", &spaces[..(4 << 20) - 2]);
    let headers = "content-length: 4194304";
    assert!(exchange(&web, CHECK, headers, largest.as_bytes()).contains(" 200 "));
    let long_head = format!("cookie: {}", "x".repeat(100_000));
    assert!(exchange(&web, CHECK, &long_head, b"").contains(" 431 "));
}

#[tokio::test]
async fn json_that_would_swell_past_the_memory_limit_is_refused_unparsed() {
    let (server, web) = Web::start(&[]);
    let swelling = format!(r#"{{"attempts": [{}{{}}]}}"#, "{},".repeat(1 << 20));
    assert_eq!(web.post(CHECK, swelling).await.refusal(), (429, "QUERY_TOO_COSTLY"));
    metric_reaches(&server, "rungs_in_flight_bytes", |bytes| bytes == 0.0).await;
}

#[tokio::test]
async fn a_deadline_ends_a_stream_with_a_last_line_and_a_unary_call_with_504() {
    let (server, web) = Web::start(&[]);
    let batch = ladders(&server, u32::MAX).await;
    let reply = web.with("connect-timeout-ms", "3000").post(SOLVE, batch).await;
    assert_eq!(reply.refusal(), (200, "DEADLINE_EXCEEDED"));
    assert_eq!(reply.lines.last().unwrap()["error"]["code"], "deadline_exceeded");
    assert!(reply.lines[0]["answers"][0]["ladders"].is_array());
    let hurried = web.with("connect-timeout-ms", "1");
    let reply = hurried.post("/rungs.v1.PuzzleService/CountPuzzles", r#"{"sequence": {}}"#).await;
    assert_eq!(reply.refusal(), (504, "DEADLINE_EXCEEDED"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_holds_its_place_until_its_caller_hangs_up() {
    let (server, web) = Web::start(&["--max-calls", "1"]);
    let unread = endless(&server, &web).await;
    assert_eq!(web.post(CHECK, "{}").await.refusal(), (429, "TOO_MANY_CALLS"));
    drop(unread);
    metric_reaches(&server, IN_PROGRESS, |calls| calls == 0.0).await;
    assert_eq!(web.post(CHECK, "{}").await.status, 200);
}

#[tokio::test(flavor = "multi_thread")]
async fn callers_that_stall_either_way_are_cut_off() {
    let (server, web) = Web::start(&["--stall-timeout", "1s"]);
    assert!(exchange(&web, CHECK, "content-length: 9", b"{").contains("CALLER_STALLED"));
    let _unread = endless(&server, &web).await;
    metric_reaches(&server, IN_PROGRESS, |calls| calls == 0.0).await;

    // Small responses that nobody reads have no timer of their own.
    let mut socket = TcpStream::connect(&web.address).unwrap();
    socket.set_write_timeout(Some(PATIENCE)).unwrap();
    let requests = "GET / HTTP/1.1\r\n\r\n".repeat(10_000);
    let error = (0..1000).find_map(|_| socket.write_all(requests.as_bytes()).err()).unwrap();
    assert_ne!(error.kind(), std::io::ErrorKind::WouldBlock);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_drain_finishes_accepted_calls_and_refuses_new_ones() {
    let (mut server, web) = Web::start(&["--shutdown-timeout", "2m"]);
    // More than the sockets can buffer.
    let batch = ladders(&server, 2000).await;
    let busy = web.open("POST", SOLVE, batch.to_string().into()).await;
    server.terminate();
    eventually("the drain", async || server.log().contains("shutting down")).await;
    assert_eq!(web.post(CHECK, "{}").await.refusal(), (503, "SHUTTING_DOWN"));
    let lines = Reply::read(busy).await.lines;
    let answers = lines.iter().flat_map(|line| line["answers"].as_array().unwrap());
    assert_eq!(
        answers.map(|answer| answer["ladders"].as_array().unwrap().len()).sum::<usize>(),
        2000
    );
    assert!(server.exit_status().success());
}
