//! `rungs schedule`: gives each date its puzzle, and says what changed.

use std::path::PathBuf;

use clap::Args;
use jiff::civil::Date;
use rungs::game::{ScheduleSpec, Scheduled};
use rungs_core::dictionary::quoted;
use rungs_core::engine::{Change, ScheduleOptions, ScheduledDay};
use rungs_core::puzzle::Level;
use rungs_files::output::columns;
use rungs_files::{RowKind, RowOptions, counted, parse_date, parse_frozen_before};

use super::args::{GameArgs, RowArgs, warn};
use super::console::{self, Progress};
use super::error::CliError;
use super::filters::FilterArgs;
use super::output::{Format, Printer, Text};

const EXAMPLES: &str = "\
Examples:
  rungs schedule --start 2027-01-04 --days 364 --word-length 4 \\
    --pattern easy,easy,medium,medium,hard,hard,expert --format csv > 2027.csv
  rungs schedule --start 2028-01-03 --days 364 --word-length 4 \\
    --keep 2027.csv --format csv > 2028.csv
  rungs schedule --start 2027-01-04 --days 364 --word-length 4 --ban-file rude.txt \\
    --keep 2027.csv --frozen-before now --format csv > mended.csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ScheduleArgs {
    /// The first date, such as 2027-01-31
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    start: Date,
    /// How many dates to fill
    #[arg(long, value_name = "N")]
    days: u32,
    /// The days' levels in a cycle from --start: easy, medium, hard or expert [default: any puzzle]
    #[arg(long, value_name = "LEVEL,...", value_delimiter = ',')]
    pattern: Vec<Level>,
    /// Days that must pass before a word is an end again
    #[arg(long, value_name = "DAYS", default_value_t = ScheduleOptions::default().rest_days)]
    rest: u32,
    /// An earlier schedule. A date keeps its pair while the filters allow it, whatever its level, and its ladder and clues while that is sound, at par and common. Dates outside the period count as published
    #[arg(long, value_name = "FILE")]
    keep: Vec<PathBuf>,
    /// Dates before this one come back exactly as they were kept; `now` freezes every date that has begun anywhere
    #[arg(long, value_name = "DATE|now", value_parser = parse_frozen_before, requires = "keep")]
    frozen_before: Option<Date>,
    /// Add the dictionary's clue for each word of a ladder that has no kept one
    #[arg(long)]
    clues: bool,
    /// How to write the schedule
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    rows: RowArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: ScheduleArgs) -> Result<(), CliError> {
    let (setup, files) = (args.game.open_to_publish()?, args.game.files());
    let mut puzzles = args.filters.spec(files, &setup);
    puzzles.options.clues = args.clues;
    let spec = ScheduleSpec {
        start: args.start,
        days: args.days,
        options: ScheduleOptions::default().pattern(args.pattern.clone()).rest_days(args.rest),
        puzzles,
        keep: files.input(&[], &args.keep),
        rows: RowOptions { fold: setup.fold, ..args.rows.options(RowKind::Queries, files) },
        frozen_before: args.frozen_before,
    };
    let scheduled = {
        let _progress = Progress::waiting();
        spec.run(&setup.game, &mut warn)?
    };
    print(args.format, &scheduled)?;
    if !args.keep.is_empty() {
        report_changes(&scheduled);
    }
    let gaps = scheduled.unfilled();
    gaps.iter().for_each(|line| console::say(line));
    if gaps.is_empty() { Ok(()) } else { Err(CliError::Unfilled { dates: gaps.len() as u64 }) }
}

/// Each row ends with the other columns that its date had in `--keep`.
fn print(format: Format, scheduled: &Scheduled) -> Result<(), CliError> {
    let (own, headings) = (columns::day_columns(scheduled.has_clues), scheduled.copied_headings());
    if format == Format::Text && !headings.is_empty() {
        let names = Vec::from_iter(headings.iter().map(|heading| quoted(heading))).join(", ");
        console::say(&format!(
            "text leaves out {names} of --keep; --format csv or jsonl keeps all"
        ));
    }
    let mut printer = Printer::new(format, &own, || scheduled.record.clone());
    for (date, day, cells) in scheduled.rows() {
        match &mut printer {
            Printer::Text(text) => write_text(text, date, day),
            Printer::Records(records) => {
                records.kept.push_back(cells);
                records.write(&columns::day(&date.to_string(), day, scheduled.has_clues));
            }
        }
    }
    printer.finish()
}

/// `--keep` reads all of this back, with what follows each `#`.
fn write_text(text: &mut Text, date: Date, day: &ScheduledDay) {
    let date = format!("{date} {}, ", date.strftime("%a"));
    let retired =
        (!day.retired_pairs.is_empty()).then(|| format!("retired {}", day.retired_pairs.join(" ")));
    let Some(puzzle) = &day.puzzle else {
        // An empty date is a comment, so that readers of pairs pass over it.
        let record = retired.map_or(String::new(), |retired| format!("  # {retired}"));
        text.put(&format!("# {date}no puzzle{record}\n"));
        return;
    };
    text.pair(&puzzle.begin, &puzzle.end).put(&date);
    if puzzle.steps == 0 && puzzle.ladder.is_empty() {
        text.put("no ladder");
    } else {
        text.put(puzzle.level().name()).put(", ").count(puzzle.steps, "step");
        text.put(": ").ladder(&puzzle.ladder);
    }
    let id = Some(day.dictionary_id.clone()).filter(|id| !id.is_empty());
    let record = Vec::from_iter(id.into_iter().chain(retired));
    if !record.is_empty() {
        text.put("  # ").put(&record.join(" "));
    }
    text.put("\n");
    // A frozen date may have clues for its inner words alone, or too few or many to match its words.
    match puzzle.ladder.len().checked_sub(puzzle.clues.len()) {
        Some(0) => _ = text.clues(&puzzle.ladder, &puzzle.clues),
        Some(2) => _ = text.clues(&puzzle.ladder[1..], &puzzle.clues),
        _ if puzzle.clues.iter().all(String::is_empty) => {}
        _ => console::say(&format!(
            "text leaves out the clues of {} -> {}, which match no ladder; --format csv keeps all",
            puzzle.begin, puzzle.end
        )),
    }
}

fn report_changes(scheduled: &Scheduled) {
    scheduled.changes().iter().chain(&scheduled.remarks).for_each(|line| console::say(line));
    let [kept, rerated, replaced, added] =
        [Change::Kept, Change::Rerated, Change::Replaced, Change::New]
            .map(|change| scheduled.count(change));
    let (kept, changed) = (counted(kept, "date"), rerated + replaced);
    console::say(&format!(
        "kept {kept}, changed {changed} (rerated {rerated}, replaced {replaced}), added {added}"
    ));
}
