//! Columns against rows, from each kind of client. It needs the tools of `.ci/environment`.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};

use rungs::proto::Output;
use test_support::server::Server;

use crate::calls::{Client, batches};
use crate::command::{query_file, solve, time};
use crate::peer::Peer;
use crate::report::{Report, medians, seconds};

const PAIRS: usize = 2_000_000;
/// A stock client takes about ten times as long for rows as tonic does.
const STOCK_PAIRS: usize = 300_000;

pub fn run(report: &mut Report) {
    let server = Server::start(&[]);
    let (bare, pairs) = (Client::connect(server.url()), Peer::english(5).joined_pairs(PAIRS));
    let rows = batches("english", &pairs, 1000, Output::Length);
    bare.warm_up(&server, &rows[..200]);

    let few = query_file(&pairs, STOCK_PAIRS);
    let python = stock_times("python", "stock_client.py", &server, few.path());
    report.ratio("A length from Python's grpcio", "as rows", python["lengths"], Some(8.0));
    report.ratio("All ladders from it, as lines", "as rows", python["ladders"], Some(5.0));
    let node = stock_times("node", "stock_client.cjs", &server, few.path());
    report.ratio("A length from Node's grpc-js", "as rows", node["lengths"], Some(5.0));

    let (all, peer) = (query_file(&pairs, PAIRS), "a bare gRPC client that sends rows");
    let flags = ["--server", &server.url(), "--queries", all.path().to_str().unwrap()];
    let times = medians(|| time(solve(&flags)) / PAIRS as f64, || bare.time(&rows));
    report.ratio("A line of `rungs solve --queries --server`", peer, times, Some(1.0));

    let (runtime, options) = (&bare.runtime, Default::default());
    let ours = runtime.block_on(rungs::client::Client::connect(&server.url(), &Default::default()));
    let ours = ours.unwrap();
    let lengths = || {
        let (queries, mut lengths) = (pairs.iter().map(|(begin, end)| (begin, end)), Vec::new());
        let keep = |answer: rungs::Answer| {
            lengths.push(answer.length);
            Ok::<_, rungs::client::ClientError>(())
        };
        runtime.block_on(ours.solve_each("english", queries, &options, keep)).unwrap();
        assert_eq!(lengths.len(), PAIRS);
        lengths
    };
    let times = medians(|| seconds(lengths) / PAIRS as f64, || bare.time(&rows));
    report.ratio("A length from Rust's `Client`", peer, times, None);
}

/// What a script in `benches/` prints: for each output, a query's time as columns and as rows.
fn stock_times(
    program: &str,
    script: &str,
    server: &Server,
    pairs: &Path,
) -> HashMap<String, (f64, f64)> {
    let mut command = Command::new(program);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(script));
    let output = command.arg(&server.address).arg(pairs).stderr(Stdio::inherit()).output();
    let output = output.ok().filter(|output| output.status.success());
    let advice = "run .ci/install, and source .ci/environment";
    let output = output.unwrap_or_else(|| panic!("{program} {script} failed; {advice}"));
    serde_json::from_slice(&output.stdout).unwrap()
}
