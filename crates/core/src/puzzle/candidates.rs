//! Cuts a plan's order into ranges for the workers.

use std::ops::Range;
use std::sync::Arc;

use super::plan::Plan;
use super::shortlist::{NoShortlist, most_pairs, shortlist};
use crate::graph::View;
use crate::work::Budget;

/// Ranges start small, so that a small request does little spare work.
const FIRST_RANGE: u64 = 16;
/// They stay small until the first try, which waits for those that are under way.
const LARGEST_EARLY_RANGE: u64 = 96;
const LARGEST_RANGE: u64 = 4096;
/// A request that ends within this much work tries no shortlist, and builds no rows by itself.
pub const FIRST_TRY: u64 = 4_000_000;

/// Some consecutive candidates.
pub struct CandidateRange {
    range: Range<u64>,
    /// If present, the range is of its entries and not of positions.
    shortlist: Option<Arc<Vec<u64>>>,
}

impl CandidateRange {
    pub fn len(&self) -> usize {
        (self.range.end - self.range.start) as usize
    }

    pub fn positions(&self) -> impl Iterator<Item = u64> {
        self.range.clone().map(|at| self.shortlist.as_ref().map_or(at, |list| list[at as usize]))
    }
}

/// The candidates still to be examined. It may switch to a shortlist at any
/// time, since that leaves out only pairs that would not qualify.
pub struct Candidates {
    rest: CandidateRange,
    size: u64,
    largest: u64,
    /// The work after which to try a shortlist, if one could help.
    next_try: Option<u64>,
}

impl Candidates {
    pub fn new(plan: &Plan) -> Self {
        let steps = &plan.options.steps;
        // A shortlist is found within blocks, which related pairs lack.
        let narrows = !plan.options.related && (*steps.start() > 2 || *steps.end() < u64::MAX);
        let rest = CandidateRange { range: plan.positions(), shortlist: None };
        Self {
            rest,
            size: FIRST_RANGE,
            largest: LARGEST_EARLY_RANGE,
            next_try: narrows.then_some(FIRST_TRY),
        }
    }

    /// The memory that `try_shortlist` may take, if it is worth calling after
    /// this much work on ranges.
    pub fn wants_shortlist(&self, plan: &Plan, work: u64) -> Option<usize> {
        self.next_try.filter(|&next_try| work >= next_try).map(|_| {
            8 * (most_pairs(plan) as usize + plan.pairs.blocks().len())
                + 20 * plan.pairs.words().len()
        })
    }

    /// Switches to a shortlist if that costs little beside both the work so far
    /// and the work that is left.
    pub async fn try_shortlist(
        &mut self,
        plan: &Plan,
        view: &View,
        memory: &Arc<Budget>,
        work: u64,
    ) {
        let Range { start, end } = self.rest.range;
        let work_left =
            (work / (start - plan.positions().start).max(1)).saturating_mul(end - start);
        self.next_try = None;
        match shortlist(plan, view, memory, work.saturating_mul(4).min(work_left / 4)).await {
            Ok(positions) => {
                let entry = |bound| positions.partition_point(|&position| position < bound) as u64;
                let range = entry(start)..entry(end);
                self.rest = CandidateRange { range, shortlist: Some(Arc::new(positions)) };
            }
            Err(NoShortlist::TooSlow) => self.next_try = work.checked_mul(4),
            Err(NoShortlist::TooLong) => {}
        }
    }

    /// How many are still to come.
    pub fn left(&self) -> u64 {
        self.rest.range.end - self.rest.range.start
    }

    /// Lets ranges grow, once the call is known to be long.
    pub fn widen(&mut self) {
        self.largest = self.largest.max(LARGEST_RANGE);
    }

    /// Tries no shortlist from now on, since candidates have become cheap.
    pub fn hasten(&mut self) {
        (self.next_try, self.largest) = (None, 8 * LARGEST_RANGE);
    }

    /// The memory that a shortlist holds.
    pub fn bytes(&self) -> usize {
        self.rest.shortlist.as_ref().map_or(0, |list| 8 * list.capacity())
    }
}

impl Iterator for Candidates {
    type Item = CandidateRange;

    fn next(&mut self) -> Option<CandidateRange> {
        let rest = &mut self.rest;
        let range = rest.range.start..rest.range.end.min(rest.range.start + self.size);
        rest.range.start = range.end;
        self.size = self.largest.min(self.size + self.size / 2);
        (!range.is_empty()).then(|| CandidateRange { range, shortlist: rest.shortlist.clone() })
    }
}
