//! `rungs book`: reads the rows, asks the game for their answers, and prints the pages.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use rungs::client::ClientError;
use rungs::game::{Game, GameError, Unclued};
use rungs_book::{
    Book, BookPuzzle, Draft, Grid, LONGEST_TEXT, Language, PageFormat, Paper, choose_example,
};
use rungs_core::dictionary::{DictionaryId, RarityLimit, quoted, tidy};
use rungs_core::engine::{CheckOptions, Error, RateOptions};
use rungs_core::puzzle::{Attempt, Verdict};
use rungs_files::{Event, Row, RowKind, RowOptions, Source, counted, read_prose, read_rows};

use super::args::{GameArgs, RowArgs, Setup, common_rarity, warn};
use super::console::{self, Progress};
use super::error::CliError;

/// Over a thousand pages.
const MOST_PUZZLES: usize = 10_000;

const EXAMPLES: &str = "\
Examples:
  rungs generate --count 60 --word-length 4 --steps 4..6 |
    rungs book - --clues --by-level --paper 6x9 --title 'Winter Ladders' > book.html
  rungs book year.csv --paper letter --large-print > book.html";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BookArgs {
    /// The pairs, such as the output of generate or schedule in any format; `-` is standard input.
    /// A row may have its own ladder, title, date and clues
    file: PathBuf,
    /// The book's title [default: "Word Ladders", in the book's language]
    #[arg(long, value_name = "TEXT", value_parser = short_text)]
    title: Option<String>,
    /// A name for the title page
    #[arg(long, value_name = "TEXT", value_parser = short_text)]
    author: Option<String>,
    /// Plain text for the page behind the title page, such as a copyright notice and an ISBN
    #[arg(long, value_name = "FILE")]
    imprint: Option<PathBuf>,
    /// Sort the puzzles by difficulty, so that each level has a heading; ties keep the file's order
    #[arg(long)]
    by_level: bool,
    /// Print the dictionary's clue beside each row, in place of given letters
    #[arg(long)]
    clues: bool,
    /// The language of the book's own text: en, fr, es or de [default: the dictionary's]
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// Loose sheets of a4 or letter, or pages to bind: a5, 6x9, or any WxH in inches or millimetres
    #[arg(long, value_name = "SIZE", default_value = "a4")]
    paper: Paper,
    /// Set all type at 16 points or more, with larger boxes
    #[arg(long)]
    large_print: bool,
    /// The rarest word in an answer that the book chooses [default: the dictionary's, which is 35 on a built-in one]
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
    #[command(flatten)]
    rows: RowArgs,
    #[command(flatten)]
    game: GameArgs,
}

fn short_text(text: &str) -> Result<String, String> {
    let is_short = text.chars().count() <= LONGEST_TEXT;
    is_short.then(|| text.into()).ok_or(format!("it has more than {LONGEST_TEXT} characters"))
}

/// The language with this tag, or else English, with a note if there was a tag.
fn language(tag: &str) -> Language {
    Language::find(tag).unwrap_or_else(|| {
        if !tag.is_empty() {
            let (tag, known) = (quoted(tag), Language::tags());
            console::say(&format!(
                "the book's own text is in English, since it has none in {tag}; --language takes {known}"
            ));
        }
        Language::english()
    })
}

fn note_weak_puzzles(game: &Game, puzzles: &[BookPuzzle], wants_clues: bool) {
    if wants_clues {
        let mut unclued = Unclued::default();
        for BookPuzzle { answer, clues, .. } in puzzles {
            // The ends are printed, so they need no clues.
            unclued.add(&answer[1..answer.len() - 1], &clues[1..]);
        }
        game.clue_warning(unclued).into_iter().for_each(warn);
    }
    let mut open = (1..).zip(puzzles).filter(|(_, puzzle)| puzzle.may_have_other_answers);
    if let Some((first, _)) = open.next() {
        console::say(&format!(
            "other answers may fit in {}, such as number {first}; --insert-delete allows no given letters",
            counted(open.count() as u64 + 1, "puzzle")
        ));
    }
}

