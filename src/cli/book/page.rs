//! Lays rated puzzles out as one HTML page. The template escapes all their text.

use clap::ValueEnum;
use minijinja::value::Serde;
use serde::Serialize;

use crate::cli::console::printable;
use crate::cli::counted::counted;
use crate::graph::Rules;
use crate::puzzle::Rating;

/// A taller grid would have boxes too small to write in.
pub const MOST_ROWS: usize = 40;
/// 9 mm, for a pencil. Whole CSS pixels keep the lines even.
const BOX_PIXELS: usize = 34;
/// What a grid may take of a page of either paper, beside the title and its own heading.
const GRID_PIXELS: (usize, usize) = (640, 750);

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Paper {
    A4,
    Letter,
}

#[derive(Serialize)]
pub struct Grid {
    date: Option<String>,
    steps: String,
    level: String,
    /// What is printed in each box, which is nothing in most.
    rows: Vec<Vec<String>>,
    box_pixels: usize,
    is_right_to_left: bool,
    answer: String,
    #[serde(skip)]
    has_givens: bool,
}

impl Grid {
    pub fn new(rating: &Rating, date: Option<String>) -> Self {
        let ladder = &rating.puzzle.ladder;
        let is_printed = |word: usize, letter: usize| {
            let is_given = rating
                .givens
                .iter()
                .any(|g| (g.word as usize, g.letter as usize) == (word, letter));
            is_given || word == 0 || word == ladder.len() - 1
        };
        let row = |(number, word): (usize, &String)| {
            let boxes = word
                .chars()
                .enumerate()
                .map(|(at, letter)| is_printed(number, at).then_some(letter));
            boxes.map(|letter| printable(&String::from_iter(letter)).into_owned()).collect()
        };
        let rows: Vec<Vec<String>> = ladder.iter().enumerate().map(row).collect();
        let widest = rows.iter().map(Vec::len).max().unwrap_or(1);
        Self {
            date: date.map(|date| printable(&date).into_owned()),
            steps: counted(rating.puzzle.steps.into(), "step"),
            level: rating.puzzle.level().to_string(),
            box_pixels: BOX_PIXELS.min(GRID_PIXELS.0 / widest).min(GRID_PIXELS.1 / rows.len()),
            // Hebrew, Arabic and their neighbours. An empty row has no letter to show its direction.
            is_right_to_left: rating
                .puzzle
                .begin
                .starts_with(|c| matches!(c, '\u{590}'..='\u{8ff}')),
            rows,
            answer: printable(&ladder.join(", ")).into_owned(),
            has_givens: !rating.givens.is_empty(),
        }
    }
}

#[derive(Serialize)]
struct Page<'a> {
    title: &'a str,
    paper: Paper,
    insert_delete: bool,
    anagram: bool,
    has_givens: bool,
    /// Beyond ASCII, a capital may be two letters (ß) or the wrong one (Turkish i).
    in_capitals: bool,
    puzzles: &'a [Grid],
}

pub fn render(title: &str, paper: Paper, rules: &Rules, puzzles: &[Grid]) -> String {
    let page = Page {
        title: &printable(title),
        paper,
        insert_delete: rules.insert_delete,
        anagram: rules.anagram,
        has_givens: puzzles.iter().any(|puzzle| puzzle.has_givens),
        in_capitals: puzzles.iter().all(|puzzle| puzzle.answer.is_ascii()),
        puzzles,
    };
    // The name's ending is what turns escaping on.
    let html = minijinja::Environment::new().render_named_str(
        "page.html",
        include_str!("page.html"),
        Serde(page),
    );
    html.expect("the template is sound") + "\n"
}
