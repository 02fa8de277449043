//! The `play` token.

use std::io::{Read, Write};
use std::net::TcpStream;

use rungs::proto::*;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use test_support::server::{PATIENCE, Server};
use test_support::shapes;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;

use crate::access::bearing;
use crate::calls::*;
use crate::web::*;

const ONCE: &str = "/rungs.v1.SolverService/SolveOnce";
const LOOK_UP: &str = "/rungs.v1.DictionaryService/LookUpWords";

/// A server, and callers of it with a `play` token and with a `write` one.
fn start(flags: &[&str]) -> (Server, Web, Web, NamedTempFile) {
    let tokens = NamedTempFile::new().unwrap();
    std::fs::write(&tokens, "page play\nadmin write\n").unwrap();
    let (server, web) =
        Web::start(&[&["--token-file", tokens.path().to_str().unwrap()], flags].concat());
    (server, web.bearing("page"), web.bearing("admin"), tokens)
}

async fn register(server: &Server, name: &str, words: &[String]) {
    let parts = words
        .chunks(100_000)
        .map(|part| RegisterDictionaryRequest { last: false, ..upload(name, part) });
    let parts = Vec::from_iter(parts.chain([upload(name, &words[..0])]));
    let request = bearing("admin", tokio_stream::iter(parts));
    Client::of(server).dictionaries().register_dictionary(request).await.unwrap();
}

#[tokio::test]
async fn a_play_token_has_three_methods_and_health() {
    let (_server, page, _, _tokens) = start(&[]);
    for (path, _) in rpcs() {
        let is_allowed = [CHECK, ONCE, LOOK_UP].contains(&&*path);
        let expected = if is_allowed { (200, "") } else { (403, "TOKEN_PLAY_ONLY") };
        assert_eq!(page.post(&path, "{}").await.refusal(), expected, "{path}");
    }
    assert_eq!(page.post("/grpc.health.v1.Health/Check", "{}").await.status, 200);
}

#[tokio::test]
async fn each_limit_holds_at_its_edge_and_for_no_other_token() {
    let (server, page, admin, _tokens) = start(&[]);
    register(&server, "cog", &strings(&COG)).await;
    let pair = json!({"begin": "hot", "end": "cog"});
    let (pairs, words) = (|n| vec![&pair; n], |n| vec!["hot"; n]);
    let ladders = |output, n| json!({"queries": [pair], "output": output, "maxLadders": n});
    type Request<'a> = &'a dyn Fn(usize) -> Value;
    let limits: [(&str, &str, usize, Request); 8] = [
        (LOOK_UP, "words", 32, &|n| json!({"words": words(n)})),
        (CHECK, "attempts", 8, &|n| json!({"attempts": pairs(n)})),
        (CHECK, "words", 100, &|n| json!({"attempts": [pair, {"words": words(n)}]})),
        (CHECK, "banned_words", 100, &|n| json!({"rules": {"bannedWords": words(n)}})),
        (ONCE, "banned_words", 100, &|n| json!({"rules": {"bannedWords": words(n)}})),
        (ONCE, "queries", 8, &|n| json!({"queries": pairs(n)})),
        (ONCE, "max_ladders", 20, &|n| ladders("OUTPUT_ALL_LADDERS", n)),
        (ONCE, "max_ladders", 20, &|n| ladders("OUTPUT_COMMON_LADDERS", n)),
    ];
    let on_cog = |mut request: Value| {
        request["dictionary"] = "cog".into();
        request
    };
    let mut refused = vec![
        (ONCE, "word_list", json!({"wordList": {}})),
        (ONCE, "max_ladders", on_cog(ladders("OUTPUT_ALL_LADDERS", 0))),
    ];
    for output in ["LEVELS", "LADDERS_IN_RANGE", "LEAST_RARITY", "LEAST_LETTER_DISTANCE"] {
        let request = json!({"output": format!("OUTPUT_{output}"), "maxSteps": 3, "maxLadders": 1});
        refused.push((ONCE, "output", on_cog(request)));
    }
    for (path, field, most, request) in limits {
        assert_eq!(page.post(path, on_cog(request(most))).await.refusal(), (200, ""), "{field}");
        refused.push((path, field, on_cog(request(most + 1))));
    }
    for (path, field, request) in refused {
        let reply = page.post(path, &request).await;
        assert_eq!(reply.refusal(), (403, "TOKEN_PLAY_LIMIT"), "{request}");
        assert!(reply.message().starts_with(field), "{reply:?}");
        assert_eq!(admin.post(path, &request).await.status, 200, "{request}");
    }

    let words = vec!["a".repeat(16 << 10)];
    let reply = page.post(LOOK_UP, json!({"words": words})).await;
    assert_eq!(reply.refusal(), (400, "REQUEST_TOO_LARGE"));
    let plain = Client::of(&server).dictionaries();
    for mut client in [plain.clone(), plain.send_compressed(Gzip)] {
        let request = LookUpWordsRequest { dictionary: "cog".into(), words: words.clone() };
        let reply = client.look_up_words(bearing("page", request)).await;
        assert_eq!(refusal(reply), (Code::OutOfRange, "REQUEST_TOO_LARGE", false));
    }
}

