//! Reads earlier schedules, from files or from rows that the caller already has.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use rungs_core::dictionary::{quoted, tidy};

use crate::dates::{days_between, parse_column};
use crate::input::{Cell, Source, find_heading};
use crate::message::{ReadError, Tell};
use crate::rows::{OtherCell, RowOptions, read_strictly};

/// Ten times the longest schedule. Rows are held until their column settles the order of dates.
const MAX_ROWS: usize = 1_000_000;

/// The days of one or more earlier schedules.
#[derive(Clone, Debug)]
pub struct KeptSchedule {
    start: Date,
    /// By the number of days from the start, which is negative before it.
    pub days: BTreeMap<i64, KeptDay>,
}

/// What an earlier schedule has for one date.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptDay {
    /// The date itself.
    pub date: Date,
    /// In normal form, but perhaps not a valid word.
    pub begin: String,
    /// The same for the end word.
    pub end: String,
    /// The par that the puzzle had, if the row gives one.
    pub steps: Option<u32>,
    /// The row's columns, except its date, its pair and its par.
    pub others: Vec<OtherCell>,
}

/// A row of a schedule whose date has not been read yet.
#[derive(Clone)]
pub struct DatedRow {
    /// Where the row is, for an error to name.
    pub line: u64,
    /// Already folded.
    pub begin: String,
    /// Already folded.
    pub end: String,
    /// Every other column, among them `date` and perhaps `steps`, in any letter case.
    pub others: Vec<OtherCell>,
}

impl KeptSchedule {
    /// An empty schedule, whose days will be counted from `start`.
    pub fn new(start: Date) -> Self {
        Self { start, days: BTreeMap::new() }
    }

    /// Adds a file's rows. A bad row fails the file, since passing over it could repeat a puzzle.
    pub fn read(
        &mut self,
        source: &Source,
        options: &RowOptions,
        tell: Tell<'_>,
    ) -> Result<(), ReadError> {
        let (options, mut rows) =
            (RowOptions { keep_columns: true, ..options.clone() }, Vec::new());
        let read = || {
            read_strictly(
                source.open()?.limited(),
                source,
                source.is_table(),
                &options,
                tell,
                |row| {
                    let (line, others) = (row.line, row.other_cells());
                    rows.push(DatedRow {
                        line,
                        others,
                        begin: row.begin.into(),
                        end: row.end.into(),
                    });
                    if rows.len() > MAX_ROWS {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                },
            )?;
            match rows.len() {
                0 => Err(ReadError::new(
                    "there is no schedule in it; the shell empties a file that is also the output",
                )),
                1..=MAX_ROWS => self.add(rows, "line"),
                _ => Err(ReadError::too_large("a million dates")),
            }
        };
        read().map_err(|cause| source.error(cause))
    }

    /// Adds all the rows of one table, whose dates settle the order of day and month together.
    /// `unit` is what an error calls a row's `line`.
    pub fn add(&mut self, mut rows: Vec<DatedRow>, unit: &str) -> Result<(), ReadError> {
        let at = |line: u64, fault: &str| ReadError::new(format!("{unit} {line}: {fault}"));
        let texts = rows
            .iter_mut()
            .map(|row| row.take_date().ok_or_else(|| at(row.line, "it has no `date`")));
        let texts: Vec<String> = texts.collect::<Result<_, _>>()?;
        let dates = parse_column(texts.iter().map(String::as_str), self.start).map_err(
            |(row, fault)| at(rows[row].line, &format!("{}: {fault}", quoted(&texts[row]))),
        )?;
        for (row, date) in rows.into_iter().zip(dates) {
            let line = row.line;
            match self.days.entry(days_between(self.start, date)) {
                Entry::Vacant(place) => _ = place.insert(row.on(date)),
                Entry::Occupied(day) => {
                    day.into_mut().merge(row.on(date)).map_err(|fault| at(line, &fault))?;
                }
            }
        }
        Ok(())
    }

    /// The headings of the columns to carry into the new schedule, in the order first seen. `own`
    /// are those that the new schedule works out afresh, which are left out where rungs wrote them.
    pub fn other_headings(&self, own: &[&str]) -> Vec<&str> {
        let (mut seen, mut headings) = (HashSet::default(), Vec::new());
        for day in self.days.values() {
            // In a schedule that was made by hand, a `level` or a `ladder` is the editor's own.
            let is_ours = day.others.iter().any(|cell| cell.is_headed("ladder_count"));
            for cell in &day.others {
                let is_stale = is_ours && own.iter().any(|own| cell.is_headed(own));
                if !is_stale && seen.insert(&cell.heading) {
                    headings.push(&cell.heading[..]);
                }
            }
        }
        headings
    }

    /// A day's cell under each of `headings`, which is `null` where the day has none.
    pub fn cells_under(&self, headings: &[&str], day: i64) -> Vec<OtherCell> {
        let cells = self.days.get(&day).into_iter().flat_map(|day| &day.others);
        let cells: HashMap<_, _> = cells.map(|cell| (&cell.heading[..], cell.cell())).collect();
        let under = |heading| cells.get(heading).copied().unwrap_or(Cell::Json("null"));
        headings.iter().map(|heading| OtherCell::new(heading, under(heading))).collect()
    }
}

impl KeptDay {
    /// Takes what a second row for the same date adds. The two must have the same pair.
    fn merge(&mut self, later: Self) -> Result<(), String> {
        if (&self.begin, &self.end) != (&later.begin, &later.end) {
            return Err(format!("{} already has {} -> {}", self.date, self.begin, self.end));
        }
        self.steps = self.steps.or(later.steps);
        for cell in later.others {
            match self.others.iter_mut().find(|own| own.heading == cell.heading) {
                Some(own) if own.cell().text().is_empty() => *own = cell,
                Some(_) => {}
                None => self.others.push(cell),
            }
        }
        Ok(())
    }
}

impl DatedRow {
    fn take_date(&mut self) -> Option<String> {
        let at = find_heading(self.others.iter().map(|cell| &cell.heading[..]), &["date"])?;
        Some(self.others.remove(at).cell().text().to_owned()).filter(|text| !text.is_empty())
    }

