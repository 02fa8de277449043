//! The gRPC service.
//!
//! Every call passes the [`gate`], then its handler. Handlers run on the I/O
//! runtime, and [`fanout`] their work to a second runtime that only solves.

mod auth;
mod batch;
mod check;
mod connection;
mod convert;
mod delivery;
mod dictionaries;
mod distances;
mod embedded;
mod fanout;
mod fault;
mod gate;
mod generate;
mod limits;
mod metrics;
mod node;
mod record;
mod respond;
mod routes;
mod server;
mod solve;
mod upload;
mod wire;

use std::path::PathBuf;

pub use auth::Tokens;
pub use embedded::Embedded;
pub use limits::{DEFAULT_INDEX_MEMORY, Limits};
pub use server::{Server, Settings, TlsFiles};

/// The server's stubs. They share the client's messages, but for those in [`wire`].
#[allow(clippy::all)]
mod stubs {
    include!(concat!(env!("OUT_DIR"), "/service/rungs.v1.rs"));
}

/// Why the service could not start, or stopped by itself.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    OpenStore(#[from] crate::registry::StoreError),
    #[error(transparent)]
    Store(#[from] crate::registry::RegistryError),
    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: String, cause: std::io::Error },
    #[error("cannot use the TLS certificate, key or client CA: {0}")]
    Tls(String),
    #[error("the server failed: {0}")]
    Transport(#[from] tonic::transport::Error),
    #[error(transparent)]
    System(#[from] std::io::Error),
}
