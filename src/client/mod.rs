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

mod connection;
mod error;
mod handle;
mod job;
mod options;
mod retry;
mod revision;
mod rpc;
mod uploads;

pub use connection::connect::CERTIFICATE_ADVICE;
pub use error::ClientError;
pub use handle::Client;
pub use options::ClientOptions;
pub use rpc::{AttemptBatch, DictionaryInfo, Naming, Overview, Stored};
