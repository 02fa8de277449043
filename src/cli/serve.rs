//! `rungs serve`: sets up the process, and runs the server in it.

use std::io::IsTerminal;
use std::num::NonZeroUsize;

use rungs::service::{IDLE_THREAD_LIFE, ServeOptions, Server, StartError};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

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
    #[command(flatten)]
    options: ServeOptions,
    /// The form of the log on standard error; RUST_LOG sets its level
    #[arg(long, env = "RUNGS_LOG_FORMAT", value_name = "FORMAT", default_value = "text", help_heading = None)]
    log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn run(ServeArgs { options, log_format }: ServeArgs) -> Result<(), StartError> {
    start_logs(log_format);
    let limits = &options.limits;
    allow_open_files(limits.max_connections);
    #[cfg(target_os = "linux")]
    limit_huge_pages(limits.worker_count());
    // Solving has threads of its own; these only move bytes.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(limits.worker_count().div_ceil(2))
        .thread_name("rungs-io")
        .thread_keep_alive(IDLE_THREAD_LIFE)
        .enable_all()
        .build()?;
    let server = Server::new(options)?;
    let served = runtime.block_on(async { server.serve(stop_signal()?).await });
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
