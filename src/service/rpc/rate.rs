//! Rate.

use prost::Message;
use rungs_core::engine;

use crate::proto::{RateRequest, RateResponse, Rating};
use crate::service::errors::Fault;
use crate::service::limits::LARGEST_MESSAGE;
use crate::service::runtime::Call;
use crate::service::wire::Encoded;

pub async fn rate(call: &Call, request: Encoded<RateRequest>) -> Result<RateResponse, Fault> {
    let (request, _held) = request.with_short_list("queries")?.decode(call).await?;
    let (dictionary, options, pairs) = request.read()?;
    let loaded = call.open(&dictionary).await?;
    let has_answers = Vec::from_iter(pairs.iter().map(|pair| !pair.words.is_empty()));
    // Ratings that are cut short are too large to send.
    let ratings = engine::rate(&loaded, &options, pairs, LARGEST_MESSAGE, &call.workers).await?;
    let ratings = ratings
        .into_iter()
        .zip(has_answers)
        .map(|(rating, has)| Rating::new(rating, has))
        .collect();
    let response = RateResponse { dictionary_id: loaded.id_text().into(), ratings };
    if response.encoded_len() > LARGEST_MESSAGE {
        Err(Fault::RatingsTooLarge)
    } else {
        Ok(response)
    }
}
