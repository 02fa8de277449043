//! Streams batches through Solve, and resumes where a failed call left off.

use std::{collections::VecDeque, sync::Arc};

use bytes::Bytes;
use http::uri::PathAndQuery;
use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, Streaming, client::Grpc};

use super::{
    BATCH_BYTES, Client, ClientError, QueryBatch, Transport,
    batch::{Outgoing, SolveCodec},
    check_size,
    retry::{Retry, Stop, ended_early},
};
use crate::proto::{Answer, SolveRequest, SolveResponse};

/// Keeps the server busy while earlier answers travel and are printed.
const BATCHES_IN_FLIGHT: usize = 8;

impl Client {
    /// Answers every batch under `settings`, a request with no queries. `deliver`
    /// gets each answer and ladder once, in order, indexed within its batch.
    pub async fn solve<E: From<ClientError>>(
        &self,
        settings: SolveRequest,
        batches: mpsc::Receiver<QueryBatch>,
        mut deliver: impl FnMut(&QueryBatch, &[Answer]) -> Result<(), E>,
    ) -> Result<(), E> {
        check_size(&settings, 2 * BATCH_BYTES)?;
        let mut run = Run { client: self, settings, batches, ledger: Ledger::default() };
        let mut retry = Retry::new(self);
        loop {
            if run.ledger.unanswered.is_empty() {
                let Some(batch) = run.batches.recv().await else { return Ok(()) };
                run.ledger.unanswered.push_back(Arc::new(batch));
            }
            if let Err(stop) = run.call(&mut retry, &mut deliver).await {
                retry.after(stop).await?;
            }
        }
    }

    async fn open_solve(
        &self,
        requests: mpsc::Receiver<Outgoing>,
    ) -> Result<Streaming<SolveResponse>, Status> {
        let mut grpc = stub!(self, Grpc<Transport>);
        grpc.ready().await.map_err(Status::from_error)?;
        let path = PathAndQuery::from_static("/rungs.v1.SolverService/Solve");
        let request = self.request(ReceiverStream::new(requests));
        Ok(grpc.streaming(request, path, SolveCodec::default()).await?.into_inner())
    }
}

struct Run<'a> {
    client: &'a Client,
    settings: SolveRequest,
    batches: mpsc::Receiver<QueryBatch>,
    ledger: Ledger,
}

impl Run<'_> {
    /// One call, until the input is over or something fails.
    async fn call<E: From<ClientError>>(
        &mut self,
        retry: &mut Retry<'_>,
        deliver: &mut impl FnMut(&QueryBatch, &[Answer]) -> Result<(), E>,
    ) -> Result<(), Stop<E>> {
        let settings = Bytes::from(self.settings.encode_to_vec());
        let (sender, requests) = mpsc::channel(BATCHES_IN_FLIGHT);
        let send = |sender: &mpsc::Sender<Outgoing>, batch: &Arc<QueryBatch>, first| {
            // There is room for every unanswered batch, and a call that has
            // closed says why in its responses.
            let (settings, batch) = (settings.clone(), batch.clone());
            let _ = sender.try_send(Outgoing { settings, batch, first });
        };
        let mut first = self.ledger.rewind();
        for batch in &self.ledger.unanswered {
            send(&sender, batch, std::mem::take(&mut first));
        }
        let mut responses = self.client.open_solve(requests).await?;
        let mut sender = Some(sender);
        loop {
            let has_room = self.ledger.unanswered.len() < BATCHES_IN_FLIGHT;
            let response = tokio::select! {
                biased;
                batch = self.batches.recv(), if has_room && sender.is_some() => {
                    match (batch.map(Arc::new), &sender) {
                        (Some(batch), Some(sender)) => {
                            send(sender, &batch, 0);
                            self.ledger.unanswered.push_back(batch);
                        }
                        _ => sender = None,
                    }
                    continue;
                }
                response = responses.message() => response,
            };
            // A call that ends while it owes nothing has lost nothing.
            let Some(batch) = self.ledger.unanswered.front().cloned() else { return Ok(()) };
            let mut response = response?.ok_or_else(ended_early)?;
            self.ledger.enter(&mut response).map_err(|error| Stop::Caller(error.into()))?;
            self.settings.dictionary = response.dictionary_id;
            if !response.answers.is_empty() {
                retry.progressed();
                deliver(&batch, &response.answers).map_err(Stop::Caller)?;
            }
        }
    }
}

/// What has been sent, and how much of the oldest batch has been delivered.
#[derive(Default)]
struct Ledger {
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

impl Ledger {
    /// Prepares for a new call, and gives the first query to send again.
    fn rewind(&mut self) -> usize {
        (self.omitted, self.repeats) = (self.answered, self.ladders);
        self.answered
    }

    /// Records a response, and leaves in it only what is new.
    fn enter(&mut self, response: &mut SolveResponse) -> Result<(), ClientError> {
        let queries = self.unanswered[0].len();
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
            return Err(ClientError::Contract("its answers do not match the queries"));
        }
        if response.last {
            self.unanswered.pop_front();
            (self.answered, self.omitted) = (0, 0);
        }
        Ok(())
    }
}
