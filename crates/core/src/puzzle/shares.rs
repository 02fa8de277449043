//! Cuts a plan's pairs into shares that can each be counted by one search.

use std::ops::Range;

use super::pairs::Block;
use super::plan::Plan;
use crate::graph::View;
use crate::index::LocalComponent;
use crate::work::WorkMeter;

pub const MOST_SOURCES: usize = 512;

/// The pairs that some seats of one block make with their [`partners`].
pub struct Share {
    pub(super) block: usize,
    pub component: LocalComponent,
    /// Up to `MOST_SOURCES` of the block's covering seats.
    pub(super) sources: Range<u32>,
    pub pair_count: u64,
}

/// The sources with which a seat's pairs are counted, so that each is counted from one side only.
#[inline]
pub(super) fn partners(block: &Block, seat: u32) -> Range<u32> {
    match block.is_covered_by_begins() {
        true if block.end_seats().contains(&(seat as usize)) => 0..seat,
        false if block.begin_seats().contains(&(seat as usize)) => seat + 1..u32::MAX,
        _ => 0..0,
    }
}

/// How many seats have this source among their partners.
fn pairs_of(block: &Block, source: usize) -> usize {
    match block.is_covered_by_begins() {
        true => block.end_seats().end - block.end_seats().start.max(source + 1),
        false => block.begin_seats().end.min(source),
    }
}

fn most_shares(plan: &Plan) -> usize {
    plan.pairs.blocks().len() + plan.pairs.words().len() / MOST_SOURCES
}

pub fn most_bytes(plan: &Plan) -> usize {
    most_shares(plan) * size_of::<Share>()
}

pub async fn list(plan: &Plan, view: &View) -> Vec<Share> {
    if plan.positions().is_empty() {
        return Vec::new();
    }
    let (mut shares, meter) = (Vec::with_capacity(most_shares(plan)), &mut WorkMeter::default());
    for (number, block) in plan.pairs.blocks().iter().enumerate() {
        let Some(component) = plan.component_of(view, block).await else { continue };
        let Range { start, end } = block.covering_seats();
        for first in (start..end).step_by(MOST_SOURCES) {
            let sources = first as u32..end.min(first + MOST_SOURCES as u64) as u32;
            let pair_count =
                sources.clone().map(|seat| pairs_of(block, seat as usize) as u64).sum();
            shares.push(Share { block: number, component: component.clone(), sources, pair_count });
        }
        meter.pause_if_due(100 + (end - start) as usize).await;
    }
    shares
}
