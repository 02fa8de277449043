//! Solve and SolveOnce: checks each batch, cuts it into jobs, and joins their answers.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use prost::Message;
use tonic::Streaming;

use super::batch::{Batch, Cost, Job};
use super::convert;
use super::fanout::{Results, Spawner, fan_out, pipeline};
use super::fault::Fault;
use super::limits::{DEFAULT_MAX_LADDERS, LARGEST_MESSAGE, MESSAGE_BYTES, MOST_BATCH_ID_BYTES};
use super::node::{Node, reference};
use super::respond::Outbox;
use super::wire::{Piece, RawAnswers, RawBatch};
use crate::dictionary::DictionaryId;
use crate::proto::{Output, SolveResponse};
use crate::registry::{Loaded, Reference};

/// The work in a job, about two milliseconds: the cost of a task is lost in that.
const JOB_WORK: u64 = 800_000;
/// Keeps a job of lengths within one piece.
const MOST_JOB_QUERIES: usize = 8192;
/// Even the quickest queries are worth a task of their own from this many.
const WORTH_SHARING: usize = 1024;
/// A larger request is parsed off the I/O threads.
const QUICK_TO_PARSE: usize = 512 << 10;
/// The names that one call may use, since each keeps its id for the whole call.
const MOST_NAMES: usize = 10_000;

pub async fn stream(
    node: Arc<Node>,
    mut requests: Streaming<RawBatch>,
    outbox: Outbox<RawAnswers>,
) -> Result<(), Fault> {
    let (mut intake, results) = Intake::new(&node, true);
    let feeding = async move {
        while let Some(request) = intake.receive(&mut requests).await? {
            intake.accept(request).await?;
        }
        Ok(())
    };
    pipeline(feeding, send_answers(results, outbox)).await
}

pub async fn once(node: &Arc<Node>, request: RawBatch) -> Result<RawAnswers, Fault> {
    let (mut intake, mut results) = Intake::new(node, false);
    let draining = async {
        let (mut answers, mut held) = (RawAnswers::default(), node.hold(0));
        while let Some(piece) = results.next().await? {
            held.grow(piece.answers.len());
            answers.push(piece);
            if answers.bytes() > LARGEST_MESSAGE {
                return Err(Fault::AnswersTooLarge);
            }
        }
        Ok(answers)
    };
    pipeline(async move { intake.accept(request).await }, draining).await
}

/// Joins small pieces, so that a small batch gets one message however it was cut.
async fn send_answers(
    mut results: Results<Piece>,
    outbox: Outbox<RawAnswers>,
) -> Result<(), Fault> {
    let mut message = RawAnswers::default();
    loop {
        let next = results.next().await;
        let fits = matches!(&next, Ok(Some(piece)) if message.bytes() + piece.answers.len() <= 2 * MESSAGE_BYTES);
        if !fits && message.bytes() > 0 {
            outbox.send(std::mem::take(&mut message)).await?;
        }
        let Some(piece) = next? else { return Ok(()) };
        let is_last = piece.is_last;
        message.push(piece);
        if is_last || message.bytes() >= MESSAGE_BYTES / 2 {
            outbox.send(std::mem::take(&mut message)).await?;
        }
    }
}

/// The side of a call that takes batches in.
struct Intake {
    node: Arc<Node>,
    spawner: Spawner<Piece>,
    is_streamed: bool,
    is_under_way: bool,
    names: HashMap<Reference, DictionaryId>,
    /// The size of job that the latest one suggests, or 0 before any has ended.
    job_queries: Arc<AtomicUsize>,
}

impl Intake {
    fn new(node: &Arc<Node>, is_streamed: bool) -> (Self, Results<Piece>) {
        let (spawner, results) = fan_out(node);
        let (names, job_queries) = Default::default();
        (
            Self {
                node: node.clone(),
                spawner,
                is_streamed,
                is_under_way: false,
                names,
                job_queries,
            },
            results,
        )
    }

