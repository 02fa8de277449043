//! Sends each request of the HTTP port on as JSON or as gRPC-Web, or refuses it.

use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{Method, Request, Response};
use rungs_core::work::Quota;
use tonic::Status;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};

use super::connect::{self, JSON};
use super::gate::Gate;
use super::request_body::watched;
use crate::service::errors::Fault;
use crate::service::json::find_method;
use crate::service::middleware::AsJson;
use crate::service::socket::Transport;

/// What tonic-web takes. A browser sends none of these, nor JSON, without a preflight.
const GRPC_WEB: [&str; 4] = [
    "application/grpc-web",
    "application/grpc-web+proto",
    "application/grpc-web-text",
    "application/grpc-web-text+proto",
];
/// It needs no token and never ends, and HTTP/1 cannot tell that its caller has vanished.
const HEALTH_WATCH: &str = "/grpc.health.v1.Health/Watch";

/// The refused requests whose bodies may be read at once, only to be thrown away.
const DISCARDS: usize = 256;

/// The HTTP port's service, which passes its calls on to `calls`.
pub fn web_service(calls: Transport, gate: Gate) -> Transport {
    let (cors, port) =
        (gate.cors(), Arc::new(WebPort { calls, gate, discards: Quota::new(DISCARDS) }));
    Transport::new(cors.layer(tower::service_fn(move |request| port.clone().answer(request))))
}

struct WebPort {
    calls: Transport,
    gate: Gate,
    discards: Arc<Quota>,
}

impl WebPort {
    async fn answer(self: Arc<Self>, mut request: Request<Body>) -> Result<Response<Body>, Status> {
        let json = match self.inspect(&mut request) {
            Ok(json) => json,
            Err(fault) => {
                tracing::debug!(%fault, "refused a request on the HTTP port");
                drop(watched(request, &self.discards));
                return Ok(connect::refusal(fault));
            }
        };
        let calls = self.calls.clone().map_request(|request| watched(request, &self.discards));
        let Some(json) = json else {
            return GrpcWebLayer::new().layer(calls).oneshot(request).await;
        };
        let is_streamed = json.0.is_server_streaming();
        request.extensions_mut().insert(json);
        Ok(connect::finish(calls.oneshot(request).await?, is_streamed))
    }

    /// Gives none for a request in gRPC-Web.
    fn inspect(&self, request: &mut Request<Body>) -> Result<Option<AsJson>, Fault> {
        self.gate.check(request)?;
        let path = Some(request.uri().path()).filter(|&path| path != HEALTH_WATCH);
        let method = path.and_then(find_method).ok_or(Fault::NoSuchMethod)?;
        if request.method() != Method::POST {
            return Err(Fault::NotPost);
        }
        let content_type = request.headers().get(CONTENT_TYPE).and_then(|text| text.to_str().ok());
        let content_type = content_type.unwrap_or_default();
        if GRPC_WEB.contains(&content_type) {
            return Ok(None);
        }
        if !content_type
            .split(';')
            .next()
            .is_some_and(|name| name.trim().eq_ignore_ascii_case(JSON))
        {
            return Err(Fault::WrongContentType);
        }
        connect::read_headers(request.headers_mut())?;
        Ok(Some(AsJson(method)))
    }
}
