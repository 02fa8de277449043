//! Check, a batch at a time, pinned to the dictionary that first answered.

use futures::{Stream, stream};

use super::batches::call_in_order;
use super::calls::{Client, check_size};
use super::connect::Transport;
use super::error::ClientError;
use super::revision;
use crate::engine::{CheckOptions, QueryBatch};
use crate::proto::CheckRequest;
use crate::proto::puzzle_service_client::PuzzleServiceClient;
use crate::puzzle::{Attempt, Review};

/// An attempt takes far longer than a length, so its batches are smaller.
const BATCH_ATTEMPTS: usize = 1000;

#[derive(Default)]
pub struct AttemptBatch {
    attempts: Vec<Attempt>,
    bytes: usize,
}

impl AttemptBatch {
    pub fn push(&mut self, attempt: Attempt) {
        let texts = attempt.words.iter().chain([&attempt.begin, &attempt.end]);
        self.bytes += texts.map(|text| text.len() + 2).sum::<usize>();
        self.attempts.push(attempt);
    }

    pub fn is_full(&self) -> bool {
        self.attempts.len() >= BATCH_ATTEMPTS || self.bytes >= QueryBatch::FULL_BYTES
    }
}

impl Client {
    /// Judges whole or partial ladders, in order, and gives hints.
    pub async fn check_many(
        &self,
        dictionary: &str,
        attempts: impl IntoIterator<Item = Attempt>,
        options: &CheckOptions,
    ) -> Result<Vec<Review>, ClientError> {
        let mut attempts = attempts.into_iter().fuse();
        let batches = std::iter::from_fn(move || {
            let mut batch = AttemptBatch::default();
            while !batch.is_full()
                && let Some(attempt) = attempts.next()
            {
                batch.push(attempt);
            }
            (!batch.attempts.is_empty()).then_some(batch)
        });
        let mut all = Vec::new();
        let keep = |_, reviews| {
            all.extend(reviews);
            Ok::<(), ClientError>(())
        };
        self.check_batches(dictionary, stream::iter(batches), options, keep).await?;
        Ok(all)
    }

    pub(crate) async fn check_batches<E: From<ClientError>>(
        &self,
        dictionary: &str,
        batches: impl Stream<Item = AttemptBatch>,
        options: &CheckOptions,
        mut deliver: impl FnMut(Vec<Attempt>, Vec<Review>) -> Result<(), E>,
    ) -> Result<(), E> {
        let settings = CheckRequest::new(dictionary, options.clone());
        check_size(&settings, 2 * QueryBatch::FULL_BYTES)?;
        let call = |dictionary, batch| {
            self.check_batch(CheckRequest { dictionary, ..settings.clone() }, batch)
        };
        call_in_order(dictionary, batches, call, |(attempts, reviews)| deliver(attempts, reviews))
            .await
    }

    /// Gives the dictionary's id, and the attempts back with their reviews.
    async fn check_batch(
        &self,
        settings: CheckRequest,
        batch: AttemptBatch,
    ) -> Result<(String, (Vec<Attempt>, Vec<Review>)), ClientError> {
        let attempts = batch.attempts.into_iter().map(Into::into).collect();
        let request = CheckRequest { attempts, ..settings };
        let call = || async {
            let mut stub = stub!(self, PuzzleServiceClient<Transport>);
            revision::require(
                request.revised_feature(),
                stub.check(self.request(request.clone())).await,
            )
        };
        let response = self.retrying(call).await?.into_inner();
        if response.reviews.len() != request.attempts.len() {
            return Err(ClientError::contract("its reviews do not match the attempts"));
        }
        let reviews: Result<_, _> = response.reviews.into_iter().map(Review::try_from).collect();
        let attempts = request.attempts.into_iter().map(Into::into).collect();
        Ok((response.dictionary_id, (attempts, reviews.map_err(ClientError::unknown)?)))
    }
}
