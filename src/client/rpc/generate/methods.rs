//! Generating and counting puzzles.

use std::sync::Arc;

use rungs_core::engine::{BalanceGroup, PuzzleCount, PuzzleRequest};
use rungs_core::puzzle::{Balance, NO_POSITIONS, Puzzle, PuzzleOptions};

use super::call::GenerateCall;
use super::pieces::{count_in_parts, generate_spread};
use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::handle::{Client, check_size};
use crate::client::job::placement::Placement;
use crate::client::job::resume::Resuming;
use crate::client::job::spread::pieces_at_once;
use crate::client::job::unary::call;
use crate::client::retry::ended_early;
use crate::client::rpc::look_up::look_up;
use crate::proto::GenerateRequest;

/// A count's parts, for each that runs at once: spare ones let a quick replica take more.
const COUNT_ROUNDS: usize = 2;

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
        let mut made = 0;
        let deliver = |puzzles: Vec<Puzzle>| {
            made += puzzles.len() as u32;
            deliver(puzzles)
        };
        self.generate_until_dry(dictionary, count, options.clone(), deliver).await?;
        Ok(made)
    }

    /// As [`Engine::generate_balanced`](rungs_core::Engine::generate_balanced).
    pub async fn generate_balanced<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        balance: Balance,
        options: &PuzzleOptions,
        deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<Option<BalanceGroup>, E> {
        self.generate_until_dry(dictionary, count, options.clone().balance(balance), deliver).await
    }

    /// Returns the group that cut a balanced set short, if one did.
    pub(crate) async fn generate_until_dry<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        options: PuzzleOptions,
        mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<Option<BalanceGroup>, E> {
        let checked = PuzzleRequest::new(options, count).map_err(ClientError::from)?;
        let Sequence { placement, request, split } =
            self.sequence(dictionary, checked.options, count).await?;
        let generating = async {
            if let Some(position_count) = split {
                return generate_spread(placement, request, position_count, deliver)
                    .await
                    .map(|()| None);
            }
            let mut run = Resuming::new(placement, GenerateCall::new(request));
            while let Some(puzzles) = run.next().await? {
                deliver(puzzles)?;
            }
            Ok(run.call().ran_dry)
        };
        self.by_deadline(generating).await
    }

    /// Counts a whole sequence, by steps and then by detours. Its `skip` is ignored.
    pub async fn count_puzzles(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<Vec<PuzzleCount>, ClientError> {
        self.count_with_progress(dictionary, options, |_, _| {}).await
    }

    /// `progress` is told how many parts of the count are done, and how many there are.
    pub(crate) async fn count_with_progress(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
        progress: impl FnMut(u64, u64),
    ) -> Result<Vec<PuzzleCount>, ClientError> {
        options.validate()?;
        let (placement, mut id, mut options) =
            (Placement::new(self, dictionary), dictionary.to_owned(), options.clone());
        let is_shared = self.replicas.are_several();
        if !crate::proto::shard_fits_request(&options) {
            id = Self::locate_shard(&placement, dictionary, &mut options).await?.0;
        } else if is_shared {
            id = look_up(&placement, id, Vec::new()).await?.dictionary_id;
        }
        let parts = if is_shared { COUNT_ROUNDS * pieces_at_once(&placement) } else { 1 };
        let request = GenerateRequest::new(&id, options, 0);
        check_size(&request, 0)?;
        count_in_parts(placement, request, parts as u32, progress).await
    }

    /// Every [`Puzzle::position`] of a seeded order is below this, whatever `positions` says.
    pub async fn position_count(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<u64, ClientError> {
        options.validate()?;
        let placement = Placement::new(self, dictionary);
        Ok(Self::locate_shard(&placement, dictionary, &mut options.clone()).await?.1)
    }

    async fn sequence(
        &self,
        dictionary: &str,
        mut options: PuzzleOptions,
        count: u32,
    ) -> Result<Sequence, ClientError> {
        let looks_back =
            options.distinct_endpoints || options.distinct_runs || options.balance.is_some();
        let is_shared = self.replicas.are_several() && !looks_back;
        let (placement, mut id, mut split) =
            (Placement::new(self, dictionary), dictionary.to_owned(), None);
        if is_shared || !crate::proto::shard_fits_request(&options) {
            let position_count;
            (id, position_count) = Self::locate_shard(&placement, dictionary, &mut options).await?;
            split = is_shared.then_some(position_count);
        }
        let request = GenerateRequest::new(&id, options, count);
        check_size(&request, 0)?;
        Ok(Sequence { placement, request, split })
    }

    /// Asks a server how many positions the order has, and turns the shard in `options` into
    /// positions. Gives the dictionary's id and that count.
    pub(in crate::client::rpc) async fn locate_shard(
        placement: &Arc<Placement>,
        dictionary: &str,
        options: &mut PuzzleOptions,
    ) -> Result<(String, u64), ClientError> {
        let nowhere = options.clone().positions(NO_POSITIONS).shard((0, 1));
        let request = GenerateRequest::new(dictionary, nowhere, 1);
        check_size(&request, 0)?;
        let send = move |link: Link, request| async move {
            let mut stream = link.puzzles().generate(link.request(request)).await?.into_inner();
            let response = stream.message().await?.ok_or_else(ended_early)?;
            // Leaving before the end would count as cancelling.
            stream.trailers().await?;
            Ok(response)
        };
        let response = call(placement, request, send).await?;
        (options.positions, options.shard) =
            (options.positions_among(response.position_count), (0, 1));
        Ok((response.dictionary_id, response.position_count))
    }
}

struct Sequence {
    placement: Arc<Placement>,
    request: GenerateRequest,
    /// The count of positions, if replicas are to share them.
    split: Option<u64>,
}
