//! `rungs schedule`. The core's tests have the rules by which it fills days.

use test_support::desk::{Desk, cube};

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
    let header = "date,begin,end,steps,ladder_count,common_ladder_count,ladder,rarity,detours,difficulty,level";
    let rows: Vec<&str> = out.lines().collect();
    assert_eq!((rows.len(), rows[0]), (15, header));
    assert!(rows[9].starts_with("2028-02-29,") && rows[9].ends_with(",easy"));
    assert!(rows[10].starts_with("2028-03-01,") && rows[10].ends_with(",medium"));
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
    for (format, first) in
        [("csv", "2027-01-01,cold,lone,,,,,,,,\n"), ("text", "2027-01-01 Fri, no ladder\n")]
    {
        let run = desk.run(&format!("{line} --frozen-before 2027-01-02 --format {format}"));
        let run = run
            .expect(0, "2027-01-01: cold -> lone stays, though no ladder joins the ends")
            .expect(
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
fn a_date_that_cannot_be_filled_is_named_with_its_level() {
    let run =
        desk().run("schedule --words cube.txt --start 2027-01-01 --days 3 --pattern easy,hard");
    assert_eq!(run.expect(4, "2027-01-02: no hard puzzle is left").out.lines().count(), 2);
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
    assert!(rows[0].ends_with(",level,input_level,note,note_2"), "{first}");
    assert!(rows[1].ends_with(",easy,,,"), "{first}");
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
