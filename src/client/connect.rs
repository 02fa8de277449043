//! Reaches a server: its address and TLS.

use std::{fs, path::Path, time::Duration};

use http::Uri;
use tokio::time::{sleep, timeout};
use tonic::{
    Status,
    body::Body,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::error::{ClientError, is_broken, root_cause};
use super::options::ClientOptions;

const DEFAULT_PORT: u16 = 50051;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Pings find a server that vanished without closing its connection.
const PING_INTERVAL: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(20);
/// Room for a few of the largest responses, so that the server need not wait.
const STREAM_WINDOW: u32 = 4 << 20;
const CONNECTION_WINDOW: u32 = 4 * STREAM_WINDOW;

pub const CERTIFICATE_ADVICE: &str = "if it asks for a client certificate, give one";

/// Its error is no boxed one, with which the compiler could not tell that calls are `Send`.
pub type Transport = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

/// Gives the connection and the server's full address. Fails promptly if
/// nothing there speaks gRPC; later failures reconnect.
pub async fn connect(
    server: &str,
    options: &ClientOptions,
) -> Result<(Transport, String), ClientError> {
    let uri = uri(server, options)?;
    let address = uri.to_string().trim_end_matches('/').to_owned();
    let unreachable = |cause| ClientError::Unreachable { address: address.clone(), cause };
    let mut endpoint = Endpoint::from(uri.clone())
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW);
    let advice = if uri.scheme_str() == Some("https") {
        endpoint = endpoint.tls_config(tls(&uri, options)?).map_err(|error| {
            ClientError::Setup(format!("cannot set up TLS: {}", root_cause(&error)))
        })?;
        CERTIFICATE_ADVICE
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
    Ok((
        Transport::new(
            channel.map_err(unreachable)?.map_err(|error| Status::from_error(error.into())),
        ),
        address,
    ))
}

fn uri(server: &str, options: &ClientOptions) -> Result<Uri, ClientError> {
    let server = server.trim();
    let invalid = |why: &str| ClientError::Setup(format!("the server's address {why}"));
    if server.contains('@') {
        return Err(invalid("takes no user or password; give a token instead"));
    }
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

fn tls(uri: &Uri, options: &ClientOptions) -> Result<ClientTlsConfig, ClientError> {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let mut tls = ClientTlsConfig::new().domain_name(host).timeout(CONNECT_TIMEOUT);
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

/// tonic takes a file with no certificate in it for an empty list of authorities.
fn read_pem(path: &Path, what: &str) -> Result<Vec<u8>, ClientError> {
    let pem = fs::read(path).map_err(|cause| ClientError::File { path: path.to_owned(), cause })?;
    if !String::from_utf8_lossy(&pem).contains(&format!("{}-----", what.to_uppercase())) {
        return Err(ClientError::Setup(format!("{} holds no PEM {what}", path.display())));
    }
    Ok(pem)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uri(server: &str, ca: Option<&str>) -> Option<String> {
        let options = ClientOptions { tls_ca: ca.map(Into::into), ..Default::default() };
        super::uri(server, &options).ok().map(|uri| uri.to_string())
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
