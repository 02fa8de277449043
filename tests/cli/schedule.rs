//! `rungs schedule`. The core's tests have the rules by which it fills days.

use serde_json::{Value, json};
use test_support::desk::{Desk, Run, SMALL, cube};

const FORTNIGHT: &str =
    "schedule --words cube.txt --start 2028-02-21 --days 14 --rest 5 --pattern easy,medium";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("cube.txt", cube(6));
    desk
}

#[test]
fn has_these_columns_and_follows_the_calendar() {
    let desk = desk();
    let out = desk.ok(&format!("{FORTNIGHT} --format csv"));
    let header = "date,begin,end,steps,ladder_count,common_ladder_count,ladder,rarity,detours,difficulty,level,dictionary_id,retired_pairs";
    let rows: Vec<&str> = out.lines().collect();
    assert_eq!((rows.len(), rows[0]), (15, header));
    assert!(rows[9].starts_with("2028-02-29,") && rows[9].contains(",easy,sha256:"));
    assert!(rows[10].starts_with("2028-03-01,") && rows[10].contains(",medium,sha256:"));
    let served = Desk::served();
    assert_eq!(served.write("cube.txt", cube(6)).ok(&format!("{FORTNIGHT} --format csv")), out);
}

#[test]
fn keeps_its_own_output_in_any_format_though_the_list_is_edited() {
    let desk = desk();
    let before = desk.json(FORTNIGHT);
    let gone = before[3]["begin"].as_str().unwrap();
    for format in ["text", "csv", "jsonl"] {
        desk.write("cube.txt", cube(6))
            .write("old", desk.ok(&format!("{FORTNIGHT} --format {format}")));
        desk.write("cube.txt", cube(6).replace(gone, "zzzzzz"));
        let run = desk.run(&format!("{FORTNIGHT} --keep old --format jsonl"));
        let run = run
            .expect(0, &format!("2028-02-24: {gone} -> "))
            .expect(0, "since the begin word is not listed");
        let mut changed = 0;
        for (old, new) in before.iter().zip(run.out.lines()) {
            let new: serde_json::Value = serde_json::from_str(new).unwrap();
            let must_change = old["begin"] == gone || old["end"] == gone;
            assert_eq!([&old["begin"], &old["end"]] != [&new["begin"], &new["end"]], must_change);
            changed += usize::from(must_change);
        }
        run.expect(
            0,
            &format!(
                "kept {} dates, changed {changed} (rerated 0, replaced {changed}), added 0",
                14 - changed
            ),
        );
    }
}

#[test]
fn mending_from_a_later_date_keeps_every_pair() {
    let desk = desk();
    let before =
        desk.write("old.csv", desk.ok(&format!("{FORTNIGHT} --format csv"))).json(FORTNIGHT);
    let later = FORTNIGHT.replace("02-21 --days 14", "02-24 --days 11") + " --keep old.csv";
    assert_eq!(desk.json(&later), before[3..]);
    let run =
        desk.run(&later).expect(0, "11 dates in all keep a pair whose level is not the pattern's");
    let run = run.expect(0, "kept 0 dates, changed 11 (rerated 11, replaced 0), added 0");
    assert_eq!(run.err.lines().filter(|line| !line.contains("hides no word")).count(), 7);
}

#[test]
fn a_moved_par_is_reported_and_a_played_date_is_never_changed() {
    let desk = Desk::new();
    desk.write("old.csv", "date,begin,end,steps\n2027-01-01,cold,lone,5\n2027-01-02,cold,warm,5\n");
    let line = "schedule --words small.txt --start 2027-01-01 --days 2 --rest 0 --keep old.csv";
    desk.run(line)
        .expect(0, "2027-01-01: cold -> lone gives way")
        .expect(0, "rerated 1, replaced 1");
    for (format, first) in [
        ("csv", "2027-01-01,cold,lone,5,,,,,2,7,hard,,\n"),
        ("text", "2027-01-01 Fri, hard, 5 steps: \n"),
    ] {
        let run = desk.run(&format!("{line} --frozen-before 2027-01-02 --format {format}"));
        let run = run.expect(0, "2027-01-01: cold -> lone stays, at par 5").expect(
            0,
            "2027-01-02: cold -> warm stays, at par 4 and easy, though its par is no longer 5",
        );
        assert!(run.out.contains(first), "{}", run.out);
        // What it wrote can be kept in turn.
        desk.write("new", &run.out);
        let again = format!(
            "{} --frozen-before 2027-01-02 --format {format}",
            line.replace("old.csv", "new")
        );
        assert_eq!(desk.run(&again).expect(0, "kept 1 date, changed 1 (rerated 1").out, run.out);
    }
}