    async fn receive(&self, requests: &mut Streaming<RawBatch>) -> Result<Option<RawBatch>, Fault> {
        self.spawner.ready().await;
        // A caller that is waiting for its answers has not stalled.
        let stall = async {
            self.spawner.idle().await;
            tokio::time::sleep(self.node.limits.stall_timeout).await;
        };
        tokio::select! {
            biased;
            request = requests.message() => match request? {
                Some(_) if self.node.draining.is_cancelled() => Err(Fault::ShuttingDown),
                request => Ok(request),
            },
            () = self.node.draining.cancelled() => Err(Fault::ShuttingDown),
            () = stall => Err(Fault::Stalled),
        }
    }

    async fn accept(&mut self, request: RawBatch) -> Result<(), Fault> {
        let batch = Arc::new(self.check(request).await?);
        self.is_under_way = true;
        let count = batch.queries.len();
        if batch.is_tiny() {
            let job = |sink| async move { Ok(Job::run(&batch, 0..count, sink).await?.0) };
            self.spawner.start_here(job).await;
            return Ok(());
        }
        let mut start = 0;
        loop {
            self.spawner.ready().await;
            let range = start..count.min(start + self.next_job_queries(count));
            start = range.end;
            let (batch, job_queries) = (batch.clone(), self.job_queries.clone());
            let job = |sink| async move {
                let (piece, cost) = Job::run(&batch, range.clone(), sink).await?;
                job_queries.store(fitting_queries(range.len(), &cost), Relaxed);
                Ok(piece)
            };
            self.spawner.spawn(job).await;
            if start == count {
                return Ok(());
            }
        }
    }

    /// A query takes from nanoseconds to seconds, so jobs are sized by what the last one cost.
    fn next_job_queries(&self, count: usize) -> usize {
        let share = count.div_ceil(self.node.workers.metrics().num_workers());
        match self.job_queries.load(Relaxed) {
            0 => count.div_ceil(self.spawner.window()).clamp(1, 256),
            fitting => fitting.min(share.max(WORTH_SHARING)),
        }
    }

    async fn check(&mut self, request: RawBatch) -> Result<Batch, Fault> {
        let mut held = self.node.hold(request.len());
        let is_quick = request.len() <= QUICK_TO_PARSE;
        let (request, queries) =
            if is_quick { request.parse() } else { self.node.aside(|| request.parse()).await }?;
        if request.batch_id.len() > MOST_BATCH_ID_BYTES {
            return Err(Fault::invalid(
                "batch_id",
                format_args!("it is longer than {MOST_BATCH_ID_BYTES} bytes"),
            ));
        }
        let output = Output::try_from(request.output)
            .map_err(|_| convert::unknown_value("output", request.output))?;
        let rules = convert::rules(request.rules)?;
        held.grow(size_of_val(&rules.banned_words[..]) + queries.bytes() - held.bytes());
        let loaded = self.open(&request.dictionary).await?;
        let view = loaded.promote(&convert::view(&self.node, &loaded, rules).await, queries.len());
        let header = SolveResponse {
            batch_id: request.batch_id,
            dictionary_id: loaded.id_text().into(),
            ..Default::default()
        };
        Ok(Batch {
            node: self.node.clone(),
            view,
            queries,
            output,
            max_ladders: if request.max_ladders == 0 {
                DEFAULT_MAX_LADDERS
            } else {
                request.max_ladders
            },
            header: header.encode_to_vec().into(),
            is_streamed: self.is_streamed,
            _held: (loaded, held),
        })
    }

    async fn open(&mut self, field: &str) -> Result<Arc<Loaded>, Fault> {
        let reference = reference(field)?;
        let id = match self.names.get(&reference) {
            Some(&id) => id,
            None => self.node.registry.resolve(&reference).await?,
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
        if self.is_under_way {
            self.node.load_patiently(id).await
        } else {
            Ok(self.node.registry.load(id).await?)
        }
    }
}

/// How many queries like those of a finished job make a job of the right cost.
fn fitting_queries(queries: usize, cost: &Cost) -> usize {
    let by_work = queries as u64 * JOB_WORK / cost.work.max(1);
    let by_bytes = queries * MESSAGE_BYTES / cost.bytes.max(1);
    by_bytes.min(by_work.try_into().unwrap_or(usize::MAX)).clamp(1, MOST_JOB_QUERIES)
}
