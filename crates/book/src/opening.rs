//! What comes before the puzzles: the title, the rules, the worked example and the contents.

use serde::Serialize;

use crate::Book;
use crate::format::{Text, Type};
use crate::grid::Grid;
use crate::language::fill;
use crate::pagination::Block;
use crate::puzzle::BookPuzzle;

/// With fewer puzzles the book is a handout, whose title shares the first page with the rest.
const FEWEST_FOR_TITLE_PAGE: usize = 20;
/// The least width, in ems, on which a handout's rules and example stand side by side.
const TWO_COLUMNS: f32 = 42.0;
/// The width and height, in ems, of a page that the rules, example and contents fill. A larger
/// page magnifies them.
const FILLED_BY_RULES: (f32, f32) = (30.0, 44.0);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    TitlePage,
    Title,
    Rules,
    Example,
    Contents,
}

#[derive(Serialize)]
pub struct Opening {
    title: Text,
    title_type: Type,
    subtitles: Vec<String>,
    emblem: Option<Grid>,
    emblem_box: u32,
    paragraphs: Vec<Text>,
    example: Option<Grid>,
    example_box: u32,
    is_side_by_side: bool,
    zoom: f32,
    #[serde(skip)]
    pub pages: Vec<Vec<Part>>,
    /// The height of the last page's parts, if puzzles may follow on that page.
    #[serde(skip)]
    pub shared_height: Option<f32>,
}

