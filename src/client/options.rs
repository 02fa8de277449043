//! How a client connects and retries.

use std::path::PathBuf;
use std::time::Duration;

use rungs_core::setters;

/// How a [`Client`](super::Client) connects and retries. The default has no token, and retries for a minute.
#[derive(Clone)]
#[non_exhaustive]
pub struct ClientOptions {
    /// A bearer token.
    pub token: Option<String>,
    /// A PEM file of the authority to trust, in place of the system's.
    pub tls_ca: Option<PathBuf>,
    /// The PEM files of a certificate and its key, for mutual TLS.
    pub tls_identity: Option<(PathBuf, PathBuf)>,
    /// Compresses requests and responses.
    pub gzip: bool,
    /// How long to keep trying while nothing new arrives. Zero never retries.
    pub retry_for: Duration,
    /// Told once of each outage, as the retries begin. The default logs a warning with `tracing`.
    pub on_outage: fn(&str),
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self {
            token: None,
            tls_ca: None,
            tls_identity: None,
            gzip: false,
            retry_for: Duration::from_secs(60),
            on_outage: |message| tracing::warn!("{message}"),
        }
    }
}

impl ClientOptions {
    setters! {
        token: impl Into<String> => |token| Some(Into::into(token)),
        tls_ca: impl Into<PathBuf> => |path| Some(Into::into(path)),
        tls_identity: (PathBuf, PathBuf) => Some,
        gzip: bool,
        retry_for: Duration,
        on_outage: fn(&str),
    }
}

/// Leaves out the token.
impl std::fmt::Debug for ClientOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ClientOptions")
            .field("tls_ca", &self.tls_ca)
            .field("tls_identity", &self.tls_identity)
            .field("gzip", &self.gzip)
            .field("retry_for", &self.retry_for)
            .finish_non_exhaustive()
    }
}
