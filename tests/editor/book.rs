//! `rungs book`. CI also prints one with a browser.

use crate::desk::Desk;

/// Each grid's rows, with a dot for an empty box.
fn grids(html: &str) -> Vec<String> {
    let row = |line: &str| {
        let boxes = line.split("<span>").skip(1).map(|cell| cell.split_once("</span>").unwrap().0);
        String::from_iter(boxes.map(|letter| if letter.is_empty() { "." } else { letter }))
    };
    let grid = |section: &str| {
        Vec::from_iter(section.lines().filter(|line| line.contains("<span>")).map(row)).join(" ")
    };
    html.split("<section").skip(1).map(grid).collect()
}

#[test]
fn gives_letters_only_where_the_key_would_not_be_the_only_answer() {
    let desk = Desk::new();
    desk.write("pairs.csv", "date,begin,end\n2027-05-01,COLD,warm\n2027-05-02,cold,card\n");
    let html = desk.ok("book pairs.csv --words small.txt --paper letter");
    assert_eq!(grids(&html), ["cold .... c... .... warm", "cold .... card"]);
    let (puzzles, answers) = html.split_once("Answers").unwrap();
    assert!(puzzles.contains("size: letter") && puzzles.contains("2027-05-02"));
    assert!(answers.contains("cold, cord, card, ward, warm") && !puzzles.contains("cord"));
    assert!(!html.contains("http") && !html.contains("<script"), "it is not self-contained");
}

#[test]
fn titles_dates_and_words_stay_text() {
    let desk = Desk::new();
    desk.write("marks.txt", "<a>\n<b>\n<b&\n")
        .write("pairs.jsonl", r#"{"begin": "<a>", "end": "<b&", "date": "<i>"}"#);
    let html = desk
        .ok("book pairs.jsonl --words marks.txt --keep-symbols --title </title><script>{{7*7}}");
    assert_eq!(grids(&html), ["&lt;a&gt; ... &lt;b&amp;"]);
    assert!(
        html.contains("&lt;script&gt;{{7*7}}")
            && !["<script", "<a>", "<i>"].iter().any(|tag| html.contains(tag))
    );
}

#[test]
fn says_what_it_left_out_and_what_needs_a_second_look() {
    let desk = Desk::new();
    desk.write("rude.txt", "ward\n").write("pairs.txt", "cold lone\ncold cord\ncold warm\n");
    let run = desk.run("book pairs.txt --words small.txt --hidden rude.txt");
    let run = run
        .expect(3, "line 1: cold -> lone: left out, since no ladder")
        .expect(3, "line 2: cold -> cord: left out");
    assert_eq!(
        grids(&run.expect(3, "line 3: cold -> warm: its answer shows the hidden ward").out).len(),
        1
    );
    assert_eq!(
        desk.write("none.txt", "cold lone\n")
            .run("book none.txt --words small.txt")
            .expect(2, "no puzzle")
            .out,
        ""
    );
}
