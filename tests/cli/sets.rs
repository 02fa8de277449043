//! Counting, shards, splits, balance and exclusions.

use std::collections::BTreeSet;

use serde_json::Value;
use test_support::desk::{Desk, cube};

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("cube.txt", cube(4));
    desk
}

fn column(rows: &[Value], name: &str) -> Vec<Value> {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn count_says_how_many_generate_can_make() {
    let desk = desk();
    assert_eq!(
        desk.ok("count --words cube.txt --steps 3.. --format csv"),
        "steps,detours,puzzles\n3,0,32\n4,0,8\n"
    );
    assert!(desk.ok("count --words cube.txt --difficulty easy").ends_with("in all          40\n"));
    desk.run("generate --words cube.txt --difficulty 3..4 --count 41").expect(4, "made 40 of 41");
    desk.run("count --words cube.txt --difficulty tricky")
        .expect(2, "easy, medium, hard or expert");
}

#[test]
fn a_puzzle_has_two_steps_unless_fewer_are_asked_for() {
    let steps =
        |flags: &str| column(&desk().json(&format!("count --words cube.txt {flags}")), "steps");
    assert_eq!(steps(""), [2, 3, 4]);
    assert_eq!(steps("--steps ..3"), [2, 3]);
    assert_eq!(steps("--steps ..1"), [1]);
    assert_eq!(steps("--steps 0..2"), [1, 2]);
}

#[test]
fn shards_joined_in_order_are_the_whole_sequence() {
    let desk = desk();
    let make = |flags: String| {
        desk.json(&format!("generate --words cube.txt --steps 1.. --count all {flags}"))
    };
    let (whole, joined) = (
        make(String::new()),
        Vec::from_iter((0..7).flat_map(|at| make(format!("--shard {at}/7")))),
    );
    for name in ["position", "ladder"] {
        assert_eq!((joined.len(), column(&joined, name)), (120, column(&whole, name)));
    }
    desk.run("count --words cube.txt --shard 1/2 --distinct-endpoints")
        .expect(0, "only within this shard");
    desk.run("count --words cube.txt --shard 2/2").expect(2, "from 0 to N - 1");
}

#[test]
fn generate_makes_ten_puzzles_or_as_many_as_there_are() {
    for desk in [Desk::new(), Desk::served()] {
        desk.write("cube.txt", cube(4));
        let make = |flags: &str| desk.json(&format!("generate --words cube.txt {flags}"));
        let all = make("--count all");
        assert_eq!((all.len(), &make("")[..]), (88, &all[..10]));
        assert_eq!(make("--count all --skip 80"), all[80..]);
        assert_eq!(make("--count all --steps 9").len(), 0);
        let balanced =
            desk.run("generate --words cube.txt --count all --steps 2..4 --balance steps");
        assert_eq!(balanced.expect(0, "no more puzzles of 4 steps").out.lines().count(), 26);
        desk.run("generate --words cube.txt --steps 4").expect(4, "made 8 of 10");
        desk.run("generate --count every").expect(2, "or all");
    }
}

#[test]
fn splits_share_no_pair_under_other_filters_though_shards_do() {
    let desk = Desk::new();
    desk.write("cubes.txt", cube(4) + &cube(5));
    let pairs = |flags: &str| -> BTreeSet<_> {
        let rows = desk.json(&format!("generate --words cubes.txt --count all {flags}"));
        let ends = |row: &Value| BTreeSet::from(["begin", "end"].map(|end| row[end].to_string()));
        rows.iter().map(ends).collect()
    };
    let leaked = &pairs("--word-length 4 --shard 0/2") & &pairs("--word-length 4..5 --shard 1/2");
    assert!(!leaked.is_empty());

    let test = pairs("--word-length 4 --split 0..49");
    let train = pairs("--word-length 4..5 --split 50.. --seed 1");
    assert!(test.len() > 25 && test.is_disjoint(&train));
    assert!((&test | &train).is_superset(&pairs("--word-length 4")));
    desk.run("count --split 80..100").expect(2, "from 0 to 99");
}

#[test]
fn a_balanced_set_names_the_group_that_ran_dry() {
    let desk = desk();
    let line = "generate --words cube.txt --steps 2..4 --balance steps";
    assert_eq!(column(&desk.json(&format!("{line} --count 5")), "steps"), [2, 3, 4, 2, 3]);
    desk.run(&format!("{line} --count 30"))
        .expect(4, "made 26 of 30 puzzles: no more puzzles of 4 steps");
    desk.run("generate --words cube.txt --balance level --count 9")
        .expect(4, "no more medium puzzles");
    desk.run("generate --words cube.txt --balance steps --count 9").expect(2, "range of steps");
}

#[test]
fn no_ladder_gives_an_excluded_pair_away() {
    let desk = desk();
    desk.write("test.txt", "aaaa aaab\n");
    let holding_both = |flags: &str| {
        let run =
            desk.run(&format!("generate --words cube.txt --count 999 --exclude test.txt {flags}"));
        run.out.lines().filter(|line| line.contains("aaaa") && line.contains("aaab")).count()
    };
    assert!(holding_both("") > 0);
    assert_eq!(holding_both("--exclude-within"), 0);
}

#[test]
fn an_excluded_word_that_the_dictionary_lacks_is_reported() {
    let desk = desk();
    desk.write("pairs.txt", "aaaa aabc\nAAAA bbbb\n").write("ends.txt", "abab\nbbba.\n");
    let run = desk
        .run("count --words cube.txt --exclude pairs.txt --exclude-endpoints ends.txt --ban aaaa");
    let run = run
        .expect(0, "--exclude: the dictionary lacks 1 word, which can exclude nothing: \"aabc\"\n");
    run.expect(
        0,
        "--exclude-endpoints: the dictionary lacks 1 word, which can exclude nothing: \"bbba.\"\n",
    );
}

#[test]
fn typed_words_are_folded_like_those_of_files() {
    let desk = Desk::new();
    desk.write("mots.txt", "côte\ncode\n");
    let run = |line: &str| desk.ok(&format!("{line} --words mots.txt --fold accents"));
    assert_eq!(run("distances CÔTÉ"), "0\tcote\n1\tcode\n");
    assert_eq!(run("generate --count 1 --steps 1 --end côté"), "code -> cote  1 step: code cote\n");
}

#[test]
fn a_set_that_was_made_with_other_rules_is_warned_of_once() {
    for desk in [Desk::new(), Desk::served()] {
        // Without `hot`, the way from `hit` to `dot` is two steps longer.
        desk.write("list.txt", "hit\nhot\ndot\nhim\ndim\ndom\n");
        for format in ["text", "csv", "jsonl"] {
            let made = format!("generate --words list.txt --ban hot --count all --format {format}");
            desk.write("set", desk.ok(&made));
            for call in ["check --attempts set", "rate --queries set"] {
                let run =
                    |flags| desk.run(&format!("{call} --words list.txt {flags}")).expect(0, "");
                let (same, other) = (run("--ban hot").err, run("").err);
                assert!(!same.contains(" gives "), "{same}");
                let warning =
                    "gives 4 steps, but its par is 2 here; it was probably made on another";
                assert_eq!(other.matches(warning).count(), 1, "{format} {call}: {other}");
            }
        }
    }
}

#[test]
fn only_a_column_that_states_a_par_is_compared() {
    let desk = desk();
    let check = |rows: &str| {
        desk.write("rows.csv", rows);
        desk.run("check --attempts rows.csv --words cube.txt --keep-columns --format csv")
            .expect(0, "")
    };
    let longer = "aaaa,aaab,aaaa aaba aabb aaab";
    for rows in [
        format!("begin,end,words,steps\n{longer},3\n{longer},1\naaaa,bbbb,aaaa aaab,1\n"),
        format!("begin,end,ladder,steps\n{longer},\n{longer},a few\n{longer},-1\n{longer},1.0\n"),
        format!("begin,end,ladder,steps,par\n{longer},3,1\n"),
        "begin,end,ladder,steps\naaaa,cccc,aaaa,0\n".into(),
    ] {
        let run = check(&rows);
        assert!(!run.err.contains(" gives "), "{rows}{}", run.err);
        assert!(!check(&run.out).err.contains(" gives "), "{}", run.out);
    }
    let wrong = "the row from \"aaaa\" to \"aaab\" gives 3 steps, but its par is 1";
    for heading in ["ladder", "completion"] {
        let run = check(&format!("begin,end,{heading},Steps\n{longer},3.0\n")).expect(0, wrong);
        assert!(run.out.ends_with(",3.0\n"), "{}", run.out);
    }
    check(&format!("begin,end,words,steps\n{longer},2\n")).expect(0, "gives 2 steps");
    check("begin,end,words,steps\naaaa,cccc,aaaa,4\n").expect(0, "but it has no ladder");
    let many = format!("begin,end,ladder,steps\n{}", format!("{longer},3\n").repeat(5000));
    assert_eq!(check(&many).err.matches(wrong).count(), 1);
}
