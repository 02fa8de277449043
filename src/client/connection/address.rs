//! Reads the addresses that a caller gives.

use http::Uri;

use crate::client::error::ClientError;
use crate::client::options::ClientOptions;

const DEFAULT_PORT: u16 = 50051;

/// The addresses between commas, in order, each once.
pub fn parse(servers: &str, options: &ClientOptions) -> Result<Vec<Uri>, ClientError> {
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
        let uris = parse(server, &options).ok()?;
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
