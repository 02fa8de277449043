//! The flags that choose a game's words, which every command shares.

use test_support::desk::{Desk, Run};

#[test]
fn a_fold_reaches_every_word_that_a_command_reads() {
    let desk = Desk::served();
    desk.write("fr.txt", "côte\ncôté\ncôde\nmode\nmôte\n").write("one", "CÔDE\n");
    desk.write("pair", "côté môde\n").write("ladder", "{\"text\": \"côté, códe\"}");
    let ok = |line: &str| desk.ok(&format!("{line} --words fr.txt --fold accents"));
    assert_eq!(ok("solve CÔTÉ môde"), "cote -> mode  2 steps: cote code mode\n");
    for banned in ["--ban códe", "--ban-file one", "--hidden one --skip-hidden"] {
        let answer = ok(&format!("solve --queries pair --output first {banned}"));
        assert_eq!(answer, "cote -> mode  2 steps: cote mote mode\n");
    }
    assert!(ok("solve --queries one --end côté").starts_with("code -> cote  1 step"));
    for attempt in ["côté códe", "--attempts ladder"] {
        assert!(ok(&format!("check {attempt} --end môde")).contains("unfinished after 1 step"));
    }
    let generate = "generate --count 1 --begin côté --steps 2 --words fr.txt --fold accents";
    assert!(desk.ok(generate).starts_with("cote -> mode"));
    desk.run(&format!("{generate} --exclude pair")).expect(4, "made 0");
    desk.run(&format!("{generate} --exclude-endpoints pair")).expect(4, "made 0");
    // Rows of a to z take a shorter way through the reader.
    for header in ["", "begin,end\n"] {
        desk.write("plain", format!("{header}{}", "cold,warx\n".repeat(30)));
        let out = desk.ok("solve --queries plain --words small.txt --fold x=m");
        assert_eq!(out, "cold -> warm  4 steps, length 5\n".repeat(30));
    }
}

#[test]
fn a_registered_list_keeps_its_settings_for_every_command() {
    for (desk, store) in [(Desk::new(), "--store kept"), (Desk::served(), "")] {
        desk.write("tr.txt", "word,rank\nKIRK,1\nKIRÄ,2\nKİRK,9\n").write("ban", "KIRÄ\n");
        let run = |line: &str| desk.run(&format!("{line} {store}"));
        let settings = "--fold turkish,ä=a --common-rarity 5 --endpoint-rarity 1 --language tr";
        run(&format!("dictionary register tr tr.txt {settings}")).expect(0, "");
        let ok = |line: &str| run(&format!("{line} --dictionary tr")).expect(0, "").out;
        assert_eq!(ok("solve KIRK KIRÄ"), "kırk -> kıra  1 step: kırk kıra\n");
        assert!(ok("solve KIRK KIRÄ --ban-file ban").contains("kıra is not listed"));
        assert_eq!(
            ok("dictionary look-up KİRK no --format csv"),
            "word,rarity,hidden,clue\nkirk,9,false,\nno,,false,\n"
        );
        assert!(ok("dictionary show --format csv").contains(",5,1,tr,\"turkish,ä=a\",,\n"));
        run("generate --count 1 --steps 1 --dictionary tr").expect(4, "ends of rarity up to 1");
        run("solve a b --dictionary tr --fold accents").expect(2, "has its own: turkish,ä=a");

        let export = ok("dictionary export");
        assert_eq!(run(&format!("dictionary export --words tr.txt {settings}")).out, export);
        assert_eq!(
            ok("dictionary export --common-rarity any"),
            export.replace(" common_rarity=5", "")
        );
        // An export is read with its own folding, and lends its rarities and their settings.
        desk.write("copy", &export).write("two.txt", "kırk\nkirk\n");
        assert!(run("dictionary export --words copy --hidden ban").out.contains("kıra\t2\t1"));
        assert_eq!(
            run("dictionary export --words two.txt --rarities-from copy").out,
            "# rungs dictionary format=2 words=2 common_rarity=5 endpoint_rarity=1\nkirk\t9\t0\t\t\nkırk\t1\t0\t\t\n"
        );
    }
}

#[test]
fn a_list_takes_its_rarities_and_its_defaults_from_a_dictionary() {
    let desk = Desk::served();
    desk.write("game.txt", "foam 1\nflam 9\nflat 2\nform 2\nfort 2\nfoot 3\nfont 4\nfoat 5\n");
    desk.write("known.csv", "word,rank\nfoam,3\nflam,7\n").write("rude.txt", "flam\n");
    desk.ok("dictionary register known known.csv --hidden rude.txt");
    let run = desk.run("dictionary export --words game.txt --rarities-from known");
    let export = run.expect(0, "gave the rarity 8 to 6 words").out;
    assert!(export.contains("\nflam\t7\t1\nflat\t8\t0\nfoam\t3\t0\n"), "{export}");

    desk.write("all.txt", "foam\nflam\nflat\nroam\nroad\ngoad\ngoat\nboat\nbeat\nfeat\n");
    let borrowed = "--words all.txt --rarities-from english:games";
    assert!(desk.ok("check foam --end flat --words all.txt").contains("try flam"));
    assert!(desk.ok(&format!("check foam --end flat {borrowed}")).contains("try roam"));
    assert_eq!(desk.json(&format!("rate foam flat {borrowed}"))[0]["common_ladder_count"], 0);
    desk.run("solve a b --words all.txt --rarities-from absent").expect(2, "absent");
}

