//! Decides what each day of an earlier schedule keeps.

use std::collections::BTreeMap;
use std::ops::Range;

use super::record::{DayRecord, pair_mark};
use super::{Change, ScheduleOptions, ScheduledDay};
use crate::dictionary::{FIND_WORK, WordNumber, shortened};
use crate::engine::loaded::IndexedView;
use crate::engine::look_up::normal_form;
use crate::engine::puzzle_search::PuzzleSearch;
use crate::graph::View;
use crate::puzzle::{
    Calendar, FoundPuzzle, Level, Misfit, Plan, Puzzle, Runs, detours, find_figures, is_common,
};
use crate::solver::{QueryContext, Unsolvable};
use crate::work::Lease;

/// Judges kept days on today's dictionary and filters, and books those that stay.
pub struct Mender<'a> {
    options: &'a ScheduleOptions,
    plan: &'a Plan,
    view: &'a View,
    context: QueryContext<'a>,
    calendar: &'a mut Calendar,
}

impl<'a> Mender<'a> {
    pub fn new(
        options: &'a ScheduleOptions,
        (search, indexed): (&'a PuzzleSearch, &'a IndexedView),
        calendar: &'a mut Calendar,
    ) -> Self {
        let (plan, view, context) = (&search.plan, &indexed.view, indexed.context());
        Self { options, plan, view, context, calendar }
    }

    /// Books every pair that stays before any new one is chosen, so that none is pushed from its day.
    /// Gives the period's days that had a pair, of which those that lost it have no puzzle yet.
    pub async fn book_kept(
        &mut self,
        period: &Range<i64>,
        held: &mut Lease,
    ) -> BTreeMap<i64, ScheduledDay> {
        let (options, dictionary) = (self.options, self.view.dictionary());
        for (day, record) in DayRecord::published(options, period.clone()) {
            self.calendar.book(day, record.numbers(dictionary));
            self.context.meter.pause_if_due(4 * FIND_WORK).await;
        }

        // Days that need a new ladder come last, so that its runs push out no ladder that could stay.
        let mut days = BTreeMap::new();
        for may_move_ladders in [false, true] {
            for number in period.clone() {
                self.context.meter.pause_if_due(FIND_WORK).await;
                let record = DayRecord::of(options, number).filter(|_| !days.contains_key(&number));
                let Some(record) = record else { continue };
                let day = if options.is_frozen(number) {
                    Some(self.frozen_day(number, record).await)
                } else {
                    self.open_day(number, record, may_move_ladders).await
                };
                if let Some(day) = day {
                    self.view.executor().reserve(held, held.bytes() + day.bytes()).await;
                    days.insert(number, day);
                }
                self.context.pause_if_due().await;
            }
        }
        days
    }

    /// The runs of the days outside the period, if there are such days.
    pub async fn published_runs(&mut self, period: &Range<i64>, mut runs: Runs) -> Option<Runs> {
        let mut published = DayRecord::published(self.options, period.clone()).peekable();
        published.peek()?;
        for (_, record) in published {
            let parts = if record.ladder.is_empty() {
                Vec::from_iter(self.figures(record).await.map(|found| found.ladder))
            } else {
                record.known_parts(self.view.dictionary(), &mut self.context.meter).await
            };
            parts.iter().for_each(|part| runs.add(part));
            runs.pay(self.view.executor()).await;
            self.context.pause_if_due().await;
        }
        Some(runs)
    }

    /// A day that nobody has seen. `None` if its ladder cannot stay, and ladders may not move yet.
    async fn open_day(
        &mut self,
        number: i64,
        record: DayRecord<'_>,
        may_move_ladder: bool,
    ) -> Option<ScheduledDay> {
        let dictionary = self.view.dictionary();
        let mut found = match self.figures(record).await {
            Ok(found) => found,
            Err(cause) => return Some(self.replaced(number, record, Misfit::Unsolvable(cause))),
        };
        let keeps_ladder = !may_move_ladder && record.has_own_ladder(dictionary);
        if keeps_ladder {
            let ladder = record.sound_ladder(self.view, &mut self.context.meter).await;
            let ladder = ladder.filter(|ladder| ladder.len() == found.ladder.len())?;
            let is_common = |&word| is_common(dictionary, self.plan.common_rarity(), word);
            if !inner_words(&ladder).iter().all(is_common) {
                return None;
            }
            found = found.with_ladder(ladder, dictionary);
        }
        if let Err(misfit) = self.test(&found, number) {
            return (!keeps_ladder).then(|| self.replaced(number, record, misfit));
        }
        self.book(number, record, [found.ladder.clone()]).await;

        let mut puzzle = found.spell(dictionary, 0, self.plan.wants_clues());
        let mut doubts = Vec::from_iter(moved_par(record, &found));
        if !keeps_ladder && !record.ladder.is_empty() {
            doubts.push(Misfit::LadderMoved(record.ladder.to_vec()));
        }
        doubts.extend(record.pass_on_clues(&mut puzzle, dictionary, &mut self.context.meter).await);
        doubts.extend(self.wrong_level(number, &found));
        Some(self.staying(number, puzzle, doubts))
    }

