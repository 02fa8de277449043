//! Reaching a server: addresses, tokens, TLS and deadlines.

use std::net::TcpListener;
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use test_support::desk::{Desk, Run};
use test_support::server::Server;

#[test]
fn a_server_gives_the_same_bytes_as_a_run_without_one() {
    let (desk, server) = (Desk::new(), Server::start(&[]));
    let address = &server.address;
    for line in
        ["solve cold warm --output all", "generate --count 9", "check cold cord", "distances warm"]
    {
        let line = format!("{line} --words small.txt --format jsonl");
        let local = desk.ok(&line);
        assert_eq!(desk.ok(&format!("{line} --server http://{address} --gzip")), local);
        let by_variable = Run::of(desk.command(&line).env("RUNGS_SERVER", address));
        assert_eq!(by_variable.expect(0, "").out, local);
    }
    assert_eq!(desk.json(&format!("dictionary list --server {address}")).len(), 5);
}

#[test]
fn what_does_not_speak_grpc_fails_at_once_and_is_named() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || listener.incoming().for_each(drop));
    let run = Desk::new().run(&format!("solve cold warm --server {address} --retry-for 1h"));
    run.expect(5, &format!("cannot reach http://{address}"));
}

#[test]
fn a_token_comes_from_a_file_or_a_variable_and_is_never_shown() {
    let desk = Desk::new();
    desk.write("tokens", "secret-r read\nsecret-w write\n").write("mine", "\u{feff}secret-w\r\n");
    let server = Server::start(&["--token-file", desk.path("tokens").to_str().unwrap()]);
    let register = format!("dictionary register game small.txt --server {}", server.address);
    desk.run(&register).expect(1, "--token-file");
    desk.ok(&format!("{register} --token-file mine"));
    let solve = format!("solve cold warm --dictionary game --server {}", server.address);
    Run::of(desk.command(&solve).env("RUNGS_TOKEN", "secret-r")).expect(0, "");
    let wrong = desk.run(&format!("{register} --token-file tokens")).expect(2, "one token");
    assert!(!wrong.err.contains("secret"));
}

#[test]
fn mutual_tls_needs_the_authority_and_a_certificate() {
    let desk = Desk::new();
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let leaf = CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority);
    desk.write("ca", authority.pem()).write("cert", leaf.unwrap().pem());
    desk.write("key", key.serialize_pem());
    let [ca, cert, key] = ["ca", "cert", "key"].map(|name| desk.path(name).display().to_string());
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &ca]);

    let solve = format!("solve cold cord --words small.txt --server {}", server.address);
    let out = desk.ok(&format!("{solve} --tls-ca ca --tls-cert cert --tls-key key"));
    assert_eq!(out, "cold -> cord  1 step: cold cord\n");
    desk.run(&solve).expect(5, "https://");
    desk.run(&format!("{solve} --tls-ca ca")).expect(5, "--tls-cert");
    desk.run(&format!("{solve} --tls-ca key")).expect(2, "key holds no PEM certificate");
}

#[test]
fn a_deadline_ends_a_command_that_would_wait_for_ever() {
    let desk = Desk::new();
    let mut child = desk.spawn("solve --queries - --timeout 50ms");
    let _open_input = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(6));
}
