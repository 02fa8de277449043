//! `rungs serve`.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use rungs::registry::{Reference, Store};
use rungs::service::{
    IDLE_THREAD_LIFE, Limits, Listeners, Origin, Server, Settings, StartError, Tls, TlsFiles,
    Tokens,
};
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::args::LimitArgs;

pub(super) const DEFAULT_STORE: &str = "rungs-store";

/// Beside its connections, a server has spare ones, and the store's files or sockets.
const OTHER_FILES: u64 = 1024;

const EXAMPLES: &str = "\
Examples:
  rungs serve
  rungs serve --http-listen 127.0.0.1:8080 --cors-origin http://localhost:8000
  rungs serve --store s3://puzzles/rungs --metrics-listen 127.0.0.1:9090 --warm english:games
  rungs serve --listen 0.0.0.0:50051 --token-file tokens --tls-cert cert.pem --tls-key key.pem";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ServeArgs {
    /// Where to serve gRPC
    #[arg(long, env = "RUNGS_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:50051")]
    listen: String,
    /// Where to serve the same calls as JSON over HTTP, and as gRPC-Web
    #[arg(long, env = "RUNGS_HTTP_LISTEN", value_name = "ADDRESS")]
    http_listen: Option<String>,
    /// Where dictionaries are kept: a folder, or s3://BUCKET/PREFIX
    #[arg(long, env = "RUNGS_STORE", value_name = "LOCATION", default_value = DEFAULT_STORE)]
    store: String,
    /// Builds these dictionaries' graphs and indexes before health turns SERVING
    #[arg(long, env = "RUNGS_WARM", value_name = "NAME,...", value_delimiter = ',', value_parser = unless_empty(Reference::parse))]
    warm: Vec<Option<Reference>>,
    /// Where to serve /metrics and /healthz, over plain HTTP
    #[arg(long, env = "RUNGS_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<String>,
    /// The form of the log on standard error; RUST_LOG sets its level
    #[arg(long, env = "RUNGS_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// The time from SIGTERM to exit, at most
    #[arg(long, env = "RUNGS_SHUTDOWN_TIMEOUT", value_name = "DURATION", default_value = "25s", value_parser = humantime::parse_duration)]
    shutdown_timeout: Duration,
    /// Asks callers to reconnect this often, which spreads them over new replicas
    #[arg(long, env = "RUNGS_MAX_CONNECTION_AGE", value_name = "DURATION", value_parser = humantime::parse_duration)]
    max_connection_age: Option<Duration>,
    /// Open connections; past it, only probes are answered
    #[arg(
        long,
        env = "RUNGS_MAX_CONNECTIONS",
        value_name = "N",
        default_value = "1024",
        help_heading = "Limits"
    )]
    max_connections: NonZeroUsize,
    /// Bearer tokens, one a line, each followed by "read" or "write"
    #[arg(long, env = "RUNGS_TOKEN_FILE", value_name = "FILE", help_heading = "Access")]
    token_file: Option<PathBuf>,
    /// Lets pages from these origins call --http-listen, such as `https://example.com`
    #[arg(
        long,
        env = "RUNGS_CORS_ORIGIN",
        value_name = "URL,...",
        value_delimiter = ',',
        value_parser = unless_empty(Origin::from_str),
        requires = "http_listen",
        help_heading = "Access"
    )]
    cors_origin: Vec<Option<Origin>>,
    /// The server's certificate chain, in PEM
    #[arg(
        long,
        env = "RUNGS_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key",
        help_heading = "Access"
    )]
    tls_cert: Option<PathBuf>,
    /// The server's private key, in PEM
    #[arg(
        long,
        env = "RUNGS_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert",
        help_heading = "Access"
    )]
    tls_key: Option<PathBuf>,
    /// Requires client certificates signed by this authority, in PEM
    #[arg(
        long,
        env = "RUNGS_TLS_CLIENT_CA",
        value_name = "FILE",
        requires = "tls_cert",
        help_heading = "Access"
    )]
    tls_client_ca: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

/// Parses an entry of a list, so that an empty variable means a list of none.
fn unless_empty<T, E>(
    parse: fn(&str) -> Result<T, E>,
) -> impl Fn(&str) -> Result<Option<T>, E> + Clone {
    move |entry| Some(entry.trim()).filter(|entry| !entry.is_empty()).map(parse).transpose()
}

