//! `rungs book`. CI also prints books with a browser, and measures their pages.

use std::collections::BTreeSet;

use serde_json::Value;
use test_support::desk::{Desk, cube};

/// Each piece of text between the two marks.
fn between<'a>(html: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    html.split(open).skip(1).map(|rest| rest.split_once(close).unwrap().0).collect()
}

/// A grid's rows, with a dot for an empty box.
fn rows(grid: &str) -> String {
    let row = |row: &str| {
        let boxes = between(row, "<span", "</span>").into_iter();
        let letters = boxes.map(|square| square.split_once('>').unwrap().1);
        String::from_iter(letters.map(|letter| if letter.is_empty() { "." } else { letter }))
    };
    Vec::from_iter(between(grid, "class=\"row", "</div>").into_iter().map(row)).join(" ")
}

fn grids(html: &str) -> Vec<String> {
    between(html, "<section", "</section>").into_iter().map(rows).collect()
}

fn clues(html: &str) -> Vec<String> {
    let clues = |grid| between(grid, "<bdi>", "</bdi>").join("|");
    between(html, "<section", "</section>").into_iter().map(clues).collect()
}

fn answers(html: &str) -> Vec<String> {
    between(html, "<ol", "</ol>")
        .into_iter()
        .map(|ol| between(ol, "<li>", "</li>").join(" "))
        .collect()
}

fn example(html: &str) -> Option<String> {
    between(html, "<aside", "</aside>").pop().map(rows)
}

#[test]
fn gives_letters_only_where_the_key_would_not_be_the_only_answer() {
    let desk = Desk::new();
    desk.write("pairs.csv", "date,begin,end\n2027-05-01,COLD,warm\nWeek 2,cold,card\n");
    let html = desk.ok("book pairs.csv --words small.txt");
    assert_eq!(grids(&html), ["cold .... c... .... warm", "cold .... card"]);
    assert_eq!(answers(&html), ["cold cord card ward warm", "cold cord card"]);
    assert!(html.contains("Saturday, May 1, 2027") && html.contains("Week 2"));
    assert!(!html.contains("://") && !html.contains("<script"), "it is not self-contained");
}

#[test]
fn titles_dates_clues_and_words_stay_text() {
    let desk = Desk::new();
    desk.write("imprint.txt", "<img>");
    desk.write("marks.txt", "<a>\n<b>\n<b&\n").write(
        "pairs.jsonl",
        r#"{"begin": "<a>", "end": "<b&", "date": "<u>", "title": "<q>{{7*7}}", "clues": ["<s>\"\u202e"]}"#,
    );
    let front = "--title </title><script> --author <em> --imprint imprint.txt";
    let html = desk.ok(&format!("book pairs.jsonl --words marks.txt --keep-symbols {front}"));
    assert_eq!(grids(&html), ["&lt;a&gt; ... &lt;b&amp;"]);
    assert_eq!(clues(&html), ["&lt;s&gt;&quot;\\u{202e}"]);
    assert!(html.contains("&lt;script&gt;") && html.contains("&lt;q&gt;{{7*7}}"));
    assert!(html.contains("&lt;em&gt;") && html.contains("&lt;img&gt;"));
    assert!(
        !["<script", "<a>", "<u>", "<q>", "<s>", "<em>", "<img"]
            .iter()
            .any(|tag| html.contains(tag))
    );
}

#[test]
fn goes_above_par_to_avoid_a_hidden_word_and_leaves_out_a_pair_that_cannot() {
    let desk = Desk::new();
    desk.write("words.txt", "cape\nrape\nripe\ncope\nrope\nraps\nlone\n")
        .write("rude.txt", "rape\n");
    desk.write("pairs.txt", "cape ripe\ncape raps\ncape lone\ncape cope\n");
    let run = desk
        .run("book pairs.txt --words words.txt --hidden rude.txt")
        .expect(3, "line 2: cape -> raps: left out, since every ladder needs a rare or a hidden")
        .expect(3, "line 3: cape -> lone: left out, since no ladder")
        .expect(3, "line 4: cape -> cope: left out, since it has no word to fill in");
    assert_eq!(answers(&run.out), ["cape cope rope ripe"]);
    assert_eq!(grids(&run.out), ["cape c... .... ripe"]);
    assert!(run.out.contains("3 steps") && !run.out.contains("shortest"));

    let none = desk.write("none.txt", "cold lone\n").run("book none.txt --words small.txt");
    assert_eq!(none.expect(2, "no puzzle").out, "");
}

