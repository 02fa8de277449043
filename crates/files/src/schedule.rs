//! Reads earlier schedules, from files or from rows that the caller already has.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::{ControlFlow, Range};

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use rungs_core::dictionary::{Folding, quoted, tidy};
use rungs_core::engine::check_kept_day;
use rungs_core::{Puzzle, ScheduledDay, build};

use crate::dates::{days_between, parse_column};
use crate::input::{Cell, Source, find_heading, heading_name};
use crate::message::{ReadError, Tell};
use crate::rows::{
    OtherCell, Row, RowOptions, own_ladder_rank, read_strictly, steps_in, whole_number, words_in,
};

/// Ten times the longest schedule. Rows are held until their column settles the order of dates.
const MAX_ROWS: usize = 1_000_000;

/// The figures that a row must have all of, or else they are worked out again.
const COUNTED_FIGURES: [&str; 4] = ["ladder_count", "common_ladder_count", "rarity", "detours"];

/// Whether a kept schedule is read for this column, beside its pair.
pub fn is_schedule_column(heading: &str) -> bool {
    let names = ["date", "steps", "clues", "dictionary_id", "retired_pairs"];
    let mut names = names.into_iter().chain(COUNTED_FIGURES).map(heading_name);
    names.any(|name| name == heading_name(heading)) || own_ladder_rank(heading).is_some()
}

/// The days of one or more earlier schedules.
#[derive(Clone, Debug)]
pub struct KeptSchedule {
    start: Date,
    /// The dates that must come back as they were kept.
    frozen: Range<Date>,
    fold: Folding,
    /// By the number of days from the start, which is negative before it.
    pub days: BTreeMap<i64, KeptDay>,
    /// Whether any row has clues, or a column for them.
    pub has_clues: bool,
}

/// What an earlier schedule has for one date.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptDay {
    /// The date itself.
    pub date: Date,
    /// `None` for an empty date. Its words are in normal form, but perhaps not valid. What the row
    /// lacks is empty or 0.
    pub puzzle: Option<Puzzle>,
    /// Empty if the row names no dictionary.
    pub dictionary_id: String,
    /// The marks of the pairs that the date has lost.
    pub retired_pairs: Vec<String>,
    /// The row's columns, except its date, pair, par, ladder, clues and the two above.
    pub others: Vec<OtherCell>,
}

/// A row of a schedule whose date has not been read yet.
#[derive(Clone)]
pub struct DatedRow {
    /// Where the row is, for an error to name.
    pub line: u64,
    /// As it was written, like all its words. Both ends are empty on a date that has no puzzle.
    pub begin: String,
    /// As it was written.
    pub end: String,
    /// Its ladder, if that is in no column of `others`.
    pub words: Vec<String>,
    /// The clues beside or below those words.
    pub clues: Vec<String>,
    /// Every other column, among them `date`, in any letter case.
    pub others: Vec<OtherCell>,
}

impl KeptSchedule {
    /// An empty schedule, whose days will be counted from `start`.
    pub fn new(start: Date, frozen_before: Option<Date>, fold: Folding) -> Self {
        let frozen = start..frozen_before.unwrap_or(start);
        Self { start, frozen, fold, days: BTreeMap::new(), has_clues: false }
    }

