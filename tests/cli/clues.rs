//! Clues, related ends and the flags for variety.

use serde_json::json;
use test_support::desk::{Desk, cube};

const CLUED: &str = "--words small.txt --clues-from clues.tsv --related-from related.txt";

fn clued(desk: Desk) -> Desk {
    let clues = "word\tclue\ncold\t=1+1\ncord\tString | rope, say\nward\tA \\ B\n";
    desk.write("clues.tsv", clues).write("related.txt", "cold warm\nword card\n");
    desk
}

#[test]
fn clues_stay_text_in_every_format_and_command() {
    for desk in [Desk::new(), Desk::served()].map(clued) {
        let puzzles = "--related --steps 4";
        for command in [
            format!("generate --count 1 {puzzles}"),
            format!("schedule --start 2027-01-04 --days 1 {puzzles}"),
            "rate cold warm".into(),
        ] {
            assert_eq!(desk.json(&format!("{command} {CLUED}"))[0].get("clues"), None);
            let line = format!("{command} {CLUED} --clues");
            let clues = json!(["=1+1", "String | rope, say", "", r"A \ B", ""]);
            assert_eq!(desk.json(&line)[0]["clues"], clues, "{command}");
            let csv = desk.ok(&format!("{line} --format csv"));
            let cell = r#","'=1+1|String \| rope, say||A \\ B|""#;
            assert!(csv.contains(",clues") && csv.contains(cell), "{csv}");
            let text = desk.ok(&line);
            assert!(text.contains("\n#   cold  =1+1\n#   cord  String | rope, say\n"), "{text}");
            for written in [text, csv] {
                let rows = desk.write("q", written).json("rate --queries q --words small.txt");
                assert_eq!((rows.len(), &rows[0]["answer"][2]), (1, &json!("card")));
            }
        }
    }
}

#[test]
fn every_command_says_once_which_clues_are_lacking() {
    for desk in [Desk::new(), Desk::served()].map(clued) {
        desk.write("pairs", "cold warm\nwarm cold\n")
            .write("rest.csv", "word,clue\ncard,Ace\nword,Term\nwarm,Mild\n");
        let puzzles = "--begin cold,cord --end warm --steps 3..4";
        for command in [
            format!("generate --count 2 {puzzles}"),
            format!("schedule --start 2027-01-04 --days 2 --rest 0 {puzzles}"),
            "rate --queries pairs".into(),
            "book pairs".into(),
        ] {
            let said = |flags: &str| {
                let run = desk.run(&format!("{command} --words small.txt {flags}")).expect(0, "");
                Vec::from_iter(run.err.lines().filter(|line| line.contains("clue"))).join("\n")
            };
            let none = "rungs: this dictionary has no clues; give it some with --clues-from";
            assert_eq!(said("--clues"), none, "{command}");
            // A book prints the ends, so it does not miss their clues.
            let words = if command == "book pairs" { r#""card""# } else { r#""card", "warm""# };
            assert_eq!(
                said("--clues --clues-from clues.tsv"),
                format!(
                    "rungs: this dictionary has no clue for {words}; give it more with --clues-from"
                )
            );
            assert_eq!(said("--clues --clues-from clues.tsv --clues-from rest.csv"), "");
            assert_eq!(said(""), "", "{command}");
        }
    }
}

#[test]
fn a_long_list_of_words_without_clues_is_cut_short() {
    let run = Desk::new().run("generate --count 3 --word-length 7 --steps 2 --clues");
    let err = run.expect(0, "\", ...; give it more").err;
    assert_eq!((err.lines().count(), err.matches('"').count()), (1, 10), "{err}");
}

#[test]
fn a_replaced_date_keeps_its_note_and_the_clues_of_the_words_that_stay() {
    let desk = clued(Desk::new());
    let kept =
        "date,begin,end,ladder,clues,note\n2027-01-04,cold,ward,cold cord word ward,a|b|c|d,thaw\n";
    let line = format!(
        "schedule --start 2027-01-04 --days 1 {CLUED} --begin cold --related --keep kept.csv"
    );
    let run = desk.write("kept.csv", kept).run(&format!("{line} --format csv"));
    let out = run.expect(0, "gives way to cold -> warm, since its ends are not related").out;
    assert!(
        out.contains(",cold cord card ward warm,")
            && out.contains(",a|b||d|,")
            && out.ends_with(",thaw\n"),
        "{out}"
    );
}

#[test]
fn related_ends_need_a_dictionary_that_has_some() {
    for desk in [Desk::new(), Desk::served()] {
        desk.run("count --words small.txt --related").expect(2, "has no related pairs");
    }
}

#[test]
fn word_lengths_take_turns_until_one_has_no_fresh_run() {
    let desk = Desk::new();
    let line =
        "generate --words cubes.txt --count 99 --word-length 2..3 --steps 2 --balance word-length";
    let run = desk.write("cubes.txt", cube(2) + &cube(3)).run(&format!("{line} --distinct-runs"));
    let out = run.expect(4, "no more puzzles of 2 letters qualify").out;
    assert!(out.lines().map(|line| line.find(' ').unwrap()).eq([2, 3, 2, 3]), "{out}");
    let long = "count --words cubes.txt --word-length 3 --format csv";
    assert_ne!(desk.ok(long), desk.ok(&format!("{long} --distinct-runs")));
}
