//! What monitoring tools ask of the server: the gRPC health service, `/healthz` and `/metrics`.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::State;
use axum::routing::get;
use futures::FutureExt;
use futures::stream::{self, BoxStream, StreamExt};
use http::StatusCode;
use prometheus::{IntCounter, IntCounterVec, IntGauge, Opts, Registry, TextEncoder};
use rungs_core::work::AnsweredCounts;
use tonic::body::Body;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};
use tower::ServiceExt;

use super::limits::LARGEST_HEALTH_REQUEST;
use super::metrics::add;
use super::ports::HttpService;
use super::rpc::has_service;
use super::runtime::ServerState;

/// Every service is SERVING once the server is warm, and until it drains.
///
/// tonic's own service ends a `Watch` of an unknown service, which the protocol keeps open.
pub fn health_service(state: Arc<ServerState>) -> HealthServer<impl Health> {
    HealthServer::new(Readiness(state))
        .accept_compressed(Gzip)
        .send_compressed(Gzip)
        .max_decoding_message_size(LARGEST_HEALTH_REQUEST)
}

struct Readiness(Arc<ServerState>);

impl Readiness {
    fn status(&self, service: &str) -> ServingStatus {
        if !service.is_empty() && !has_service(service) {
            ServingStatus::ServiceUnknown
        } else if self.0.is_ready() {
            ServingStatus::Serving
        } else {
            ServingStatus::NotServing
        }
    }
}

#[tonic::async_trait]
impl Health for Readiness {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(&request.get_ref().service) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("there is no such service")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let first = self.status(&request.get_ref().service);
        let changes = stream::unfold((self.0.clone(), first), async |(state, last)| {
            let next = match last {
                ServingStatus::Serving => {
                    state.draining.cancelled().await;
                    ServingStatus::NotServing
                }
                ServingStatus::NotServing if !state.draining.is_cancelled() => {
                    state.draining.run_until_cancelled(state.warmed.cancelled()).await?;
                    ServingStatus::Serving
                }
                _ => return None,
            };
            Some((next, (state, next)))
        });
        let statuses = stream::iter([first])
            .chain(changes)
            .map(|status| Ok(HealthCheckResponse { status: status.into() }));
        Ok(Response::new(statuses.chain(stream::pending()).boxed()))
    }
}

/// `/metrics`, and `/healthz` for probes that cannot speak TLS or gRPC.
pub fn metrics_service(state: Arc<ServerState>) -> HttpService {
    let health = async |State(state): State<Arc<ServerState>>| match state.is_ready() {
        true => (StatusCode::OK, "SERVING\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
    };
    let metrics = async |State(state): State<Arc<ServerState>>| {
        let text = render(&state).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
        ([(http::header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)
    };
    let router = axum::Router::new()
        .route("/metrics", get(metrics))
        .route("/healthz", get(health))
        .with_state(state);
    HttpService::new(tower::service_fn(move |request: http::Request<Body>| {
        router.clone().oneshot(request).map(|Ok(response)| Ok(response.map(Body::new)))
    }))
}

/// The counters, and the gauges as they are now.
fn render(state: &ServerState) -> prometheus::Result<String> {
    let now = Registry::new();
    let (dictionary_bytes, dictionaries) = state.registry.cache.usage();
    let index_memory = state.indexes.memory();
    for (name, help, value) in [
        ("rungs_calls_in_progress", "Calls that count towards --max-calls.", state.calls.used()),
        (
            "rungs_in_flight_bytes",
            "Memory set aside for calls.",
            state.in_flight.used_with_accounts(),
        ),
        ("rungs_index_bytes", "Memory of indexes, built and being built.", index_memory.used()),
        ("rungs_index_limit_bytes", "The value of --index-memory.", index_memory.limit()),
        ("rungs_indexes_pending", "Indexes being built or waiting to be.", state.indexes.pending()),
        (
            "rungs_dictionary_bytes",
            "Memory of loaded dictionaries and their graphs.",
            dictionary_bytes,
        ),
        ("rungs_dictionaries_loaded", "Dictionaries in memory.", dictionaries),
    ] {
        add(&now, IntGauge::new(name, help)).set(value as i64);
    }
    let (builds, evictions) = state.indexes.history();
    add(&now, IntCounter::new("rungs_index_builds_total", "Indexes built.")).inc_by(builds);
    add(&now, IntCounter::new("rungs_index_evictions_total", "Indexes evicted to make room."))
        .inc_by(evictions);
    let help = "Queries and candidates, by how they were answered.";
    let methods =
        add(&now, IntCounterVec::new(Opts::new("rungs_queries_total", help), &["method"]));
    let AnsweredCounts { indexed, searched, direct } = &*state.answered;
    for (method, count) in [("indexed", indexed), ("searched", searched), ("direct", direct)] {
        methods.with_label_values(&[method]).inc_by(count.load(Relaxed));
    }
    TextEncoder::new().encode_to_string(&[state.metrics.registry.gather(), now.gather()].concat())
}
