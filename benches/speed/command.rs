//! The `rungs solve` command.

use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use rungs::proto::Output;
use tempfile::NamedTempFile;
use test_support::server::Server;

use crate::calls::{Client, batches};
use crate::peer::{Pair, Peer};
use crate::report::{MIB, Report, figure, medians, peak_bytes, seconds};

/// Peaks differ by about this share from one run to the next.
const MEMORY_NOISE: f64 = 1.1;

pub fn solve(args: &[&str]) -> Command {
    let mut command = test_support::rungs();
    command
        .env_clear()
        .args(["solve", "--dictionary", "english"])
        .args(args)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

pub fn time(mut command: Command) -> f64 {
    seconds(|| assert!(command.status().unwrap().success()))
}

fn peak(mut command: Command) -> f64 {
    let (mut process, mut peak) = (command.spawn().unwrap(), 0.0);
    while let Some(bytes) = peak_bytes(process.id()) {
        peak = bytes;
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(process.wait().unwrap().success());
    peak
}

pub fn query_file(pairs: &[Pair], lines: usize) -> NamedTempFile {
    let mut file = BufWriter::new(NamedTempFile::new().unwrap());
    pairs
        .iter()
        .cycle()
        .take(lines)
        .for_each(|(begin, end)| writeln!(file, "{begin} {end}").unwrap());
    file.into_inner().unwrap()
}

pub fn run(report: &mut Report) {
    let server = Server::start(&[]);
    let (client, pairs) = (Client::connect(server.url()), Peer::english(5).joined_pairs(1_000_000));
    client.warm_up(&server, &batches("english", &pairs[..200_000], 1000, Output::Length));
    let (million, ten_million) = (query_file(&pairs, 1_000_000), query_file(&pairs, 10_000_000));
    let over = |file: &NamedTempFile| {
        solve(&["--server", &server.url(), "--queries", file.path().to_str().unwrap()])
    };

    let (long, short) = medians(|| peak(over(&ten_million)), || peak(over(&million)));
    let cells = [
        format!("{:.0} MiB", long / MIB),
        format!("for a million: {:.0} MiB", short / MIB),
        format!("{}×", figure(long / short)),
    ];
    report.row(
        "Peak memory of `rungs solve --queries --server` for ten million lines",
        [&cells[0], &cells[1], &cells[2], "no more"],
        long / short <= MEMORY_NOISE,
    );
}