#[test]
fn borrowing_rarities_leaves_nothing_in_a_local_store() {
    let desk = Desk::new();
    desk.ok("dictionary register known small.txt --store kept");
    let before = desk.ok("dictionary list --store kept");
    desk.write("two.txt", "cold\ncord\n");
    desk.ok("solve cold cord --words two.txt --rarities-from known --store kept");
    assert_eq!(desk.ok("dictionary list --store kept"), before);
}

#[test]
fn a_common_rarity_that_can_do_nothing_is_pointed_out() {
    let desk = Desk::served();
    desk.write("ranked.txt", "cold 2\ncord 1\n").ok("dictionary register flat small.txt");
    desk.ok("dictionary register ranked ranked.txt");
    for command in ["rate cold cord", "check cold cord", "generate --count 1"] {
        let says =
            |flags| desk.run(&format!("{command} {flags}")).err.contains("every rarity is 0");
        assert!(says("--words small.txt --common-rarity 5"), "{command}");
        assert!(says("--dictionary flat --common-rarity 5"), "{command}");
        assert!(!says("--words small.txt --common-rarity any"), "{command}");
        assert!(!says("--words ranked.txt --common-rarity 5"), "{command}");
        assert!(!says("--dictionary ranked --common-rarity 5"), "{command}");
    }
}

#[test]
fn the_environment_names_a_dictionary_only_where_nothing_else_does() {
    let desk = Desk::served();
    desk.write("two.txt", "hot\ndot\n").ok("dictionary register two two.txt");
    desk.ok("dictionary register small small.txt");
    desk.write("q", "hot dot\n{\"from\":\"a\",\"to\":\"b\",\"wordList\":[\"b\"]}\n");
    let ok =
        |line: &str| Run::of(desk.command(line).env("RUNGS_DICTIONARY", "two")).expect(0, "").out;
    assert!(ok("dictionary export").contains("words=2\n"));
    for chosen in ["--dictionary small", "--words small.txt", "small"] {
        assert!(ok(&format!("dictionary export {chosen}")).contains("words=7\n"));
    }
    assert_eq!(ok("solve --queries q").matches("1 step").count(), 2);
}

#[test]
fn rows_with_their_own_lists_mix_with_others_unless_a_dictionary_is_named() {
    let desk = Desk::served();
    let own = |list| format!("{{\"from\":\"cold\",\"to\":\"card\",\"wordList\":{list}}}\n");
    let rows = [own("[\"CALD\",\"card\"]"), own("[\"ice cream\"]"), own("[]")].concat();
    desk.write("q", format!("cold card\n{rows}cold card\n"));
    let run = desk.run("solve --queries q --output commonest");
    assert_eq!(
        run.expect(3, "line 3: \"ice cream\" in its word list is not valid").out,
        "cold -> card  2 steps: cold cord card\ncold -> card  2 steps: cold cald card\n\
         cold -> card  no ladder (card is not listed)\ncold -> card  2 steps: cold cord card\n"
    );
    let run = desk.run("solve --queries q --output first --words small.txt");
    assert_eq!(run.expect(0, "did not use \"wordList\"").out.matches("cord").count(), 5);
}

#[test]
fn text_says_when_an_attempt_begins_outside_the_dictionary() {
    let desk = Desk::served();
    let reviews =
        desk.write("a", "cold cord\nbold cold\n").ok("check --attempts a --words small.txt");
    assert_eq!(
        reviews,
        "cold -> cord  solved in 1 step, par 1: cold cord\n\
         bold -> cold  solved in 1 step, par 1 (bold is not in the dictionary): bold cold\n"
    );
}

#[test]
fn a_byte_order_mark_starts_csv_alone_and_is_read_back() {
    let desk = Desk::served();
    for command in ["solve cold warm", "generate --count 1", "distances warm", "dictionary show"] {
        let run = |flags| desk.ok(&format!("{command} --words small.txt {flags}"));
        assert_eq!(run("--format csv --bom"), format!("\u{feff}{}", run("--format csv")));
        assert_eq!(run("--format jsonl --bom"), run("--format jsonl"));
    }
    desk.write("a.csv", desk.ok("solve cold warm --words small.txt --format csv --bom"));
    assert_eq!(desk.json("check --attempts a.csv --words small.txt")[0]["verdict"], "solved");
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    let desk = Desk::served();
    for (line, phrase) in [
        ("solve cold warm --keep-columns --format csv", "--keep-columns"),
        ("solve cold warm --no-header", "--no-header"),
        ("solve cold warm --end ward", "--end"),
        ("solve --queries q --begin a --end b", "--end"),
        ("solve --queries q --keep-columns", "--format csv, jsonl or parquet"),
        ("check --begin a --end b --words-column w", "--attempts"),
        ("rate a b --givens --insert-delete", "--insert-delete"),
        ("solve a b --keep-letters ñ", "--keep-letters: only the fold `accents`"),
        ("solve a b --fold ch=k", "--fold: \"ch=k\" must replace one letter"),
        ("dictionary export --language français", "--language: "),
        ("solve a b --numbers ignore", "--words"),
        ("solve a b --rarities-from english", "--words"),
        ("solve a b --words small.txt --words small.txt --numbers counts", "tiers"),
        ("solve a b --output range", "--steps"),
        ("solve a b --step-cost 1", "least-rarity"),
    ] {
        assert_eq!(desk.run(line).expect(2, phrase).out, "", "{line}");
    }
}
