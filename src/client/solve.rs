//! Streams batches through Solve, and resumes where a failed call left off.

use std::collections::VecDeque;
use std::pin::{Pin, pin};
use std::sync::Arc;

use futures::channel::mpsc;
use futures::stream::{self, Fuse};
use futures::{Stream, StreamExt};

use super::calls::{Client, check_size};
use super::connect::Transport;
use super::error::ClientError;
use super::retry::{Retry, Stop, ended_early};
use super::revision;
use crate::engine::{Answer, Queries, QueryBatch, SolveOptions};
use crate::proto::solver_service_client::SolverServiceClient;
use crate::proto::{AnswerPart, Query, SolveRequest, SolveResponse, SolveSettings};

/// Keeps the server busy while earlier answers travel and are printed.
const BATCHES_IN_FLIGHT: usize = 8;

impl Client {
    /// Answers pairs of a begin and an end, in order.
    pub async fn solve_many<W: AsRef<str>>(
        &self,
        dictionary: &str,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        let mut all = Vec::new();
        let keep = |answer| {
            all.push(answer);
            Ok::<(), ClientError>(())
        };
        self.solve_each(dictionary, queries, options, keep).await?;
        Ok(all)
    }

    /// The same for any number of queries: `deliver` gets each answer as it
    /// arrives, and an error from it ends the call.
    pub async fn solve_each<W: AsRef<str>, E: From<ClientError>>(
        &self,
        dictionary: &str,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
        mut deliver: impl FnMut(Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut unfinished: Option<Answer> = None;
        let join = |_: &QueryBatch, parts: Vec<AnswerPart>| {
            for AnswerPart { mut answer, continues, .. } in parts {
                if let Some(earlier) = unfinished.take() {
                    answer = earlier.followed_by(answer);
                }
                if continues { unfinished = Some(answer) } else { deliver(answer)? }
            }
            Ok(())
        };
        let batches = stream::iter(QueryBatch::all_of(queries));
        self.by_deadline(self.solve_batches(dictionary, batches, options, join)).await
    }

    /// `deliver` gets each answer and ladder once, in order, indexed within its batch.
    pub(crate) async fn solve_batches<E: From<ClientError>>(
        &self,
        dictionary: &str,
        batches: impl Stream<Item = QueryBatch>,
        options: &SolveOptions,
        mut deliver: impl FnMut(&QueryBatch, Vec<AnswerPart>) -> Result<(), E>,
    ) -> Result<(), E> {
        options.validate().map_err(ClientError::from)?;
        let (dictionary, options) = (dictionary.into(), options.clone());
        let settings = SolveSettings { batch_id: String::new(), dictionary, options }.into();
        check_size(&settings, 2 * QueryBatch::FULL_BYTES)?;
        let batches = pin!(batches.fuse());
        let mut run = SolveRun { client: self, settings, batches, progress: Progress::default() };
        let mut retry = Retry::new(self);
        loop {
            if run.progress.unanswered.is_empty() {
                let Some(batch) = run.batches.next().await else { return Ok(()) };
                run.progress.unanswered.push_back(Arc::new(batch));
            }
            if let Err(stop) = run.call(&mut retry, &mut deliver).await {
                retry.after(stop).await?;
            }
        }
    }
}

/// A request for a batch's queries from `first` on.
fn request(settings: &SolveRequest, batch: &QueryBatch, first: usize) -> SolveRequest {
    let queries = (first..batch.count()).map(|index| batch.get(index));
    let queries = queries.map(|[begin, end]| Query { begin: begin.into(), end: end.into() });
    SolveRequest { queries: queries.collect(), ..settings.clone() }
}

struct SolveRun<'a, S> {
    client: &'a Client,
    settings: SolveRequest,
    batches: Pin<&'a mut Fuse<S>>,
    progress: Progress,
}

