//! Why a call fails, with the one mapping of that to a status, and why a server does not start.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use http::HeaderMap;
use rungs_core::engine;
use rungs_core::work::JobPanicked;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::limits::SILENCE;
use crate::registry::{Name, RegistryError};

const DOMAIN: &str = "rungs";
pub const CALLER_STALLED: &str = "CALLER_STALLED";
const RETRY_DELAY: Duration = Duration::from_millis(250);

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{field}: {cause}")]
    Invalid { field: String, cause: String },
    #[error(transparent)]
    Registry(#[from] RegistryError),
    #[error("the server is at its limit of calls in progress (--max-calls)")]
    TooManyCalls,
    #[error("the server is at its limit of connections (--max-connections)")]
    TooManyConnections,
    #[error("the server is at its limit of bytes in flight (--max-bytes-in-flight)")]
    TooManyBytes,
    #[error("the server is at its limit of large uploads (--max-large-uploads)")]
    TooManyUploads,
    #[error(
        "this call gave way to another caller, since its own had more than a fair share ({flag})"
    )]
    GaveWay { flag: &'static str },
    #[error("{0}")]
    QueryTooCostly(String),
    #[error(
        "the call had {0:?} on the workers with nothing to send (--max-query-time); narrow the request, or count in more parts"
    )]
    CallTooCostly(Duration),
    #[error("the call needs at least {bytes} bytes of memory (--max-bytes-in-flight)")]
    QueryTooLarge { bytes: usize },
    #[error("the upload passes the limit of {limit} {unit} (--max-upload-{unit})")]
    UploadTooLarge { limit: usize, unit: &'static str },
    #[error("the answers pass 4 MiB; use Solve, fewer queries or a lower max_ladders")]
    AnswersTooLarge,
    #[error("{}", engine::Error::NoRelatedPairs)]
    NoRelatedPairs,
    #[error("the ratings pass 4 MiB; send fewer queries")]
    RatingsTooLarge,
    #[error("one ladder passes 4 MiB, the most that a message can hold")]
    LadderTooLarge,
    #[error("the deadline has passed")]
    DeadlineExceeded,
    #[error("the caller neither sent nor read for too long (--stall-timeout)")]
    Stalled,
    #[error("the request broke off, and nothing more came for {} s", SILENCE.as_secs())]
    Silent,
    #[error("the server is shutting down")]
    ShuttingDown,
    #[error("a valid bearer token is required in the authorization header")]
    Unauthenticated,
    #[error("this token may not change dictionaries")]
    ReadOnly,
    #[error("a play token may call only Check, SolveOnce and LookUpWords")]
    PlayOnly,
    #[error("{field}: a play token {rule}")]
    PlayLimit { field: &'static str, rule: String },
    #[error("the call had {0:?} on the workers, the most that a play token may have")]
    PlayTooCostly(Duration),
    #[error("this token is for names that start with {prefix}, and {name} does not")]
    OutsidePrefix { name: Name, prefix: Name },
    #[error("a token with a prefix may not retire an id, since teams share ids; delete its name")]
    SharedId,
    #[error("the request passes {limit} bytes, the most that one may have")]
    RequestTooLarge { limit: usize },
    #[error("there is no such method; a path is like /rungs.v1.PuzzleService/Check")]
    NoSuchMethod,
    #[error("every method takes a POST")]
    NotPost,
    /// Has the other content types of Connect that suit the method.
    #[error(
        "this method's content-type must be application/json, {0}, or that of gRPC-Web; gRPC has its own port"
    )]
    WrongContentType(&'static str),
    #[error("the {0} must be gzip or identity")]
    UnknownEncoding(&'static str),
    #[error("the request is malformed: {0}")]
    Malformed(String),
    #[error(
        "over HTTP/1.0 a stream or a binary response that is cut looks complete, so use HTTP/1.1; in nginx, set proxy_http_version 1.1"
    )]
    OldHttp,
    #[error("pages from {0} may not call this server (--cors-origin)")]
    ForeignOrigin(String),
    #[error(
        "the host {0} is not loopback; to be called by that name, the server needs --token-file"
    )]
    ForeignHost(String),
    #[error("a task of this call failed; the server's log has the cause")]
    TaskFailed,
    /// An error from tonic or hyper, for a request that broke off or that they cannot read.
    #[error("{}", .0.message())]
    Transport(#[from] Status),
}

impl Fault {
    pub fn invalid(field: impl Into<String>, cause: impl ToString) -> Self {
        Self::Invalid { field: field.into(), cause: cause.to_string() }
    }

