//! Which pairs and end words a schedule has used, and when.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

/// Days are numbered from the schedule's first, and may lie before or after it.
pub struct Calendar {
    /// Whole days that must lie between two uses of an end word.
    rest_days: u64,
    /// Words that every puzzle has, and that need no rest.
    recurring: HashSet<String>,
    pairs: HashSet<[String; 2]>,
    uses: HashMap<String, BTreeSet<i64>>,
}

fn unordered([begin, end]: [&str; 2]) -> [String; 2] {
    [begin.min(end).to_owned(), begin.max(end).to_owned()]
}

impl Calendar {
    pub fn new(rest_days: u64, recurring: impl Iterator<Item = String>) -> Self {
        let (pairs, uses) = Default::default();
        Self { rest_days, recurring: recurring.collect(), pairs, uses }
    }

    pub fn has_pair(&self, ends: [&str; 2]) -> bool {
        self.pairs.contains(&unordered(ends))
    }

    /// An end that is used too near this day, if either is.
    pub fn unrested<'w>(&self, day: i64, ends: [&'w str; 2]) -> Option<&'w str> {
        let near = day.saturating_sub_unsigned(self.rest_days)
            ..=day.saturating_add_unsigned(self.rest_days);
        let is_near = |days: &BTreeSet<i64>| days.range(near.clone()).next().is_some();
        ends.into_iter().find(|&word| self.uses.get(word).is_some_and(is_near))
    }

    pub fn book(&mut self, day: i64, ends: [&str; 2]) {
        self.retire(ends);
        for word in ends.into_iter().filter(|&word| !self.recurring.contains(word)) {
            self.uses.entry(word.to_owned()).or_default().insert(day);
        }
    }

    /// Keeps a pair from coming again, and leaves its words free.
    pub fn retire(&mut self, ends: [&str; 2]) {
        self.pairs.insert(unordered(ends));
    }
}
