//! Levels, ranges and cheapest ladders, in every format.

use serde_json::json;
use test_support::desk::{Desk, cube};

/// From `aa` to `zz`, par is 2, by way of the rare `az` or `za`. The way by `ab`, `bb` and `bz`
/// is longer, and common.
const WORDS: &str = "word,rarity\naa,1\naz,50\nza,60\nzz,1\nab,1\nbb,1\nbz,1\nqq,1\n";

/// The output in text, in CSV from `steps` on, the last JSON field, and the moves that are drawn.
#[track_caller]
fn assert_writes(flags: &str, text: &str, csv: &[&str], json: serde_json::Value, moves: &str) {
    let desk = Desk::new();
    desk.write("words.csv", WORDS).write("q", "aa zz\naa qq\n");
    let line = format!("solve --words words.csv --queries q --output {flags}");
    assert_eq!(desk.ok(&line), format!("aa -> zz  2 steps{text}\naa -> qq  no ladder\n"));

    let written = desk.ok(&format!("{line} --format csv"));
    let tails: Vec<_> = written.lines().map(|row| row.splitn(6, ',').last().unwrap()).collect();
    assert_eq!(tails, csv);

    let rows = desk.json(&line);
    assert_eq!(rows[0].as_object().unwrap().values().next_back(), Some(&json));
    assert_eq!((rows.len(), &rows[1]["outcome"]), (2, &json!("no_ladder")));

    let graph = desk.ok(&format!("{line} --format dot")).replace(['"', ';', ' '], "");
    let mut drawn: Vec<_> = graph.lines().filter(|line| line.contains("->")).collect();
    drawn.sort_unstable();
    assert_eq!(drawn.join(" "), moves);
}

#[test]
fn levels() {
    assert_writes(
        "levels",
        ", 2 ladders\n  0: aa\n  1: az za\n  2: zz",
        &["steps,ladder_count,levels", "2,2,aa | az za | zz", ",0,"],
        json!([["aa"], ["az", "za"], ["zz"]]),
        "aa->az aa->za az->zz za->zz",
    );
}

#[test]
fn common_ladders() {
    let header = "steps,ladder_count,truncated,ladder";
    assert_writes(
        "common --common-rarity 10",
        " at par, 1 common ladder of 4 steps\n  aa ab bb bz zz",
        &[header, "2,1,false,aa ab bb bz zz", ",0,false,"],
        json!([["aa", "ab", "bb", "bz", "zz"]]),
        "aa->ab ab->bb bb->bz bz->zz",
    );
    let (text, csv) = (" at par, and no common ladder", [header, "2,0,false,", ",0,false,"]);
    assert_writes("common --common-rarity 0", text, &csv, json!([]), "");
}

#[test]
fn one_pair_gets_a_common_ladder_beside_a_rare_one() {
    for desk in [Desk::new(), Desk::served()] {
        desk.write("words.csv", WORDS).write("rude.txt", "az\nza\n");
        let solve = |flags: &str| desk.ok(&format!("solve aa zz --words words.csv {flags}"));
        let at_par = "aa -> zz  2 steps: aa az zz\n";
        let both = format!("{at_par}aa -> zz  4 steps in common words: aa ab bb bz zz\n");
        assert_eq!([solve("--common-rarity 49"), solve("--hidden rude.txt")], [&*both; 2]);
        assert_eq!([solve("--common-rarity 50"), solve("--common-rarity 0")], [at_par; 2]);
        desk.run("solve aa zz --output all --common-rarity 1").expect(2, "--output common");
    }
}

#[test]
fn a_range() {
    assert_writes(
        "range --steps 3",
        " at par\n  aa ab az zz\n  aa az bz zz",
        &["steps,truncated,ladders", "2,false,aa ab az zz", "2,false,aa az bz zz", ",false,"],
        json!([["aa", "ab", "az", "zz"], ["aa", "az", "bz", "zz"]]),
        "aa->ab aa->az ab->az az->bz az->zz bz->zz",
    );
}

#[test]
fn a_range_that_is_cut_short_or_empty() {
    assert_writes(
        "range --steps 2 --max-ladders 1",
        " at par\n  aa az zz\n  (and more, past --max-ladders)",
        &["steps,truncated,ladders", "2,true,aa az zz", ",false,"],
        json!([["aa", "az", "zz"]]),
        "aa->az az->zz",
    );
    let csv = ["steps,truncated,ladders", "2,false,", ",false,"];
    assert_writes("range --steps 1", " at par, and no ladder in range", &csv, json!([]), "");
}

#[test]
fn the_least_rarity() {
    assert_writes(
        "least-rarity",
        " at par, least cost 4 in 4 steps: aa ab bb bz zz",
        &["steps,ladder,cost", "2,aa ab bb bz zz,4", ",,"],
        json!(4),
        "aa->ab ab->bb bb->bz bz->zz",
    );
    assert_writes(
        "least-rarity --step-cost 100",
        " at par, least cost 251 in 2 steps: aa az zz",
        &["steps,ladder,cost", "2,aa az zz,251", ",,"],
        json!(251),
        "aa->az az->zz",
    );
}

#[test]
fn the_least_letter_distance() {
    assert_writes(
        "least-letter-distance",
        " at par, least cost 50 in 2 steps: aa az zz",
        &["steps,ladder,cost", "2,aa az zz,50", ",,"],
        json!(50),
        "aa->az az->zz",
    );
}

#[test]
fn levels_of_many_messages_are_one_record() {
    let desk = Desk::new();
    let line =
        format!("solve {} {} --words cube.txt --output levels", "a".repeat(14), "b".repeat(14));
    let rows = desk.write("cube.txt", cube(14)).json(&line);
    let levels = rows[0]["levels"].as_array().unwrap();
    let words: usize = levels.iter().map(|level| level.as_array().unwrap().len()).sum();
    assert_eq!((rows.len(), levels.len(), words), (1, 15, 16_384));
    assert_eq!(rows[0]["ladder_count"], 87_178_291_200_u64);
}
