//! `english:games` and its defaults.

use rungs::Dictionary;
use rungs_core::dictionary::BuiltIn;
use serde_json::json;
use test_support::desk::Desk;

/// The list before it was widened. Callers keep this id to repeat their results.
const EARLIER_ID: &str = "sha256:08ccb33580827d2e4544d6356c116ab6ebbc3e493013ea2b078ce732dd1b711c";
const GOLDEN: &str = "\
cube -> cash  4 steps: cube cure care case cash
prim -> rear  5 steps: prim pram tram team tear rear
camp -> mine  4 steps: camp came cane mane mine
";

const GOLDEN_FLAGS: &str = "--count 3 --word-length 4 --steps 4..6";

#[test]
fn the_earlier_id_gives_its_puzzles_wherever_it_is_asked_for() {
    let (served, alone) = (Desk::served(), Desk::new());
    alone.ok("dictionary register small small.txt --store kept");
    for (desk, store) in [(&served, ""), (&alone, ""), (&alone, "--store kept")] {
        let line = format!("generate --dictionary {EARLIER_ID} {GOLDEN_FLAGS} {store}");
        assert_eq!(desk.ok(&line), GOLDEN);
        desk.run(&format!("dictionary delete {EARLIER_ID} {store}")).expect(2, "built-in");
        let shown = desk.ok(&format!("dictionary show {store}"));
        assert!(shown.contains(&format!("earlier: {EARLIER_ID}")), "{shown}");
    }
    let export = format!("dictionary export {EARLIER_ID}");
    assert!(served.ok(&export) == alone.ok(&export));
}

#[test]
fn the_list_from_before_slurs_were_refused_gives_its_puzzles() {
    let id = "sha256:07c3f8fc748557a5dfe5df782e5cd491f3e10b9003a5e384e238eb47ce7315ce";
    assert_eq!(
        Desk::new().ok(&format!("generate --dictionary {id} {GOLDEN_FLAGS}")),
        "yard -> neon  6 steps: yard yarn barn born boon noon neon\n\
         malt -> tide  4 steps: malt male mile tile tide\n\
         soap -> life  6 steps: soap soak sock lock lick lice life\n"
    );
}

#[test]
fn the_wider_list_accepts_more_and_shows_less() {
    let wider = Dictionary::english_games();
    let earlier = Dictionary::built_in(EARLIER_ID).unwrap();
    let entry = |list: &Dictionary, word| {
        list.entries().find(|entry| entry.word == word).map(|entry| (entry.rarity, entry.hidden))
    };
    for (word, before, now) in [
        ("lede", None, (90, false)),
        ("unmute", None, (40, false)),
        ("heil", Some((80, false)), (80, true)),
        ("linker", Some((30, false)), (40, false)),
    ] {
        assert_eq!((entry(&earlier, word), entry(&wider, word)), (before, Some(now)), "{word}");
    }
    assert_eq!((earlier.related_pairs().len(), earlier.clue("cold")), (0, None));
    assert!(wider.related_pairs().any(|pair| pair == ("cold", "warm")));
}

#[test]
fn french_and_spanish_fold_what_players_type() {
    for desk in [Desk::served(), Desk::new()] {
        let ladder = |line: &str| desk.json(&format!("solve {line}")).remove(0)["ladder"].clone();
        assert_eq!(ladder("CÔTÉ cône --dictionary french:games"), json!(["cote", "cone"]));
        assert_eq!(ladder("CAÑA cána --dictionary spanish:games"), json!(["caña", "cana"]));
        let names = desk.json("dictionary list").into_iter().map(|row| row["name"].clone());
        assert!(names.eq(["english", "english:games", "french:games", "spanish:games"]));
    }
}

#[test]
fn its_name_cannot_be_moved() {
    let desk = Desk::served();
    desk.run("dictionary delete english:games").expect(2, "built-in");
    for desk in [desk, Desk::new()] {
        desk.run("dictionary register english:games small.txt --replace").expect(2, "built-in");
    }
}

