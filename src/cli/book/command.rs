//! The flags of `rungs book`, and its steps from rows to pages.

use std::path::PathBuf;

use clap::Args;
use rungs_core::dictionary::{RarityLimit, quoted};
use rungs_core::engine::RateOptions;
use rungs_files::{Kind, RowOptions};

use super::answers::{answer, hidden_words};
use super::entry::{Entry, LONGEST_TEXT, read_entries};
use super::example::find_example;
use super::format::Format;
use super::grid::Grid;
use super::language::Language;
use super::paper::Paper;
use super::puzzle::Puzzle;
use super::render::Book;
use crate::cli::args::{GameArgs, RowArgs, Setup, common_rarity};
use crate::cli::console::{self, Progress};
use crate::cli::counted::counted;
use crate::cli::error::CliError;

const EXAMPLES: &str = "\
Examples:
  rungs generate --count 60 --word-length 4 --steps 4..6 |
    rungs book - --clues --paper 6x9 --title 'Winter Ladders' > book.html
  rungs book year.csv --paper letter --large-print > book.html";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BookArgs {
    /// The pairs, such as the output of generate or schedule in any format; `-` is standard input.
    /// A row may have its own ladder, title, date and clues
    file: PathBuf,
    /// The book's title [default: "Word Ladders", in the book's language]
    #[arg(long, value_name = "TEXT", value_parser = title)]
    title: Option<String>,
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

fn title(text: &str) -> Result<String, String> {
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

fn note_weak_puzzles(puzzles: &[Puzzle], wants_clues: bool) {
    let note = |test: fn(&Puzzle) -> bool, weakness: &str, remark: &str| {
        let mut numbers = (1..).zip(puzzles).filter(|(_, puzzle)| test(puzzle));
        if let Some((first, _)) = numbers.next() {
            let count = counted(numbers.count() as u64 + 1, "puzzle");
            console::say(&format!("{weakness} in {count}, such as number {first}; {remark}"));
        }
    };
    if wants_clues {
        note(|puzzle| !puzzle.is_fully_clued(), "a word has no clue", "--clues-from adds clues");
    }
    note(
        |puzzle| puzzle.may_have_other_answers,
        "other answers may fit",
        "--insert-delete allows no given letters",
    );
}

pub fn run(args: BookArgs) -> Result<(), CliError> {
    let format =
        Format::new(args.paper, args.large_print).map_err(|e| CliError::Usage(e.into()))?;
    let (files, _progress) = (args.game.files(), Progress::waiting());
    let source = files.source(&args.file);
    let Setup { game, rules, fold } = args.game.open_to_publish()?;
    let language = language(args.language.as_ref().unwrap_or(&game.settings().language));
    let reading = args.rows.options(Kind::Queries, files);
    let reading = RowOptions { keep_columns: true, own_ladders: true, fold, ..reading };
    let (file, (entries, bad_rows)) = (source.name(), read_entries(&source, &reading)?);
    let common_rarity = common_rarity(args.common_rarity, &game);
    let options =
        RateOptions::default().rules(rules).common_rarity(common_rarity).clues(args.clues);
    let answered = answer(&game, &entries, &options)?;
    let hidden = hidden_words(&game, &answered)?;

    let (mut puzzles, mut grids) = (Vec::new(), Vec::new());
    for (Entry { line, begin, end, .. }, puzzle) in entries.iter().zip(answered) {
        let say =
            |remark| console::say(&format!("{file}: line {line}: {begin} -> {end}: {remark}"));
        let number = puzzles.len() + 1;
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
    note_weak_puzzles(&puzzles, args.clues);
    let example = find_example(&game, &options, &puzzles)?;
    let book = Book {
        title: args.title.as_ref().unwrap_or(&language.title),
        paper: args.paper,
        format: &format,
        language: &language,
        word_language: &game.settings().language,
        rules: &options.rules,
        folding: &reading.fold,
        puzzles: &puzzles,
        grids: &grids,
        example: example.as_ref(),
    };
    console::print(book.render().as_bytes())?;
    match entries.len() + bad_rows - puzzles.len() {
        0 => Ok(()),
        rows => Err(CliError::LeftOut { file, rows: rows as u64 }),
    }
}
