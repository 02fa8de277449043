//! What each command and flag does, with no server.

use std::collections::HashSet;

use serde_json::Value;
use test_support::desk::{Desk, cube};

fn text<'a>(row: &'a Value, column: &str) -> &'a str {
    row[column].as_str().unwrap()
}

#[test]
fn one_pair_gets_a_ladder_from_english() {
    let out = Desk::new().ok("solve Cold WARM");
    assert!(out.starts_with("cold -> warm  4 steps: cold ") && out.ends_with(" warm\n"), "{out}");
}

#[test]
fn each_rule_reaches_the_service() {
    let desk = Desk::served();
    desk.write("cord.txt", "cord\n").write("none.txt", "");
    desk.write("more.txt", "war\ndraw\n").write("row.txt", "card, word");
    for (line, outcome) in [
        ("bold warm", "found"),
        ("bold warm --endpoints both-listed", "begin_unlisted"),
        ("cold farm", "end_unlisted"),
        ("cold farm --endpoints any", "found"),
        ("cold war", "length_mismatch"),
        ("cold war --insert-delete", "found"),
        ("cold draw", "no_ladder"),
        ("cold draw --anagram", "found"),
        ("cold draw --anagram --max-rarity 0", "end_unlisted"),
        ("cold warm --ban card,word", "no_ladder"),
        ("cold warm --ban-file cord.txt", "no_ladder"),
        ("cold warm --ban-file row.txt", "no_ladder"),
        ("cold warm --ban-file none.txt", "found"),
        ("cold warm --hidden cord.txt", "found"),
        ("cold warm --hidden cord.txt --skip-hidden", "no_ladder"),
    ] {
        let answers = desk.json(&format!("solve {line} --words small.txt --words more.txt"));
        assert_eq!(answers[0]["outcome"], outcome, "{line}");
    }
}

#[test]
fn check_takes_its_ends_and_its_rule_from_flags() {
    let desk = Desk::served();
    let review = |line: &str| desk.ok(&format!("check {line} --words small.txt"));
    assert_eq!(review("card ward"), "card -> ward  solved in 1 step, par 1: card ward\n");
    assert!(
        review("--begin cold --end warm").ends_with("4 steps left, try cord (4 steps that way)\n")
    );
    assert!(review("cord card --begin cold").contains("cord is not the begin word"));
    assert!(review("cord word cord card --forbid-repeats").contains("cord is played twice"));
}

#[test]
fn english_puzzles_use_everyday_words_by_name_or_by_id() {
    let desk = Desk::served();
    let unnamed = "generate --count 30 --word-length 3 --steps 3..4";
    let request = &format!("{unnamed} --dictionary english");
    let rarest = |puzzles: &[Value]| puzzles.iter().map(|p| p["rarity"].as_u64().unwrap()).max();
    let everyday = desk.json(request);
    assert!(everyday.len() == 30 && rarest(&everyday) <= Some(35));
    assert!(rarest(&desk.json(&format!("{request} --common-rarity any"))) > Some(35));
    let id = rungs::Dictionary::english().id();
    assert_eq!(desk.json(&format!("{unnamed} --dictionary {id}")), everyday);
}

