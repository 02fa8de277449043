//! Reads an argument that holds rows.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;
use std::ops::ControlFlow;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rungs::Attempt;
use rungs::game::Warning;
use rungs_core::dictionary::tidy;
use rungs_files::{DatedRow, Message, OtherCell, Row, RowKind, RowOptions, Source, read_all_rows};

use super::frames::{Frame, FrameRows};
use super::items::{self, ItemRows};
use super::reading::Reading;
use crate::backend::Uninherited;
use crate::errors::{invalid, of_game, pass_on};
use crate::interrupt::{OwnThread, should_stop};
use crate::keywords::{Keywords, Value, flag, string};

/// What a row holds beside its two ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    Nothing,
    /// A dictionary of its own, if it has one.
    WordList,
    /// Its author's answer, if it has one.
    OwnLadder,
    Ladder,
    /// A kept schedule's date, and whatever else it recorded.
    Date,
}

/// What a call's rows hold, and the keywords that say how to read them.
#[derive(Clone)]
pub struct RowReader {
    pub extra: Extra,
    pub reading: Reading,
    /// Tables and dicts follow these as files do.
    pub options: RowOptions,
    /// Leaves words as they were written, for a caller that folds them later.
    keeps_spelling: bool,
}

impl RowReader {
    pub fn new(extra: Extra, reading: &Reading) -> Self {
        let mut options = RowOptions::new(if extra == Extra::Ladder {
            RowKind::Attempts
        } else {
            RowKind::Queries
        });
        let keeps_spelling = extra == Extra::Date;
        if !keeps_spelling {
            options.fold = reading.fold.clone();
        }
        options.word_lists = extra == Extra::WordList;
        options.own_ladders = extra == Extra::OwnLadder;
        options.kept_schedule = extra == Extra::Date;
        Self { extra, reading: reading.clone(), options, keeps_spelling }
    }

    /// For pairs to exclude or relate.
    pub fn of_pairs() -> Self {
        Self { keeps_spelling: true, ..Self::new(Extra::Nothing, &Reading::default()) }
    }

    /// Reads `begin=` and `end=`, which supply an end that rows leave out.
    pub fn with_ends(mut self, keywords: &Keywords<'_>) -> PyResult<Self> {
        self.options.begin = keywords.take("begin", string)?;
        self.options.end = keywords.take("end", string)?;
        if self.extra != Extra::Ladder && self.options.begin.is_some() && self.options.end.is_some()
        {
            return Err(invalid("give begin or end, not both: each row is the other word"));
        }
        Ok(self)
    }

    pub fn with_columns(mut self, keywords: &Keywords<'_>) -> PyResult<Self> {
        self.reading.read_file_form(keywords)?;
        self.options.delimiter = self.reading.delimiter;
        keywords.set(&mut self.options.no_header, "no_header", flag)?;
        self.options.begin_column = keywords.take("begin_column", string)?;
        self.options.end_column = keywords.take("end_column", string)?;
        if self.extra == Extra::Ladder {
            self.options.words_column = keywords.take("words_column", string)?;
        }
        Ok(self)
    }

    /// Reads all the rows of files, a table or an iterable.
    pub fn read(&self, value: &Value<'_>) -> PyResult<Rows> {
        RowSource::open(self.clone(), value)?.next(value.py(), usize::MAX)
    }

    /// One ladder, as words or as a reply.
    pub fn read_attempt(&self, ladder: &Value<'_>) -> PyResult<Rows> {
        let mut rows = Rows::default();
        rows.push(self, Row { words: items::ladder(ladder)?, ..Row::default() })?;
        Ok(rows)
    }

    #[inline]
    fn spelt<'w>(&self, folded: &'w str) -> Cow<'w, str> {
        if self.keeps_spelling { folded.into() } else { tidy(folded) }
    }

    pub fn has_fixed_end(&self) -> bool {
        self.options.begin.is_some() || self.options.end.is_some()
    }
}

