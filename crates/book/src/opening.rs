//! What comes before the puzzles: the title, the imprint, the rules, the example and the contents.

use serde::Serialize;

use crate::Book;
use crate::format::Type;
use crate::grid::Grid;
use crate::language::fill;
use crate::pagination::Block;
use crate::puzzle::BookPuzzle;
use crate::text::Text;

/// Loose sheets with fewer puzzles are a handout, whose title shares the first page with the rest.
const FEWEST_FOR_TITLE_PAGE: usize = 20;
/// The least width, in ems, on which a handout's rules and example stand side by side.
const TWO_COLUMNS: f32 = 42.0;
/// The width and height, in ems, of a page that the rules, example and contents fill. A larger
/// page magnifies them.
const FILLED_BY_RULES: (f32, f32) = (30.0, 44.0);
/// The height of a title page's frame and of the rule below its title, as `book.css` has them.
const TITLE_PAGE_TRIMMINGS: f32 = 49.0;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Part {
    TitlePage {
        title_type: Type,
        subtitles: Vec<Text>,
        subtitle_type: Type,
        author_type: Type,
        emblem: Option<Box<Grid>>,
        emblem_box: u32,
    },
    Imprint {
        lines: Vec<Text>,
    },
    /// A handout's title, below the lines for a name and a date.
    Title {
        title_type: Type,
    },
    Rules {
        has_heading: bool,
        paragraphs: Vec<Text>,
    },
    Example {
        grid: Box<Grid>,
    },
    Contents,
}

#[derive(Serialize)]
pub struct Opening {
    is_handout: bool,
    is_side_by_side: bool,
    zoom: f32,
    #[serde(skip)]
    pub pages: Vec<Vec<Part>>,
    /// The height of the last page's parts, if puzzles may follow on that page.
    #[serde(skip)]
    pub shared_height: Option<f32>,
}

/// Parts on as few pages as they need.
struct Stack {
    pages: Vec<Vec<Part>>,
    /// The height of a page.
    room: f32,
    gap: f32,
    /// The height of the last page's parts.
    filled: f32,
}

impl Stack {
    fn new(room: f32, gap: f32) -> Self {
        Self { pages: Vec::new(), room, gap, filled: 0.0 }
    }

    fn add(&mut self, part: Part, height: f32) -> Result<(), String> {
        if height > self.room {
            return Err("the rules would not fit on a page of this --paper".into());
        }
        self.filled += self.gap + height;
        match self.pages.last_mut() {
            Some(page) if self.filled <= self.room => page.push(part),
            _ => {
                self.pages.push(vec![part]);
                self.filled = height;
            }
        }
        Ok(())
    }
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

    fn subtitles(&self) -> Vec<Text> {
        let [first, .., last] = self.puzzles else { return Vec::new() };
        let language = self.language;
        let is_clued = self.puzzles.iter().all(BookPuzzle::has_clues);
        let count = if is_clued { &language.clued_puzzle_count } else { &language.puzzle_count };
        let levels =
            [("first", language.level(first.level())), ("last", language.level(last.level()))];
        let mut lines = vec![fill(count, &[("count", &self.puzzles.len().to_string())])];
        lines.extend(self.is_graded().then(|| fill(&language.level_range, &levels)));
        lines.iter().map(|line| Text::new(line)).collect()
    }

    /// `sections` is the number of lines in the contents. Fails with the cause if some part would
    /// not fit on a page.
    pub(crate) fn opening(
        &self,
        emblem: Option<Grid>,
        example: Option<Grid>,
        in_capitals: bool,
        sections: usize,
    ) -> Result<Opening, String> {
        let (format, paragraphs) = (self.format, self.paragraphs(in_capitals));
        let is_short = self.puzzles.len() < FEWEST_FOR_TITLE_PAGE;
        if is_short && !format.is_bound && self.imprint.is_none() {
            return self.handout(paragraphs, example);
        }
        let narrowest = example.as_ref().map_or(0.0, |grid| grid.width(format, format.boxes[0]));
        let zoom = (format.width / narrowest.max(FILLED_BY_RULES.0 * format.prose.size))
            .min(format.height / (FILLED_BY_RULES.1 * format.prose.size))
            .max(1.0);

        let mut stack = Stack::new(format.height / zoom, format.gap);
        self.explain(&mut stack, true, paragraphs, example, format.width / zoom)?;
        stack.add(Part::Contents, (sections + 2) as f32 * format.prose.line)?;
        let mut pages = vec![vec![self.title_page(emblem)?]];
        if let Some(imprint) = self.imprint {
            pages.push(vec![self.imprint_page(imprint)?]);
        }
        pages.extend(stack.pages);
        Ok(Opening { is_handout: false, is_side_by_side: false, zoom, pages, shared_height: None })
    }

