//! One job on two replicas, against one.

use std::io::Write;

use tempfile::NamedTempFile;
use test_support::server::Server;

use crate::peer::Peer;
use crate::report::{Report, medians, seconds};

const QUERIES: usize = 100_000;

pub fn run(report: &mut Report) {
    // With no index every query is a search, so the replicas do nearly all the work.
    let replicas = [(); 2].map(|()| Server::start(&["--workers", "1", "--index-memory", "0"]));
    let pairs = Peer::english(5).joined_pairs(QUERIES);
    let rows: String = pairs.iter().map(|(begin, end)| format!("{begin} {end}\n")).collect();
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(rows.as_bytes()).unwrap();

    let solve = |replicas: &[Server]| {
        let servers = Vec::from_iter(replicas.iter().map(Server::url)).join(",");
        let mut command = test_support::rungs();
        command
            .env_clear()
            .env("RUNGS_DICTIONARY", "english")
            .args(["solve", "--server", &servers, "--queries"])
            .arg(file.path());
        let output = command.output().unwrap();
        assert!(output.status.success());
        output.stdout
    };
    // This also builds each replica's graph.
    assert!(solve(&replicas) == solve(&replicas[..1]));
    let times = medians(|| seconds(|| solve(&replicas)), || seconds(|| solve(&replicas[..1])));
    report.ratio("100,000 searches on two one-worker replicas", "one replica", times, Some(1.7));
}
