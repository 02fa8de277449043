//! Output formats, whose columns are promised.

use std::io::Read;

use test_support::desk::{Desk, Run, cube};

fn solve(desk: &Desk, flags: &str) -> String {
    desk.write("q", "cold warm\ncold lone\n");
    desk.ok(&format!("solve --words small.txt --queries q {flags}"))
}

#[test]
fn the_other_commands_have_these_columns() {
    let desk = Desk::served();
    let csv = |line: &str| desk.ok(&format!("{line} --words small.txt --format csv"));
    assert_eq!(
        csv("generate --count 1 --begin cold --end warm"),
        "index,begin,end,steps,ladder_count,common_ladder_count,ladder,rarity,detours,difficulty,level,position\n\
         0,cold,warm,4,2,2,cold cord card ward warm,0,0,4,easy,0\n"
    );
    assert_eq!(
        csv("check cold cord warm"),
        "index,begin,end,words,verdict,fault_index,outcome,par_steps,steps_taken,steps_left,hint,\
         hint_steps,undo_steps\n0,cold,warm,cold cord warm,illegal_move,2,found,4,1,3,card,3,\n"
    );
    desk.write("rude.txt", "ward");
    let distances = csv("distances warm --max-steps 1 --hidden rude.txt");
    assert_eq!(distances, "steps,word,hidden\n0,warm,false\n1,ward,true\n");
    let shown = csv("dictionary show");
    let columns = "word_length,words,edges,components,isolated_words,largest_component,\
                   common_rarity,endpoint_rarity,language,fold,keep_letters,earlier_ids";
    assert!(shown.starts_with(&format!("id,name,word_count,{columns}\nsha256:")), "{shown}");
    assert!(shown.ends_with(",,7,4,7,6,2,1,6,,,,,,\n"), "{shown}");
}

#[test]
fn colour_marks_the_changed_letter() {
    let desk = Desk::new();
    let run = Run::of(desk.command("solve cold cord --words small.txt").env("CLICOLOR_FORCE", "1"));
    assert!(run.out.contains("cold co\x1b[") && run.out.ends_with("mr\x1b[0md\n"), "{:?}", run.out);
}

#[test]
fn a_graph_has_each_move_once() {
    let desk = Desk::served();
    let graph = solve(&desk, "--format dot");
    assert_eq!(graph.matches(" -> ").count(), 6);
    assert!(graph.contains("\"cord\" -> \"word\";") && graph.contains("\"lone\" ["));
    assert!(graph.starts_with("digraph") && graph.ends_with("}\n"));
    let odd = desk.ok(r#"solve a"\ &b; --words small.txt --format dot"#);
    assert!(odd.contains(r#""a\"\\" ["#) && odd.contains(r#""&amp;b;" ["#), "{odd}");
}

#[test]
fn formulas_stay_text_in_csv_and_read_back_unchanged() {
    let words = ["=sum", "+1", "-x", "@a", "'=b", "'tis", "a,b", "c;d", "\"e", "#f"];
    let pair = |word| serde_json::json!([word, word]).to_string() + "\n";
    let desk = Desk::new();
    desk.write("q", words.map(pair).concat());
    let command = "solve --words small.txt --endpoints any --output first --queries";
    let csv = desk.ok(&format!("{command} q --format csv"));
    assert!(csv.contains("\n0,'=sum,'=sum,found,1,0,'=sum\n"), "{csv}");
    assert!(!csv.split([',', '\n']).any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{csv}");
    let again = desk.write("out.csv", csv).json(&format!("{command} out.csv"));
    assert_eq!(again.iter().map(|row| row["end"].as_str().unwrap()).collect::<Vec<_>>(), words);
}

#[test]
fn control_characters_never_reach_a_terminal() {
    let desk = Desk::served();
    desk.write("q", "\x1b[2J warm\n").write("list.txt", "cold\n\x1b[2J\n");
    for format in ["text", "csv", "jsonl", "dot"] {
        let run = desk.run(&format!("solve --queries q --words list.txt --format {format}"));
        assert!(run.out.contains("[2J") && run.err.contains("[2J"), "{}", run.err);
        assert!(!run.out.contains('\x1b') && !run.err.contains('\x1b'));
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let desk = Desk::new();
    desk.write("cube.txt", cube(12));
    let ends = format!("{} {}", "a".repeat(12), "b".repeat(12));
    let mut child =
        desk.spawn(&format!("solve {ends} --words cube.txt --output all --max-ladders 400000000"));
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
