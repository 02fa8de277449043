//! MapDistances.

use std::pin::pin;
use std::sync::Arc;

use futures::TryStreamExt;

use super::respond::Outbox;
use super::size::decoded_bytes;
use crate::proto::{MapDistancesRequest, MapDistancesResponse};
use crate::service::runtime::{Fault, ServerState};

pub async fn map(
    state: Arc<ServerState>,
    request: MapDistancesRequest,
    outbox: Outbox<MapDistancesResponse>,
) -> Result<(), Fault> {
    let _held = state.hold(decoded_bytes(&request, request.rules.as_ref(), 0));
    let (dictionary, map) = request.read()?;
    let loaded = state.open(&dictionary).await?;
    let mut groups = pin!(map.start(loaded.clone(), &state.workers).await?);
    while let Some(group) = groups.try_next().await? {
        outbox.send(MapDistancesResponse::new(loaded.id_text(), group)).await?;
    }
    Ok(())
}
