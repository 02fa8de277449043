//! The limits that an operator sets, and those that are fixed.

use std::num::NonZeroUsize;
use std::time::Duration;

use bytesize::ByteSize;
use rungs_core::index::DEFAULT_INDEX_MEMORY;
use rungs_core::work::RESULT_BYTES;

pub const MOST_QUERIES: usize = 100_000;
pub const MOST_ATTEMPTS: usize = 10_000;
pub const MOST_BATCH_ID_BYTES: usize = 256;
/// What gRPC clients accept by default.
pub const LARGEST_MESSAGE: usize = 4 << 20;
/// Streamed responses are cut at about this size.
pub const MESSAGE_BYTES: usize = RESULT_BYTES;

/// Health calls need no token and do not count towards `--max-calls`, so a request has room for
/// little more than the name of a service.
pub const LARGEST_HEALTH_REQUEST: usize = 1 << 10;
/// How long an HTTP/1 caller may pause within a request's body, unless that is a Connect stream.
pub const SILENCE: Duration = Duration::from_secs(25);

/// A larger request is parsed off the I/O threads.
pub const QUICK_TO_PARSE: usize = 512 << 10;
/// What each call may hold beside `--max-bytes-in-flight`, so that small calls always fit.
pub const SMALL_CALL_BYTES: usize = 64 << 10;
/// The calls that get `SMALL_CALL_BYTES` free. Further calls count them as bytes in flight.
pub const SMALL_CALLS: usize = 512;
/// Health calls that count as no bytes in flight, beside one on each connection.
pub const FREE_HEALTH_CALLS: usize = 256;
/// Connections that count as no bytes in flight. Each further one counts as `CONNECTION_BYTES`.
pub const FREE_CONNECTIONS: usize = 1024;
pub const CONNECTION_BYTES: usize = 64 << 10;
/// How far a stream can fall behind, each way, before HTTP/2's buffers count as in flight.
pub const SMALL_TRANSFER: usize = 16 << 10;
/// HTTP/2's window: the bytes of requests that can lie unread in the server, for one stream.
pub const STREAM_WINDOW: u32 = 1 << 20;
/// What a stream whose caller does not read holds: a job, a few messages, and HTTP/2's buffer.
pub const UNREAD_BYTES: usize = 1 << 20;
/// How long a call waits for more memory. It holds some meanwhile, which
/// another call may be waiting for, so the wait is short.
pub const MEMORY_PATIENCE: Duration = Duration::from_secs(2);
/// The memory that a call may have while it is alone, however low `--max-bytes-in-flight` is:
/// enough to search a graph of eight million words.
pub const LONE_CALL_BYTES: usize = 128 << 20;
/// How far the bytes in flight may pass their limit while calls that give way are ending.
pub const HANDOVER_BYTES: usize = 16 << 20;
/// How long a call that needs more than `HANDOVER_BYTES` waits for those calls to end.
pub const HANDOVER_PATIENCE: Duration = Duration::from_secs(5);
/// The time between tries for memory.
pub const MEMORY_PAUSE: Duration = Duration::from_millis(20);
/// What the allocator keeps for a thread comes back only when the thread ends.
pub const IDLE_THREAD_LIFE: Duration = Duration::from_millis(500);

/// `docs/operators/limits.md` says what happens past each limit.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Open connections; past it, only probes are answered
    #[arg(long, env = "RUNGS_MAX_CONNECTIONS", value_name = "N", default_value = "1024")]
    pub max_connections: NonZeroUsize,
    /// Threads that solve [default: one for each core]
    #[arg(long, env = "RUNGS_WORKERS", value_name = "N")]
    pub workers: Option<NonZeroUsize>,
    /// Memory for distance indexes; 0 leaves only the search
    #[arg(long, env = "RUNGS_INDEX_MEMORY", value_name = "SIZE", default_value_t = ByteSize(DEFAULT_INDEX_MEMORY as u64))]
    pub index_memory: ByteSize,
    /// Memory for loaded dictionaries and their graphs
    #[arg(long, env = "RUNGS_DICTIONARY_MEMORY", value_name = "SIZE", default_value = "2GiB")]
    pub dictionary_memory: ByteSize,
    /// Calls in progress
    #[arg(long, env = "RUNGS_MAX_CALLS", value_name = "N", default_value = "512")]
    pub max_calls: NonZeroUsize,
    /// Requests and answers held in memory; streams slow down from half of it
    #[arg(long, env = "RUNGS_MAX_BYTES_IN_FLIGHT", value_name = "SIZE", default_value = "256MiB")]
    pub max_bytes_in_flight: ByteSize,
    /// Words in one upload
    #[arg(long, env = "RUNGS_MAX_UPLOAD_WORDS", value_name = "N", default_value = "10000000")]
    pub max_upload_words: usize,
    /// Bytes in one upload
    #[arg(long, env = "RUNGS_MAX_UPLOAD_BYTES", value_name = "SIZE", default_value = "256MiB")]
    pub max_upload_bytes: ByteSize,
    /// Uploads of more than 4 MiB in progress
    #[arg(long, env = "RUNGS_MAX_LARGE_UPLOADS", value_name = "N", default_value = "2")]
    pub max_large_uploads: u16,
    /// How long a caller may neither send nor read before its call is ended
    #[arg(long, env = "RUNGS_STALL_TIMEOUT", value_name = "DURATION", default_value = "5m", value_parser = humantime::parse_duration)]
    pub stall_timeout: Duration,
    /// Time on the workers after which a single query, or a search for puzzles that has sent nothing, ends its call; 0s is no limit
    #[arg(long, env = "RUNGS_MAX_QUERY_TIME", value_name = "DURATION", default_value = "1m", value_parser = humantime::parse_duration)]
    pub max_query_time: Duration,
}

impl Limits {
    /// How long a response may go unread. One `--stall-timeout` ends the call's work, and a second
    /// closes its connection.
    pub fn unread_patience(&self) -> Duration {
        self.stall_timeout.saturating_mul(2)
    }

    pub fn worker_count(&self) -> usize {
        self.workers
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
    }
}

pub fn bytes(size: ByteSize) -> usize {
    usize::try_from(size.0).unwrap_or(usize::MAX)
}
