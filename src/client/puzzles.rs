//! Generate and Check, each pinned to the dictionary that first answered.

use futures::StreamExt;
use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{
    BATCH_BYTES, Client, ClientError, Transport, check_size,
    retry::{Retry, Stop, ended_early},
};
use crate::proto::{
    Attempt, CheckRequest, CheckResponse, GenerateRequest, Puzzle, Review,
    puzzle_service_client::PuzzleServiceClient,
};

/// An attempt takes far longer than a length, so its batches are smaller.
const BATCH_ATTEMPTS: usize = 1000;
const CHECKS_IN_FLIGHT: usize = 4;

#[derive(Default)]
pub struct AttemptBatch {
    attempts: Vec<Attempt>,
    bytes: usize,
}

impl AttemptBatch {
    pub fn push(&mut self, attempt: Attempt) {
        self.bytes += attempt.encoded_len();
        self.attempts.push(attempt);
    }

    pub fn is_full(&self) -> bool {
        self.attempts.len() >= BATCH_ATTEMPTS || self.bytes >= BATCH_BYTES
    }
}

impl Client {
    /// Delivers each puzzle once, in order, and gives how many there were:
    /// fewer than asked for only if no more exist.
    pub async fn generate<E: From<ClientError>>(
        &self,
        mut request: GenerateRequest,
        mut deliver: impl FnMut(&[Puzzle]) -> Result<(), E>,
    ) -> Result<u32, E> {
        check_size(&request, 0)?;
        let (wanted, mut retry) = (request.count, Retry::new(self));
        while request.count > 0 {
            let call = async {
                let mut stub = stub!(self, PuzzleServiceClient<Transport>);
                let mut stream = stub.generate(self.request(request.clone())).await?.into_inner();
                let mut exhausted = false;
                while let Some(response) = stream.message().await? {
                    let count = response.puzzles.len() as u32;
                    let Some(left) = request.count.checked_sub(count) else {
                        let excess = ClientError::Contract("it sent too many puzzles");
                        return Err(Stop::Caller(excess.into()));
                    };
                    request.dictionary = response.dictionary_id;
                    (request.count, request.skip) =
                        (left, request.skip.saturating_add(count.into()));
                    exhausted |= response.exhausted;
                    if count > 0 {
                        retry.progressed();
                        deliver(&response.puzzles).map_err(Stop::Caller)?;
                    }
                }
                if exhausted || request.count == 0 { Ok(()) } else { Err(ended_early().into()) }
            };
            match call.await {
                Ok(()) => break,
                Err(Stop::Call(_)) if request.count == 0 => break,
                Err(stop) => retry.after(stop).await?,
            }
        }
        Ok(wanted - request.count)
    }

    /// Reviews every batch under `settings`, a request with no attempts, in order.
    pub async fn check<E: From<ClientError>>(
        &self,
        mut settings: CheckRequest,
        mut batches: mpsc::Receiver<AttemptBatch>,
        mut deliver: impl FnMut(&[Attempt], &[Review]) -> Result<(), E>,
    ) -> Result<(), E> {
        check_size(&settings, 2 * BATCH_BYTES)?;
        // The first batch goes alone, to learn the id that the rest must use.
        let Some(first) = batches.recv().await else { return Ok(()) };
        let (attempts, response) = self.check_batch(&settings, first).await?;
        deliver(&attempts, &response.reviews)?;
        settings.dictionary = response.dictionary_id;
        let calls = ReceiverStream::new(batches).map(|batch| self.check_batch(&settings, batch));
        let mut replies = calls.buffered(CHECKS_IN_FLIGHT);
        while let Some(reply) = replies.next().await {
            let (attempts, response) = reply?;
            deliver(&attempts, &response.reviews)?;
        }
        Ok(())
    }

    async fn check_batch(
        &self,
        settings: &CheckRequest,
        batch: AttemptBatch,
    ) -> Result<(Vec<Attempt>, CheckResponse), ClientError> {
        let request = CheckRequest { attempts: batch.attempts, ..settings.clone() };
        let mut stub = stub!(self, PuzzleServiceClient<Transport>);
        let response = self.retrying(async || stub.check(self.request(request.clone())).await);
        let response = response.await?.into_inner();
        if response.reviews.len() != request.attempts.len() {
            return Err(ClientError::Contract("its reviews do not match the attempts"));
        }
        Ok((request.attempts, response))
    }
}
