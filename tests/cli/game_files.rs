//! Files as games and pipelines keep them.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value};
use test_support::desk::Desk;

#[test]
fn each_fixture_gives_its_values_or_its_refusal() {
    let desk = Desk::served();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/game-files");
    for file in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        desk.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for case in cases {
        let read_as = case["read_as"].as_str().unwrap();
        let command = match read_as {
            "words" => "dictionary export --words",
            "queries" => "solve --format jsonl --queries",
            _ => "check --format jsonl --attempts",
        };
        let flags = case["flags"].as_array().into_iter().flatten();
        let arguments = [&case["file"]].into_iter().chain(flags).map(|text| text.as_str().unwrap());
        let run = desk.run(&format!("{command} {}", arguments.collect::<Vec<_>>().join(" ")));
        if let Some(phrase) = case["refusal"].as_str() {
            // An attempt whose ladder is not found is still judged, as no move made.
            run.expect(if read_as == "attempts" { 0 } else { 2 }, phrase);
            continue;
        }
        let (out, wanted) = (run.expect(0, "").out, case["gives"].as_object().unwrap());
        let given: Map<_, _> = if read_as == "words" {
            let entry = |line: &str| {
                let fields: Vec<_> = line.split('\t').collect();
                (fields[0].to_owned(), fields[1].parse().unwrap())
            };
            out.lines().skip(1).map(entry).collect()
        } else {
            let rows: Vec<Value> = out.lines().map(|line| line.parse().unwrap()).collect();
            let column = |name: &String| rows.iter().map(|row| row[name].clone()).collect();
            wanted.keys().map(|name| (name.clone(), column(name))).collect()
        };
        assert_eq!(&given, wanted, "{case}");
    }
}
