//! Calls a rungs server, or spreads each job over several replicas, and resumes
//! after a failure so that the caller sees each result exactly once. The `rungs`
//! command uses this same client.
//!
//! Its calls take the options of [`Engine`](rungs_core::Engine)'s, and give the same
//! results. Each names a dictionary by its name or id, where `""` means
//! `english:games`, and keeps to the id that first answered. They need a tokio runtime.
//!
//! ```no_run
//! use rungs::client::{Client, ClientOptions};
//! use rungs::{Dictionary, Output};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::connect("127.0.0.1:50051", &ClientOptions::default()).await?;
//! let words = Dictionary::from_words(["hot", "dot", "dog", "lot", "log", "cog"])?;
//! client.register(words, Some("tiny"), false).await?;
//! let answers = client.solve_many("tiny", [("hit", "cog")], &Output::Count.into()).await?;
//! assert_eq!(answers[0].ladder_count, 2);
//! # Ok(())
//! # }
//! ```

mod connect;
mod error;
mod link;
mod placement;
mod repeat;
mod replica;
mod replicas;
mod resume;
mod rpc;
mod silence;
mod spread;
mod uploads;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use error::ClientError;
pub use rpc::{DictionaryInfo, Naming, Stored};
use rungs_core::setters;
use tonic::metadata::AsciiMetadataValue;
#[cfg(feature = "files")]
pub(crate) use {connect::CERTIFICATE_ADVICE, rpc::Remote};

use self::link::CallSettings;
use self::replicas::{Replicas, system_lookup};
use self::uploads::Uploads;

/// How a [`Client`] connects and retries. The default has no token, and retries for a minute.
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

/// The connections to a rungs server, or to several replicas. Clones share them.
#[derive(Clone)]
pub struct Client {
    replicas: Arc<Replicas>,
    uploads: Arc<Uploads>,
    settings: CallSettings,
    retry_for: Duration,
    on_outage: fn(&str),
}

impl Client {
    /// Connects to `http://…`, `https://…` or a bare `HOST:PORT`. A bare host means
    /// port 50051, and any TLS option makes a bare address `https`.
    ///
    /// Several addresses between commas, or a name that has several, are replicas.
    /// They share each job of solving, generating, counting, rating or checking,
    /// which gives the results that one would, and take over from any that fails.
    ///
    /// Fails within five seconds if none speaks gRPC. Later failures reconnect.
    pub async fn connect(server: &str, options: &ClientOptions) -> Result<Self, ClientError> {
        let token = options.token.as_deref().map(authorization).transpose()?;
        let replicas = Replicas::connect(server, options, system_lookup).await?;
        let ClientOptions { gzip, retry_for, on_outage, .. } = *options;
        let settings = CallSettings { token, gzip, deadline: None };
        Ok(Self {
            replicas: replicas.into(),
            uploads: Arc::default(),
            settings,
            retry_for,
            on_outage,
        })
    }

    /// The same client, whose calls end with [`ClientError::Timeout`] at this
    /// time, retries included. The server is told, so that it stops working too.
    #[must_use]
    pub fn with_deadline(mut self, deadline: Instant) -> Self {
        self.settings.deadline = Some(deadline);
        self
    }

    /// A server that has gone silent cannot keep the deadline, so it is kept here too.
    async fn by_deadline<T, E: From<ClientError>>(
        &self,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        match self.settings.deadline {
            Some(at) => {
                tokio::time::timeout_at(at.into(), call).await.map_err(|_| ClientError::Timeout)?
            }
            None => call.await,
        }
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Client").field(&self.replicas.label).finish()
    }
}

/// No message repeats the token.
fn authorization(token: &str) -> Result<AsciiMetadataValue, ClientError> {
    let token = token.trim();
    let is_one_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    let header = format!("Bearer {token}").parse().ok().filter(|_| is_one_token);
    let mut header: AsciiMetadataValue = header.ok_or(ClientError::Token)?;
    header.set_sensitive(true);
    Ok(header)
}
