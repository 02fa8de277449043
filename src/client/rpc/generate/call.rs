//! One call of Generate, resumed after the last puzzle received.

use rungs_core::engine::BalanceGroup;
use rungs_core::puzzle::{Puzzle, PuzzleOptions};

use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::job::resume::{Messages, Resumable, messages};
use crate::client::retry::Stop;
use crate::proto::{Balance, GenerateRequest, GenerateResponse, Range, Shard};

#[derive(Clone)]
pub struct GenerateCall {
    /// Asks for the puzzles that have yet to come.
    request: GenerateRequest,
    next_index: u64,
    is_exhausted: bool,
    pub ran_dry: Option<BalanceGroup>,
}

impl GenerateCall {
    pub fn new(request: GenerateRequest) -> Self {
        Self { next_index: request.skip, request, is_exhausted: false, ran_dry: None }
    }

    /// Makes the request ask for what follows some puzzles. Going by position takes no time,
    /// but would forget which ends and runs are used and whose turn it is.
    fn resume_after(&mut self, puzzles: u32, last_position: u64, position_count: u64) {
        let request = &mut self.request;
        request.count -= puzzles;
        if request.distinct_endpoints
            || request.distinct_runs
            || request.balance() != Balance::Unspecified
        {
            request.skip = request.skip.saturating_add(puzzles.into());
            return;
        }
        if let Some(Shard { index, count }) = request.shard.take() {
            let shard = PuzzleOptions::default().shard((index.into(), count.into()));
            request.positions = Some(shard.positions_among(position_count).into());
        }
        let max = request.positions.and_then(|positions| positions.max);
        let min = Some(last_position.saturating_add(1));
        (request.skip, request.positions) = (0, Some(Range { min, max }));
        self.is_exhausted |= max.is_some_and(|max| last_position >= max);
    }
}

impl Resumable for GenerateCall {
    type Message = GenerateResponse;
    type Item = Vec<Puzzle>;

    fn start(&mut self, link: Link) -> Messages<GenerateResponse> {
        let request = link.request(self.request.clone());
        messages(async move { link.generate(request).await })
    }

    fn enter(&mut self, response: GenerateResponse) -> Result<Option<Vec<Puzzle>>, Stop> {
        let GenerateResponse { dictionary_id, puzzles, exhausted, position_count, ran_dry } =
            response;
        if puzzles.len() > self.request.count as usize {
            return Err(ClientError::contract("it sent too many puzzles").into());
        }
        (self.request.dictionary, self.is_exhausted) = (dictionary_id, exhausted);
        self.ran_dry = ran_dry.map(TryInto::try_into).transpose().map_err(ClientError::unknown)?;
        let Some(last) = puzzles.last() else { return Ok(None) };
        self.resume_after(puzzles.len() as u32, last.position, position_count);
        let numbered = (self.next_index..).zip(puzzles);
        let puzzles: Vec<_> = numbered
            .map(|(index, puzzle)| crate::proto::Puzzle { index, ..puzzle }.read(true))
            .collect();
        self.next_index += puzzles.len() as u64;
        Ok(Some(puzzles))
    }

    fn is_owed(&self) -> bool {
        self.request.count > 0 && !self.is_exhausted
    }
}
