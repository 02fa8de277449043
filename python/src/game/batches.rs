//! The calls whose results may be taken a table at a time. A whole table is one batch of any size.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use rungs::game::{Game, GameError, Record, Supply, Unclued};
use rungs::{Puzzle, SolveOptions};
use rungs_core::engine::{Generate, PuzzleGroup, Request, puzzles_wanted};
use rungs_files::output::columns;

use crate::backend::{Backend, Uninherited};
use crate::errors::{at, invalid, of_game, pass_on};
use crate::input::RowSource;
use crate::keywords::{Value, named, number};
use crate::table::{Table, TableWriter};

/// The results of a call that are yet to be given. Dropping this stops the work.
pub trait Pending: Send {
    /// A table of the next `most` rows. A shorter one is the last.
    fn next(&mut self, py: Python<'_>, backend: &Backend, most: usize) -> PyResult<Table>;
}

/// What a generator of `rungs.Game` takes its tables from.
#[pyclass(module = "rungs._native")]
pub struct Batches {
    backend: Backend,
    size: usize,
    /// Empty after the last table or an error. The mutex is never locked: it only makes this `Sync`.
    pending: Mutex<Option<Box<dyn Pending>>>,
}

impl Batches {
    pub fn new<P: Pending + 'static>(
        backend: &Backend,
        size: &Value<'_>,
        start: impl FnOnce() -> PyResult<P>,
    ) -> PyResult<Self> {
        let size = named("batch_size", size, |size| match number(size)? {
            0 => Err(invalid("it must be at least 1")),
            size => Ok(size),
        })?;
        Ok(Self { backend: backend.clone(), size, pending: Mutex::new(Some(Box::new(start()?))) })
    }
}

#[pymethods]
impl Batches {
    /// The next table, which is never empty, or `None` at the end.
    fn next_table(&mut self, py: Python<'_>) -> PyResult<Option<Table>> {
        let place = self.pending.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(mut pending) = place.take() else { return Ok(None) };
        let table = pending.next(py, &self.backend, self.size)?;
        *place = (table.len() == self.size).then_some(pending);
        Ok((table.len() > 0).then_some(table))
    }
}

/// Each batch is read and then solved by a call of its own, so no work goes on between batches.
pub struct Answers {
    pairs: RowSource,
    options: SolveOptions,
    record: Record,
    /// The index of the next row.
    answered: u64,
}

impl Answers {
    pub fn new(game: &Game, pairs: RowSource, options: SolveOptions) -> Self {
        Self { record: Record::solve(game, &options), pairs, options, answered: 0 }
    }
}

impl Pending for Answers {
    fn next(&mut self, py: Python<'_>, backend: &Backend, most: usize) -> PyResult<Table> {
        let rows = self.pairs.next(py, most).map_err(|error| at(py, "pairs", error))?;
        let (options, first) = (&self.options, self.answered);
        self.answered += rows.len() as u64;
        let mut lists = rows.lists.iter().peekable();
        let queries = (0..rows.len()).map(|row| {
            let [begin, end] = rows.pair(row);
            (begin, end, lists.next_if(|(own, _)| *own == row).map(|(_, words)| words))
        });
        let answers = backend.call(py, |game| game.solve_many(queries, options))?;
        let (columns, record) = (columns::answer_columns(options.output), self.record.clone());
        Ok(Table::of(&columns, Some(record), rows.len(), move |row, show| {
            columns::answer(first + row as u64, rows.pair(row), answers.get(row), show);
        }))
    }
}

/// One call makes all the batches, since a balanced or distinct set depends on its earlier puzzles.
pub struct Puzzles {
    request: Generate,
    record: Record,
    made: u64,
    /// Only the first batch that lacks a clue warns of it.
    may_warn_of_clues: bool,
    /// Starts at the first batch. The child of a fork starts another, after the puzzles made so far.
    call: Uninherited<RunningCall>,
}

struct RunningCall {
    groups: Box<dyn Iterator<Item = Result<PuzzleGroup, GameError>> + Send>,
    /// The latest group, and how many of its puzzles have been given.
    group: PuzzleGroup,
    given: usize,
    /// While this is held, the child of a fork knows that the game was in a call.
    _game: Arc<Game>,
}

impl Puzzles {
    pub fn new(game: &Game, request: Generate) -> Result<Self, GameError> {
        request.validate()?;
        let record = Record::generate(game, &request);
        Ok(Self { request, record, made: 0, may_warn_of_clues: true, call: Uninherited::empty() })
    }
}

impl Pending for Puzzles {
    fn next(&mut self, py: Python<'_>, backend: &Backend, most: usize) -> PyResult<Table> {
        let Generate { count, options } = &self.request;
        let left = puzzles_wanted(*count).map(|wanted| (wanted - self.made) as u32);
        let last_rows = left.map(|left| left as usize).filter(|&left| left <= most);
        let columns = columns::puzzle_columns(options.clues);
        let mut table = TableWriter::new(columns, last_rows.unwrap_or(most));
        if left == Some(0) {
            return table.finish(&self.record);
        }
        let call = self.call.get_or_start(|| {
            let game = backend.game(py)?;
            let options = options.clone().skip(options.skip.saturating_add(self.made));
            let request = Generate { count: left.unwrap_or(*count), options };
            let groups = backend.resume(py, || game.call(request).map_err(of_game))?;
            let group = PuzzleGroup::spelt(Vec::new(), 0, None);
            Ok(RunningCall { groups: Box::new(groups), group, given: 0, _game: game })
        })?;
        let mut unclued = Unclued::default();
        let table = backend.resume(py, || {
            let mut scratch = Puzzle::default();
            // After the last puzzle it reads on to the end, or a server would count a cancellation.
            while last_rows.is_some() || table.len() < most {
                if call.given < call.group.len() {
                    let puzzle = call.group.get(call.given, &mut scratch);
                    unclued.add(&puzzle.ladder, &puzzle.clues);
                    table.write(&columns::puzzle(puzzle))?;
                    call.given += 1;
                } else if let Some(group) = call.groups.next() {
                    (call.group, call.given) = (group.map_err(of_game)?, 0);
                } else {
                    break;
                }
            }
            table.finish(&self.record)
        })?;
        let ran_dry = call.group.ran_dry;
        self.made += table.len() as u64;
        let lacked = backend.game(py)?.clue_warning(unclued).filter(|_| self.may_warn_of_clues);
        self.may_warn_of_clues &= lacked.is_none();
        pass_on(py, lacked)?;
        if table.len() < most {
            pass_on(
                py,
                Supply::new(&*backend.game(py)?, &self.request).warning(self.made, ran_dry),
            )?;
        }
        Ok(table)
    }
}
