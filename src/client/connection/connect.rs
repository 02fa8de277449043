//! Makes connections to the addresses of one name, with its TLS.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use http::Uri;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::address::{host, uses_tls};
use crate::client::error::{ClientError, root_cause};
use crate::client::options::ClientOptions;

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Pings close a connection whose server has vanished, so that a new one is made.
const PING_INTERVAL: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(20);
/// Room for a few of the largest responses, so that the server need not wait.
const STREAM_WINDOW: u32 = 4 << 20;
/// The most that HTTP/2 allows, so that streams which wait their turn never block
/// the one being read. Their own windows bound the memory.
const CONNECTION_WINDOW: u32 = (1 << 31) - 1;

pub const CERTIFICATE_ADVICE: &str = "if it asks for a client certificate, give one";

/// Its error is no boxed one, with which the compiler could not tell that calls are `Send`.
pub type Transport = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

pub struct Connector {
    pub uri: Uri,
    tls: Option<ClientTlsConfig>,
}

impl Connector {
    pub fn new(uri: Uri, options: &ClientOptions) -> Result<Self, ClientError> {
        let tls = uses_tls(&uri).then(|| tls(&uri, options)).transpose()?;
        Ok(Self { uri, tls })
    }

    /// Connects at its first call, and again after a failure. TLS and `:authority` use the name.
    pub fn transport(&self, address: SocketAddr) -> Result<Transport, ClientError> {
        let scheme = self.uri.scheme_str().unwrap_or_default();
        let mut endpoint = Endpoint::from_shared(format!("{scheme}://{address}"))
            .map_err(|error| ClientError::Setup(format!("{address}: {}", root_cause(&error))))?
            .origin(self.uri.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW);
        if let Some(tls) = &self.tls {
            endpoint = endpoint.tls_config(tls.clone()).map_err(|error| {
                ClientError::Setup(format!("cannot set up TLS: {}", root_cause(&error)))
            })?;
        }
        let channel = endpoint.connect_lazy();
        Ok(Transport::new(channel.map_err(|error| Status::from_error(error.into()))))
    }

    /// What to try where a connection opens and then breaks.
    pub fn advice(&self) -> &'static str {
        if self.tls.is_some() { CERTIFICATE_ADVICE } else { "if it uses TLS, write https://" }
    }
}

fn tls(uri: &Uri, options: &ClientOptions) -> Result<ClientTlsConfig, ClientError> {
    let mut tls = ClientTlsConfig::new().domain_name(host(uri)).timeout(CONNECT_TIMEOUT);
    tls = match &options.tls_ca {
        Some(ca) => {
            let pem = read_pem(ca, "certificate")?;
            tls.ca_certificate(Certificate::from_pem(pem))
        }
        None => tls.with_native_roots(),
    };
    if let Some((certificate, key)) = &options.tls_identity {
        tls = tls.identity(Identity::from_pem(
            read_pem(certificate, "certificate")?,
            read_pem(key, "private key")?,
        ));
    }
    Ok(tls)
}

/// tonic takes a file with no certificate in it for an empty list of authorities.
fn read_pem(path: &Path, what: &str) -> Result<Vec<u8>, ClientError> {
    let pem = fs::read(path).map_err(|cause| ClientError::File { path: path.to_owned(), cause })?;
    if !String::from_utf8_lossy(&pem).contains(&format!("{}-----", what.to_uppercase())) {
        return Err(ClientError::Setup(format!("{} holds no PEM {what}", path.display())));
    }
    Ok(pem)
}
