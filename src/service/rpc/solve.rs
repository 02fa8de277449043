//! The handlers of SolverService. Solve hands each batch to the engine, and joins its jobs' answers
//! into messages.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;

use futures::TryStreamExt;
use rungs_core::dictionary::DictionaryId;
use rungs_core::engine::{Batch, BatchCutter, LoadedDictionary, MapDistances, Request};
use rungs_core::work::{Lease, Results, piece_size, pipeline};
use tonic::Streaming;

use super::respond::Outbox;
use crate::proto::{MapDistancesRequest, MapDistancesResponse, SolveResponse, SolveSettings};
use crate::registry::Reference;
use crate::service::errors::Fault;
use crate::service::limits::{LARGEST_MESSAGE, MESSAGE_BYTES, MOST_BATCH_ID_BYTES, QUICK_TO_PARSE};
use crate::service::play;
use crate::service::runtime::Call;
use crate::service::wire::{AnswerLayout, AnswerMessage, AnswerWriter, Encoded, RawBatch};

/// The names that one call may use, since each keeps its id for the whole call.
const MOST_NAMES: usize = 10_000;
/// A name and its id, in a table that has just doubled.
const NAME_BYTES: usize = 256;

pub async fn stream(
    call: Arc<Call>,
    mut requests: Streaming<RawBatch>,
    outbox: Outbox<Encoded<SolveResponse>>,
) -> Result<(), Fault> {
    let (mut reader, results) = BatchReader::new(&call, true);
    // Its last batch outlives the reader.
    let _room = reader.room.clone();
    let feeding = async move {
        while let Some(request) = reader.receive(&mut requests).await? {
            reader.accept(request).await?;
        }
        Ok(())
    };
    pipeline(feeding, send_answers(&call, results, outbox)).await
}

pub async fn once(call: Arc<Call>, request: RawBatch) -> Result<Encoded<SolveResponse>, Fault> {
    let (mut reader, mut results) = BatchReader::new(&call, false);
    let _room = reader.room.clone();
    let draining = async {
        let (mut message, mut held) = (AnswerMessage::default(), call.lease());
        while let Some(answers) = results.next().await? {
            message.append(answers);
            let size = if message.is_last() { message.size() } else { message.least_size() };
            if size > LARGEST_MESSAGE {
                return Err(Fault::AnswersTooLarge);
            }
            // The answers, and their copy in the response.
            call.cover(&mut held, message.bytes() + size).await?;
        }
        Ok(message.encode())
    };
    pipeline(async move { reader.accept(request).await }, draining).await
}

