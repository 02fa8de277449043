//! How each of the engine's requests is made on servers. Each of the client's calls stands beside
//! the request that it makes.

mod attempts;
mod dictionaries;
mod puzzles;
mod solve;

use std::pin::pin;
use std::sync::Arc;

pub use dictionaries::{DictionaryInfo, Naming, Stored};
use futures::{Stream, TryStreamExt};
use prost::Message;
use rungs_core::engine::Request;
use rungs_core::work::produced;

use super::Client;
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

impl Client {
    /// Runs any request on the servers, with the groups of results that an engine would give.
    pub(crate) fn call<R: Remote>(
        &self,
        dictionary: &str,
        request: R,
    ) -> impl Stream<Item = Result<R::Group, ClientError>> + use<R> {
        let placement = Placement::new(self, dictionary);
        produced(|mut sink| async move {
            request.validate()?;
            let mut groups = pin!(request.send(placement.clone()));
            while let Some(group) = placement.client.by_deadline(groups.try_next()).await? {
                sink.send(group).await;
            }
            Ok(())
        })
    }

    async fn all<R: Remote<Group: IntoIterator>>(
        &self,
        dictionary: &str,
        request: R,
    ) -> Result<Vec<<R::Group as IntoIterator>::Item>, ClientError> {
        self.call(dictionary, request).map_ok(Vec::from_iter).try_concat().await
    }
}
