//! The wording of each output as text. `every_path` holds every format to the oracle.

use test_support::desk::{Desk, cube};

/// From `aa` to `zz`, par is 2, by way of the rare `az` or `za`. The way by `ab`, `bb` and `bz`
/// is longer, and common.
const WORDS: &str = "word,rarity\naa,1\naz,50\nza,60\nzz,1\nab,1\nbb,1\nbz,1\nqq,1\n";

#[test]
fn each_output_has_its_wording() {
    let desk = Desk::new();
    desk.write("words.csv", WORDS).write("q", "aa zz\naa qq\n");
    for (flags, text) in [
        ("count", ", 2 ladders"),
        ("all --max-ladders 1", ", 2 ladders\n  aa az zz\n  (and more, past --max-ladders)"),
        ("levels", ", 2 ladders\n  0: aa\n  1: az za\n  2: zz"),
        ("common --common-rarity 10", " at par, 1 common ladder of 4 steps\n  aa ab bb bz zz"),
        ("common --common-rarity 0", " at par, and no common ladder"),
        ("range --steps 3", " at par\n  aa ab az zz\n  aa az bz zz"),
        ("range --steps 1", " at par, and no ladder in range"),
        ("least-rarity", " at par, least cost 4 in 4 steps: aa ab bb bz zz"),
        ("least-rarity --step-cost 100", " at par, least cost 251 in 2 steps: aa az zz"),
        ("least-letter-distance", " at par, least cost 50 in 2 steps: aa az zz"),
    ] {
        let out = desk.ok(&format!("solve --words words.csv --queries q --output {flags}"));
        assert_eq!(out, format!("aa -> zz  2 steps{text}\naa -> qq  no ladder\n"));
    }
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