#[test]
fn prints_an_authors_ladder_only_if_it_is_sound() {
    for desk in [Desk::new(), Desk::served()] {
        desk.write("rude.txt", "word\n").write(
            "own.csv",
            "begin,end,ladder\n\
             cold,warm,cold cord word ward warm\n\
             cold,warm,cold card ward warm\n\
             cold,warm,cold wold word ward warm\n\
             cold,warm,cold cord card cord word ward warm\n\
             cold,warm,cold cord card\n\
             cold,warm,\n",
        );
        let run = desk
            .run("book own.csv --words small.txt --hidden rude.txt")
            .expect(3, "line 2: cold -> warm: it shows the hidden word word")
            .expect(3, "line 3: cold -> warm: left out, since its own ladder is not sound")
            .expect(3, "\"cold\" to \"card\" is not one move")
            .expect(3, "\"wold\" is not listed")
            .expect(3, "it has \"cord\" twice")
            .expect(3, "it stops at \"card\"")
            .expect(3, "lacks 4 rows");
        assert_eq!(answers(&run.out), ["cold cord word ward warm", "cold cord card ward warm"]);
        assert_eq!(grids(&run.out), ["cold .... w... .... warm", "cold .... c... .... warm"]);
    }
}

#[test]
fn a_ladder_too_far_above_par_for_givens_is_left_out_alone_unless_it_has_clues() {
    // A Gray code changes one letter at each step.
    let word = |n: u32| format!("{:014b}", n ^ n >> 1).replace('0', "a").replace('1', "b");
    let ladder = Vec::from_iter((0..40).map(word));
    let (long, clues) = (ladder.join(" "), ["x"; 38].join("|"));
    let short = ladder[..3].join(" ");
    let row = |ladder: &str, clues: &str| {
        format!("{},{},{ladder},{clues}\n", &ladder[..14], &ladder[ladder.len() - 14..])
    };
    let desk = Desk::new();
    let rows = [row(&short, ""), row(&long, ""), row(&long, &clues)].concat();
    desk.write("cube.txt", cube(14)).write("own.csv", format!("begin,end,ladder,clues\n{rows}"));
    let run = desk.run("book own.csv --words cube.txt").expect(3, "too far above par");
    assert_eq!(answers(&run.out), [short, long]);
}

