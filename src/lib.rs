//! Exact word ladders, as a library and as a gRPC service.

mod dictionary;
#[doc(hidden)]
pub mod proto;

pub use dictionary::{Dictionary, DictionaryBuilder, DictionaryError, Entry, InvalidWord};