/// An argument's rows, which are read only as they are asked for.
pub struct RowSource {
    reader: RowReader,
    form: RowInput,
    /// The next rows. Until they are read, it holds only notes.
    rows: Rows,
    /// The notes that have been passed on.
    told: BTreeSet<Message>,
}

enum RowInput {
    Files(FileRows),
    Frame(FrameRows),
    Items(ItemRows),
}

impl RowSource {
    /// Takes files, a table or an iterable.
    pub fn open(reader: RowReader, value: &Value<'_>) -> PyResult<Self> {
        let form = if let Some(files) = reader.reading.files(value)? {
            RowInput::Files(FileRows { files, thread: Uninherited::empty(), passed: 0 })
        } else if let Some(frame) = Frame::open(value)? {
            return Self::of_frame(reader, frame);
        } else {
            RowInput::Items(ItemRows::start(value)?)
        };
        Ok(Self { reader, form, rows: Rows::default(), told: BTreeSet::new() })
    }

    pub(super) fn of_frame(reader: RowReader, frame: Frame<'_>) -> PyResult<Self> {
        let mut rows = Rows::default();
        let form = RowInput::Frame(frame.start(&reader, &mut rows)?);
        Ok(Self { reader, form, rows, told: BTreeSet::new() })
    }

    /// Reads `most` rows, and warns of each new guess about them. Fewer rows are the last. Every
    /// call must ask for the same number.
    pub fn next(&mut self, py: Python<'_>, most: usize) -> PyResult<Rows> {
        let (reader, mut rows) = (&self.reader, mem::take(&mut self.rows));
        match &mut self.form {
            RowInput::Files(files) => rows = files.next(py, reader, most)?,
            RowInput::Frame(frame) => frame.fill(py, reader, &mut rows, most)?,
            RowInput::Items(items) => items.fill(py, reader, &mut rows, most)?,
        }
        let notes = mem::take(&mut rows.notes).into_iter();
        pass_on(py, notes.filter(|note| self.told.insert(note.clone())).map(Warning::Note))?;
        Ok(rows)
    }
}

/// Files that are being read, one batch ahead of their reader.
struct FileRows {
    files: Vec<Source>,
    thread: Uninherited<OwnThread<Rows>>,
    /// The rows that have been given. The child of a fork starts again, and passes over these.
    passed: usize,
}

impl FileRows {
    fn next(&mut self, py: Python<'_>, reader: &RowReader, most: usize) -> PyResult<Rows> {
        let start = || {
            if self.passed > 0 && self.files.iter().any(|file| file.size().is_none()) {
                let cause = "only a plain file can be read on in the child of a fork";
                return Err(PyRuntimeError::new_err(cause));
            }
            let (files, reader, mut unwanted) = (self.files.clone(), reader.clone(), self.passed);
            OwnThread::start(move |warn, hand_over| {
                let (mut rows, mut tell) = (Rows::default(), |note| warn(Warning::Note(note)));
                for file in files.iter().take_while(|_| !should_stop()) {
                    // A bad row fails the call, or the table would not line up with the file.
                    read_all_rows(file, &reader.options, &mut tell, |row| {
                        match unwanted {
                            0 => rows.push_complete(&reader, &row),
                            _ => unwanted -= 1,
                        }
                        if rows.len() == most {
                            hand_over(mem::take(&mut rows));
                        }
                        if should_stop() {
                            ControlFlow::Break(())
                        } else {
                            ControlFlow::Continue(())
                        }
                    })?;
                }
                Ok(rows)
            })
        };
        let rows = self.thread.get_or_start(start)?.next(py)?;
        self.passed += rows.len();
        Ok(rows)
    }
}

