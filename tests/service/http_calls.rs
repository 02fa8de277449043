//! What the HTTP port answers, and to whom.

use http_body_util::BodyExt;
use prost::Message;
use prost_reflect::{DynamicMessage, MethodDescriptor};
use rungs::proto::*;
use serde_json::{Value, json};
use tonic::Status;
use tonic_prost::ProstCodec;

use crate::access::bearing;
use crate::calls::*;
use crate::web::*;

/// A request that succeeds on a dictionary of `COG`. A new RPC must have one too.
pub fn sample(rpc: &MethodDescriptor, dictionary: &str) -> Value {
    let pair = json!({"begin": "hot", "end": "cog"});
    let puzzles = json!({"dictionary": dictionary, "count": 2, "endWords": ["cog"]});
    match rpc.name() {
        "Solve" | "SolveOnce" => {
            json!({"dictionary": dictionary, "queries": [pair], "output": "OUTPUT_ALL_LADDERS"})
        }
        "Rate" => json!({"dictionary": dictionary, "queries": [pair]}),
        "Check" => json!({"dictionary": dictionary, "attempts": [pair]}),
        "MapDistances" => json!({"dictionary": dictionary, "end": "cog"}),
        "Generate" => puzzles,
        "CountPuzzles" => json!({"sequence": {"dictionary": dictionary, "end_words": ["cog"]}}),
        "Schedule" => {
            let puzzles = json!({"dictionary": dictionary, "endWords": ["cog"]});
            json!({"puzzles": puzzles, "start": "2030-01-01", "days": 1})
        }
        "LookUpWords" => json!({"dictionary": dictionary, "words": ["cog", "zzz"]}),
        "GetDictionary" | "ExportDictionary" | "DeleteDictionary" => {
            json!({"dictionary": dictionary})
        }
        "RegisterDictionary" => json!({"name": dictionary, "words": COG, "last": true}),
        "ListDictionaries" => json!({}),
        other => panic!("{other} has no sample request"),
    }
}

/// Makes any call over gRPC, with its messages as JSON.
pub async fn over_grpc(
    client: &Client,
    token: &str,
    (path, rpc): &(String, MethodDescriptor),
    request: &Value,
) -> Result<Vec<Value>, Status> {
    let request = DynamicMessage::deserialize(rpc.input(), request).unwrap();
    let mut grpc = tonic::client::Grpc::new(client.0.clone());
    grpc.ready().await.unwrap();
    let codec = ProstCodec::<_, Raw>::default();
    let call = grpc.server_streaming(bearing(token, request), path.parse().unwrap(), codec);
    let (messages, status) = drain(call.await?.into_inner()).await;
    let decoded = messages.iter().map(|raw| DynamicMessage::decode(rpc.output(), &raw.0[..]));
    status.map(|()| decoded.map(|message| json!(message.unwrap())).collect())
}

/// Any message, left as its bytes.
#[derive(Debug, Default)]
pub struct Raw(pub Vec<u8>);

impl Message for Raw {
    fn merge(&mut self, mut bytes: impl bytes::Buf) -> Result<(), prost::DecodeError> {
        self.0 = bytes.copy_to_bytes(bytes.remaining()).into();
        Ok(())
    }

    fn merge_field(
        &mut self,
        _: u32,
        _: prost::encoding::WireType,
        _: &mut impl bytes::Buf,
        _: prost::encoding::DecodeContext,
    ) -> Result<(), prost::DecodeError> {
        unreachable!("`merge` takes the whole message")
    }

