//! The server behind `rungs serve`: gRPC, Connect and gRPC-Web.
//!
//! This module is a part of the `rungs` command, and may change in any release.
//!
//! A request passes through these parts, in order:
//!
//! | Part | Its job |
//! | --- | --- |
//! | `ports`, `connection` | Accepting connections within their limits, and closing them |
//! | `web`, `connect` | On the HTTP port only: which pages may call, and Connect's headers and errors |
//! | `admission` | The call's token, its limits, its deadline and its log line |
//! | `transcode`, `json` | For Connect only: turning its messages into gRPC's, and back |
//! | `bodies` | Charging the request's and the response's buffers to the call |
//! | `rpc` | The table of methods, and their handlers |
//! | `wire` | Messages, read and written as bytes |
//! | `scheduler` | The workers, and whose job they run next |
//!
//! These stand beside that path:
//!
//! | Part | Its job |
//! | --- | --- |
//! | `server` | The options, starting and shutting down |
//! | `runtime` | The state that all calls share, each call's own, and fair shares among callers |
//! | `limits`, `errors`, `metrics` | The limits, the mapping of errors to statuses, and Prometheus |
//! | `play` | The narrower limits of a `play` token |
//! | `standard` | gRPC's health and reflection services |
//! | `credentials` | The token and TLS files, read again when they change |

mod admission;
mod bodies;
mod connect;
mod connection;
mod credentials;
mod errors;
mod json;
mod limits;
mod metrics;
mod play;
mod ports;
mod rpc;
mod runtime;
mod scheduler;
mod server;
mod standard;
mod transcode;
mod web;
mod wire;

pub use errors::StartError;
pub use limits::{IDLE_THREAD_LIFE, Limits};
pub use server::{DEFAULT_STORE, ServeOptions, Server};
