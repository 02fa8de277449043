//! Connections that say nothing, and their cap.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use test_support::server::{Server, wait_for};
use tonic::Code;

use crate::access::Authority;
use crate::calls::*;
use crate::shutdown::is_serving;
use crate::web::{ANY_PORT, CHECK, Web, logged_address};

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const EMPTY_SETTINGS: &[u8] = &[0, 0, 0, 4, 0, 0, 0, 0, 0];
/// The start of a handshake record of 512 bytes.
const TLS_RECORD: &[u8] = &[22, 3, 1, 2, 0];

fn socket(address: &str, says: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.write_all(says).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

fn is_open(mut socket: &TcpStream) -> bool {
    socket.read_to_end(&mut Vec::new()).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

fn metrics_address(server: &Server) -> String {
    logged_address(server, "serving metrics")
}

#[test]
fn an_idle_http_connection_lasts_as_long_as_its_flag_says() {
    let get = b"GET / HTTP/1.1\r\nhost: localhost\r\n\r\n";
    let servers = ["1h", "1s"].map(|time| Web::start(&["--http-idle-timeout", time]));
    let [patient, hasty] = servers.each_ref().map(|(_, web)| socket(&web.address, get));
    let (_server, by_default) = Web::start(&[]);
    let by_default = socket(&by_default.address, get);
    wait_for("the first to close", || (!is_open(&hasty)).then_some(()));
    assert!(is_open(&by_default));
    wait_for("the second to close", || (!is_open(&by_default)).then_some(()));
    assert!(is_open(&patient));
}

#[tokio::test(flavor = "multi_thread")]
async fn sockets_that_fall_silent_are_closed_within_30_s_and_idle_callers_are_not() {
    let (folder, authority) = (tempfile::tempdir().unwrap(), Authority::new());
    let [cert, key] = ["cert", "key"].map(|name| folder.path().join(name).display().to_string());
    let pems = authority.issue();
    std::fs::write(&cert, pems.0).and_then(|()| std::fs::write(&key, pems.1)).unwrap();
    let (plain, tls) = (
        Server::start(&ANY_PORT),
        Server::start(&[&ANY_PORT[..], &["--tls-cert", &cert, "--tls-key", &key]].concat()),
    );
    let [http, https] = [&plain, &tls].map(|server| Web::of(server).address);
    let half_a_request = |content_type: &str| {
        let head = format!("POST {CHECK} HTTP/1.1\r\ncontent-type: application/{content_type}");
        socket(&http, format!("{head}\r\ncontent-length: 99\r\n\r\n{{").as_bytes())
    };
    let mut idle = [
        Client::of(&plain).open().await.unwrap(),
        authority.client(&tls, None).open().await.unwrap(),
    ];

    let metrics = metrics_address(&plain);
    let sockets = [
        socket(&plain.address, b""),
        socket(&plain.address, b"P"),
        socket(&plain.address, PREFACE),
        socket(&plain.address, &[PREFACE, EMPTY_SETTINGS].concat()),
        socket(&tls.address, b""),
        socket(&tls.address, TLS_RECORD),
        socket(&http, b""),
        socket(&http, b"POST / HTTP/1.1\r\nHost: a-request-that-never-ends"),
        socket(&http, b"GET /a-request-and-then-no-more HTTP/1.1\r\n\r\n"),
        socket(&http, &[PREFACE, EMPTY_SETTINGS].concat()),
        half_a_request("json"),
        half_a_request("grpc-web"),
        socket(&https, TLS_RECORD),
        socket(&metrics, b""),
        socket(&metrics, b"GET /metrics HTTP/1.1\r\nHost: a-request-that-never-ends"),
        socket(&metrics, b"GET /healthz HTTP/1.1\r\n\r\n"),
    ];
    let mut dripping = socket(&plain.address, b"");
    let started = Instant::now();
    for second in 0..30 {
        // A byte every other second would finish the preface too late.
        if second % 2 == 0 {
            let _ = dripping.write(&PREFACE[second / 2..][..1]);
        }
        tokio::time::sleep_until((started + Duration::from_secs(second as u64 + 1)).into()).await;
    }
    assert_eq!((sockets.each_ref().map(is_open), is_open(&dripping)), ([false; 16], false));
    for call in &mut idle {
        assert_eq!(call.ask(cold_to_warm()).await.unwrap().answers.len(), 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn past_the_cap_calls_are_refused_and_probes_are_answered() {
    let server = Server::start(&[ANY_PORT, ["--max-connections", "2"]].concat());
    let (first, second) = (Client::of(&server), Client::of(&server));
    assert!(is_serving(&first).await && is_serving(&second).await);

    for address in [server.address.clone(), metrics_address(&server)] {
        let silent: Vec<_> = (0..100).map(|_| socket(&address, b"")).collect();
        let open = || silent.iter().filter(|socket| is_open(socket)).count();
        let kept = wait_for("the oldest to make way", || Some(open()).filter(|&open| open <= 64));
        assert!(kept > 0, "they ran out of time instead");
        assert!(is_serving(&Client::of(&server)).await);
        assert!(server.http_get("/healthz").contains(" 200 "));
    }
    let third = Client::of(&server);
    assert_eq!(
        refusal(third.once(cold_to_warm()).await),
        (Code::ResourceExhausted, "TOO_MANY_CONNECTIONS", true)
    );
    assert_eq!(Web::of(&server).post(CHECK, "{}").await.refusal(), (429, "TOO_MANY_CONNECTIONS"));
    first.once(cold_to_warm()).await.unwrap();

    drop(second);
    eventually("the freed place", async || third.once(cold_to_warm()).await.is_ok()).await;
}

#[test]
fn a_low_limit_of_open_files_is_raised_or_warned_of() {
    let folder = tempfile::tempdir().unwrap();
    for (limit, is_warned_of) in [("-S -n 256", false), ("-n 256", true)] {
        // The address is no address, so the server stops before it would listen.
        let script = format!(r#"ulimit {limit}; exec "$0" serve --listen none"#);
        let mut shell = std::process::Command::new("/bin/sh");
        shell.env_clear().current_dir(&folder).args(["-c", &script, env!("CARGO_BIN_EXE_rungs")]);
        let log = String::from_utf8(shell.output().unwrap().stderr).unwrap();
        assert_eq!(log.contains("open files"), is_warned_of, "{log}");
    }
}
