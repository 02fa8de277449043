//! Sends batches as unary calls, several at a time, pinned to the dictionary that first answered.

use std::pin::pin;

use futures::{Stream, StreamExt};

use super::error::ClientError;

const CALLS_IN_FLIGHT: usize = 4;

/// `call` takes the dictionary to use, and gives its id with a result. `deliver` gets those in order.
pub async fn call_in_order<B, T, E: From<ClientError>, F>(
    dictionary: &str,
    batches: impl Stream<Item = B>,
    call: impl Fn(String, B) -> F,
    mut deliver: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E>
where
    F: Future<Output = Result<(String, T), ClientError>>,
{
    // The first batch goes alone, to learn the id that the rest must use.
    let mut batches = pin!(batches);
    let Some(first) = batches.next().await else { return Ok(()) };
    let (id, result) = call(dictionary.to_owned(), first).await?;
    deliver(result)?;
    let mut replies = batches.map(|batch| call(id.clone(), batch)).buffered(CALLS_IN_FLIGHT);
    while let Some(reply) = replies.next().await {
        deliver(reply?.1)?;
    }
    Ok(())
}
