//! A year of a live game: random edits to its words and rows, mends and rollbacks. No date that has
//! begun may change, and no pair may return.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::{Date, date};
use pathfinding::prelude::astar_bag_collect;
use rungs::client::{Client, ClientOptions};
use rungs::{
    Change, Dictionary, DictionaryBuilder, Engine, Level, PuzzleOptions, ScheduleOptions,
    ScheduledDay,
};
use serde_json::Value;
use test_support::desk::Desk;
use test_support::server::Server;

const START: Date = date(2027, 1, 4);
const DAYS: usize = 365;
const REST_DAYS: usize = 9;
const COMMON_RARITY: u32 = 1;

#[derive(Clone, Default)]
struct Word {
    rarity: u32,
    is_hidden: bool,
    clue: String,
}

/// One version of the game's words.
#[derive(Clone, Default)]
struct Words(BTreeMap<String, Word>);

fn any_word(random: &mut Rng) -> String {
    (0..4).map(|_| random.char('a'..='e')).collect()
}

impl Words {
    fn add(&mut self, random: &mut Rng) {
        let word = any_word(random);
        let clue =
            if random.u8(..4) > 0 { format!("Clue {}", random.u32(..)) } else { String::new() };
        self.0.insert(word, Word { rarity: random.u32(..8) / 7 * 2, is_hidden: false, clue });
    }

    /// `shown` are words of rows, which an edit hits more often than chance would.
    fn edit(&mut self, shown: &[&String], random: &mut Rng) {
        for _ in 0..3 {
            self.add(random);
        }
        let [hidden, removed] = [(); 2].map(|()| *random.choice(shown).unwrap());
        self.0.entry(hidden.clone()).and_modify(|word| word.is_hidden = true);
        self.0.remove(removed);
    }

    fn is_common(&self, word: &String) -> bool {
        self.0.get(word).is_some_and(|word| !word.is_hidden && word.rarity <= COMMON_RARITY)
    }

    fn ladders_at_par(&self, [begin, end]: &[String; 2]) -> Vec<Vec<String>> {
        let moves = |word: &String| {
            let changed = |at: usize| {
                ('a'..='e').map(move |c| format!("{}{c}{}", &word[..at], &word[at + 1..]))
            };
            Vec::from_iter(
                (0..4)
                    .flat_map(changed)
                    .filter(|next| self.0.contains_key(next))
                    .map(|next| (next, 1)),
            )
        };
        let unlike = |word: &String| word.chars().zip(end.chars()).filter(|(a, b)| a != b).count();
        let found = astar_bag_collect(begin, moves, unlike, |word| word == end);
        found.filter(|_| self.0.contains_key(begin)).map(|(ladders, _)| ladders).unwrap_or_default()
    }

    /// The ladders that a date may have: sound, at par and common.
    fn fit_ladders(&self, pair: &[String; 2]) -> BTreeSet<Vec<String>> {
        let ladders = self.ladders_at_par(pair).into_iter();
        ladders.filter(|ladder| ladder.iter().all(|word| self.is_common(word))).collect()
    }

