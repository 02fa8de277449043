//! The server's options, its start, and its orderly end.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::admission::{only_grpc, with_admission};
use super::connection::Peer;
use super::credentials::{Tls, TlsFiles, Tokens};
use super::errors::{Fault, StartError};
use super::limits::Limits;
use super::metrics::metrics_service;
use super::ports::Port;
use super::runtime::{Call, ServerState};
use super::scheduler::WorkerRuntime;
use super::standard::standard_services;
use super::web::{Origin, PagePolicy, web_service};
use crate::registry::{Reference, RegistryError, Store};

pub const DEFAULT_STORE: &str = "rungs-store";
/// The end of `--shutdown-timeout` that is kept for sending the last statuses.
const CLOSING_TIME: Duration = Duration::from_secs(1);
const TRIM_INTERVAL: Duration = Duration::from_millis(250);
/// The pause before `--warm` tries again to load a dictionary. It doubles, up to the second.
const WARM_PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(8)];
const LONGEST_IDLE_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

/// The flags of `rungs serve`.
#[derive(clap::Args)]
pub struct ServeOptions {
    /// Where to serve gRPC
    #[arg(long, env = "RUNGS_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:50051")]
    listen: String,
    /// Where to serve the same calls as JSON over HTTP, as Connect and as gRPC-Web
    #[arg(long, env = "RUNGS_HTTP_LISTEN", value_name = "ADDRESS")]
    http_listen: Option<String>,
    /// How long an HTTP/1 connection may wait for a request; set it above a balancer's own
    #[arg(long, env = "RUNGS_HTTP_IDLE_TIMEOUT", value_name = "DURATION", default_value = "25s", value_parser = parse_idle_timeout)]
    http_idle_timeout: Duration,
    /// Where dictionaries are kept: a folder, or s3://BUCKET/PREFIX
    #[arg(long, env = "RUNGS_STORE", value_name = "LOCATION", default_value = DEFAULT_STORE)]
    store: String,
    /// Builds these dictionaries' graphs and indexes before health turns SERVING
    #[arg(long, env = "RUNGS_WARM", value_name = "NAME,...", value_delimiter = ',', value_parser = unless_empty(Reference::parse))]
    warm: Vec<Option<Reference>>,
    /// Where to serve /metrics, /healthz and /livez, over plain HTTP
    #[arg(long, env = "RUNGS_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<String>,
    /// The time from SIGTERM to exit, at most
    #[arg(long, env = "RUNGS_SHUTDOWN_TIMEOUT", value_name = "DURATION", default_value = "25s", value_parser = humantime::parse_duration)]
    shutdown_timeout: Duration,
    /// Asks callers to reconnect this often, which spreads them over new replicas
    #[arg(long, env = "RUNGS_MAX_CONNECTION_AGE", value_name = "DURATION", value_parser = humantime::parse_duration)]
    max_connection_age: Option<Duration>,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    access: AccessOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Access")]
struct AccessOptions {
    /// Bearer tokens, one a line, each followed by "play", "read" or "write"
    #[arg(long, env = "RUNGS_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Lets pages from these origins call --http-listen, such as `https://example.com`
    #[arg(long, env = "RUNGS_CORS_ORIGIN", value_name = "URL,...", value_delimiter = ',', value_parser = unless_empty(Origin::from_str), requires = "http_listen")]
    cors_origin: Vec<Option<Origin>>,
    /// The server's certificate chain, in PEM
    #[arg(long, env = "RUNGS_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The server's private key, in PEM
    #[arg(long, env = "RUNGS_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Requires client certificates signed by this authority, in PEM
    #[arg(long, env = "RUNGS_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
}

/// Parses an entry of a list, so that an empty variable means a list of none.
fn unless_empty<T, E>(
    parse: fn(&str) -> Result<T, E>,
) -> impl Fn(&str) -> Result<Option<T>, E> + Clone {
    move |entry| Some(entry.trim()).filter(|entry| !entry.is_empty()).map(parse).transpose()
}

fn parse_idle_timeout(text: &str) -> Result<Duration, String> {
    let timeout = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let is_sound = !timeout.is_zero() && timeout <= LONGEST_IDLE_TIMEOUT;
    is_sound.then_some(timeout).ok_or("give more than 0s, and at most 24h".into())
}

/// A server whose options have all been checked, and which has yet to listen.
pub struct Server {
    options: ServeOptions,
    state: Arc<ServerState>,
    tokens: Option<Tokens>,
    tls: Option<Tls>,
    _workers: WorkerRuntime,
}

impl Server {
    /// Reads the token and TLS files, opens the store, and starts the workers.
    pub fn new(options: ServeOptions) -> Result<Self, StartError> {
        let AccessOptions { token_file, tls_cert, tls_key, tls_client_ca, .. } = &options.access;
        let tokens = token_file.as_deref().map(Tokens::read).transpose()?;
        let (pair, client_ca) = (tls_cert.clone().zip(tls_key.clone()), tls_client_ca.clone());
        let tls = pair.map(|(cert, key)| TlsFiles { cert, key, client_ca }.read()).transpose()?;
        let store = Store::open_or_create(&options.store)?;
        let (state, _workers) = ServerState::start(store, options.limits.clone())?;
        Ok(Self { options, state, tokens, tls, _workers })
    }

