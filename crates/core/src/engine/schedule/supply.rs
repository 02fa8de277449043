//! One level's sequence of puzzles, taken round and round, since a pair that comes too soon for
//! one day may suit a later one.
//!
//! The sequence is searched only once. A pair that is passed over is set aside until the first
//! day on which its ends could have rested, and is forgotten if the period has no such day. So a
//! day that nothing suits looks only at the pairs that have just come due.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::Gap;
use super::record::pair_mark;
use crate::dictionary::WordNumber;
use crate::engine::balance::BalanceGroup;
use crate::engine::error::Error;
use crate::engine::loaded::IndexedView;
use crate::engine::puzzle_search::{PuzzleReader, PuzzleSearch};
use crate::puzzle::{Calendar, FoundPuzzle, Level, Runs, find_figures};
use crate::work::{Lease, WorkMeter};

/// The most that one pair takes in `resting` or in `due`.
const PAIR_BYTES: usize = 48;
/// The work of asking the calendar about one pair.
const PAIR_WORK: usize = 50;
/// The work of making a pair's mark.
const MARK_WORK: usize = 500;

type Ends = [WordNumber; 2];

pub struct Supply<'r> {
    search: Arc<PuzzleSearch>,
    /// Runs that none of its puzzles may have, beside those of the calendar.
    shunned: Option<&'r Runs>,
    /// The marks of the pairs that days have lost.
    retired: &'r HashSet<String>,
    unread: PuzzleReader,
    /// Why a day gets no puzzle, when no pair is `resting`.
    gap: Gap,
    /// Pairs that were passed over, with their positions, under the first day that they could have.
    resting: BTreeMap<i64, Vec<(u64, Ends)>>,
    /// Pairs from `resting` whose first possible day has come, by position.
    due: BTreeMap<u64, Ends>,
    /// The position at which the next day starts to look.
    cursor: u64,
    set_aside: usize,
    held: Lease,
}

impl<'r> Supply<'r> {
    pub async fn new(
        search: &Arc<PuzzleSearch>,
        level: Option<Level>,
        shunned: Option<&'r Runs>,
        retired: &'r HashSet<String>,
    ) -> Self {
        let unread = PuzzleReader::new(search, level.map(BalanceGroup::Level)).await;
        let (resting, due, cursor, set_aside) = Default::default();
        let held = search.workers.memory.lease();
        let (search, gap) = (search.clone(), Gap::NoneQualifies);
        Self { search, shunned, retired, unread, gap, resting, due, cursor, set_aside, held }
    }

    /// The next puzzle that suits the first of the period's remaining `days`, or why none does.
    pub async fn take(
        &mut self,
        days: Range<i64>,
        calendar: &Calendar,
        view: &IndexedView,
        meter: &mut WorkMeter,
    ) -> Result<Result<FoundPuzzle, Gap>, Error> {
        while self.resting.first_key_value().is_some_and(|(&day, _)| day <= days.start)
            && let Some((_, pairs)) = self.resting.pop_first()
        {
            for (position, ends) in pairs {
                self.due.insert(position, ends);
                meter.pause_if_due(PAIR_WORK).await;
            }
        }
        loop {
            meter.pause_if_due(PAIR_WORK).await;
            let (position, ends, puzzle) = if let Some((&position, &ends)) =
                self.due.range(self.cursor..).next()
            {
                self.due.remove(&position);
                self.set_aside -= 1;
                (position, ends, None)
            } else if let Some(puzzle) = self.unread.next().await? {
                if self.gap == Gap::NoneQualifies {
                    self.gap = Gap::AllUsed;
                }
                if self.is_retired(puzzle.ends(), view, meter) {
                    self.cursor = puzzle.position.unwrap_or_default() + 1;
                    continue;
                }
                (puzzle.position.unwrap_or_default(), puzzle.ends(), Some(puzzle))
            } else if std::mem::take(&mut self.cursor) > 0 {
                continue;
            } else {
                return Ok(Err(if self.resting.is_empty() { self.gap } else { Gap::AllResting }));
            };
            self.cursor = position + 1;
            // A run that is used stays so, and a pair that has one is forgotten.
            let shunned = self.shunned;
            let is_fresh = |FoundPuzzle { ladder, .. }: &FoundPuzzle| {
                calendar.shared_run(ladder).or_else(|| shunned?.shared_with(ladder)).is_none()
            };
            if !puzzle.as_ref().is_none_or(is_fresh) {
                continue;
            }
            match calendar.first_free_day(days.clone(), ends) {
                _ if calendar.has_pair(ends) => {}
                Some(day) if day > days.start => self.set_aside_until(day, (position, ends)).await,
                Some(_) => {
                    let puzzle = match puzzle {
                        None => puzzle_again(&self.search, position, ends, view, meter).await,
                        known => known,
                    };
                    if let Some(puzzle) = puzzle.filter(is_fresh) {
                        return Ok(Ok(puzzle));
                    }
                }
                None => self.gap = Gap::AllResting,
            }
        }
    }

    fn is_retired(&self, ends: Ends, indexed: &IndexedView, meter: &mut WorkMeter) -> bool {
        if self.retired.is_empty() {
            return false;
        }
        meter.spend(MARK_WORK);
        let dictionary = indexed.view.dictionary();
        self.retired.contains(&pair_mark(ends.map(|word| dictionary.word(word)), dictionary))
    }

    async fn set_aside_until(&mut self, day: i64, pair: (u64, Ends)) {
        self.set_aside += 1;
        self.search.workers.executor.reserve(&mut self.held, self.set_aside * PAIR_BYTES).await;
        self.resting.entry(day).or_default().push(pair);
    }
}

/// Only the ends of a pair are set aside, since few of those pairs ever get a day.
async fn puzzle_again(
    search: &PuzzleSearch,
    position: u64,
    ends: Ends,
    indexed: &IndexedView,
    meter: &mut WorkMeter,
) -> Option<FoundPuzzle> {
    let (view, mut context) = (&indexed.view, indexed.context());
    let words = ends.map(|word| view.dictionary().word(word)).into();
    let puzzle = find_figures(view, words, search.plan.common_rarity(), &mut context).await;
    meter.spend(context.meter.work() as usize);
    Some(FoundPuzzle { position: Some(position), ..puzzle.ok()? })
}
