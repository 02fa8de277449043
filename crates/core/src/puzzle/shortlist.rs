//! Lists directly the few pairs whose steps are in range, for a sparse request.

use std::sync::Arc;

use super::plan::Plan;
use super::shuffle::Shuffle;
use crate::graph::View;
use crate::solver::Levels;
use crate::work::{Budget, WorkMeter};

/// The longest shortlist: 32 MiB.
const MOST_PAIRS: u64 = 4 << 20;
/// Words searched from before their cost is taken as typical.
const SAMPLE: u64 = 32;

/// Why there is no shortlist.
pub enum NoShortlist {
    /// It would take more work than allowed.
    TooSlow,
    /// It would hold too many pairs to help.
    TooLong,
}

/// The longest shortlist that would help.
pub fn most_pairs(plan: &Plan) -> u64 {
    MOST_PAIRS.min(plan.pairs.count() / 4)
}

/// The positions, in order, of the pairs whose steps are in range, found by a
/// search out from one word of each. Gives up as soon as a sample shows that it
/// would pass `most_work`.
pub async fn shortlist(
    plan: &Plan,
    view: &View,
    memory: &Arc<Budget>,
    most_work: u64,
) -> Result<Vec<u64>, NoShortlist> {
    let (pairs, steps) = (&plan.pairs, &plan.options.steps);
    let mut origins = 0;
    let first_origins: Vec<u64> = (pairs.blocks().iter())
        .map(|block| {
            let seats = block.covering_seats();
            let first = origins;
            origins += seats.end - seats.start;
            first
        })
        .collect();
    let sampling = Shuffle::new(origins, 0);
    let meter = &mut WorkMeter::default();
    let mut positions = Vec::new();
    // No word is farther from an origin than by way of another, whose search has ended.
    let mut reaches = vec![u32::MAX; origins as usize];
    for done in 1..=origins {
        let origin = sampling.item(done - 1);
        let at = first_origins.partition_point(|&first| first <= origin) - 1;
        let block = &pairs.blocks()[at];
        let covering = block.covering_seats();
        let seat = covering.start + origin - first_origins[at];
        let word = view.dictionary().word(pairs.word(block, seat));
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
            let others = level.iter().filter_map(|&word| pairs.seat(block, word));
            if steps.contains(&depth) {
                let once =
                    others.clone().filter(|other| *other > seat || !covering.contains(other));
                let numbers = once.filter_map(|other| block.number(seat, other));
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
