//! Rate, a batch at a time.

use futures::{Stream, stream};

use super::batches::call_in_order;
use super::calls::{Client, check_size};
use super::connect::Transport;
use super::error::ClientError;
use super::revision;
use crate::engine::{Queries, QueryBatch, RateOptions};
use crate::proto::puzzle_service_client::PuzzleServiceClient;
use crate::proto::{Query, RateRequest};
use crate::puzzle::Rating;
use crate::solver::Unsolvable;

type Ratings = Vec<Result<Rating, Unsolvable>>;

impl Client {
    /// Gives chosen pairs, in order, the figures that generated ones have.
    pub async fn rate_many<W: AsRef<str>>(
        &self,
        dictionary: &str,
        pairs: impl IntoIterator<Item = (W, W)>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
        let mut all = Vec::new();
        let keep = |_, ratings| {
            all.extend(ratings);
            Ok::<(), ClientError>(())
        };
        self.rate_batches(dictionary, stream::iter(QueryBatch::all_of(pairs)), options, keep)
            .await?;
        Ok(all)
    }

    pub(crate) async fn rate_batches<E: From<ClientError>>(
        &self,
        dictionary: &str,
        batches: impl Stream<Item = QueryBatch>,
        options: &RateOptions,
        mut deliver: impl FnMut(QueryBatch, Ratings) -> Result<(), E>,
    ) -> Result<(), E> {
        options.validate().map_err(ClientError::from)?;
        let settings = RateRequest::new(dictionary, options.clone());
        check_size(&settings, 2 * QueryBatch::FULL_BYTES)?;
        let call = |dictionary, batch| {
            self.rate_batch(RateRequest { dictionary, ..settings.clone() }, batch)
        };
        call_in_order(dictionary, batches, call, |(batch, ratings)| deliver(batch, ratings)).await
    }

    /// Asks for fewer at a time where long ladders would overfill a response.
    async fn rate_batch(
        &self,
        mut request: RateRequest,
        batch: QueryBatch,
    ) -> Result<(String, (QueryBatch, Ratings)), ClientError> {
        let (mut ratings, mut at_once) = (Vec::new(), batch.count());
        while ratings.len() < batch.count() {
            let queries =
                (ratings.len()..batch.count()).take(at_once).map(|index| batch.get(index));
            request.queries = queries
                .map(|[begin, end]| Query { begin: begin.into(), end: end.into() })
                .collect();
            let call = || async {
                let mut stub = stub!(self, PuzzleServiceClient<Transport>);
                revision::require(Some("rating"), stub.rate(self.request(request.clone())).await)
            };
            let response = match self.retrying(call).await {
                Err(ClientError::Refused { reason, .. })
                    if reason == "RESPONSE_TOO_LARGE" && at_once > 1 =>
                {
                    at_once = at_once.div_ceil(4);
                    continue;
                }
                response => response?.into_inner(),
            };
            if response.ratings.len() != request.queries.len() {
                return Err(ClientError::contract("its ratings do not match the queries"));
            }
            request.dictionary = response.dictionary_id;
            for rating in response.ratings {
                ratings.push(rating.read().map_err(ClientError::unknown)?);
            }
        }
        Ok((request.dictionary, (batch, ratings)))
    }
}
