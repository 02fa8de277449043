//! Why a call failed for good, and which failures are worth another try.

use std::error::Error;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::proto::UnknownValue;

/// Why a call failed, after any retries that could have helped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The address or a TLS file cannot be used.
    #[error("{0}")]
    Setup(String),
    /// The token is empty, or could not travel in a header.
    #[error("a token must be printable ASCII with no spaces")]
    Token,
    /// A TLS file cannot be read.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The request is wrong, and was not sent.
    #[error(transparent)]
    Invalid(#[from] rungs_core::Error),
    /// Nothing at any of the addresses answered the first greeting.
    #[error("cannot reach {address}: {cause}")]
    #[non_exhaustive]
    Unreachable {
        /// The server.
        address: String,
        /// What happened.
        cause: String,
    },
    /// Nothing new arrived for as long as `retry_for` allows.
    #[error("gave up on {address} after {} without progress: {cause}", humantime::format_duration(*waited))]
    #[non_exhaustive]
    GaveUp {
        /// The server.
        address: String,
        /// The value of `retry_for`.
        waited: Duration,
        /// Why the last try failed.
        cause: String,
    },
    /// The deadline has passed.
    #[error("the deadline has passed")]
    Timeout,
    /// The server gave an error that no retry would mend.
    #[error("{message} ({reason})")]
    #[non_exhaustive]
    Refused {
        /// The number of its gRPC status code.
        code: i32,
        /// Its stable reason, such as `DICTIONARY_NOT_FOUND`.
        reason: String,
        /// What it said.
        message: String,
    },
    /// The options' lists of words do not fit in a request.
    #[error(
        "the banned, chosen, excluded and kept words take {bytes} bytes, but a request has room for {limit}"
    )]
    #[non_exhaustive]
    TooLarge {
        /// Their size.
        bytes: usize,
        /// The most that fits.
        limit: usize,
    },
    /// The server's reply makes no sense.
    #[error("the server broke the contract: {0}")]
    Contract(String),
}

impl ClientError {
    /// Whether the fault lies in what the caller asked for, and not in the server or the way to it.
    pub fn is_callers_fault(&self) -> bool {
        use Code::{AlreadyExists, FailedPrecondition, InvalidArgument, NotFound, OutOfRange};
        match self {
            Self::Setup(_)
            | Self::Token
            | Self::File { .. }
            | Self::Invalid(_)
            | Self::TooLarge { .. } => true,
            Self::Refused { code, .. } => matches!(
                Code::from(*code),
                InvalidArgument | NotFound | AlreadyExists | FailedPrecondition | OutOfRange
            ),
            Self::Unreachable { .. } | Self::GaveUp { .. } | Self::Timeout | Self::Contract(_) => {
                false
            }
        }
    }

    pub(crate) fn refused(status: &Status) -> Self {
        let reason = status.get_details_error_info().map(|info| info.reason);
        let reason = reason.unwrap_or_else(|| format!("{:?}", status.code()));
        Self::Refused { code: status.code().into(), reason, message: status.message().into() }
    }

    pub(super) fn has_reason(&self, wanted: &str) -> bool {
        matches!(self, Self::Refused { reason, .. } if reason == wanted)
    }

    pub(super) fn contract(what: &str) -> Self {
        Self::Contract(what.into())
    }

    pub(super) fn unknown(UnknownValue { field, value }: UnknownValue) -> Self {
        Self::Contract(format!("it sent the {field} {value}, which this release does not know"))
    }
}

/// The innermost cause. Those around it only say "transport error".
pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    root.downcast_ref::<Status>().map_or_else(|| root.to_string(), |s| s.message().to_owned())
}

/// Whether the connection failed, as opposed to the server answering with an
/// error. tonic gives that almost any code, but then keeps its cause, except
/// where the body merely stops.
pub(super) fn is_broken(status: &Status) -> bool {
    status.source().is_some()
        || status.code() == Code::Internal && status.message().starts_with("Unexpected EOF")
        || status.code() == Code::Unknown && status.message().contains("missing grpc-status")
}

/// For a stream that ends well but too soon, as one that a proxy cuts may.
pub fn ended_early() -> Status {
    Status::unavailable("the stream ended before its last message")
}

/// Whether the server could not take the call, or was lost during it.
pub fn is_outage(status: &Status) -> bool {
    match status.code() {
        _ if is_broken(status) => true,
        Code::Unavailable => true,
        // rungs gives every error a reason, so these are a proxy's words for a lost replica.
        Code::Internal | Code::Cancelled | Code::Unknown => {
            status.get_details_error_info().is_none()
        }
        _ => false,
    }
}

/// The least pause before a retry, or `None` if a retry cannot help.
pub fn least_pause(status: &Status) -> Option<Duration> {
    let asked = status.get_details_retry_info().map(|info| info.retry_delay.unwrap_or_default());
    if is_outage(status) {
        Some(asked.unwrap_or_default())
    } else {
        asked.filter(|_| status.code() == Code::ResourceExhausted)
    }
}
