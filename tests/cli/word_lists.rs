//! Word lists as people save them.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value};
use test_support::desk::{Desk, Run};

/// An export's lines, as `word:rarity` with a star for a hidden word.
fn brief(export: &str) -> String {
    let entry =
        |line: &str| line.trim_end().replacen('\t', ":", 1).replace("\t0", "").replace("\t1", "*");
    export.lines().skip(1).map(entry).collect::<Vec<_>>().join(" ")
}

fn read(desk: &Desk, name: &str, content: impl AsRef<[u8]>, flags: &str) -> Run {
    desk.write(name, content).run(&format!("dictionary export --words {name} {flags}"))
}

#[track_caller]
fn assert_gives(desk: &Desk, name: &str, content: &str, flags: &str, expected: &str, note: &str) {
    assert_eq!(
        brief(&read(desk, name, content, flags).expect(0, note).out),
        expected,
        "{content:?}"
    );
}

#[test]
fn each_fixture_gives_its_dictionary_or_its_refusal() {
    let desk = Desk::served();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/word-lists");
    let expected = fs::read(folder.join("expected.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    for case in expected["files"].as_array().unwrap() {
        let name = case["file"].as_str().unwrap();
        let flags = case["flags"].as_array().into_iter().flatten();
        let flags: Vec<_> = flags.map(|flag| flag.as_str().unwrap()).collect();
        let run = read(&desk, name, fs::read(folder.join(name)).unwrap(), &flags.join(" "));
        if let Some(phrase) = case["refusal"].as_str() {
            assert_eq!(run.expect(2, phrase).out, "");
            continue;
        }
        let entry = |line: &str| {
            let fields: Vec<_> = line.split('\t').collect();
            (fields[0].to_owned(), fields[1].parse::<u32>().unwrap().into())
        };
        let words: Map<_, _> = run.expect(0, "").out.lines().skip(1).map(entry).collect();
        let wanted = &expected["dictionaries"][case["gives"].as_str().unwrap()];
        assert_eq!(&Value::Object(words), wanted, "{name}");
    }
}

#[test]
fn several_files_are_tiers_whatever_their_numbers() {
    let desk = Desk::new();
    desk.write("common.txt", "warm 5\ncold 9\n").write("all.txt", "cold\ncord\nrude\n");
    desk.write("rude.txt", "RUDE\nabsent\n");
    let run = desk.run("dictionary export --words common.txt --words all.txt --hidden rude.txt");
    assert_eq!(brief(&run.expect(0, "").out), "cold:0 cord:1 rude:1* warm:0");
}

#[test]
fn an_export_registers_to_the_same_id_unless_it_is_cut() {
    let desk = Desk::new();
    let export = "# rungs dictionary format=1 words=3\n\"a\t7\t0\n#b\t0\t1\nc,1\t4294967295\t0\n";
    desk.write("saved.csv", export.replace('\n', "\r\n")).write("cut.txt", &export[..50]);
    assert_eq!(desk.ok("dictionary export --words saved.csv --skip-capitalized"), export);
    desk.run("dictionary register cut cut.txt").expect(2, "says 3 words, but it has 2");
}

#[test]
fn registering_reports_what_was_kept_merged_and_skipped() {
    let desk = Desk::new();
    desk.write("list.txt", "cold\nCold\nwarm\nice cream\nr2d2\n");
    let run = desk.run("dictionary register game list.txt");
    let run = run.expect(0, "kept 2 words, merged 1 repeat, skipped 2").expect(0, "\"ice cream\"");
    run.expect(0, "--keep-symbols").expect(0, "--skip-capitalized").expect(0, "nothing was stored");
}

#[test]
fn flags_choose_what_counts_as_a_word() {
    let desk = Desk::served();
    assert_gives(
        &desk,
        "a.txt",
        "cold\nr2d2\nit's\n",
        "--keep-symbols",
        "cold:0 it's:0 r2d2:0",
        "",
    );
    assert_gives(&desk, "a.txt", "2\n1033\n8179\n", "--keep-symbols", "1033:0 8179:0", "");
    assert_gives(&desk, "a.txt", "COLD\nWARM\n", "--skip-capitalized", "cold:0 warm:0", "");
    assert_gives(&desk, "a.txt", "हिन्दी\n汉字\n", "", "हिन्दी:0 汉字:0", "");
    assert_gives(&desk, "a.txt", "warm\nwarm\n\nx y\ncold\n", "--ranked", "cold:2 warm:1", "");
}

#[test]
fn a_column_can_be_named() {
    let desk = Desk::served();
    let table = "fr|en\nfroid|cold\nchaud|warm\n";
    assert_gives(&desk, "a.txt", table, "--delimiter | --column EN", "cold:0 warm:0", "");
    assert_gives(&desk, "a.txt", "a,b\nc,d\n", "--column 2", "b:0 d:0", "");
    assert_gives(&desk, "a.txt", "a,b,c\n", "--column all", "a:0 b:0 c:0", "");
    read(&desk, "a.txt", "a,b\n", "--column 3").expect(2, "no such column");
}

#[test]
fn numbers_are_read_as_spreadsheets_write_them() {
    let desk = Desk::served();
    let ranked = "cold:1 cord:2 warm:3";
    assert_gives(
        &desk,
        "a.csv",
        "word,count\ncold,\"1,200\"\ncord,800\nwarm,9\n",
        "",
        ranked,
        "thousands",
    );
    assert_gives(
        &desk,
        "a.csv",
        "Word;Word Count\ncold;1.200,5\ncord;8e2\nwarm;NA\n",
        "",
        ranked,
        "rarest",
    );
    assert_gives(
        &desk,
        "a.csv",
        "term,uses\ncold,7\ncord,2\nwarm,1\nTotal,10\n",
        "",
        ranked,
        "Total",
    );
    assert_gives(&desk, "a.txt", "   30 cold\n    2 cord\n    1 warm\n", "", ranked, "");
    assert_gives(&desk, "a.txt", "1 cold\n2 cord\n3 warm\n", "", ranked, "numbers the rows");
    assert_gives(&desk, "a.csv", "rank,word\n#N/A,warm\n1,cold\n2,cord\n", "", ranked, "rarest");
    assert_gives(&desk, "a.csv", "id,word\n7,cold\n", "", "cold:0", "no rarities from \"id\"");
}

#[test]
fn doubtful_numbers_are_refused() {
    let desk = Desk::served();
    read(&desk, "a.txt", "cold 1 50\nwarm 7 2\n", "").expect(2, "columns 2, 3 hold numbers");
    read(&desk, "a.txt", "cold\t1.5\nwarm\t2,5\n", "").expect(2, "line 2");
    read(&desk, "a.csv", "word,rank\ncold,1\nwarm,2.5\n", "").expect(2, "line 3");
}

#[test]
fn a_stray_quote_swallows_no_rows_but_a_quoted_line_break_is_kept_whole() {
    let desk = Desk::served();
    let stray = "cold\t\"not warm\ncord\ta \"rope\"\nwarm\tnot cold\n";
    assert_gives(&desk, "a.txt", stray, "", "cold:0 cord:0 warm:0", "");
    let broken = "word,definition\ncold,\"not warm,\nchilly,\nicy\"\nwarm,not cold\n";
    assert_gives(&desk, "a.csv", broken, "", "cold:0 warm:0", "");
}

#[test]
fn what_is_no_word_list_is_refused_with_its_cause() {
    let desk = Desk::served();
    read(&desk, "a.txt", b"cold\r\nwarm\rcaf\xe9\n", "").expect(2, "a.txt: line 3");
    read(&desk, "a.txt", b"c\0o\0l\0d\0", "").expect(2, "--encoding");
    read(&desk, "a.json", "[\"cold\",", "").expect(2, "not valid JSON");
    read(&desk, "a.txt", "// list\n[\"cold\", \"warm\"]", "").expect(2, "not valid JSON");
    read(&desk, "a.json", "{\"words\": {\"cold\": 1}}", "").expect(2, "array of words");
    read(&desk, "a.txt", "```json\n[\"cold\"]\n```", "").expect(2, "Markdown fence");
    read(&desk, "a.txt", "1033\n8179\n", "").expect(2, "--keep-symbols");
    desk.run("solve a b --words absent.txt").expect(2, "absent.txt");
}

#[test]
fn a_byte_order_mark_overrides_the_named_encoding() {
    let desk = Desk::served();
    assert_gives(&desk, "a.txt", "\u{feff}café\n", "--encoding latin-1", "café:0", "");
}

#[test]
fn a_list_larger_than_a_request_is_uploaded_in_parts() {
    let list: String = (0..66_000).map(|n| format!("w{n:063}\n")).collect();
    assert!(list.len() > 4 << 20);
    let registered =
        Desk::new().write("big.txt", list).json("dictionary register big big.txt --keep-symbols");
    assert_eq!(registered[0]["word_count"], 66_000);
}

#[test]
fn json_holds_words_in_many_shapes() {
    let desk = Desk::served();
    let (plain, ranked) = ("cold:0 warm:0", "cold:2 warm:1");
    for (content, flags, expected, note) in [
        (r#"{"sizes":[4],"by":{"a":[]},"list":["cold","warm"]}"#, "", plain, "under \"list\""),
        (r#"{"3":["hot"],"4":["cold","warm"]}"#, "--column 4", plain, ""),
        (r#"{"cold":["warm"],"warm":["cold","worm"]}"#, "", "cold:0 warm:0 worm:0", "neighbours"),
        (r#"[{"w":"cold","ok":true},{"ok":false,"w":"warm"}]"#, "", plain, ""),
        (r#"{"data":[{"fr":"froid","en":"cold"},{"en":"warm"}]}"#, "--column en", plain, ""),
        (r#"[{"word":"cold","freq":1.125},{"freq":2,"word":"warm"}]"#, "", ranked, ""),
        (r#"[["cold",5],["warm",9]]"#, "", ranked, "as counts"),
        ("{\"word\":\"cold\",\"rank\":2}\n{\"word\":\"warm\",\"rank\":1}\n", "", ranked, ""),
        (r#"{"cold":2,"warm":1}"#, "--numbers rarities", ranked, ""),
        (r#"{"cold":1,"warm":"2"}"#, "", ranked, "as counts"),
    ] {
        assert_gives(&desk, "a.json", content, flags, expected, note);
    }
    read(&desk, "a.json", r#"["cold",{"word":"warm"}]"#, "").expect(2, "another kind");
    read(&desk, "a.json", r#"{"c":["c","cold"],"w":["w","warm"]}"#, "").expect(2, "\"c\", \"w\"");
    read(&desk, "a.json", r#"{"cold":[1],"warm":[2]}"#, "").expect(2, "arrays without words");
}

#[test]
fn a_program_is_refused_under_any_name_but_a_list_under_none() {
    let desk = Desk::served();
    for program in [
        "function allowed() {\n  return new Set(['cold','warm']);\n}\n",
        "const words = [\"cold\", \"warm\"];\n",
        "WORDS = ['cold', 'cord', 'warm']\n",
        "export default [\n  'cold',\n  'warm',\n]\n",
    ] {
        read(&desk, "a.txt", program, "").expect(2, "source code; save its array as JSON");
    }
    assert_gives(&desk, "words.js", "[\"cold\", \"warm\"]", "", "cold:0 warm:0", "");
    assert_gives(&desk, "words.cs", "led\nmed\n", "", "led:0 med:0", "");
}

#[test]
fn each_guess_is_reported_and_a_flag_settles_the_numbers() {
    let desk = Desk::served();
    let (table, counted) = ("term,far\ncold,4\nwarm,0\n", "cold:1 warm:2");
    assert_gives(&desk, "a.csv", table, "", counted, "numbers in column 2 as counts");
    assert_gives(&desk, "a.csv", table, "--numbers ignore", "cold:0 warm:0", "");
    assert_eq!(read(&desk, "a.csv", "cold,4\nwarm,0\n", "--numbers counts").err, "");
    let headed = "word,distance\ncold,4\nwarm,0\n";
    assert_gives(&desk, "a.csv", headed, "--numbers rarities", "cold:4 warm:0", "");
    assert_gives(&desk, "a.txt", "cold\n", "--numbers counts", "cold:0", "no column of numbers");
    assert_gives(&desk, "a.txt", "2\ncold\nwarm\n", "", "cold:0 warm:0", "first line, 2, as the");
    let joined = "word,count\ncold,9\nword,count\nwarm,1\n";
    assert_gives(&desk, "a.csv", joined, "", counted, "repeated header, line 3");
}

#[test]
fn bytes_that_do_not_fit_the_encoding_are_refused_with_their_line() {
    let desk = Desk::served();
    read(&desk, "a.txt", b"cold\nco\x82\n", "--encoding shift_jis")
        .expect(2, "line 2: it does not");
    read(&desk, "a.txt", b"\xff\xfea\0\n\0\0\xd8\n\0", "").expect(2, "line 2: it does not fit");
    read(&desk, "a.txt", b"\xff\xfea\0\n\0b", "").expect(2, "line 2: it does not fit");
    read(&desk, "a.txt", b"\xef\xbb\xbfa\ncaf\xe9\n", "--encoding latin1").expect(2, "line 2");
    read(&desk, "a.json", b"[\"a\",\n\"caf\xe9\"]", "").expect(2, "line 2: it is not UTF-8");
}

#[test]
fn words_that_fold_into_one_keep_the_lowest_rarity() {
    let desk = Desk::served();
    let table = "word,rank\ncôte,7\ncôté,3\nŒUF,5\n";
    assert_gives(&desk, "a.csv", table, "--fold accents", "cote:3 oeuf:5", "");
    let export = "# rungs dictionary format=1 words=2\ncote\t9\t0\ncôté\t4\t1\n";
    assert_gives(&desk, "a.txt", export, "--fold accents", "cote:4*", "");
}
