//! The release server over loopback gRPC.

use rungs::proto::Output;
use rungs::{Dictionary, Rules, Solver};
use test_support::server::Server;

use crate::calls::{Client, batches};
use crate::peer::Peer;
use crate::plain_server::PlainServer;
use crate::report::{MIB, Report, medians, peak_bytes};

pub fn run(report: &mut Report) {
    rates(report);
    memory(report);
}

fn rates(report: &mut Report) {
    let (server, plain) = (Server::start(&[]), PlainServer::start());
    let (ours, theirs) = (Client::connect(server.url()), Client::connect(plain.url.clone()));
    let pairs = Peer::english(5).joined_pairs(2_000_000);

    let lengths = batches("english", &pairs, 1000, Output::Length);
    ours.warm_up(&server, &lengths[..200]);
    let times = medians(|| ours.time(&lengths), || theirs.time(&lengths));
    report.ratio("Lengths over gRPC", "a prost server that echoes", times, Some(0.85));

    let ladders = batches("english", &pairs[..50_000], 1000, Output::AllLadders);
    let mut responses = Vec::new();
    ours.stream(ladders.clone(), |response| responses.push(response));
    let ready_made = || {
        plain.prepare(&responses);
        theirs.time(&ladders)
    };
    let times = medians(|| ours.time(&ladders), ready_made);
    report.ratio(
        "All ladders over gRPC",
        "a prost server with ready-made answers",
        times,
        Some(0.7),
    );
}

fn memory(report: &mut Report) {
    let solver = Solver::new(Dictionary::english(), &Rules::default());
    let all_indexes = (1..=64).map(|letters| solver.index(letters)).max().unwrap() as f64;
    let mut pairs = Vec::new();
    for peer in (1..=32).map(Peer::english) {
        for component in peer.components().into_iter().filter(|component| component.len() > 1) {
            let count = component.len() * component.len().min(20);
            pairs.extend(peer.pairs(&[component], count));
        }
    }
    let server = Server::start(&[]);
    let (client, batches) =
        (Client::connect(server.url()), batches("english", &pairs, 1000, Output::Length));
    for _ in 0..20 {
        if server.metric("rungs_index_bytes") < all_indexes {
            client.warm_up(&server, &batches);
        }
    }
    assert_eq!(server.metric("rungs_index_bytes"), all_indexes);
    let work = format!(
        "Server's peak memory with all of `english` indexed ({:.0} MiB of index)",
        all_indexes / MIB
    );
    report.memory(&work, peak_bytes(server.pid()).unwrap(), 200.0);
}
