//! Generating and counting puzzles.

use std::sync::Arc;

use super::call::GenerateCall;
use super::pieces::{count_once, count_spread, generate_spread};
use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::handle::{Client, check_size};
use crate::client::job::placement::Placement;
use crate::client::job::resume::Resuming;
use crate::client::job::unary::call;
use crate::client::retry::ended_early;
use crate::client::revision;
use crate::dictionary::RarityDefaults;
use crate::engine::{PuzzleCount, PuzzleRequest};
use crate::proto::GenerateRequest;
use crate::puzzle::{NO_POSITIONS, Puzzle, PuzzleOptions};

impl Client {
    /// Makes `count` puzzles, or all that exist if those are fewer. `deliver`
    /// gets them in order, some at a time, and an error from it ends the call.
    /// Returns how many there were.
    pub async fn generate<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        options: &PuzzleOptions,
        mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<u32, E> {
        let checked = PuzzleRequest::new(options.clone(), count).map_err(ClientError::from)?;
        let Sequence { placement, request, split } =
            self.sequence(dictionary, checked.options, count).await?;
        let mut made = 0;
        let mut deliver = |puzzles: Vec<Puzzle>| {
            made += puzzles.len() as u32;
            deliver(puzzles)
        };
        let generating = async {
            if let Some(position_count) = split {
                return generate_spread(placement, request, position_count, deliver).await;
            }
            let mut run = Resuming::new(placement, GenerateCall::new(request));
            while let Some(puzzles) = run.next().await? {
                deliver(puzzles)?;
            }
            Ok(())
        };
        self.by_deadline(generating).await?;
        Ok(made)
    }

    /// Counts a whole sequence, by steps and then by detours. Its `skip` is ignored.
    pub async fn count_puzzles(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<Vec<PuzzleCount>, ClientError> {
        options.validate()?;
        let Sequence { placement, request, split } =
            self.sequence(dictionary, options.clone(), 0).await?;
        match split {
            Some(position_count) => count_spread(placement, request, position_count).await,
            None => count_once(placement, request).await,
        }
    }

    /// Every [`Puzzle::position`] of a seeded order is below this, whatever `positions` says.
    pub async fn position_count(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<u64, ClientError> {
        options.validate()?;
        Ok(self.pin_sequence(dictionary, &mut options.clone(), "position_count").await?.1)
    }

    async fn sequence(
        &self,
        dictionary: &str,
        mut options: PuzzleOptions,
        count: u32,
    ) -> Result<Sequence, ClientError> {
        // With distinct ends, each puzzle depends on all those before it.
        let may_split = !options.distinct_endpoints;
        let (are_several, is_shard) = (self.replicas.are_several(), options.shard != (0, 1));
        let mut placement = Placement::new(self, dictionary);
        let (mut id, mut split) = (dictionary.to_owned(), None);
        if are_several || is_shard {
            match pin(&placement, dictionary, &mut options, "a shard").await {
                Ok(pinned) => {
                    (id, split) = (pinned.0, (are_several && may_split).then_some(pinned.1))
                }
                // Replicas that know no positions can still stand in for each other.
                Err(error) if error.has_reason(revision::TOO_OLD) && !is_shard => {
                    placement = Placement::new(self, dictionary);
                }
                Err(error) => return Err(error),
            }
        }
        let request = GenerateRequest::new(&id, options, count);
        check_size(&request, 0)?;
        Ok(Sequence { placement, request, split })
    }

    /// Settles the defaults and the shard in `options`, and gives the dictionary's id
    /// and the count of positions. `purpose` is named if the server is too old.
    pub(crate) async fn pin_sequence(
        &self,
        dictionary: &str,
        options: &mut PuzzleOptions,
        purpose: &'static str,
    ) -> Result<(String, u64), ClientError> {
        pin(&Placement::new(self, dictionary), dictionary, options, purpose).await
    }
}

struct Sequence {
    placement: Arc<Placement>,
    request: GenerateRequest,
    /// The count of positions, if replicas are to share them.
    split: Option<u64>,
}

async fn pin(
    placement: &Arc<Placement>,
    dictionary: &str,
    options: &mut PuzzleOptions,
    purpose: &'static str,
) -> Result<(String, u64), ClientError> {
    options.settle(RarityDefaults::of(dictionary));
    let nowhere = PuzzleOptions { positions: NO_POSITIONS, shard: (0, 1), ..options.clone() };
    let request = GenerateRequest::new(dictionary, nowhere, 1);
    check_size(&request, 0)?;
    let send = move |link: Link, request| async move {
        let reply = link.puzzles().generate(link.request(request)).await;
        let mut stream = revision::require(Some(purpose), reply)?.into_inner();
        let response = stream.message().await?.ok_or_else(ended_early)?;
        // Leaving before the end would count as cancelling.
        stream.trailers().await?;
        Ok(response)
    };
    let response = call(placement, request, send).await?;
    options.settle_shard(response.position_count);
    Ok((response.dictionary_id, response.position_count))
}
