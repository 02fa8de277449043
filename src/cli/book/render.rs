//! Puts a book's pages in order, and writes them as one HTML file. The templates escape all text.

use minijinja::value::{Serde, Value};
use minijinja::{Environment, State, context};
use rungs_core::dictionary::Folding;
use rungs_core::graph::Rules;
use serde::Serialize;

use super::format::Format;
use super::grid::{Answer, Grid};
use super::language::Language;
use super::letters::has_capitals;
use super::opening::{Part, Preface};
use super::pagination::{Block, Run};
use super::paper::Paper;
use super::puzzle::Puzzle;

const STYLES: &str = concat!(include_str!("templates/book.css"), include_str!("fonts/faces.css"));

pub struct Book<'a> {
    pub title: &'a str,
    pub paper: Paper,
    pub format: &'a Format,
    pub language: &'a Language,
    /// The tag of the words' own language, which decides their capitals. It may be empty.
    pub word_language: &'a str,
    pub rules: &'a Rules,
    pub folding: &'a Folding,
    pub puzzles: &'a [Puzzle],
    /// One for each puzzle.
    pub grids: &'a [Grid],
    pub example: Option<&'a Puzzle>,
}

#[derive(Serialize)]
struct Shelf<'a> {
    heading: Option<&'a str>,
    height: f32,
    /// The first of its puzzles or answers, and the one after its last.
    blocks: (usize, usize),
}

#[derive(Default, Serialize)]
struct Page<'a> {
    parts: Vec<Part>,
    shelves: Vec<Shelf<'a>>,
    scale: u32,
    columns: usize,
    is_answers: bool,
    /// The section that it ends in.
    section: &'a str,
}

/// A level, or else all the puzzles, or the answers.
#[derive(Serialize)]
struct Section {
    name: String,
    /// Its first puzzle or answer.
    start: usize,
    has_heading: bool,
}

impl Book<'_> {
    /// A section for each level if the levels rise through the book, or else one for them all.
    fn sections(&self) -> Vec<Section> {
        let levels = Vec::from_iter(self.puzzles.iter().map(|puzzle| puzzle.level));
        if !levels.is_sorted() || levels.first() == levels.last() {
            return vec![Section {
                name: self.language.puzzles.clone(),
                start: 0,
                has_heading: false,
            }];
        }
        let starts = (0..levels.len()).filter(|&at| at == 0 || levels[at - 1] != levels[at]);
        let section = |start: usize| {
            let mut letters = self.language.level(levels[start]).chars();
            let capital = letters.next().into_iter().flat_map(char::to_uppercase);
            Section { name: capital.chain(letters).collect(), start, has_heading: true }
        };
        starts.map(section).collect()
    }

    fn pages<'a>(
        &self,
        blocks: &[impl Block],
        sections: &'a [Section],
        scales: &[u32],
        taken: f32,
    ) -> Vec<Page<'a>> {
        let headed = || sections.iter().filter(|section| section.has_heading);
        let starts = Vec::from_iter(headed().map(|section| section.start));
        let run = Run { format: self.format, blocks, headed: &starts, scales };
        let pages = run.paginate(taken).into_iter().map(|page| {
            let end = page.shelves.last().map_or(0, |shelf| shelf.blocks.end);
            let shelves = page.shelves.into_iter().map(|shelf| Shelf {
                heading: headed().find(|s| s.start == shelf.blocks.start).map(|s| &s.name[..]),
                height: shelf.height,
                blocks: (shelf.blocks.start, shelf.blocks.end),
            });
            Page {
                shelves: shelves.collect(),
                scale: page.scale,
                columns: page.columns,
                section: sections.iter().rfind(|s| s.start < end).map_or("", |s| &s.name),
                ..Page::default()
            }
        });
        pages.collect()
    }

    pub fn render(&self) -> String {
        let (format, language, sections) = (self.format, self.language, self.sections());
        let mut words = self.puzzles.iter().chain(self.example).flat_map(|puzzle| &puzzle.answer);
        let in_capitals = words.all(|word| has_capitals(word));
        let preface = Preface {
            title: self.title,
            rules: self.rules,
            folding: self.folding,
            puzzles: self.puzzles,
            example: self.example,
            in_capitals,
            is_graded: sections.len() > 1,
            section_count: sections.len() + 1,
        };
        let opening = preface.lay_out(language, format);
        let of_parts = |parts: &Vec<Part>| Page { parts: parts.clone(), ..Page::default() };
        let mut pages = Vec::from_iter(opening.pages.iter().map(of_parts));

        let taken = opening.shared_height.unwrap_or_default();
        let mut puzzle_pages = self.pages(self.grids, &sections, format.boxes, taken);
        if let Some(shared) = pages.pop_if(|_| opening.shared_height.is_some()) {
            puzzle_pages[0].parts = shared.parts;
        }
        pages.extend(puzzle_pages);
        let page_of =
            |start| pages.iter().position(|page| page.shelves.iter().any(|s| s.blocks.0 == start));
        let mut contents =
            Vec::from_iter(sections.iter().map(|s| (&s.name, page_of(s.start).map(|at| at + 1))));
        contents.push((&language.answers, Some(pages.len() + 1)));

        let answers =
            Vec::from_iter((1..).zip(self.puzzles).map(|(n, puzzle)| Answer::new(n, puzzle)));
        let back = [Section { name: language.answers.clone(), start: 0, has_heading: true }];
        let answer_pages = self.pages(&answers, &back, format.answer_lines, 0.0);
        pages.extend(answer_pages.into_iter().map(|page| Page { is_answers: true, ..page }));

        html(context! {
            styles => Value::from_safe_string(STYLES.into()),
            paper => format!("{:.1}mm {:.1}mm", self.paper.width, self.paper.height),
            format => Serde(format),
            language => Serde(language),
            word_language => self.word_language,
            in_capitals,
            opening => Serde(&opening),
            contents => Serde(&contents),
            pages => Serde(&pages),
            grids => Serde(self.grids),
            answers => Serde(&answers),
        })
    }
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
    // The names' ending is what turns escaping on.
    let added = templates.add_template("grid.html", include_str!("templates/grid.html"));
    let page = include_str!("templates/book.html");
    let html = added.and_then(|()| templates.render_named_str("book.html", page, book));
    html.expect("the templates are sound") + "\n"
}
