//! Decides which days of an earlier schedule keep their pairs.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Change, ScheduleOptions, ScheduledDay};
use crate::dictionary::FIND_WORK;
use crate::engine::loaded::IndexedView;
use crate::engine::look_up::normal_form;
use crate::engine::puzzle_search::PuzzleSearch;
use crate::graph::View;
use crate::puzzle::{Calendar, FoundPuzzle, Level, Misfit, Plan, Puzzle, Runs, find_figures};
use crate::work::Lease;

/// Books every pair that stays before any new one is chosen, so that none is pushed from its day.
/// Gives the period's days that had a pair, of which those that lost it have no puzzle yet.
pub async fn book_kept(
    options: &ScheduleOptions,
    period: &Range<i64>,
    (search, indexed): (&PuzzleSearch, &IndexedView),
    calendar: &mut Calendar,
    held: &mut Lease,
) -> BTreeMap<i64, ScheduledDay> {
    let (view, plan, mut context) = (&indexed.view, &search.plan, indexed.context());
    let dictionary = view.dictionary();
    let numbers =
        |(begin, end): &(String, String)| [begin, end].map(|word| dictionary.find_raw(word));
    for (&day, pair) in options.keep.iter().filter(|(day, _)| !period.contains(day)) {
        calendar.book(day, numbers(pair));
        context.meter.pause_if_due(4 * FIND_WORK).await;
    }

    let mut days = BTreeMap::new();
    for (&number, pair @ (begin, end)) in options.keep.range(period.clone()) {
        let found = find_figures(view, (begin, end), plan.common_rarity(), &mut context).await;
        let found = found.map_err(Misfit::Unsolvable);
        let misfit = match &found {
            Ok(puzzle) => test(puzzle, number, (plan, view), calendar).err(),
            Err(misfit) => Some(misfit.clone()),
        };
        let is_frozen = options.frozen_before.is_some_and(|first_open| number < first_open);
        let day = if misfit.is_some() && !is_frozen {
            let (level, change) = (options.level_of(number), Change::Replaced);
            ScheduledDay { level, puzzle: None, change, displaced: misfit, doubts: Vec::new() }
        } else {
            calendar.book(number, numbers(pair));
            if let Ok(puzzle) = &found {
                calendar.book_runs(&puzzle.ladder, view.executor()).await;
            }
            let spell = |puzzle: FoundPuzzle| puzzle.spell(dictionary, 0, plan.wants_clues());
            let puzzle = found.map(spell).unwrap_or_else(|_| {
                Puzzle::without_ladder(normal_form(dictionary, begin), normal_form(dictionary, end))
            });
            staying(puzzle, misfit, number, options)
        };
        search.workers.executor.reserve(held, held.bytes() + day.bytes()).await;
        days.insert(number, day);
        context.pause_if_due().await;
    }

    // A replaced pair is never used again, because players may have seen it.
    for (_, pair) in options.keep.range(period.clone()) {
        calendar.retire(numbers(pair));
        context.meter.pause_if_due(2 * FIND_WORK).await;
    }
    days
}

/// The runs of the days outside the period, if runs are to be distinct and there are such days.
pub async fn published_runs(
    options: &ScheduleOptions,
    period: &Range<i64>,
    (search, indexed): (&PuzzleSearch, &IndexedView),
) -> Option<Runs> {
    options.keep.keys().find(|day| !period.contains(day))?;
    let (mut runs, mut context) = (search.distinct_runs()?, indexed.context());
    for (_, (begin, end)) in
        options.keep.range(..period.start).chain(options.keep.range(period.end..))
    {
        let common_rarity = search.plan.common_rarity();
        let found = find_figures(&indexed.view, (begin, end), common_rarity, &mut context).await;
        found.iter().for_each(|puzzle| runs.add(&puzzle.ladder));
        runs.pay(indexed.view.executor()).await;
        context.pause_if_due().await;
    }
    Some(runs)
}

fn test(
    puzzle: &FoundPuzzle,
    day: i64,
    (plan, view): (&Plan, &View),
    calendar: &Calendar,
) -> Result<(), Misfit> {
    plan.test(view, puzzle).map_err(|flaw| Misfit::of(flaw, view.dictionary()))?;
    if calendar.has_pair(puzzle.ends()) {
        return Err(Misfit::Repeated);
    }
    let spell = |word| view.dictionary().word(word).to_owned();
    if let Some(word) =
        puzzle.ends().into_iter().find(|&word| calendar.use_near(day, word).is_some())
    {
        return Err(Misfit::TooSoon(spell(word)));
    }
    calendar
        .shared_run(&puzzle.ladder)
        .map_or(Ok(()), |run| Err(Misfit::SharedRun(run.map(spell).into())))
}

/// A day that keeps its pair. It has a `misfit` only if it is frozen.
fn staying(
    puzzle: Puzzle,
    misfit: Option<Misfit>,
    day: i64,
    options: &ScheduleOptions,
) -> ScheduledDay {
    let (level, mut doubts) = (options.level_of(day), Vec::from_iter(misfit));
    if !puzzle.ladder.is_empty() {
        let earlier_par = options.kept_steps.get(&day).filter(|&&steps| steps != puzzle.steps);
        doubts.extend(earlier_par.copied().map(Misfit::ParMoved));
        let is_met = |level: &Level| level.difficulty().contains(&puzzle.difficulty().into());
        doubts.extend(level.filter(|level| !is_met(level)).map(Misfit::WrongLevel));
    }
    let change = if doubts.is_empty() { Change::Kept } else { Change::Rerated };
    ScheduledDay { level, puzzle: Some(puzzle), change, displaced: None, doubts }
}
