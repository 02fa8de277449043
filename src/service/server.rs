//! The service on a socket: its transport settings, and its orderly end.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, Identity, ServerTlsConfig};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::middleware::{Tokens, with_admission};
use super::rpc::{SERVICE_NAMES, routes};
use super::runtime::{
    Connection, Limits, ServerState, StartError, WorkerRuntime, metrics_endpoint,
};
use crate::registry::Store;

/// What a stalled stream can leave unread in the server.
const STREAM_WINDOW: u32 = 1 << 20;
/// The most that HTTP/2 allows, so that stalled streams never block their
/// connection. h2 also takes its allowance for unread small frames from this.
const CONNECTION_WINDOW: u32 = (1 << 31) - 1;
/// Streams on one connection beyond `--max-calls`, for health checks and for refusals.
const SPARE_STREAMS: u32 = 64;
/// Streams that a caller may reset, or have reset, before its connection is closed.
const RESET_STREAMS: usize = 1024;
/// A caller that has vanished is noticed within twice this.
const KEEPALIVE: Duration = Duration::from_secs(20);
const TLS_HANDSHAKE: Duration = Duration::from_secs(10);
/// The end of the shutdown's time, kept for last statuses to leave.
const FAREWELL: Duration = Duration::from_secs(1);
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);
const TRIM_INTERVAL: Duration = Duration::from_millis(250);

pub struct TlsFiles {
    pub cert: PathBuf,
    pub key: PathBuf,
    pub client_ca: Option<PathBuf>,
}

pub struct Settings {
    pub store: String,
    pub limits: Limits,
    pub tokens: Option<Tokens>,
    pub tls: Option<TlsFiles>,
    pub max_connection_age: Option<Duration>,
    pub shutdown_timeout: Duration,
}

/// A server whose settings have all been checked, and which has yet to listen.
pub struct Server {
    state: Arc<ServerState>,
    transport: tonic::transport::Server,
    tokens: Option<Tokens>,
    shutdown_timeout: Duration,
    _workers: WorkerRuntime,
}

impl Server {
    pub fn new(settings: Settings) -> Result<Self, StartError> {
        let streams = u32::try_from(settings.limits.max_calls.get()).unwrap_or(u32::MAX);
        let mut transport = tonic::transport::Server::builder()
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_concurrent_streams(streams.saturating_add(SPARE_STREAMS))
            .http2_max_pending_accept_reset_streams(Some(RESET_STREAMS))
            .http2_max_local_error_reset_streams(Some(RESET_STREAMS))
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(KEEPALIVE));
        if let Some(age) = settings.max_connection_age {
            transport = transport.max_connection_age(age);
        }
        if let Some(files) = &settings.tls {
            transport = transport.tls_config(files.read()?).map_err(|error| {
                StartError::Tls(std::error::Error::source(&error).unwrap_or(&error).to_string())
            })?;
        }
        let (state, workers) =
            ServerState::start(Store::open_or_create(&settings.store)?, settings.limits)?;
        let Settings { tokens, shutdown_timeout, .. } = settings;
        Ok(Self { state, transport, tokens, shutdown_timeout, _workers: workers })
    }

    /// Serves until `stop`, then drains, all within the shutdown's time.
    pub async fn serve(
        self,
        listener: TcpListener,
        metrics_listener: Option<TcpListener>,
        stop: impl Future<Output = ()>,
    ) -> Result<(), StartError> {
        let state = &self.state;
        let _metrics = metrics_listener.map(|listener| {
            AbortOnDropHandle::new(tokio::spawn(
                axum::serve(listener, metrics_endpoint(state.clone())).into_future(),
            ))
        });
        let _trimming = AbortOnDropHandle::new(tokio::spawn(keep_trimming(state.clone())));

        let (health, health_service) = tonic_health::server::health_reporter();
        report(&health, ServingStatus::Serving).await;
        let routes = with_reflection(routes().add_service(health_service)).prepare();
        let incoming =
            TcpIncoming::from(listener).with_nodelay(Some(true)).with_keepalive(Some(KEEPALIVE));
        let service = with_admission(state.clone(), routes, self.tokens);
        let serving = self.transport.serve_with_incoming_shutdown(
            service,
            incoming.map_ok(Connection::new).or_else(pause_after),
            state.halted.cancelled(),
        );

        let farewell = FAREWELL.min(self.shutdown_timeout / 4);
        let stopping = async {
            stop.await;
            tracing::info!(calls = state.calls.used(), "shutting down");
            report(&health, ServingStatus::NotServing).await;
            state.draining.cancel();
            // The port stays open meanwhile, so that probes hear NOT_SERVING.
            if timeout(self.shutdown_timeout - 2 * farewell, calls_ended(state)).await.is_err() {
                tracing::warn!(calls = state.calls.used(), "ending the calls that are left");
            }
            state.halted.cancel();
            // A health watch or an unread stream would keep its connection open for ever.
            sleep(farewell).await;
        };
        tokio::select! {
            served = serving => Ok(served?),
            () = stopping => Ok(()),
        }
    }
}

impl TlsFiles {
    fn read(&self) -> Result<ServerTlsConfig, StartError> {
        let read = |path: &Path| {
            std::fs::read(path).map_err(|error| StartError::File {
                path: path.to_owned(),
                cause: error.to_string(),
            })
        };
        let identity = Identity::from_pem(read(&self.cert)?, read(&self.key)?);
        let config = ServerTlsConfig::new().identity(identity).timeout(TLS_HANDSHAKE);
        Ok(match &self.client_ca {
            Some(path) => config.client_ca_root(Certificate::from_pem(read(path)?)),
            None => config,
        })
    }
}

/// Python's reflection client speaks only v1alpha.
fn with_reflection(routes: Routes) -> Routes {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(crate::proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    routes
        .add_service(reflection().build_v1().expect("the descriptors are sound"))
        .add_service(reflection().build_v1alpha().expect("the descriptors are sound"))
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    for service in SERVICE_NAMES.into_iter().chain([""]) {
        health.set_service_status(service, status).await;
    }
}

/// At the limit of open files, accepting fails again at once.
async fn pause_after<T>(error: std::io::Error) -> std::io::Result<T> {
    tracing::warn!(%error, "cannot accept a connection");
    sleep(ACCEPT_PAUSE).await;
    Err(error)
}

async fn calls_ended(state: &ServerState) {
    while state.calls.used() > 0 {
        sleep(Duration::from_millis(10)).await;
    }
}

async fn keep_trimming(state: Arc<ServerState>) {
    loop {
        sleep(TRIM_INTERVAL).await;
        state.registry.trim();
    }
}
