//! Numbers the puzzles that the workers find.

use std::ops::Range;

use super::figures::FoundPuzzle;
use super::plan::Plan;
use crate::dictionary::WordNumber;

/// The last, serial stage: `distinct_endpoints`, then `skip` and `count`.
pub struct Sequence {
    next_index: u64,
    wanted: Range<u64>,
}

impl Sequence {
    pub fn new(skip: u64, count: u32) -> Self {
        Self { next_index: 0, wanted: skip..skip.saturating_add(count.into()) }
    }

    /// Takes the next puzzles that qualify. Gives those that are to be sent, with their indexes.
    pub fn number(&mut self, plan: &Plan, found: Vec<FoundPuzzle>) -> Vec<(u64, FoundPuzzle)> {
        let mut numbered = Vec::with_capacity(found.len());
        let admit = |puzzle: FoundPuzzle| Some((self.admit(plan, puzzle.ends())?, puzzle));
        numbered.extend(found.into_iter().filter_map(admit));
        numbered
    }

    fn admit(&mut self, plan: &Plan, ends: [WordNumber; 2]) -> Option<u64> {
        let index = self.next_index;
        self.next_index += u64::from(plan.claim_ends(ends));
        (index < self.next_index && self.wanted.contains(&index)).then_some(index)
    }

    /// The most puzzles that it could need.
    pub fn wanted(&self) -> u64 {
        self.wanted.end
    }

    pub fn is_complete(&self) -> bool {
        self.next_index >= self.wanted.end
    }
}
