//! A puzzle and its answer as they are drawn, and the room that each takes.

use std::ops::Range;

use rungs_core::dictionary::printable;
use serde::Serialize;
use unicode_normalization::char::is_combining_mark;

use crate::format::{PageFormat, Type};
use crate::language::{Language, fill};
use crate::pagination::Block;
use crate::puzzle::BookPuzzle;
use crate::text::Text;

// These six are in `book.css` too.
/// The rule above a puzzle's label, the space on each side of the label, and the ends of the rails.
const TRIMMINGS: f32 = 26.0;
const BESIDE_CLUES: f32 = 12.0;
const BESIDE_LABEL: f32 = 8.0;
/// Where clues are listed below their grid: the space above each, and its number's width in ems.
const ABOVE_LISTED_CLUE: f32 = 6.0;
const CLUE_NUMBER: f32 = 1.5;
/// The size of an answer's letters, as a share of the distance between its lines.
const ANSWER_TYPE: f32 = 0.8;

/// The width of clues in ems: the least that can be read, and the least that looks well.
const NARROWEST_CLUES: f32 = 6.5;
const NARROW_CLUES: f32 = 10.5;
/// The pixels that a box gives up to keep its clue beside it.
const UNNOTICED_SHRINKING: u32 = 2;

#[derive(Clone, Serialize)]
struct Square {
    /// Empty where the reader is to write.
    letter: String,
    is_ringed: bool,
}

#[derive(Clone, Serialize)]
struct GridRow {
    squares: Vec<Square>,
    clue: Text,
}

#[derive(Clone, Default, Serialize)]
pub struct Grid {
    label: Text,
    title: Text,
    date: Text,
    facts: Text,
    rows: Vec<GridRow>,
    /// The boxes in the longest row.
    across: usize,
    has_clues: bool,
    /// Whether the clues are numbered and listed below the grid, for want of room beside it.
    lists_clues: bool,
    is_ragged: bool,
    is_right_to_left: bool,
    /// The largest box with which the grid fits on a page, and does not squeeze its clues.
    largest_box: u32,
    /// The least that a page may choose. Beside a clue, a box is as tall as two of its lines.
    smallest_box: u32,
}

impl Grid {
    /// Fails with the cause if the grid fits on no page.
    pub fn new(
        number: usize,
        puzzle: &BookPuzzle,
        language: &Language,
        format: &PageFormat,
    ) -> Result<Self, String> {
        let steps = fill(&language.steps, &[("count", &(puzzle.answer.len() - 1).to_string())]);
        let grid = Self {
            label: Text::new(&number.to_string()),
            title: Text::new(&puzzle.title),
            date: Text::new(&language.date(&puzzle.date)),
            facts: Text::new(&format!("{steps} · {}", language.level(puzzle.level()))),
            ..Self::bare(puzzle, &puzzle.clues, |word, character| puzzle.shows(word, character))
        };
        grid.fitted(format).ok_or_else(|| {
            let (rows, clues) =
                (puzzle.answer.len(), if puzzle.has_clues() { " and clues" } else { "" });
            format!("its {rows} rows{clues} would not fit on a page")
        })
    }

    /// The grid filled in. Beside each row is its clue, or else the move that made it.
    pub fn solved(
        puzzle: &BookPuzzle,
        in_capitals: bool,
        language: &Language,
        format: &PageFormat,
    ) -> Option<Self> {
        let moves = Vec::from_iter(puzzle.answer.windows(2).map(|w| Move::between(&w[0], &w[1])));
        let cased = |letter: &str| if in_capitals { letter.to_uppercase() } else { letter.into() };
        let describe = |step: &Move| match step {
            Move::Change { old, new, .. } => {
                fill(&language.changed, &[("old", &cased(old)), ("new", &cased(new))])
            }
            Move::Add { new, .. } => fill(&language.added, &[("new", &cased(new))]),
            Move::Remove { old } => fill(&language.removed, &[("old", &cased(old))]),
            Move::Rearrange => language.rearranged.clone(),
        };
        let notes = Vec::from_iter([String::new()].into_iter().chain(moves.iter().map(describe)));
        let mut grid = Self {
            label: Text::new(&language.example),
            facts: Text::new(&language.rings),
            ..Self::bare(
                puzzle,
                if puzzle.is_fully_clued() { &puzzle.clues } else { &notes },
                |_, _| true,
            )
        };
        for (row, step) in grid.rows[1..].iter_mut().zip(&moves) {
            if let Move::Change { at, .. } | Move::Add { at, .. } = *step {
                row.squares[at].is_ringed = true;
            }
        }
        grid.fitted(format)
    }

