//! Schedule.

use std::pin::pin;
use std::sync::Arc;

use futures::TryStreamExt;
use prost::Message;
use rungs_core::engine::{Request, Schedule};

use super::respond::Outbox;
use crate::proto::{ScheduleRequest, ScheduleResponse, ScheduledDay};
use crate::service::errors::Fault;
use crate::service::limits::LARGEST_MESSAGE;
use crate::service::runtime::Call;
use crate::service::wire::Encoded;

pub async fn schedule(
    call: Arc<Call>,
    request: Encoded<ScheduleRequest>,
    outbox: Outbox<Encoded<ScheduleResponse>>,
) -> Result<(), Fault> {
    // Another replica gives the same days, so a server that is stopping need not finish.
    let sent = call.state.draining.run_until_cancelled(send_days(&call, request, outbox)).await;
    sent.unwrap_or(Err(Fault::ShuttingDown))
}

async fn send_days(
    call: &Call,
    request: Encoded<ScheduleRequest>,
    mut outbox: Outbox<Encoded<ScheduleResponse>>,
) -> Result<(), Fault> {
    let (request, _held) = request.decode(call).await?;
    let (dictionary, period, options) = call.state.aside(|| request.read()).await?;
    let loaded = call.open(&dictionary).await?;
    let mut groups =
        pin!(Schedule { days: period.days, options }.answer(loaded.clone(), call.workers.clone()));
    let mut numbers = 0..;
    while let Some(days) = groups.try_next().await? {
        let days = days
            .into_iter()
            .zip(&mut numbers)
            .map(|(day, number)| ScheduledDay::new(period, number, day));
        let response =
            ScheduleResponse { dictionary_id: loaded.id_text().into(), days: days.collect() };
        if response.encoded_len() > LARGEST_MESSAGE {
            return Err(Fault::LadderTooLarge);
        }
        call.state
            .metrics
            .puzzles
            .inc_by(response.days.iter().flat_map(|day| &day.puzzle).count() as u64);
        outbox.send(Encoded::new(&response)).await?;
    }
    Ok(())
}