    /// Serves until `stop`, and then drains, within `--shutdown-timeout`.
    pub async fn serve(self, stop: impl Future<Output = ()>) -> Result<(), StartError> {
        let Self { options, state, tokens, tls, _workers } = self;
        let grpc = bind(&options.listen).await?;
        let http = bind_if_given(&options.http_listen, "HTTP").await?;
        let metrics = bind_if_given(&options.metrics_listen, "metrics").await?;
        let is_http_exposed = http.as_ref().is_some_and(is_exposed);
        let is_guarded = tokens.is_some() || options.access.tls_client_ca.is_some();
        if (is_exposed(&grpc) || is_http_exposed) && !is_guarded {
            tracing::warn!(
                "open beyond loopback with neither --token-file nor --tls-client-ca: \
                 anyone who can connect may change dictionaries"
            );
        }
        let address = grpc.local_addr()?;
        tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "listening");

        let to_warm = Vec::from_iter(options.warm.into_iter().flatten());
        if to_warm.is_empty() {
            state.warmed.cancel();
        }
        let _warming = background(warm(state.clone(), to_warm));
        let _trimming = background(keep_trimming(state.clone()));
        let port = Port::http(
            &state.limits,
            state.in_flight.clone(),
            tls,
            options.max_connection_age,
            options.http_idle_timeout,
        );
        let _metrics = metrics.map(|listener| {
            let (service, never) = (metrics_service(state.clone()), CancellationToken::new());
            background(port.clone().for_metrics().serve(listener, service, never))
        });

        let policy = PagePolicy {
            origins: options.access.cors_origin.into_iter().flatten().collect(),
            wants_loopback_host: !is_http_exposed && tokens.is_none(),
        };
        let standard = standard_services(state.clone());
        let calls = with_admission(state.clone(), standard, tokens);
        let grpc =
            port.clone().for_grpc().serve(grpc, only_grpc(calls.clone()), state.halted.clone());
        let http = http
            .map(|listener| port.serve(listener, web_service(calls, policy), state.halted.clone()));
        let stopping = async {
            stop.await;
            drain(&state, options.shutdown_timeout).await;
        };
        tokio::select! {
            _ = futures::future::join(grpc, futures::future::OptionFuture::from(http)) => Ok(()),
            () = stopping => Ok(()),
        }
    }
}

async fn bind(address: &str) -> Result<TcpListener, StartError> {
    TcpListener::bind(address)
        .await
        .map_err(|cause| StartError::Listen { address: address.into(), cause })
}

async fn bind_if_given(
    address: &Option<String>,
    what: &str,
) -> Result<Option<TcpListener>, StartError> {
    let Some(address) = address else { return Ok(None) };
    let listener = bind(address).await?;
    let address = listener.local_addr()?;
    tracing::info!(%address, "serving {what}");
    Ok(Some(listener))
}

fn is_exposed(listener: &TcpListener) -> bool {
    listener.local_addr().is_ok_and(|address| !address.ip().to_canonical().is_loopback())
}

fn background(task: impl Future<Output = ()> + Send + 'static) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(task))
}

/// Lets calls finish, and then ends those that are left. The ports stay open meanwhile, so that
/// probes hear NOT_SERVING.
async fn drain(state: &ServerState, shutdown_timeout: Duration) {
    tracing::info!(calls = state.calls.used(), "shutting down");
    state.draining.cancel();
    let closing_time = CLOSING_TIME.min(shutdown_timeout / 4);
    let calls_ended = async {
        while state.calls.used() > 0 {
            sleep(Duration::from_millis(10)).await;
        }
    };
    if timeout(shutdown_timeout - 2 * closing_time, calls_ended).await.is_err() {
        tracing::warn!(calls = state.calls.used(), "ending the calls that are left");
    }
    state.halted.cancel();
    // A health watch or an unread stream would keep its connection open for ever.
    sleep(closing_time).await;
}

async fn keep_trimming(state: Arc<ServerState>) {
    loop {
        sleep(TRIM_INTERVAL).await;
        state.trim();
    }
}

/// Builds graphs and indexes before the server says that it is ready. It is never ready while one
/// of the dictionaries cannot be loaded, or a rollout would replace replicas that can serve it.
async fn warm(state: Arc<ServerState>, mut dictionaries: Vec<Reference>) {
    let [mut pause, longest_pause] = WARM_PAUSES;
    loop {
        for dictionary in std::mem::take(&mut dictionaries) {
            if let Err(cause) = warm_one(&state, &dictionary).await {
                tracing::warn!(%dictionary, %cause, "not ready until this dictionary loads");
                dictionaries.push(dictionary);
            }
        }
        if dictionaries.is_empty() {
            return state.warmed.cancel();
        }
        sleep(pause).await;
        pause = longest_pause.min(2 * pause);
    }
}

/// Fails if the dictionary may exist and did not load. One that does not exist is passed over,
/// since a new deployment must be able to start before its first upload.
async fn warm_one(state: &Arc<ServerState>, dictionary: &Reference) -> Result<(), Fault> {
    let call = Call::new(state.clone(), Peer::default(), None, None, false);
    let started = Instant::now();
    let warmed = match call.open(&dictionary.to_string()).await {
        Ok(loaded) => call.bound(async { Ok(loaded.warm(&call.workers).await?) }).await,
        Err(absent @ Fault::Registry(RegistryError::NotFound(_))) => Err(absent),
        Err(cause) => return Err(cause),
    };
    match warmed {
        Ok(()) => tracing::info!(%dictionary, elapsed = ?started.elapsed(), "warmed"),
        Err(cause) => tracing::warn!(%dictionary, %cause, "cannot warm a dictionary"),
    }
    Ok(())
}
