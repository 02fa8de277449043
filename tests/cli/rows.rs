//! Query and attempt files.

use std::io::Write;

use test_support::desk::{Desk, Run, SMALL, line_reader};

const ANSWERS: &str = "cold -> warm  4 steps, length 5\ncard -> ward  1 step, length 2\n";

fn solve(desk: &Desk, content: impl AsRef<[u8]>, flags: &str) -> Run {
    desk.write("q", content).run(&format!("solve --words small.txt --queries q {flags}"))
}

#[test]
fn every_form_of_query_file_gives_the_same_answers() {
    let desk = Desk::served();
    for content in [
        "cold warm\ncard ward",
        "\u{feff}# today\r\n\r\n  COLD \t Warm \r\ncard   ward\r",
        "cold,warm,\n,,\n\"card\", \"ward\"\n",
        "1;cold;warm\n2;card;ward\n",
        "cold -> warm\ncard → ward\n",
        "```text\n// pasted\ncold\u{a0}warm\ncard ward\n```\n",
        "sep=;\n#;end;begin\n1;warm;cold\n#N/A;ward;card\n",
        "begin\tend\ncold\twarm\n\u{feff}begin\tend\ncard\tward\n",
        "Spring pairs\nAuthor,Sam\n\nid,End Word,Start_Word\n1,warm,cold\n2,ward,card\n",
        "source,begin,end,note\nweb,cold,warm,\"two\nlines, \"\"here\"\"\"\nbook,card,ward,\n",
        "{\"begin\":\"cold\",\"end\":\"warm\",\"n\":1}\n{\"TARGET\": \"ward\", \"Start\": \"card\"}\n",
        "[\"cold\",\"warm\"]\n[\"card\",\"ward\"]\n",
    ] {
        assert_eq!(solve(&desk, content, "").expect(0, "").out, ANSWERS, "{content:?}");
    }
    let utf16 = "\u{feff}cold,warm\r\ncard,ward".encode_utf16().flat_map(u16::to_be_bytes);
    assert_eq!(solve(&desk, utf16.collect::<Vec<_>>(), "").expect(0, "").out, ANSWERS);
    assert_eq!(solve(&desk, "cold|warm\ncard|ward", "--delimiter |").expect(0, "").out, ANSWERS);
}

#[test]
fn a_bad_row_is_named_and_costs_no_other() {
    let desk = Desk::served();
    let giant = vec![b'x'; 3 << 20];
    for (row, cause) in [
        (&b"lone"[..], "no end word"),
        (b"Spring pairs,", "no end word"),
        (b"a,b,c", "fields"),
        (b"\"cold,warm", "quote"),
        (b"caf\xe9,cafe", "--encoding"),
        (b"{\"begin\": \"cold\"", "JSON"),
        (b"{\"begin\": \"cold\", \"end\": null}", "no end word"),
        (&giant, "1 MiB"),
    ] {
        for (header, line) in [("", "q: line 2: "), ("begin,end\n", "q: line 3: ")] {
            let content = [header.as_bytes(), b"cold,warm\n", row, b"\n\"card\",ward\n"].concat();
            let run = solve(&desk, content, "").expect(3, line).expect(3, cause);
            assert_eq!(run.expect(3, "1 row could not be read").out, ANSWERS);
        }
    }
}

#[test]
fn an_unclosed_note_swallows_no_rows() {
    let desk = Desk::served();
    let content = "begin,end,note\nword,cord,\"oops\ncold,warm,\ncard,ward,\"fine\"\n";
    assert_eq!(solve(&desk, content, "").expect(3, "line 2").out, ANSWERS);
}

#[test]
fn headings_among_queries_are_queries() {
    let desk = Desk::served();
    assert_eq!(solve(&desk, "cold warm\nsource target\ncard ward", "").out.lines().count(), 3);
    assert!(solve(&desk, "source target\n", "--no-header").out.starts_with("source -> target"));
}