#[test]
fn a_played_date_keeps_its_spelling_when_the_dictionary_comes_to_fold() {
    let desk = Desk::new();
    let line = "schedule --words fr.txt --start 2027-01-01 --days 1 --steps 2";
    for format in ["text", "csv", "jsonl"] {
        let line = format!("{line} --format {format}");
        let played = desk.write("fr.txt", "pâté\npâte\nhâte\n").ok(&line);
        let mend = format!("{line} --fold accents --keep old --frozen-before 2027-01-02");
        let mended = desk.write("old", &played).run(&mend).expect(0, "kept 1 date, changed 0");
        assert_eq!(mended.out, played);
    }
    // A row with no id is a record too, and another file may have its pair.
    desk.write("old", "date,begin,end,ladder\n2027-01-01,pâté,hâte,pâté pâte hâte\n");
    desk.write("pair", "date,begin,end\n2027-01-01,pâté,hâte\n");
    let mend = format!("{line} --fold accents --keep pair --keep old --frozen-before 2027-01-02");
    assert!(desk.ok(&mend).contains(": pâté pâte hâte"));
}

#[test]
fn no_pair_returns_with_other_accents() {
    let desk = Desk::new();
    desk.write("fr.txt", "mâle\npâle\npâte\n");
    let line = "schedule --words fr.txt --start 2027-01-01 --rest 0 --format csv";
    let (folded, frozen) = ("--fold accents", "--days 2 --keep old --frozen-before 2027-01-02");
    for (before, after) in [("", folded), (folded, "")] {
        desk.write("old", desk.ok(&format!("{line} --days 1 {before}")));
        desk.run(&format!("{line} {after} {frozen}")).expect(4, "2027-01-02: no puzzle is left");
        let emptied = desk.run(&format!("{line} --days 1 --keep old --ban pâle {before}"));
        desk.write("old", emptied.expect(4, "gives way to nothing").out);
        desk.run(&format!("{line} --days 1 --keep old {after}")).expect(4, "no puzzle is left");
    }
}

#[test]
fn a_second_mend_changes_no_played_date_that_was_made_by_hand() {
    let desk = Desk::new();
    desk.write("words", "cat\ncot\ndot\ndog\nhat\nhot\nhog\n");
    let line = "schedule --words words --start 2027-01-01 --days 1 --frozen-before 2027-01-02";
    let mend = |rows: &str| desk.write("old", rows).ok(&format!("{line} --keep old --format csv"));
    for rows in [
        "date,begin,end,answer,solution,clues\n2027-01-01,cat,dog,cat cot cog dog,cat cot dot dog,a|b|c|d\n",
        "date,begin,end,steps,clues\n2027-01-01,cat,hot,2,a|b|c\n",
    ] {
        let first = mend(rows);
        assert!(first.contains(",a|b|c"), "{first}");
        assert_eq!(mend(&first), first);
    }
    desk.run(&format!("{line} --keep old")).expect(0, "text leaves out the clues of cat -> hot");
}

#[test]
fn a_date_that_cannot_be_filled_is_named_with_its_level() {
    let run =
        desk().run("schedule --words cube.txt --start 2027-01-01 --days 3 --pattern easy,hard");
    let why = "2027-01-02: no hard puzzle is left for it, since none passes the filters";
    assert_eq!(run.expect(4, why).out.lines().count(), 2);
}

#[test]
fn other_columns_stay_with_their_dates() {
    let desk = desk();
    let keep = |file: &str, format: &str| {
        desk.write("old", file).run(&format!("{FORTNIGHT} --keep old --format {format}"))
    };
    // The pair of the second row is no puzzle, and is replaced.
    let by_hand = "date,begin,end,level,note,note\n\
        2028-02-22,aaaaaa,aaabbb,tricky,\"=1+1, twice\",b\n\
        2028-02-23,bbbbbb,bbbbbb,,leap week,\n";
    let first = keep(by_hand, "csv").expect(0, "replaced 1").out;
    let rows: Vec<&str> = first.lines().collect();
    assert!(
        rows[0].ends_with(",level,dictionary_id,retired_pairs,input_level,note,note_2"),
        "{first}"
    );
    assert!(rows[1].contains(",easy,") && rows[1].ends_with(",,,,"), "{first}");
    assert!(rows[2].ends_with(",tricky,\"'=1+1, twice\",b"), "{first}");
    assert!(rows[3].ends_with(",,leap week,") && !rows[3].contains("bbbbbb,bbbbbb"), "{first}");

    assert_eq!(keep(&first, "csv").expect(0, "replaced 0").out, first);
    let json = keep(&first, "jsonl").out;
    assert_eq!(keep(&json, "csv").out, first);
    keep(&first, "text").expect(0, "text leaves out \"input_level\", \"note\"");
}

