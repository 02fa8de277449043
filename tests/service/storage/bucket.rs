//! A store in a bucket that is misconfigured, refuses, or holds more than rungs put there.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use http::Method;
use rungs::proto::RegisterDictionaryRequest;
use sha2::{Digest, Sha256};
use test_support::server::{Server, wait_for};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::mock_s3::{MockS3, Rival};
use super::{failure, output};
use crate::calls::{Client, upload};

/// Static keys, or the S3 client would ask a cloud's metadata address for some.
fn settings(s3: &MockS3) -> [(&str, &str); 4] {
    [
        ("AWS_ACCESS_KEY_ID", "key"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
        ("AWS_ENDPOINT", &s3.endpoint),
        ("AWS_ALLOW_HTTP", "true"),
    ]
}

fn rungs(s3: &MockS3, arguments: &str) -> Command {
    let mut command = test_support::rungs();
    command.env_clear().args(arguments.split(' ')).args(["--store", STORE]).envs(settings(s3));
    command
}

const STORE: &str = "s3://bucket/p";
const SERVE: &str = "serve --listen 127.0.0.1:0";
const REGISTER: &str = "dictionary register game -";

fn listed_names(s3: &MockS3) -> Vec<String> {
    let rows = output(&mut rungs(s3, "dictionary list --format csv"));
    let names = rows.lines().skip(1).map(|row| row.split(',').nth(1).unwrap().to_owned());
    names
        .filter(|name| rungs::Dictionary::built_in_names().all(|built_in| built_in != name))
        .collect()
}

#[test]
fn settings_that_cannot_make_a_request_are_named() {
    let s3 = MockS3::start();
    let address = s3.endpoint.trim_start_matches("http://");
    for (variable, value, cause) in [
        ("AWS_ENDPOINT", address, "AWS_ENDPOINT is not a URL"),
        ("AWS_ENDPOINT", "http://127.0.0.1:99999", "AWS_ENDPOINT is not a URL"),
        ("AWS_ENDPOINT", &format!("{} ", s3.endpoint), "AWS_ENDPOINT is not a URL"),
        ("AWS_ENDPOINT_URL_S3", address, "AWS_ENDPOINT_URL_S3 is not a URL"),
        ("AWS_ALLOW_HTTP", "false", "needs AWS_ALLOW_HTTP"),
        ("AWS_ACCESS_KEY_ID", "key\n", "AWS_ACCESS_KEY_ID holds"),
        ("AWS_REGION", "us east", "AWS_REGION holds"),
    ] {
        for command in [SERVE, "dictionary list", "dictionary purge"] {
            let message = failure(rungs(&s3, command).env(variable, value));
            assert!(message.contains(cause) && !message.contains("panicked"), "{message}");
        }
    }
}

#[test]
fn a_missing_bucket_or_a_refusal_stops_the_start_after_one_request() {
    for (status, code, cause) in [
        (404, "NoSuchBucket", "the bucket does not exist"),
        (403, "SignatureDoesNotMatch", "the keys are wrong"),
        (400, "AuthorizationHeaderMalformed", "the region"),
        (301, "PermanentRedirect", "another region"),
    ] {
        let s3 = MockS3::start();
        s3.contents().fault = Some((Method::GET, status, code));
        let message = failure(&mut rungs(&s3, SERVE));
        assert!(message.contains(cause) && !message.contains("listening"), "{message}");
        assert_eq!(s3.contents().faults_sent, 1);
    }
}

#[test]
fn a_server_starts_without_writing_and_through_an_outage_that_it_reports() {
    for (fault, is_outage) in
        [((Method::PUT, 403, "AccessDenied"), false), ((Method::GET, 503, "SlowDown"), true)]
    {
        let s3 = MockS3::start();
        s3.contents().fault = Some(fault);
        let mut server = rungs(&s3, SERVE).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map(Result::unwrap);
        let before: String = log.by_ref().take_while(|line| !line.contains("listening")).collect();
        assert!(server.try_wait().unwrap().is_none(), "{before}");
        server.kill().and_then(|()| server.wait()).unwrap();
        assert_eq!(before.contains("the store cannot be reached"), is_outage, "{before}");
        assert_eq!(s3.contents().faults_sent > 0, is_outage);
    }
}

#[test]
fn a_refusal_or_a_full_bucket_is_retried_by_nobody() {
    for (method, status, code, reason) in [
        (Method::PUT, 403, "AccessDenied", "STORE_REFUSED"),
        (Method::DELETE, 403, "AccessDenied", "STORE_REFUSED"),
        (Method::PUT, 403, "QuotaExceeded", "STORE_FULL"),
    ] {
        let s3 = MockS3::start();
        s3.contents().fault = Some((method, status, code));
        let message = failure(&mut rungs(&s3, REGISTER));
        assert!(message.contains(reason) && message.contains(code), "{message}");
        assert_eq!(s3.contents().faults_sent, 1);
    }
}

#[test]
fn strays_hide_nothing_and_no_bulk_delete_is_needed() {
    let s3 = MockS3::start();
    for stray in ["", "/x", "a//b", "..", "game/", "old/game", "README", "notes.txt", "zoo/./x"] {
        for folder in ["names", "dictionaries", "retired"] {
            s3.contents().objects.insert(format!("p/{folder}/{stray}"), b"stray".into());
        }
    }
    for name in ["a", "game", "zoo"] {
        output(&mut rungs(&s3, &REGISTER.replace("game", name)));
    }
    assert_eq!(listed_names(&s3), ["a", "game", "zoo"]);
    output(&mut rungs(&s3, "dictionary delete game"));
    assert_eq!(listed_names(&s3), ["a", "zoo"]);
}

#[test]
fn a_listing_of_many_pages_reads_each_file_once() {
    const EACH: usize = 1500;
    let s3 = MockS3::start();
    for number in 0..2 * EACH {
        let (hex, objects) = (format!("{number:064x}"), &mut s3.contents().objects);
        let words = b"# rungs dictionary format=1 words=1\n";
        objects.insert(format!("p/dictionaries/{hex}"), words.into());
        if number < EACH {
            let line = format!("# rungs name format=1 id=sha256:{hex} words=1");
            let file = format!("{line} check={}\n", hex::encode(&Sha256::digest(&line)[..4]));
            objects.insert(format!("p/names/a{number:04}"), file.into());
        }
    }
    let names = (0..EACH).map(|number| format!("a{number:04}"));
    assert!(listed_names(&s3).into_iter().eq(names.chain(vec![String::new(); EACH])));
    let contents = s3.contents();
    // Each page also reads a few files of the next.
    assert!(contents.objects_read < 2 * EACH + 100, "{}", contents.objects_read);
}

#[test]
fn pages_of_names_list_only_their_own_keys() {
    let s3 = MockS3::start();
    output(&mut rungs(&s3, REGISTER));
    let file = s3.contents().objects["p/names/game"].clone();
    s3.contents().objects.extend((1..3000).map(|n| (format!("p/names/{n}"), file.clone())));
    assert_eq!(listed_names(&s3).len(), 3000);
    // Once by pages, and once more to find that no id is unnamed.
    let keys = s3.contents().keys_listed;
    assert!(keys < 2 * 3000 + 100, "{keys}");
}

/// S3 documents 412, 409 and 404 as its answers to a conditional write that loses.
#[test]
fn a_name_moves_only_over_the_file_that_was_read() {
    let s3 = MockS3::start();
    output(&mut rungs(&s3, REGISTER));
    let first = s3.contents().objects["p/names/game"].clone();
    output(&mut rungs(&s3, "dictionary register game --base game --language en"));
    let rivals = s3.contents().objects.insert("p/names/game".into(), first).unwrap();

    for (rival, conflicts) in [(Some(rivals.clone()), 0), (Some(rivals), 2), (None, 0)] {
        let before = s3.contents().objects["p/names/game"].clone();
        s3.contents().rival = Some(Rival { file: rival.clone(), conflicts });
        let message =
            failure(&mut rungs(&s3, "dictionary register game --base game --language fr"));
        assert!(message.contains("NAME_MOVED"), "{message}");
        assert_eq!(s3.contents().objects.insert("p/names/game".into(), before), rival);
    }
}

#[test]
fn a_server_is_alive_but_not_ready_while_it_cannot_load_what_it_must_warm() {
    let (s3, runtime) = (MockS3::start(), tokio::runtime::Runtime::new().unwrap());
    output(&mut rungs(&s3, REGISTER));
    s3.contents().fault = Some((Method::GET, 503, "SlowDown"));
    let server = Server::with_variables(STORE.as_ref(), &["--warm", "game,absent"], &settings(&s3));
    wait_for("a second try", || {
        (server.log().matches("not ready until").count() > 2).then_some(())
    });
    let health = |service: &str| {
        let request = HealthCheckRequest { service: service.into() };
        let checking = async { HealthClient::new(Client::of(&server).0).check(request).await };
        runtime.block_on(checking).unwrap().into_inner().status()
    };
    assert_eq!(["", "liveness"].map(health), [ServingStatus::NotServing, ServingStatus::Serving]);
    assert!(
        server.http_get("/healthz").contains(" 503 ")
            && server.http_get("/livez").contains(" 200 ")
    );

    s3.contents().fault = None;
    wait_for("readiness", || (health("") == ServingStatus::Serving).then_some(()));
    assert_eq!(server.metric("rungs_dictionaries_loaded"), 1.0);
}

#[test]
fn a_change_to_a_name_is_logged_once_though_the_bucket_answers_500() {
    let (s3, runtime) = (MockS3::start(), tokio::runtime::Runtime::new().unwrap());
    let server = Server::with_variables(STORE.as_ref(), &[], &settings(&s3));
    s3.contents().fails_after_changing_names = true;
    let (first, second) = runtime.block_on(async {
        let client = Client::of(&server);
        let first = client.register("game", &["a"]).await;
        let moving = RegisterDictionaryRequest { replace: true, ..upload("game", &["b"]) };
        let second = client.upload(vec![moving.clone()]).await.unwrap().id;
        client.upload(vec![moving]).await.unwrap();
        client.delete("game").await.unwrap();
        s3.contents().fails_before_changing_names = true;
        client.upload(vec![upload("game", &["a"])]).await.unwrap_err();
        (first, second)
    });
    wait_for("the log", || (server.log().matches("call ended").count() == 5).then_some(()));
    let log = server.log();
    let changes =
        Vec::from_iter(log.lines().filter_map(|line| Some(line.split_once("a name ")?.1)));
    let changed = |ids| format!("changed name=game {ids}");
    let expected =
        [format!("to={first}"), format!("from={first} to={second}"), format!("from={second}")];
    assert_eq!(changes[..3], expected.map(changed));
    assert_eq!(changes[3..], [format!("may have changed name=game to={first}")]);
}

#[test]
fn a_full_bucket_is_freed_with_no_write() {
    let s3 = MockS3::start();
    let id = output(&mut rungs(&s3, REGISTER));
    let id = id.split_whitespace().find(|word| word.starts_with("sha256:")).unwrap();
    s3.contents().fault = Some((Method::PUT, 507, "InsufficientStorage"));
    let purge = format!("dictionary purge {id}");
    assert!(failure(&mut rungs(&s3, &purge)).contains("delete the name first"));
    output(&mut rungs(&s3, "dictionary delete game"));
    assert!(failure(&mut rungs(&s3, &format!("dictionary delete {id}"))).contains(&purge));
    assert_eq!(output(&mut rungs(&s3, &purge)).trim(), id);
    assert!(s3.contents().objects.is_empty());
    assert!(failure(&mut rungs(&s3, &purge)).contains("there is no dictionary"));
}
