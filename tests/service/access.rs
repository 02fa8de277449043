//! Tokens, TLS and mutual TLS.

use std::fs;
use std::process::Command;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rungs::proto::*;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Request};

use crate::calls::*;
use crate::server::Server;
use crate::shutdown::is_serving;

fn bearing<T>(token: &str, message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    request
}

#[tokio::test]
async fn tokens_allow_reading_or_writing_and_stay_out_of_the_log() {
    let tokens = tempfile::NamedTempFile::new().unwrap();
    fs::write(&tokens, "secret-reader read\nsecret-writer write\n").unwrap();
    let server = Server::start(&["--token-file", tokens.path().to_str().unwrap()]);
    let client = Client::of(&server);
    let solve = async |token| client.solver().solve_once(bearing(token, cold_to_warm())).await;
    let register = async |token| {
        client
            .dictionaries()
            .register_dictionary(bearing(token, tokio_stream::iter([upload("game", &COG)])))
            .await
    };
    let delete = async |token| {
        client
            .dictionaries()
            .delete_dictionary(bearing(
                token,
                DeleteDictionaryRequest { dictionary: "game".into() },
            ))
            .await
    };

    assert!(is_serving(&client).await);
    let unknown = (Code::Unauthenticated, "TOKEN_REQUIRED", false);
    assert_eq!(
        [refusal(client.once(cold_to_warm()).await), refusal(solve("secret-reade").await)],
        [unknown; 2]
    );
    assert!(solve("secret-reader").await.is_ok() && solve("secret-writer").await.is_ok());
    let read_only = (Code::PermissionDenied, "TOKEN_READ_ONLY", false);
    assert_eq!(
        [refusal(register("secret-reader").await), refusal(delete("secret-reader").await)],
        [read_only; 2]
    );
    assert!(register("secret-writer").await.is_ok() && delete("secret-writer").await.is_ok());
    eventually("the log", async || server.log().matches("DeleteDictionary").count() == 2).await;
    assert!(!server.log().contains("secret"));
}

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    /// A certificate for loopback, and its key.
    fn issue(&self) -> (String, String) {
        let key = KeyPair::generate().unwrap();
        let certificate =
            CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &self.0).unwrap();
        (certificate.pem(), key.serialize_pem())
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
        let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(authority.0.pem()));
        let tls = identity
            .into_iter()
            .fold(tls, |tls, (cert, key)| tls.identity(Identity::from_pem(cert, key)));
        let endpoint = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
        Client(endpoint.tls_config(tls).unwrap().connect_lazy()).once(cold_to_warm()).await.is_ok()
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

#[test]
fn only_an_unguarded_port_beyond_loopback_is_warned_of() {
    assert!(!Server::start(&[]).log().contains("WARN"));
    assert!(Server::start(&["--listen", "0.0.0.0:0"]).log().contains("beyond loopback"));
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
    ] {
        let mut serve = Command::new(env!("CARGO_BIN_EXE_rungs"));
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
