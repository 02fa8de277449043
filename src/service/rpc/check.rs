//! Check.

use rungs_core::engine;

use crate::proto::{CheckRequest, CheckResponse};
use crate::service::errors::Fault;
use crate::service::runtime::Call;
use crate::service::wire::Encoded;

pub async fn check(call: &Call, request: Encoded<CheckRequest>) -> Result<CheckResponse, Fault> {
    let (request, _held) = request.with_short_list("attempts")?.decode(call).await?;
    let (dictionary, options, attempts) = request.read()?;
    let loaded = call.open(&dictionary).await?;
    let reviews = engine::check(&loaded, &options, attempts, &call.workers).await?;
    let reviews = reviews.into_iter().map(Into::into).collect();
    Ok(CheckResponse { dictionary_id: loaded.id_text().into(), reviews })
}
