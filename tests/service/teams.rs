//! Tokens' names and prefixes.

use prost_reflect::{Kind, MessageDescriptor};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use test_support::server::Server;
use tonic::Code;

use crate::calls::*;
use crate::http_calls::{over_grpc, sample};
use crate::shutdown::is_serving;
use crate::web::*;

const TOKENS: &str = "\
    secret-reader read\n\
    secret-writer write name=admin\n\
    secret-red-reader name=red-game prefix=red.\n\
    secret-red-writer write name=red-editor prefix=red.\n";
const LIST: &str = "/rungs.v1.DictionaryService/ListDictionaries";
const DELETE: &str = "/rungs.v1.DictionaryService/DeleteDictionary";

fn start(flags: &[&str]) -> (Server, Web, NamedTempFile) {
    let tokens = NamedTempFile::new().unwrap();
    std::fs::write(&tokens, TOKENS).unwrap();
    let (server, web) =
        Web::start(&[&["--token-file", tokens.path().to_str().unwrap()], flags].concat());
    (server, web, tokens)
}

/// Returns the id.
async fn register(web: &Web, name: &str, words: &[&str]) -> String {
    let upload = json!({"name": name, "words": words, "replace": true, "last": true});
    web.post(REGISTER, upload).await.lines[0]["dictionary"]["id"].as_str().unwrap().to_owned()
}

/// Where a request may name a dictionary, as JSON pointers. Any other single string must be known here.
fn references(message: &MessageDescriptor) -> Vec<String> {
    let within = |field: prost_reflect::FieldDescriptor| match (field.kind(), field.name()) {
        _ if field.is_map() => Vec::new(),
        (Kind::Message(inner), _) => {
            references(&inner).iter().map(|rest| format!("/{}{rest}", field.json_name())).collect()
        }
        (Kind::String, name @ ("dictionary" | "base" | "name")) => vec![format!("/{name}")],
        (Kind::String, name) if !field.is_list() => {
            let others = "batch_id begin begins clue date dictionary_id end ends expected_id frozen_before \
                          keep_letters language page_token start word";
            assert!(others.split(' ').any(|other| other == name), "is {name} a dictionary?");
            Vec::new()
        }
        _ => Vec::new(),
    };
    message.fields().flat_map(within).collect()
}

#[tokio::test]
async fn every_rpc_gives_every_kind_of_token_what_is_its_due() {
    let (server, web, _tokens) = start(&[]);
    let (client, admin) = (Client::of(&server), web.bearing("secret-writer"));
    assert!(is_serving(&client).await);
    let id = register(&admin, "blue.daily", &COG).await;
    for rpc @ (path, method) in &rpcs() {
        let writes = ["RegisterDictionary", "DeleteDictionary"].contains(&method.name());
        let places = references(&method.input());
        assert_eq!(places.is_empty(), method.name() == "ListDictionaries");
        let targets = ["red.daily", "blue.daily", "blue.absent", "red", "english", &id];
        let cases = places.iter().flat_map(|place| targets.map(|target| (place.as_str(), target)));
        for (place, target) in cases.chain([("", "red.daily")]) {
            let mut request = sample(method, "red.daily");
            if let Some((parent, field)) = place.rsplit_once('/') {
                request.pointer_mut(parent).unwrap()[field] = target.into();
            }
            let is_changed = writes && place != "/base";
            let is_id_as_name = place == "/name" && target == id;
            let is_shared = !is_changed && ["english", &id].contains(&target);
            let is_reds = target == "red.daily" || is_shared || is_id_as_name;
            for token in ["nobody", "reader", "writer", "red-reader", "red-writer"] {
                let due = match token {
                    "nobody" => Some((Code::Unauthenticated, 401, "TOKEN_REQUIRED")),
                    "reader" | "red-reader" if writes => {
                        Some((Code::PermissionDenied, 403, "TOKEN_READ_ONLY"))
                    }
                    "red-reader" | "red-writer" if !is_reds => {
                        Some((Code::PermissionDenied, 403, "TOKEN_PREFIX"))
                    }
                    _ => None,
                };
                let (case, token) =
                    (format!("{token}: {path} {request}"), format!("secret-{token}"));
                if writes {
                    register(&admin, "red.daily", &COG).await;
                    register(&admin, "blue.daily", &COG).await;
                }
                let reply = web.bearing(&token).post(path, &request).await;
                if let Some((code, status, reason)) = due {
                    assert_eq!(reply.refusal(), (status, reason), "{case}");
                    let refused = over_grpc(&client, &token, rpc, &request).await;
                    assert_eq!(refusal(refused), (code, reason, false), "{case}");
                } else if target == "red.daily" || is_shared && !writes {
                    assert_eq!(reply.refusal(), (200, ""), "{case}");
                } else {
                    assert!(![401, 403].contains(&reply.status), "{case}");
                }
            }
        }
        register(&admin, "red.daily", &COG).await;
        register(&admin, "blue.daily", &COG).await;
        let series =
            format!("rungs_calls_total{{code=\"Unauthenticated\",method=\"{}\"}}", method.name());
        assert!(server.metric(&series) > 0.0);
    }
    assert!(!server.log().contains("secret"));
}

#[tokio::test]
async fn each_batch_of_a_stream_is_held_to_the_prefix() {
    let (server, web, _tokens) = start(&[]);
    register(&web.bearing("secret-writer"), "blue.daily", &COG).await;
    let batches = tokio_stream::iter([cold_to_warm(), hit_to_cog("blue.daily")]);
    let request = crate::access::bearing("secret-red-reader", batches);
    let (answered, status) =
        drain(Client::of(&server).solver().solve(request).await.unwrap().into_inner()).await;
    assert_eq!((answered.len(), refusal(status).1), (1, "TOKEN_PREFIX"));
}

