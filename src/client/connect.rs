//! Reads the addresses that a caller gives, and makes connections to them.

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

use super::ClientOptions;
use super::error::{ClientError, root_cause};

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

/// Its error is a `Status`, because with a boxed error the compiler cannot tell that calls are `Send`.
pub type Transport = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

/// Connects to the addresses of one name, with its TLS.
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

const DEFAULT_PORT: u16 = 50051;

/// The addresses between commas, in order, each once.
pub fn parse_addresses(servers: &str, options: &ClientOptions) -> Result<Vec<Uri>, ClientError> {
    // Before the split, so that no message repeats part of a password.
    if servers.contains('@') {
        return Err(invalid("takes no user or password; give a token instead"));
    }
    let mut uris = Vec::new();
    for server in servers.split(',') {
        let uri = uri(server, options)?;
        if !uris.contains(&uri) {
            uris.push(uri);
        }
    }
    Ok(uris)
}

/// How messages write an address.
pub fn label(uri: &Uri) -> String {
    uri.to_string().trim_end_matches('/').to_owned()
}

/// With no brackets around an IPv6 address.
pub fn host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}

pub fn uses_tls(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https")
}

fn invalid(why: &str) -> ClientError {
    ClientError::Setup(format!("the server's address {why}"))
}

fn uri(server: &str, options: &ClientOptions) -> Result<Uri, ClientError> {
    let server = server.trim();
    let malformed = || invalid(&format!("{server:?} is not HOST:PORT or an http(s) URL"));
    let wants_tls = options.tls_ca.is_some() || options.tls_identity.is_some();
    let mut url = server.to_owned();
    if !server.contains("://") {
        url.insert_str(0, if wants_tls { "https://" } else { "http://" });
        if !server.contains(':') || server.ends_with(']') {
            url = format!("{url}:{DEFAULT_PORT}");
        }
    }
    let uri: Uri = url.parse().map_err(|_| malformed())?;
    // `Uri` takes a port such as 99999 for no port at all.
    let host = uri.host().filter(|host| !host.is_empty()).ok_or_else(malformed)?;
    let bad_port = uri.port().is_none() && uri.authority().is_some_and(|all| all != host);
    match uri.scheme_str() {
        _ if bad_port || uri.path() != "/" => Err(malformed()),
        Some("http") if wants_tls => Err(invalid("says http://, but TLS files are given")),
        Some("http" | "https") => Ok(uri),
        _ => Err(malformed()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uri(server: &str, ca: Option<&str>) -> Option<String> {
        let options = ClientOptions { tls_ca: ca.map(Into::into), ..Default::default() };
        let uris = parse_addresses(server, &options).ok()?;
        Some(Vec::from_iter(uris.iter().map(Uri::to_string)).join(" "))
    }

    #[test]
    fn completes_a_bare_address() {
        assert_eq!(uri("localhost:7", None).unwrap(), "http://localhost:7/");
        assert_eq!(uri("[::1]", None).unwrap(), "http://[::1]:50051/");
        assert_eq!(uri("localhost", Some("ca.pem")).unwrap(), "https://localhost:50051/");
    }

    #[test]
    fn takes_each_address_of_a_list_once() {
        assert_eq!(uri("b:7, a ,http://b:7", None).unwrap(), "http://b:7/ http://a:50051/");
    }

    #[test]
    fn refuses_an_address_that_would_not_mean_what_it_says() {
        for server in ["a:99999", ":7", "ftp://a", "http://a/path", "http://me:secret@a", "a,,b"] {
            assert_eq!(uri(server, None), None, "{server}");
        }
        assert_eq!(uri("http://a:7", Some("ca.pem")), None);
    }
}