pub fn run(args: BookArgs) -> Result<(), CliError> {
    let format =
        PageFormat::new(args.paper, args.large_print).map_err(|e| CliError::Usage(e.into()))?;
    let (files, _progress) = (args.game.files(), Progress::waiting());
    let source = files.source(&args.file);
    let imprint = args.imprint.as_ref().map(|path| read_prose(&files.source(path))).transpose()?;
    let Setup { game, rules, fold } = args.game.open_to_publish()?;
    let language = language(args.language.as_ref().unwrap_or(&game.settings().language));
    let reading = args.rows.options(RowKind::Queries, files);
    let reading = RowOptions { keep_columns: true, own_ladders: true, fold, ..reading };
    let file = source.name();
    let (drafts, row_count) = read_drafts(&source, &reading)?;
    let common_rarity = common_rarity(args.common_rarity, &game);
    let options =
        RateOptions::default().rules(rules).common_rarity(common_rarity).clues(args.clues);
    let answered = answer(&game, &drafts, &options)?;
    let words = BTreeSet::from_iter(answered.iter().flatten().flat_map(|puzzle| &puzzle.answer));
    let hidden = game.look_up(words)?.into_iter().filter(|info| info.hidden);
    let hidden = BTreeSet::from_iter(hidden.map(|info| info.word));

    let mut rows = Vec::from_iter(drafts.iter().zip(answered));
    if args.by_level {
        rows.sort_by_key(|(_, puzzle)| puzzle.as_ref().ok().map(|puzzle| puzzle.difficulty));
    }
    let (mut puzzles, mut grids) = (Vec::new(), Vec::new());
    for (DraftRow { line, draft, dictionary_id }, puzzle) in rows {
        let Attempt { begin, end, .. } = &draft.pair;
        let say =
            |remark| console::say(&format!("{file}: line {line}: {begin} -> {end}: {remark}"));
        let number = puzzles.len() + 1;
        let puzzle = puzzle.map_err(|cause| match dictionary_id {
            Some(id) if id != game.id() => {
                format!("{cause}; the row was made on another dictionary: give --dictionary {id} for a book of such rows")
            }
            _ => cause,
        });
        match puzzle
            .and_then(|puzzle| Ok((Grid::new(number, &puzzle, &language, &format)?, puzzle)))
        {
            Ok((grid, puzzle)) => {
                for word in puzzle.answer.iter().filter(|&word| hidden.contains(word)) {
                    say(format!("it shows the hidden word {word}; --skip-hidden leaves it out"));
                }
                grids.push(grid);
                puzzles.push(puzzle);
            }
            Err(cause) => say(format!("left out, since {cause}")),
        }
    }
    if puzzles.is_empty() {
        return Err(CliError::Usage(format!("{file}: it has no puzzle to print")));
    }
    note_weak_puzzles(&game, &puzzles, args.clues);
    let example = find_example(&game, &options, &puzzles)?;
    let book = Book {
        title: args.title.as_ref().unwrap_or(&language.title),
        author: args.author.as_deref().unwrap_or_default(),
        imprint: imprint.as_deref(),
        format: &format,
        language: &language,
        word_language: &game.settings().language,
        rules: &options.rules,
        folding: &reading.fold,
        puzzles: &puzzles,
        grids: &grids,
    };
    let printed = book.render(example.as_ref()).map_err(CliError::Usage)?;
    console::print(printed.html.as_bytes())?;
    printed.notes.iter().for_each(|note| console::say(note));
    match row_count - puzzles.len() {
        0 => Ok(()),
        rows => Err(CliError::LeftOut { file, rows: rows as u64 }),
    }
}

struct DraftRow {
    line: u64,
    draft: Draft,
    /// The dictionary that a schedule's row was made on.
    dictionary_id: Option<String>,
}

