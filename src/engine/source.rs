//! Puzzles and ratings from this process or from servers, for work that is
//! built on them and so need be written only once.

use std::collections::VecDeque;

use super::error::Error;
use super::rate::RateOptions;
use crate::puzzle::{Puzzle, PuzzleOptions, Rating};
use crate::solver::Unsolvable;

/// Pages double up to this size, so that neither a short job nor a long one wastes much.
const LARGEST_PAGE: u32 = 8192;

/// One dictionary, wherever it is.
pub trait PuzzleSource {
    type Error: From<Error>;

    fn puzzles(
        &self,
        count: u32,
        options: &PuzzleOptions,
    ) -> impl Future<Output = Result<Vec<Puzzle>, Self::Error>> + Send;

    fn ratings(
        &self,
        pairs: Vec<(String, String)>,
        options: &RateOptions,
    ) -> impl Future<Output = Result<Vec<Result<Rating, Unsolvable>>, Self::Error>> + Send;
}

/// Reads one sequence a page at a time, by position.
pub struct SequenceReader {
    /// With no `skip` or `distinct_endpoints`, which would start afresh on each page.
    pub options: PuzzleOptions,
    page: VecDeque<Puzzle>,
    page_size: u32,
    /// Where the next page starts, unless the sequence is over.
    next_position: Option<u64>,
}

impl SequenceReader {
    pub fn new(options: PuzzleOptions, first_page: u32) -> Self {
        let options = PuzzleOptions { skip: 0, distinct_endpoints: false, ..options };
        let page_size = first_page.clamp(16, LARGEST_PAGE);
        let mut reader = Self { options, page: VecDeque::new(), page_size, next_position: None };
        reader.rewind();
        reader
    }

    pub fn rewind(&mut self) {
        self.page.clear();
        let is_possible = !(self.options.steps.is_empty() || self.options.difficulty.is_empty());
        self.next_position = is_possible.then_some(*self.options.positions.start());
    }

    /// Whether `next` would ask its source for more.
    pub fn needs_page(&self) -> bool {
        self.page.is_empty() && self.next_position.is_some()
    }

    pub async fn next<S: PuzzleSource>(&mut self, source: &S) -> Result<Option<Puzzle>, S::Error> {
        if let Some(first) = self.next_position.filter(|_| self.page.is_empty()) {
            let last = *self.options.positions.end();
            let options = PuzzleOptions { positions: first..=last, ..self.options.clone() };
            self.page = source.puzzles(self.page_size, &options).await?.into();
            let full_page = self.page.back().filter(|_| self.page.len() == self.page_size as usize);
            self.next_position = full_page
                .and_then(|puzzle| puzzle.position)
                .filter(|&at| at < last)
                .map(|at| at + 1);
            self.page_size = LARGEST_PAGE.min(2 * self.page_size);
        }
        Ok(self.page.pop_front())
    }
}
