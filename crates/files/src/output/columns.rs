//! Results as rows of named columns, which the command and the Python package share.

use std::ops::Range;

use rungs_core::engine::AnswerPart;
use rungs_core::{
    Attempt, Distance, Output, Puzzle, PuzzleCount, RateOptions, Rating, Review, ScheduledDay,
    Unsolvable, Verdict, WordInfo,
};

/// The type of a column, which is the same whatever its rows hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// Below 2⁶³.
    Number,
    /// A count of ladders, which can reach 2⁶⁴ − 1.
    LargeCount,
    Flag,
    Words,
    WordLists,
}

/// A column of results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: &'static str,
    pub kind: Kind,
}

/// Declares each column once, as a constant and in [`ALL`].
macro_rules! columns {
    ($($kind:ident: $($constant:ident $name:literal),+;)*) => {
        $($(pub const $constant: Column = Column { name: $name, kind: Kind::$kind };)+)*
        /// Every column that any result has.
        pub const ALL: &[Column] = &[$($($constant),+),*];
    };
}

columns! {
    Text: CLUE "clue";
    Text: BEGIN "begin", END "end", WORD "word", HINT "hint", OUTCOME "outcome", VERDICT "verdict",
        LEVEL "level", DATE "date", DICTIONARY_ID "dictionary_id";
    Number: INDEX "index", LENGTH "length", STEPS "steps", COST "cost", RARITY "rarity",
        DETOURS "detours", DIFFICULTY "difficulty", POSITION "position", PUZZLES "puzzles",
        FAULT_INDEX "fault_index", PAR_STEPS "par_steps", STEPS_TAKEN "steps_taken",
        STEPS_LEFT "steps_left", HINT_STEPS "hint_steps", UNDO_STEPS "undo_steps";
    LargeCount: LADDER_COUNT "ladder_count", COMMON_LADDER_COUNT "common_ladder_count";
    Flag: TRUNCATED "truncated", HIDDEN "hidden";
    Words: LADDER "ladder", WORDS "words", HIDDEN_WORDS "hidden_words", PATTERN "pattern",
        ANSWER "answer", CLUES "clues", RETIRED_PAIRS "retired_pairs";
    WordLists: LADDERS "ladders", LEVELS "levels";
}

