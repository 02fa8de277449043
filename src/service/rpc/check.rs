//! Check.

use super::size::decoded_bytes;
use crate::engine;
use crate::proto::{CheckRequest, CheckResponse};
use crate::service::runtime::{Fault, ServerState};

pub async fn check(state: &ServerState, request: CheckRequest) -> Result<CheckResponse, Fault> {
    let words = request.attempts.iter().map(|attempt| 3 + attempt.words.len()).sum();
    state.check_room()?;
    let _held = state.hold(decoded_bytes(&request, request.rules.as_ref(), words));
    let (dictionary, options, attempts) = request.read()?;
    let loaded = state.open(&dictionary).await?;
    let reviews = engine::check(&loaded, &options, attempts, &state.workers).await?;
    let reviews = reviews.into_iter().map(Into::into).collect();
    Ok(CheckResponse { dictionary_id: loaded.id_text().into(), reviews })
}
