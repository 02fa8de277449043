//! Generate, resumed after the last puzzle received, and CountPuzzles.

use super::calls::{Client, check_size};
use super::connect::Transport;
use super::error::ClientError;
use super::retry::{Retry, Stop, ended_early};
use super::revision;
use crate::dictionary::RarityDefaults;
use crate::engine::{PuzzleCount, PuzzleRequest};
use crate::proto::puzzle_service_client::PuzzleServiceClient;
use crate::proto::{CountPuzzlesRequest, GenerateRequest, Range};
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
        deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<u32, E> {
        let checked = PuzzleRequest::new(options.clone(), count).map_err(ClientError::from)?;
        let request = self.sequence(dictionary, checked.options, count).await?;
        self.by_deadline(self.generate_resuming(request, deliver)).await
    }

    /// Counts a whole sequence, by steps and then by detours. Its `skip` is ignored.
    pub async fn count_puzzles(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<Vec<PuzzleCount>, ClientError> {
        options.validate()?;
        let request = CountPuzzlesRequest {
            sequence: Some(self.sequence(dictionary, options.clone(), 0).await?),
        };
        let call = || async {
            let mut stub = stub!(self, PuzzleServiceClient<Transport>);
            revision::require(
                Some("counting puzzles"),
                stub.count_puzzles(self.request(request.clone())).await,
            )
        };
        Ok(self.retrying(call).await?.into_inner().counts.into_iter().map(Into::into).collect())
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
    ) -> Result<GenerateRequest, ClientError> {
        let dictionary = match options.shard {
            (0, 1) => dictionary.to_owned(),
            _ => self.pin_sequence(dictionary, &mut options, "a shard").await?.0,
        };
        let request = GenerateRequest::new(&dictionary, options, count);
        check_size(&request, 0)?;
        Ok(request)
    }

    /// Settles the defaults and the shard in `options`, and gives the dictionary's id
    /// and the count of positions. `purpose` is named if the server is too old.
    pub(super) async fn pin_sequence(
        &self,
        dictionary: &str,
        options: &mut PuzzleOptions,
        purpose: &str,
    ) -> Result<(String, u64), ClientError> {
        options.settle(RarityDefaults::of(dictionary));
        let nowhere = PuzzleOptions { positions: NO_POSITIONS, shard: (0, 1), ..options.clone() };
        let request = GenerateRequest::new(dictionary, nowhere, 1);
        check_size(&request, 0)?;
        let call = || async {
            let mut stub = stub!(self, PuzzleServiceClient<Transport>);
            let reply = revision::require(
                Some(purpose),
                stub.generate(self.request(request.clone())).await,
            );
            reply?.into_inner().message().await?.ok_or_else(ended_early)
        };
        let response = self.retrying(call).await?;
        options.settle_shard(response.position_count);
        Ok((response.dictionary_id, response.position_count))
    }

    async fn generate_resuming<E: From<ClientError>>(
        &self,
        mut request: GenerateRequest,
        mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<u32, E> {
        let (wanted, mut next_index, mut retry) = (request.count, request.skip, Retry::new(self));
        while request.count > 0 {
            let call = async {
                let mut stub = stub!(self, PuzzleServiceClient<Transport>);
                let reply = stub.generate(self.request(request.clone())).await;
                let reply = revision::require(request.revised_feature(), reply)?;
                let has_positions = revision::is_revised(reply.metadata());
                let (mut stream, mut exhausted) = (reply.into_inner(), false);
                while let Some(response) = stream.message().await? {
                    if response.puzzles.len() > request.count as usize {
                        return Err(Stop::Caller(
                            ClientError::contract("it sent too many puzzles").into(),
                        ));
                    }
                    request.dictionary = response.dictionary_id;
                    exhausted |= response.exhausted;
                    let numbered = (next_index..).zip(response.puzzles);
                    let puzzles: Vec<_> = numbered
                        .map(|(index, puzzle)| Puzzle { index, ..puzzle.read(has_positions) })
                        .collect();
                    if let Some(last) = puzzles.last() {
                        next_index = last.index + 1;
                        exhausted |=
                            !resume_after(&mut request, last.position, puzzles.len() as u32);
                        retry.progressed();
                        deliver(puzzles).map_err(Stop::Caller)?;
                    }
                    if exhausted {
                        return Ok(());
                    }
                }
                if request.count == 0 { Ok(()) } else { Err(ended_early().into()) }
            };
            match call.await {
                Ok(()) => break,
                Err(Stop::Call(_)) if request.count == 0 => break,
                Err(stop) => retry.after(stop).await?,
            }
        }
        Ok(wanted - request.count)
    }
}

/// Makes a request ask for what follows some puzzles, and tells whether anything can.
/// Going by position takes no time, but would forget which ends are used.
fn resume_after(request: &mut GenerateRequest, last_position: Option<u64>, puzzles: u32) -> bool {
    request.count -= puzzles;
    let Some(last) = last_position.filter(|_| !request.distinct_endpoints) else {
        request.skip = request.skip.saturating_add(puzzles.into());
        return true;
    };
    let max = request.positions.and_then(|positions| positions.max);
    (request.skip, request.positions) = (0, Some(Range { min: Some(last.saturating_add(1)), max }));
    max.is_none_or(|max| last < max)
}