    fn encode_raw(&self, bytes: &mut impl bytes::BufMut) {
        bytes.put_slice(&self.0);
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

#[tokio::test]
async fn every_rpc_answers_in_every_form_what_it_answers_over_grpc() {
    let (server, web) = Web::start(&[]);
    let client = Client::of(&server);
    for rpc @ (path, method) in &rpcs() {
        let request = sample(method, "pets");
        client.register("pets", &COG).await;
        let expected = over_grpc(&client, "", rpc, &request).await.unwrap();
        client.register("pets", &COG).await;
        let reply = web.post(path, &request).await;
        assert_eq!((reply.status, &reply.lines), (200, &expected), "{path}");
        let content_type = if method.is_server_streaming() { "jsonl" } else { "json" };
        assert_eq!(reply.headers["content-type"], format!("application/{content_type}"));
        assert!(reply.headers.contains_key("rungs-revision"));
        for form in FORMS {
            client.register("pets", &COG).await;
            let reply = web.call(form, path, std::slice::from_ref(&request)).await;
            assert_eq!((reply.status, &reply.lines), (200, &expected), "{path} {form:?}");
            assert!(reply.headers["content-type"].to_str().unwrap().ends_with(form.codec));
            assert!(reply.headers.contains_key("rungs-revision"));
        }
        let series = format!("rungs_calls_total{{code=\"Ok\",method=\"{}\"}}", method.name());
        metric_reaches(&server, &series, |calls| calls >= 6.0).await;
    }
    let health = web.post("/grpc.health.v1.Health/Check", "{}").await;
    assert_eq!(health.lines, [json!({"status": "SERVING"})]);
}

#[tokio::test]
async fn large_messages_and_long_streams_arrive_whole() {
    let (_server, web) = Web::start(&[]);
    let words = Vec::from_iter((100_000..140_000).map(|number| format!("é{number}")));
    let upload = json!({"name": "large", "words": words, "last": true});
    assert_eq!(web.post(REGISTER, format!("\u{feff}{upload}")).await.status, 200);
    let path = "/rungs.v1.DictionaryService/ExportDictionary";
    let lines = web.post(path, json!({"dictionary": "large"})).await.lines;
    let exported = lines.iter().flat_map(|line| line["words"].as_array().unwrap());
    assert!(lines.len() > 1 && exported.eq(&words));

    let parts =
        words.chunks(15_000).map(|part| json!({"words": part, "last": part.len() < 15_000}));
    let parts = Vec::from_iter(parts);
    for form in FORMS {
        let id = web.call(form, REGISTER, &parts).await.lines[0]["dictionary"]["id"].clone();
        let reply = web.call(form, path, &[json!({"dictionary": id})]).await;
        assert!(reply.lines == lines, "{form:?}");
    }
}

#[tokio::test]
async fn a_large_response_has_gzip_if_its_request_has_and_accepts_it() {
    const ONCE: &str = "/rungs.v1.SolverService/SolveOnce";
    let (_server, web) = Web::start(&[]);
    let queries = vec![json!({"begin": "cold", "end": "warm"}); 500];
    let (small, large) = ([json!({})], [json!({"queries": queries})]);
    for (path, used, accepted) in [
        (ONCE, "content-encoding", "accept-encoding"),
        (SOLVE, "connect-content-encoding", "connect-accept-encoding"),
    ] {
        for form in FORMS {
            for (web, accepts) in [
                (web.clone(), true),
                (web.with(accepted, "br, gzip"), true),
                (web.with(accepted, "br"), false),
            ] {
                let reply = web.call(form, path, &large).await;
                assert_eq!(reply.headers.contains_key(used), accepts && form.has_gzip);
                assert_eq!(reply.lines[0]["answers"].as_array().unwrap().len(), 500);
            }
            assert!(!web.call(form, ONCE, &small).await.headers.contains_key(used));
        }
    }
    let body = gzip(large[0].to_string().as_bytes());
    let lines = web.with("content-encoding", "gzip").open("POST", SOLVE, body).await;
    assert_eq!(Reply::read(lines).await.lines[0]["last"], true);
    let empty = web.with("content-type", "application/proto").with("content-encoding", "gzip");
    assert_eq!(empty.open("POST", ONCE, Vec::new()).await.status(), 200);
}

#[tokio::test]
async fn a_connect_stream_ends_with_its_error_whenever_that_comes() {
    let tokens = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&tokens, "secret read").unwrap();
    let (_server, stranger) = Web::start(&["--token-file", tokens.path().to_str().unwrap()]);
    let web = stranger.bearing("secret");
    let batches = [json!({"batchId": "a"}), json!({"dictionary": "absent"})];
    for form in FORMS {
        let reply = web.call(form, SOLVE, &batches).await;
        assert_eq!(reply.lines[0]["batchId"], "a");
        assert_eq!((reply.lines.len(), reply.refusal()), (2, (200, "DICTIONARY_NOT_FOUND")));
        assert_eq!(web.call(form, SOLVE, &[]).await.lines, [] as [Value; 0]);
        assert_eq!(stranger.call(form, SOLVE, &batches).await.refusal(), (200, "TOKEN_REQUIRED"));
        assert_eq!(web.call(form, REGISTER, &[]).await.refusal(), (200, "TOKEN_READ_ONLY"));
        let hasty = web.with("connect-timeout-ms", "soon").call(form, SOLVE, &batches).await;
        assert_eq!(hasty.refusal(), (200, "INVALID_FIELD"));
        let unary = web.call(form, CHECK, &batches[1..]).await;
        assert_eq!(unary.refusal(), (404, "DICTIONARY_NOT_FOUND"));
    }
}

#[tokio::test]
async fn broken_envelopes_and_gzip_are_refused_with_their_cause() {
    const MAP: &str = "/rungs.v1.SolverService/MapDistances";
    let (_server, web) = Web::start(&[]);
    let (sound, packed) = (envelope(0, b"{}"), gzip(b"{}"));
    for (encoding, body, reason, cause) in [
        ("identity", sound[..3].into(), "MALFORMED_REQUEST", "ends within a message"),
        ("identity", sound[..6].into(), "MALFORMED_REQUEST", "ends within a message"),
        ("identity", envelope(1, &packed), "MALFORMED_REQUEST", "the flags 1"),
        ("gzip", envelope(2, b"{}"), "MALFORMED_REQUEST", "the flags 2"),
        ("gzip", envelope(1, b"{}"), "MALFORMED_REQUEST", "bad gzip"),
        ("gzip", envelope(1, &packed[..packed.len() - 1]), "MALFORMED_REQUEST", "bad gzip"),
        ("gzip", envelope(0, b"{\"a\": 1}"), "INVALID_FIELD", "unrecognized field name 'a'"),
        ("br", sound.clone(), "UNSUPPORTED", "connect-content-encoding must be gzip"),
    ] {
        let web = web.with("content-type", "application/connect+json");
        let web = web.with("connect-content-encoding", encoding);
        for path in [SOLVE, REGISTER, MAP] {
            let reply = Reply::decode(path, web.open("POST", path, body.clone()).await).await;
            assert_eq!(reply.refusal(), (200, reason), "{path}: {cause}");
            assert!(reply.lines[0]["error"]["message"].as_str().unwrap().contains(cause));
        }
    }
    for requests in [&[][..], &[json!({}), json!({})]] {
        assert_eq!(web.call(FORMS[0], MAP, requests).await.refusal(), (200, "MALFORMED_REQUEST"));
    }
}

#[tokio::test]
async fn grpc_web_carries_messages_and_statuses() {
    let (_server, web) = Web::start(&[]);
    let call = async |request: SolveRequest| {
        let framed = envelope(0, &request.encode_to_vec());
        let web = web.with("content-type", "application/grpc-web+proto");
        web.open("POST", SOLVE, framed).await.collect().await.unwrap().to_bytes()
    };
    let body = call(cold_to_warm()).await;
    let size = u32::from_be_bytes(body[1..5].try_into().unwrap()) as usize;
    let (message, trailers) = body[5..].split_at(size);
    assert_eq!(SolveResponse::decode(message).unwrap().answers[0].length, 5);
    assert!(trailers[0] == 0x80 && trailers.ends_with(b"grpc-status:0\r\n"));
    assert!(String::from_utf8_lossy(&call(hit_to_cog("absent")).await).contains("grpc-status:5"));
}

#[tokio::test]
async fn bad_json_is_refused_with_its_place_and_a_short_message() {
    let (server, web) = Web::start(&[]);
    let (long_key, deep) = (json!({"é".repeat(500_000): 1}).to_string(), "[".repeat(10_000));
    let cases = [
        ("", "request: EOF"),
        ("{} {}", "request: trailing characters"),
        ("{'dictionary': 1}", "line 1 column 2"),
        ("null", "request: invalid type"),
        (r#"{"dictionry": "english"}"#, "unrecognized field name 'dictionry'"),
        (r#"{"attempts": [{}, {"begin": 7}]}"#, "attempts[1].begin: invalid type"),
        (r#"{"rules": {"endpoints": "ANY"}}"#, "rules.endpoints: "),
        (r#"{"commonRarity": -1}"#, "commonRarity: "),
        (&long_key, "unrecognized field name"),
        (&deep, "request: invalid type"),
    ];
    for (body, cause) in cases {
        let reply = web.post(CHECK, body).await;
        assert_eq!(reply.refusal(), (400, "INVALID_FIELD"), "{cause}");
        assert_eq!(reply.lines[0]["code"], "invalid_argument");
        assert!(reply.message().contains(cause) && reply.message().len() < 1000, "{reply:?}");
    }
    let series = r#"rungs_calls_total{code="InvalidArgument",method="Check"}"#;
    metric_reaches(&server, series, |calls| calls == cases.len() as f64).await;
}

#[tokio::test]
async fn what_is_not_a_call_is_refused_and_not_counted() {
    let (server, web) = Web::start(&[]);
    for content_type in ["", "text/plain", "application/x-www-form-urlencoded", "application/grpc"]
    {
        let reply = web.with("content-type", content_type).post(CHECK, "{}").await;
        assert!(reply.status == 415 && reply.message().contains("application/json"));
    }
    for (path, given, wanted) in
        [(CHECK, "connect+proto", "proto"), (SOLVE, "proto", "connect+proto")]
    {
        let reply = web.with("content-type", format!("application/{given}")).post(path, "").await;
        assert!(reply.status == 415 && reply.message().contains(&format!("application/{wanted}")));
    }
    for path in ["/", "/rungs.v1.PuzzleService/Solve", "/grpc.health.v1.Health/Watch"] {
        assert_eq!(web.post(path, "{}").await.refusal(), (404, "UNSUPPORTED"));
    }
    let get = Reply::read(web.open("GET", CHECK, Vec::new()).await).await;
    assert!(get.status == 405 && get.headers["allow"] == "POST");
    assert_eq!(web.with("content-encoding", "br").post(CHECK, "{}").await.status, 501);
    assert_eq!(web.with("connect-timeout-ms", "1s").post(CHECK, "{}").await.status, 400);
    assert!(!server.http_get("/metrics").contains("rungs_call_duration_seconds"));

    let web = web.with("content-type", "Application/JSON; charset=utf-8");
    let absent = web.post(SOLVE, json!({"dictionary": "absent"})).await;
    assert_eq!(absent.refusal(), (404, "DICTIONARY_NOT_FOUND"));
}

#[tokio::test]
async fn only_pages_from_the_named_origins_may_call() {
    let (server, web) = Web::start(&["--cors-origin", "https://a.example/,https://b.example"]);
    let upload = json!({"name": "pets", "words": COG, "last": true});
    for (origin, is_named) in [
        ("https://b.example.c.example", false),
        ("http://a.example", false),
        ("null", false),
        ("https://a.example", true),
        ("https://b.example", true),
    ] {
        let page = web.with("origin", origin);
        let asking = page.with("access-control-request-headers", "authorization,content-type");
        let preflight = Reply::read(asking.open("OPTIONS", REGISTER, Vec::new()).await).await;
        let reply = page.post(REGISTER, &upload).await;
        for headers in [&preflight.headers, &reply.headers] {
            let allowed = headers.get("access-control-allow-origin");
            assert_eq!(allowed.map(|value| value.to_str().unwrap()), is_named.then_some(origin));
        }
        assert_eq!(reply.refusal(), if is_named { (200, "") } else { (403, "ORIGIN_NOT_ALLOWED") });
        assert_eq!(Client::of(&server).get("pets").await.is_ok(), is_named);
    }
}

#[tokio::test]
async fn a_server_that_only_loopback_guards_answers_only_to_loopback_names() {
    const LIST: &str = "/rungs.v1.DictionaryService/ListDictionaries";
    let (_server, web) = Web::start(&[]);
    assert_eq!(web.with("host", "localhost:8080").post(LIST, "{}").await.status, 200);
    for content_type in ["application/json", "application/proto", "application/grpc-web"] {
        let rebound = web.with("host", "a.example").with("content-type", content_type);
        assert_eq!(rebound.post(LIST, "{}").await.refusal(), (403, "HOST_NOT_ALLOWED"));
    }
    let tokens = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&tokens, "secret").unwrap();
    let (_server, web) = Web::start(&["--token-file", tokens.path().to_str().unwrap()]);
    let proxied = web.with("host", "a.example");
    assert_eq!(proxied.post(LIST, "{}").await.refusal(), (401, "TOKEN_REQUIRED"));
    assert_eq!(proxied.bearing("secret").post(LIST, "{}").await.status, 200);
}