    /// Adds a file's rows. A bad row fails the file, since passing over it could repeat a puzzle.
    pub fn read(
        &mut self,
        source: &Source,
        options: &RowOptions,
        tell: Tell<'_>,
    ) -> Result<(), ReadError> {
        let fold = Folding::default();
        let options =
            RowOptions { keep_columns: true, kept_schedule: true, fold, ..options.clone() };
        let mut rows: Vec<DatedRow> = Vec::new();
        let read = || {
            read_strictly(
                source.open()?.limited(),
                source,
                source.is_table(),
                &options,
                tell,
                |row| {
                    let (line, others) = (row.line, row.other_cells());
                    if row.is_empty_date || !row.end.is_empty() {
                        let clues = clues_in(None, row.ladder_cell).unwrap_or_default();
                        let words = row.words.into_iter().map(Cow::into_owned).collect();
                        let (begin, end) = (row.begin.into(), row.end.into());
                        rows.push(DatedRow { line, begin, end, words, clues, others });
                    } else if let Some(above) = rows.last_mut() {
                        above.add_clue(&row.begin, &others[0].value);
                    }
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
            self.has_clues |= row.find("clues").is_some();
            let new = self.day_of(row, date).map_err(|fault| at(line, &fault))?;
            self.has_clues |= new.puzzle.as_ref().is_some_and(|puzzle| !puzzle.clues.is_empty());
            match self.days.entry(days_between(self.start, date)) {
                Entry::Vacant(place) => _ = place.insert(new),
                Entry::Occupied(day) => {
                    day.into_mut().merge(new, &self.fold).map_err(|fault| at(line, &fault))?
                }
            }
        }
        Ok(())
    }

    /// A played puzzle keeps its spelling, since its dictionary may fold less than today's.
    fn day_of(&self, row: DatedRow, date: Date) -> Result<KeptDay, String> {
        if self.frozen.contains(&date) {
            let day = row.clone().on(date, &Folding::default())?;
            let has_ladder = day.puzzle.as_ref().is_some_and(|puzzle| !puzzle.ladder.is_empty());
            if has_ladder || !day.dictionary_id.is_empty() {
                return Ok(day);
            }
        }
        row.on(date, &self.fold)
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
    /// The day as the engine takes it.
    pub fn record(&self) -> ScheduledDay {
        build!(ScheduledDay {
            puzzle: self.puzzle.clone(),
            dictionary_id: self.dictionary_id.clone(),
            retired_pairs: self.retired_pairs.clone(),
        })
    }

    /// Takes a second row's puzzle. The two must have the same pair, and the first that has a ladder
    /// gives the puzzle.
    fn merge_puzzle(
        &mut self,
        mut other: Puzzle,
        mut other_id: String,
        fold: &Folding,
    ) -> Result<(), String> {
        let Some(own) = &mut self.puzzle else {
            (self.puzzle, self.dictionary_id) = (Some(other), other_id);
            return Ok(());
        };
        let ends = |puzzle: &Puzzle| [&puzzle.begin, &puzzle.end].map(|end| normal_form(end, fold));
        if ends(own) != ends(&other) {
            return Err(format!("{} already has {} -> {}", self.date, own.begin, own.end));
        }
        if own.ladder.is_empty() && !other.ladder.is_empty() {
            std::mem::swap(own, &mut other);
            std::mem::swap(&mut self.dictionary_id, &mut other_id);
        }
        if own.steps == 0 {
            own.steps = other.steps;
        }
        if own.ladder == other.ladder {
            if own.clues.is_empty() {
                own.clues = other.clues;
            }
            if self.dictionary_id.is_empty() {
                self.dictionary_id = other_id;
            }
        }
        Ok(())
    }

    /// Takes what a second row for the same date adds.
    fn merge(&mut self, later: Self, fold: &Folding) -> Result<(), String> {
        if let Some(puzzle) = later.puzzle {
            self.merge_puzzle(puzzle, later.dictionary_id, fold)?;
        }
        let known = HashSet::from_iter(self.retired_pairs.clone());
        self.retired_pairs
            .extend(later.retired_pairs.into_iter().filter(|mark| !known.contains(mark)));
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

/// The clues in a row's cell for them, or else those beside the words of its ladder.
fn clues_in(cell: Option<&OtherCell>, ladder_cell: &str) -> Result<Vec<String>, ReadError> {
    let others = Vec::from_iter(cell.map(|cell| ("clues".into(), cell.cell())));
    Row { others, ladder_cell, ..Row::default() }.clues()
}

fn normal_form(word: &str, fold: &Folding) -> String {
    tidy(&fold.apply(word)).into_owned()
}

impl DatedRow {
    fn find(&self, heading: &str) -> Option<usize> {
        find_heading(self.others.iter().map(|cell| &cell.heading[..]), &[&heading_name(heading)])
    }

    fn is_filled(&self, heading: &str) -> bool {
        self.find(heading).is_some_and(|at| !self.others[at].cell().text().trim().is_empty())
    }

    fn take(&mut self, heading: &str) -> Option<OtherCell> {
        self.find(heading).map(|at| self.others.remove(at))
    }

    fn take_text(&mut self, heading: &str) -> String {
        self.take(heading).map(|cell| cell.cell().text().trim().to_owned()).unwrap_or_default()
    }

    fn take_date(&mut self) -> Option<String> {
        Some(self.take_text("date")).filter(|text| !text.is_empty())
    }

    fn take_steps(&mut self) -> Option<u32> {
        let at = self.find("steps")?;
        let text = self.others[at].cell().text().trim();
        let steps = steps_in(text);
        if steps.is_some() || text.is_empty() {
            self.others.remove(at);
        } else {
            // This is the editor's own text, which the new par must not overwrite.
            self.others[at].heading.insert_str(0, "input_");
        }
        steps
    }

    /// Takes a clue from a line of text below the row.
    fn add_clue(&mut self, word: &str, clue: &str) {
        let Some(at) = self.words.iter().position(|own| own == word) else { return };
        self.clues.resize(self.words.len(), String::new());
        self.clues[at] = clue.into();
    }

    /// The row's ladder, and the cell that held it. An author's may be under any heading that `book`
    /// reads one from, but in a row that rungs wrote it is `ladder`.
    fn take_ladder(&mut self, fold: &Folding) -> (Vec<String>, String) {
        let is_recorded = self.is_filled("dictionary_id")
            || self.find("dictionary_id").is_some() && self.is_filled("ladder");
        let ladder_in = |(at, cell): (usize, &OtherCell)| {
            let rank = own_ladder_rank(&cell.heading)
                .filter(|_| !is_recorded || cell.is_headed("ladder"))?;
            let words = words_in(cell.cell(), false).ok()?.into_iter().map(|word| fold.apply(word));
            let (begin, end) = (self.begin[..].into(), self.end[..].into());
            let mut row = Row { begin, end, ..Row::default() };
            row.offer_ladder(words.collect());
            let words = Vec::from_iter(row.words.iter().map(|word| tidy(word).into_owned()));
            // 0.2.0 left an author's answer beside the pair that replaced theirs.
            let is_stale = [words.first()?, words.last()?] != [&self.begin, &self.end];
            Some(((is_stale, rank), at, words))
        };
        match self.others.iter().enumerate().filter_map(ladder_in).min() {
            Some((_, at, words)) => (words, self.others.remove(at).value),
            None => {
                (self.words.iter().map(|word| normal_form(word, fold)).collect(), String::new())
            }
        }
    }

    fn take_puzzle(&mut self, fold: &Folding) -> Result<Puzzle, ReadError> {
        [self.begin, self.end] = [&self.begin, &self.end].map(|word| normal_form(word, fold));
        let (begin, end) = (self.begin.clone(), self.end.clone());
        let ((ladder, ladder_cell), steps) = (self.take_ladder(fold), self.take_steps());
        let mut clues = clues_in(self.take("clues").as_ref(), &ladder_cell)?;
        if clues.is_empty() {
            clues = std::mem::take(&mut self.clues);
        }
        let mut puzzle = build!(Puzzle { begin, end, ladder, clues, steps: steps.unwrap_or(0) });
        let figure = |heading| whole_number(self.others[self.find(heading)?].cell().text());
        if let [Some(all), Some(common), Some(rarity), Some(detours)] = COUNTED_FIGURES.map(figure)
            && let (Some(_), Ok(rarity), Ok(detours)) =
                (steps, rarity.try_into(), detours.try_into())
        {
            (puzzle.ladder_count, puzzle.common_ladder_count) = (all, common);
            (puzzle.rarity, puzzle.detours) = (rarity, detours);
        }
        Ok(puzzle)
    }

    fn on(mut self, date: Date, fold: &Folding) -> Result<KeptDay, String> {
        let puzzle = self.take_puzzle(fold).map_err(|fault| fault.to_string())?;
        if puzzle.begin.is_empty() && !puzzle.ladder.is_empty() {
            return Err("it has a ladder, but no begin or end word".into());
        }
        let puzzle = (!puzzle.begin.is_empty()).then_some(puzzle);
        let dictionary_id = self.take_text("dictionary_id");
        // A mark is letters and digits, so this reads a list in any format.
        let marks = self.take_text("retired_pairs");
        let marks = marks.split(|c: char| !c.is_alphanumeric()).filter(|mark| !mark.is_empty());
        let retired_pairs = marks.map(String::from).collect();
        let record = build!(ScheduledDay { dictionary_id, retired_pairs });
        check_kept_day(&record)?;
        // A column of ladders is read, so its empty cells are not the editor's to carry along.
        self.others.retain(|cell| {
            own_ladder_rank(&cell.heading).is_none() || !cell.cell().text().is_empty()
        });
        // Cells are found by their headings, so two columns cannot share one.
        let mut times_seen = HashMap::default();
        for cell in &mut self.others {
            let times = times_seen.entry(cell.heading.clone()).and_modify(|n| *n += 1).or_insert(1);
            if *times > 1 {
                cell.heading = format!("{}_{times}", cell.heading);
            }
        }
        let ScheduledDay { dictionary_id, retired_pairs, .. } = record;
        Ok(KeptDay { date, puzzle, dictionary_id, retired_pairs, others: self.others })
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::RowKind;

    fn read(files: &[&str]) -> KeptSchedule {
        let mut kept = KeptSchedule::new(date(2027, 2, 2), None, Folding::default());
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
    fn every_format_gives_the_whole_record() {
        let (id, mark) = (format!("sha256:{}", "0".repeat(64)), "p0123456789ab");
        let ladder = ["cold", "cord", "card"].map(String::from).to_vec();
        let clues = ["", "String | rope", ""].map(String::from).to_vec();
        let puzzle =
            build!(Puzzle { begin: "cold".into(), end: "card".into(), steps: 2, ladder, clues });
        let day = KeptDay {
            date: date(2027, 2, 1),
            puzzle: Some(puzzle),
            dictionary_id: id.clone(),
            retired_pairs: vec![mark.into()],
            others: vec![],
        };
        for text in [
            "Date,begin,end,Steps,ladder,clues,dictionary_id,retired_pairs\n\
             2027-02-01,COLD,card,2.0,Cold cord card,|String \\| rope|,ID,MARK\n",
            r#"{"date": "2027-02-01", "begin": "cold", "end": "card", "steps": 2, "dictionary_id": "ID",
                "ladder": ["cold", "cord", "card"], "clues": ["", "String | rope", null], "retired_pairs": ["MARK"]}"#,
            r#"{"date": "2027-02-01", "begin": "cold", "end": "card", "steps": 2, "dictionary_id": "ID", "retired_pairs": "MARK",
                "ladder": [{"word": "cold"}, {"word": "cord", "clue": "String | rope"}, {"word": "card"}]}"#,
            "cold -> card  2027-02-01 Mon, easy, 2 steps: cold cord card  # ID retired MARK\n#   cord  String | rope\n",
        ] {
            let text = text.replace("ID", &id).replace("MARK", mark);
            assert_eq!(read(&[&text]).days, BTreeMap::from([(-1, day.clone())]), "{text}");
        }
    }

    #[test]
    fn an_empty_date_takes_the_pair_of_another_file_and_keeps_its_marks() {
        let empty = "date,begin,end,retired_pairs\n2027-02-02,,,p0123456789ab\n";
        let filled = "date,begin,end\n2027-02-02,cold,warm\n";
        assert_eq!(read(&[empty]).days[&0].puzzle, None);
        for files in [[empty, filled], [filled, empty]] {
            let day = &read(&files).days[&0];
            assert_eq!(day.puzzle.as_ref().unwrap().end, "warm");
            assert_eq!(day.retired_pairs, ["p0123456789ab"]);
        }
    }

    #[test]
    fn an_authors_ladder_counts_where_the_cell_for_a_dictionary_is_empty() {
        let kept = read(&[
            "date,begin,end,ladder,dictionary_id,answer\n2027-02-02,hot,dog,,,hot dot dog\n",
        ]);
        assert_eq!(kept.days[&0].puzzle.as_ref().unwrap().ladder, ["hot", "dot", "dog"]);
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
