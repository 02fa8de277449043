//! Tokens, TLS and mutual TLS.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use test_support::server::Server;
use tonic::Request;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use crate::calls::*;
use crate::shutdown::is_serving;

pub fn bearing<T>(token: &str, message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    request
}

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    /// A certificate for loopback, and its key.
    pub fn issue(&self) -> (String, String) {
        let key = KeyPair::generate().unwrap();
        let certificate =
            CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &self.0).unwrap();
        (certificate.pem(), key.serialize_pem())
    }

    /// A connection that trusts this authority alone.
    pub fn client(&self, server: &Server, identity: Option<(String, String)>) -> Client {
        let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(self.0.pem()));
        let tls = identity
            .into_iter()
            .fold(tls, |tls, (cert, key)| tls.identity(Identity::from_pem(cert, key)));
        let endpoint = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
        Client(endpoint.tls_config(tls).unwrap().connect_lazy())
    }
}

#[tokio::test]
async fn tls_serves_those_who_trust_it_and_mutual_tls_those_it_trusts() {
    let (folder, authority) = (tempfile::tempdir().unwrap(), Authority::new());
    let (cert, key) = authority.issue();
    let [cert, key, ca] =
        [("cert", cert), ("key", key), ("ca", authority.0.pem())].map(|(name, pem)| {
            fs::write(folder.path().join(name), pem).unwrap();
            folder.path().join(name).to_str().unwrap().to_owned()
        });
    let answers = async |server: &Server, identity: Option<(String, String)>| {
        authority.client(server, identity).once(cold_to_warm()).await.is_ok()
    };
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key]);
    assert!(
        Client::of(&server).once(cold_to_warm()).await.is_err() && answers(&server, None).await
    );
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &ca]);
    assert!(
        !answers(&server, None).await && !answers(&server, Some(Authority::new().issue())).await
    );
    assert!(answers(&server, Some(authority.issue())).await);
}

/// Replaces a folder's files at one stroke, as Kubernetes does those of a secret.
fn swap_in(folder: &Path, files: &[(&str, &str)]) {
    let version = tempfile::tempdir_in(folder).unwrap().keep();
    for (name, text) in files {
        fs::write(version.join(name), text).unwrap();
        if !folder.join(name).is_symlink() {
            symlink(Path::new("..data").join(name), folder.join(name)).unwrap();
        }
    }
    symlink(version, folder.join("..next")).unwrap();
    fs::rename(folder.join("..next"), folder.join("..data")).unwrap();
}

async fn logged(server: &Server, line: &str, times: usize) {
    eventually(line, async || server.log().matches(line).count() == times).await;
}

#[tokio::test]
async fn tokens_follow_their_file_and_a_bad_file_keeps_the_old() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tokens");
    swap_in(folder.path(), &[("tokens", "secret-1")]);
    let server = Server::start(&["--token-file", file.to_str().unwrap()]);
    let client = Client::of(&server);
    let accepted = async || {
        let mut accepted = Vec::new();
        for token in ["secret-1", "secret-2", "secret-3"] {
            let answer = client.solver().solve_once(bearing(token, cold_to_warm())).await;
            accepted.extend(answer.ok().map(|_| token));
        }
        accepted
    };
    assert_eq!(accepted().await, ["secret-1"]);
    swap_in(folder.path(), &[("tokens", "secret-2")]);
    logged(&server, "reloaded the tokens", 1).await;
    assert_eq!(accepted().await, ["secret-2"]);

    for (times, bad) in (1..).zip([Some("secret-3 wirte"), Some(""), None]) {
        bad.map_or_else(|| fs::remove_file(&file), |text| fs::write(&file, text)).unwrap();
        logged(&server, "keeping the old tokens", times).await;
        assert_eq!(accepted().await, ["secret-2"]);
    }
    fs::write(&file, "secret-3").unwrap();
    logged(&server, "reloaded the tokens", 2).await;
    assert_eq!(accepted().await, ["secret-3"]);
    assert!(!server.log().contains("secret"));
}

#[tokio::test]
async fn certificates_follow_their_files_and_bad_files_keep_the_old() {
    let (folder, old, new) = (tempfile::tempdir().unwrap(), Authority::new(), Authority::new());
    let install = |(cert, key): (String, String), ca: &str| {
        swap_in(folder.path(), &[("cert", &cert), ("key", &key), ("ca", ca)]);
    };
    install(old.issue(), &old.0.pem());
    let [cert, key, ca] =
        ["cert", "key", "ca"].map(|name| folder.path().join(name).display().to_string());
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &ca]);
    let answers = async |trusted: &Authority, signer: &Authority| {
        trusted.client(&server, Some(signer.issue())).once(cold_to_warm()).await.is_ok()
    };
    let connected = old.client(&server, Some(old.issue()));
    assert!(is_serving(&connected).await);

    install((new.issue().0, new.issue().1), &new.0.pem());
    logged(&server, "keeping the old TLS files", 1).await;
    install(new.issue(), &new.0.pem()[..100]);
    logged(&server, "keeping the old TLS files", 2).await;
    assert!(answers(&old, &old).await && !answers(&new, &new).await);

    install(new.issue(), &new.0.pem());
    logged(&server, "reloaded the TLS files", 1).await;
    assert!(answers(&new, &new).await && !answers(&new, &old).await && !answers(&old, &new).await);
    assert!(connected.once(cold_to_warm()).await.is_ok());
}

#[test]
fn only_an_unguarded_port_beyond_loopback_is_warned_of() {
    assert!(!Server::start(&[]).log().contains("WARN"));
    for flag in ["--listen", "--http-listen"] {
        assert!(Server::start(&[flag, "0.0.0.0:0"]).log().contains("beyond loopback"));
    }
}

#[test]
fn bad_settings_stop_the_server_before_it_listens() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("empty"), "").unwrap();
    for (flags, cause) in [
        (&["--token-file", "absent"][..], "cannot read absent"),
        (&["--token-file", "empty"], "no token"),
        (&["--tls-cert", "empty", "--tls-key", "empty"], "TLS"),
        (&["--store", "ftp://x"], "s3://BUCKET/PREFIX"),
        (&["--workers", "0"], "--workers"),
        (&["--cors-origin", "http://a.example"], "--http-listen"),
        (&["--http-listen", "127.0.0.1:0", "--cors-origin", "*"], "no path or wildcard"),
    ] {
        let mut serve = test_support::rungs();
        let output = serve
            .current_dir(&folder)
            .args(["serve", "--listen", "127.0.0.1:0"])
            .args(flags)
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && message.contains(cause) && !message.contains("listening"),
            "{message}"
        );
    }
}