    fn handout(&self, paragraphs: Vec<Text>, example: Option<Grid>) -> Result<Opening, String> {
        let (format, title) = (self.format, Text::new(self.title));
        let title_type =
            self.type_for(&title, format.heading.size * 1.4, format.width, format.height / 6.0);
        let title_height = format.prose.line * 1.5
            + title.height(title_type, format.width)
            + Text::new(self.author).height(format.prose, format.width);
        let mut stack = Stack::new(format.height, format.gap);
        stack.add(Part::Title { title_type }, title_height)?;

        let (half, side) = ((format.width - format.gap) / 2.0, format.boxes[0]);
        let is_wide = format.width >= TWO_COLUMNS * format.prose.size;
        let side_by_side = (example.as_ref())
            .filter(|grid| is_wide && grid.width(format, side) <= half)
            .map(|grid| grid.height(format, side, half).max(self.rules_height(&paragraphs, half)))
            .filter(|height| title_height + format.gap + height <= format.height);
        match (side_by_side, example) {
            (Some(height), Some(grid)) => {
                stack.add(Part::Rules { has_heading: false, paragraphs }, height)?;
                stack.pages[0].push(Part::Example { grid: grid.into() });
            }
            (_, example) => self.explain(&mut stack, false, paragraphs, example, format.width)?,
        }
        Ok(Opening {
            is_handout: true,
            is_side_by_side: side_by_side.is_some(),
            zoom: 1.0,
            shared_height: Some(stack.filled + format.gap),
            pages: stack.pages,
        })
    }

    /// Adds the rules, which may run over a page between two paragraphs, and then the example.
    fn explain(
        &self,
        stack: &mut Stack,
        mut has_heading: bool,
        mut rest: Vec<Text>,
        example: Option<Grid>,
        width: f32,
    ) -> Result<(), String> {
        let format = self.format;
        while !rest.is_empty() {
            let heading = if has_heading { format.heading_height() } else { 0.0 };
            let height_of = |count: usize| heading + self.rules_height(&rest[..count], width);
            let count =
                (1..=rest.len()).rfind(|&count| height_of(count) <= stack.room).unwrap_or(1);
            let height = height_of(count);
            stack.add(
                Part::Rules { has_heading, paragraphs: rest.drain(..count).collect() },
                height,
            )?;
            has_heading = false;
        }
        let Some(grid) = example else { return Ok(()) };
        let height = grid.height(format, format.boxes[0], width);
        stack.add(Part::Example { grid: grid.into() }, height)
    }

    fn rules_height(&self, paragraphs: &[Text], width: f32) -> f32 {
        let prose = self.format.prose;
        paragraphs.iter().map(|text| text.height(prose, width) + prose.line / 2.0).sum()
    }

    fn title_page(&self, emblem: Option<Grid>) -> Result<Part, String> {
        let (format, subtitles) = (self.format, self.subtitles());
        let (title, author) = (Text::new(self.title), Text::new(self.author));
        let width = format.width * 0.8;
        let title_type = self.type_for(&title, format.width / 7.0, width, format.height / 3.5);
        let author_type = self.type_for(&author, format.width / 18.0, width, format.height / 8.0);
        let size = (format.width / 26.0).max(format.prose.size).floor();
        let subtitle_type = Type { size, line: (size * 1.4).ceil() };
        let spare = format.height
            - TITLE_PAGE_TRIMMINGS
            - 2.0 * format.gap
            - title.height(title_type, width)
            - author.height(author_type, width)
            - subtitles.iter().map(|line| line.height(subtitle_type, width)).sum::<f32>();
        if spare < 0.0 {
            return Err("--title and --author would not fit on a page of this --paper".into());
        }
        // The emblem is an ornament, so it gives way to a long title.
        let height = (spare - 3.0 * format.gap).min(format.height / 3.0);
        let emblem_box = emblem.as_ref().map_or(0, |e| e.box_within(format.width * 0.6, height));
        let emblem = emblem.filter(|_| emblem_box >= format.least_box).map(Box::new);
        Ok(Part::TitlePage {
            title_type,
            subtitles,
            subtitle_type,
            author_type,
            emblem,
            emblem_box,
        })
    }

    fn imprint_page(&self, imprint: &str) -> Result<Part, String> {
        let (format, style) = (self.format, self.format.facts);
        let lines = Vec::from_iter(imprint.lines().map(Text::new));
        let heights = lines.iter().map(|line| line.height(style, format.width).max(style.line));
        let (needed, most) =
            (heights.sum::<f32>() / style.line, (format.height / style.line).floor());
        if needed > most {
            return Err(format!("--imprint takes {needed} lines, and its page holds {most}"));
        }
        Ok(Part::Imprint { lines })
    }

    /// The largest type, up to `size`, in which some text fits with no word broken. It is never
    /// smaller than the prose, so large print stays large.
    fn type_for(&self, text: &Text, size: f32, width: f32, height: f32) -> Type {
        let of_size = |size: u32| Type { size: size as f32, line: (size as f32 * 1.15).ceil() };
        let fits =
            |&style: &Type| text.widest_word(style) <= width && text.height(style, width) <= height;
        let least = self.format.prose.size as u32;
        (least..=size as u32).rev().map(of_size).find(fits).unwrap_or(of_size(least))
    }
}
