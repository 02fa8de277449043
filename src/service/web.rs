//! The HTTP port: passes each request on as Connect or as gRPC-Web, or refuses it.

use std::net::IpAddr;
use std::pin::Pin;
use std::str::FromStr;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderName, HeaderValue, Method, Request, Response, Version};
use http_body::{Body as _, Frame, SizeHint};
use http_body_util::BodyExt;
use rungs_core::dictionary::quoted;
use rungs_core::work::Quota;
use tokio::time::{Sleep, sleep, timeout};
use tonic::Status;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowHeaders, CorsLayer};
use url::{Position, Url};

use super::connect::{self, CallForm, Codec, Framing, STREAM_ENCODING};
use super::errors::Fault;
use super::json::find_method;
use super::limits::SILENCE;
use super::ports::HttpService;
use crate::proto::REVISION_HEADER;

/// The content types that tonic-web takes. A browser sends none of these, nor any of Connect's,
/// without a preflight.
const GRPC_WEB: &[&str] = &[
    "application/grpc-web",
    "application/grpc-web+proto",
    "application/grpc-web-text",
    "application/grpc-web-text+proto",
];
/// Not served here: a watch needs no token and never ends, and HTTP/1
/// cannot tell that its caller has vanished.
const HEALTH_WATCH: &str = "/grpc.health.v1.Health/Watch";
/// The refused requests whose bodies may be read at once, only to be thrown away.
const DISCARDS: usize = 256;
/// How long a browser may go without asking again. Chromium allows no longer.
const PREFLIGHT_LIFE: Duration = Duration::from_secs(2 * 3600);
/// How long the rest of a refused request is read and thrown away.
const DISCARD_TIME: Duration = Duration::from_secs(5);

/// The HTTP port's service, which passes its calls on to `calls`.
pub fn web_service(calls: HttpService, policy: PagePolicy) -> HttpService {
    let (cors, port) =
        (policy.cors(), Arc::new(WebPort { calls, policy, discards: Quota::new(DISCARDS) }));
    HttpService::new(cors.layer(tower::service_fn(move |request| port.clone().answer(request))))
}

struct WebPort {
    calls: HttpService,
    policy: PagePolicy,
    discards: Arc<Quota>,
}

impl WebPort {
    async fn answer(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>, Status> {
        let mut form = match self.inspect(&request) {
            Ok(Some(form)) => form,
            Ok(None) => {
                let calls = self
                    .calls
                    .clone()
                    .map_request(|request| watched(request, &self.discards, false));
                return GrpcWebLayer::new().layer(calls).oneshot(request).await;
            }
            Err(fault) => {
                tracing::debug!(%fault, "refused a request on the HTTP port");
                drop(watched(request, &self.discards, false));
                return Ok(connect::refusal(fault));
            }
        };
        let is_stream = form.framing == Framing::Envelopes && form.method.is_client_streaming();
        let mut request = watched(request, &self.discards, is_stream);
        let response = match form.read_headers(request.headers_mut()) {
            Ok(()) => {
                request.extensions_mut().insert(form.clone());
                self.calls.clone().oneshot(request).await?
            }
            Err(fault) => Status::from(fault).into_http(),
        };
        Ok(form.finish(response))
    }

    /// Checks the request, and gives `None` if it is in gRPC-Web.
    fn inspect(&self, request: &Request<Body>) -> Result<Option<CallForm>, Fault> {
        self.policy.check(request)?;
        let path = Some(request.uri().path()).filter(|&path| path != HEALTH_WATCH);
        let method = path.and_then(find_method).ok_or(Fault::NoSuchMethod)?;
        if request.method() != Method::POST {
            return Err(Fault::NotPost);
        }
        let content_type = request.headers().get(CONTENT_TYPE).and_then(|text| text.to_str().ok());
        let content_type = content_type.unwrap_or_default();
        let is_stream = method.is_server_streaming();
        let form = (!GRPC_WEB.contains(&content_type)).then(|| CallForm::new(method, content_type));
        let form = form.transpose()?;
        // HTTP/1.0 ends a response of unknown length by closing the connection, as a crash does.
        // Bare protobuf that is cut between two fields is as valid as a stream that is cut.
        let is_bare_protobuf =
            |form: &CallForm| (form.framing, form.codec) == (Framing::Bare, Codec::Protobuf);
        if request.version() < Version::HTTP_11
            && (is_stream || form.as_ref().is_some_and(is_bare_protobuf))
        {
            return Err(Fault::OldHttp);
        }
        Ok(form)
    }
}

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

/// Keeps out web pages that the operator has not named. Any page can make its reader's browser
/// call a server on the reader's own machine or network.
pub struct PagePolicy {
    pub origins: Vec<Origin>,
    /// Set for a server on loopback that has no tokens. A page can reach such a server by pointing
    /// its own host name at loopback, but its requests then carry that name.
    pub wants_loopback_host: bool,
}

impl PagePolicy {
    /// Answers preflights, and lets the named origins read responses.
    fn cors(&self) -> CorsLayer {
        let exposed = [
            "grpc-status",
            "grpc-message",
            "grpc-status-details-bin",
            STREAM_ENCODING,
            REVISION_HEADER,
        ];
        CorsLayer::new()
            .allow_origin(Vec::from_iter(self.origins.iter().map(|origin| origin.0.clone())))
            .allow_methods([Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(exposed.map(HeaderName::from_static))
            .max_age(PREFLIGHT_LIFE)
    }

    fn check<B>(&self, request: &Request<B>) -> Result<(), Fault> {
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

/// Times out a body that falls silent, and reads the rest of one that is dropped early.
/// `discards` bounds the refused requests that are still being read. A body that `is_stream` may
/// pause until `--stall-timeout`, as over gRPC, since its caller may be waiting for answers.
fn watched(request: Request<Body>, discards: &Arc<Quota>, is_stream: bool) -> Request<Body> {
    // HTTP/2's pings find a caller that has fallen silent.
    let may_pause = is_stream || request.version() == Version::HTTP_2;
    let discards = discards.clone();
    request.map(|body| Body::new(Watched { body, may_pause, silence: None, discards }))
}

struct Watched {
    /// Empty once it has ended or failed.
    body: Body,
    may_pause: bool,
    silence: Option<Pin<Box<Sleep>>>,
    discards: Arc<Quota>,
}

impl http_body::Body for Watched {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = match Pin::new(&mut self.body).poll_frame(context) {
            Poll::Ready(frame) => frame,
            Poll::Pending if self.may_pause => return Poll::Pending,
            Poll::Pending => {
                let silence = self.silence.get_or_insert_with(|| Box::pin(sleep(SILENCE)));
                ready!(silence.as_mut().poll(context));
                Some(Err(Fault::Silent.into()))
            }
        };
        self.silence = None;
        if !matches!(frame, Some(Ok(_))) {
            self.body = Body::empty();
        }
        Poll::Ready(frame)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// Leaving a request unread resets its stream or its socket, and many clients then lose the refusal.
impl Drop for Watched {
    fn drop(&mut self) {
        if !self.body.is_end_stream()
            && let Some(permit) = self.discards.try_take()
        {
            let mut rest = std::mem::take(&mut self.body);
            tokio::spawn(timeout(DISCARD_TIME, async move {
                while let Some(Ok(_)) = rest.frame().await {}
                drop(permit);
            }));
        }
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
