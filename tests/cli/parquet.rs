//! Parquet as each command's output and input. `python/tests/test_parquet.py` has other programs
//! read and write it.

use std::fs::{self, File};
use std::io::Write;

use flate2::write::GzEncoder;
use test_support::desk::{Desk, Run};

const PUZZLES: &str = "generate --count 12 --word-length 3 --clues";
const WEEK: &str = "schedule --start 2027-01-04 --days 7 --word-length 3 --clues";

fn save(desk: &Desk, line: &str, name: &str) -> Run {
    Run::of(desk.command(line).stdout(File::create(desk.path(name)).unwrap()))
}

#[test]
fn every_reader_takes_parquet_as_it_takes_json_lines() {
    let desk = Desk::served();
    let outputs = ["jsonl", "parquet"].map(|format| {
        for (line, name) in
            [(PUZZLES, "puzzles"), (WEEK, "week"), ("dictionary look-up cat cot dog", "words")]
        {
            save(&desk, &format!("{line} --format {format} --bom"), name).expect(0, "");
        }
        [
            "solve --queries puzzles --keep-columns --format jsonl",
            "rate --queries puzzles --keep-columns --format csv",
            "check --attempts puzzles",
            "book puzzles",
            &format!("{PUZZLES} --exclude puzzles"),
            &format!("{PUZZLES} --exclude-endpoints puzzles"),
            &format!("{PUZZLES} --begin-file words"),
            &format!("{WEEK} --seed 9 --keep week --format csv"),
            "dictionary export --words words --clues-from words",
        ]
        .map(|line| desk.ok(line))
    });
    assert_eq!(outputs[0], outputs[1]);
    assert_ne!(outputs[1][4], desk.ok(PUZZLES));
}

#[test]
fn parquet_is_known_by_its_content_wherever_it_comes_from() {
    let desk = Desk::new();
    save(&desk, "solve cold warm --words small.txt --format parquet", "a.xlsx").expect(0, "");
    let file = fs::read(desk.path("a.xlsx")).unwrap();
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(&file).unwrap();
    desk.write("a.csv", &file).write("a.parquet.gz", packed.finish().unwrap());
    desk.write("text.parquet", "cold,warm\n");
    for name in ["a.xlsx", "a.csv", "a.parquet.gz", "text.parquet", "-"] {
        let mut command = desk.command(&format!("solve --words small.txt --queries {name}"));
        let run = Run::of(command.stdin(File::open(desk.path("a.csv")).unwrap()));
        assert_eq!(run.expect(0, "").out, "cold -> warm  4 steps, length 5\n", "{name}");
    }
}

#[test]
fn a_failed_run_leaves_no_file_that_opens_and_an_empty_result_does() {
    let desk = Desk::new();
    let solve = "solve --words small.txt --queries";
    desk.write("none.csv", "begin,end\n").write("some.csv", "cold,warm\ncold\n");
    desk.write("broken.json", format!("[{} oops", "[\"cold\", \"warm\"],\n".repeat(10_000)));
    for (queries, status, status_of_reader, message) in [
        ("none.csv", 0, 0, "it has no rows"),
        ("some.csv", 3, 0, ""),
        ("broken.json", 2, 2, "its writer did not finish"),
        ("missing.csv", 2, 2, "its writer did not finish"),
    ] {
        save(&desk, &format!("{solve} {queries} --format parquet"), "a.parquet").expect(status, "");
        desk.run(&format!("{solve} a.parquet")).expect(status_of_reader, message);
    }
}

#[test]
fn copied_columns_keep_every_value_or_fail_the_run() {
    let (desk, solve) = (Desk::new(), "solve --words small.txt --keep-columns --queries");
    desk.write("made.csv", desk.ok("generate --count 3 --words small.txt --format csv"));
    save(&desk, &format!("{solve} made.csv --format parquet"), "a.parquet").expect(0, "");
    let positions = |file: &str| {
        let rows = desk.json(&format!("{solve} {file}"));
        Vec::from_iter(rows.iter().map(|row| row["position"].as_str().unwrap().to_owned()))
    };
    assert_eq!(positions("a.parquet"), positions("made.csv"));

    let row = |more: &str| format!("{{\"begin\": \"cold\", \"end\": \"warm\", {more}}}\n");
    for (late, cause) in [
        ("\"score\": 0.5", "gave the column \"score\" the type Int64"),
        ("\"note\": 1", "the first rows lack the column \"note\""),
    ] {
        desk.write("rows", row("\"score\": 0").repeat(9000) + &row(late));
        save(&desk, &format!("{solve} rows --format parquet"), "a.parquet").expect(2, cause);
        desk.run("solve --queries a.parquet").expect(2, "its writer did not finish");
    }
}

#[test]
fn parquet_is_refused_before_any_work_where_its_file_would_hold_more() {
    let (desk, line) = (Desk::new(), "dictionary register a missing.txt --format parquet");
    let open = |name| File::options().create(true).append(true).open(desk.path(name)).unwrap();
    Run::of(desk.command(line).stdout(open("small.txt"))).expect(2, "cannot be appended");
    Run::of(desk.command(line).stdout(open("both")).stderr(open("both"))).expect(2, "");
    assert!(fs::read_to_string(desk.path("both")).unwrap().contains("cannot share its file"));
}