#[test]
fn a_published_word_that_the_dictionary_lacks_is_named() {
    let desk = desk();
    desk.write("old", "date,begin,end\n2028-02-20,aaaaaa,aaabbc\n2029-01-01,zzz,bbbbbb\n");
    let run = desk.run(&format!("{FORTNIGHT} --keep old"));
    run.expect(0, "--keep: the dictionary lacks 2 words").expect(0, "\"aaabbc\", \"zzz\"");
}

#[test]
fn a_kept_file_that_could_be_misread_stops_it() {
    let desk = desk();
    for (file, phrase) in [
        ("", "no schedule in it"),
        ("begin,end\naaaaaa,aaabbb\n", "line 2: it has no `date`"),
        (
            "date,begin,end\n01/03/2028,aaaaaa,aaabbb\n",
            "line 2: \"01/03/2028\": write the year first",
        ),
        (
            "date,begin,end\n2028-03-01,aaaaaa,aaabbb\n2028/3/1,bbbbbb,aaabbb\n",
            "line 3: 2028-03-01 already has",
        ),
        (
            "date,begin,end,dictionary_id\n2028-03-01,a,b,daily\n",
            "line 2: its dictionary_id, \"daily\"",
        ),
        (
            "date,begin,end,retired_pairs\n2028-03-01,a,b,cold\n",
            "line 2: its retired_pairs has \"cold\"",
        ),
    ] {
        assert_eq!(
            desk.write("old.csv", file)
                .run(&format!("{FORTNIGHT} --keep old.csv"))
                .expect(2, phrase)
                .out,
            ""
        );
    }
    desk.run("schedule --start 9999-12-01 --days 365").expect(2, "9999");
    desk.run("schedule --start 2027-01-01 --days 0").expect(2, "days");
}

/// Mends the one date 2027-01-04 on the small list, where `card` and `word` each join cold to warm.
fn mend(desk: &Desk, kept: &str, flags: &str) -> (Value, Run) {
    desk.write("kept", kept).write("card.txt", "card\n").write("word.txt", "word\n");
    desk.write("clues.tsv", "word\tclue\ncord\tRope\ncard\tAce\nword\tTerm\nward\tWing\n");
    let line = "schedule --words small.txt --clues-from clues.tsv --start 2027-01-04 --days 1";
    let run = desk.run(&format!("{line} --keep kept --format jsonl {flags}")).expect(0, "");
    (run.out.parse().unwrap(), run)
}

const BY_CARD: [&str; 5] = ["cold", "cord", "card", "ward", "warm"];
const BY_WORD: [&str; 5] = ["cold", "cord", "word", "ward", "warm"];

#[test]
fn an_authors_ladder_stays_under_any_heading_while_it_is_fit() {
    let desk = Desk::new();
    for heading in ["ladder", "answer", "Solution"] {
        let kept =
            format!("date,begin,end,{heading}\n2027-01-04,cold,warm,COLD cord word ward warm\n");
        let (row, run) = mend(&desk, &kept, "");
        assert_eq!((&row["ladder"], row.get("answer")), (&json!(BY_WORD), None));
        run.expect(0, "changed 0");
        for unfit in ["--hidden word.txt", "--ban word"] {
            let (row, run) = mend(&desk, &kept, unfit);
            assert_eq!(row["ladder"], json!(BY_CARD));
            run.expect(0, "though its ladder is no longer cold cord word ward warm")
                .expect(0, "changed 1");
        }
    }
}

#[test]
fn a_clue_stays_with_its_word_and_moves_to_no_other() {
    let desk = Desk::new();
    let kept = |ladder: &str, clues| {
        format!("date,begin,end,ladder,clues\n2027-01-04,cold,warm,{ladder},{clues}\n")
    };
    let own = &BY_CARD.join(" ");
    for (ladder, clues, flags, wanted, report) in [
        (&own[..], "a|b|c|d|e", "", "a|b|c|d|e", "changed 0"),
        (own, "a|b|c|d|e", "--clues", "a|b|c|d|e", "changed 0"),
        (own, "b|c|d", "", "|b|c|d|", "changed 0"),
        (own, "a|b|c|d|e", "--hidden card.txt", "a|b||d|e", "its ladder is no longer"),
        (own, "a|b|c|d|e", "--hidden card.txt --clues", "a|b|Term|d|e", "its ladder is no longer"),
        (own, "a||c|d|e", "--clues", "a|Rope|c|d|e", "it gains the dictionary's clue for cord"),
        (own, "a|b|c|d", "", "||||", "it loses 4 of its clues"),
        ("", "a|b|c|d|e", "", "a||||e", "it loses 3 of its clues"),
        ("", "a|b|c|d|e", "--ban word", "a|b|c|d|e", "changed 0"),
    ] {
        let (row, run) = mend(&desk, &kept(ladder, clues), flags);
        assert_eq!(row["clues"], json!(Vec::from_iter(wanted.split('|'))), "{clues} {flags}");
        assert_eq!(run.err.contains("get none without --clues"), flags == "--hidden card.txt");
        run.expect(0, report);
    }
}