    /// The code, the stable reason, and whether the same call may succeed later.
    fn classify(&self) -> (Code, &'static str, bool) {
        use Code::*;
        match self {
            Self::Invalid { .. } => (InvalidArgument, "INVALID_FIELD", false),
            Self::Registry(error) => {
                let (code, reason) = error.code_and_reason();
                (
                    code,
                    reason,
                    code == Unavailable || matches!(error, RegistryError::MemoryFull { .. }),
                )
            }
            Self::NoRelatedPairs => (FailedPrecondition, "NO_RELATED_PAIRS", false),
            Self::TooManyCalls => (ResourceExhausted, "TOO_MANY_CALLS", true),
            Self::TooManyConnections => (ResourceExhausted, "TOO_MANY_CONNECTIONS", true),
            Self::TooManyBytes => (ResourceExhausted, "TOO_MANY_BYTES", true),
            Self::TooManyUploads => (ResourceExhausted, "TOO_MANY_UPLOADS", true),
            Self::GaveWay { .. } => (ResourceExhausted, "OVER_FAIR_SHARE", true),
            Self::QueryTooCostly(_)
            | Self::CallTooCostly(_)
            | Self::PlayTooCostly(_)
            | Self::QueryTooLarge { .. } => (ResourceExhausted, "QUERY_TOO_COSTLY", false),
            Self::UploadTooLarge { .. } => (ResourceExhausted, "UPLOAD_TOO_LARGE", false),
            Self::AnswersTooLarge | Self::RatingsTooLarge | Self::LadderTooLarge => {
                (ResourceExhausted, "RESPONSE_TOO_LARGE", false)
            }
            Self::DeadlineExceeded => (DeadlineExceeded, "DEADLINE_EXCEEDED", false),
            Self::Stalled | Self::Silent => (Unavailable, CALLER_STALLED, true),
            Self::ShuttingDown => (Unavailable, "SHUTTING_DOWN", true),
            Self::Unauthenticated => (Unauthenticated, "TOKEN_REQUIRED", false),
            Self::ReadOnly => (PermissionDenied, "TOKEN_READ_ONLY", false),
            Self::PlayOnly => (PermissionDenied, "TOKEN_PLAY_ONLY", false),
            Self::PlayLimit { .. } => (PermissionDenied, "TOKEN_PLAY_LIMIT", false),
            Self::OutsidePrefix { .. } | Self::SharedId => {
                (PermissionDenied, "TOKEN_PREFIX", false)
            }
            Self::RequestTooLarge { .. } => (OutOfRange, "REQUEST_TOO_LARGE", false),
            Self::NoSuchMethod
            | Self::NotPost
            | Self::WrongContentType(_)
            | Self::UnknownEncoding(_) => (Unimplemented, "UNSUPPORTED", false),
            Self::Malformed(_) => (InvalidArgument, "MALFORMED_REQUEST", false),
            Self::OldHttp => (FailedPrecondition, "HTTP_VERSION_TOO_OLD", false),
            Self::ForeignOrigin(_) => (PermissionDenied, "ORIGIN_NOT_ALLOWED", false),
            Self::ForeignHost(_) => (PermissionDenied, "HOST_NOT_ALLOWED", false),
            Self::TaskFailed => (Internal, "INTERNAL", false),
            Self::Transport(status) => match status.code() {
                // tonic gives RESOURCE_EXHAUSTED to a message that grows too large in gunzip.
                OutOfRange | ResourceExhausted => (OutOfRange, "REQUEST_TOO_LARGE", false),
                Unimplemented => (Unimplemented, "UNSUPPORTED", false),
                NotFound => (NotFound, "NOT_FOUND", false),
                Cancelled => (Cancelled, "MALFORMED_REQUEST", false),
                // tonic says INTERNAL or UNKNOWN, which would count as the server's own fault.
                _ => (InvalidArgument, "MALFORMED_REQUEST", false),
            },
        }
    }
}

impl From<engine::Error> for Fault {
    fn from(error: engine::Error) -> Self {
        match error {
            engine::Error::Invalid { field, cause, .. } => Self::Invalid { field, cause },
            // The server cancels a call by dropping it, so this comes only from workers that have stopped.
            engine::Error::Cancelled => Self::ShuttingDown,
            engine::Error::QueryTooCostly { .. } => Self::QueryTooCostly(error.to_string()),
            engine::Error::NoRelatedPairs => Self::NoRelatedPairs,
            _ => Self::TaskFailed,
        }
    }
}

impl From<JobPanicked> for Fault {
    fn from(_: JobPanicked) -> Self {
        Self::TaskFailed
    }
}

impl From<Fault> for Status {
    fn from(fault: Fault) -> Self {
        // Our own faults in a request's body come back from tonic as finished statuses.
        if let Fault::Transport(status) = &fault
            && !status.details().is_empty()
        {
            return status.clone();
        }
        let (code, reason, may_retry) = fault.classify();
        let mut details = ErrorDetails::with_error_info(reason, DOMAIN, HashMap::new());
        if may_retry {
            details.set_retry_info(Some(RETRY_DELAY));
        }
        if let Fault::Invalid { field, cause } = &fault {
            details.add_bad_request_violation(field, cause);
        }
        Status::with_error_details(code, fault.to_string(), details)
    }
}

/// The trailers that end a stream.
impl From<Fault> for HeaderMap {
    fn from(fault: Fault) -> Self {
        let mut trailers = Self::new();
        Status::from(fault).add_header(&mut trailers).expect("a status is escaped for its headers");
        trailers
    }
}

/// Why the service could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Store(#[from] RegistryError),
    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: String, cause: std::io::Error },
    #[error("cannot use the TLS certificate, key or client CA: {0}")]
    Tls(String),
    #[error(transparent)]
    System(#[from] std::io::Error),
}
