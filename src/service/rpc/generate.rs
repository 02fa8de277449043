//! Generate, which gathers the engine's puzzles into messages, and CountPuzzles.

use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use prost::Message;
use tokio::time::{Instant, timeout_at};

use super::respond::Outbox;
use super::size::decoded_bytes;
use crate::engine::{Generated, PuzzleRequest, count_puzzles};
use crate::proto::{
    CountPuzzlesRequest, CountPuzzlesResponse, GenerateRequest, GenerateResponse, Puzzle,
};
use crate::service::runtime::limits::{LARGEST_MESSAGE, MESSAGE_BYTES};
use crate::service::runtime::{Fault, ServerState};
use crate::work::Lease;

/// How long a puzzle may wait for others to share its message.
const LINGER: Duration = Duration::from_millis(20);
/// Room in a message for all but its puzzles.
const ENVELOPE_BYTES: usize = 100;

pub async fn generate(
    state: Arc<ServerState>,
    request: GenerateRequest,
    outbox: Outbox<GenerateResponse>,
) -> Result<(), Fault> {
    // There is no batch to finish, and the caller can resume.
    let sent = state.draining.run_until_cancelled(send_puzzles(&state, request, outbox)).await;
    sent.unwrap_or(Err(Fault::ShuttingDown))
}

pub async fn count(
    state: &ServerState,
    request: CountPuzzlesRequest,
) -> Result<CountPuzzlesResponse, Fault> {
    let CountPuzzlesRequest { sequence } = request;
    let sequence = sequence.unwrap_or_default();
    let _held = hold_request(state, &sequence)?;
    let (dictionary, options, _) = sequence.read()?;
    options.validate()?;
    let loaded = state.open(&dictionary).await?;
    let dictionary_id = loaded.id_text().into();
    // A count may take minutes, and another replica can start it again.
    let counting =
        state.draining.run_until_cancelled(count_puzzles(loaded, options, &state.workers));
    let counts = counting.await.ok_or(Fault::ShuttingDown)??;
    Ok(CountPuzzlesResponse { dictionary_id, counts: counts.into_iter().map(Into::into).collect() })
}

fn hold_request(state: &ServerState, request: &GenerateRequest) -> Result<Lease, Fault> {
    let lists = [&request.begin_words, &request.end_words, &request.exclude_endpoints];
    let strings = lists.map(Vec::len).iter().sum::<usize>() + 2 * request.exclude.len();
    state.check_room()?;
    Ok(state.hold(decoded_bytes(request, request.rules.as_ref(), strings)))
}

async fn send_puzzles(
    state: &ServerState,
    request: GenerateRequest,
    outbox: Outbox<GenerateResponse>,
) -> Result<(), Fault> {
    let held = hold_request(state, &request)?;
    let (dictionary, options, count) = request.read()?;
    let request = PuzzleRequest::new(options, count)?;
    let loaded = state.open(&dictionary).await?;
    let dictionary_id = loaded.id_text().into();
    let Generated { mut puzzles, position_count } = request.start(loaded, &state.workers).await?;
    let blank =
        GenerateResponse { dictionary_id, puzzles: Vec::new(), exhausted: false, position_count };
    drop(held);

    let mut next =
        NextMessage { state, outbox, message: blank.clone(), blank, bytes: 0, due: None };
    let mut left = count as usize;
    loop {
        let found = match next.due {
            None => Ok(puzzles.try_next().await),
            Some(due) => timeout_at(due, puzzles.try_next()).await,
        };
        let Ok(found) = found else {
            next.send().await?;
            continue;
        };
        let Some(found) = found? else {
            next.message.exhausted = left > 0;
            return next.send().await;
        };
        left -= found.len();
        for puzzle in found {
            next.add(puzzle.into()).await?;
        }
    }
}

/// A response, while it fills.
struct NextMessage<'s> {
    state: &'s ServerState,
    outbox: Outbox<GenerateResponse>,
    blank: GenerateResponse,
    message: GenerateResponse,
    bytes: usize,
    due: Option<Instant>,
}

impl NextMessage<'_> {
    async fn add(&mut self, puzzle: Puzzle) -> Result<(), Fault> {
        let bytes = puzzle.encoded_len();
        if self.bytes + bytes > MESSAGE_BYTES / 2 && !self.message.puzzles.is_empty() {
            self.send().await?;
        }
        if bytes + ENVELOPE_BYTES > LARGEST_MESSAGE {
            return Err(Fault::LadderTooLarge);
        }
        self.message.puzzles.push(puzzle);
        self.bytes += bytes;
        self.due.get_or_insert_with(|| Instant::now() + LINGER);
        Ok(())
    }

    async fn send(&mut self) -> Result<(), Fault> {
        (self.bytes, self.due) = (0, None);
        self.state.metrics.puzzles.inc_by(self.message.puzzles.len() as u64);
        self.outbox.send(std::mem::replace(&mut self.message, self.blank.clone())).await
    }
}
