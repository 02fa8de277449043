//! What all the calls of one replica share.

mod call;
mod connection;
mod endpoint;
mod executor;
mod fault;
pub mod limits;
mod metrics;
mod start_error;
mod state;
mod tiers;

pub use call::Call;
pub use connection::{Connection, Peer, Place};
pub use endpoint::metrics_endpoint;
pub use executor::WorkerRuntime;
pub use fault::Fault;
pub use limits::Limits;
pub use metrics::OutcomeCounts;
pub use start_error::StartError;
pub use state::{ServerState, reference};
