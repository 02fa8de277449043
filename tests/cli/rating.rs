//! `rungs rate`, and the columns that it, `solve` and `check` carry through.

use serde_json::json;
use test_support::desk::Desk;

#[test]
fn a_generated_puzzle_is_rated_as_it_was_made() {
    let desk = Desk::served();
    let generate = "generate --count 20 --word-length 4 --steps 4..6 --dictionary english:games";
    let puzzles = desk.json(generate);
    desk.write("puzzles.txt", desk.ok(generate));
    let ratings = desk.json("rate --queries puzzles.txt --dictionary english:games");
    assert_eq!(ratings.len(), 20);
    for (puzzle, rating) in puzzles.iter().zip(&ratings) {
        for (column, value) in puzzle.as_object().unwrap() {
            assert!(column == "position" || rating[column] == *value, "{column}: {rating}");
        }
    }
}

#[test]
fn a_rating_names_hidden_words_and_gives_letters() {
    let desk = Desk::served();
    desk.write("rude.txt", "cord\n").write("q", "cold warm\ncold lone\nxold cold\ncord warm\n");
    let line = "rate --queries q --words small.txt --hidden rude.txt --givens";
    let text = desk.ok(line);
    assert_eq!(
        text,
        "cold -> warm  4 steps, easy (difficulty 4), 2 ladders (0 common), rarity 0, hidden cord, \
         at par cold cord card ward warm, no answer, since no ladder keeps to common words\n\
         cold -> lone  no ladder\nxold -> cold  no ladder (xold is not listed)\n\
         cord -> warm  3 steps, easy (difficulty 3), 2 ladders (2 common), rarity 0, hidden cord, \
         print cord c___ ____ warm: cord card ward warm\n"
    );
    assert_eq!(
        desk.ok(&format!("{line} --format csv")),
        "index,begin,end,outcome,steps,ladder_count,common_ladder_count,ladder,rarity,detours,\
         difficulty,level,hidden_words,pattern,answer\n\
         0,cold,warm,found,4,2,0,cold cord card ward warm,0,0,4,easy,cord,,\n\
         1,cold,lone,no_ladder,,,,,,,,,,,\n2,xold,cold,begin_unlisted,,,,,,,,,,,\n\
         3,cord,warm,found,3,2,2,cord card ward warm,0,0,3,easy,cord,cord c___ ____ warm,cord card ward warm\n"
    );
    let reviews = desk.write("rated", text).json("check --attempts rated --words small.txt");
    assert_eq!(reviews[3]["verdict"], "solved");
    let typed = desk.json("rate CÖLD warm --words small.txt --fold accents");
    assert_eq!((&typed[0]["steps"], typed[0].get("pattern")), (&json!(4), None));
}

#[test]
fn a_rows_own_ladder_is_its_answer_in_every_form() {
    let desk = Desk::new();
    let own = ["cord", "word", "ward", "card"];
    let (text, array) = (own.join(" "), json!(own));
    for content in [
        format!("begin,end,ladder\ncord,card,{text}"),
        format!(
            "begin,end,ladder,Answer\ncord,card,cord card,\"{}\"",
            own.join(",").to_uppercase()
        ),
        format!("cord,card,{text}"),
        format!("cord -> card  3 steps: {text}"),
        text.clone(),
        format!(r#"[{{"start":"cord","end":"card","solution":{array}}}]"#),
        format!(r#"{{"id":1,"puzzle":{{"from":"cord","to":"card","path":{array}}}}}"#),
        format!(r#"{{"answer":"{text}","metadata":{{"start_word":"cord","end_word":"card"}}}}"#),
    ] {
        let rows = desk.write("q", &content).json("rate --queries q --words small.txt --givens");
        assert_eq!((&rows[0]["answer"], &rows[0]["steps"]), (&array, &json!(1)), "{content}");
        // The second letter rules out a way back through `cord`.
        assert_eq!(rows[0]["pattern"], json!(["cord", "w___", "w___", "card"]));
    }
    let rated = desk.ok("rate --queries q --words small.txt");
    assert!(rated.ends_with(&format!("at par cord card, answer of 3 steps: {text}\n")), "{rated}");
}

#[test]
fn an_own_ladder_that_is_unsound_or_is_none_is_told() {
    let desk = Desk::served();
    desk.write("q", "begin,end,answer\ncold,ward,cold ward\ncold,cord,1\ncold,card,\n");
    let line = "rate --queries q --words small.txt";
    let run = desk.run(&format!("{line} --keep-columns --format csv"));
    let run = run
        .expect(0, "cold -> ward has no answer, since its own ladder is not sound (illegal move)");
    let out = run.expect(0, "something other than a ladder").out;
    let tails = Vec::from_iter(out.lines().map(|row| row.splitn(14, ',').last().unwrap()));
    assert_eq!(tails, ["answer,input_answer", ",cold ward", "cold cord,1", "cold cord card,"]);
    assert!(
        desk.ok(line).contains("no answer, since its own ladder is not sound (illegal move)\n")
    );
}

#[test]
fn every_command_keeps_a_rows_other_columns_past_a_bad_row() {
    let desk = Desk::served();
    desk.write(
        "q.csv",
        "date,begin,end,index,input_index,note\n\
         1 May,cold,warm,-7,a,\"two\nlines, \"\"here\"\"\"\n2 May,cold\n3 May,card,ward,8,b,=1+1\n",
    );
    for command in ["solve --queries", "rate --queries", "check --attempts"] {
        let line = format!("{command} q.csv --words small.txt --keep-columns --format csv");
        let out = desk.run(&line).expect(3, "line 4").out;
        for piece in [
            ",date,input_input_index,input_index,note\n0,cold,warm,",
            ",1 May,-7,a,\"two\nlines, \"\"here\"\"\"\n1,card,ward,",
            ",3 May,8,b,'=1+1\n",
        ] {
            assert!(out.contains(piece), "no {piece:?} in {out}");
        }
    }
}

#[test]
fn kept_json_values_keep_their_types_and_follow_every_ladder() {
    let desk = Desk::served();
    let kept = r#""id":123456789012345678901,"tags":["a"],"ok":null,"n":"1""#;
    let rows = format!("{{\"from\":\"cold\",\"to\":\"warm\",{kept}}}\n");
    desk.write("q", rows + r#"{"n":"2","from":"card","to":"ward","late":true}"#);
    let line = "solve --queries q --words small.txt --keep-columns --output all --format";
    let json = desk.ok(&format!("{line} jsonl"));
    assert!(json.contains(&format!("\"warm\"]],{kept}}}\n")), "{json}");
    assert!(json.ends_with("]],\"n\":\"2\",\"late\":true}\n"), "{json}");

    let csv = desk.run(&format!("{line} csv")).expect(0, "left out \"late\"").out;
    assert_eq!(csv.matches("warm,123456789012345678901,\"[\"\"a\"\"]\",,1\n").count(), 2, "{csv}");
    assert!(csv.ends_with("card ward,,,,2\n"), "{csv}");
}