impl Book<'_> {
    fn paragraphs(&self, in_capitals: bool) -> Vec<Text> {
        let (language, rules, folding) = (self.language, self.rules, self.folding);
        let any = |test: fn(&BookPuzzle) -> bool| self.puzzles.iter().any(test);
        let cased = |text: String| if in_capitals { text.to_uppercase() } else { text };
        let kept = Vec::from_iter(folding.keep_letters().chars().map(|c| cased(c.into())));
        let spellings = folding.replacements().map(|(from, to)| format!("{from}\u{a0}=\u{a0}{to}"));
        let spellings = Vec::from_iter(spellings);
        let moves =
            if rules.insert_delete { &language.change_add_remove } else { &language.change };
        let paragraphs: [&[(bool, &String)]; 3] = [
            &[(true, &language.goal), (true, moves), (rules.anagram, &language.or_rearrange)],
            &[(any(BookPuzzle::has_clues), &language.clues)],
            &[
                (any(|puzzle| !puzzle.givens.is_empty()), &language.givens),
                (folding.drops_accents(), &language.no_accents),
                (!kept.is_empty(), &fill(&language.kept_letters, &[("letters", &kept.join(", "))])),
                (
                    !spellings.is_empty(),
                    &fill(&language.spellings, &[("spellings", &spellings.join(", "))]),
                ),
                (any(|puzzle| puzzle.may_have_other_answers), &language.other_answers),
            ],
        ];
        let joined = paragraphs.map(|sentences| {
            let said = sentences.iter().filter(|(applies, _)| *applies).map(|(_, text)| &text[..]);
            Text::new(&Vec::from_iter(said).join(" "))
        });
        joined.into_iter().filter(|paragraph| !paragraph.is_empty()).collect()
    }

    fn subtitles(&self) -> Vec<String> {
        let [first, .., last] = self.puzzles else { return Vec::new() };
        let language = self.language;
        let is_clued = self.puzzles.iter().all(BookPuzzle::has_clues);
        let count = if is_clued { &language.clued_puzzle_count } else { &language.puzzle_count };
        let levels = [("first", language.level(first.level)), ("last", language.level(last.level))];
        let mut lines = vec![fill(count, &[("count", &self.puzzles.len().to_string())])];
        lines.extend(self.is_graded().then(|| fill(&language.level_range, &levels)));
        lines
    }

    /// `sections` is the number of lines in the contents.
    pub(crate) fn opening(
        &self,
        example: Option<&BookPuzzle>,
        in_capitals: bool,
        sections: usize,
    ) -> Opening {
        let (language, format, emblem) = (self.language, self.format, example.map(Grid::emblem));
        let (title, paragraphs) = (Text::new(self.title), self.paragraphs(in_capitals));
        let solved = |example| Grid::solved(example, in_capitals, language, format);
        let (example, example_box) = (example.and_then(solved), format.boxes[0]);
        let rules_height = |width| {
            let heights = paragraphs.iter().map(|text| text.height(format.prose, width));
            heights.map(|height| height + format.prose.line / 2.0).sum::<f32>()
        };
        let example_height =
            |width| example.as_ref().map(|grid| grid.height(format, example_box, width));

        let half = (format.width - format.gap) / 2.0;
        let is_side_by_side = format.width >= TWO_COLUMNS * format.prose.size
            && example.as_ref().is_some_and(|grid| grid.width(format, example_box) <= half);
        let heading =
            title_type(&title, format.heading.size * 1.4, format.width, format.height / 6.0);
        let explained = match example_height(if is_side_by_side { half } else { format.width }) {
            Some(example) if is_side_by_side => example.max(rules_height(half)),
            Some(example) => rules_height(format.width) + format.gap + example,
            None => rules_height(format.width),
        };
        let handout = title.height(heading, format.width) + explained + 2.0 * format.gap;

        let narrowest = example.as_ref().map_or(0.0, |grid| grid.width(format, example_box));
        let zoom = (format.width / narrowest.max(FILLED_BY_RULES.0 * format.prose.size))
            .min(format.height / (FILLED_BY_RULES.1 * format.prose.size))
            .max(1.0);

        let (pages, shared_height, title_type);
        if self.puzzles.len() < FEWEST_FOR_TITLE_PAGE && handout <= format.height {
            pages = vec![vec![Part::Title, Part::Rules, Part::Example]];
            (shared_height, title_type) = (Some(handout), heading);
        } else {
            let contents = (sections + 2) as f32 * format.prose.line;
            let width = format.width / zoom;
            let parts = [
                (Part::TitlePage, Some(format.height)),
                (Part::Rules, Some(format.heading_height() + rules_height(width))),
                (Part::Example, example_height(width)),
                (Part::Contents, Some(contents)),
            ];
            (pages, shared_height) = (stack(parts, format.height / zoom, format.gap), None);
            title_type = self::title_type(
                &title,
                format.width / 7.0,
                format.width * 0.8,
                format.height / 3.5,
            );
        }
        Opening {
            title,
            title_type,
            subtitles: self.subtitles(),
            emblem_box: emblem
                .as_ref()
                .map_or(0, |grid| grid.box_within(format.width * 0.6, format.height / 3.0)),
            emblem,
            is_side_by_side: is_side_by_side && shared_height.is_some(),
            zoom: if shared_height.is_some() { 1.0 } else { zoom },
            paragraphs,
            example,
            example_box,
            pages,
            shared_height,
        }
    }
}

/// The largest type, up to `size`, in which the title fits with no word broken.
fn title_type(title: &Text, size: f32, width: f32, height: f32) -> Type {
    let of_size = |size: u32| Type { size: size as f32, line: (size as f32 * 1.15).ceil() };
    let fits =
        |&style: &Type| title.widest_word(style) <= width && title.height(style, width) <= height;
    (12..=size as u32).rev().map(of_size).find(fits).unwrap_or(of_size(12))
}

/// Puts the parts that have a height on as few pages as they need.
fn stack(parts: [(Part, Option<f32>); 4], room: f32, gap: f32) -> Vec<Vec<Part>> {
    let (mut pages, mut filled) = (Vec::<Vec<Part>>::new(), 0.0);
    for (part, height) in parts {
        let Some(height) = height else { continue };
        filled += gap + height;
        match pages.last_mut() {
            Some(page) if filled <= room => page.push(part),
            // A few lines of contents are not worth a page of their own.
            _ if part == Part::Contents => {}
            _ => {
                pages.push(vec![part]);
                filled = height;
            }
        }
    }
    pages
}
