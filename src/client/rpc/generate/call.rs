//! One call of Generate, resumed after the last puzzle received.

use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::job::resume::{Messages, Received, Resumable, messages};
use crate::client::retry::Stop;
use crate::proto::{GenerateRequest, GenerateResponse, Range};
use crate::puzzle::Puzzle;

#[derive(Clone)]
pub struct GenerateCall {
    /// Asks for the puzzles that have yet to come.
    request: GenerateRequest,
    next_index: u64,
    is_exhausted: bool,
}

impl GenerateCall {
    pub fn new(request: GenerateRequest) -> Self {
        Self { next_index: request.skip, request, is_exhausted: false }
    }
}

impl Resumable for GenerateCall {
    type Message = Received<GenerateResponse>;
    type Item = Vec<Puzzle>;

    fn start(&mut self, link: Link) -> Messages<Self::Message> {
        let request = link.request(self.request.clone());
        messages(self.request.revised_feature(), async move { link.generate(request).await })
    }

    fn enter(&mut self, received: Self::Message) -> Result<Option<Vec<Puzzle>>, Stop> {
        let Received { message, is_revised } = received;
        if message.puzzles.len() > self.request.count as usize {
            return Err(ClientError::contract("it sent too many puzzles").into());
        }
        self.request.dictionary = message.dictionary_id;
        self.is_exhausted = message.exhausted;
        let numbered = (self.next_index..).zip(message.puzzles);
        let puzzles: Vec<_> =
            numbered.map(|(index, puzzle)| Puzzle { index, ..puzzle.read(is_revised) }).collect();
        let Some(last) = puzzles.last() else { return Ok(None) };
        self.next_index = last.index + 1;
        self.is_exhausted |= !resume_after(&mut self.request, last.position, puzzles.len() as u32);
        Ok(Some(puzzles))
    }

    fn is_owed(&self) -> bool {
        self.request.count > 0 && !self.is_exhausted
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
