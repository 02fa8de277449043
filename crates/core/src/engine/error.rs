//! Why the engine gives no result.

use crate::work::JobPanicked;

/// Why a call failed as a whole. A query with no ladder is an answer, not an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something in the request is wrong.
    #[error("{field}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// The field at fault, by its name in the gRPC contract.
        field: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Related ends are asked for, and the dictionary relates no words.
    #[error(
        "the dictionary has no related pairs; english:games has some, and a list can be given its own"
    )]
    NoRelatedPairs,
    /// The caller's [`cancel_when`](crate::Engine::cancel_when) said to stop.
    #[error("the call was cancelled")]
    Cancelled,
    /// One query passed a server's limit on time. An [`Engine`](crate::Engine) has no such limit.
    #[error("{query} took more than {limit:?} of a worker's time (--max-query-time)")]
    #[non_exhaustive]
    QueryTooCostly {
        /// Which query, in words.
        query: String,
        /// The limit.
        limit: std::time::Duration,
    },
    /// One of the call's jobs panicked, which is a fault in rungs.
    #[error("a job of this call panicked")]
    Panicked,
}

impl From<JobPanicked> for Error {
    fn from(_: JobPanicked) -> Self {
        Self::Panicked
    }
}

impl Error {
    /// The error for a wrong field.
    pub fn invalid(field: impl Into<String>, cause: impl ToString) -> Self {
        Self::Invalid { field: field.into(), cause: cause.to_string() }
    }
}
