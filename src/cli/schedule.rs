//! `rungs schedule`: gives each date its puzzle, and says what changed.

use std::path::PathBuf;
use std::sync::mpsc;

use clap::Args;
use jiff::ToSpan;
use jiff::civil::Date;
use rungs::game::{ScheduleSpec, describe_changes};
use rungs_core::dictionary::quoted;
use rungs_core::engine::{Change, Schedule, ScheduleOptions, ScheduledDay};
use rungs_core::puzzle::{Level, Puzzle};
use rungs_files::output::columns;
use rungs_files::{
    Cell, KeptSchedule, OtherCell, RowKind, RowOptions, counted, find_heading, parse_date,
};

use super::args::{GameArgs, RowArgs, warn};
use super::console::{self, Progress};
use super::error::CliError;
use super::filters::FilterArgs;
use super::output::{Format, KeptRow, Printer};

const EXAMPLES: &str = "\
Examples:
  rungs schedule --start 2027-01-04 --days 364 --word-length 4 \\
    --pattern easy,easy,medium,medium,hard,hard,expert --format csv > 2027.csv
  rungs schedule --start 2028-01-03 --days 364 --word-length 4 \\
    --keep 2027.csv --format csv > 2028.csv
  rungs schedule --start 2027-01-04 --days 364 --word-length 4 --ban-file rude.txt \\
    --keep 2027.csv --frozen-before 2027-03-11 --format csv > mended.csv";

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
    /// An earlier schedule. A date keeps its pair while the filters allow it, whatever its level. Dates outside the period count as published
    #[arg(long, value_name = "FILE")]
    keep: Vec<PathBuf>,
    /// Kept dates before this one have been played, and keep their pairs in any case
    #[arg(long, value_name = "DATE", value_parser = parse_date, requires = "keep")]
    frozen_before: Option<Date>,
    /// Add the dictionary's clue for each word of a ladder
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
    let (options, kept) = spec.read(&setup.game, &mut warn)?;
    let days = {
        let _progress = Progress::waiting();
        setup.game.all(Schedule { days: args.days, options: options.clone() })?
    };
    let dates: Vec<Date> = args.start.series(1.day()).take(days.len()).collect();

    print(&args, &dates, &days, &kept)?;
    if !args.keep.is_empty() {
        report_changes(&dates, &days, &options);
    }
    report_gaps(&dates, &days)
}

/// Each date that has a puzzle is a row, which ends with the other columns that it had in `kept`.
fn print(
    &ScheduleArgs { format, clues, .. }: &ScheduleArgs,
    dates: &[Date],
    days: &[ScheduledDay],
    kept: &KeptSchedule,
) -> Result<(), CliError> {
    let own = columns::day_columns(clues);
    let headings = kept.other_headings(&Vec::from_iter(own.iter().map(|column| column.name)));
    if format == Format::Text && !headings.is_empty() {
        let names = Vec::from_iter(headings.iter().map(|heading| quoted(heading))).join(", ");
        console::say(&format!(
            "text leaves out {names} of --keep; --format csv or jsonl keeps all"
        ));
    }
    let (mut printer, (others, receiver)) = (Printer::new(format, &own), mpsc::channel());
    printer.keep(Some(receiver));
    for (number, (&date, day)) in (0..).zip(dates.iter().zip(days)) {
        let Some(puzzle) = &day.puzzle else { continue };
        let mut cells = kept.cells_under(&headings, number);
        // An editor's notes stay with their date, but clues belong to the ladder that has gone.
        let is_stale = |cell: &&mut OtherCell| {
            day.change == Change::Replaced
                && find_heading([&cell.heading[..]], &["clues"]).is_some()
        };
        cells
            .iter_mut()
            .filter(is_stale)
            .for_each(|cell| *cell = OtherCell::new(&cell.heading, Cell::Json("null")));
        // Text has no columns, and has dropped the receiver.
        let _ = others.send(KeptRow(cells));
        write(&mut printer, date, puzzle, clues);
    }
    printer.finish()
}

fn write(printer: &mut Printer, date: Date, puzzle: &Puzzle, has_clues: bool) {
    match printer {
        Printer::Text(text) => {
            text.pair(&puzzle.begin, &puzzle.end).put(&format!("{date} {}, ", date.strftime("%a")));
            if puzzle.ladder.is_empty() {
                text.put("no ladder\n");
            } else {
                text.put(puzzle.level().name()).put(", ").count(puzzle.steps, "step");
                text.put(": ")
                    .ladder(&puzzle.ladder)
                    .put("\n")
                    .clues(&puzzle.ladder, &puzzle.clues);
            }
        }
        Printer::Records(records) => {
            records.write(&columns::day(&date.to_string(), puzzle, has_clues))
        }
    }
}

fn report_changes(dates: &[Date], days: &[ScheduledDay], options: &ScheduleOptions) {
    let lines = describe_changes(days, options, |number| dates[number as usize].to_string());
    lines.iter().for_each(|line| console::say(line));
    let [kept, rerated, replaced, added] =
        [Change::Kept, Change::Rerated, Change::Replaced, Change::New]
            .map(|change| days.iter().filter(|day| day.change == change).count() as u64);
    let (kept, changed) = (counted(kept, "date"), rerated + replaced);
    console::say(&format!(
        "kept {kept}, changed {changed} (rerated {rerated}, replaced {replaced}), added {added}"
    ));
}

fn report_gaps(dates: &[Date], days: &[ScheduledDay]) -> Result<(), CliError> {
    let mut gaps = 0;
    for (date, day) in dates.iter().zip(days).filter(|(_, day)| day.puzzle.is_none()) {
        let level = day.level.map_or(String::new(), |level| format!("{level} "));
        console::say(&format!("{date}: no {level}puzzle is left for it"));
        gaps += 1;
    }
    if gaps == 0 { Ok(()) } else { Err(CliError::Unfilled { dates: gaps }) }
}
