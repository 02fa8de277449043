//! Pages, from finished puzzles.
//!
//! `puzzle` turns an author's draft and its rating into what is printed, and `example` chooses one
//! more puzzle to explain the game. `text`, `grid` and `opening` know how much room those take,
//! so that `pagination` can fill the pages and not leave that to the browser. [`Book`] hands the
//! pages to `templates/`, which escape all text.

mod example;
mod format;
mod grid;
mod language;
mod opening;
mod pagination;
mod puzzle;
mod text;

use minijinja::value::{Serde, Value};
use minijinja::{Environment, State, context};
use rungs_core::dictionary::Folding;
use rungs_core::graph::Rules;

pub use crate::example::choose_example;
use crate::format::PIXELS_PER_MM;
pub use crate::format::{PageFormat, Paper};
pub use crate::grid::Grid;
use crate::grid::{Answer, has_capitals};
pub use crate::language::Language;
use crate::pagination::{Page, Paginator, Section};
pub use crate::puzzle::{BookPuzzle, Draft, LONGEST_TEXT};
use crate::text::Text;

/// The terms of the typefaces that every book embeds.
pub const FONT_NOTICE: &str = include_str!("../fonts/NOTICE");
const STYLES: &str =
    concat!(include_str!("../templates/book.css"), include_str!("../fonts/faces.css"));

/// The fewest and the most pages in a paperback from Amazon KDP.
const BINDABLE_PAGES: (usize, usize) = (24, 828);

pub struct Printed {
    /// The whole book, as one file.
    pub html: String,
    /// What its publisher should know before printing it.
    pub notes: Vec<String>,
}

pub struct Book<'a> {
    pub title: &'a str,
    /// It may be empty.
    pub author: &'a str,
    /// The lines of the page behind the title page.
    pub imprint: Option<&'a str>,
    pub format: &'a PageFormat,
    /// The language of the book's own text.
    pub language: &'a Language,
    /// The tag of the words' own language, which decides their capitals. It may be empty.
    pub word_language: &'a str,
    pub rules: &'a Rules,
    pub folding: &'a Folding,
    /// At least one.
    pub puzzles: &'a [BookPuzzle],
    /// One for each puzzle.
    pub grids: &'a [Grid],
}

