//! Check and Rate. Each batch is sent as unary calls, several at a time.

use std::sync::Arc;

use futures::{FutureExt, Stream, StreamExt, TryFutureExt, future, stream};
use rungs_core::engine::{Check, FULL_BATCH, Judged, Rate, in_batches};
use rungs_core::{Attempt, CheckOptions, RateOptions, Rating, Review, Unsolvable};

use super::{Remote, check_size};
use crate::client::Client;
use crate::client::error::ClientError;
use crate::client::link::Link;
use crate::client::placement::Placement;
use crate::client::repeat::unary;
use crate::client::spread::{PieceSize, spread, text_bytes};
use crate::proto::{CheckRequest, RateRequest};

type Attempts = Arc<Vec<Attempt>>;

impl Client {
    /// Gives chosen pairs, in order, the figures that generated ones have.
    pub async fn rate_many<W: AsRef<str>>(
        &self,
        dictionary: &str,
        pairs: impl IntoIterator<Item = (W, W)>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
        // Collected, since the closure would keep the future from being `Send`.
        let pairs = Vec::from_iter(
            pairs.into_iter().map(|(begin, end)| Attempt::of_pair((begin.as_ref(), end.as_ref()))),
        );
        self.rate_with_answers(dictionary, pairs, options).await
    }

    /// As [`Engine::rate_with_answers`](rungs_core::Engine::rate_with_answers).
    pub async fn rate_with_answers(
        &self,
        dictionary: &str,
        pairs: impl IntoIterator<Item = Attempt>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
        let batches = stream::iter(in_batches(pairs));
        self.all(dictionary, Rate { batches, options: options.clone() }).await
    }

    /// Judges whole or partial ladders, in order, and gives hints.
    pub async fn check_many(
        &self,
        dictionary: &str,
        attempts: impl IntoIterator<Item = Attempt>,
        options: &CheckOptions,
    ) -> Result<Vec<Review>, ClientError> {
        let batches = stream::iter(in_batches(attempts));
        self.all(dictionary, Check { batches, options: options.clone() }).await
    }
}

impl<S: Stream<Item = Vec<Attempt>>> Remote for Check<S> {
    fn send(
        self,
        placement: Arc<Placement>,
    ) -> impl Stream<Item = Result<Self::Group, ClientError>> {
        let request = CheckRequest::new(self.options);
        in_pieces(placement, request, self.batches, check, |judged| {
            size_of_val(&judged.results[..])
        })
    }
}

async fn check(
    placement: Arc<Placement>,
    request: CheckRequest,
    asked: Attempts,
) -> Result<Vec<Review>, ClientError> {
    let attempts = asked.iter().cloned().map(Into::into).collect();
    let request = CheckRequest { dictionary: placement.dictionary(), attempts, ..request };
    let send =
        |link: Link, request| async move { link.puzzles().check(link.request(request)).await };
    let response = unary(&placement, request, send).await?.into_inner();
    if response.reviews.len() != asked.len() {
        return Err(ClientError::contract("its reviews do not match the attempts"));
    }
    placement.pin(response.dictionary_id);
    let reviews: Result<_, _> = response.reviews.into_iter().map(Review::try_from).collect();
    reviews.map_err(ClientError::unknown)
}

impl<S: Stream<Item = Vec<Attempt>>> Remote for Rate<S> {
    fn send(
        self,
        placement: Arc<Placement>,
    ) -> impl Stream<Item = Result<Self::Group, ClientError>> {
        in_pieces(placement, RateRequest::new(self.options), self.batches, rate, |judged| {
            let lists = judged.results.iter().flatten().flat_map(|rating| {
                [&rating.puzzle.ladder, &rating.puzzle.clues, &rating.answer, &rating.clues]
            });
            size_of_val(&judged.results[..]) + text_bytes(lists)
        })
    }
}

/// Asks for fewer at a time where long ladders would overfill a response.
async fn rate(
    placement: Arc<Placement>,
    mut settings: RateRequest,
    pairs: Attempts,
) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
    let (mut ratings, mut at_once) = (Vec::new(), pairs.len());
    while ratings.len() < pairs.len() {
        let asked = at_once.min(pairs.len() - ratings.len());
        settings.dictionary = placement.dictionary();
        let request = settings.with_pairs(&pairs[ratings.len()..][..asked]);
        let send =
            |link: Link, request| async move { link.puzzles().rate(link.request(request)).await };
        let response = match unary(&placement, request, send).await {
            Err(error) if error.has_reason("RESPONSE_TOO_LARGE") && at_once > 1 => {
                at_once = at_once.div_ceil(4);
                continue;
            }
            response => response?.into_inner(),
        };
        if response.ratings.len() != asked {
            return Err(ClientError::contract("its ratings do not match the queries"));
        }
        placement.pin(response.dictionary_id);
        for rating in response.ratings {
            ratings.push(rating.read().map_err(ClientError::unknown)?);
        }
    }
    Ok(ratings)
}

/// Gives `ask` a copy of `request`, which has no rows, with each batch. Among replicas, a batch is
/// cut into pieces first.
fn in_pieces<R: prost::Message + Clone, T: Send + 'static, F>(
    placement: Arc<Placement>,
    request: R,
    batches: impl Stream<Item = Vec<Attempt>>,
    ask: fn(Arc<Placement>, R, Attempts) -> F,
    weigh: fn(&Judged<T>) -> usize,
) -> impl Stream<Item = Result<Judged<T>, ClientError>>
where
    F: Future<Output = Result<Vec<T>, ClientError>> + Send + 'static,
{
    let too_large = check_size(&request, 2 * FULL_BATCH).err().map(Err);
    let state = (Box::pin(batches), Vec::new(), PieceSize::new(), true);
    let job = placement.clone();
    let pieces = stream::unfold(state, move |(mut batches, mut rows, size, is_first)| {
        let (placement, request) = (job.clone(), request.clone());
        async move {
            while rows.is_empty() {
                rows = batches.next().await?;
            }
            let most =
                if placement.client.replicas.are_several() { size.rows() } else { usize::MAX };
            let unsent = rows.split_off(most.min(rows.len()));
            let (count, attempts) = (rows.len(), Arc::new(rows));
            let reply = ask(placement, request, attempts.clone());
            let mut reply = reply.map_ok(|results| Judged { attempts, results }).boxed();
            if is_first {
                // The first piece goes alone, to learn the id that the rest must use.
                reply = future::ready(reply.await).boxed();
            }
            Some((size.timed(count, stream::once(reply)), (batches, unsent, size, false)))
        }
    });
    stream::iter(too_large).chain(spread(placement, pieces, weigh))
}
