//! Exact word ladders, as a library and as a gRPC service.
//!
//! As a library: make a [`Dictionary`], give it to a [`Solver`] with some
//! [`Rules`], and ask for lengths or [`Ladders`]. Callers of the service compile
//! the contract in `proto/` themselves.
//!
//! | Module | Its job | Uses |
//! | --- | --- | --- |
//! | `dictionary` | Words, rarities, the content id, the built-in list | |
//! | `solver` | Graphs, search, distance indexes, ladders | `dictionary` |
//! | `puzzle` | Generating and checking | `solver` |
//! | `registry` | Names, the store, memory budgets and eviction | `solver` |
//! | `service` | gRPC handlers, fan-out, limits, auth, metrics | all above |
//! | `files` | Reading people's files | `dictionary` |
//! | `client` | Connecting, uploading, joining answers, resuming | `proto` |
//! | `cli` | Commands and output formats | `client`, `service`, `files` |

#[doc(hidden)]
pub mod cli;
mod client;
mod dictionary;
mod files;
#[doc(hidden)]
pub mod proto;
mod puzzle;
mod registry;
mod service;
mod solver;

pub use dictionary::{Dictionary, DictionaryBuilder, DictionaryError, Entry, InvalidWord};
pub use solver::{Endpoints, Ladders, Rules, Solver, Unsolvable};