#[test]
fn clues_take_the_place_of_givens_and_must_suit_the_ladder() {
    let desk = Desk::new();
    desk.write("clues.csv", "word,clue\ncord,Rope\nward,Hospital room\nwarm,Not cool\n").write(
        "own.csv",
        "begin,end,ladder,title,clues\n\
         cold,warm,cold cord card ward warm,Thaw,|Ace or king|\n\
         cold,warm,cold cord card ward warm,,a|b|c|d|e\n\
         cold,warm,,,\n\
         cold,warm,cold cord card ward warm,,a|b\n\
         cold,warm,,,a|b|c\n",
    );
    let run = desk
        .run("book own.csv --words small.txt --clues-from clues.csv --clues")
        .expect(3, "line 5: cold -> warm: left out, since it has 2 clues for 5 words")
        .expect(3, "line 6: cold -> warm: left out, since it has clues, but not the ladder")
        .expect(3, r#"has no clue for "card";"#);
    assert_eq!(clues(&run.out), ["Rope|Ace or king|Hospital room", "b|c|d", "Rope|Hospital room"]);
    let blank = "cold .... .... .... warm";
    assert_eq!(grids(&run.out), [blank, blank, "cold .... c... .... warm"]);
    assert!(run.out.contains(">Thaw<"));

    let unasked = desk.run("book own.csv --words small.txt --clues-from clues.csv");
    assert_eq!(clues(&unasked.out), ["Ace or king", "b|c|d", ""]);
}

#[test]
fn speaks_the_language_of_its_dictionary_or_of_its_flag() {
    let desk = Desk::new();
    desk.write("pairs.csv", "date,begin,end\n2027-08-01,cold,warm\n");
    for (tag, lang, phrases) in [
        ("fr-CA", "fr", ["Dimanche 1er août 2027", "4 étapes · facile", "Solutions", "Nom\u{a0}:"]),
        ("ES", "es", ["Domingo, 1 de agosto de 2027", "4 pasos · fácil", "Soluciones", "Fecha:"]),
        ("de", "de", ["Sonntag, 1. August 2027", "4 Schritte · leicht", "Lösungen", "Datum:"]),
        ("pl", "en", ["Sunday, August 1, 2027", "4 steps · easy", "Answers", "Name:"]),
    ] {
        let stored = desk.ok(&format!("dictionary export --words small.txt --language {tag}"));
        desk.write("stored.tsv", stored);
        for flags in ["--words stored.tsv".into(), format!("--words small.txt --language {tag}")] {
            let run = desk.run(&format!("book pairs.csv {flags}")).expect(0, "");
            assert!(run.out.contains(&format!("<html lang=\"{lang}\">")));
            assert!(phrases.iter().all(|phrase| run.out.contains(phrase)), "{flags}");
            assert_eq!(
                run.err.contains("is in English, since it has none in \"pl\""),
                lang == "en"
            );
        }
    }
}

#[test]
fn a_box_holds_a_letter_with_its_marks() {
    let desk = Desk::new();
    desk.write("hindi.txt", "काम\nनाम\nनाक\n").write("pairs.txt", "काम नाक\n");
    let html = desk.ok("book pairs.txt --words hindi.txt");
    assert_eq!(grids(&html), ["काम .. नाक"]);
    assert!(html.contains("<span>का</span><span>म</span>"));
}

#[test]
fn levels_have_headings_only_when_they_rise() {
    let desk = Desk::new();
    let of = |level| desk.ok(&format!("generate --count 2 --word-length 3 --difficulty {level}"));
    let (easy, hard) = (of("easy"), of("hard"));
    let headings = |rows: &[&str]| {
        let html = desk.write("rows.txt", rows.concat()).ok("book rows.txt");
        between(&html, "<h2>", "</h2>").join(" ")
    };
    assert_eq!(headings(&[&easy, &hard]), "Easy Hard Answers");
    assert_eq!(headings(&[&easy, &hard, &easy]), "Answers");
}

#[test]
fn by_level_sorts_by_difficulty_and_keeps_the_order_of_ties() {
    let desk = Desk::new();
    let rules = "--max-rarity 35";
    let mut rows = desk.json(&format!("generate --count 40 --word-length 3 --steps 3..7 {rules}"));
    let lines = |rows: &[Value]| String::from_iter(rows.iter().map(|row| format!("{row}\n")));
    desk.write("mixed.jsonl", lines(&rows));
    rows.sort_by_key(|row| row["difficulty"].as_u64().unwrap());
    desk.write("sorted.jsonl", lines(&rows));
    let book = |flags: &str| desk.ok(&format!("book {flags} {rules}"));
    let sorted = book("mixed.jsonl --by-level");
    assert!(sorted == book("sorted.jsonl") && sorted.contains("<h2>Medium</h2>"));
    assert_ne!(answers(&sorted), answers(&book("mixed.jsonl")));
}

#[test]
fn only_a_few_puzzles_on_loose_sheets_are_a_handout_and_only_a_bound_book_counts_its_pages() {
    let desk = Desk::new();
    desk.write("few.txt", "cold warm\n").write("many.txt", "cold warm\n".repeat(20));
    desk.write("imprint.txt", "First edition");
    let too_thin =
        "rungs: the book has 6 pages, but Amazon KDP binds no fewer than 24; add puzzles";
    for (flags, is_handout, count) in [
        ("few.txt", true, None),
        ("few.txt --large-print", true, None),
        ("many.txt", false, None),
        ("few.txt --imprint imprint.txt", false, None),
        ("few.txt --paper 6x9", false, Some(too_thin)),
    ] {
        let run = desk.run(&format!("book {flags} --words small.txt --author Nemo")).expect(0, "");
        assert_eq!(run.out.contains("Name:<i></i>Date:"), is_handout, "{flags}");
        assert_eq!(run.out.contains("<nav>"), !is_handout, "{flags}");
        assert!(run.out.contains(">Nemo<"), "{flags}");
        assert_eq!(run.err.lines().find(|line| line.contains("pages")), count, "{flags}");
    }
}

#[test]
fn an_imprint_is_read_however_it_was_saved_or_else_refused() {
    let desk = Desk::new();
    desk.write("pairs.txt", "cold warm\n");
    let run = |bytes: &[u8], flags: &str| {
        desk.write("imprint.txt", bytes);
        desk.run(&format!("book pairs.txt --words small.txt --imprint imprint.txt {flags}"))
    };
    let utf16 = "\u{feff}© Été\r\n\r\n#1, of 2".encode_utf16().flat_map(u16::to_le_bytes);
    let windows = b"\xa9 \xc9t\xe9\r\n\r\n#1, of 2\r\n";
    for (bytes, flags) in [
        ("© Été\n\n#1, of 2\n".as_bytes(), ""),
        ("\u{feff}\r©\tE\u{301}te\u{301} \r \r#1, of 2\r\r".as_bytes(), ""),
        (&Vec::from_iter(utf16), ""),
        (windows, "--encoding windows-1252"),
    ] {
        let html = run(bytes, flags).expect(0, "").out;
        let page = between(&html, "class=\"imprint\"", "</div>")[0];
        assert_eq!(between(page, "auto\">", "</p>"), ["© Été", "", "#1, of 2"]);
    }
    for (bytes, cause) in [
        (&windows[..], "imprint.txt: line 1: it is not UTF-8"),
        (b" \n\n", "imprint.txt: it has no text"),
        (b"{\\rtf1\\ansi First edition}", "imprint.txt: it is rich text"),
        ("line\n".repeat(67).as_bytes(), "--imprint takes 67 lines, and its page holds 66"),
        (&[b'x'; 2 << 20], "limit of 1 MiB"),
    ] {
        assert_eq!(run(bytes, "").expect(2, cause).out, "");
    }
    let long = "W".repeat(200);
    let crowded = format!("--title {long} --author {long} --paper 5x8 --large-print");
    run(b"x", &crowded).expect(2, "--title and --author would not fit");
}

#[test]
fn large_print_keeps_its_boxes_large_or_says_so() {
    let desk = Desk::new();
    // The side of the boxes in pixels, whether the clues are listed below, and standard error.
    let print = |letters: usize, clue: &str| {
        let words = ["aa", "ab", "bb"].map(|end| "a".repeat(letters - 2) + end);
        let ladder = words.join(" ");
        desk.write("words.txt", words.join("\n")).write(
            "own.csv",
            format!("begin,end,ladder,clues\n{},{},{ladder},{clue}\n", words[0], words[2]),
        );
        let run =
            desk.run("book own.csv --words words.txt --paper 6x9 --large-print").expect(0, "");
        assert_eq!(clues(&run.out), [clue]);
        let grid = between(&run.out, "<section", "</section>")[0];
        let side: u32 = between(grid, "--box: ", "px")[0].parse().unwrap();
        (side, grid.contains("listed"), run.err)
    };
    for (letters, clue, is_listed) in [
        (5, "A clue that is far too long for two short lines", false),
        (6, "Incomprehensibly", true),
        (8, "Short", true),
    ] {
        let (side, listed, err) = print(letters, clue);
        assert!(side >= 48 && listed == is_listed && !err.contains("boxes"), "{clue}: {side}");
    }
    let (side, _, err) = print(10, "Short");
    assert_eq!(side, 39);
    assert!(err.contains("smaller than usual in 1 of the puzzles, down to 10.3 mm in number 1"));
}

#[test]
fn the_example_keeps_to_the_rules_and_gives_nothing_away() {
    let desk = Desk::new();
    for rules in ["--max-rarity 35", "--max-rarity 35 --insert-delete --anagram"] {
        desk.write("rows.txt", desk.ok(&format!("generate --count 60 --word-length 3 {rules}")));
        let html = desk.ok(&format!("book rows.txt {rules}"));
        let example = example(&html).unwrap();
        assert_eq!(desk.json(&format!("check {example} {rules}"))[0]["verdict"], "solved");
        let words = Vec::from_iter(example.split(' '));
        for answer in answers(&html) {
            let answer = Vec::from_iter(answer.split(' '));
            let is_shown = |step: &[&str]| {
                words.windows(2).any(|own| BTreeSet::from_iter(own) == BTreeSet::from_iter(step))
            };
            assert!(!answer.windows(2).any(is_shown), "{example} gives away {answer:?}");
        }
        let is_free = rules.contains("--anagram");
        assert_eq!(words.iter().any(|word| word.len() != words[0].len()), is_free, "{example}");
        assert_eq!(html.contains("add or remove") && html.contains("instead rearrange"), is_free);
    }
    // Every ladder of this list shares a step with the puzzle.
    let html = desk.write("rows.txt", "cold warm\n").ok("book rows.txt --words small.txt");
    assert_eq!(example(&html), None);
}

#[test]
fn paper_is_named_or_measured_and_refused_if_it_is_too_small() {
    let desk = Desk::new();
    desk.write("pairs.txt", "cold warm\n");
    let on = |paper: &str| desk.run(&format!("book pairs.txt --words small.txt --paper {paper}"));
    for (paper, size) in [
        ("A5", "148.0mm 210.0mm"),
        ("6x9", "152.4mm 228.6mm"),
        ("5.5x8.5in", "139.7mm 215.9mm"),
        ("156x234", "156.0mm 234.0mm"),
        ("156mmx234mm", "156.0mm 234.0mm"),
    ] {
        assert!(on(paper).expect(0, "").out.contains(&format!("size: {size};")), "{paper}");
    }
    for paper in
        ["b5", "6x", "0x9", "6x234", "nanxinf", "6x9mm", "15x23cm", "6x4", "4x6 --large-print"]
    {
        assert_eq!(on(paper).expect(2, "--paper").out, "");
    }
}
