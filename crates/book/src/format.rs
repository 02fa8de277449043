//! The paper, and the sizes of margins, type and boxes.
//!
//! Sizes are in CSS pixels. The style sheet is given them, so that it agrees with the heights by
//! which the pages were filled.

use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::Serialize;

const MM_PER_INCH: f32 = 25.4;
/// No number is in both ranges, so a size needs no unit.
const INCHES: RangeInclusive<f32> = 4.0..=17.0;
const MILLIMETRES: RangeInclusive<f32> = 100.0..=432.0;

/// The size of a page, in millimetres.
#[derive(Clone, Copy)]
pub struct Paper {
    width: f32,
    height: f32,
    /// Whether the paper is a page of a bound book, which needs a gutter, and not a loose sheet.
    is_bound: bool,
}

impl FromStr for Paper {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &text.to_lowercase()[..] {
            "a4" => Ok(Self { width: 210.0, height: 297.0, is_bound: false }),
            "letter" => Ok(Self { width: 215.9, height: 279.4, is_bound: false }),
            "a5" => Ok(Self { width: 148.0, height: 210.0, is_bound: true }),
            size => Self::measuring(size).ok_or(
                "give a4, letter, a5, or a width and a height of 4 to 17 inches or 100 to 432 \
                 millimetres, such as 6x9 or 156x234",
            ),
        }
    }
}

impl Paper {
    fn measuring(size: &str) -> Option<Self> {
        [("in", INCHES, MM_PER_INCH), ("mm", MILLIMETRES, 1.0)].into_iter().find_map(
            |(unit, allowed, millimetres)| {
                let side = |text: &str| {
                    let number = text.trim().trim_end_matches(unit).trim().parse().ok()?;
                    allowed.contains(&number).then_some(number * millimetres)
                };
                let (width, height) = size.split_once(['x', '×'])?;
                Some(Self { width: side(width)?, height: side(height)?, is_bound: true })
            },
        )
    }
}

pub const PIXELS_PER_MM: f32 = 96.0 / MM_PER_INCH;
/// IngramSpark wants no ink within 12.7 mm of an edge, and a grid's rails overhang by a pixel.
const EDGE_MM: f32 = 13.5;
/// Amazon KDP wants 22.3 mm for its thickest books. A thin book has the same, which leaves room
/// for a pencil beside the spine, and means that the layout does not depend on the page count.
const GUTTER_MM: f32 = 23.0;
const LOOSE_SIDE_MM: f32 = 15.0;
/// Between the last row of a page and the page's number.
const ABOVE_FOOTER: f32 = 14.0;
/// A page of 5 by 8 inches, in millimetres. On less, few puzzles would fit.
const LEAST_FOR_LARGE_PRINT: (f32, f32) = (126.0, 197.0);
/// The least height of any page: a landscape page of 4 inches holds neither a title nor the rules.
const LEAST_HEIGHT: f32 = 148.0;

/// A size of type, and the distance between its lines.
#[derive(Clone, Copy, Serialize)]
pub struct Type {
    pub size: f32,
    pub line: f32,
}

#[derive(Serialize)]
pub struct PageFormat {
    /// As the style sheet writes it.
    paper: String,
    pub is_bound: bool,
    page_width: f32,
    page_height: f32,
    inner_margin: f32,
    outer_margin: f32,
    /// Above everything on a page, and below the page's number.
    edge_margin: f32,
    /// Has room for the page's number.
    bottom_margin: f32,
    /// Of the area inside the margins.
    pub width: f32,
    pub height: f32,
    /// Between neighbouring puzzles, both across and down.
    pub gap: f32,
    pub prose: Type,
    pub clue: Type,
    /// A puzzle's date, steps and level.
    pub facts: Type,
    /// A puzzle's number and title.
    pub label: Type,
    /// The one-line heading of a level, or of a part of the book.
    pub heading: Type,
    /// The sides that a page's boxes may have, with the best first. Whole pixels keep lines even.
    pub boxes: &'static [u32],
    /// The smallest side of a box, for a grid that is too tall or wide for any of `boxes`.
    pub least_box: u32,
    /// The distances that a page may have between the words of an answer, with the best first.
    pub answer_lines: &'static [u32],
}

impl PageFormat {
    pub fn new(paper: Paper, is_large_print: bool) -> Result<Self, &'static str> {
        if paper.height < LEAST_HEIGHT {
            return Err("--paper must be at least 148 millimetres (5.83 inches) high");
        }
        let (least_width, least_height) = LEAST_FOR_LARGE_PRINT;
        if is_large_print && (paper.width < least_width || paper.height < least_height) {
            return Err("--large-print needs a --paper of at least 5x8");
        }
        let pixels = |millimetres: f32| (millimetres * PIXELS_PER_MM).floor();
        let (inner, outer) =
            if paper.is_bound { (GUTTER_MM, EDGE_MM) } else { (LOOSE_SIDE_MM, LOOSE_SIDE_MM) };
        let facts = if is_large_print {
            Type { size: 22.0, line: 26.0 }
        } else {
            Type { size: 11.5, line: 15.0 }
        };
        let edge_margin = pixels(EDGE_MM);
        let bottom_margin = edge_margin + facts.line + ABOVE_FOOTER;
        let usual = Self {
            paper: format!("{:.1}mm {:.1}mm", paper.width, paper.height),
            is_bound: paper.is_bound,
            page_width: pixels(paper.width),
            page_height: pixels(paper.height),
            inner_margin: pixels(inner),
            outer_margin: pixels(outer),
            edge_margin,
            bottom_margin,
            width: pixels(paper.width) - pixels(inner) - pixels(outer),
            height: pixels(paper.height) - edge_margin - bottom_margin,
            gap: 22.0,
            prose: Type { size: 15.0, line: 22.0 },
            // A wide page has two columns of clued puzzles.
            clue: Type { size: if paper.width < 180.0 { 14.0 } else { 13.0 }, line: 15.0 },
            facts,
            label: Type { size: 17.0, line: 20.0 },
            heading: Type { size: 26.0, line: 32.0 },
            // From 8 to 11 mm, for a pencil.
            boxes: &[34, 30, 31, 32, 33, 35, 36, 38, 40, 42],
            least_box: 18,
            answer_lines: &[16, 15, 17, 18],
        };
        if !is_large_print {
            return Ok(usual);
        }
        // No type is under 16 points, which is 21.3 pixels.
        Ok(Self {
            gap: 26.0,
            prose: Type { size: 22.0, line: 30.0 },
            clue: Type { size: 22.0, line: 24.0 },
            label: Type { size: 24.0, line: 28.0 },
            heading: Type { size: 32.0, line: 40.0 },
            // From 10.5 to 17 mm, and usually 13.
            boxes: &[48, 40, 42, 44, 46, 50, 52, 56, 60, 64],
            least_box: 36,
            answer_lines: &[28, 27, 30],
            ..usual
        })
    }

    /// The smallest of `boxes`.
    pub fn least_usual_box(&self) -> u32 {
        self.boxes.iter().copied().fold(u32::MAX, u32::min)
    }

    pub fn heading_height(&self) -> f32 {
        self.heading.line + self.gap
    }
}