    /// A day that has begun. Nothing that its record holds is changed, and today's dictionary
    /// fills in the rest only if the day could have been made on it.
    async fn frozen_day(&mut self, number: i64, record: DayRecord<'_>) -> ScheduledDay {
        let (dictionary, id) = (self.view.dictionary(), record.dictionary_id);
        let is_bare = record.ladder.is_empty() && id.is_empty();
        if is_bare && (record.par.is_none() || self.still_holding(record).await.is_some()) {
            return self.frozen_pair(number, record).await;
        }
        let mut puzzle = record.puzzle.cloned().unwrap_or_default();
        [puzzle.begin, puzzle.end] = record.ends.map(String::from);
        puzzle.steps = record.par.unwrap_or(0);
        let has_figures = puzzle.ladder_count > 0 && !puzzle.ladder.is_empty();
        let is_worth_solving = id.is_empty() || !has_figures && id == dictionary.id();
        let found = if is_worth_solving { self.still_holding(record).await } else { None };
        match &found {
            Some(found) if puzzle.ladder.is_empty() => {
                puzzle = self.shown_puzzle(found, record).await.0
            }
            Some(found) if !has_figures => {
                let Puzzle { begin, end, ladder, clues, .. } = puzzle;
                puzzle = Puzzle { begin, end, ladder, clues, ..found.spell(dictionary, 0, false) };
            }
            None if puzzle.ladder_count == 0 => {
                if puzzle.steps == 0 {
                    puzzle.steps = record.ladder.len().saturating_sub(1) as u32;
                }
                let ends = record.ends.map(shortened);
                puzzle.detours = detours(self.view.moves(), [&ends[0], &ends[1]], puzzle.steps);
            }
            _ => {}
        }
        let parts = match &found {
            Some(found) => vec![found.ladder.clone()],
            None => record.known_parts(dictionary, &mut self.context.meter).await,
        };
        self.book(number, record, parts).await;

        let is_unknown = id.is_empty() && found.is_none();
        let mut doubts = Vec::from_iter(is_unknown.then_some(Misfit::UnknownDictionary));
        if !record.ladder.is_empty() && !record.has_own_ladder(dictionary) {
            doubts.push(Misfit::LadderOfAnotherPair);
        }
        let mut day = self.staying(number, puzzle, doubts);
        if is_unknown || !id.is_empty() {
            day.dictionary_id = id.into();
        }
        day
    }

    /// A frozen day of which only the pair is known, and perhaps a par that still holds. Its puzzle
    /// has to be worked out.
    async fn frozen_pair(&mut self, number: i64, record: DayRecord<'_>) -> ScheduledDay {
        match self.figures(record).await {
            Ok(found) => {
                let misfit = self.test(&found, number).err();
                self.book(number, record, [found.ladder.clone()]).await;
                let (puzzle, clues) = self.shown_puzzle(&found, record).await;
                let doubts = [misfit, clues, self.wrong_level(number, &found)];
                self.staying(number, puzzle, doubts.into_iter().flatten().collect())
            }
            Err(cause) => {
                self.book(number, record, []).await;
                let [begin, end] =
                    record.ends.map(|word| normal_form(self.view.dictionary(), word));
                let puzzle =
                    Puzzle { begin, end, clues: record.clues.to_vec(), ..Puzzle::default() };
                let day = self.staying(number, puzzle, vec![Misfit::Unsolvable(cause)]);
                ScheduledDay { dictionary_id: String::new(), ..day }
            }
        }
    }

