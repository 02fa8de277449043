//! Rate, a batch at a time.

use std::ops::Range;
use std::sync::Arc;

use futures::{FutureExt, Stream, StreamExt, stream};
use rungs_core::engine::{QueryBatch, RateOptions};
use rungs_core::puzzle::{Attempt, Rating};
use rungs_core::solver::Unsolvable;

use super::check::AttemptBatch;
use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::handle::{Client, check_size};
use crate::client::job::batches::{Reply, UnaryBatch, call_in_order};
use crate::client::job::placement::Placement;
use crate::client::job::spread::WORD_BYTES;
use crate::client::job::unary::call;
use crate::proto::RateRequest;

type Ratings = Vec<Result<Rating, Unsolvable>>;

impl Client {
    /// Gives chosen pairs, in order, the figures that generated ones have.
    pub async fn rate_many<W: AsRef<str>>(
        &self,
        dictionary: &str,
        pairs: impl IntoIterator<Item = (W, W)>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
        let pairs =
            pairs.into_iter().map(|(begin, end)| Attempt::of_pair((begin.as_ref(), end.as_ref())));
        self.rate_with_answers(dictionary, pairs, options).await
    }

    /// As [`Engine::rate_with_answers`](rungs_core::Engine::rate_with_answers).
    pub async fn rate_with_answers(
        &self,
        dictionary: &str,
        pairs: impl IntoIterator<Item = Attempt>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
        let mut all = Vec::new();
        let keep = |_, ratings| {
            all.extend(ratings);
            Ok::<(), ClientError>(())
        };
        self.rate_batches(dictionary, stream::iter(AttemptBatch::all_of(pairs)), options, keep)
            .await?;
        Ok(all)
    }

    pub(crate) async fn rate_batches<E: From<ClientError>>(
        &self,
        dictionary: &str,
        batches: impl Stream<Item = AttemptBatch>,
        options: &RateOptions,
        mut deliver: impl FnMut(Vec<Attempt>, Ratings) -> Result<(), E>,
    ) -> Result<(), E> {
        options.validate().map_err(ClientError::from)?;
        let settings = RateRequest::new(dictionary, options.clone());
        check_size(&settings, 2 * QueryBatch::FULL_BYTES)?;
        let batches = batches.map(|batch| PairBatch(batch.attempts));
        let deliver = |PairBatch(pairs), ratings| deliver(pairs, ratings);
        call_in_order(Placement::new(self, dictionary), settings, batches, deliver).await
    }
}

struct PairBatch(Vec<Attempt>);

impl UnaryBatch for PairBatch {
    type Settings = RateRequest;
    type Row = Result<Rating, Unsolvable>;

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn pin(settings: &mut RateRequest, id: String) {
        settings.dictionary = id;
    }

    fn weigh(rating: &Self::Row) -> usize {
        size_of_val(rating)
            + rating
                .iter()
                .flat_map(Rating::texts)
                .map(|text| WORD_BYTES + text.len())
                .sum::<usize>()
    }

    fn ask(
        &self,
        rows: Range<usize>,
        settings: RateRequest,
        placement: Arc<Placement>,
    ) -> Reply<Self::Row> {
        rate(placement, settings, self.0[rows].to_vec()).boxed()
    }
}

/// Asks for fewer at a time where long ladders would overfill a response.
async fn rate(
    placement: Arc<Placement>,
    mut settings: RateRequest,
    pairs: Vec<Attempt>,
) -> Result<(String, Ratings), ClientError> {
    let (mut ratings, mut at_once) = (Vec::new(), pairs.len());
    while ratings.len() < pairs.len() {
        let asked = at_once.min(pairs.len() - ratings.len());
        let request = settings.with_pairs(&pairs[ratings.len()..][..asked]);
        let send =
            |link: Link, request| async move { link.puzzles().rate(link.request(request)).await };
        let response = match call(&placement, request, send).await {
            Err(error) if error.has_reason("RESPONSE_TOO_LARGE") && at_once > 1 => {
                at_once = at_once.div_ceil(4);
                continue;
            }
            response => response?.into_inner(),
        };
        if response.ratings.len() != asked {
            return Err(ClientError::contract("its ratings do not match the queries"));
        }
        settings.dictionary = response.dictionary_id;
        for rating in response.ratings {
            ratings.push(rating.read().map_err(ClientError::unknown)?);
        }
    }
    Ok((settings.dictionary, ratings))
}
