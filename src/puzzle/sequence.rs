//! Numbers the puzzles that the workers find.

use std::ops::Range;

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

    /// Takes the ends of the next pair that qualifies. Gives its index if it is to be sent.
    pub fn admit(&mut self, plan: &Plan, ends: [WordNumber; 2]) -> Option<u64> {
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
