//! Streams batches through Solve, and resumes where a failed call left off.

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
use super::solve_progress::Progress;
use crate::engine::{Answer, Queries, QueryBatch, SolveOptions};
use crate::proto::solver_service_client::SolverServiceClient;
use crate::proto::{AnswerPart, Query, SolveRequest, SolveSettings, WordList};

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
        deliver: impl FnMut(Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        self.solve_whole(dictionary, QueryBatch::all_of(queries), options, deliver).await
    }

    /// Answers each begin and end on its own word list, which the server does not store.
    pub async fn solve_cases<W: AsRef<str>, L: IntoIterator<Item: AsRef<str>>>(
        &self,
        cases: impl IntoIterator<Item = (W, W, L)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        let mut all = Vec::new();
        let keep = |answer| {
            all.push(answer);
            Ok::<(), ClientError>(())
        };
        self.solve_whole("", QueryBatch::one_for_each(cases), options, keep).await?;
        Ok(all)
    }

    async fn solve_whole<E: From<ClientError>>(
        &self,
        dictionary: &str,
        batches: impl Iterator<Item = QueryBatch>,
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
        let batches = stream::iter(batches);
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
                run.progress.push(Arc::new(batch));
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
    let mut request = SolveRequest { queries: queries.collect(), ..settings.clone() };
    if let Some(words) = batch.word_list() {
        request.dictionary.clear();
        request.word_list = Some(WordList { words: words.map(str::to_owned).collect() });
    }
    request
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
        let reply = revision::require(self.settings.revised_feature(), reply)?;
        let (knows_lists, mut responses) =
            (revision::is_revised(reply.metadata()), reply.into_inner());
        let mut sender = Some(sender);
        loop {
            let has_room = self.progress.has_room();
            let response = tokio::select! {
                biased;
                batch = self.batches.next(), if has_room && sender.is_some() => {
                    match (batch.map(Arc::new), &sender) {
                        (Some(batch), Some(sender)) => {
                            let _ = sender.unbounded_send((batch.clone(), 0));
                            self.progress.push(batch);
                        }
                        _ => sender = None,
                    }
                    continue;
                }
                response = responses.message() => response,
            };
            // A call that ends while it owes nothing has lost nothing.
            let Some(batch) = self.progress.unanswered.front().cloned() else { return Ok(()) };
            let has_own_list = batch.word_list().is_some();
            if has_own_list && !knows_lists {
                return Err(revision::too_old("a query's own word list").into());
            }
            let mut response = response?.ok_or_else(ended_early)?;
            self.progress.enter(&mut response).map_err(|error| Stop::Caller(error.into()))?;
            if !has_own_list {
                self.settings.dictionary = response.dictionary_id;
            }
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