#[test]
fn ends_are_base_forms_unless_asked_otherwise() {
    let (desk, games) = (Desk::served(), Dictionary::english_games());
    let three_letters: Vec<_> = games.entries().filter(|entry| entry.word.len() == 3).collect();
    let rarity = |word: &serde_json::Value| {
        three_letters.iter().find(|entry| word == entry.word).unwrap().rarity
    };
    let rarest = |flags: &str| {
        let rows = desk.json(&format!(
            "generate --dictionary english:games --count 300 --word-length 3 {flags}"
        ));
        let ends = rows.iter().flat_map(|row| [rarity(&row["begin"]), rarity(&row["end"])]).max();
        let inner = rows.iter().flat_map(|row| {
            let ladder = row["ladder"].as_array().unwrap();
            ladder[1..ladder.len() - 1].iter().map(rarity)
        });
        (ends.unwrap(), inner.max().unwrap())
    };
    assert_eq!(rarest(""), (30, 35));
    assert_eq!(rarest("--common-rarity 20"), (20, 20));
    assert_eq!(rarest("--endpoint-rarity 10"), (10, 35));
    assert_eq!(rarest("--endpoint-rarity any"), (90, 35));
    assert_eq!(rarest("--common-rarity any").0, 30);
}

#[test]
fn hints_keep_to_everyday_words() {
    let desk = Desk::served();
    let review = |flags: &str| {
        desk.json(&format!("check foam --end flat --dictionary english:games {flags}")).remove(0)
    };
    let (everyday, any) = (review(""), review("--common-rarity any"));
    assert_eq!((&any["hint"], &any["hint_steps"]), (&"flam".into(), &2.into()));
    assert_eq!((&everyday["hint"], &everyday["steps_left"]), (&"roam".into(), &2.into()));
}

#[test]
fn a_hint_shows_the_steps_along_it_or_how_far_to_go_back() {
    for desk in [Desk::served(), Desk::new()] {
        for (attempt, ending) in [
            ("fish --end bird", "4 steps left, try wish (6 steps that way): fish\n"),
            ("day --end off", " steps left, no hint: day\n"),
        ] {
            let shown = desk.ok(&format!("check {attempt}"));
            assert!(shown.ends_with(ending), "{shown}");
        }
        desk.write("words", "word,rarity\ncat,0\ncot,0\ndot,0\ncar,5\ncur,5\ncub,0\n");
        let check = "check cat car cur cub --end dot --words words --common-rarity 0";
        assert!(desk.ok(check).contains(", undo 2 steps for a hint: "));
        assert!(desk.ok(&format!("{check} --forbid-repeats")).contains("dead end, undo 3 steps"));
    }
}

#[test]
fn slurs_and_obscenities_are_words_only_of_the_earlier_lists() {
    let desk = Desk::new();
    for (name, refused, hidden) in [
        ("english:games", "cunt cunts fucking niggers kike spics wop shitty", "chink cock dyke"),
        ("french:games", "pute putes merde emmerder negre youpin", "baiser chatte raton"),
        ("spanish:games", "puta coño jodieron mierda maricon sudacas", "coger concha polla"),
    ] {
        let marks = |dictionary: &str, words: &str| {
            let rows = desk.json(&format!("dictionary look-up {words} --dictionary {dictionary}"));
            Vec::from_iter(rows.iter().map(|row| (row["rarity"].is_u64(), row["hidden"] == true)))
        };
        let earlier = BuiltIn::find(name).unwrap().earlier_ids().next().unwrap().to_string();
        assert!(marks(name, refused).iter().all(|&(is_listed, _)| !is_listed), "{name}");
        assert!(marks(name, hidden).iter().all(|&marks| marks == (true, true)), "{name}");
        assert!(marks(&earlier, refused).iter().all(|&marks| marks == (true, true)), "{name}");
    }
    assert!(!desk.ok("solve cent aunt --output all").contains("cunt"));
}

