//! Which pairs, end words and runs a schedule has used, and when.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::runs::{Run, Runs};
use crate::dictionary::WordNumber;
use crate::work::Executor;

/// Days are numbered from the schedule's first, and may lie before or after it.
pub struct Calendar {
    /// Whole days that must lie between two uses of an end word.
    rest_days: u64,
    /// Words that every puzzle has, and that need no rest.
    recurring: [Option<WordNumber>; 2],
    pairs: HashSet<[WordNumber; 2]>,
    uses: HashMap<WordNumber, BTreeSet<i64>>,
    /// Of the ladders of the period's days, if no run may come twice.
    runs: Option<Runs>,
}

fn unordered([begin, end]: [WordNumber; 2]) -> [WordNumber; 2] {
    [begin.min(end), begin.max(end)]
}

impl Calendar {
    /// The most memory that one booked day takes.
    pub const DAY_BYTES: usize = 400;

    pub fn new(rest_days: u64, recurring: [Option<WordNumber>; 2], runs: Option<Runs>) -> Self {
        Self { rest_days, recurring, pairs: HashSet::default(), uses: HashMap::default(), runs }
    }

    pub fn has_pair(&self, ends: [WordNumber; 2]) -> bool {
        self.pairs.contains(&unordered(ends))
    }

    /// The first run of a ladder that may not come again.
    pub fn shared_run(&self, ladder: &[WordNumber]) -> Option<Run> {
        self.runs.as_ref()?.shared_with(ladder)
    }

    /// The latest use of a word that is too near this day, before it or after.
    pub fn use_near(&self, day: i64, word: WordNumber) -> Option<i64> {
        let near = day.saturating_sub_unsigned(self.rest_days)
            ..=day.saturating_add_unsigned(self.rest_days);
        self.uses.get(&word)?.range(near).next_back().copied()
    }

    /// The first of some days that a pair could have. More bookings can only make it later.
    pub fn first_free_day(&self, days: Range<i64>, ends: [WordNumber; 2]) -> Option<i64> {
        let mut day = days.start;
        while day < days.end {
            match ends.map(|word| self.use_near(day, word)).into_iter().flatten().max() {
                Some(used) => day = used.saturating_add_unsigned(self.rest_days).saturating_add(1),
                None => return (!self.has_pair(ends)).then_some(day),
            }
        }
        None
    }

    /// An end is `None` where the dictionary lacks it, so that no puzzle could repeat it.
    pub fn book(&mut self, day: i64, ends: [Option<WordNumber>; 2]) {
        self.retire(ends);
        for word in ends.into_iter().flatten().filter(|&word| !self.recurring.contains(&Some(word)))
        {
            self.uses.entry(word).or_default().insert(day);
        }
    }

    /// Keeps a ladder's runs from coming again, if that is asked for.
    pub async fn book_runs(&mut self, ladder: &[WordNumber], executor: &dyn Executor) {
        if let Some(runs) = &mut self.runs {
            runs.add(ladder);
            runs.pay(executor).await;
        }
    }

    /// Keeps a pair from coming again, and leaves its words free.
    pub fn retire(&mut self, ends: [Option<WordNumber>; 2]) {
        if let [Some(begin), Some(end)] = ends {
            self.pairs.insert(unordered([begin, end]));
        }
    }
}