impl Book<'_> {
    /// Whether the levels rise through the book.
    fn is_graded(&self) -> bool {
        let mut levels = self.puzzles.iter().map(BookPuzzle::level);
        levels.clone().is_sorted() && levels.clone().next() != levels.next_back()
    }

    /// A section for each level if the book is graded, or else one for all the puzzles.
    fn sections(&self) -> Vec<Section> {
        if !self.is_graded() {
            let name = self.language.puzzles.clone();
            return vec![Section { name, start: 0, has_heading: false }];
        }
        let level = |at: usize| self.puzzles[at].level();
        let starts = (0..self.puzzles.len()).filter(|&at| at == 0 || level(at - 1) != level(at));
        let section = |start: usize| {
            let mut letters = self.language.level(level(start)).chars();
            let capital = letters.next().into_iter().flat_map(char::to_uppercase);
            Section { name: capital.chain(letters).collect(), start, has_heading: true }
        };
        starts.map(section).collect()
    }

    fn note_of_small_boxes(&self) -> Option<String> {
        let sides = self
            .grids
            .iter()
            .zip(1..)
            .filter_map(|(grid, number)| Some((grid.small_box(self.format)?, number)));
        let ((side, number), count) = (sides.clone().min()?, sides.count());
        Some(format!(
            "boxes are smaller than usual in {count} of the puzzles, down to {:.1} mm in number \
             {number}; a larger --paper would help",
            side as f32 / PIXELS_PER_MM
        ))
    }

    /// Fails with the cause if some text of the opening would not fit on its page.
    pub fn render(&self, example: Option<&BookPuzzle>) -> Result<Printed, String> {
        let (format, language, sections) = (self.format, self.language, &self.sections());
        let mut words = self.puzzles.iter().chain(example).flat_map(|puzzle| &puzzle.answer);
        let in_capitals = words.all(|word| has_capitals(word));
        let mut notes = Vec::from_iter(self.note_of_small_boxes());
        let solved = example.and_then(|puzzle| Grid::solved(puzzle, in_capitals, language, format));
        if example.is_some() && solved.is_none() {
            notes.push("the worked example is left out, since it would not fit on a page".into());
        }
        let emblem = example.map(Grid::emblem);
        let opening = self.opening(emblem, solved, in_capitals, sections.len() + 1)?;
        let mut pages =
            Vec::from_iter(opening.pages.iter().map(|parts| Page { parts, ..Page::default() }));

        let paginator = Paginator { format, blocks: self.grids, sections, scales: format.boxes };
        let mut puzzle_pages = paginator.paginate(opening.shared_height.unwrap_or_default());
        if let Some(shared) = pages.pop_if(|_| opening.shared_height.is_some()) {
            puzzle_pages[0].parts = shared.parts;
        }
        pages.extend(puzzle_pages);
        let page_of =
            |start| pages.iter().position(|page| page.rows.iter().any(|r| r.blocks.start == start));
        let mut contents =
            Vec::from_iter(sections.iter().map(|s| (&s.name, page_of(s.start).map(|at| at + 1))));
        contents.push((&language.answers, Some(pages.len() + 1)));

        let answers =
            Vec::from_iter((1..).zip(self.puzzles).map(|(n, puzzle)| Answer::new(n, puzzle)));
        let sections = &[Section { name: language.answers.clone(), start: 0, has_heading: true }];
        let back = Paginator { format, blocks: &answers, sections, scales: format.answer_lines };
        pages.extend(back.paginate(0.0).into_iter().map(|page| Page { is_answers: true, ..page }));

        if format.is_bound {
            // A printer adds pages until the last is a blank left-hand one. Adding them here keeps
            // the count, and so the width of the spine, the same as the printer's.
            pages.resize_with((pages.len() + 1).next_multiple_of(2), Page::default);
            notes.push(note_of_pages(pages.len()));
        }

        let html = html(context! {
            title => Serde(Text::new(self.title)),
            author => Serde(Text::new(self.author)),
            styles => Value::from_safe_string(STYLES.into()),
            format => Serde(format),
            language => Serde(language),
            word_language => self.word_language,
            in_capitals,
            opening => Serde(&opening),
            contents => Serde(&contents),
            pages => Serde(&pages),
            grids => Serde(self.grids),
            answers => Serde(&answers),
        });
        Ok(Printed { html, notes })
    }
}

fn note_of_pages(count: usize) -> String {
    let (fewest, most) = BINDABLE_PAGES;
    let advice = if count < fewest {
        format!(", but Amazon KDP binds no fewer than {fewest}; add puzzles")
    } else if count > most {
        format!(", but Amazon KDP binds no more than {most}; split it into volumes")
    } else {
        String::new()
    };
    format!("the book has {count} pages{advice}")
}

fn html(book: Value) -> String {
    let mut templates = Environment::new();
    templates.add_function(
        "draw",
        |state: &mut State, grid: Value, side: u32, word_language: Value| {
            let template = state.env().get_template("grid.html")?;
            template.render(context! { grid, side, word_language }).map(Value::from_safe_string)
        },
    );
    // minijinja escapes text only in a template whose name ends in `.html`.
    let added = templates.add_template("grid.html", include_str!("../templates/grid.html"));
    let page = include_str!("../templates/book.html");
    let html = added.and_then(|()| templates.render_named_str("book.html", page, book));
    html.expect("the templates are sound") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_count_that_cannot_be_bound_has_advice() {
        assert!(note_of_pages(22).ends_with("no fewer than 24; add puzzles"));
        assert_eq!(note_of_pages(24), "the book has 24 pages");
        assert_eq!(note_of_pages(828), "the book has 828 pages");
        assert!(note_of_pages(830).ends_with("no more than 828; split it into volumes"));
    }
}