#[test]
fn rare_spellings_and_forms_of_a_slur_are_refused_or_hidden() {
    for (name, refused, hidden) in [
        ("english:games", "hunkey hunkeys hunkies pickney goyim jewie faggotings mongol", "hunky"),
        ("french:games", "mulatre mulatres goyim kafirs baisable", "negrier"),
        ("spanish:games", "encoñar encoñado mayate mayates vergazo", "coñearse"),
    ] {
        let list = Dictionary::built_in(name).unwrap();
        let is_hidden = |word| list.entries().find(|entry| entry.word == word).map(|it| it.hidden);
        for word in refused.split(' ') {
            assert_eq!(is_hidden(word), None, "{word}");
        }
        assert_eq!(is_hidden(hidden), Some(true), "{hidden}");
    }
}

#[test]
fn a_word_for_people_is_an_end_only_of_a_related_pair() {
    for (name, people) in [
        ("english:games", ["black", "white", "kid", "mom", "woman", "aunt", "polish", "orthodox"]),
        ("french:games", ["noir", "blanc", "fille", "mere", "femme", "tante", "natif", "pape"]),
        ("spanish:games", ["negro", "chino", "niño", "mama", "mujer", "tio", "ruso", "sueco"]),
    ] {
        let list = Dictionary::built_in(name).unwrap();
        let entries = list.entries().filter(|entry| people.contains(&entry.word));
        assert!(entries.map(|entry| (entry.rarity, entry.hidden)).eq([(35, false); 8]), "{name}");
    }
    for desk in [Desk::served(), Desk::new()] {
        let has_black = |flags: &str| {
            let run = desk.run(&format!("generate --count 2000 --related --max-rarity 35 {flags}"));
            assert!(run.out.contains(" -> "), "{}", run.err);
            run.out.contains("black -> white")
        };
        assert!(has_black("") && !has_black("--endpoint-rarity 30"));
    }
}

#[test]
fn it_is_the_default_and_its_puzzles_all_fit_a_book() {
    let desk = Desk::new();
    let run = desk.run("generate --count 100");
    assert_eq!((run.status, &run.err[..]), (0, ""));
    assert_eq!(run.out, desk.ok("generate --count 100 --dictionary english:games"));
    assert_eq!(desk.write("puzzles.txt", run.out).run("book puzzles.txt").expect(0, "").err, "");
}

#[test]
fn a_copy_keeps_its_settings_whether_or_not_it_is_edited() {
    let desk = Desk::new();
    let export = desk.ok(&format!("dictionary export {EARLIER_ID}"));
    let (marker, lines) = export.split_once('\n').unwrap();
    assert!(
        marker.ends_with("format=2 words=255191 common_rarity=35 endpoint_rarity=30 language=en")
    );
    let format_1 =
        format!("# rungs dictionary format=1 words=255191\n{}", lines.replace("\t\t", ""));
    let edited = export.replace("words=255191", "words=255192") + "zzzzzzzzzzz\t80\t0\n";
    for (copy, has_same_id) in [(&export, true), (&format_1, true), (&edited, false)] {
        let registered =
            desk.write("copy", copy).ok("dictionary register copy copy --store kept --replace");
        assert_eq!(registered.contains(EARLIER_ID), has_same_id);
        assert_eq!(
            desk.ok(
                "generate --dictionary copy --store kept --count 3 --word-length 4 --steps 4..6"
            ),
            GOLDEN
        );
    }
    desk.write("old", format_1).write("more", "zzzzzzzzzzz\n");
    for words in ["--words old --fold accents".into(), format!("--words more --base {EARLIER_ID}")]
    {
        assert_eq!(desk.ok(&format!("generate {words} {GOLDEN_FLAGS}")), GOLDEN);
    }
}

#[test]
fn commands_that_publish_say_once_that_no_word_is_hidden() {
    for desk in [Desk::served(), Desk::new()] {
        desk.write("pairs", "cold warm\ncord ward\n").write("hidden", "lone\n");
        for (command, notes) in [
            ("generate --count 2", 1),
            ("schedule --start 2027-01-04 --days 1", 1),
            ("book pairs", 1),
            ("solve cold warm", 0),
        ] {
            let count = |flags: &str| {
                let run = desk.run(&format!("{command} --words small.txt {flags}")).expect(0, "");
                run.err.matches("hides no word").count()
            };
            assert_eq!((count(""), count("--hidden hidden")), (notes, 0), "{command}");
        }
    }
}
