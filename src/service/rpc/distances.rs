//! MapDistances.

use std::pin::pin;
use std::sync::Arc;

use futures::TryStreamExt;
use rungs_core::engine::{MapDistances, Request};

use super::respond::Outbox;
use crate::proto::{MapDistancesRequest, MapDistancesResponse};
use crate::service::errors::Fault;
use crate::service::runtime::Call;
use crate::service::wire::Encoded;

pub async fn map(
    call: Arc<Call>,
    request: Encoded<MapDistancesRequest>,
    mut outbox: Outbox<Encoded<MapDistancesResponse>>,
) -> Result<(), Fault> {
    let (request, _held) = request.decode(&call).await?;
    let (dictionary, end, options) = request.read()?;
    let loaded = call.open(&dictionary).await?;
    let mut groups =
        pin!(MapDistances { end, options }.answer(loaded.clone(), call.workers.clone()));
    while let Some(group) = groups.try_next().await? {
        let levels = group.chunk_by(|a, b| a.steps == b.steps);
        let levels = levels.map(|level| MapDistancesResponse::new(loaded.id_text(), level.into()));
        outbox.send_all(levels.map(|level| Encoded::new(&level)).collect()).await?;
    }
    Ok(())
}
