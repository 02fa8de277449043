//! The server's side of TLS, from files that may be replaced while it runs.

use std::path::PathBuf;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use super::errors::StartError;
use super::reloading::Reloading;

pub struct TlsFiles {
    pub cert: PathBuf,
    pub key: PathBuf,
    pub client_ca: Option<PathBuf>,
}

/// The files are reloaded together or not at all, so a certificate always has its own key.
pub struct Tls(Reloading<ServerConfig>);

impl Tls {
    pub fn read(files: TlsFiles) -> Result<Self, StartError> {
        let paths = [&files.cert, &files.key].into_iter().chain(&files.client_ca).cloned();
        let paths = paths.collect();
        let make = move |pems: &[Vec<u8>]| files.config(pems).map_err(StartError::Tls);
        Reloading::start("TLS files", paths, make).map(Self)
    }

    /// Each set of files has its own sessions, so a caller cannot resume past a change of CA.
    pub fn acceptor(&self) -> TlsAcceptor {
        self.0.current().into()
    }
}

impl TlsFiles {
    /// `pems` holds the contents of these files, in order.
    fn config(&self, pems: &[Vec<u8>]) -> Result<ServerConfig, String> {
        let (cert_path, key_path) = (self.cert.display(), self.key.display());
        let chain = certificates(&pems[0]).map_err(|cause| format!("{cert_path}: {cause}"))?;
        // The parser's own error may quote the key.
        let key = PrivateKeyDer::from_pem_slice(&pems[1])
            .map_err(|_| format!("{key_path}: it holds no whole, unencrypted PEM private key"))?;
        let provider = Arc::new(aws_lc_rs::default_provider());
        let verifier = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let blame = |cause: String| format!("{}: {cause}", path.display());
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(certificates(&pems[2]).map_err(blame)?);
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .build()
                    .map_err(|error| blame(error.to_string()))?
            }
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|config| {
                config.with_client_cert_verifier(verifier).with_single_cert(chain, key)
            })
            .map_err(|error| format!("{cert_path} with {key_path}: {error}"))?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(config)
    }
}

fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>() {
        Ok(found) if found.is_empty() => Err("it holds no PEM certificate".into()),
        found => found.map_err(|_| "its PEM is cut short or malformed".into()),
    }
}
