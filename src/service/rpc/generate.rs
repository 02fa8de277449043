//! Generate, which gathers the engine's puzzles into messages, and CountPuzzles.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use prost::Message;
use rungs_core::Puzzle;
use rungs_core::engine::{Count, Generate, Request};
use tokio::time::{Instant, timeout_at};

use super::respond::Outbox;
use crate::proto::{CountPuzzlesRequest, CountPuzzlesResponse, GenerateRequest, GenerateResponse};
use crate::service::errors::Fault;
use crate::service::limits::{LARGEST_MESSAGE, MESSAGE_BYTES};
use crate::service::runtime::{Call, ServerState};
use crate::service::wire::{Encoded, put_puzzle};

/// How long a puzzle may wait for others to share its message.
const LINGER: Duration = Duration::from_millis(20);
/// Room in a message for all but its puzzles.
const ENVELOPE_BYTES: usize = 128;

pub async fn generate(
    call: Arc<Call>,
    request: Encoded<GenerateRequest>,
    outbox: Outbox<Encoded<GenerateResponse>>,
) -> Result<(), Fault> {
    // There is no batch to finish, and the caller can resume.
    let sent = call.state.draining.run_until_cancelled(send_puzzles(&call, request, outbox)).await;
    sent.unwrap_or(Err(Fault::ShuttingDown))
}

pub async fn count(
    call: &Call,
    request: Encoded<CountPuzzlesRequest>,
) -> Result<CountPuzzlesResponse, Fault> {
    let Call { state, workers, .. } = call;
    let (CountPuzzlesRequest { sequence, part, parts }, _held) = request.decode(call).await?;
    let sequence = sequence.unwrap_or_default();
    let (dictionary, options, _) = sequence.read()?;
    let request = Count { options };
    request.validate()?;
    let loaded = call.open(&dictionary).await?;
    let dictionary_id = loaded.id_text().into();
    let counting = request.part((part, parts.max(1)), loaded, workers.clone());
    let counting = counting.map_ok(Vec::from_iter).try_concat();
    // A count may take minutes, and another replica can start it again.
    let counts =
        state.draining.run_until_cancelled(counting).await.ok_or(Fault::ShuttingDown)??;
    Ok(CountPuzzlesResponse { dictionary_id, counts: counts.into_iter().map(Into::into).collect() })
}

async fn send_puzzles(
    call: &Call,
    request: Encoded<GenerateRequest>,
    outbox: Outbox<Encoded<GenerateResponse>>,
) -> Result<(), Fault> {
    let Call { state, workers, .. } = call;
    let (request, held) = request.decode(call).await?;
    let (dictionary, options, count) = request.read()?;
    let request = Generate { count, options };
    request.validate()?;
    let loaded = call.open(&dictionary).await?;
    let dictionary_id = loaded.id_text().into();
    let mut groups = pin!(request.answer(loaded, workers.clone()));
    let position_count = groups.try_next().await?.map_or(0, |first| first.position_count);
    let blank = GenerateResponse {
        dictionary_id,
        puzzles: Vec::new(),
        exhausted: false,
        position_count,
        ran_dry: None,
    };
    drop(held);

    let mut next =
        NextMessage { state, outbox, envelope: blank, bytes: Vec::new(), puzzles: 0, due: None };
    let (mut left, mut scratch, mut encoded) = (count as usize, Puzzle::default(), Vec::new());
    loop {
        let found = match next.due {
            None => Ok(groups.try_next().await),
            Some(due) => timeout_at(due, groups.try_next()).await,
        };
        let Ok(found) = found else {
            next.send().await?;
            continue;
        };
        let Some(found) = found? else {
            next.envelope.exhausted = left > 0;
            return next.send().await;
        };
        left -= found.len();
        next.envelope.ran_dry = found.ran_dry.map(Into::into);
        for at in 0..found.len() {
            encoded.clear();
            put_puzzle(&mut encoded, found.get(at, &mut scratch));
            next.add(&encoded).await?;
        }
    }
}

/// A response, while it fills.
struct NextMessage<'s> {
    state: &'s ServerState,
    outbox: Outbox<Encoded<GenerateResponse>>,
    /// All but its puzzles.
    envelope: GenerateResponse,
    bytes: Vec<u8>,
    puzzles: u64,
    due: Option<Instant>,
}

impl NextMessage<'_> {
    async fn add(&mut self, puzzle: &[u8]) -> Result<(), Fault> {
        if self.bytes.len() + puzzle.len() > MESSAGE_BYTES / 2 && self.puzzles > 0 {
            self.send().await?;
        }
        if puzzle.len() + ENVELOPE_BYTES > LARGEST_MESSAGE {
            return Err(Fault::LadderTooLarge);
        }
        self.bytes.extend_from_slice(puzzle);
        self.puzzles += 1;
        self.due.get_or_insert_with(|| Instant::now() + LINGER);
        Ok(())
    }

    async fn send(&mut self) -> Result<(), Fault> {
        self.due = None;
        self.state.metrics.puzzles.inc_by(std::mem::take(&mut self.puzzles));
        // Encoded fields may come in any order.
        let full = [self.envelope.encode_to_vec(), std::mem::take(&mut self.bytes)].concat();
        self.outbox.send(bytes::Bytes::from(full).into()).await
    }
}
