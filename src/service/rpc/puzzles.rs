//! The handlers of PuzzleService.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use prost::Message;
use rungs_core::Puzzle;
use rungs_core::engine::{self, Count, Generate, Request, Schedule};
use tokio::time::{Instant, timeout_at};

use super::respond::Outbox;
use crate::proto::{
    CheckRequest, CheckResponse, CountPuzzlesRequest, CountPuzzlesResponse, GenerateRequest,
    GenerateResponse, RateRequest, RateResponse, Rating, ScheduleRequest, ScheduleResponse,
    ScheduledDay,
};
use crate::service::errors::Fault;
use crate::service::limits::{LARGEST_MESSAGE, MESSAGE_BYTES};
use crate::service::play;
use crate::service::runtime::{Call, ServerState};
use crate::service::wire::Encoded;

/// How long a puzzle may wait for others to share its message.
const LINGER: Duration = Duration::from_millis(20);
/// Room in a message for all but its puzzles.
const ENVELOPE_BYTES: usize = 128;

pub async fn check(
    call: Arc<Call>,
    request: Encoded<CheckRequest>,
) -> Result<CheckResponse, Fault> {
    let (request, _held) = request.with_short_list("attempts")?.decode(&call).await?;
    let (dictionary, options, attempts) = request.read()?;
    let loaded = call.open(&dictionary).await?;
    if call.is_play() {
        play::allow_attempts(&attempts)?;
        play::allow_rules(&options.rules, loaded.dictionary())?;
    }
    let reviews = engine::check(&loaded, &options, attempts, &call.workers).await?;
    let reviews = reviews.into_iter().map(Into::into).collect();
    Ok(CheckResponse { dictionary_id: loaded.id_text().into(), reviews })
}

pub async fn rate(call: Arc<Call>, request: Encoded<RateRequest>) -> Result<RateResponse, Fault> {
    let (request, _held) = request.with_short_list("queries")?.decode(&call).await?;
    let (dictionary, options, pairs) = request.read()?;
    let loaded = call.open(&dictionary).await?;
    // Ratings that are cut short are too large to send.
    let rated = engine::rate(&loaded, &options, pairs, LARGEST_MESSAGE, &call.workers).await?;
    let ratings = rated.results.into_iter().zip(&*rated.attempts);
    let ratings =
        ratings.map(|(rating, pair)| Rating::new(rating, !pair.words.is_empty())).collect();
    let response = RateResponse { dictionary_id: loaded.id_text().into(), ratings };
    if response.encoded_len() > LARGEST_MESSAGE {
        Err(Fault::RatingsTooLarge)
    } else {
        Ok(response)
    }
}

pub async fn count(
    call: Arc<Call>,
    request: Encoded<CountPuzzlesRequest>,
) -> Result<CountPuzzlesResponse, Fault> {
    let (CountPuzzlesRequest { sequence, part, parts }, _held) = request.decode(&call).await?;
    let sequence = sequence.unwrap_or_default();
    let (dictionary, options, _) = sequence.read()?;
    let request = Count { options };
    request.validate()?;
    let loaded = call.open(&dictionary).await?;
    let dictionary_id = loaded.id_text().into();
    let counting = request.part((part, parts.max(1)), loaded, call.workers.clone());
    let counts = counting.map_ok(Vec::from_iter).try_concat().await?;
    Ok(CountPuzzlesResponse { dictionary_id, counts: counts.into_iter().map(Into::into).collect() })
}

pub async fn schedule(
    call: Arc<Call>,
    request: Encoded<ScheduleRequest>,
    mut outbox: Outbox<Encoded<ScheduleResponse>>,
) -> Result<(), Fault> {
    let (request, _held) = request.decode(&call).await?;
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

/// Gathers the engine's puzzles into messages.
pub async fn generate(
    call: Arc<Call>,
    request: Encoded<GenerateRequest>,
    outbox: Outbox<Encoded<GenerateResponse>>,
) -> Result<(), Fault> {
    let Call { state, workers, .. } = &*call;
    let (request, held) = request.decode(&call).await?;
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
    let mut left = engine::puzzles_wanted(count).unwrap_or(u64::MAX);
    let mut encoded = Vec::new();
    // Encoded responses that follow each other read as one, with their puzzles joined.
    let mut one = GenerateResponse::default();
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
        left -= found.len() as u64;
        next.envelope.ran_dry = found.ran_dry.map(Into::into);
        for at in 0..found.len() {
            encoded.clear();
            let scratch = one.puzzles.pop().map_or_else(Puzzle::default, |last| last.read(true));
            one.puzzles.push(found.get_owned(at, scratch).into());
            one.encode(&mut encoded).expect("the buffer grows as needed");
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