#[tokio::test]
async fn a_player_has_no_graphs_built_for_filters_nor_for_more_moves_on_a_large_list() {
    let (server, page, admin, _tokens) = start(&["--index-memory", "0"]);
    let words = shapes::cube(6);
    register(&server, "cube", &words).await;
    let queries = vec![json!({"begin": words[0], "end": words[63]}); 8];
    let rules = json!({"bannedWords": words[1..40], "insertDelete": true});
    let request = json!({"dictionary": "cube", "queries": queries, "rules": rules});
    assert_eq!(page.post(ONCE, &request).await.status, 200);
    let bytes = server.metric("rungs_dictionary_bytes");
    for (caller, earns_graphs) in [(&page, false), (&admin, true)] {
        for _ in 0..130 {
            assert_eq!(caller.post(ONCE, &request).await.status, 200);
        }
        assert_eq!(server.metric("rungs_dictionary_bytes") > bytes, earns_graphs);
    }

    register(&server, "large", &Vec::from_iter((0..=500_000).map(|n| n.to_string()))).await;
    for (path, rule) in [(CHECK, "anagram"), (ONCE, "insertDelete")] {
        let request = |is_on| json!({"dictionary": "large", "rules": {rule: is_on}});
        assert_eq!(page.post(path, request(false)).await.status, 200);
        assert_eq!(page.post(path, request(true)).await.refusal(), (403, "TOKEN_PLAY_LIMIT"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_that_never_finish_keep_out_neither_players_nor_other_tokens() {
    let (server, page, admin, _tokens) = start(&["--max-calls", "4"]);
    let mut held = Vec::new();
    for caller in [&page, &admin] {
        while held.len() < 4 {
            let mut socket = TcpStream::connect(&page.address).unwrap();
            let head = "authorization: Bearer page\r\ncontent-type: application/json";
            write!(socket, "POST {CHECK} HTTP/1.1\r\n{head}\r\ncontent-length: 9\r\n\r\n{{")
                .unwrap();
            socket.set_read_timeout(Some(PATIENCE)).unwrap();
            held.push(socket);
            let count = held.len() as f64;
            metric_reaches(&server, "rungs_calls_in_progress", |calls| calls == count).await;
        }
        assert_eq!(caller.post(CHECK, "{}").await.status, 200);
        // A player takes the place of the oldest call, and another token that of the newest.
        let mut ended = held.remove(if std::ptr::eq(caller, &page) { 0 } else { 3 });
        let mut status = [0; 12];
        ended.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 429");
    }
}

#[tokio::test]
async fn a_players_call_has_a_deadline_though_it_sets_none() {
    let (server, _, _, _tokens) = start(&[]);
    let mut grpc = tonic::client::Grpc::new(Client::of(&server).0);
    grpc.ready().await.unwrap();
    let never_sent = bearing("page", tokio_stream::pending::<()>());
    let codec = tonic_prost::ProstCodec::<(), ()>::default();
    let reply = grpc.client_streaming(never_sent, CHECK.parse().unwrap(), codec).await;
    assert_eq!(refusal(reply), (Code::DeadlineExceeded, "DEADLINE_EXCEEDED", false));
}