    /// The figures of a record whose par is the same today, and whose ladder is sound if it has one.
    async fn still_holding(&mut self, record: DayRecord<'_>) -> Option<FoundPuzzle> {
        let found =
            self.figures(record).await.ok().filter(|found| moved_par(record, found).is_none())?;
        if record.ladder.is_empty() {
            return Some(found);
        }
        let ladder = record.sound_ladder(self.view, &mut self.context.meter).await?;
        (ladder.len() == found.ladder.len())
            .then(|| found.with_ladder(ladder, self.view.dictionary()))
    }

    /// The puzzle of a frozen day that had no ladder, and any change to its clues. The day is given
    /// no ladder that would show a hidden word, or cost it a clue.
    async fn shown_puzzle(
        &mut self,
        found: &FoundPuzzle,
        record: DayRecord<'_>,
    ) -> (Puzzle, Option<Misfit>) {
        let dictionary = self.view.dictionary();
        let mut puzzle = found.spell(dictionary, 0, self.plan.wants_clues());
        let change = record.pass_on_clues(&mut puzzle, dictionary, &mut self.context.meter).await;
        if matches!(change, Some(Misfit::CluesDropped(_)))
            || inner_words(&found.ladder).iter().any(|&word| dictionary.is_hidden(word))
        {
            return (Puzzle { ladder: Vec::new(), clues: record.clues.to_vec(), ..puzzle }, None);
        }
        (puzzle, change)
    }

    async fn figures(&mut self, record: DayRecord<'_>) -> Result<FoundPuzzle, Unsolvable> {
        find_figures(self.view, record.ends.into(), self.plan.common_rarity(), &mut self.context)
            .await
    }

    fn test(&self, puzzle: &FoundPuzzle, day: i64) -> Result<(), Misfit> {
        let (calendar, dictionary) = (&*self.calendar, self.view.dictionary());
        self.plan.test(self.view, puzzle).map_err(|flaw| Misfit::of(flaw, dictionary))?;
        if calendar.has_pair(puzzle.ends()) {
            return Err(Misfit::Repeated);
        }
        let spell = |word| dictionary.word(word).to_owned();
        if let Some(word) =
            puzzle.ends().into_iter().find(|&word| calendar.use_near(day, word).is_some())
        {
            return Err(Misfit::TooSoon(spell(word)));
        }
        calendar
            .shared_run(&puzzle.ladder)
            .map_or(Ok(()), |run| Err(Misfit::SharedRun(run.map(spell).into())))
    }

    fn wrong_level(&self, day: i64, puzzle: &FoundPuzzle) -> Option<Misfit> {
        let is_met = |level: &Level| level.difficulty().contains(&puzzle.difficulty().into());
        self.options.level_of(day).filter(|level| !is_met(level)).map(Misfit::WrongLevel)
    }

    /// Books a day's pair, and the runs of its ladder or of that ladder's parts.
    async fn book(
        &mut self,
        day: i64,
        record: DayRecord<'_>,
        ladders: impl IntoIterator<Item = Vec<WordNumber>>,
    ) {
        self.calendar.book(day, record.numbers(self.view.dictionary()));
        for ladder in ladders {
            self.calendar.book_runs(&ladder, self.view.executor()).await;
        }
    }

    fn staying(&self, number: i64, puzzle: Puzzle, doubts: Vec<Misfit>) -> ScheduledDay {
        let change = if doubts.is_empty() { Change::Kept } else { Change::Rerated };
        let day = self.options.blank_day(number, self.view.dictionary());
        ScheduledDay { puzzle: Some(puzzle), change, doubts, ..day }
    }

    /// A replaced pair is never used again, because players may have seen it.
    fn replaced(&self, number: i64, record: DayRecord<'_>, misfit: Misfit) -> ScheduledDay {
        let mut day = self.options.blank_day(number, self.view.dictionary());
        let mark = pair_mark(record.ends, self.view.dictionary());
        if !day.retired_pairs.contains(&mark) {
            day.retired_pairs.push(mark);
        }
        ScheduledDay { change: Change::Replaced, displaced: Some(misfit), ..day }
    }
}

fn moved_par(record: DayRecord<'_>, now: &FoundPuzzle) -> Option<Misfit> {
    record.par.filter(|&par| par != now.steps()).map(Misfit::ParMoved)
}

fn inner_words(ladder: &[WordNumber]) -> &[WordNumber] {
    ladder.get(1..ladder.len() - 1).unwrap_or_default()
}