pub async fn map_distances(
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

/// Joins small results, so that a small batch gets one message however it was cut.
async fn send_answers(
    call: &Call,
    mut results: Results<AnswerMessage, Fault>,
    mut outbox: Outbox<Encoded<SolveResponse>>,
) -> Result<(), Fault> {
    let (mut message, mut held) = (AnswerMessage::default(), call.lease());
    loop {
        let next = results.next().await;
        let fits = matches!(&next, Ok(Some(answers)) if message.bytes() + answers.bytes() <= 2 * MESSAGE_BYTES);
        if !fits && let Some(ready) = message.take_ready() {
            outbox.send(ready).await?;
        }
        let Some(answers) = next? else { return Ok(()) };
        message.append(answers);
        if (message.is_last() || message.bytes() >= piece_size(MESSAGE_BYTES / 2))
            && let Some(ready) = message.take_ready()
        {
            outbox.send(ready).await?;
        }
        // Only the start of a large level is held this long, and its text may yet double.
        if message.bytes() > MESSAGE_BYTES {
            call.cover(&mut held, 2 * message.bytes()).await?;
        }
    }
}

/// The side of a call that takes batches in.
struct BatchReader {
    call: Arc<Call>,
    /// For its largest batch so far, so that it can always go on, one batch at a time.
    room: Arc<tokio::sync::Mutex<Lease>>,
    cutter: BatchCutter<AnswerWriter>,
    is_streamed: bool,
    is_under_way: bool,
    names: HashMap<Reference, DictionaryId>,
}

impl BatchReader {
    fn new(call: &Arc<Call>, is_streamed: bool) -> (Self, Results<AnswerMessage, Fault>) {
        let (cutter, results) = BatchCutter::new(&call.workers);
        let (room, names) = (Arc::new(call.lease().into()), HashMap::new());
        let call = call.clone();
        (Self { call, room, cutter, is_streamed, is_under_way: false, names }, results)
    }

    async fn receive(&self, requests: &mut Streaming<RawBatch>) -> Result<Option<RawBatch>, Fault> {
        self.cutter.spawner.ready().await;
        // A caller that is waiting for its answers has not stalled.
        let stall = async {
            self.cutter.spawner.idle().await;
            tokio::time::sleep(self.call.state.limits.stall_timeout).await;
        };
        tokio::select! {
            biased;
            request = requests.message() => match request? {
                Some(_) if self.call.state.draining.is_cancelled() => Err(Fault::ShuttingDown),
                request => Ok(request),
            },
            () = self.call.state.draining.cancelled() => Err(Fault::ShuttingDown),
            () = stall => Err(Fault::Stalled),
        }
    }

    async fn accept(&mut self, request: RawBatch) -> Result<(), Fault> {
        let (state, is_quick) = (&self.call.state, request.len() <= QUICK_TO_PARSE);
        let batch =
            if is_quick { request.measure() } else { state.aside(|| request.measure()).await }?;
        let room = batch.memory + NAME_BYTES * self.names.len();
        self.call.cover(&mut *self.room.lock().await, room).await?;
        let held = match self.is_under_way {
            true => self.cutter.spawner.spare_or_idle(batch.memory).await,
            false => None,
        };
        let (request, queries) =
            if is_quick { batch.parse() } else { state.aside(|| batch.parse()).await }?;
        let form = match request.packed_queries {
            Some(_) => AnswerLayout::Columns,
            None if self.is_streamed => AnswerLayout::Rows,
            None => AnswerLayout::WholeRows,
        };
        let SolveSettings { batch_id, dictionary, options } = request.try_into()?;
        if batch_id.len() > MOST_BATCH_ID_BYTES {
            let cause = format!("it is longer than {MOST_BATCH_ID_BYTES} bytes");
            return Err(Fault::invalid("batch_id", cause));
        }
        if self.call.is_play() {
            play::allow_batch(&options, &queries)?;
        }
        let (call, is_streamed) = (self.call.clone(), self.is_streamed);
        let held = held.unwrap_or_else(|| call.lease());
        let encoder = move |id: &str| AnswerWriter::new(call, batch_id, id, form, held);
        if queries.word_list.is_some() {
            self.cutter.submit_with_own_list(options, queries, encoder).await?;
        } else {
            let loaded = self.open(&dictionary).await?;
            if self.call.is_play() {
                play::allow_rules(&options.rules, loaded.dictionary())?;
            }
            let encoder = encoder(loaded.id_text());
            let batch = Batch::new(loaded, &options, queries, encoder, &self.call.workers).await?;
            drop(options);
            self.cutter.submit(if is_streamed { batch } else { batch.alone() }).await;
        }
        self.is_under_way = true;
        Ok(())
    }

    async fn open(&mut self, field: &str) -> Result<Arc<LoadedDictionary>, Fault> {
        let reference = self.call.reference(field)?;
        let id = match self.names.get(&reference) {
            Some(&id) => id,
            None => self.call.state.registry.resolve(&reference).await?,
        };
        if matches!(reference, Reference::Name(_)) {
            self.names.insert(reference, id);
        }
        if self.names.len() > MOST_NAMES {
            return Err(Fault::invalid(
                "dictionary",
                format_args!("one call may use {MOST_NAMES} names"),
            ));
        }
        self.call.state.load(id, self.is_under_way).await
    }
}