    /// Only the ends, as an emblem for the title page.
    pub fn emblem(puzzle: &BookPuzzle) -> Self {
        Self::bare(puzzle, &[], |word, _| word == 0 || word == puzzle.answer.len() - 1)
    }

    fn bare(puzzle: &BookPuzzle, clues: &[String], shows: impl Fn(usize, usize) -> bool) -> Self {
        let row = |(number, word): (usize, &String)| {
            let squares = letters(word).into_iter().map(|mut letter| {
                let is_shown = letter.characters.any(|character| shows(number, character));
                let letter = if is_shown { printable(&letter.text).into() } else { String::new() };
                Square { letter, is_ringed: false }
            });
            let clue = clues.get(number).map(|clue| Text::new(clue)).unwrap_or_default();
            GridRow { squares: squares.collect(), clue }
        };
        let rows = Vec::from_iter(puzzle.answer.iter().enumerate().map(row));
        let across = rows.iter().map(|row| row.squares.len()).max().unwrap_or(1);
        Self {
            has_clues: rows.iter().any(|row| !row.clue.is_empty()),
            is_ragged: rows.iter().any(|row| row.squares.len() < across),
            is_right_to_left: is_right_to_left(&puzzle.answer[0]),
            largest_box: u32::MAX,
            rows,
            across,
            ..Self::default()
        }
    }

    /// Clues stand beside their rows, unless that takes small boxes and a list would allow larger.
    fn fitted(self, format: &PageFormat) -> Option<Self> {
        let beside = self.clone().with_largest_box(format);
        let is_roomy = |grid: &Self| grid.largest_box + UNNOTICED_SHRINKING >= format.boxes[0];
        if !self.has_clues || beside.as_ref().is_some_and(is_roomy) {
            return beside;
        }
        let listed = Self { lists_clues: true, ..self }.with_largest_box(format);
        listed.into_iter().chain(beside).max_by_key(|grid| grid.largest_box)
    }

    fn with_largest_box(self, format: &PageFormat) -> Option<Self> {
        let widest_word = self.rows.iter().map(|row| row.clue.widest_word(format.clue));
        let unbroken = widest_word.fold(0.0, f32::max) / format.clue.size;
        let beside_rows = if self.lists_clues {
            CLUE_NUMBER
        } else {
            unbroken.clamp(NARROWEST_CLUES, NARROW_CLUES)
        };
        // Smaller boxes leave more room for clues, so a grid that fits at one size fits at any less.
        let fits = |&side: &u32| {
            self.width_with(format, side, beside_rows) <= format.width
                && self.height(format, side, format.width) + format.heading_height()
                    <= format.height
        };
        // A long clue may stop boxes from growing, but never makes them smaller than usual.
        let stretch = |side: u32| {
            self.row_heights(format, side, format.width).map(|row| row - side as f32).sum::<f32>()
        };
        let (usual, most) = (format.boxes[0], *format.boxes.iter().max()?);
        let mut sides = (format.least_box..=most).rev().filter(fits);
        let largest_box = sides.find(|&side| side <= usual || stretch(side) <= stretch(usual))?;
        let smallest_box = if self.has_clues { 2 * format.clue.line as u32 } else { 0 };
        Some(Self { largest_box, smallest_box, ..self })
    }

    /// The side of its boxes, if it fits only with smaller ones than a page would choose.
    pub fn small_box(&self, format: &PageFormat) -> Option<u32> {
        Some(self.largest_box).filter(|&side| side < format.least_usual_box())
    }

    /// The largest box with which the rows alone fit in this room.
    pub fn box_within(&self, width: f32, height: f32) -> u32 {
        (width / self.across as f32).min(height / self.rows.len() as f32) as u32
    }

    fn side(&self, scale: u32) -> f32 {
        scale.max(self.smallest_box).min(self.largest_box) as f32
    }

    fn width_with(&self, format: &PageFormat, scale: u32, clue_ems: f32) -> f32 {
        let clues = if self.has_clues { BESIDE_CLUES + clue_ems * format.clue.size } else { 0.0 };
        self.across as f32 * self.side(scale) + clues
    }

    /// A long clue makes its row taller than it is wide.
    fn row_heights(
        &self,
        format: &PageFormat,
        scale: u32,
        width: f32,
    ) -> impl Iterator<Item = f32> {
        let side = self.side(scale);
        let for_clues = width - self.across as f32 * side - BESIDE_CLUES;
        self.rows.iter().map(move |row| {
            if self.lists_clues { side } else { row.clue.height(format.clue, for_clues).max(side) }
        })
    }

