//! The gRPC service. Each folder imports only from those above it.
//!
//! | Folder | Its job |
//! | --- | --- |
//! | `runtime` | What all calls share: limits, workers, metrics, and the mapping of errors to statuses |
//! | `middleware` | What each call passes through: auth, admission, its deadline and its log line |
//! | `wire` | Solve's messages, read and written in place |
//! | `rpc` | The handlers, which validate, convert and delegate to the engine |
//!
//! `server` puts these on a socket, with `listener`, `tls`, `health` and `warming`;
//! `in_process` does without one.

mod health;
mod in_process;
mod listener;
mod middleware;
mod reloading;
mod rpc;
mod runtime;
mod server;
mod tls;
mod warming;
mod wire;

pub use in_process::Embedded;
pub use middleware::Tokens;
pub use runtime::limits::IDLE_THREAD_LIFE;
pub use runtime::{Limits, StartError};
pub use server::{Server, Settings};
pub use tls::{Tls, TlsFiles};
