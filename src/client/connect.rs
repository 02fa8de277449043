//! Reaches a server: its address, TLS and token.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use http::Uri;
use tokio::time::{sleep, timeout};
use tonic::{
    metadata::AsciiMetadataValue,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tower::ServiceExt;

use super::{ClientError, Transport, error::root_cause, retry::is_broken};

const DEFAULT_PORT: u16 = 50051;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Pings find a server that vanished without closing its connection.
const PING_INTERVAL: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(20);
/// Room for a few of the largest responses, so that the server need not wait.
const STREAM_WINDOW: u32 = 4 << 20;
const CONNECTION_WINDOW: u32 = 4 * STREAM_WINDOW;

pub struct Remote {
    /// A URL, or a bare host with or without a port.
    pub server: String,
    /// Trusted in place of the system's authorities.
    pub ca: Option<PathBuf>,
    /// A certificate and its key, for mutual TLS.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl Remote {
    /// Gives the connection and the server's full address. Fails promptly if
    /// nothing there speaks gRPC; later failures reconnect.
    pub async fn connect(&self) -> Result<(Transport, String), ClientError> {
        let uri = self.uri()?;
        let address = uri.to_string().trim_end_matches('/').to_owned();
        let unreachable = |cause| ClientError::Unreachable { address: address.clone(), cause };
        let mut endpoint = Endpoint::from(uri.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW);
        let advice = if uri.scheme_str() == Some("https") {
            endpoint = endpoint.tls_config(self.tls(&uri)?).map_err(|error| {
                ClientError::Setup(format!("cannot set up TLS: {}", root_cause(&error)))
            })?;
            "if it asks for a client certificate, give --tls-cert and --tls-key"
        } else {
            "if it uses TLS, write https://"
        };
        let greeting = async {
            let channel = endpoint.connect().await.map_err(|error| root_cause(&error))?;
            greet(&channel).await.map_err(|cause| format!("{cause}; {advice}"))?;
            Ok(channel)
        };
        let silence = || Err(format!("no reply in {} s", CONNECT_TIMEOUT.as_secs()));
        let channel = timeout(CONNECT_TIMEOUT, greeting).await.unwrap_or_else(|_| silence());
        Ok((Transport::new(channel.map_err(unreachable)?.map_err(Into::into)), address))
    }

    fn uri(&self) -> Result<Uri, ClientError> {
        let server = self.server.trim();
        let invalid = |why: &str| ClientError::Setup(format!("--server {why}"));
        if server.contains('@') {
            return Err(invalid("takes no user or password; use --token-file or RUNGS_TOKEN"));
        }
        let malformed = || invalid(&format!("{server:?} is not HOST:PORT or an http(s) URL"));
        let wants_tls = self.ca.is_some() || self.identity.is_some();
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
            Some("http") if wants_tls => Err(invalid("says http://, but TLS flags are given")),
            Some("http" | "https") => Ok(uri),
            _ => Err(malformed()),
        }
    }

    fn tls(&self, uri: &Uri) -> Result<ClientTlsConfig, ClientError> {
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let mut tls = ClientTlsConfig::new().domain_name(host).timeout(CONNECT_TIMEOUT);
        tls = match &self.ca {
            Some(ca) => {
                let pem = read_pem(ca, "certificate")?;
                tls.ca_certificate(Certificate::from_pem(pem))
            }
            None => tls.with_native_roots(),
        };
        if let Some((certificate, key)) = &self.identity {
            tls = tls.identity(Identity::from_pem(
                read_pem(certificate, "certificate")?,
                read_pem(key, "private key")?,
            ));
        }
        Ok(tls)
    }
}

/// A connection opens even where the two sides disagree about TLS, so only a
/// reply shows that it works. Any reply will do, and a proxy gets a few chances.
async fn greet(channel: &Channel) -> Result<(), String> {
    let mut chances = 3;
    loop {
        match HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await {
            Err(status) if is_broken(&status) && chances == 0 => return Err(root_cause(&status)),
            Err(status) if is_broken(&status) => chances -= 1,
            _ => return Ok(()),
        }
        sleep(Duration::from_millis(100)).await;
    }
}

fn read(path: &Path) -> Result<Vec<u8>, ClientError> {
    fs::read(path).map_err(|cause| ClientError::File { path: path.to_owned(), cause })
}

/// tonic takes a file with no certificate in it for an empty list of authorities.
fn read_pem(path: &Path, what: &str) -> Result<Vec<u8>, ClientError> {
    let pem = read(path)?;
    if !String::from_utf8_lossy(&pem).contains(&format!("{}-----", what.to_uppercase())) {
        return Err(ClientError::Setup(format!("{} holds no PEM {what}", path.display())));
    }
    Ok(pem)
}

/// The `authorization` header for the token in a file or, failing that, in
/// `RUNGS_TOKEN`. No message repeats the token.
pub fn bearer_token(file: Option<&Path>) -> Result<Option<AsciiMetadataValue>, ClientError> {
    let (bytes, origin) = match (file, std::env::var_os("RUNGS_TOKEN")) {
        (Some(path), _) => (read(path)?, path.display().to_string()),
        (None, Some(token)) if !token.is_empty() => {
            (token.into_encoded_bytes(), "RUNGS_TOKEN".to_owned())
        }
        _ => return Ok(None),
    };
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let token = text.trim();
    let is_one_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    match format!("Bearer {token}").parse::<AsciiMetadataValue>() {
        Ok(mut header) if is_one_token => {
            header.set_sensitive(true);
            Ok(Some(header))
        }
        _ => Err(ClientError::Setup(format!(
            "{origin} must hold one token alone, in printable ASCII with no spaces"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uri(server: &str, ca: Option<&str>) -> Option<String> {
        let remote = Remote { server: server.into(), ca: ca.map(PathBuf::from), identity: None };
        remote.uri().ok().map(|uri| uri.to_string())
    }

    #[test]
    fn completes_a_bare_address() {
        assert_eq!(uri("localhost:7", None).unwrap(), "http://localhost:7/");
        assert_eq!(uri("[::1]", None).unwrap(), "http://[::1]:50051/");
        assert_eq!(uri("localhost", Some("ca.pem")).unwrap(), "https://localhost:50051/");
    }

    #[test]
    fn refuses_an_address_that_would_not_mean_what_it_says() {
        for server in ["a:99999", ":7", "ftp://a", "http://a/path", "http://me:secret@a"] {
            assert_eq!(uri(server, None), None, "{server}");
        }
        assert_eq!(uri("http://a:7", Some("ca.pem")), None);
    }
}
