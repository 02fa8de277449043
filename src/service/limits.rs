//! The limits that an operator sets, and those that the contract fixes.

use std::num::NonZeroUsize;
use std::time::Duration;

use bytesize::ByteSize;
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
/// How long an HTTP/1 caller may take over a request's head, or pause within its body.
pub const SILENCE: Duration = Duration::from_secs(25);

/// A larger request is parsed off the I/O threads.
pub const QUICK_TO_PARSE: usize = 512 << 10;
/// What each call may hold beside `--max-bytes-in-flight`, so that a small one never finds it full.
pub const SMALL_CALL_BYTES: usize = 64 << 10;
/// The calls that get those bytes. Any more pay for them.
pub const SMALL_CALLS: usize = 512;
/// Health calls that are free, beside one on each connection. Any more pay as a call does.
pub const FREE_HEALTH_CALLS: usize = 256;
/// Connections that are free. Any more pay for their buffers, as bytes in flight.
pub const FREE_CONNECTIONS: usize = 1024;
pub const CONNECTION_BYTES: usize = 64 << 10;
/// How far a stream can fall behind, each way, before it pays for its transport's buffers.
pub const SMALL_TRANSFER: usize = 16 << 10;
/// What a stalled stream can leave unread in the server.
pub const STREAM_WINDOW: u32 = 1 << 20;
/// What a stream whose caller does not read holds: a job, a few messages, and HTTP/2's buffer.
pub const UNREAD_BYTES: usize = 1 << 20;
/// How long a call waits for more memory. It holds some meanwhile, which
/// another may be waiting for, so the wait is short.
pub const MEMORY_PATIENCE: Duration = Duration::from_secs(2);
/// The memory that a call may have while it is alone, however low `--max-bytes-in-flight` is:
/// enough to search a graph of eight million words.
pub const LONE_CALL_BYTES: usize = 128 << 20;
/// How far the bytes in flight may pass their limit while calls that give way are ending.
pub const HANDOVER_BYTES: usize = 16 << 20;
/// How long a call waits for those to end, if it needs more than that.
pub const HANDOVER_PATIENCE: Duration = Duration::from_secs(5);
pub const MEMORY_PAUSE: Duration = Duration::from_millis(20);
/// What the allocator keeps for a thread comes back only when the thread ends.
pub const IDLE_THREAD_LIFE: Duration = Duration::from_millis(500);

/// `docs/operators/limits.md` says what happens past each.
#[derive(Clone, Debug)]
pub struct Limits {
    pub workers: Option<NonZeroUsize>,
    pub index_memory: ByteSize,
    pub dictionary_memory: ByteSize,
    pub max_calls: NonZeroUsize,
    pub max_bytes_in_flight: ByteSize,
    pub max_upload_words: usize,
    pub max_upload_bytes: ByteSize,
    pub max_large_uploads: u16,
    pub stall_timeout: Duration,
    /// Zero is no limit.
    pub max_query_time: Duration,
}

impl Limits {
    /// How long a response may go unread. The first stall ends its call's work, and the second its connection.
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
