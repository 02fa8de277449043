//! Fills pages with blocks, which keep their order and stand side by side in rows.
//!
//! Putting as many as fit on each page in turn leaves some pages a third empty. So this weighs
//! every way to break the pages, with a few sizes of box and numbers of columns for each page,
//! and takes the one whose pages look best in total.

use std::ops::Range;

use serde::Serialize;

use crate::format::PageFormat;
use crate::opening::Part;

/// The cost of each flaw of a page. Fractions are squared, so many small flaws beat one large one.
const EMPTY_HEIGHT: f32 = 6.0;
const EMPTY_HEIGHT_OF_LAST_PAGE: f32 = 2.0;
const EMPTY_WIDTH: f32 = 1.5;
const UNUSUAL_SCALE: f32 = 2.0;
const SCALE_UNLIKE_NEXT_PAGE: f32 = 6.0;
const COLUMNS_UNLIKE_NEXT_PAGE: f32 = 0.1;
const SHORT_ROW: f32 = 0.3;
const HEADING_IN_MID_PAGE: f32 = 0.8;
const ANOTHER_PAGE: f32 = 0.05;

/// A scale below the best is only for fitting more in, so its page must be at least this full.
const LEAST_FILL_AT_SMALL_SCALE: f32 = 0.75;

/// A puzzle or an answer. Alone and at any scale, it must fit on a page below a heading.
pub trait Block {
    /// The narrowest column that suits the block.
    fn width(&self, format: &PageFormat, scale: u32) -> f32;
    fn height(&self, format: &PageFormat, scale: u32, column_width: f32) -> f32;
}

/// The puzzles of one level, or else all the puzzles, or the answers.
pub struct Section {
    pub name: String,
    /// Its first block.
    pub start: usize,
    pub has_heading: bool,
}

/// Blocks that stand side by side.
#[derive(Serialize)]
pub struct PageRow<'a> {
    heading: Option<&'a str>,
    pub blocks: Range<usize>,
    height: f32,
}

#[derive(Default, Serialize)]
pub struct Page<'a> {
    /// The parts of the opening that stand above the rows.
    pub parts: &'a [Part],
    /// Empty on a page that the opening fills, and on a blank one.
    pub rows: Vec<PageRow<'a>>,
    /// The side of a box, or the distance between the lines of an answer.
    pub scale: u32,
    pub columns: usize,
    pub is_answers: bool,
    /// The name of the section in which the page ends.
    pub section: &'a str,
}

pub struct Paginator<'a, B> {
    pub format: &'a PageFormat,
    pub blocks: &'a [B],
    pub sections: &'a [Section],
    /// The scales that a page may have, with the best first.
    pub scales: &'a [u32],
}

/// How to set one page, and the cost of that page and all those after it.
#[derive(Clone, Copy, Default)]
struct Choice {
    cost: f32,
    scale: u32,
    columns: usize,
    row_count: usize,
}

impl Choice {
    fn cost_after(&self, scale: u32, columns: usize) -> f32 {
        let by_columns = if columns == self.columns { 0.0 } else { COLUMNS_UNLIKE_NEXT_PAGE };
        self.cost + SCALE_UNLIKE_NEXT_PAGE * unlikeness(scale, self.scale) + by_columns
    }
}

fn unlikeness(scale: u32, other: u32) -> f32 {
    (scale as f32 / other as f32 - 1.0).powi(2)
}