/// The name of each entry, which is empty for an id that has none.
async fn listing(web: &Web, size: usize, mut token: Value) -> Vec<String> {
    let mut names = Vec::new();
    loop {
        let page =
            web.post(LIST, json!({"pageSize": size, "pageToken": token})).await.lines.remove(0);
        let entries = page["dictionaries"].as_array().into_iter().flatten();
        let before = names.len();
        names.extend(entries.map(|entry| entry["name"].as_str().unwrap_or_default().to_owned()));
        token = page["nextPageToken"].clone();
        if token.is_null() {
            return names;
        }
        assert_eq!(names.len() - before, size);
    }
}

#[tokio::test]
async fn a_team_lists_only_its_own_names_and_the_built_in_lists_at_any_page_size() {
    let (_server, web, _tokens) = start(&[]);
    let (admin, red) = (web.bearing("secret-writer"), web.bearing("secret-red-reader"));
    let built_in = listing(&admin, 100, Value::Null).await;
    assert!(
        ["english", "english:games", "french:games", "spanish:games"]
            .iter()
            .all(|name| built_in.contains(&name.to_string()))
    );
    let (own, others) =
        (["red.", "red.a", "red.b", "red.c"], ["blue", "english2", "red", "red-", "red0", "z"]);
    for name in own.iter().chain(&others) {
        register(&admin, name, &COG).await;
    }
    let unnamed = register(&admin, "", &["cat"]).await;
    let with_built_in = |names: &[&str]| {
        let mut all = [strings(names), built_in.clone()].concat();
        all.sort();
        all
    };
    let everything = [with_built_in(&[&own[..], &others].concat()), vec![String::new()]].concat();
    for size in 1..=everything.len() + 1 {
        assert_eq!(listing(&admin, size, Value::Null).await, everything);
        assert_eq!(listing(&red, size, Value::Null).await, with_built_in(&own));
    }
    // A made-up token leads to nothing more.
    for after in ["a", "red.b", "red0", &format!("sha256:{}", "0".repeat(64)), &unnamed] {
        let mut expected = with_built_in(&own);
        expected.retain(|name| name.as_str() > after && !after.starts_with("sha256:"));
        assert_eq!(listing(&red, 2, format!("after:{after}").into()).await, expected);
    }
}

#[tokio::test]
async fn the_log_and_the_metrics_say_who_did_what() {
    let (server, web, _tokens) = start(&["--log-format", "json"]);
    let trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    let red =
        web.bearing("secret-red-writer").with("traceparent", trace).with("x-request-id", "42");
    let (first, second) =
        (register(&red, "red.a", &COG).await, register(&red, "red.a", &["cat"]).await);
    // This one changes nothing.
    register(&red, "red.a", &["cat"]).await;
    for (web, name) in
        [(&red, "red.a"), (&red, "blue.a"), (&web.bearing("secret-red-reader"), "red.a")]
    {
        web.post(DELETE, json!({"dictionary": name})).await;
    }
    eventually("the log", async || server.log().matches("call ended").count() == 6).await;

    let lines = Vec::from_iter(server.log().lines().map(|line| line.parse::<Value>().unwrap()));
    let of = |message: &str, fields: &[&str]| {
        let lines = lines.iter().filter(|line| line["message"] == message);
        let row = |line: &Value| Vec::from_iter(fields.iter().map(|at| line.pointer(at).cloned()));
        json!(Vec::from_iter(lines.map(row)))
    };
    assert_eq!(
        of("a name changed", &["/span/token", "/name", "/from", "/to"]),
        json!([
            ["red-editor", "red.a", null, first],
            ["red-editor", "red.a", first, second],
            ["red-editor", "red.a", second, null],
        ])
    );
    let ended = of(
        "call ended",
        &["/span/token", "/dictionary", "/code", "/span/traceparent", "/span/request_id"],
    );
    for line in [
        json!(["red-editor", "red.a", "Ok", trace, "42"]),
        json!(["red-editor", "blue.a", "PermissionDenied", trace, "42"]),
        json!(["red-game", null, "PermissionDenied", null, null]),
    ] {
        assert!(ended.as_array().unwrap().contains(&line), "{line} is not in {ended}");
    }
    assert!(lines.last().unwrap()["elapsed_ms"].is_number());
    for (labels, calls) in [
        (r#"code="Ok",method="RegisterDictionary",token="red-editor""#, 3.0),
        (r#"code="PermissionDenied",method="DeleteDictionary",token="red-game""#, 1.0),
    ] {
        assert_eq!(server.metric(&format!("rungs_token_calls_total{{{labels}}}")), calls);
    }
}

#[tokio::test]
async fn a_callers_ids_stay_short_and_stay_text_in_the_log() {
    let (server, web) = Web::start(&[]);
    let forged = b"\" token=\"admin\"\t\xff\xe2\x80\xa8\xc2\x9b";
    web.with("x-request-id", forged).with("traceparent", "x".repeat(9000)).post(CHECK, "{}").await;
    eventually("the log", async || server.log().contains("call ended")).await;
    let log = server.log();
    assert!(log.contains(r#"request_id="\" token=\"admin\"\t�\u{2028}\u{9b}""#), "{log}");
    assert!(log.contains(&format!("traceparent=\"{}\"", "x".repeat(128))), "{log}");
}