    fn take_steps(&mut self) -> Option<u32> {
        let at = find_heading(self.others.iter().map(|cell| &cell.heading[..]), &["steps"])?;
        let text = self.others[at].cell().text().trim();
        // pandas writes 4.0 in a column that has gaps.
        let steps = text.strip_suffix(".0").unwrap_or(text).parse().ok();
        if steps.is_some() || text.is_empty() {
            self.others.remove(at);
        } else {
            // This is the editor's own text, which the new par must not overwrite.
            self.others[at].heading.insert_str(0, "input_");
        }
        steps
    }

    fn on(mut self, date: Date) -> KeptDay {
        let [begin, end] = [&self.begin, &self.end].map(|word| tidy(word).into_owned());
        let steps = self.take_steps();
        // Cells are found by their headings, so two columns cannot share one.
        let mut times_seen = HashMap::default();
        for cell in &mut self.others {
            let times = times_seen.entry(cell.heading.clone()).and_modify(|n| *n += 1).or_insert(1);
            if *times > 1 {
                cell.heading = format!("{}_{times}", cell.heading);
            }
        }
        KeptDay { date, begin, end, steps, others: self.others }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::RowKind;

    fn read(files: &[&str]) -> KeptSchedule {
        let mut kept = KeptSchedule::new(date(2027, 2, 2));
        for text in files {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            kept.read(
                &Source::new(file.path(), None),
                &RowOptions::new(RowKind::Queries),
                &mut drop,
            )
            .unwrap();
        }
        kept
    }

    #[test]
    fn every_format_gives_the_pair_and_its_par() {
        for text in [
            "Date,begin,end,Steps\n2027-02-01,COLD,warm,4.0\n",
            r#"{"date": "2027-02-01", "begin": "cold", "end": "warm", "steps": 4}"#,
            "cold -> warm  2027-02-01 Mon, easy, 4 steps: cold cord card ward warm\n",
        ] {
            let (begin, end) = ("cold".into(), "warm".into());
            let day =
                KeptDay { date: date(2027, 2, 1), begin, end, steps: Some(4), others: vec![] };
            assert_eq!(read(&[text]).days, BTreeMap::from([(-1, day)]), "{text}");
        }
    }

    #[test]
    fn other_columns_of_several_files_are_joined() {
        let kept = read(&[
            "date,begin,end,level,note,steps\n2027-02-02,cold,warm,easy,,a few\n",
            "date,begin,end,note,by\n2027-02-02,cold,warm,thaw,Ann\n",
        ]);
        assert_eq!(
            kept.other_headings(&["level", "steps"]),
            ["level", "note", "input_steps", "by"]
        );
        let values: Vec<_> = kept.days[&0].others.iter().map(|cell| &cell.value).collect();
        assert_eq!(values, ["easy", "thaw", "a few", "Ann"]);
    }
}
