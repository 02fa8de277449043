//! Two workers against one, on Debian's `wpolish`.

use rungs::proto::{Output, Rules, SolveRequest};
use test_support::server::{Server, wait_for};

use crate::calls::{Client, batches};
use crate::report::{Report, medians, seconds};
use crate::scale::{largest_component, lines};

pub fn run(report: &mut Report) {
    let (peer, _, pairs) = largest_component("polish", 7);
    let store = tempfile::tempdir().unwrap();
    let start = |workers: &str, flags: &[&str]| {
        Server::on_store(store.path(), &[&["--workers", workers], flags].concat())
    };
    let servers = ["2", "1"].map(|workers| start(workers, &["--index-memory", "0"]));
    let [two, one] = servers.each_ref().map(|server| Client::connect(server.url()));
    let seven = two.register(peer.words.clone());
    let whole =
        two.register(lines("polish").into_iter().filter(|word| !word.contains(' ')).collect());

    let batch = batches(&seven, &pairs[..10_000], 10_000, Output::Length);
    let times = medians(|| two.time(&batch), || one.time(&batch));
    report.ratio("Searching one batch of Polish, two workers", "one worker", times, Some(1.8));
    drop(servers);

    let index = |workers| {
        let server = start(workers, &["--warm", &seven]);
        let is_ready = || server.http_get("/healthz").contains(" 200 ").then_some(());
        seconds(|| wait_for("the index", is_ready))
    };
    let times = medians(|| index("2"), || index("1"));
    report.ratio("Indexing seven-letter Polish, two workers", "one worker", times, Some(1.7));

    let graph = |workers| {
        let server = start(workers, &[]);
        let client = Client::connect(server.url());
        // Loads the dictionary, and needs no graph.
        client.time(&batches(&whole, &[("a".into(), "bb".into())], 1, Output::Length));
        let rules = Some(Rules { insert_delete: true, ..Default::default() });
        let query = batches(&whole, &[("kot".into(), "pies".into())], 1, Output::Length).remove(0);
        client.time(&[SolveRequest { rules, ..query }])
    };
    let times = medians(|| graph("2"), || graph("1"));
    let work = "The `insert_delete` graph of all of Polish, two workers";
    report.ratio(work, "one worker", times, Some(1.7));
}