impl<'a, B: Block> Paginator<'a, B> {
    /// `taken` is the height of what is already on the first page.
    pub fn paginate(&self, taken: f32) -> Vec<Page<'a>> {
        // The best way to go on from each block, if it is the first on a page.
        let mut best = vec![Choice::default(); self.blocks.len() + 1];
        for start in (0..self.blocks.len()).rev() {
            best[start] = self.choose(start, 0.0, &best);
        }
        let (mut pages, mut start) = (Vec::new(), 0);
        let mut choice = self.choose(0, taken, &best);
        while start < self.blocks.len() {
            let Choice { scale, columns, row_count, .. } = choice;
            let rows = Vec::from_iter(self.rows(start, scale, columns).take(row_count));
            start = rows.last().map_or(start, |row| row.blocks.end);
            let section = self.sections.iter().rfind(|s| s.start < start).map_or("", |s| &s.name);
            pages.push(Page { scale, columns, rows, section, ..Page::default() });
            choice = best[start];
        }
        pages
    }

    fn column_width(&self, columns: usize) -> f32 {
        (self.format.width + self.format.gap) / columns as f32 - self.format.gap
    }

    fn rows(
        &self,
        mut start: usize,
        scale: u32,
        columns: usize,
    ) -> impl Iterator<Item = PageRow<'a>> {
        let width = self.column_width(columns);
        std::iter::from_fn(move || {
            let headed = || self.sections.iter().filter(|section| section.has_heading);
            let heading = headed().find(|s| s.start == start).map(|s| &s.name[..]);
            let next_heading = headed().map(|s| s.start).find(|&at| at > start);
            let end = (start + columns).min(next_heading.unwrap_or(self.blocks.len()));
            let blocks = std::mem::replace(&mut start, end)..end;
            let heights =
                self.blocks[blocks.clone()].iter().map(|b| b.height(self.format, scale, width));
            Some(PageRow { heading, height: heights.reduce(f32::max)?, blocks })
        })
    }

    fn choose(&self, start: usize, taken: f32, later: &[Choice]) -> Choice {
        let format = self.format;
        let emptiness = |filled: f32| (1.0 - filled / format.height).powi(2);
        // One choice is to add nothing to a page that the opening has begun.
        let cost = if taken > 0.0 { EMPTY_HEIGHT * emptiness(taken) + 1.0 } else { f32::INFINITY };
        let mut best = Choice { cost: cost + later[start].cost, ..Choice::default() };
        for &scale in self.scales {
            let oddness = UNUSUAL_SCALE * unlikeness(scale, self.scales[0]);
            let fits = |width: f32, columns| columns == 1 || width <= self.column_width(columns);
            let first_width = self.blocks[start].width(format, scale);
            for columns in (1..).take_while(|&columns| fits(first_width, columns)) {
                let (mut filled, mut widest, mut flaws) = (taken, 0.0, ANOTHER_PAGE + oddness);
                for (at, PageRow { heading, blocks, height }) in
                    self.rows(start, scale, columns).enumerate()
                {
                    let widths = self.blocks[blocks.clone()].iter().map(|b| b.width(format, scale));
                    widest = widths.fold(widest, f32::max);
                    if heading.is_some() {
                        filled += format.heading_height();
                        flaws += if at > 0 { HEADING_IN_MID_PAGE } else { 0.0 };
                    }
                    filled += height;
                    if filled > format.height || !fits(widest, columns) {
                        break;
                    }
                    flaws += SHORT_ROW * (1.0 - blocks.len() as f32 / columns as f32).powi(2);
                    let spare_width = (1.0 - widest / self.column_width(columns)).max(0.0);
                    let onwards = if blocks.end == self.blocks.len() {
                        EMPTY_HEIGHT_OF_LAST_PAGE * emptiness(filled)
                    } else {
                        EMPTY_HEIGHT * emptiness(filled)
                            + later[blocks.end].cost_after(scale, columns)
                    };
                    let cost = flaws + EMPTY_WIDTH * spare_width.powi(2) + onwards;
                    let is_needlessly_small = scale < self.scales[0]
                        && filled < LEAST_FILL_AT_SMALL_SCALE * format.height;
                    if cost < best.cost && !is_needlessly_small {
                        best = Choice { cost, scale, columns, row_count: at + 1 };
                    }
                    filled += format.gap;
                }
            }
        }
        assert!(best.cost.is_finite(), "every block fits on a page of its own");
        best
    }
}
