//! Input that is too large, has no end, or is not text.

use std::fs::File;
use std::io::Write;
use std::thread;

use flate2::Compression;
use flate2::write::GzEncoder;
use test_support::desk::{Desk, Run};

/// Every way in which the command reads a file, each to be followed by the file's name.
const READERS: [&str; 6] = [
    "dictionary export --words",
    "solve --words small.txt --queries",
    "check --words small.txt --attempts",
    "solve cold warm --words small.txt --ban-file",
    "generate --count 1 --words small.txt --exclude",
    "generate --count 1 --words small.txt --exclude-endpoints",
];

/// Feeds `start` and then `piece` until the command stops reading, as it must within 128 MiB.
fn run_endless(desk: &Desk, line: &str, start: &'static str, piece: &str) -> Run {
    let mut child = desk.spawn(line);
    let (mut input, block) = (child.stdin.take().unwrap(), piece.repeat((1 << 20) / piece.len()));
    let feeder = thread::spawn(move || {
        input.write_all(start.as_bytes())?;
        (0..128).try_for_each(|_| input.write_all(block.as_bytes()))
    });
    let output = child.wait_with_output().unwrap();
    assert!(feeder.join().unwrap().is_err(), "`{line}` read on");
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    Run { status: output.status.code().unwrap(), out, err }
}

#[track_caller]
fn assert_one_refusal(run: Run, phrase: &str) {
    let run = run.expect(2, phrase);
    let complaints = run.err.lines().filter(|line| !line.contains("hides no word"));
    assert_eq!((&run.out[..], complaints.count()), ("", 1), "{}", run.err);
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn what_is_not_text_gets_one_refusal_from_every_reader() {
    let desk = Desk::served();
    let mut random = fastrand::Rng::with_seed(1);
    desk.write("noise", (0..1 << 20).map(|_| random.u8(..)).collect::<Vec<_>>());
    desk.write("packed", gzip(b"cold warm\n")).write("plain.gz", "cold warm\ncard ward\n");
    desk.write("list.py", "WORDS = (\n'cold',\n'warm')\n");
    for reader in READERS {
        for (file, phrase) in [
            ("/dev/zero", "binary data"),
            ("noise", "binary data"),
            ("packed", "end its name in .gz"),
            ("plain.gz", "cannot be unpacked as gzip"),
            ("list.py", "source code"),
        ] {
            assert_one_refusal(desk.run(&format!("{reader} {file}")), phrase);
        }
    }
}

#[test]
fn a_line_or_a_value_without_end_gets_one_refusal_from_every_reader() {
    let desk = Desk::served();
    for reader in READERS {
        let run = |start, piece| run_endless(&desk, &format!("{reader} -"), start, piece);
        assert_one_refusal(run("", "a"), "line 1: it is longer than 1 MiB");
        assert_one_refusal(run("", "["), "nested without end");
        assert_one_refusal(run("{\n", "\"a\":{\n"), "nested without end");
        assert_one_refusal(run("[\n\"", "a"), "passes 1 MiB");
    }
}

#[test]
fn endless_exclusions_are_refused() {
    let line = "generate --count 1 --words small.txt --exclude -";
    assert_one_refusal(run_endless(&Desk::new(), line, "", "a b\n"), "2 million pairs");
}

#[test]
fn a_list_past_the_limit_is_refused_unread() {
    let desk = Desk::new();
    File::create(desk.path("sparse"))
        .and_then(|mut file| {
            file.write_all("cold\n".repeat(2000).as_bytes())?;
            file.set_len(2 << 30)
        })
        .unwrap();
    assert_one_refusal(desk.run("dictionary export --words sparse"), "1 GiB of text");
}

#[test]
fn an_endless_list_is_refused() {
    let run = run_endless(&Desk::new(), "dictionary export --words -", "", "\n");
    assert_one_refusal(run, "20 million lines");
}

#[test]
fn an_endless_array_of_unknown_rows_is_refused() {
    let run = run_endless(&Desk::new(), "solve --queries -", "[", "{\"a\": \"cold\"},");
    assert_one_refusal(run, "--begin-column");
}

#[test]
fn a_gzip_file_is_read_to_its_true_end() {
    let desk = Desk::served();
    let joined = [gzip(b"word\ncold\n"), gzip(b"warm\n")].concat();
    desk.write("a.csv.gz", &joined).write("cut.csv.gz", &joined[..joined.len() - 6]);
    assert!(
        desk.ok("dictionary export --words a.csv.gz").ends_with("=2\ncold\t0\t0\nwarm\t0\t0\n")
    );
    assert_one_refusal(desk.run("dictionary export --words cut.csv.gz"), "gzip");
}
