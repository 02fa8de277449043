//! Which pairs, end words and runs of three words have been used, and on which days of a schedule.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::dictionary::WordNumber;
use crate::work::{Executor, Lease};

/// Days are numbered from the schedule's first, and may lie before or after it.
pub struct Calendar {
    /// Whole days that must lie between two uses of an end word.
    rest_days: u64,
    /// Words that every puzzle has, and that need no rest.
    recurring: [Option<WordNumber>; 2],
    pairs: HashSet<[WordNumber; 2]>,
    uses: HashMap<WordNumber, BTreeSet<i64>>,
    /// The runs in the ladders of the period's days. Absent if runs may repeat.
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

    /// The first of some days on which both ends have rested. More bookings can only make it later.
    pub fn first_free_day(&self, days: Range<i64>, ends: [WordNumber; 2]) -> Option<i64> {
        let mut day = days.start;
        while day < days.end {
            match ends.map(|word| self.use_near(day, word)).into_iter().flatten().max() {
                Some(used) => day = used.saturating_add_unsigned(self.rest_days).saturating_add(1),
                None => return Some(day),
            }
        }
        None
    }

    /// An end is `None` where the dictionary lacks it, so that no puzzle could repeat it.
    pub fn book(&mut self, day: i64, ends: [Option<WordNumber>; 2]) {
        if let [Some(begin), Some(end)] = ends {
            self.pairs.insert(unordered([begin, end]));
        }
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
}

/// Three words in a row of a ladder.
pub type Run = [WordNumber; 3];

/// The runs that earlier ladders have used.
pub struct Runs {
    used: HashSet<Run>,
    held: Lease,
}

fn runs_of(ladder: &[WordNumber]) -> impl Iterator<Item = Run> {
    ladder.windows(3).map(|run| [run[0], run[1], run[2]])
}

fn in_either_direction([first, middle, last]: Run) -> Run {
    [first.min(last), middle, first.max(last)]
}

impl Runs {
    pub fn new(held: Lease) -> Self {
        Self { used: HashSet::default(), held }
    }

    /// The first run of a ladder that an earlier one has, in either direction.
    pub fn shared_with(&self, ladder: &[WordNumber]) -> Option<Run> {
        runs_of(ladder).find(|&run| self.used.contains(&in_either_direction(run)))
    }

    pub fn add(&mut self, ladder: &[WordNumber]) {
        self.used.extend(runs_of(ladder).map(in_either_direction));
    }

    /// Reserves memory for the set, and for the table of twice the size that it may grow into.
    pub async fn pay(&mut self, executor: &dyn Executor) {
        executor.reserve(&mut self.held, 3 * self.used.capacity() * (size_of::<Run>() + 3)).await;
    }
}
