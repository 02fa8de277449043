//! Sheets of changes, clues, single cases and words as arrays, as editors keep them.

use serde_json::json;
use test_support::desk::{Desk, Run};

const BASE: &str = "# rungs dictionary format=2 words=4 common_rarity=2\n\
    card\t9\t0\t\t\ncold\t1\t0\t\t\ncord\t2\t1\t\t\nwarm\t1\t0\t\t\n";

fn run(desk: &Desk, command: &str, content: &str) -> Run {
    desk.write("rows", content).run(&format!("{command} rows --words small.txt"))
}

fn edit(desk: &Desk, flag: &str, content: &str) -> Run {
    desk.write("base.txt", BASE).ok("dictionary register base base.txt --store kept");
    desk.write("sheet", content)
        .run(&format!("dictionary export --base base --store kept {flag} sheet"))
}

/// An export's words, each with its rarity and its hidden mark.
fn entries(export: &str) -> String {
    Vec::from_iter(export.lines().skip(1).map(|line| line.trim().replace('\t', " "))).join(", ")
}

#[test]
fn an_object_with_its_own_ends_is_one_row_on_any_number_of_lines() {
    let desk = Desk::new();
    let other = json!({"from": "word", "to": "ward"});
    for object in [
        json!({"a": [["word", "ward"]], "begin": "cold", "end": "card"}),
        json!({"begin": "cold", "end": "card", "examples": [other]}),
        json!({"cases": [["word", "ward"]], "input": {"from": "cold", "to": "card"}}),
        json!({"ladder": [{"word": "cold"}, {"word": "cord"}, {"word": "card"}]}),
        // These only hold a row.
        json!({"start": "2027-01-01", "end": "2027-01-31", "days": [["cold", "card"]]}),
        json!({"from": 1, "to": 1, "page": [{"begin": "cold", "end": "card"}]}),
        json!({"example": other, "puzzles": [{"begin": "cold", "end": "card"}]}),
    ] {
        for content in [format!("{object}\n{object}"), format!("{object:#}\n{object:#}")] {
            let out = run(&desk, "solve --queries", &content).expect(0, "").out;
            assert_eq!(out, "cold -> card  2 steps, length 3\n".repeat(2), "{content}");
        }
    }
    let long = json!({"begin": "cold", "end": "card", "examples": vec![["word", "ward"]; 40_000]});
    assert_eq!(run(&desk, "solve --queries", &format!("{long:#}")).expect(3, "1 MiB").out, "");
    let gap = r#"{"begin": null, "end": "card", "examples": [["word", "ward"]]}"#;
    assert_eq!(run(&desk, "solve --queries", gap).expect(3, "no begin word").out, "");
    // Where the object or its array could be meant, the choice is told.
    for (own, key) in [
        (r#""end": "card""#, "end"),
        (r#""begin": "1033", "end": "8179""#, "end"),
        (r#""input": {"begin": "cold", "end": "card"}"#, "input.end"),
    ] {
        let object = format!(r#"{{{own}, "examples": [{other}]}}"#);
        run(&desk, "solve --queries", &object).expect(0, &format!("and not its \"{key}\""));
    }
    let cut = "{\n\"all\": [[\"cold\", \"card\"],\n[\"wo";
    assert!(run(&desk, "solve --queries", cut).expect(2, "JSON").out.starts_with("cold -> card"));
}

#[test]
fn a_ladder_of_objects_brings_its_clues_to_a_book() {
    let desk = Desk::new();
    let rows = r#"[{"titre": "Post", "ladder": [{"word": "cold", "clue": "Icy"},
        {"word": "cord", "clue": "Thin\nrope"}, {"word": "card", "clue": "Ace"}]}]"#;
    let out = run(&desk, "check --attempts", rows).expect(0, "").out;
    assert!(out.starts_with("cold -> card  solved"), "{out}");
    let book = run(&desk, "book", rows).expect(0, "").out;
    assert!(book.contains("Thin rope") && book.contains("Post"));
}

#[test]
fn arrays_of_letters_are_words_and_a_long_letter_is_refused() {
    let desk = Desk::new();
    let export = |list: &str| desk.write("list", list).run("dictionary export --words list");
    for list in [
        r#"[["c","a","t"], ["o","x"]]"#,
        r#"{"words": [["c","a","t"], ["o","x"]]}"#,
        r#"[{"word": ["c","a","t"]}, {"word": "ox"}]"#,
    ] {
        assert_eq!(entries(&export(list).expect(0, "").out), "cat 0 0, ox 0 0", "{list}");
    }
    let cause = r#""ll" is not one character"#;
    export(r#"[["ll","a"], ["c","a","l"]]"#).expect(2, cause);
    for (command, rows) in [
        ("check --attempts", r#"{"words": [["c","a","ll","e"], ["c","a","l","e"]]}"#),
        ("check --attempts", r#"["c","a","ll","e"]"#),
        ("solve --queries", r#"{"from": ["c","a","ll","e"], "to": "cale"}"#),
        (
            "solve --queries",
            "{\n\"path\": [[\"c\",\"a\",\"ll\",\"e\"], [\"c\",\"a\",\"l\",\"e\"]]}",
        ),
    ] {
        assert_eq!(run(&desk, command, rows).expect(3, cause).out, "", "{rows}");
    }
    let letters = r#"[["c","o","l","d"], ["c","o","r","d"]]"#;
    assert_eq!(run(&desk, "check --attempts", letters).expect(3, "letters of one word").out, "");
    let out = run(&desk, "solve --end card --queries", letters).expect(0, "").out;
    assert!(out.starts_with("cold -> card  2 steps") && out.contains("cord -> card"), "{out}");
}

#[test]
fn a_clue_that_cannot_be_used_is_skipped_and_named() {
    let desk = Desk::new();
    let look_up = "dictionary look-up cold warm --clues-from";
    let long = "z".repeat(201);
    let clues = format!("word\tclue\ncold war\tRivalry\ncold\t\"Brr\" cause\nwarm\t{long}\n");
    let out = run(&desk, look_up, &clues)
        .expect(0, "skipped 1 entry other than single words (\"cold war\")")
        .expect(0, "skipped 1 entry whose clue passes 200 bytes or is not text (\"warm\")")
        .out;
    assert_eq!(out, "cold  rarity 0  \"Brr\" cause\nwarm  rarity 0\n");
    let out = run(&desk, look_up, r#"{"id": 1, "word": "cold", "clue": "Icy"}"#).expect(0, "").out;
    assert!(out.starts_with("cold  rarity 0  Icy\n"), "{out}");
    for clues in
        ["word,clue\ncold,\nwarm\n", r#"[{"word": "cold", "clue": null}, {"word": "warm"}]"#]
    {
        run(&desk, look_up, clues)
            .expect(0, "left 1 entry without a clue")
            .expect(0, "skipped 1 entry with nothing after the word (\"warm\")");
    }
}

#[test]
fn no_clue_is_taken_for_a_heading_nor_a_heading_for_a_clue() {
    let desk = Desk::new();
    desk.write("words", "cold\nhint\nword\nicy\n");
    for clues in [
        "word,clue\nhint,Answer\ncold,Icy\n",
        "word,clue\nhint,Answer\nclue,word\nIcy,cold\n",
        r#"[["word", "clue"], ["cold", "Icy"], ["hint", "Answer"]]"#,
        r#"{"word": {"0": "cold", "1": "hint"}, "clue": {"0": "Icy", "1": "Answer"}}"#,
        r#"[{"word": "cold", "clue": "Icy"}, {"word": null, "clue": null}, {"word": null, "clue": null},
            {"word": null, "clue": "Stray"}, {"word": "hint", "clue": "Answer"}]"#,
    ] {
        let line = "dictionary look-up cold hint word icy --words words --clues-from clues";
        let rows = desk.write("clues", clues).json(line);
        let found = Vec::from_iter(rows.iter().map(|row| row["clue"].as_str()));
        assert_eq!(found, [Some("Icy"), Some("Answer"), None, None], "{clues}");
    }
}

#[test]
fn a_nested_word_list_counts_wherever_the_ends_are() {
    let row = r#"{"begin": "hit", "end": "dot", "meta": {"word_list": ["dot"]}}"#;
    assert!(Desk::new().write("rows", row).ok("solve --queries rows").contains("no ladder"));
}

#[test]
fn headings_may_be_french_or_spanish() {
    let desk = Desk::new();
    for rows in ["Arrivée;Départ\ncard;cold\n", r#"{"destino": "card", "inicio": "cold"}"#] {
        let out = run(&desk, "solve --queries", rows).expect(0, "").out;
        assert_eq!(out, "cold -> card  2 steps, length 3\n", "{rows}");
    }
    let out = run(&desk, "check --attempts", "Mot 1,Mot 2\ncold,cord\n").expect(0, "").out;
    assert!(out.starts_with("cold -> cord  solved"), "{out}");
    for list in ["nature;mot;fréquence\nnom;chat;9\nnom;rat;2\n", "rango,palabra\n1,chat\n2,rat\n"]
    {
        let export = desk.write("list", list).ok("dictionary export --words list");
        assert_eq!(entries(&export), "chat 1 0, rat 2 0", "{list}");
    }
    let keep = "schedule --start 2027-01-04 --days 1 --format csv --keep";
    let out = run(&desk, keep, "fecha,inicio,fin\n2027-01-04,cold,card\n").expect(0, "").out;
    assert!(out.contains("2027-01-04,cold,card"), "{out}");
}

#[test]
fn each_row_of_a_sheet_does_its_action() {
    let desk = Desk::new();
    for sheet in [
        "word,action\nward,add\nword,\ncold,HIDE\ncord,Unhide\ncard,remove\n",
        "Acción;Palabra;Nota\n;ward;\nadd;word;\nhide;cold;\nunhide;cord;\nremove;card;rara\n",
        "word,rarity,action\nward,9\nword\ncold,,hide\ncord,,unhide\ncard,9,remove\nwarm\n",
        r#"[{"word": "ward"}, {"word": "word", "action": null}, {"word": "cold", "action": "hide"},
            {"word": "cord", "action": "unhide"}, {"word": "card", "action": "remove"}]"#,
    ] {
        let export = edit(&desk, "--words", sheet).expect(0, "").out;
        assert_eq!(entries(&export), "cold 1 1, cord 2 0, ward 9 0, warm 1 0, word 9 0", "{sheet}");
    }
    let export = edit(&desk, "--words", r#"{"word": "cold", "action": "hide"}"#).expect(0, "").out;
    assert_eq!(entries(&export), "card 9 0, cold 1 1, cord 2 1, warm 1 0");
    let dirty = edit(&desk, "--words", "word,rarity\ncold,n/a\nward,2\n");
    let export = dirty.expect(0, "without a number (\"cold\")").out;
    assert_eq!(entries(&export), "card 9 0, cold 1 0, cord 2 1, ward 2 0, warm 1 0");
    assert_eq!(edit(&desk, "--hidden", "").expect(0, "it has no words").out, BASE);
    let misspelt = edit(&desk, "--words", "word,action\nclod,hide\n");
    assert_eq!(misspelt.expect(0, "misspelt: \"clod\"").out, BASE);
}

#[test]
fn an_action_is_never_overlooked() {
    let desk = Desk::new();
    let mixed = "word,action\nward,add\ncold,hide\n";
    for (flag, sheet, cause) in [
        ("--words", "word,action\nward,add\ncold,ban\n", "line 3: the action \"ban\""),
        ("--words", "word,rarity,status\nward,1,\ncold,1,hide\n", "column 3 holds actions"),
        ("--words", "ward,\nword,\nwork,\ncold,hide\n", "column 2 holds actions"),
        ("--words", r#"{"cold": "hide"}"#, "holds actions"),
        ("--words", r#"{"remove": ["cold"]}"#, "holds actions"),
        ("--words", "word,action\ncold,hide\nCold,unhide\n", "\"cold\" has rows with opposite"),
        ("--words", "word,action\ncold,remove\ncold,\n", "\"cold\" has rows with opposite"),
        ("--remove", mixed, "different actions"),
        ("--remove", "word,action\nwarm,\ncold,delete\n", "different actions"),
        ("--remove", r#"{"cold": "remove", "warm": "add"}"#, "different actions"),
        ("--remove", "word,tier,status\nwarm,,keep\ncard,,keep\ncold,,remove", "different actions"),
        ("--remove", "word,tier,status\nwarm,1,\ncard,1,\ncold,1,Delete\n", "different actions"),
        ("--remove", r#"{"cold": "drop", "warm": "keep"}"#, "different actions"),
        ("--hidden", "word,action\nwarm,keep\ncold,ban\n", "different actions"),
    ] {
        edit(&desk, flag, sheet).expect(2, cause);
    }
    desk.write("sheet", mixed).run("dictionary export --words sheet").expect(2, "--base");
    let alike = "word,action\nwarm,delete\n,\ncold,Delete\n";
    let export = edit(&desk, "--remove", alike).expect(0, "did not use their action").out;
    assert_eq!(entries(&export), "card 9 0, cord 2 1");
    desk.run("dictionary export --words sheet").expect(0, "every row adds its word");
}
