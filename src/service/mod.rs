//! The gRPC service. Each part imports only from those above it.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `limits`, `errors`, `metrics` | The operator's limits, the mapping of errors to statuses, and what is counted |
//! | `socket` | Ports, connections and TLS |
//! | `scheduler` | The workers, and whose job they run next |
//! | `runtime` | The state that all calls share, and each call's own |
//! | `wire` | Solve's messages, read and written in place |
//! | `json` | Any message as JSON, from the descriptor |
//! | `middleware` | What each call passes through: auth, admission, its deadline and its log line |
//! | `web` | The HTTP port: Connect's errors, gRPC-Web, and which pages may call |
//! | `rpc` | The handlers, which validate, convert and delegate to the engine |
//!
//! `server` puts these together, with `health`, `reflection`, `only_grpc`, `metrics_port`
//! and `warming`.

mod errors;
mod health;
mod json;
mod limits;
mod metrics;
mod metrics_port;
mod middleware;
mod only_grpc;
mod reflection;
mod reloading;
mod rpc;
mod runtime;
mod scheduler;
mod server;
mod socket;
mod warming;
mod web;
mod wire;

pub use errors::{Fault, StartError};
pub use limits::{IDLE_THREAD_LIFE, Limits};
pub use middleware::Tokens;
pub use server::{Listeners, Server, Settings};
pub use socket::{Tls, TlsFiles};
pub use web::Origin;