#[test]
fn a_frozen_date_comes_back_as_it_was_and_is_given_no_hidden_word() {
    let desk = Desk::new();
    let (_, first) = mend(&desk, "date,begin,end\n2027-01-04,cold,warm\n", "--clues");
    desk.write("both.txt", "card\nword\n");
    for edit in ["--hidden both.txt", "--ban cold", "--steps 9 --clues"] {
        let (_, run) = mend(&desk, &first.out, &format!("--frozen-before 2027-01-05 {edit}"));
        let remark = "a word that is now hidden stays in 1 frozen date: 2027-01-04 (card)";
        assert_eq!(run.err.contains(remark), edit.contains("hidden"), "{}", run.err);
        assert_eq!(run.expect(0, "kept 1 date, changed 0").out, first.out);
    }

    let flags = "--frozen-before 2027-01-05 --hidden both.txt --clues";
    let (row, run) = mend(&desk, "date,begin,end\n2027-01-04,cold,warm\n", flags);
    assert_eq!([&row["steps"], &row["ladder"], &row["clues"]], [&json!(4), &json!([]), &json!([])]);
    assert_eq!(mend(&desk, &run.out, flags).1.out, run.out);
}

#[test]
fn a_frozen_row_with_no_dictionary_gets_this_one_only_if_it_holds_there() {
    let kept = "date,begin,end,steps,ladder_count,common_ladder_count,ladder,rarity,detours,difficulty,level\n\
        2027-01-04,cold,warm,4,7,6,cold cord word ward warm,5,0,4,easy\n";
    for desk in [Desk::new(), Desk::served()] {
        let (mut holding, run) = mend(&desk, kept, "--frozen-before 2027-01-05");
        run.expect(0, "changed 0");
        assert_eq!([&holding["ladder_count"], &holding["ladder"]], [&json!(7), &json!(BY_WORD)]);
        assert!(holding["dictionary_id"].take().is_string());

        desk.write("small.txt", SMALL.replace("word\n", ""));
        let (row, run) = mend(&desk, kept, "--frozen-before 2027-01-05");
        run.expect(0, "though it names no dictionary");
        assert_eq!(row, holding);
    }
}

#[test]
fn now_freezes_what_has_begun_and_a_frozen_date_with_no_row_stays_empty() {
    let desk = desk();
    let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date();
    let start = today.yesterday().unwrap();
    desk.write("old", format!("date,begin,end\n{today},aaaaaa,aaaaab\n"));
    let line = format!(
        "schedule --words cube.txt --start {start} --days 6 --keep old --frozen-before now"
    );
    let run =
        desk.run(&line).expect(0, "no puzzle was kept for").expect(0, &format!("given: {start}"));
    assert!(run.out.starts_with(&format!("aaaaaa -> aaaaab  {today}")), "{}", run.out);
    // Tomorrow may have begun in the east, and midnight may pass there during the test.
    assert!((3..=5).contains(&run.out.lines().count()), "{}", run.out);
}

#[test]
fn a_pair_that_gave_way_to_nothing_does_not_return() {
    let desk = Desk::new();
    let line =
        "schedule --words small.txt --start 2027-01-04 --days 2 --rest 0 --steps 3 --end ward";
    desk.write("small.txt", "cold\ncord\ncard\nward\ncore\n");
    let first = desk.ok(line);
    let gone = first.split(' ').next().unwrap();
    let mended = desk.write("old", &first).run(&format!("{line} --keep old --ban {gone}"));
    let mended = mended.expect(4, "gives way to nothing").expect(4, "replaced 1), added 0").out;
    let again = desk.write("old", &mended).run(&format!("{line} --keep old"));
    assert_eq!(again.expect(4, "each that passes the filters has been used").out, mended);
}

const TWO_DAYS: &str = "schedule --words two.txt --start 2027-01-04 --days 2 --steps 4";

