//! Keeps out web pages that the operator has not named.
//!
//! Any page can make its reader's browser call a server on the reader's own machine or network.

use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use http::header::{HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderName, HeaderValue, Method, Request};
use rungs_core::dictionary::quoted;
use tower_http::cors::{AllowHeaders, CorsLayer};
use url::{Position, Url};

use crate::proto::REVISION_HEADER;
use crate::service::errors::Fault;

/// How long a browser may go without asking again. Chromium allows no longer.
const PREFLIGHT_LIFE: Duration = Duration::from_secs(2 * 3600);

/// Where a page comes from, as a browser writes it: `https://example.com`.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin(HeaderValue);

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_origin = |url: &Url| {
            url.host_str().is_some_and(|host| !host.contains('*'))
                && url[Position::BeforeUsername..Position::BeforeHost].is_empty()
                && matches!(&url[Position::BeforePath..], "" | "/")
        };
        let url = Url::parse(text).ok().filter(is_origin);
        url.and_then(|url| url[..Position::AfterPort].parse().ok()).map(Self).ok_or(
            "give a scheme, a host and any port, with no path or wildcard, as in https://example.com",
        )
    }
}

pub struct Gate {
    pub origins: Vec<Origin>,
    /// Only being on loopback guards this server. A page whose own name has been pointed at
    /// loopback gets past that, but its requests still carry the name.
    pub wants_loopback_host: bool,
}

impl Gate {
    /// Answers preflights, and lets the named origins read responses.
    pub(super) fn cors(&self) -> CorsLayer {
        let exposed = ["grpc-status", "grpc-message", "grpc-status-details-bin", REVISION_HEADER];
        CorsLayer::new()
            .allow_origin(Vec::from_iter(self.origins.iter().map(|origin| origin.0.clone())))
            .allow_methods([Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(exposed.map(HeaderName::from_static))
            .max_age(PREFLIGHT_LIFE)
    }

    pub(super) fn check<B>(&self, request: &Request<B>) -> Result<(), Fault> {
        let shown = |text| quoted(&String::from_utf8_lossy(text));
        // HTTP/2 has the host in the URI.
        let in_uri = request.uri().authority().map(|host| host.as_str().as_bytes());
        let in_headers = request.headers().get_all(HOST).into_iter().map(HeaderValue::as_bytes);
        if self.wants_loopback_host
            && let Some(host) = in_headers.chain(in_uri).find(|host| !is_loopback(host))
        {
            return Err(Fault::ForeignHost(shown(host)));
        }
        match request.headers().get(ORIGIN) {
            Some(origin) if self.origins.iter().all(|named| named.0 != origin) => {
                Err(Fault::ForeignOrigin(shown(origin.as_bytes())))
            }
            _ => Ok(()),
        }
    }
}

fn is_loopback(host_and_port: &[u8]) -> bool {
    let Ok(authority) = Authority::try_from(host_and_port) else { return false };
    let host = authority.host().trim_matches(['[', ']']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host
            .trim_end_matches('.')
            .rsplit('.')
            .next()
            .is_some_and(|last| last.eq_ignore_ascii_case("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_read_as_a_browser_would_write_it() {
        for (typed, sent) in [
            ("HTTPS://Example.com:443/", "https://example.com"),
            ("http://[::1]:8000", "http://[::1]:8000"),
            ("https://bücher.example", "https://xn--bcher-kva.example"),
            ("capacitor://localhost", "capacitor://localhost"),
        ] {
            assert_eq!(typed.parse::<Origin>().unwrap().0, sent);
        }
        for bad in
            ["*", "null", "localhost:80", "http://*.a.b", "http://a/b", "http://u@a", "file:///"]
        {
            assert!(bad.parse::<Origin>().is_err(), "{bad}");
        }
    }

    #[test]
    fn only_loopback_names_and_addresses_are_loopback() {
        for host in ["localhost", "LocalHost.:80", "game.localhost", "127.0.0.9:1", "[::1]:80"] {
            assert!(is_loopback(host.as_bytes()), "{host}");
        }
        for host in
            ["", "localhost.example", "127.0.0.1.example", "notlocalhost", "0.0.0.0", "localhost@a"]
        {
            assert!(!is_loopback(host.as_bytes()), "{host}");
        }
    }
}
