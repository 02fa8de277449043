//! Cuts a plan's order into ranges for the workers. For a sparse request, it lists directly the few
//! pairs whose steps are in range.

use std::ops::Range;
use std::sync::Arc;

use super::order::Shuffle;
use super::plan::Plan;
use crate::graph::View;
use crate::solver::Levels;
use crate::work::{Budget, WorkMeter};

/// Ranges start small, so that a small request does little spare work.
const FIRST_RANGE: u64 = 16;
/// Ranges stay small until `LONG_CALL_WORK`, since trying a shortlist waits for the ranges that are
/// being examined.
const LARGEST_EARLY_RANGE: u64 = 96;
const LARGEST_RANGE: u64 = 4096;
/// A request that ends within this much work tries no shortlist, and builds no rows by itself.
pub const LONG_CALL_WORK: u64 = 4_000_000;

/// Some consecutive candidates.
pub struct CandidateRange {
    range: Range<u64>,
    /// If there is a shortlist, `range` indexes it. Otherwise `range` holds positions.
    shortlist: Option<Arc<Vec<u64>>>,
}

impl CandidateRange {
    pub(crate) fn len(&self) -> usize {
        (self.range.end - self.range.start) as usize
    }

    pub fn positions(&self) -> impl Iterator<Item = u64> {
        self.range.clone().map(|at| self.shortlist.as_ref().map_or(at, |list| list[at as usize]))
    }
}

/// The candidates still to be examined. They may be cut down at any time to a *shortlist* of the
/// pairs whose steps are in range, since the other pairs would not qualify.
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
            next_try: narrows.then_some(LONG_CALL_WORK),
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

    /// How many candidates are still to come.
    pub fn left(&self) -> u64 {
        self.rest.range.end - self.rest.range.start
    }

    /// Lets ranges grow, once the call is known to be long.
    pub fn allow_large_ranges(&mut self) {
        self.largest = self.largest.max(LARGEST_RANGE);
    }

    /// Tries no shortlist from now on, since rows have made candidates cheap to examine.
    pub fn stop_shortlisting(&mut self) {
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

/// The longest shortlist: 32 MiB.
const MOST_PAIRS: u64 = 4 << 20;
/// How many words are searched from before their mean cost is taken as typical.
const SAMPLE: u64 = 32;

/// Why there is no shortlist.
enum NoShortlist {
    /// It would take more work than allowed.
    TooSlow,
    /// It would hold too many pairs to help.
    TooLong,
}

/// The longest shortlist that would help.
fn most_pairs(plan: &Plan) -> u64 {
    MOST_PAIRS.min(plan.pairs.count() / 4)
}

/// The positions, in order, of the pairs whose steps are in range, found by a
/// search out from one word of each. Gives up as soon as a sample shows that it
/// would pass `most_work`.
async fn shortlist(
    plan: &Plan,
    view: &View,
    memory: &Arc<Budget>,
    most_work: u64,
) -> Result<Vec<u64>, NoShortlist> {
    let (pairs, steps) = (&plan.pairs, &plan.options.steps);
    let mut origins = 0;
    let first_origins: Vec<u64> = (pairs.blocks().iter())
        .map(|block| {
            let offsets = block.covering_offsets();
            let first = origins;
            origins += offsets.end - offsets.start;
            first
        })
        .collect();
    let sampling = Shuffle::new(origins, 0);
    let meter = &mut WorkMeter::default();
    let mut positions = Vec::new();
    // For each origin, a bound on the steps to its farthest word: the steps to another origin, plus
    // the depth at which that one's search ended.
    let mut reaches = vec![u32::MAX; origins as usize];
    for done in 1..=origins {
        let origin = sampling.item(done - 1);
        let at = first_origins.partition_point(|&first| first <= origin) - 1;
        let block = &pairs.blocks()[at];
        let covering = block.covering_offsets();
        let offset = covering.start + origin - first_origins[at];
        let word = view.dictionary().word(pairs.word(block, offset));
        if u64::from(reaches[origin as usize]) < *steps.start() {
            meter.pause_if_due(20).await;
            continue;
        }
        // A banned word has no levels.
        let Ok(mut levels) = Levels::new(view, word, memory, meter).await else { continue };
        // Each other origin that is met, with its steps.
        let mut met = Vec::new();
        for depth in 1..=*steps.end() {
            let level = levels.next(meter).await;
            if level.is_empty() {
                for (other, steps) in met {
                    let reach = &mut reaches[(first_origins[at] + other - covering.start) as usize];
                    *reach = u32::min(*reach, steps + depth as u32 - 1);
                }
                break;
            }
            let others = level.iter().filter_map(|&word| pairs.offset(block, word));
            if steps.contains(&depth) {
                let once =
                    others.clone().filter(|other| *other > offset || !covering.contains(other));
                let numbers = once.filter_map(|other| block.number(offset, other));
                positions.extend(numbers.map(|number| plan.shuffle.position(number)));
                meter.spend(40 * level.len());
            }
            if done <= SAMPLE {
                met.extend(
                    others.filter(|other| covering.contains(other)).map(|o| (o, depth as u32)),
                );
            }
        }
        meter.pause_if_due(100).await;
        let projected = |so_far: u64| so_far.max(so_far.saturating_mul(origins) / done.max(SAMPLE));
        if projected(positions.len() as u64) > most_pairs(plan) {
            return Err(NoShortlist::TooLong);
        }
        if projected(meter.work()) > most_work {
            return Err(NoShortlist::TooSlow);
        }
    }
    positions.sort_unstable();
    Ok(positions)
}
