//! Rate.

use prost::Message;

use super::size::decoded_bytes;
use crate::engine;
use crate::proto::{RateRequest, RateResponse};
use crate::service::runtime::limits::LARGEST_MESSAGE;
use crate::service::runtime::{Fault, ServerState};

pub async fn rate(state: &ServerState, request: RateRequest) -> Result<RateResponse, Fault> {
    state.check_room()?;
    let _held =
        state.hold(decoded_bytes(&request, request.rules.as_ref(), 2 * request.queries.len()));
    let (dictionary, options, pairs) = request.read()?;
    let loaded = state.open(&dictionary).await?;
    let ratings = engine::rate(&loaded, &options, pairs, &state.workers).await?;
    let ratings = ratings.into_iter().map(Into::into).collect();
    let response = RateResponse { dictionary_id: loaded.id_text().into(), ratings };
    if response.encoded_len() > LARGEST_MESSAGE {
        Err(Fault::RatingsTooLarge)
    } else {
        Ok(response)
    }
}
