//! Balanced sets and schedules, which the engine makes from a server's puzzles.

use crate::client::error::ClientError;
use crate::client::handle::Client;
use crate::engine::{
    Balance, BalanceGroup, PuzzleRequest, PuzzleSource, RateOptions, ScheduleOptions, ScheduledDay,
    generate_balanced, schedule,
};
use crate::puzzle::{Puzzle, PuzzleOptions, Rating};
use crate::solver::Unsolvable;

/// One dictionary on a server.
struct RemoteSource<'c> {
    client: &'c Client,
    id: String,
}

impl PuzzleSource for RemoteSource<'_> {
    type Error = ClientError;

    async fn puzzles(
        &self,
        count: u32,
        options: &PuzzleOptions,
    ) -> Result<Vec<Puzzle>, ClientError> {
        let mut page = Vec::new();
        let keep = |puzzles| {
            page.extend(puzzles);
            Ok::<(), ClientError>(())
        };
        self.client.generate(&self.id, count, options, keep).await?;
        Ok(page)
    }

    async fn ratings(
        &self,
        pairs: Vec<(String, String)>,
        options: &RateOptions,
    ) -> Result<Vec<Result<Rating, Unsolvable>>, ClientError> {
        self.client.rate_many(&self.id, pairs, options).await
    }
}

impl Client {
    /// As [`Engine::generate_balanced`](crate::Engine::generate_balanced).
    pub async fn generate_balanced<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        balance: Balance,
        options: &PuzzleOptions,
        deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<Option<BalanceGroup>, E> {
        let mut request = PuzzleRequest::new(options.clone(), count).map_err(ClientError::from)?;
        let (id, _) = self.pin_sequence(dictionary, &mut request.options, "a balanced set").await?;
        generate_balanced(&RemoteSource { client: self, id }, request, balance, deliver).await
    }

    /// As [`Engine::schedule`](crate::Engine::schedule).
    pub async fn schedule(
        &self,
        dictionary: &str,
        days: u32,
        options: &ScheduleOptions,
    ) -> Result<Vec<ScheduledDay>, ClientError> {
        options.validate(days)?;
        let mut options = options.clone();
        let (id, _) = self.pin_sequence(dictionary, &mut options.puzzles, "a schedule").await?;
        schedule(&RemoteSource { client: self, id }, days, &options).await
    }
}