#[test]
fn each_bound_narrows_the_puzzles() {
    let desk = Desk::served();
    desk.write(
        "list.txt",
        "cold 9\ncord 9\ncard 9\nward 9\nwarm 9\nword 1\nbold 9\nbald 9\nbard 9",
    );
    let request = "generate --words list.txt --count 99 --common-rarity 1 --format jsonl";
    let puzzles = |flags: &str| -> Vec<Value> {
        let out = desk.run(&format!("{request} {flags}")).expect(4, "no more qualify").out;
        out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let all = puzzles("");
    for (flags, column, value) in [
        ("--steps 2", "steps", 2),
        ("--unique", "ladder_count", 1),
        ("--ladder-count 2", "ladder_count", 2),
        ("--common-ladder-count 1", "common_ladder_count", 1),
        ("--detours 1", "detours", 1),
        ("--rarity 9", "rarity", 9),
    ] {
        let expected = all.iter().filter(|puzzle| puzzle[column] == value).count();
        assert!(expected < all.len(), "{flags} would prove nothing");
        assert_eq!(puzzles(flags).len(), expected, "{flags}");
    }
    assert_eq!(puzzles("--skip 5"), all[5..]);
    assert_ne!(puzzles("--seed 1"), all);
    let distinct = puzzles("--distinct-endpoints");
    let ends: HashSet<_> =
        distinct.iter().flat_map(|p| [text(p, "begin"), text(p, "end")]).collect();
    assert_eq!(ends.len(), 2 * distinct.len());
}

#[test]
fn earlier_output_in_any_format_can_be_excluded_or_checked() {
    let desk = Desk::served();
    desk.write("odd.txt", cube(4).replace('a', "=").replace('b', "é"));
    let game = "--words odd.txt --keep-symbols";
    let all = desk.json(&format!("generate {game} --count 9"));
    let used: HashSet<_> =
        all[..3].iter().flat_map(|p| [text(p, "begin"), text(p, "end")]).collect();
    for format in ["text", "csv", "jsonl"] {
        desk.write("old", desk.ok(&format!("generate {game} --count 3 --format {format}")));
        let rest = desk.json(&format!("generate {game} --count 6 --exclude old"));
        assert!(rest.iter().zip(&all[3..]).all(|(a, b)| a["ladder"] == b["ladder"]), "{format}");
        let fresh = desk.json(&format!("generate {game} --count 40 --exclude-endpoints old"));
        assert!(
            !fresh.iter().any(|p| used.contains(text(p, "begin")) || used.contains(text(p, "end")))
        );
        let reviews = desk.json(&format!("check {game} --attempts old"));
        assert_eq!(reviews.iter().filter(|review| review["verdict"] == "solved").count(), 3);
    }
}

#[test]
fn pools_and_excluded_ends_come_from_word_lists() {
    let desk = Desk::new();
    desk.write("begins.csv", "Word\ncold\ncord\n")
        .write("used.txt", "CORD\n")
        .write("none.txt", "");
    let request = "generate --words small.txt --count 2 --end warm --begin-file";
    let run = desk.run(&format!("{request} begins.csv --exclude-endpoints used.txt"));
    assert_eq!(
        run.expect(4, "made 1 of 2").out,
        "cold -> warm  4 steps: cold cord card ward warm\n"
    );
    desk.run(&format!("{request} none.txt")).expect(2, "--begin-file");
}

#[test]
fn exclusions_that_cannot_all_be_honoured_stop_the_command() {
    let desk = Desk::new();
    let huge = format!("{0} {0}\n", "a".repeat(64)).repeat(33_000);
    desk.write("bad", "cold warm\ncord\n").write("huge", huge);
    let request = "generate --words small.txt --count 1";
    assert_eq!(desk.run(&format!("{request} --exclude bad")).expect(2, "bad: line 2").out, "");
    // Only a request to a server has a limit.
    desk.run(&format!("{request} --exclude huge")).expect(0, "");
    let served = Desk::served();
    served.write("huge", std::fs::read(desk.path("huge")).unwrap());
    served.run(&format!("{request} --exclude huge")).expect(2, "a request has room for");
}

#[test]
fn a_store_keeps_dictionaries_between_runs() {
    let desk = Desk::new();
    desk.write("other.txt", "hot\nhat\n");
    let id = desk.json("dictionary register game small.txt --store kept")[0]["id"].clone();
    assert!(desk.ok("solve cold warm --dictionary game --store kept").contains("card ward"));
    desk.write("export.txt", desk.ok("dictionary export game --store kept"));
    assert_eq!(desk.json("dictionary register copy export.txt --store kept")[0]["id"], id);

    desk.run("dictionary register game other.txt --store kept").expect(2, "--replace");
    desk.ok("dictionary register game other.txt --store kept --replace");
    assert_eq!(desk.json("dictionary show game --store kept")[0]["word_count"], 2);
    desk.ok("dictionary delete game --store kept");
    let listed = desk.json("dictionary list --store kept");
    let names: Vec<_> = listed.iter().map(|row| row["name"].as_str()).collect();
    let named = ["copy", "english", "english:games", "french:games", "spanish:games"];
    assert_eq!((&names[..5], names[5]), (&named.map(Some)[..], None));
    desk.run("solve hot hat --dictionary game --store kept").expect(2, "game");
}

#[test]
fn a_wrong_command_line_names_its_fault() {
    let desk = Desk::new();
    for (line, phrase) in [
        ("solve cold", "<END>"),
        ("solve cold warm --format dot --output count", "--format dot"),
        ("solve cold warm --hidden small.txt", "--words"),
        ("solve cold warm --encoding klingon", "latin1"),
        ("generate --count 0", "--count"),
        ("generate --count 1 --steps 6..4", "min is above"),
        ("generate --count 1 --words small.txt --begin nope", "begin_words"),
        ("check --end warm", "--begin"),
        ("distances nope --words small.txt", "end"),
        ("solve a b --server 127.0.0.1:0 --store kept", "--store"),
    ] {
        assert_eq!(desk.run(line).expect(2, phrase).out, "", "{line}");
    }
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let desk = Desk::new();
    for command in ["", "solve", "generate", "check", "distances", "dictionary register"] {
        assert!(desk.ok(&format!("{command} --help")).contains("Examples:\n  rungs "), "{command}");
    }
    assert!(desk.ok("completions bash").contains("--distinct-endpoints"));
}