/// One value of a row.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    Text(&'a str),
    Number(u64),
    Flag(bool),
    Words(&'a [String]),
    /// Of the same kind as words, but each may hold spaces or be empty.
    Clues(&'a [String]),
    /// Of the same kind as words, with a space between each two.
    SpacedWords(&'a str),
    /// Word lists, as a line of spaced words for each.
    Levels(&'a str),
    /// The same, but always a row's last field, and perhaps one part of several.
    Ladders {
        lines: &'a str,
        /// Earlier ladders of this row have been given.
        resumes: bool,
        /// More will be.
        continues: bool,
    },
    Missing,
}

impl From<u32> for Field<'_> {
    #[inline]
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<Option<u32>> for Field<'_> {
    #[inline]
    fn from(number: Option<u32>) -> Self {
        number.map_or(Self::Missing, Self::from)
    }
}

/// The contract's name, without its prefix and in lower case.
#[inline]
fn outcome_name(outcome: Result<(), Unsolvable>) -> &'static str {
    outcome.map_or_else(Unsolvable::name, |()| "found")
}

/// The columns of the answers to one output.
pub fn answer_columns(output: Output) -> Vec<Column> {
    let words = match output {
        _ if output.lists_ladders() => LADDERS,
        Output::Levels => LEVELS,
        _ => LADDER,
    };
    let own = [
        (output.counts_ladders(), LADDER_COUNT),
        (output.lists_ladders(), TRUNCATED),
        (output.has_words(), words),
        (output.has_cost(), COST),
    ];
    let own = own.into_iter().filter_map(|(is_used, column)| is_used.then_some(column));
    [INDEX, BEGIN, END, OUTCOME, LENGTH, STEPS].into_iter().chain(own).collect()
}

/// Gives `take` a field for each of [`answer_columns`]. Only a list of ladders may be a part.
#[inline]
pub fn answer<T>(
    index: u64,
    [begin, end]: [&str; 2],
    answer: AnswerPart<'_>,
    take: impl FnOnce(&[Field<'_>]) -> T,
) -> T {
    use Field::{Flag, Ladders, Levels, Missing, Number, SpacedWords, Text};
    let AnswerPart { output, figures, text, lines_before, continues, .. } = answer;
    let outcome = Text(outcome_name(figures.length.map(drop)));
    let (length, steps) = (figures.length.unwrap_or(0).into(), figures.steps().into());
    let mut fields =
        [Number(index), Text(begin), Text(end), outcome, length, steps, Missing, Missing, Missing];
    let mut count = 6;
    let mut push = |field| (fields[count], count) = (field, count + 1);
    if output.counts_ladders() {
        push(Number(figures.ladder_count));
    }
    if output.lists_ladders() {
        push(Flag(figures.truncated));
        push(Ladders { lines: text, resumes: lines_before > 0, continues });
    } else if output == Output::Levels {
        push(Levels(text));
    } else if output.has_words() {
        push(SpacedWords(text.strip_suffix('\n').unwrap_or_default()));
    }
    if output.has_cost() {
        push(if figures.length.is_ok() { Number(figures.cost) } else { Missing });
    }
    take(&fields[..count])
}

const PUZZLE: [Column; 13] = [
    INDEX,
    BEGIN,
    END,
    STEPS,
    LADDER_COUNT,
    COMMON_LADDER_COUNT,
    LADDER,
    RARITY,
    DETOURS,
    DIFFICULTY,
    LEVEL,
    POSITION,
    CLUES,
];

pub fn puzzle_columns(has_clues: bool) -> &'static [Column] {
    &PUZZLE[..PUZZLE.len() - usize::from(!has_clues)]
}

/// A field for each of [`puzzle_columns`], with the clues last whether or not they were asked for.
#[inline]
pub fn puzzle(puzzle: &Puzzle) -> [Field<'_>; PUZZLE.len()] {
    [
        Field::Number(puzzle.index),
        Field::Text(&puzzle.begin),
        Field::Text(&puzzle.end),
        puzzle.steps.into(),
        Field::Number(puzzle.ladder_count),
        Field::Number(puzzle.common_ladder_count),
        Field::Words(&puzzle.ladder),
        puzzle.rarity.into(),
        puzzle.detours.into(),
        puzzle.difficulty().into(),
        Field::Text(puzzle.level().name()),
        puzzle.position.map_or(Field::Missing, Field::Number),
        Field::Clues(&puzzle.clues),
    ]
}

/// Which columns of a puzzle are its figures, which rated and scheduled puzzles have too.
const FIGURES: Range<usize> = 3..11;

/// A pair that has no ladder has an empty one, and its other figures are missing.
fn figures(found: Option<&Puzzle>) -> Vec<Field<'_>> {
    let blank =
        |&column: &Column| if column == LADDER { Field::Words(&[]) } else { Field::Missing };
    match found.filter(|found| found.steps > 0 || !found.ladder.is_empty()) {
        Some(found) => puzzle(found)[FIGURES].to_vec(),
        None => PUZZLE[FIGURES].iter().map(blank).collect(),
    }
}

pub fn day_columns(has_clues: bool) -> Vec<Column> {
    let clues = has_clues.then_some(CLUES);
    [&[DATE, BEGIN, END], &PUZZLE[FIGURES], clues.as_slice(), &[DICTIONARY_ID, RETIRED_PAIRS]]
        .concat()
}

/// A field for each of [`day_columns`]. A day with no puzzle has only its date and retired pairs.
pub fn day<'a>(date: &'a str, day: &'a ScheduledDay, has_clues: bool) -> Vec<Field<'a>> {
    let (puzzle, id) = (day.puzzle.as_ref(), &day.dictionary_id);
    let mut fields = vec![Field::Text(date)];
    let ends = puzzle.map(|puzzle| [Field::Text(&puzzle.begin), Field::Text(&puzzle.end)]);
    fields.extend(ends.unwrap_or([Field::Missing; 2]));
    // A frozen day that was kept without these figures cannot get them from another dictionary.
    let is_unknown = |column| {
        puzzle.is_some_and(|puzzle| puzzle.ladder_count == 0)
            && [LADDER_COUNT, COMMON_LADDER_COUNT, RARITY].contains(column)
    };
    let figures = PUZZLE[FIGURES].iter().zip(figures(puzzle));
    fields.extend(
        figures.map(|(column, field)| if is_unknown(column) { Field::Missing } else { field }),
    );
    fields.extend(has_clues.then_some(Field::Clues(puzzle.map_or(&[], |puzzle| &puzzle.clues))));
    fields.push(if id.is_empty() || puzzle.is_none() { Field::Missing } else { Field::Text(id) });
    fields.push(Field::Words(&day.retired_pairs));
    fields
}

pub fn rating_columns(options: &RateOptions) -> Vec<Column> {
    let mut columns = [&[INDEX, BEGIN, END, OUTCOME], &PUZZLE[FIGURES], &[HIDDEN_WORDS]].concat();
    columns.extend(options.givens.then_some(PATTERN));
    columns.push(ANSWER);
    columns.extend(options.clues.then_some(CLUES));
    columns
}

/// Gives `take` a field for each of [`rating_columns`].
pub fn rating(
    index: u64,
    [begin, end]: [&str; 2],
    rating: &Result<Rating, Unsolvable>,
    options: &RateOptions,
    take: impl FnOnce(&[Field<'_>]),
) {
    let outcome = outcome_name(rating.as_ref().map(drop).map_err(|&cause| cause));
    let rating = rating.as_ref().ok();
    let pattern = options.givens.then(|| rating.map(Rating::pattern).unwrap_or_default());
    let mut fields =
        vec![Field::Number(index), Field::Text(begin), Field::Text(end), Field::Text(outcome)];
    fields.extend(figures(rating.map(|rating| &rating.puzzle)));
    fields.push(Field::Words(rating.map_or(&[], |rating| &rating.hidden_words)));
    fields.extend(pattern.as_deref().map(Field::Words));
    fields.push(Field::Words(rating.map_or(&[], |rating| &rating.answer)));
    fields.extend(options.clues.then(|| Field::Clues(rating.map_or(&[], |rating| &rating.clues))));
    take(&fields);
}

/// Why a rating has no answer, if its author's own is at fault. No column says so.
pub fn unsound_answer(rating: &Rating) -> Option<String> {
    let verdict = rating.verdict.filter(|&verdict| verdict != Verdict::Solved)?;
    Some(format!("its own ladder is not sound ({})", verdict.name().replace('_', " ")))
}

pub const COUNT: [Column; 3] = [STEPS, DETOURS, PUZZLES];

pub fn count(count: &PuzzleCount) -> [Field<'static>; COUNT.len()] {
    [count.steps.into(), count.detours.into(), Field::Number(count.puzzles)]
}

pub const REVIEW: [Column; 13] = [
    INDEX,
    BEGIN,
    END,
    WORDS,
    VERDICT,
    FAULT_INDEX,
    OUTCOME,
    PAR_STEPS,
    STEPS_TAKEN,
    STEPS_LEFT,
    HINT,
    HINT_STEPS,
    UNDO_STEPS,
];

pub fn review<'a>(
    index: u64,
    attempt: &'a Attempt,
    review: &'a Review,
) -> [Field<'a>; REVIEW.len()] {
    [
        Field::Number(index),
        Field::Text(&attempt.begin),
        Field::Text(&attempt.end),
        Field::Words(&attempt.words),
        Field::Text(review.verdict.name()),
        review.fault_index.into(),
        Field::Text(outcome_name(review.outcome)),
        review.par_steps.into(),
        review.steps_taken.into(),
        review.steps_left.into(),
        review.hint.as_ref().map_or(Field::Missing, |hint| Field::Text(&hint.word)),
        review.hint.as_ref().map(|hint| hint.steps).into(),
        review.undo_steps.into(),
    ]
}

pub const DISTANCE: [Column; 3] = [STEPS, WORD, HIDDEN];

pub fn distance(distance: &Distance) -> [Field<'_>; DISTANCE.len()] {
    [distance.steps.into(), Field::Text(&distance.word), Field::Flag(distance.hidden)]
}

pub const WORD_INFO: [Column; 4] = [WORD, RARITY, HIDDEN, CLUE];

pub fn word_info(info: &WordInfo) -> [Field<'_>; WORD_INFO.len()] {
    let clue = info.clue.as_deref().map_or(Field::Missing, Field::Text);
    [Field::Text(&info.word), info.rarity.into(), Field::Flag(info.hidden), clue]
}