#[test]
fn a_file_that_fails_as_a_whole_gives_no_output() {
    let desk = Desk::served();
    let document = solve(&desk, "[\n {\"begin\": \"cold\" \"end\": \"warm\"}\n]", "--format csv");
    assert_eq!(document.expect(2, "not valid JSON").expect(2, "line 2").out, "");
    assert_eq!(desk.run("solve --queries absent --format csv").expect(2, "absent").out, "");
    assert_eq!(solve(&desk, "", "--format csv").expect(0, "no rows").out.lines().count(), 1);
}

#[test]
fn a_slow_pipe_gets_each_answer_before_its_next_row() {
    for (command, rows) in [
        ("solve --queries -", ["cold warm\r", "\ncard ward\n# wait\n"]),
        ("solve --queries -", ["begin,end\ncold,warm\n\"open,quote\n", "card,ward\nhal"]),
        ("solve --queries -", [r#"[{"begin":"cold","end":"warm"}"#, r#",["card","ward"]"#]),
        ("solve --queries -", ["{\"begin\":\"cold\",\"end\":\"warm\"}\n", "card ward\n"]),
        ("solve --end warm --queries -", ["cold\n", "card\n"]),
        ("check --attempts -", ["answer\ncold cord\n", "card ward\n"]),
        ("check --attempts -", ["cold cord\n", "card ward\n"]),
    ] {
        let desk = Desk::new();
        let mut child = desk.spawn(&format!("{command} --words small.txt"));
        let (mut input, next_line) = (child.stdin.take().unwrap(), line_reader(&mut child));
        for (row, begin) in rows.into_iter().zip(["cold", "card"]) {
            input.write_all(row.as_bytes()).unwrap();
            assert!(next_line().starts_with(begin));
        }
        drop(input);
        child.wait().unwrap();
    }
}

/// The file fills several blocks, with bad rows, repeated headers and cells of two lines among them.
#[test]
fn any_number_of_threads_gives_the_same_output_and_messages() {
    const ROWS: usize = 9000;
    let (desk, words) = (Desk::new(), Vec::from_iter(SMALL.lines()));
    let padding = "x".repeat(40);
    let mut file = String::from("begin,end,ladder,note\n");
    for at in 0..ROWS {
        let [begin, end] = [at % 7, at / 7 % 7].map(|word| words[word]);
        file += &match at % 4001 {
            3000 => format!("{begin},{end},{begin},\"{at}\n{padding}\"\n"),
            _ => format!("{begin},{end},{begin},{at} {padding}\n"),
        };
        file += if at % 3500 == 3499 { "begin,end,ladder,note\na,b,c,d,e\n" } else { "" };
    }
    desk.write("rows.csv", file);
    let on =
        |line: &str, threads| desk.run(&format!("{line} --words small.txt --threads {threads}"));
    for command in ["solve --output all --queries", "check --attempts", "rate --queries"] {
        let line = format!("{command} rows.csv --keep-columns --format jsonl");
        let alone = on(&line, 1).expect(3, "2 rows could not be read");
        assert_eq!(alone.err.matches("repeated header").count(), 1, "{}", alone.err);
        assert!(alone.err.contains("header, line 3503,") && alone.err.contains("line 7006: "));
        assert_eq!(alone.out.lines().count(), ROWS);
        for (at, row) in alone.out.lines().enumerate() {
            let row: serde_json::Value = serde_json::from_str(row).unwrap();
            let note = row["note"].as_str().unwrap().split_whitespace().next().unwrap();
            assert_eq!((&row["index"], note), (&at.into(), &at.to_string()[..]));
            assert_eq!([&row["begin"], &row["end"]], [words[at % 7], words[at / 7 % 7]]);
        }
        let many = on(&line, 16);
        assert!((many.status, many.out, many.err) == (3, alone.out, alone.err), "{line}");
    }
    let puzzles =
        "generate --count 9000 --word-length 3 --dictionary english --format csv --threads";
    assert!(desk.ok(&format!("{puzzles} 1")) == desk.ok(&format!("{puzzles} 16")));
    on("solve cold warm", 0).expect(2, "--threads");
}

#[test]
fn batches_keep_within_the_limits_and_in_order() {
    let desk = Desk::served();
    let long = "é".repeat(50_000);
    let content = "cold warm\ncard ward\n".repeat(55_000) + &format!("{long} {long}\n").repeat(25);
    let out = solve(&desk, content, "").expect(0, "").out;
    let rest = out.strip_prefix(&ANSWERS.repeat(55_000)).expect("the answers are in order");
    assert_eq!(rest.lines().filter(|line| line.ends_with("is not a valid word)")).count(), 25);

    desk.write("a", "cold cord\ncard ward warm\n".repeat(5_500));
    let reviews = desk.json("check --words small.txt --attempts a");
    assert_eq!(reviews.len(), 11_000);
    assert!(reviews.iter().zip([1, 2].iter().cycle()).all(|(r, steps)| r["steps_taken"] == *steps));
}

#[test]
fn every_form_of_attempt_file_gives_the_same_review() {
    let desk = Desk::served();
    for (content, flags) in [
        ("cold cord card", "--end warm"),
        ("cold,cord,card,,", "--end warm"),
        ("\"cold cord\u{a0}card\",", "--end warm"),
        ("cold,warm,cold cord card", ""),
        ("cold -> cord -> card", "--end warm"),
        ("[\"cold\", \"cord\", \"card\"]", "--end warm"),
        ("player,words\nSam Lee,\"cold, cord, card\"", "--end warm"),
        ("word1,word2,word3,word4\ncold,cord,card,", "--end warm"),
        ("begin,end,words\ncold,warm,cold cord card", "--end lone"),
        ("begin,end,words\ncold,warm,\"cold\ncord\r\ncard\"", ""),
        ("begin;end;words\ncold;warm;cold;cord;card", ""),
        ("begin,end,ladder\ncold,warm,\"['cold', 'cord', 'card']\"", ""),
        ("begin,end,solution,ladder\ncold,warm,cold warm,cold cord card", ""),
        ("to,text\nwarm,\"Hm, so:\n\n# Plan\n<answer>cold, cord, card</answer>\"", ""),
        ("response\n1. Cold, 2. Cord; 3. Card!", "--end warm"),
        ("Solution\n\nbegin,end,words\ncold,warm,cold cord card", ""),
        ("id,try\n7,cold cord card", "--end warm --words-column try"),
        (r#"{"to":"warm","answer":"cold,warm","response":"**cold**, cord, card."}"#, ""),
        (r#"{"guess1":"cold","guess2":"cord","guess3":"card"}"#, "--end warm"),
        (r#"{"words":"cold cord card","time":{"start":"9:00","end":"9:05"}}"#, "--end warm"),
        (r#"{"words":"cold cord card","log":[{"from":"cold","to":"cord"}]}"#, "--end warm"),
        (r#"{"game":{"start":"cold","end":"warm","path":["cold","cord","card"]}}"#, ""),
        (
            r#"{"out":[{"t":"So <answer>cold cord card</answer>"}]}"#,
            "--end warm --words-column out.0.t",
        ),
        (r#"{"games":[{"words":["cold","cord","card"]}]}"#, "--begin cold --end warm"),
        ("{\n\"end\": \"warm\",\n\"words\": [\n\"cold\",\n\"cord\",\n\"card\"\n]\n}", ""),
        ("{\"begin\":\"cold\",\"end\":\"warm\",\"words\":[\"cold\",\"cord\",\"card\"]}", ""),
    ] {
        let out =
            desk.write("a", content).ok(&format!("check --words small.txt --attempts a {flags}"));
        let review = "unfinished after 2 steps, par 4, 2 steps left, try ward (2 steps that way): cold cord card";
        assert_eq!(out, format!("cold -> warm  {review}\n"), "{content:?}");
    }
}

#[test]
fn a_ladder_that_starts_with_a_heading_is_an_attempt() {
    let desk = Desk::new();
    let reviews = desk.write("a", "words wards\n").json("check --words small.txt --attempts a");
    assert_eq!(reviews[0]["begin"], "words");
}

#[test]
fn every_form_of_json_gives_the_same_answers() {
    let desk = Desk::served();
    let (a, b) = (r#""begin":"cold","end":"warm""#, r#""end":"ward","begin":"c\u0061rd""#);
    let padding = "\"pad\",".repeat(300_000);
    for content in [
        format!("[{{{a}}},{{{b}}}]"),
        format!("\u{feff}\r\n[\r\n {{{a}}},\r\n {{{b}}}\r\n]\r\n"),
        r#"[["cold","warm"],[7,"card","ward"]]"#.into(),
        format!(r#"{{"v":1,"tags":["x"],"easy":[{{{a}}}],"meta":{{"k":[]}},"hard":[{{{b}}}]}}"#),
        format!("{{\"title\":\"May\",\n\"puzzles\":[{{{a}}},\n{{{b}}}]}}"),
        format!(r#"{{"words":[{padding}"pad"],"puzzles":[{{{a}}},{{{b}}}]}}"#),
        format!("{{\n{a}\n}}\n{{\n{b},\"chat\":[{{\"role\":1}}]\n}}\n"),
        format!("{{\"chat\":[{{\"role\":1}}],{a}}}\n{{{b}}}"),
        format!("{{\"source\":\"web\",\"puzzle\":{{{a}}}}}\n{{\"n\":{{}},\"puzzle\":{{{b}}}}}"),
    ] {
        let run = solve(&desk, &content, "").expect(0, "");
        assert_eq!((&run.out[..], &run.err[..]), (ANSWERS, ""), "{content:.200}");
    }
    let credited = format!(r#"{{"by":[{{"name":"Sam"}}],"puzzles":[{{{a}}},{{{b}}}]}}"#);
    assert_eq!(solve(&desk, credited, "").expect(0, "passed over \"by\"").out, ANSWERS);
    for empty in ["[]\n", "{\"puzzles\": []}\n", "{\n\"puzzles\": []\n}"] {
        assert_eq!(solve(&desk, empty, "").expect(0, "no rows").out, "");
    }
}

#[test]
fn a_bad_row_of_json_is_named_and_costs_no_other() {
    let desk = Desk::served();
    let good = "[\"cold\",\"warm\"],\n[\"card\",\"ward\"]";
    for (row, cause) in [
        ("{\"begin\":\n\"cold\"}", "it has no end word"),
        ("{\"a\":1}", "it has no begin or end word under the keys \"a\""),
        ("{\"begin\":true,\"end\":\"a\"}", "its begin is not text"),
        (r#"{"a":{"from":"a","to":"b"},"b":{"from":"c","to":"d"}}"#, "several objects"),
    ] {
        let run = solve(&desk, format!("{{\"rows\":[\n\n{row},\n{good}]}}"), "");
        assert_eq!(run.expect(3, &format!("line 3: {cause}")).out, ANSWERS);
    }
    for first in ["{\"begin\":\"cold\",", "{\"begin\" 1}", "[]"] {
        let run = solve(&desk, format!("{first}\n{good}"), "");
        assert_eq!(run.expect(3, "line 1: ").out, ANSWERS);
    }
    let run = desk.write("a", "[\n\"cold\",\n\"cord\"\n]").run("check --attempts a");
    assert_eq!(run.expect(3, "a whole ladder").out, "");
}

#[test]
fn columns_can_be_named() {
    let desk = Desk::served();
    let flags = "--begin-column de --end-column à";
    for content in [
        "Titre\nÀ;start;De\nwarm;1;cold\nward;2;card",
        "{\"de\":\"cold\",\"à\":\"warm\",\"end\":1}\n{\"jeu\":{\"de\":\"card\",\"à\":\"ward\"}}",
    ] {
        assert_eq!(solve(&desk, content, flags).expect(0, "").out, ANSWERS, "{content}");
    }
    let paths = "{\"p\":{\"w\":[\"cold\",\"warm\"]}}\n{\"p.w.0\":\"card\",\"p.w.1\":\"ward\"}";
    assert_eq!(solve(&desk, paths, "--begin-column p.w.0 --end-column p.w.1").out, ANSWERS);
    let run = solve(&desk, "de,a\ncold,warm\n", flags);
    assert_eq!(run.expect(2, "--end-column names \"à\", but it has no such column").out, "");
}

#[test]
fn with_one_end_given_a_row_is_the_other_word() {
    let desk = Desk::served();
    let answers = "cold -> warm  4 steps, length 5\nword -> warm  2 steps, length 3\n";
    for (name, content, note) in [
        ("q", "cold\nword\n", ""),
        ("q", "cold,4\nword,2\n", ""),
        ("q", "[\"cold\", \"word\"]", ""),
        ("q", "{\"word\":\"cold\"}\n{\"start\":\"word\"}", ""),
        ("q", "id,word\n1,cold\n2,word\n", ""),
        ("q.csv", "word\ncold\nword\n", ""),
        ("q", "begin,end\ncold,lone\nword,lone\n", "did not use \"end\""),
    ] {
        let line = format!("solve --words small.txt --end warm --queries {name}");
        assert_eq!(desk.write(name, content).run(&line).expect(0, note).out, answers, "{content}");
    }
    let backwards = solve(&desk, "word\ncold\n", "--begin warm").expect(0, "").out;
    assert_eq!(backwards, "warm -> word  2 steps, length 3\nwarm -> cold  4 steps, length 5\n");
    assert_eq!(solve(&desk, "cold lone\n", "--end warm").expect(3, "one word").out, "");
}

#[test]
fn each_guess_is_told_once() {
    let desk = Desk::served();
    let joined = solve(&desk, "begin,end\ncold,warm\nbegin,end\ncard,ward\nbegin,end\n", "");
    assert_eq!(joined.err, "rungs: q: dropped a repeated header, line 3, and any later one\n");
    solve(&desk, "source,start,end\nweb,cold,warm", "").expect(0, "read \"start\", not \"source\"");

    let check =
        |content: &str| desk.write("a", content).run("check --words small.txt --attempts a");
    for content in [
        "{\"from\":\"cold\",\"to\":\"warm\",\"route\":1}\n{\"from\":\"cold\",\"to\":\"warm\",\"n\":1}",
        "from,to,route\ncold,warm,a\ncold,warm,b",
    ] {
        let run = check(content).expect(0, "");
        assert_eq!(run.err.matches("--words-column").count(), 1, "{}", run.err);
        assert_eq!(run.out.matches("unfinished after 0 steps").count(), 2);
    }
    assert_eq!(check("{\"from\":\"cold\",\"to\":\"warm\"}").err, "");
}

#[test]
fn bytes_that_do_not_fit_the_encoding_are_never_replaced() {
    let desk = Desk::served();
    let run = solve(&desk, b"cold warm\nco\x82 warm\ncard ward\n", "--encoding shift_jis");
    assert_eq!(run.expect(3, "line 2: it does not fit the encoding Shift_JIS").out, ANSWERS);
    let document = b"[[\"cold\",\"warm\"],\n[\"card\",\"ward\"],\n[\"caf\xe9\",\"cafe\"]]";
    for flags in ["", "--encoding shift_jis"] {
        let run = solve(&desk, document, flags).expect(2, "line 3: ");
        assert_eq!(run.expect(2, "--encoding").out, ANSWERS);
    }
}

#[test]
fn typed_words_are_read_as_a_row_is() {
    let desk = Desk::served();
    let check = |arguments: &[&str]| {
        Run::of(desk.command("check --words small.txt").args(arguments)).expect(0, "").out
    };
    for arguments in [
        &["cold, cord, card"][..],
        &["cold,", "cord,", "card"],
        &["cold,cord,card"],
        &["cold cord card"],
        &["cold", "→", "cord", "→", "card"],
        &["[\"cold\", \"cord\", \"card\"]"],
    ] {
        let review = "cold -> card  solved in 2 steps, par 2: cold cord card\n";
        assert_eq!(check(arguments), review, "{arguments:?}");
    }
    assert!(check(&["cold", "ice cream", "card"]).contains("is not a valid word"));
}
