//! The server's limits, as flags.

use std::num::NonZeroUsize;
use std::time::Duration;

use bytesize::ByteSize;
use rungs::service::Limits;

use super::values::default_index_memory;

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Threads that solve [default: one for each core]
    #[arg(long, env = "RUNGS_WORKERS", value_name = "N")]
    workers: Option<NonZeroUsize>,
    /// Memory for distance indexes; 0 leaves only the search
    #[arg(long, env = "RUNGS_INDEX_MEMORY", value_name = "SIZE", default_value_t = default_index_memory())]
    index_memory: ByteSize,
    /// Memory for loaded dictionaries and their graphs
    #[arg(long, env = "RUNGS_DICTIONARY_MEMORY", value_name = "SIZE", default_value = "2GiB")]
    dictionary_memory: ByteSize,
    /// Calls in progress
    #[arg(long, env = "RUNGS_MAX_CALLS", value_name = "N", default_value = "512")]
    max_calls: NonZeroUsize,
    /// Requests and answers held in memory; streams slow down from half of it
    #[arg(long, env = "RUNGS_MAX_BYTES_IN_FLIGHT", value_name = "SIZE", default_value = "256MiB")]
    max_bytes_in_flight: ByteSize,
    /// Words in one upload
    #[arg(long, env = "RUNGS_MAX_UPLOAD_WORDS", value_name = "N", default_value = "10000000")]
    max_upload_words: usize,
    /// Bytes in one upload
    #[arg(long, env = "RUNGS_MAX_UPLOAD_BYTES", value_name = "SIZE", default_value = "256MiB")]
    max_upload_bytes: ByteSize,
    /// Uploads of more than 4 MiB in progress
    #[arg(long, env = "RUNGS_MAX_LARGE_UPLOADS", value_name = "N", default_value = "2")]
    max_large_uploads: u16,
    /// How long a caller may neither send nor read before its call is ended
    #[arg(long, env = "RUNGS_STALL_TIMEOUT", value_name = "DURATION", default_value = "5m", value_parser = humantime::parse_duration)]
    stall_timeout: Duration,
    /// Time on the workers after which a single query ends its call; 0s is no limit
    #[arg(long, env = "RUNGS_MAX_QUERY_TIME", value_name = "DURATION", default_value = "1m", value_parser = humantime::parse_duration)]
    max_query_time: Duration,
}

impl From<LimitArgs> for Limits {
    fn from(args: LimitArgs) -> Self {
        Self {
            workers: args.workers,
            index_memory: args.index_memory,
            dictionary_memory: args.dictionary_memory,
            max_calls: args.max_calls,
            max_bytes_in_flight: args.max_bytes_in_flight,
            max_upload_words: args.max_upload_words,
            max_upload_bytes: args.max_upload_bytes,
            max_large_uploads: args.max_large_uploads,
            stall_timeout: args.stall_timeout,
            max_query_time: args.max_query_time,
        }
    }
}
