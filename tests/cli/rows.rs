//! Query and attempt files.

use std::io::Write;

use crate::desk::{Desk, Run, line_reader};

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
    let document = solve(&desk, "[\n {\"begin\": \"cold\", \"end\": \"warm\"}\n]", "--format csv");
    assert_eq!(document.expect(2, "not JSON Lines").out, "");
    assert_eq!(desk.run("solve --queries absent --format csv").expect(2, "absent").out, "");
    assert_eq!(solve(&desk, "", "--format csv").expect(0, "no rows").out.lines().count(), 1);
}

#[test]
fn a_slow_pipe_gets_each_answer_before_its_next_row() {
    for (command, rows) in [
        ("solve --queries -", ["cold warm\r", "\ncard ward\n# wait\n"]),
        ("solve --queries -", ["begin,end\ncold,warm\n\"open,quote\n", "card,ward\nhal"]),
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
        ("begin;end;words\ncold;warm;cold;cord;card", ""),
        ("{\"begin\":\"cold\",\"end\":\"warm\",\"words\":[\"cold\",\"cord\",\"card\"]}", ""),
    ] {
        let out =
            desk.write("a", content).ok(&format!("check --words small.txt --attempts a {flags}"));
        let review = "unfinished after 2 steps, par 4, 2 steps left, try ward: cold cord card";
        assert_eq!(out, format!("cold -> warm  {review}\n"), "{content:?}");
    }
}

#[test]
fn a_ladder_that_starts_with_a_heading_is_an_attempt() {
    let desk = Desk::new();
    let reviews = desk.write("a", "words wards\n").json("check --words small.txt --attempts a");
    assert_eq!(reviews[0]["begin"], "words");
}
