//! Finds out whether labels or the search trace a component's ladders quicker.
//!
//! Labels cost the same for each neighbour of a ladder's words, and the search
//! more the wider it must spread. Labels win on large, sparse components, and
//! lose by up to half on smaller, denser ones.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Queries that each strategy is given before the cheaper is kept.
const RUNS: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Index,
    Search,
}

#[derive(Default)]
pub struct StrategyChooser {
    runs: [AtomicU64; 2],
    work: [AtomicU64; 2],
}

impl StrategyChooser {
    pub fn strategy(&self) -> Strategy {
        let load = |counts: &[AtomicU64; 2]| counts.each_ref().map(|count| count.load(Relaxed));
        let runs = load(&self.runs);
        let [index, search] =
            if runs.iter().any(|&runs| runs < RUNS) { runs } else { load(&self.work) };
        if index <= search { Strategy::Index } else { Strategy::Search }
    }

    pub fn note(&self, strategy: Strategy, work: u64) {
        if self.runs[strategy as usize].load(Relaxed) < RUNS {
            self.runs[strategy as usize].fetch_add(1, Relaxed);
            self.work[strategy as usize].fetch_add(work, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_are_tried_and_the_cheaper_is_kept() {
        for cheaper in [Strategy::Index, Strategy::Search] {
            let chooser = StrategyChooser::default();
            let run = |_| {
                let strategy = chooser.strategy();
                chooser.note(strategy, if strategy == cheaper { 10 } else { 11 });
                strategy
            };
            assert_eq!(
                (0..1000).map(run).filter(|&strategy| strategy != cheaper).count() as u64,
                RUNS
            );
        }
    }
}
