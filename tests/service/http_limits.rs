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
async fn the_limit_holds_for_each_message_as_it_comes_and_once_unpacked() {
    let tokens = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&tokens, "page play\nadmin write").unwrap();
    let (server, web) = Web::start(&["--token-file", tokens.path().to_str().unwrap()]);
    let padded = |size: usize| format!("{{}}{}", " ".repeat(size - 2)).into_bytes();
    for (token, limit) in [("admin", 4 << 20), ("page", 16 << 10)] {
        let web = web.bearing(token).with("content-encoding", "gzip");
        for (size, expected) in [(limit, (200, "")), (limit + 1, (400, "REQUEST_TOO_LARGE"))] {
            let reply = Reply::read(web.open("POST", CHECK, gzip(&padded(size))).await).await;
            assert_eq!(reply.refusal(), expected);
        }
    }
    let web = web.bearing("admin").with("content-type", "application/connect+json");
    let web = web.with("connect-content-encoding", "gzip");
    for (body, reason) in [
        (envelope(0, &padded(4 << 20)).repeat(2), ""),
        (vec![0, 0, 0x40, 0, 1], "REQUEST_TOO_LARGE"),
        // Gzip's members join into one message, here of 256 MiB.
        (envelope(1, &gzip(&vec![b' '; 4 << 20]).repeat(64)), "REQUEST_TOO_LARGE"),
    ] {
        let reply = Reply::decode(SOLVE, web.open("POST", SOLVE, body).await).await;
        assert_eq!(reply.refusal(), (200, reason));
    }
    metric_reaches(&server, "rungs_in_flight_bytes", |bytes| bytes == 0.0).await;
}

#[tokio::test]
async fn a_message_is_charged_while_it_arrives() {
    let (server, web) = Web::start(&[]);
    let mut socket = TcpStream::connect(&web.address).unwrap();
    let head = "content-type: application/connect+proto\r\ncontent-length: 9000000";
    write!(socket, "POST {SOLVE} HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    socket.write_all(&envelope(0, &vec![0; 4 << 20])[..3 << 20]).unwrap();
    metric_reaches(&server, "rungs_in_flight_bytes", |bytes| bytes > f64::from(3 << 20)).await;
    drop(socket);
    metric_reaches(&server, "rungs_in_flight_bytes", |bytes| bytes == 0.0).await;
}

#[test]
fn a_stream_of_requests_may_pause_for_longer_than_a_single_one() {
    let (_server, web) = Web::start(&[]);
    let batch = envelope(0, b"{}");
    let mut socket = TcpStream::connect(&web.address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let head = "content-type: application/connect+json\r\ncontent-length: 14\r\nconnection: close";
    write!(socket, "POST {SOLVE} HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    socket.write_all(&batch).unwrap();
    socket.peek(&mut [0]).unwrap();
    assert!(exchange(&web, CHECK, "content-length: 9", b"{").contains("nothing more came"));
    socket.write_all(&batch).unwrap();
    let mut response = Vec::new();
    socket.read_to_end(&mut response).unwrap();
    assert_eq!(String::from_utf8_lossy(&response).matches(r#""last":true"#).count(), 2);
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
    for form in FORMS {
        let reply = hurried.call(form, SOLVE, &[ladders(&server, u32::MAX).await]).await;
        assert_eq!(reply.refusal(), (200, "DEADLINE_EXCEEDED"));
    }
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
    for form in FORMS {
        let unread = web.begin(form, SOLVE, &[ladders(&server, u32::MAX).await]).await;
        assert_eq!(web.call(form, SOLVE, &[]).await.refusal(), (200, "TOO_MANY_CALLS"));
        drop(unread);
        metric_reaches(&server, IN_PROGRESS, |calls| calls == 0.0).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn callers_that_stall_either_way_are_cut_off() {
    let (server, web) = Web::start(&["--stall-timeout", "1s"]);
    assert!(exchange(&web, CHECK, "content-length: 9", b"{").contains("CALLER_STALLED"));
    let _unread = endless(&server, &web).await;
    let _enveloped = web.begin(FORMS[0], SOLVE, &[ladders(&server, u32::MAX).await]).await;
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
