//! The runs of three words that earlier ladders have used.

use foldhash::HashSet;

use crate::dictionary::WordNumber;
use crate::work::{Executor, Lease};

/// Three words in a row.
pub type Run = [WordNumber; 3];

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

    /// Waits for the memory of its table, and of the one of twice the size that it may move to next.
    pub async fn pay(&mut self, executor: &dyn Executor) {
        executor.reserve(&mut self.held, 3 * self.used.capacity() * (size_of::<Run>() + 3)).await;
    }
}