pub fn run(args: ServeArgs) -> Result<(), StartError> {
    start_logs(args.log_format);
    allow_open_files(args.max_connections);
    let is_guarded = args.token_file.is_some() || args.tls_client_ca.is_some();
    let limits = Limits::from(args.limits);
    #[cfg(target_os = "linux")]
    limit_huge_pages(limits.worker_count());
    // Solving has threads of its own; these only move bytes.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(limits.worker_count().div_ceil(2))
        .thread_name("rungs-io")
        .thread_keep_alive(IDLE_THREAD_LIFE)
        .enable_all()
        .build()?;
    let client_ca = args.tls_client_ca;
    let tokens = args.token_file.as_deref().map(Tokens::read).transpose()?;
    let tls = args.tls_cert.zip(args.tls_key).map(|(cert, key)| TlsFiles { cert, key, client_ca });
    let tls = tls.map(Tls::read).transpose()?;
    let server = Server::new(Settings {
        store: Store::open_or_create(&args.store)?,
        limits,
        tokens,
        tls,
        max_connections: args.max_connections,
        max_connection_age: args.max_connection_age,
        shutdown_timeout: args.shutdown_timeout,
        warm: args.warm.into_iter().flatten().collect(),
        cors_origins: args.cors_origin.into_iter().flatten().collect(),
    })?;
    let served = runtime.block_on(async {
        let stop = stop_signal()?;
        let mut listeners =
            Listeners { grpc: bind(&args.listen).await?, http: None, metrics: None };
        let address = listeners.grpc.local_addr()?;
        let mut is_exposed = !address.ip().to_canonical().is_loopback();
        if let Some(address) = &args.http_listen {
            let address = listeners.http.insert(bind(address).await?).local_addr()?;
            is_exposed |= !address.ip().to_canonical().is_loopback();
            tracing::info!(%address, "serving HTTP");
        }
        if let Some(address) = &args.metrics_listen {
            let address = listeners.metrics.insert(bind(address).await?).local_addr()?;
            tracing::info!(%address, "serving metrics");
        }
        if is_exposed && !is_guarded {
            tracing::warn!(
                "open beyond loopback with neither --token-file nor --tls-client-ca: \
                 anyone who can connect may change dictionaries"
            );
        }
        tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "listening");
        server.serve(listeners, stop).await
    });
    // A plain drop would wait for builds that nobody needs any more.
    runtime.shutdown_background();
    served
}

/// The allocator keeps a page of each size for each thread, and huge pages make all of them
/// resident: about 7 MiB for a busy worker. Many workers would pass the server's memory bound.
#[cfg(target_os = "linux")]
fn limit_huge_pages(workers: usize) {
    const MOST_WORKERS_WITH_HUGE_PAGES: usize = 16;
    if workers > MOST_WORKERS_WITH_HUGE_PAGES
        && let Err(error) = rustix::thread::disable_transparent_huge_pages(true)
    {
        tracing::warn!(%error, "cannot turn off huge pages, so memory may pass its bound");
    }
}

/// The usual soft limit, 1,024, would run out before the default `--max-connections`.
fn allow_open_files(connections: NonZeroUsize) {
    let needed = (connections.get() as u64).saturating_add(OTHER_FILES);
    match rlimit::increase_nofile_limit(u64::MAX) {
        Ok(allowed) if allowed >= needed => {}
        Ok(allowed) => tracing::warn!(
            allowed,
            needed,
            "the limit of open files is too low for --max-connections"
        ),
        Err(error) => tracing::warn!(%error, "cannot raise the limit of open files"),
    }
}

fn start_logs(format: LogFormat) {
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    // Reporting a closed log to that same log would panic.
    let logs = logs.with_target(false).log_internal_errors(false);
    match format {
        LogFormat::Text => logs.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => logs.json().flatten_event(true).with_span_list(false).init(),
    }
}

async fn bind(address: &str) -> Result<TcpListener, StartError> {
    TcpListener::bind(address)
        .await
        .map_err(|cause| StartError::Listen { address: address.into(), cause })
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
