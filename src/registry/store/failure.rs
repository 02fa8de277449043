//! What went wrong in a store, and whether waiting can mend it.

use std::error::Error;
use std::io;
use std::time::Duration;

use http::StatusCode;

use crate::registry::RegistryError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Down,
    /// An outage once the store is open, and a mistake before that.
    Missing,
    Refused,
    Full,
}

#[derive(Debug)]
pub struct Failure {
    pub kind: Kind,
    /// For callers, so it names no path or endpoint.
    pub summary: String,
    /// For the operator alone.
    pub detail: Option<String>,
}

impl Failure {
    pub fn new(kind: Kind, summary: impl Into<String>) -> Self {
        Self { kind, summary: summary.into(), detail: None }
    }

    pub fn silence(waited: Duration) -> Self {
        Self::new(Kind::Down, format!("no answer in {} s", waited.as_secs()))
    }
}

impl From<Failure> for RegistryError {
    fn from(Failure { kind, summary, detail }: Failure) -> Self {
        tracing::warn!(error = summary, detail, "the store failed");
        match kind {
            Kind::Down | Kind::Missing => Self::StoreDown(summary),
            Kind::Refused => Self::StoreRefused(summary),
            Kind::Full => Self::StoreFull(summary),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        let kind = match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Kind::Full,
            PermissionDenied | ReadOnlyFilesystem | Unsupported => Kind::Refused,
            NotADirectory | IsADirectory => Kind::Refused,
            _ => Kind::Down,
        };
        Self::new(kind, error.to_string())
    }
}

impl From<object_store::Error> for Failure {
    fn from(error: object_store::Error) -> Self {
        let causes = || std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
        let (kind, summary) = match (Reply::within(&error), &error) {
            (Some(reply), _) => reply.meaning(),
            (_, object_store::Error::NotImplemented { .. }) => {
                (Kind::Refused, "AWS_CONDITIONAL_PUT turns off writes that rungs needs".into())
            }
            _ if error.to_string().contains("redirect without LOCATION") => {
                (Kind::Refused, "the bucket is in another region than AWS_REGION".into())
            }
            _ => match causes().find_map(|cause| cause.downcast_ref::<io::Error>()) {
                Some(cause) => (Kind::Down, format!("the connection failed: {}", cause.kind())),
                None => (Kind::Down, "it gave no usable answer".into()),
            },
        };
        // The outer errors stop at "error sending request".
        let (outer, root) = (error.to_string(), causes().last().map(ToString::to_string));
        let detail = match root.filter(|root| !outer.contains(root)) {
            Some(root) => format!("{outer}: {root}"),
            None => outer,
        };
        Self { kind, summary, detail: Some(detail) }
    }
}

/// An S3 error response.
pub struct Reply {
    status: StatusCode,
    /// Such as `NoSuchKey`. The reply to a HEAD has none.
    pub code: Option<String>,
}

impl Reply {
    /// object_store keeps the type that holds the status and the body private, so this reads its text.
    pub fn within(error: &object_store::Error) -> Option<Self> {
        let text = error.to_string();
        let (_, reply) = text.split_once("non-2xx status code: ")?;
        let code = reply.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<'));
        let is_plain = |code: &&str| code.len() < 64 && code.chars().all(char::is_alphanumeric);
        let code = code.map(|(code, _)| code).filter(is_plain).map(str::to_owned);
        Some(Self { status: reply.get(..3)?.parse().ok()?, code })
    }

    fn meaning(&self) -> (Kind, String) {
        let code = self.code.as_deref().unwrap_or_default();
        let (kind, meaning) = match (self.status.as_u16(), code) {
            (_, "NoSuchBucket") => (Kind::Missing, "the bucket does not exist"),
            (507, _) => (Kind::Full, "it has no space left"),
            _ if code.ends_with("QuotaExceeded") => (Kind::Full, "its quota is used up"),
            (400, "RequestTimeout" | "IncompleteBody") => (Kind::Down, "a transfer was cut short"),
            (_, "RequestTimeTooSkewed") => (Kind::Refused, "its clock and the server's differ"),
            (401 | 403, _) => (Kind::Refused, "the keys are wrong, or do not allow this"),
            (400, _) => (Kind::Refused, "the region, the keys or another setting does not suit it"),
            (405 | 501, _) => (Kind::Refused, "it lacks an operation that rungs needs"),
            _ => (Kind::Down, "it gave an error"),
        };
        let reply = self.code.as_deref().or(self.status.canonical_reason()).unwrap_or("error");
        (kind, format!("{meaning} ({} {reply})", self.status.as_u16()))
    }
}
