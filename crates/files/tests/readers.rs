//! The readers, called from another crate as the Python package calls them.

use std::fs;
use std::ops::ControlFlow;

use rungs_core::{Dictionary, DictionaryBuilder};
use rungs_files::{
    Cell, Event, ListOptions, Row, RowKind, RowOptions, Source, WordList, read_rows,
};
use tempfile::TempDir;

fn source(folder: &TempDir, name: &str, content: &str) -> Source {
    fs::write(folder.path().join(name), content).unwrap();
    Source::new(&folder.path().join(name), None)
}

fn entries(dictionary: &Dictionary) -> Vec<(&str, u32, bool)> {
    dictionary.entries().map(|entry| (entry.word, entry.rarity, entry.hidden)).collect()
}

/// What `show` makes of each row, none of which may be bad.
fn rows<T>(content: &str, options: &RowOptions, show: impl Fn(Row<'_>) -> T) -> Vec<T> {
    let (folder, mut shown) = (TempDir::new().unwrap(), Vec::new());
    let read = read_rows(&source(&folder, "rows", content), options, |event| {
        match event {
            Event::Row(row) => shown.push(show(row)),
            Event::Bad { line, fault } => panic!("line {line}: {fault}"),
            Event::Note(_) | Event::Drained { .. } => {}
        }
        ControlFlow::Continue(())
    });
    read.unwrap();
    shown
}

#[test]
fn a_list_becomes_a_dictionary_with_the_notes_of_the_command() {
    let folder = TempDir::new().unwrap();
    let lists = [source(&folder, "list", "warm 5\ncold 9\nwarm 1\nr2d2 1\n")];
    let (mut list, mut notes) = (WordList::default(), Vec::new());
    list.read(&lists, &ListOptions::default(), &mut |note| notes.push(note.to_string())).unwrap();
    list.edit.hidden_words.push("WARM".into());
    assert_eq!(entries(&list.build().unwrap().dictionary), [("cold", 1, false), ("warm", 2, true)]);
    assert_eq!((list.skipped, notes.len()), (1, 2));
    assert!(notes[0].starts_with(&format!("{}: took the numbers", lists[0].name())));
}

#[test]
fn rarities_are_taken_from_a_dictionary_that_is_folded_alike() {
    let mut known = DictionaryBuilder::new();
    for (word, rarity) in [("côte", 7), ("côté", 3), ("zut", 20), ("ours", 40)] {
        known.add(word, rarity).unwrap();
    }
    known.hide("zut").unwrap();
    let folder = TempDir::new().unwrap();
    let fold = rungs_core::Folding::new("accents", "").unwrap();

    let lists = [source(&folder, "list", "cote\nzut\nyak\nyak\n")];
    let mut list = WordList::new(None, &fold);
    list.read(&lists, &ListOptions::default(), &mut drop).unwrap();
    let note = list.take_rarities(&known.build().unwrap());
    assert_eq!(
        note.unwrap().to_string(),
        "gave the rarity 41 to 1 word that --rarities-from lacks"
    );
    let expected = [("cote", 3, false), ("yak", 41, false), ("zut", 20, true)];
    assert_eq!(entries(&list.build().unwrap().dictionary), expected);
}

#[test]
fn other_columns_keep_their_order_and_their_json_types() {
    let options = RowOptions { keep_columns: true, ..RowOptions::new(RowKind::Queries) };
    let others = |content| rows(content, &options, |row| format!("{} {:?}", row.line, row.others));
    assert_eq!(
        others("Date,end,,begin,note\n2027-01-01,warm,x,cold,\"a\nb\""),
        [r#"2 [("Date", Text("2027-01-01")), ("column_3", Text("x")), ("note", Text("a\nb"))]"#]
    );
    assert_eq!(
        others("[\n{\"z\":1.50,\"begin\":\"a\",\"end\":\"b\",\"s\":\"1\",\"t\":[\n 1,\n null]}]"),
        [r#"2 [("z", Json("1.50")), ("s", Text("1")), ("t", Json("[1,null]"))]"#]
    );
    assert_eq!(others("7 cold warm\ncold warm"), [r#"1 [("column_1", Text("7"))]"#, "2 []"]);
    let dated =
        rows("DATE,from,to\nx,a,b", &options, |row| row.other("date") == Some(Cell::Text("x")));
    assert_eq!(dated, [true]);
}

#[test]
fn a_row_may_bring_its_own_word_list() {
    let fold = rungs_core::Folding::new("accents", "").unwrap();
    let options = RowOptions { word_lists: true, fold, ..RowOptions::new(RowKind::Queries) };
    let lists = |content| rows(content, &options, |row| row.word_list.map(|list| list.join("+")));
    let json = r#"{"from":"a","to":"b","wordList":["b","\u00e9",17]}
        {"from":"a","to":"b","word_list":[]}
        {"from":"a","to":"b","word_list":null}
        {"input":{"beginWord":"a","endWord":"b","wordList":["b"]},"expected":2}"#;
    assert_eq!(lists(json), [Some("b+e+17".into()), Some(String::new()), None, Some("b".into())]);
    let table = "from,to,word_list\na,b,b c\na,b,\"['b', 'c']\"\na,b,";
    assert_eq!(lists(table), [Some("b+c".into()), Some("b+c".into()), None]);
}