/// Queries or attempts that have been read, folded and put in normal form.
#[derive(Default)]
pub struct Rows {
    /// All the ends, one after another, so that a pair needs no allocation.
    text: String,
    /// Where in `text` each row's begin word stops, and where its end word does.
    bounds: Vec<[usize; 2]>,
    /// Each ladder or own word list, after the number of its row.
    pub lists: Vec<(usize, Vec<String>)>,
    /// The par that each row gives itself. It ends with the last row that gives one.
    stated_steps: Vec<Option<u32>>,
    /// The cells of each row of a kept schedule, beside its pair.
    pub(super) schedule_cells: Vec<Vec<OtherCell>>,
    /// Guesses about the input, for the caller to pass on as warnings.
    pub notes: BTreeSet<Message>,
}

impl Rows {
    /// Adds a row that is only its two ends, as they were written.
    #[inline]
    pub(super) fn push_pair(&mut self, reader: &RowReader, [begin, end]: [&str; 2]) {
        let fold = &reader.options.fold;
        let bounds =
            [self.push_end(reader, &fold.apply(begin)), self.push_end(reader, &fold.apply(end))];
        self.bounds.push(bounds);
    }

    /// Adds a row as it was written. Ends that it lacks are filled in as they are in a file.
    pub(super) fn push(&mut self, reader: &RowReader, row: Row<'_>) -> PyResult<()> {
        self.push_complete(reader, &row.complete(&reader.options).map_err(of_game)?);
        Ok(())
    }

    /// Adds a row that has both its ends, and whose words are folded.
    pub(super) fn push_complete(&mut self, reader: &RowReader, row: &Row<'_>) {
        let list = match reader.extra {
            Extra::Ladder | Extra::OwnLadder | Extra::Date => Some(&row.words),
            _ => row.word_list.as_ref(),
        };
        if let Some(words) = list {
            let words = words.iter().map(|word| reader.spelt(word).into_owned());
            self.lists.push((self.len(), words.collect()));
        }
        if row.stated_steps.is_some() {
            self.stated_steps.resize(self.len(), None);
            self.stated_steps.push(row.stated_steps);
        }
        let bounds = [&row.begin, &row.end].map(|word| self.push_end(reader, word));
        self.bounds.push(bounds);
    }

    #[inline]
    fn push_end(&mut self, reader: &RowReader, folded: &str) -> usize {
        self.text.push_str(&reader.spelt(folded));
        self.text.len()
    }

    pub fn len(&self) -> usize {
        self.bounds.len()
    }

    #[inline]
    pub fn pair(&self, row: usize) -> [&str; 2] {
        let start = row.checked_sub(1).map_or(0, |before| self.bounds[before][1]);
        let [middle, end] = self.bounds[row];
        [&self.text[start..middle], &self.text[middle..end]]
    }

    pub fn into_pairs(self) -> impl Iterator<Item = (String, String)> {
        (0..self.len()).map(move |row| self.pair(row).map(str::to_owned).into())
    }

    pub fn into_attempts(mut self) -> Vec<Attempt> {
        let mut ladders = mem::take(&mut self.lists).into_iter().peekable();
        let stated_steps = mem::take(&mut self.stated_steps);
        let attempt = |(row, (begin, end)): (usize, (String, String))| {
            let words = ladders.next_if(|&(at, _)| at == row).map(|(_, words)| words);
            Attempt::new(begin, end, words.unwrap_or_default())
                .stated_steps(stated_steps.get(row).copied().flatten())
        };
        self.into_pairs().enumerate().map(attempt).collect()
    }

    /// Each row's `line` is its position, from 0.
    pub fn into_dated(mut self) -> Vec<DatedRow> {
        let cells = mem::take(&mut self.schedule_cells);
        let dated = |(line, (attempt, others))| {
            let Attempt { begin, end, words, .. } = attempt;
            DatedRow { line, begin, end, words, clues: Vec::new(), others }
        };
        (0..).zip(self.into_attempts().into_iter().zip(cells)).map(dated).collect()
    }
}
