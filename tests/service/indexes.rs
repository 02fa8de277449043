//! What gets an index, within what memory.

use rungs::proto::*;
use test_support::server::Server;
use test_support::shapes;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::calls::*;

const INDEXED: &str = "rungs_queries_total{method=\"indexed\"}";
const SEARCHED: &str = "rungs_queries_total{method=\"searched\"}";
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
    Client::of(&server).once(batch("english", &[("a", "bb")], Output::Length)).await.unwrap();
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
async fn short_calls_for_puzzles_under_passing_rules_build_only_the_index_of_all_the_words() {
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
    metric_reaches(&server, "rungs_indexes_pending", |pending| pending == 0.0).await;
    assert_eq!([server.metric(BUILDS), server.metric("rungs_index_bytes")], [1.0, 128.0 * 128.0]);
}

#[tokio::test]
async fn a_warmed_server_is_ready_only_once_it_has_its_indexes() {
    let (store, words) = (tempfile::tempdir().unwrap(), shapes::cube(12));
    Client::of(&Server::on_store(store.path(), &[])).register("cube", &words).await;
    let server = Server::on_store(store.path(), &["--warm", "absent, cube,"]);
    let client = Client::of(&server);
    let watch = HealthClient::new(client.0.clone()).watch(HealthCheckRequest::default()).await;
    let mut statuses = watch.unwrap().into_inner();
    while statuses.message().await.unwrap().unwrap().status() != ServingStatus::Serving {}
    assert_eq!([server.metric(BUILDS), server.metric("rungs_dictionaries_loaded")], [1.0; 2]);
    assert!(server.http_get("/healthz").contains(" 200 "));

    client.once(batch("cube", &[(&words[0], &words[7])], Output::Length)).await.unwrap();
    assert_eq!([server.metric(INDEXED), server.metric(SEARCHED)], [1.0, 0.0]);
    let is_warning = |line: &str| line.contains("cannot warm") && line.contains("absent");
    eventually("a warning", async || server.log().lines().any(is_warning)).await;
}

#[tokio::test]
async fn bans_that_change_with_every_batch_use_the_index_and_give_the_answers_of_the_search() {
    let random = &mut fastrand::Rng::with_seed(1);
    let words: Vec<String> = shapes::cube(9).into_iter().filter(|_| random.bool()).collect();
    let servers = ["1GiB", "0"].map(|memory| Server::start(&["--index-memory", memory]));
    let [indexed, searching] = servers.each_ref().map(Client::of);
    let id = indexed.register("", &words).await;
    searching.register("", &words).await;
    let pairs: Vec<_> = (0..600)
        .map(|_| (random.choice(&words).unwrap(), random.choice(&words).unwrap()))
        .collect();
    eventually("an index", async || {
        indexed.once(batch(&id, &pairs, Output::Length)).await.unwrap();
        servers[0].metric(BUILDS) > 0.0
    })
    .await;

    let before = [INDEXED, SEARCHED].map(|series| servers[0].metric(series));
    for output in [Output::Length, Output::Count, Output::CommonestLadder] {
        let banned_words = (0..10).map(|_| random.choice(&words).unwrap().clone()).collect();
        let rules = Some(Rules { banned_words, ..Default::default() });
        let request = SolveRequest { rules, ..batch(&id, &pairs, output) };
        let expected = searching.once(request.clone()).await.unwrap();
        assert_eq!(indexed.once(request).await.unwrap(), expected);
    }
    let after = [INDEXED, SEARCHED].map(|series| servers[0].metric(series));
    assert!(after[0] > before[0] + 300.0 && after[1] > before[1] + 100.0, "{before:?} {after:?}");

    // Asking the index about this many would cost more than a search.
    let rules = Some(Rules { banned_words: words[..60].to_vec(), ..Default::default() });
    indexed.once(SolveRequest { rules, ..batch(&id, &pairs, Output::Length) }).await.unwrap();
    assert_eq!(servers[0].metric(INDEXED), after[0]);
}

#[tokio::test]
async fn a_long_call_for_puzzles_keeps_rows_within_the_limit_and_a_short_one_builds_none() {
    let server = Server::start(&["--index-memory", "8MiB"]);
    let (client, words) = (Client::of(&server), shapes::cube(9));
    let dictionary = client.register("", &words).await;
    let request = GenerateRequest { dictionary, count: 1, ..Default::default() };
    client.generate(request.clone()).await.unwrap();
    let row_bytes = 6.0 * (words.len() * words.len()) as f64;
    assert!(server.metric("rungs_index_bytes") < row_bytes / 2.0);

    // Those nine steps apart have too many ladders for a row, and are traced.
    let hardest =
        GenerateRequest { count: 1000, ladder_count: between(362_880, 362_880), ..request };
    assert_eq!(client.generate(hardest).await.unwrap().0.len(), 256);
    assert!((row_bytes..(8 << 20) as f64).contains(&server.metric("rungs_index_bytes")));
}
