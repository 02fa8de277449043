//! Attempts, answers and schedules as people keep them.

use std::fs;
use std::path::Path;

use serde_json::Value;
use test_support::desk::{Desk, Run};

#[test]
fn each_fixture_gives_its_values_or_its_refusal() {
    run_fixtures("puzzle-files", "--dictionary english:games");
    run_fixtures("editor-files", "");
}

fn run_fixtures(folder: &str, flags: &str) {
    let desk = Desk::served();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(folder);
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for case in cases {
        let command = case["command"].as_str().unwrap();
        let line = format!("{command} {flags} --format jsonl");
        let run = Run::of(desk.command(&line).current_dir(&folder));
        let status = case["status"].as_i64().unwrap_or(0) as i32;
        let out = run.expect(status, case["says"].as_str().unwrap_or("")).out;
        let rows: Vec<Value> = out.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(rows.is_empty(), status != 0, "{command}");
        assert!(case["count"].as_u64().is_none_or(|count| count == rows.len() as u64), "{command}");
        assert!(case["never"].as_str().is_none_or(|text| !out.contains(text)), "{command}");
        for (number, wanted) in case["rows"].as_object().into_iter().flatten() {
            let row = &rows[number.parse::<usize>().unwrap()];
            for (column, value) in wanted.as_object().unwrap() {
                assert_eq!(&row[column], value, "{command}: {column} of row {number}");
            }
        }
    }
}

fn run(desk: &Desk, command: &str, content: &str) -> Run {
    desk.write("rows", content).run(&format!("{command} rows --words small.txt"))
}

#[test]
fn an_end_taken_from_the_ladder_is_told_once_where_another_field_could_be_it() {
    let desk = Desk::served();
    for (content, times) in [
        ("top,bottom,words\ncold,warm,cold cord\ncold,warm,cold cord", 1),
        ("begin,end,words\ncold,,cold cord\ncold,,cold cord", 1),
        (r#"{"end":null,"words":["cold","cord"]}"#, 1),
        (r#"{"words":["cold","cord"]}"#, 0),
        ("cold cord", 0),
    ] {
        let run = run(&desk, "check --attempts", content).expect(0, "");
        assert!(run.out.starts_with("cold -> cord  solved"), "{content}");
        assert_eq!(run.err.matches("--end-column").count(), times, "{content}");
    }
}

#[test]
fn a_named_column_must_be_in_some_row_of_json() {
    let desk = Desk::served();
    let row = r#"{"from":"cold","to":"warm","words":["cold","cord"]}"#;
    for content in [format!("{row}\n{row}"), format!("[{row}]"), format!("{{\"all\":[\n{row}]}}")] {
        for flag in ["--begin-column", "--end-column", "--words-column"] {
            let run = run(&desk, &format!("check --end warm {flag} a.b --attempts"), &content);
            assert_eq!(run.expect(2, &format!("{flag} names \"a.b\"")).out, "", "{content}");
        }
    }
    run(&desk, "solve --end-column to --queries", r#"["cold","warm"]"#).expect(2, "no such column");
    let later = format!("{{\"from\":\"cold\",\"to\":\"warm\"}}\n{row}");
    let out = run(&desk, "check --words-column words --attempts", &later).expect(0, "no move").out;
    assert_eq!(out.lines().count(), 2);
}

#[test]
fn one_word_is_an_attempt_only_with_an_end() {
    let desk = Desk::served();
    let out = run(&desk, "check --end warm --attempts", "cold\n").expect(0, "").out;
    assert!(out.starts_with("cold -> warm  unfinished after 0 steps"), "{out}");
    run(&desk, "check --attempts", "words\ncold\ncord\n").expect(3, "line 2: it has one word");
}

#[test]
fn a_row_with_only_a_ladder_gives_its_ends_wherever_pairs_are_read() {
    let desk = Desk::served();
    for content in [
        "cold cord card\n",
        "1,COLD,CORD,CARD\n",
        "cold -> cord -> card\n",
        r#"["cold","cord","card"]"#,
        "id,solution\n7,cold cord card\n",
        "Spring\n\nladder\n\"cold, cord, card\"\n",
        "word1,word2,word3,word4\ncold,cord,card,\n",
        r#"{"path":[["c","o","l","d"],["c","o","r","d"],["c","a","r","d"]]}"#,
        r#"{"faq":[{"answer":"one letter at a time"}],"all":[{"answer":"cold cord card"}]}"#,
        r#"{"ladder":["word","ward"],"puzzle":{"from":"cold","to":"card"}}"#,
    ] {
        let out = run(&desk, "solve --queries", content).expect(0, "").out;
        assert_eq!(out, "cold -> card  2 steps, length 3\n", "{content}");
    }
    for content in ["id,solution\n7,cold cord card\n", r#"[{"solution":["cold","cord","card"]}]"#] {
        let others = "generate --count 99 --steps 2.. --format csv";
        let pairs = run(&desk, &format!("{others} --exclude"), content).out;
        assert!(pairs.contains(",cold,") && !pairs.contains("cold,card"), "{pairs}");
        let ends = run(&desk, &format!("{others} --exclude-endpoints"), content).out;
        assert!(ends.contains(",cord,") && !ends.contains(",cold,"), "{ends}");
    }
}

#[test]
fn other_words_are_not_taken_for_a_ladder() {
    let desk = Desk::served();
    run(&desk, "solve --queries", "cold,cord,easy\n").expect(3, "3 fields");
    run(&desk, "solve --queries", "id,ladder\n1,cold cord\n2,to do\n3,not yet").expect(3, "line 4");
    let out = run(&desk, "solve --queries", "path,wash\ncold,warm\n").expect(0, "").out;
    assert!(out.starts_with("path -> wash") && out.lines().count() == 2, "{out}");
}

#[test]
fn a_chat_is_read_by_its_last_message() {
    let desk = Desk::served();
    for reply in [
        r#"[{"role":"user","content":"Go <answer>so, on</answer>"},{"content":"cold cord"}]"#,
        r#"[{"content":[{"type":"text","text":"cold"},{"type":"text","text":"cord"}]}]"#,
        r#"{"role":"assistant","content":"cold cord"}"#,
    ] {
        let row = format!(r#"{{"from":"cold","to":"cord","completion":{reply}}}"#);
        let out = run(&desk, "check --attempts", &row).expect(0, "").out;
        assert!(out.starts_with("cold -> cord  solved in 1 step"), "{reply}: {out}");
    }
}