impl<S: Stream<Item = QueryBatch>> SolveRun<'_, S> {
    /// One call, until the input is over or something fails.
    async fn call<E: From<ClientError>>(
        &mut self,
        retry: &mut Retry<'_>,
        deliver: &mut impl FnMut(&QueryBatch, Vec<AnswerPart>) -> Result<(), E>,
    ) -> Result<(), Stop<E>> {
        // The unanswered batches bound this queue. A call that has closed says why in its responses.
        let (sender, outgoing) = mpsc::unbounded();
        let mut first = self.progress.rewind();
        for batch in &self.progress.unanswered {
            let _ = sender.unbounded_send((batch.clone(), std::mem::take(&mut first)));
        }
        // Made on the connection's task, while this one delivers answers.
        let settings = self.settings.clone();
        let requests = outgoing.map(move |(batch, first)| request(&settings, &batch, first));
        let mut stub = stub!(self.client, SolverServiceClient<Transport>);
        let reply = stub.solve(self.client.request(requests)).await;
        let mut responses = revision::require(self.settings.revised_feature(), reply)?.into_inner();
        let mut sender = Some(sender);
        loop {
            let has_room = self.progress.unanswered.len() < BATCHES_IN_FLIGHT;
            let response = tokio::select! {
                biased;
                batch = self.batches.next(), if has_room && sender.is_some() => {
                    match (batch.map(Arc::new), &sender) {
                        (Some(batch), Some(sender)) => {
                            let _ = sender.unbounded_send((batch.clone(), 0));
                            self.progress.unanswered.push_back(batch);
                        }
                        _ => sender = None,
                    }
                    continue;
                }
                response = responses.message() => response,
            };
            // A call that ends while it owes nothing has lost nothing.
            let Some(batch) = self.progress.unanswered.front().cloned() else { return Ok(()) };
            let mut response = response?.ok_or_else(ended_early)?;
            self.progress.enter(&mut response).map_err(|error| Stop::Caller(error.into()))?;
            self.settings.dictionary = response.dictionary_id;
            if !response.answers.is_empty() {
                retry.progressed();
                let parts = response.answers.into_iter().map(AnswerPart::try_from);
                let unknown = |value| Stop::Caller(ClientError::unknown(value).into());
                let parts = parts.collect::<Result<_, _>>().map_err(unknown)?;
                deliver(&batch, parts).map_err(Stop::Caller)?;
            }
        }
    }
}

/// What has been sent, and how much of the oldest batch has been delivered.
#[derive(Default)]
struct Progress {
    unanswered: VecDeque<Arc<QueryBatch>>,
    /// Queries answered in full.
    answered: usize,
    /// Ladders delivered for the next query.
    ladders: usize,
    /// Queries that this call was not sent, which its indexes do not count.
    omitted: usize,
    /// Ladders that this call has yet to repeat.
    repeats: usize,
}

impl Progress {
    /// Prepares for a new call, and gives the first query to send again.
    fn rewind(&mut self) -> usize {
        (self.omitted, self.repeats) = (self.answered, self.ladders);
        self.answered
    }

    /// Records a response, and leaves in it only what is new.
    fn enter(&mut self, response: &mut SolveResponse) -> Result<(), ClientError> {
        let queries = self.unanswered[0].count();
        let mut in_order = true;
        response.answers.retain_mut(|answer| {
            in_order &= answer.index as usize + self.omitted == self.answered;
            answer.index = self.answered as u32;
            in_order &= self.answered < queries;
            if self.repeats > 0 {
                let repeated = self.repeats.min(answer.ladders.len());
                answer.ladders.drain(..repeated);
                self.repeats -= repeated;
            }
            if answer.continues {
                self.ladders += answer.ladders.len();
                return !answer.ladders.is_empty();
            }
            (self.answered, self.ladders, self.repeats) = (self.answered + 1, 0, 0);
            true
        });
        if !in_order || response.last && self.answered != queries {
            return Err(ClientError::contract("its answers do not match the queries"));
        }
        if response.last {
            self.unanswered.pop_front();
            (self.answered, self.omitted) = (0, 0);
        }
        Ok(())
    }
}