/// A list with two ladders of four steps, and a schedule of both whose second date has a note.
fn desk_of_two_puzzles() -> Desk {
    let desk = Desk::new();
    desk.write("two.txt", "cold\ncord\ncard\nward\nwarm\nbake\nbike\nbite\nsite\nsits\n");
    desk.write("own", "date,begin,end,note\n2027-01-04,bake,sits,\n2027-01-05,cold,warm,sponsor\n");
    desk
}

#[test]
fn an_empty_date_keeps_its_marks_and_cells_and_changes_no_frozen_row() {
    let desk = desk_of_two_puzzles();
    for (format, empty) in [
        ("csv", "2027-01-05,,,,,,,,,,,,p69d2685c897e,sponsor"),
        ("jsonl", r#""dictionary_id":null,"retired_pairs":["p69d2685c897e"],"note":"sponsor"}"#),
        ("text", "# 2027-01-05 Tue, no puzzle  # retired p69d2685c897e"),
    ] {
        let line = format!("{TWO_DAYS} --format {format}");
        let first = desk.run(&format!("{line} --keep own")).expect(0, "").out;
        let line = format!("{line} --keep old --frozen-before 2027-01-05");
        let run = desk.write("old", &first).run(&format!("{line} --ban card"));
        let mended = run.expect(4, "gives way to nothing").out;
        let [before, after] = [&first, &mended].map(|out| out.trim().rsplit_once('\n').unwrap());
        assert_eq!(after.0, before.0);
        assert!(after.1.ends_with(empty), "{mended}");

        // The pair does not return when its word does, but a new pair may take the date.
        assert_eq!(desk.write("old", &mended).run(&line).expect(4, "changed 0").out, mended);
        let filled = desk.run(&line.replace("--steps 4", "--steps 3")).expect(0, "added 1").out;
        let row = filled.lines().last().unwrap();
        assert!(row.contains("sha256:") && row.contains("p69d2685c897e"), "{filled}");
        assert_eq!(row.contains("sponsor"), format != "text");

        for reader in ["solve --queries old", "rate --queries old", "book old"] {
            let out = desk.run(&format!("{reader} --words two.txt")).expect(0, "").out;
            assert!(out.contains("sits"), "{reader}: {out}");
        }
        let others = "generate --words two.txt --steps 4 --count 1 --exclude old";
        assert!(desk.run(others).expect(0, "").out.contains("warm"));
    }
}

#[test]
fn a_date_that_is_empty_has_a_row_only_for_something_to_keep() {
    let desk = desk_of_two_puzzles();
    let line = format!("{TWO_DAYS} --ban card --ban bite --keep own --format csv");
    desk.write("own", "date,begin,end,note\n2027-01-04,,,\n2027-01-05,,,sponsor\n");
    let out = desk.run(&line).expect(4, "changed 0").out;
    assert_eq!(Vec::from_iter(out.lines().skip(1)), ["2027-01-05,,,,,,,,,,,,,sponsor"]);

    desk.write("own", "date,begin,end,ladder\n2027-01-04,,,cold cord card\n");
    let err = desk.run(&line).err;
    assert!(err.contains("line 2: it has a ladder, but no begin or end word"), "{err}");
}

#[test]
fn a_frozen_row_with_the_ladder_of_another_pair_stays_and_is_reported() {
    for desk in [Desk::new(), Desk::served()] {
        let (_, first) = mend(&desk, "date,begin,end\n2027-01-04,cold,warm\n", "");
        let typed = first.out.replace(r#""end":"warm""#, r#""end":"card""#);
        let (_, run) = mend(&desk, &typed, "--frozen-before 2027-01-05");
        let run = run.expect(0, "its ladder does not run from its begin to its end");
        assert_eq!(run.expect(0, "changed 1 (rerated 1").out, typed);
    }
}

#[test]
fn a_book_names_the_dictionary_of_a_row_that_it_leaves_out() {
    let desk = desk_of_two_puzzles();
    let id = desk.json(TWO_DAYS)[0]["dictionary_id"].as_str().unwrap().to_owned();
    desk.write("edited.txt", "cold\ncord\nword\nward\nwarm\nbake\nbike\nbite\nsite\nsits\n");
    for format in ["csv", "jsonl", "text"] {
        desk.write("old", desk.ok(&format!("{TWO_DAYS} --format {format}")));
        desk.run("book old --words edited.txt")
            .expect(3, &format!("made on another dictionary: give --dictionary {id}"));
        let same = desk.run("book old --words two.txt --ban card").expect(3, "left out");
        assert!(!same.err.contains("another dictionary"), "{}", same.err);
    }
}
