//! Check, a batch at a time, pinned to the dictionary that first answered.

use std::ops::Range;
use std::sync::Arc;

use futures::{FutureExt, Stream, stream};
use rungs_core::engine::{CheckOptions, QueryBatch};
use rungs_core::puzzle::{Attempt, Review};

use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::handle::{Client, check_size};
use crate::client::job::batches::{Reply, UnaryBatch, call_in_order};
use crate::client::job::placement::Placement;
use crate::client::job::unary::call;
use crate::proto::CheckRequest;

/// An attempt takes far longer than a length, so its batches are smaller.
const BATCH_ATTEMPTS: usize = 1000;

#[derive(Default)]
pub struct AttemptBatch {
    pub attempts: Vec<Attempt>,
    bytes: usize,
}

impl AttemptBatch {
    /// Cuts any number of attempts into batches.
    pub fn all_of(attempts: impl IntoIterator<Item = Attempt>) -> impl Iterator<Item = Self> {
        let mut attempts = attempts.into_iter().fuse();
        std::iter::from_fn(move || {
            let mut batch = Self::default();
            while !batch.is_full()
                && let Some(attempt) = attempts.next()
            {
                batch.push(attempt);
            }
            (!batch.attempts.is_empty()).then_some(batch)
        })
    }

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
        let batches = AttemptBatch::all_of(attempts);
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
        let deliver = |batch: AttemptBatch, reviews| deliver(batch.attempts, reviews);
        call_in_order(Placement::new(self, dictionary), settings, batches, deliver).await
    }
}

impl UnaryBatch for AttemptBatch {
    type Settings = CheckRequest;
    type Row = Review;

    fn rows(&self) -> usize {
        self.attempts.len()
    }

    fn pin(settings: &mut CheckRequest, id: String) {
        settings.dictionary = id;
    }

    fn weigh(_: &Review) -> usize {
        size_of::<Review>()
    }

    fn ask(
        &self,
        rows: Range<usize>,
        settings: CheckRequest,
        placement: Arc<Placement>,
    ) -> Reply<Review> {
        let attempts = self.attempts[rows].iter().cloned().map(Into::into).collect();
        check(placement, CheckRequest { attempts, ..settings }).boxed()
    }
}

async fn check(
    placement: Arc<Placement>,
    request: CheckRequest,
) -> Result<(String, Vec<Review>), ClientError> {
    let attempts = request.attempts.len();
    let send =
        |link: Link, request| async move { link.puzzles().check(link.request(request)).await };
    let response = call(&placement, request, send).await?.into_inner();
    if response.reviews.len() != attempts {
        return Err(ClientError::contract("its reviews do not match the attempts"));
    }
    let reviews: Result<_, _> = response.reviews.into_iter().map(Review::try_from).collect();
    Ok((response.dictionary_id, reviews.map_err(ClientError::unknown)?))
}
