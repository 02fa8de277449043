//! How each of the engine's requests is made on servers.

mod attempts;
mod dictionaries;
mod puzzles;
mod solve;

use std::sync::Arc;

pub use dictionaries::{DictionaryInfo, Naming, Overview, Stored};
use futures::Stream;
use prost::Message;
pub use puzzles::locate_shard;
use rungs_core::engine::Request;

use super::error::ClientError;
use super::placement::Placement;

/// The contract's limit.
const MAX_REQUEST_BYTES: usize = 4 << 20;

/// A request that servers can answer, with the results that the engine gives.
pub trait Remote: Request {
    /// Sends a valid request. The stream must not be polled after an error.
    fn send(
        self,
        placement: Arc<Placement>,
    ) -> impl Stream<Item = Result<Self::Group, ClientError>>;
}

/// Refuses lists of words that leave a request no room for `reserved` more bytes.
fn check_size(request: &impl Message, reserved: usize) -> Result<(), ClientError> {
    // The dictionary's name or id is added when the request is sent.
    let (bytes, limit) = (request.encoded_len(), MAX_REQUEST_BYTES - reserved - 128);
    if bytes > limit { Err(ClientError::TooLarge { bytes, limit }) } else { Ok(()) }
}
