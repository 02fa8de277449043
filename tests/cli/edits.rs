//! Editing a dictionary with `--base`, and its clues and related pairs.

use test_support::desk::Desk;

const GAME: &str = "# rungs dictionary format=2 words=4 common_rarity=2 fold=accents\n\
    card\t9\t0\t\t\ncold\t1\t0\tChilly\twarm\ncord\t2\t1\t\t\nwarm\t1\t0\tNot cool\t\n";

/// One with a store of its own and one with a server, and the flags that each needs.
fn desks() -> [(Desk, &'static str); 2] {
    [(Desk::new(), "--store kept"), (Desk::served(), "")].map(|(desk, at)| {
        desk.write("game.txt", GAME).ok(&format!("dictionary register game game.txt {at}"));
        (desk, at)
    })
}

#[test]
fn an_edit_keeps_all_else_and_a_rollback_restores_it() {
    for (desk, at) in desks() {
        let ok = |line: &str| desk.ok(&format!("{line} {at}"));
        let show = || desk.json(&format!("dictionary show game {at}")).remove(0);
        assert_eq!(ok("dictionary export game"), GAME);
        let first = show()["id"].as_str().unwrap().to_owned();
        desk.write("new.txt", "WÖRD\ncold\n").write("rated.csv", "word,rarity\nward,2\n");
        desk.write("gone.txt", "card\ncrad\n").write("rude.txt", "word\nwrod\n");
        desk.write("fine.txt", "cord\n").write("pairs.txt", "word ward\n");
        desk.write("clues.csv", "word,clue\nward,\"=Room, of a kind\"\nyak,An ox\n");
        let edit = "--base game --remove gone.txt --hidden rude.txt --unhide fine.txt \
                    --clues-from clues.csv --related-from pairs.txt";
        let edited = "# rungs dictionary format=2 words=5 common_rarity=2 fold=accents\n\
            cold\t1\t0\tChilly\twarm\ncord\t2\t0\t\t\nward\t2\t0\t=Room, of a kind\t\n\
            warm\t1\t0\tNot cool\t\nword\t9\t1\t\tward\n";

        let lists = "--words new.txt --words rated.csv";
        assert_eq!(ok(&format!("dictionary export {lists} {edit}")), edited);
        assert_eq!(
            ok(&format!("dictionary look-up ward cord {lists} {edit} --format csv")),
            "word,rarity,hidden,clue\nward,2,false,\"'=Room, of a kind\"\ncord,2,false,\n"
        );
        assert_eq!(show()["id"], first, "only registering moves the name");

        let run = desk.run(&format!("dictionary register game new.txt rated.csv {edit} {at}"));
        run.expect(0, "perhaps misspelt: \"crad\", \"wrod\", \"yak\"");
        assert_eq!(ok("dictionary export game"), edited);
        let second = show()["id"].as_str().unwrap().to_owned();

        let rollback = format!("dictionary register game --base {first} {at}");
        desk.run(&rollback).expect(2, "--replace");
        desk.run(&format!("{rollback} --expect sha256:{}", "0".repeat(64))).expect(1, "NAME_MOVED");
        desk.ok(&format!("{rollback} --expect {second}"));
        assert_eq!(ok("dictionary export game"), GAME);
        assert_eq!(show()["earlier_ids"], serde_json::json!([second, first]));

        ok("dictionary register game --base game --language en");
        let marker = "# rungs dictionary format=2 words=4 common_rarity=2 language=en fold=accents";
        assert_eq!(ok("dictionary export game").lines().next(), Some(marker));
    }
}

#[test]
fn a_clue_and_a_pair_can_go_alone() {
    for (desk, at) in desks() {
        desk.write("clues.csv", "word,clue\nCOLD,\n").write("pairs.txt", "cold warm\nwarm cold\n");
        let edit =
            "dictionary register game --base game --clues-from clues.csv --unrelate pairs.txt";
        desk.run(&format!("{edit} {at}")).expect(0, "misspelt: \"warm cold\"");
        let export = desk.ok(&format!("dictionary export game {at}"));
        assert_eq!(export, GAME.replace("Chilly\twarm", "\t"));
        desk.run("solve cold warm --words small.txt --unrelate pairs.txt").expect(2, "--base");
    }
}

#[test]
fn a_new_word_is_not_shown_or_the_editor_is_told() {
    for (desk, at) in desks() {
        desk.write("old.txt", "cold\ncard\n").write("new.txt", "cord\n");
        desk.ok(&format!("dictionary register plain old.txt {at}"));
        desk.ok(&format!("dictionary register graded old.txt --common-rarity 5 {at}"));
        for (words, is_shown, is_told) in [
            ("--base graded --words new.txt", false, false),
            ("--rarities-from graded --words old.txt --words new.txt", false, false),
            ("--base plain --words new.txt", true, true),
            ("--base plain --words new.txt --hidden new.txt", false, false),
            ("--base plain --words old.txt", false, false),
        ] {
            let run = desk.run(&format!("check cold --end card {words} {at}")).expect(0, "");
            let told = run.err.contains("may show the new words");
            assert_eq!((run.out.contains("try cord"), told), (is_shown, is_told), "{words}");
        }
    }
}

#[test]
fn an_export_keeps_its_id_however_many_marks_a_letter_had() {
    let desk = Desk::new();
    desk.write("words", format!("ba{}r\ncar\n", "\u{308}".repeat(6)));
    let export = desk.ok("dictionary export --words words --fold ä=a --keep-symbols");
    assert!(export.contains("\nbar\t"), "{export}");
    assert_eq!(desk.write("export", &export).ok("dictionary export --words export"), export);
}

#[test]
fn what_would_lose_rarities_is_refused() {
    let desk = Desk::new();
    desk.write("game.txt", GAME).write("counts.csv", "word,count\nlede,900\nniner,5\n");
    desk.run("dictionary register game game.txt small.txt").expect(2, "--base");
    desk.run("solve cold warm --base english --words counts.csv").expect(2, "another scale");
    desk.run("solve cold warm --words small.txt --remove small.txt").expect(2, "--base");
    desk.run("solve cold warm --clues-from counts.csv").expect(2, "--words or --base");
}

#[test]
fn clues_are_read_from_tables_and_json() {
    let desk = Desk::new();
    let look_up = |content: &str| {
        desk.write("clues", content);
        desk.run("dictionary look-up cold warm --words small.txt --clues-from clues")
    };
    for content in [
        "cold\tIcy, or nearly\nwarm\tNot cool\n",
        "cold,\"Icy, or nearly\"\r\nWARM, Not cool \r\nlone,\r\n",
        "Our clues\n\nClue;Length;Word\nIcy, or nearly;4;cold\nNot cool;4;warm\n;;\n",
        r#"{"cold": "Icy, or nearly", "warm": "Not cool", "word": "Term", "clue": "Hint"}"#,
        "{\"word\": \"cold\", \"clue\": \"Icy, or nearly\"}\n{\"word\": \"warm\", \"clue\": \"Not cool\"}\n",
        r#"[["cold", "Icy, or nearly"], ["warm", "Not cool"]]"#,
        r#"{"title": "May", "clues": {"cold": "Icy, or\tnearly", "warm": "Not cool"}}"#,
        "word,clue\ncold,\"Icy,\r\n or nearly\"\nwarm,Not cool\nwarm\n",
        "cold, \"Icy, or nearly\"\nwarm, \"Not cool\"\n",
        "COLD Icy, or nearly\nWARM  Not cool\n",
        "cold: Icy, or nearly\nwarm front: Weather\nwarm: Not cool\n",
        "cold - Icy, or nearly\nwarm - Not cool\n",
        "cold snap;Frost\ncold;Icy, or nearly\nwarm;Not cool\n",
        "Índice;Palabra;Pista\n1;cold;Icy, or nearly\n2;warm;Not cool\n",
        "RÉPONSE\tDe\u{301}finition\ncold\tIcy, or nearly\nwarm\tNot cool\n",
    ] {
        let shown = look_up(content).expect(0, "").out;
        assert_eq!(
            shown, "cold  rarity 0  Icy, or nearly\nwarm  rarity 0  Not cool\n",
            "{content}"
        );
    }
    for (content, cause) in [
        ("word,clue\ncold,Icy, or nearly\n", "line 2: it has more than 2 fields"),
        ("Not cool,warm\n", "other than single words (\"Not cool\")"),
        ("cold\nwarm\n", "no clues"),
        ("Not cool,warm\nVery icy,cold\nRope,cord\n", "most rows start with no word"),
        (r#"[{"term": "cold", "text": "Icy"}, {"term": "warm", "text": "Mild"}]"#, "no `word`"),
        (r#"[{"word": "cold"}]"#, "no clues"),
        ("```json\n{\"cold\": \"Icy\"}\n```\n", "Markdown fence"),
        (&format!("cold,{}\n", "z".repeat(201)), "200 bytes"),
    ] {
        look_up(content).expect(2, cause);
    }
}

#[test]
fn an_earlier_id_is_listed_as_one_and_stays_until_it_leaves_the_history() {
    for (desk, store) in [(Desk::new(), "--store kept"), (Desk::served(), "")] {
        let register = |letters: usize| {
            let line = format!("dictionary register game one.txt --replace {store}");
            desk.write("one.txt", "a".repeat(letters)).json(&line)[0]["id"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        let history_of = |id: &str| {
            let listed = desk.json(&format!("dictionary list {store}"));
            listed.iter().find(|row| row["id"] == id).unwrap()["history_of"]
                .as_str()
                .map(String::from)
        };
        let delete = |what: &str| desk.run(&format!("dictionary delete {what} {store}"));
        let ids = Vec::from_iter((1..=21).map(register));
        assert_eq!([history_of(&ids[0]), history_of(&ids[20])], [Some("game".into()), None]);
        assert!(
            desk.ok(&format!("dictionary list {store}"))
                .contains(&format!("(was game)  {}", ids[0]))
        );
        delete(&ids[0]).expect(2, "is an earlier id of the name game");
        if !store.is_empty() {
            let purge = desk.run(&format!("dictionary purge {} {store}", ids[0]));
            assert!(purge.status != 0 && purge.err.contains("is an earlier id"), "{}", purge.err);
        }

        register(22);
        assert_eq!(history_of(&ids[0]), None);
        for what in [&ids[0][..], "game", &ids[1]] {
            delete(what).expect(0, "");
        }
    }
}
