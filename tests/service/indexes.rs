//! What gets an index, within what memory.

use rungs::proto::*;

use crate::calls::*;
use crate::server::Server;
use crate::shapes;

const INDEXED: &str = "rungs_queries_total{method=\"indexed\"}";
const BUILDS: &str = "rungs_index_builds_total";

fn across(id: &str, words: &[String], banned_words: Vec<String>) -> SolveRequest {
    let pairs: Vec<_> = words.iter().zip(words.iter().rev()).cycle().take(600).collect();
    SolveRequest {
        rules: Some(Rules { banned_words, ..Default::default() }),
        ..batch(id, &pairs, Output::Count)
    }
}

/// Repeats a batch until an index answers it, and checks that its answers never change.
async fn until_indexed(server: &Server, request: &SolveRequest) {
    let client = Client::of(server);
    let (before, first) = (server.metric(INDEXED), client.once(request.clone()).await.unwrap());
    eventually("an index", async || {
        assert_eq!(client.once(request.clone()).await.unwrap(), first);
        server.metric(INDEXED) >= before + 600.0
    })
    .await;
}

#[tokio::test]
async fn a_built_in_list_is_unpacked_only_when_it_is_used() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    client.dictionaries().list_dictionaries(ListDictionariesRequest::default()).await.unwrap();
    assert_eq!(server.metric("rungs_dictionary_bytes"), 0.0);
    client.once(cold_to_warm()).await.unwrap();
    assert_eq!(server.metric("rungs_dictionaries_loaded"), 1.0);
}

#[tokio::test]
async fn one_query_builds_no_index() {
    let server = Server::start(&[]);
    // Unpacks `english`, and needs no graph.
    Client::of(&server).once(batch("", &[("a", "bb")], Output::Length)).await.unwrap();
    let before = server.metric("rungs_dictionary_bytes");
    Client::of(&server).once(cold_to_warm()).await.unwrap();
    assert_eq!([server.metric(BUILDS), server.metric("rungs_indexes_pending")], [0.0; 2]);
    assert!(
        server.metric("rungs_dictionary_bytes") - before < 500_000.0,
        "more than one graph was built"
    );
}

#[tokio::test]
async fn rules_in_demand_get_an_index_and_passing_rules_neither_build_nor_flush_one() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::cube(7));
    let id = client.register("", &words).await;
    let steady = across(&id, &words, vec![words[1].clone()]);
    until_indexed(&server, &steady).await;
    let (builds, bytes) = (server.metric(BUILDS), server.metric("rungs_dictionary_bytes"));

    let passing = |number: usize| {
        let mut request =
            across(&id, &words, vec![words[number % 64].clone(), words[64 + number / 64].clone()]);
        request.queries.truncate(if number < 5 { 600 } else { 1 });
        request
    };
    client.solve((0..1500).map(passing).collect()).await.1.unwrap();
    let indexed = server.metric(INDEXED);
    client.once(steady).await.unwrap();
    assert!(server.metric(INDEXED) > indexed + 500.0);
    assert_eq!((server.metric(BUILDS), server.metric("rungs_dictionary_bytes")), (builds, bytes));
}

#[tokio::test]
async fn an_idle_index_gives_way_within_the_limit() {
    // Room to build one table of 256 words, and not to keep two.
    let server = Server::start(&["--index-memory", "100000"]);
    for ending in ["x", "y"] {
        let words: Vec<String> = shapes::cube(8).into_iter().map(|word| word + ending).collect();
        until_indexed(
            &server,
            &across(&Client::of(&server).register("", &words).await, &words, Vec::new()),
        )
        .await;
        assert_eq!(server.metric("rungs_index_bytes"), 256.0 * 256.0);
    }
    assert_eq!(server.metric("rungs_index_evictions_total"), 1.0);
}

#[tokio::test]
async fn short_calls_for_puzzles_under_passing_rules_build_nothing() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::cube(7));
    let dictionary = client.register("", &words).await;
    for banned in &words[..3] {
        let rules = Some(Rules { banned_words: vec![banned.clone()], ..Default::default() });
        let request = GenerateRequest {
            dictionary: dictionary.clone(),
            rules,
            count: 3000,
            ..Default::default()
        };
        assert_eq!(client.generate(request).await.unwrap().0.len(), 3000);
    }
    assert_eq!([server.metric(BUILDS), server.metric("rungs_indexes_pending")], [0.0; 2]);
}
