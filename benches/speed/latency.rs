//! A small call beside a caller that keeps every worker busy.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rungs::proto::solver_service_client::SolverServiceClient;
use rungs::proto::{Output, SolveRequest};
use test_support::server::Server;

use crate::calls::{Client, batches};
use crate::peer::Peer;
use crate::report::{Report, duration, figure, quantile, seconds};

fn p99(client: &Client, request: &SolveRequest) -> f64 {
    let mut solver = SolverServiceClient::new(client.channel.clone());
    let call = |_| {
        std::thread::sleep(Duration::from_millis(2));
        seconds(|| client.runtime.block_on(solver.solve_once(request.clone())).unwrap())
    };
    quantile(&mut (0..1000).map(call).collect::<Vec<_>>(), 0.99)
}

pub fn run(report: &mut Report) {
    let pairs = Peer::english(5).joined_pairs(200_000);
    // The first starts on an I/O thread, and the second waits for a worker.
    let small = [1, 10]
        .map(|size| batches("english", &pairs[..size], size, Output::CommonestLadder).remove(0));
    for (load, index_memory, output) in
        [("searches", "0", Output::Count), ("indexed path sets", "1GiB", Output::AllLadders)]
    {
        let server = Server::start(&["--index-memory", index_memory]);
        let (client, bulk) =
            (Client::connect(server.url()), batches("english", &pairs, 100_000, output));
        client.warm_up(&server, &bulk[..1]);
        let p99s = || small.each_ref().map(|request| p99(&client, request));
        let (idle, is_done) = (p99s(), AtomicBool::new(false));
        let busy = std::thread::scope(|scope| {
            scope.spawn(|| {
                let client = Client::connect(server.url());
                while !is_done.load(Relaxed) {
                    client.time(&bulk);
                }
            });
            let busy = p99s();
            is_done.store(true, Relaxed);
            busy
        });
        for ((request, idle), busy) in small.iter().zip(idle).zip(busy) {
            let work =
                format!("p99 of a SolveOnce of {} beside bulk {load}", request.queries.len());
            let cells = [
                duration(busy),
                format!("idle: {}", duration(idle)),
                format!("{}×", figure(busy / idle)),
            ];
            let is_met = busy <= 10.0 * idle || busy < 0.01;
            report.row(
                &work,
                [&cells[0], &cells[1], &cells[2], "within 10×, or under 10 ms"],
                is_met,
            );
        }
    }
}
