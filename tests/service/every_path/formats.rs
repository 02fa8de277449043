//! The command, in this process and on a server. Each format's expected text is made from the
//! expected rows of JSON Lines.

use std::collections::BTreeSet;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};
use rungs::{Endpoints, Rules};
use serde_json::Value;

use super::{Callers, Pair, assert_same};

const BARE: &str = "rows.csv";
const NOTED: &str = "noted.csv";

/// Writes an input file and returns its name. The file `NOTED` has the same with a column to keep.
pub fn write_rows(callers: &Callers, header: &str, rows: impl Iterator<Item = String>) -> String {
    let (mut bare, mut noted) = (format!("{header}\n"), format!("note,{header}\n"));
    for (index, row) in rows.enumerate() {
        bare += &format!("{row}\n");
        noted += &format!("note{index},{row}\n");
    }
    callers.desk.write(BARE, bare).write(NOTED, noted);
    BARE.into()
}

pub fn write_pairs(callers: &Callers, pairs: &[Pair]) -> String {
    write_rows(callers, "begin,end", pairs.iter().map(|(begin, end)| format!("{begin},{end}")))
}

/// The whole command line and its output, without a server and with one.
fn outputs(callers: &Callers, line: &str, rules: &Rules) -> [(String, String); 2] {
    command_lines(callers, line, rules).map(|line| {
        let out = callers.desk.ok(&line);
        (line, out)
    })
}

fn command_lines(callers: &Callers, line: &str, rules: &Rules) -> [String; 2] {
    let flags = [
        (rules.endpoints == Endpoints::Any, "--endpoints any"),
        (rules.endpoints == Endpoints::BothListed, "--endpoints both-listed"),
        (rules.insert_delete, "--insert-delete"),
        (rules.anagram, "--anagram"),
        (rules.skip_hidden, "--skip-hidden"),
        (!rules.banned_words.is_empty(), &format!("--ban {}", rules.banned_words.join(","))),
    ];
    let flags = Vec::from_iter(flags.iter().filter(|flag| flag.0).map(|flag| flag.1)).join(" ");
    let served = format!("--dictionary {} --server {}", callers.id, callers.servers[0].address);
    ["--words words --threads 5", &served].map(|place| format!("{line} {flags} {place}"))
}

/// The rows are read back by the `parquet` crate alone. The bytes must be the same in this process,
/// on a server, and with results cut at the usual sizes.
fn assert_parquet(callers: &Callers, line: &str, rules: &Rules, json_lines: &[String]) {
    let [local, served] = command_lines(callers, &format!("{line} --format parquet"), rules);
    let file = callers.desk.command(&local).output().unwrap().stdout;
    let mut uncut = callers.desk.command(&local);
    uncut.env_remove(test_support::PIECE_SIZE);
    for mut other in [callers.desk.command(&served), uncut] {
        assert!(other.output().unwrap().stdout == file, "the bytes from {other:?}");
    }
    let reader = SerializedFileReader::new(bytes::Bytes::from(file)).unwrap();
    let rows = reader.get_row_iter(None).unwrap();
    assert_same(rows.map(|row| object(&row.unwrap()).to_string()), json_lines, &local);
}

fn object(row: &Row) -> Value {
    fn value(field: &Field) -> Value {
        match field {
            Field::Null => Value::Null,
            &Field::Bool(flag) => flag.into(),
            &Field::Long(number) => number.into(),
            &Field::ULong(number) => number.into(),
            Field::Str(text) => text[..].into(),
            Field::ListInternal(list) => list.elements().iter().map(value).collect(),
            other => panic!("no column has a value like {other}"),
        }
    }
    row.get_column_iter().map(|(name, field)| (name, value(field))).collect()
}