    fn list_height(&self, format: &PageFormat, width: f32) -> f32 {
        let listed = self.rows.iter().filter(|row| self.lists_clues && !row.clue.is_empty());
        let width = width - CLUE_NUMBER * format.clue.size;
        listed.map(|row| ABOVE_LISTED_CLUE + row.clue.height(format.clue, width)).sum()
    }

    /// The label and the title share a line with the facts if they can. The date has its own line.
    fn header_height(&self, format: &PageFormat, width: f32) -> f32 {
        let label = self.label.width(format.label) + BESIDE_LABEL;
        let name = self.title.height(format.label, width - label).max(format.label.line);
        let one_line = label + self.title.width(format.label) + self.facts.width(format.facts);
        let facts = if one_line <= width { 0.0 } else { self.facts.height(format.facts, width) };
        name + facts + self.date.height(format.facts, width)
    }
}

impl Block for Grid {
    fn width(&self, format: &PageFormat, scale: u32) -> f32 {
        let label = self.label.width(format.label) + BESIDE_LABEL;
        let header = (label + self.title.widest_word(format.label))
            .max(self.facts.width(format.facts))
            .max(self.date.width(format.facts).min(format.width / 3.0));
        self.width_with(format, scale, NARROW_CLUES).max(header)
    }

    fn height(&self, format: &PageFormat, scale: u32, column_width: f32) -> f32 {
        TRIMMINGS
            + self.header_height(format, column_width)
            + self.row_heights(format, scale, column_width).sum::<f32>()
            + self.list_height(format, column_width)
    }
}

/// A column of words below a puzzle's number.
#[derive(Serialize)]
pub struct Answer {
    label: Text,
    words: Vec<String>,
    /// Of the widest word, in ems.
    #[serde(skip)]
    width: f32,
}

impl Answer {
    pub fn new(number: usize, puzzle: &BookPuzzle) -> Self {
        let one_em = Type { size: 1.0, line: 1.0 };
        let widths = puzzle.answer.iter().map(|word| Text::new(&word.to_uppercase()).width(one_em));
        Self {
            label: Text::new(&number.to_string()),
            words: puzzle.answer.iter().map(|word| printable(word).into()).collect(),
            width: widths.fold(0.0, f32::max),
        }
    }
}

/// An answer's lines are closer than the smallest boxes, so it fits wherever its grid does.
impl Block for Answer {
    fn width(&self, format: &PageFormat, scale: u32) -> f32 {
        (self.width * ANSWER_TYPE * scale as f32).max(self.label.width(format.label))
    }

    fn height(&self, format: &PageFormat, scale: u32, _: f32) -> f32 {
        TRIMMINGS / 2.0 + format.label.line + (self.words.len() as u32 * scale) as f32
    }
}

/// One letter with its combining marks.
struct Letter {
    text: String,
    /// Its positions in the word. Givens count characters, and not letters.
    characters: Range<usize>,
}

fn letters(word: &str) -> Vec<Letter> {
    let mut letters: Vec<Letter> = Vec::new();
    for (at, character) in word.chars().enumerate() {
        match letters.last_mut() {
            Some(letter) if is_combining_mark(character) => {
                letter.text.push(character);
                letter.characters.end += 1;
            }
            _ => letters.push(Letter { text: character.into(), characters: at..at + 1 }),
        }
    }
    letters
}

/// Whether a word can be printed in capitals and read back. One with ß or Turkish ı cannot.
pub fn has_capitals(word: &str) -> bool {
    word.to_uppercase().to_lowercase() == word
}

/// Hebrew, Arabic and their neighbours. An empty row has no letter to show its direction.
fn is_right_to_left(word: &str) -> bool {
    word.starts_with(|c| matches!(c, '\u{590}'..='\u{8ff}'))
}

/// What one step of a ladder does. `at` is the box of the new letter.
pub enum Move {
    Change { old: String, new: String, at: usize },
    Add { new: String, at: usize },
    Remove { old: String },
    Rearrange,
}

impl Move {
    pub fn between(from: &str, to: &str) -> Self {
        let [from, to] =
            [from, to].map(|word| Vec::from_iter(letters(word).into_iter().map(|l| l.text)));
        let at = from.iter().zip(&to).take_while(|(old, new)| old == new).count();
        match (&from[at..], &to[at..]) {
            ([old, a @ ..], [new, b @ ..]) if a == b => {
                Self::Change { old: old.clone(), new: new.clone(), at }
            }
            (a, [new, b @ ..]) if a == b => Self::Add { new: new.clone(), at },
            ([old, a @ ..], b) if a == b => Self::Remove { old: old.clone() },
            _ => Self::Rearrange,
        }
    }
}