/// Also gives the number of rows, with those that could not be read.
fn read_drafts(source: &Source, options: &RowOptions) -> Result<(Vec<DraftRow>, usize), CliError> {
    let (file, mut drafts, mut row_count) = (source.name(), Vec::new(), 0);
    read_rows(source, options, |event| {
        let (line, draft) = match event {
            Event::Row(row) => (row.line, draft(&row)),
            Event::Bad { line, fault } => (line, Err(fault.to_string())),
            Event::Note(note) => {
                console::say(&format!("{file}: {note}"));
                return ControlFlow::Continue(());
            }
            Event::Drained { .. } => return ControlFlow::Continue(()),
        };
        match draft {
            Ok(draft) => drafts.push(draft),
            Err(fault) => console::say(&format!("{file}: line {line}: {fault}")),
        }
        row_count += 1;
        if row_count > MOST_PUZZLES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if row_count > MOST_PUZZLES {
        let message = format!("{file}: a book holds at most {MOST_PUZZLES} puzzles");
        return Err(CliError::Usage(message));
    }
    Ok((drafts, row_count))
}

fn draft(row: &Row<'_>) -> Result<DraftRow, String> {
    let text = |heading| row.other(heading).map_or("", |cell| cell.text()).trim().to_owned();
    let pair = Attempt::new(tidy(&row.begin), tidy(&row.end), row.words.iter().map(|w| tidy(w)));
    let clues = row.clues().map_err(|fault| fault.to_string())?;
    let draft = Draft { pair, title: text("title"), date: text("date"), clues }.checked()?;
    let dictionary_id = Some(text("dictionaryid")).filter(|id| DictionaryId::parse(id).is_some());
    Ok(DraftRow { line: row.line, draft, dictionary_id })
}

/// A puzzle, or the cause for leaving it out.
type Answered = Result<BookPuzzle, String>;

fn answer(
    game: &Game,
    drafts: &[DraftRow],
    options: &RateOptions,
) -> Result<Vec<Answered>, GameError> {
    let pair = |at: usize| drafts[at].draft.pair.clone();
    let ratings = game.rate_with_answers((0..drafts.len()).map(pair), options)?;
    let (mut answered, mut unsound) = (Vec::new(), Vec::new());
    for (DraftRow { draft, .. }, rating) in drafts.iter().zip(ratings) {
        if rating.as_ref().is_ok_and(|r| r.verdict.is_some_and(|v| v != Verdict::Solved)) {
            unsound.push(answered.len());
        }
        let rating = rating.map_err(|cause| cause.to_string());
        answered.push(rating.and_then(|rating| BookPuzzle::new(draft, rating)));
    }
    // A rating says that a ladder is unsound, but only a review says where.
    let checking = CheckOptions::default().rules(options.rules.clone()).forbid_repeats(true);
    let reviews = game.check_many(unsound.iter().copied().map(pair), &checking)?;
    for (at, review) in unsound.into_iter().zip(reviews) {
        answered[at] = Err(drafts[at].draft.fault(&review));
    }
    // Letters have no fixed places where a word's length may change.
    if !options.rules.insert_delete {
        let needs_givens =
            |puzzle: &Answered| puzzle.as_ref().is_ok_and(|p| p.may_have_other_answers);
        let mut open = Vec::from_iter(answered.iter_mut().filter(|puzzle| needs_givens(puzzle)));
        add_givens(game, &mut open, &options.clone().givens(true).clues(false))?;
    }
    Ok(answered)
}

/// The game refuses a whole call for one ladder that is too far above par to have givens. So this
/// halves a call that is refused, until it has found those ladders and left them out.
fn add_givens(
    game: &Game,
    puzzles: &mut [&mut Answered],
    options: &RateOptions,
) -> Result<(), GameError> {
    let answers = puzzles.iter().filter_map(|puzzle| Some(&puzzle.as_ref().ok()?.answer));
    let attempts = answers.map(|words| Attempt::new(&words[0], &words[words.len() - 1], words));
    match game.rate_with_answers(attempts, options) {
        Ok(ratings) => {
            for (puzzle, rating) in puzzles.iter_mut().zip(ratings) {
                if let (Ok(puzzle), Ok(rating)) = (puzzle.as_mut(), rating) {
                    (puzzle.givens, puzzle.may_have_other_answers) = (rating.givens, false);
                }
            }
        }
        Err(error) if !is_invalid(&error) || puzzles.is_empty() => return Err(error),
        Err(_) if puzzles.len() == 1 => {
            let cause = "it is too far above par for given letters, and needs a clue for each word";
            *puzzles[0] = Err(cause.into());
        }
        Err(_) => {
            for half in puzzles.chunks_mut(puzzles.len().div_ceil(2)) {
                add_givens(game, half, options)?;
            }
        }
    }
    Ok(())
}

fn find_example(
    game: &Game,
    options: &RateOptions,
    puzzles: &[BookPuzzle],
) -> Result<Option<BookPuzzle>, GameError> {
    let chosen = choose_example(options, puzzles, |count, wanted| {
        match game.all(rungs_core::engine::Generate { count, options: wanted.clone() }) {
            Err(error) if lacks_related_pairs(&error) => Ok(Vec::new()),
            generated => generated,
        }
    })?;
    let Some(chosen) = chosen else { return Ok(None) };
    let rating = game.rate_many([(chosen.begin, chosen.end)], options)?.remove(0);
    Ok(rating.ok().and_then(|rating| BookPuzzle::new(&Draft::default(), rating).ok()))
}

fn is_invalid(error: &GameError) -> bool {
    matches!(error, GameError::Engine(Error::Invalid { .. })) || has_reason(error, "INVALID_FIELD")
}

fn lacks_related_pairs(error: &GameError) -> bool {
    matches!(error, GameError::Engine(Error::NoRelatedPairs))
        || has_reason(error, "NO_RELATED_PAIRS")
}

fn has_reason(error: &GameError, wanted: &str) -> bool {
    matches!(error, GameError::Client(ClientError::Refused { reason, .. }) if reason == wanted)
}