pub fn assert_command(callers: &Callers, line: &str, rules: &Rules, rows: &[Value]) {
    let mut kept = rows.to_vec();
    for row in &mut kept {
        row["note"] = format!("note{}", row["index"]).into();
    }
    let variants = [(line.into(), rows), (line.replace(BARE, NOTED) + " --keep-columns", &kept)];
    for (line, rows) in &variants[..if line.starts_with("generate") { 1 } else { 2 }] {
        let json_lines = Vec::from_iter(rows.iter().map(Value::to_string));
        assert_parquet(callers, line, rules, &json_lines);
        for (format, lines) in [("jsonl", json_lines), ("csv", csv_lines(rows))] {
            for (line, out) in outputs(callers, &format!("{line} --format {format}"), rules) {
                assert_same(out.lines().map(String::from), &lines, &line);
            }
        }
    }
    let patterns = Vec::from_iter(rows.iter().flat_map(text_patterns));
    for (line, out) in outputs(callers, line, rules) {
        assert_eq!(out.lines().count(), patterns.len(), "the lines from {line}");
        for (text, pattern) in out.lines().zip(&patterns) {
            let fits = match pattern.split_once('*') {
                Some((start, end)) => text.starts_with(start) && text.ends_with(end),
                None => text == pattern,
            };
            assert!(fits, "{text:?} is not {pattern:?}, from {line}");
        }
    }
}

pub fn assert_graph(
    callers: &Callers,
    line: &str,
    rules: &Rules,
    moves: &BTreeSet<(&String, &String)>,
) {
    let mut edges = Vec::from_iter(moves.iter().map(|(a, b)| format!("  \"{a}\" -> \"{b}\";")));
    edges.sort();
    for (line, out) in outputs(callers, &format!("{line} --format dot"), rules) {
        let mut drawn = Vec::from_iter(out.lines().filter(|text| text.contains("->")));
        drawn.sort();
        assert_same(drawn.into_iter().map(String::from), &edges, &line);
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator = if value[0].is_array() { " | " } else { " " };
            Vec::from_iter(items.iter().map(cell)).join(separator)
        }
        other => other.to_string(),
    }
}

fn cells(row: &Value, column: &str) -> Vec<String> {
    row[column].as_array().into_iter().flatten().map(cell).collect()
}

/// Each of a row's `ladders` has a line of its own.
fn csv_lines(rows: &[Value]) -> Vec<String> {
    let columns = Vec::from_iter(rows[0].as_object().unwrap().keys().map(String::as_str));
    let header = columns.join(",").replace("count,truncated,ladders", "count,truncated,ladder");
    let mut lines = vec![header];
    for row in rows {
        let mut ladders = cells(row, "ladders");
        ladders.resize(ladders.len().max(1), String::new());
        for ladder in ladders {
            let text = |&name: &&str| match name {
                "ladders" => ladder.clone(),
                _ => cell(&row[name]),
            };
            lines.push(Vec::from_iter(columns.iter().map(text)).join(","));
        }
    }
    lines
}

/// A row's lines of text, with a star for wording that the command's own tests hold.
fn text_patterns(row: &Value) -> Vec<String> {
    let [begin, end, steps] = ["begin", "end", "steps"].map(|name| cell(&row[name]));
    let summary = match row["outcome"].as_str() {
        Some(outcome) if outcome != "found" => "no ladder".into(),
        _ if steps.is_empty() => String::new(),
        _ => format!("{steps} step"),
    };
    let last = ["answer", "ladder", "words"].into_iter().find_map(|name| row.get(name));
    let words = last.map(cell).unwrap_or_default();
    let ending = if words.is_empty() { words } else { format!(": {words}") };
    let mut lines = vec![format!("{begin} -> {end}  {summary}*{ending}")];
    lines.extend(cells(row, "ladders").iter().map(|ladder| format!("  {ladder}")));
    let levels = cells(row, "levels").into_iter().enumerate();
    lines.extend(levels.map(|(steps, words)| format!("  {steps}: {words}")));
    lines.extend((row["truncated"] == true).then(|| "  (and more, past --max-ladders)".into()));
    lines
}
