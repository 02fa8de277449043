//! The limits that an operator sets, and those that the contract fixes.

use std::num::NonZeroUsize;
use std::time::Duration;

use bytesize::ByteSize;

/// Holds tables for all of `english` many times over, or labels for Polish.
pub const DEFAULT_INDEX_MEMORY: &str = "1GiB";

pub const MOST_QUERIES: usize = 100_000;
pub const MOST_ATTEMPTS: usize = 10_000;
pub const MOST_BATCH_ID_BYTES: usize = 256;
pub const DEFAULT_MAX_LADDERS: u32 = 1000;
/// What gRPC clients accept by default.
pub const LARGEST_MESSAGE: usize = 4 << 20;
/// Streamed responses are cut at about this size: large enough to hide the cost
/// of a message, and small enough that a stalled caller holds little.
pub const MESSAGE_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Threads that solve [default: one for each core]
    #[arg(long, env = "RUNGS_WORKERS", value_name = "N")]
    pub workers: Option<NonZeroUsize>,
    /// Memory for distance indexes; 0 leaves only the search
    #[arg(long, env = "RUNGS_INDEX_MEMORY", value_name = "SIZE", default_value = DEFAULT_INDEX_MEMORY)]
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
}

impl Limits {
    /// For a process whose only caller is itself, and whose reader may be a pager.
    pub(super) fn for_one_caller(index_memory: u64) -> Self {
        Self {
            workers: None,
            index_memory: ByteSize(index_memory),
            dictionary_memory: ByteSize::tib(1),
            max_calls: NonZeroUsize::MAX,
            max_bytes_in_flight: ByteSize::tib(1),
            max_upload_words: usize::MAX,
            max_upload_bytes: ByteSize::tib(1),
            max_large_uploads: u16::MAX,
            stall_timeout: Duration::from_secs(365 * 24 * 3600),
        }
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