    fn build(&self) -> Dictionary {
        let mut builder = DictionaryBuilder::new();
        for (text, word) in &self.0 {
            builder.add(text, word.rarity).unwrap();
            builder.set_clue(text, &word.clue).unwrap();
            if word.is_hidden {
                builder.hide(text).unwrap();
            }
        }
        builder.build().unwrap()
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Row {
    pair: [String; 2],
    steps: usize,
    ladder: Vec<String>,
    /// One for each word of the ladder.
    clues: Vec<String>,
    dictionary_id: String,
    /// The whole row, as its keeper holds it.
    whole: String,
}

impl Row {
    fn unordered_pair(&self) -> BTreeSet<String> {
        self.pair.clone().into()
    }

    fn clue_of(&self, word: &String) -> Option<&String> {
        Some(&self.clues[self.ladder.iter().position(|own| own == word)?])
            .filter(|clue| !clue.is_empty())
    }
}

/// A caller that keeps a schedule.
trait Keeper {
    /// Makes these the game's words, and gives their id. `earlier_id` asks for a rollback.
    fn publish_words(&mut self, words: &Words, earlier_id: Option<&str>) -> String;
    /// Makes or mends the year, and gives the days that were reported as changed. If `is_starved`,
    /// it asks for more steps than any puzzle has.
    fn mend(&mut self, first_open: usize, wants_clues: bool, is_starved: bool) -> BTreeSet<usize>;
    /// The dates that have a puzzle.
    fn rows(&self) -> Vec<Row>;
    /// An editor's own change to a row.
    fn rewrite(&mut self, day: usize, ladder: &[String], clues: &[String]);
}

fn live_a_year(keeper: &mut impl Keeper, seed: u64) {
    let (random, mut words) = (&mut Rng::with_seed(seed), Words::default());
    (0..350).for_each(|_| words.add(random));
    let mut id = keeper.publish_words(&words, None);
    let mut history = vec![(id.clone(), words.clone())];
    keeper.mend(0, true, false);
    let mut used = BTreeSet::from_iter(keeper.rows().iter().map(Row::unordered_pair));
    let (mut first_open, mut seen) = (0, BTreeMap::<&str, u32>::new());
    let mut saw = |what, is_so: bool| *seen.entry(what).or_default() += u32::from(is_so);

    while first_open < DAYS {
        let rows = keeper.rows();
        let day = random.usize(first_open..DAYS);
        let ladder = random.choice(words.fit_ladders(&rows[day].pair)).unwrap();
        let clues = Vec::from_iter(ladder.iter().map(|_| format!("Reworded {}", random.u32(..))));
        saw("an author's ladder", ladder != rows[day].ladder);
        keeper.rewrite(day, &ladder, &clues);

        first_open = DAYS.min(first_open + random.usize(1..30));
        let is_rollback = random.u8(..4) == 0;
        saw("a rollback", is_rollback);
        if is_rollback {
            (id, words) = random.choice(&history).unwrap().clone();
            assert_eq!(keeper.publish_words(&words, Some(&id)), id);
        } else {
            words.edit(&Vec::from_iter(rows.iter().flat_map(|row| &row.ladder)), random);
            id = keeper.publish_words(&words, None);
            history.push((id.clone(), words.clone()));
        }

        let (before, wants_clues) = (keeper.rows(), random.bool());
        let reported = keeper.mend(first_open, wants_clues, false);
        let after = keeper.rows();
        assert_eq!(after.len(), DAYS);
        assert_eq!(after[..first_open], before[..first_open], "a date that has begun changed");
        saw(
            "a frozen word that has gone",
            after[..first_open]
                .iter()
                .flat_map(|row| &row.ladder)
                .any(|word| !words.is_common(word)),
        );
        assert!(reported.iter().all(|&day| day >= first_open), "{reported:?}");

        for (day, (old, new)) in before.iter().zip(&after).enumerate().skip(first_open) {
            let context = format!("seed {seed}, day {day}: {old:?} became {new:?}");
            let fit = words.fit_ladders(&old.pair);
            let may_stay = fit.first().is_some_and(|ladder| ladder.len() > 2);
            assert_eq!(new.pair == old.pair, may_stay, "{context}");
            assert_eq!(new.ladder == old.ladder, fit.contains(&old.ladder), "{context}");
            if may_stay {
                assert!(fit.contains(&new.ladder), "{context}");
            } else {
                assert!(words.fit_ladders(&new.pair).contains(&new.ladder), "{context}");
                assert!(used.insert(new.unordered_pair()), "a pair returned: {context}");
            }
            assert_eq!((new.steps, &new.dictionary_id), (new.ladder.len() - 1, &id), "{context}");
            for (word, clue) in new.ladder.iter().zip(&new.clues) {
                let listed = if wants_clues { &words.0[word].clue[..] } else { "" };
                assert_eq!(clue, old.clue_of(word).map_or(listed, String::as_str), "{context}");
            }
            let has_changed = (&old.ladder, &old.clues) != (&new.ladder, &new.clues);
            assert!(!has_changed || reported.contains(&day), "it was not reported: {context}");
            saw("a new pair", !may_stay);
            saw("a new ladder", may_stay && old.ladder != new.ladder);
            saw("a new par", may_stay && old.steps != new.steps);
        }
        for (day, row) in after.iter().enumerate() {
            let mut near =
                after[day.saturating_sub(REST_DAYS)..day].iter().flat_map(|row| &row.pair);
            assert!(!near.any(|word| row.pair.contains(word)), "day {day} has an end too soon");
        }

        // Late in the year, a mend empties every open date, and the next fills them again.
        let is_starved = (DAYS - 30..DAYS).contains(&first_open);
        saw("empty dates", is_starved);
        if is_starved {
            keeper.mend(first_open, wants_clues, true);
            assert_eq!(keeper.rows(), after[..first_open], "an empty date changed a frozen one");
            keeper.mend(first_open, wants_clues, false);
            let refilled = keeper.rows();
            assert_eq!((refilled.len(), &refilled[..first_open]), (DAYS, &after[..first_open]));
            for row in &refilled[first_open..] {
                assert!(used.insert(row.unordered_pair()), "a pair returned: {row:?}");
            }
        }
    }

    for row in keeper.rows() {
        let (_, words) = history.iter().find(|(id, _)| *id == row.dictionary_id).unwrap();
        assert!(words.fit_ladders(&row.pair).contains(&row.ladder), "{row:?}");
    }
    assert!(seen.values().all(|&times| times > 0), "seed {seed} tests too little: {seen:?}");
}

/// A Rust program that holds the days, and calls an engine or a server.
#[derive(Default)]
struct Program {
    server: Option<(tokio::runtime::Runtime, Client)>,
    dictionary: Option<Dictionary>,
    days: Vec<ScheduledDay>,
}

impl Keeper for Program {
    fn publish_words(&mut self, words: &Words, _: Option<&str>) -> String {
        let dictionary = self.dictionary.insert(words.build());
        if let Some((runtime, client)) = &self.server {
            runtime.block_on(client.register(dictionary.clone(), Some("daily"), true)).unwrap();
        }
        dictionary.id()
    }

    fn mend(&mut self, first_open: usize, wants_clues: bool, is_starved: bool) -> BTreeSet<usize> {
        let puzzles = PuzzleOptions::default().common_rarity(COMMON_RARITY).clues(wants_clues);
        let options = ScheduleOptions::default()
            .puzzles(if is_starved { puzzles.steps(99..=99) } else { puzzles })
            .pattern([Level::Easy, Level::Easy, Level::Medium])
            .rest_days(REST_DAYS as u32)
            .kept_days((0..).zip(self.days.clone()))
            .frozen_before(first_open as i64);
        self.days =
            Engine::new(self.dictionary.clone().unwrap()).schedule(DAYS as u32, &options).unwrap();
        if let Some((runtime, client)) = &self.server {
            assert_eq!(
                runtime.block_on(client.schedule("daily", DAYS as u32, &options)).unwrap(),
                self.days
            );
        }
        (0..DAYS).filter(|&day| self.days[day].change != Change::Kept).collect()
    }

    fn rows(&self) -> Vec<Row> {
        let row = |day: &ScheduledDay| {
            let mut puzzle = day.puzzle.clone().unwrap();
            let whole = format!("{puzzle:?} {:?}", day.retired_pairs);
            puzzle.clues.resize(puzzle.ladder.len(), String::new());
            Row {
                pair: [puzzle.begin, puzzle.end],
                steps: puzzle.steps as usize,
                ladder: puzzle.ladder,
                clues: puzzle.clues,
                dictionary_id: day.dictionary_id.clone(),
                whole,
            }
        };
        self.days.iter().filter(|day| day.puzzle.is_some()).map(row).collect()
    }

    fn rewrite(&mut self, day: usize, ladder: &[String], clues: &[String]) {
        let puzzle = self.days[day].puzzle.as_mut().unwrap();
        (puzzle.ladder, puzzle.clues) = (ladder.into(), clues.into());
    }
}

/// An editor who keeps a file, and runs the command.
struct Editor {
    desk: Desk,
    /// The flag for a store, unless the desk has a server.
    store: &'static str,
    format: &'static str,
    header: String,
    /// Each row's text, with the lines of its clues.
    rows: Vec<String>,
}

impl Editor {
    fn new(desk: Desk, store: &'static str, format: &'static str) -> Self {
        Self { desk, store, format, header: String::new(), rows: Vec::new() }
    }

    fn read(&self, whole: &str) -> Row {
        let split = |text: &str, by| Vec::from_iter(text.split(by).map(String::from));
        let (steps, ladder, mut clues, dictionary_id): (usize, Vec<String>, Vec<String>, String) =
            match self.format {
                "csv" => {
                    let cells = BTreeMap::from_iter(
                        self.header.trim().split(',').zip(whole.trim().split(',')),
                    );
                    (
                        cells["steps"].parse().unwrap(),
                        split(cells["ladder"], ' '),
                        split(cells["clues"], '|'),
                        cells["dictionary_id"].into(),
                    )
                }
                "jsonl" => {
                    let row: Value = whole.parse().unwrap();
                    let cells =
                        ["steps", "ladder", "clues", "dictionary_id"].map(|key| row[key].clone());
                    serde_json::from_value(cells.to_vec().into()).unwrap()
                }
                _ => {
                    let (figures, rest) = whole.split_once(" steps: ").unwrap();
                    let (ladder, record) = rest.split_once("  # ").unwrap();
                    let clue = |word| {
                        let mut lines = whole.lines();
                        lines
                            .find_map(|line| line.strip_prefix(&format!("#   {word}  ")))
                            .unwrap_or("")
                            .to_owned()
                    };
                    let (steps, id) =
                        (figures.rsplit(' ').next(), record.split_whitespace().next());
                    (
                        steps.unwrap().parse().unwrap(),
                        split(ladder, ' '),
                        ladder.split(' ').map(clue).collect(),
                        id.unwrap().into(),
                    )
                }
            };
        clues.resize(ladder.len(), String::new());
        let pair = [ladder[0].clone(), ladder[ladder.len() - 1].clone()];
        Row { pair, steps, ladder, clues, dictionary_id, whole: whole.into() }
    }
}

impl Keeper for Editor {
    fn publish_words(&mut self, words: &Words, earlier_id: Option<&str>) -> String {
        let lines = |line: fn(&String, &Word) -> Option<String>| {
            String::from_iter(
                words.0.iter().filter_map(|(text, word)| Some(line(text, word)? + "\n")),
            )
        };
        let rated = lines(|text, word| Some(format!("{text},{}", word.rarity)));
        let clued =
            lines(|text, word| (!word.clue.is_empty()).then(|| format!("{text},{}", word.clue)));
        self.desk
            .write("words.csv", format!("word,rarity\n{rated}"))
            .write("clues.csv", format!("word,clue\n{clued}"))
            .write(
                "hidden.txt",
                lines(|text, word| word.is_hidden.then(|| text.clone())) + "none\n",
            );
        let source = match earlier_id {
            Some(id) => format!("--base {id}"),
            None => "words.csv --clues-from clues.csv --hidden hidden.txt".into(),
        };
        let line = format!("dictionary register daily {source} --replace {}", self.store);
        self.desk.json(&line)[0]["id"].as_str().unwrap().into()
    }

    fn mend(&mut self, first_open: usize, wants_clues: bool, is_starved: bool) -> BTreeSet<usize> {
        let date_of = |day: usize| START + (day as i64).days();
        let mut line = format!(
            "schedule --dictionary daily {} --start {START} --days {DAYS} --rest {REST_DAYS} \
             --pattern easy,easy,medium --common-rarity {COMMON_RARITY} --format {}",
            self.store, self.format
        );
        if wants_clues {
            line += " --clues";
        }
        if is_starved {
            line += " --steps 99";
        }
        if !self.rows.is_empty() {
            self.desk.write("kept", self.header.clone() + &self.rows.concat());
            line += &format!(" --keep kept --frozen-before {}", date_of(first_open));
        }
        let run = self.desk.run(&line).expect(if is_starved { 4 } else { 0 }, "");
        self.rows.clear();
        for line in run.out.split_inclusive('\n') {
            match self.rows.last_mut() {
                Some(row) if line.starts_with("#   ") => *row += line,
                _ if line.starts_with("date,") => self.header = line.into(),
                _ => self.rows.push(line.into()),
            }
        }
        let is_reported = |&day: &usize| run.err.contains(&format!("{}: ", date_of(day)));
        (0..DAYS).filter(is_reported).collect()
    }

    fn rows(&self) -> Vec<Row> {
        // The row of an empty date names no dictionary.
        self.rows.iter().filter(|row| row.contains("sha256:")).map(|row| self.read(row)).collect()
    }

    fn rewrite(&mut self, day: usize, ladder: &[String], clues: &[String]) {
        let Row { ladder: old_ladder, clues: old_clues, whole, .. } = self.read(&self.rows[day]);
        self.rows[day] = match self.format {
            "csv" => {
                let mut cells = Vec::from_iter(whole.split(',').map(String::from));
                let at = |heading| self.header.split(',').position(|own| own == heading).unwrap();
                (cells[at("ladder")], cells[at("clues")]) = (ladder.join(" "), clues.join("|"));
                cells.join(",")
            }
            "jsonl" => {
                let json = |list: &[String]| serde_json::to_string(list).unwrap();
                let whole = whole.replace(&json(&old_ladder), &json(ladder));
                let (start, rest) = whole.split_once("\"clues\":").unwrap();
                let rest =
                    rest.strip_prefix(&json(&old_clues)).or(rest.strip_prefix("[]")).unwrap();
                format!("{start}\"clues\":{}{rest}", json(clues))
            }
            _ => {
                let line =
                    whole.lines().next().unwrap().replace(&old_ladder.join(" "), &ladder.join(" "));
                let clues =
                    ladder.iter().zip(clues).map(|(word, clue)| format!("#   {word}  {clue}\n"));
                format!("{line}\n{}", String::from_iter(clues))
            }
        };
    }
}

#[test]
fn in_the_engine() {
    (1..=3).for_each(|seed| live_a_year(&mut Program::default(), seed));
}

#[test]
fn through_the_client() {
    let (server, runtime) = (Server::start(&[]), tokio::runtime::Runtime::new().unwrap());
    let client =
        runtime.block_on(Client::connect(&server.address, &ClientOptions::default())).unwrap();
    live_a_year(&mut Program { server: Some((runtime, client)), ..Program::default() }, 4);
}

#[test]
fn through_files_in_each_format() {
    for (seed, format) in (5..).zip(["csv", "jsonl", "text"]) {
        live_a_year(&mut Editor::new(Desk::new(), "--store store", format), seed);
    }
}

#[test]
fn through_files_and_a_server() {
    live_a_year(&mut Editor::new(Desk::served(), "", "csv"), 8);
}
