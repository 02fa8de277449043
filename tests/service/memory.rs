//! What calls and dictionaries are charged, and what is left for small calls.

use futures::future::join_all;
use rungs::proto::*;
use test_support::server::Server;
use test_support::shapes;
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::calls::*;
use crate::columns::packed;

const IN_FLIGHT: &str = "rungs_in_flight_bytes";
const DICTIONARIES: &str = "rungs_dictionary_bytes";
const MIB: f64 = 1_048_576.0;
const NO_ROOM: (Code, &str, bool) = (Code::ResourceExhausted, "TOO_MANY_BYTES", true);

/// Opens streams that are never read, until one is refused.
pub async fn fill(server: &Server) -> Vec<(Client, Solving)> {
    let endless = Client::of(server).endless_batch().await;
    let mut unread = Vec::new();
    loop {
        let client = Client::of(server);
        let mut call = client.open().await.unwrap();
        match call.ask(endless.clone()).await {
            Ok(_) => unread.push((client, call)),
            refused => {
                assert_eq!(refusal(refused), NO_ROOM);
                return unread;
            }
        }
        assert!(unread.len() < 100, "no stream was refused");
    }
}

/// An unread stream on a dictionary with a few more words than this. Also gives its id.
async fn keep_in_use(server: &Server, words: usize) -> (String, Solving) {
    let (client, diamonds) = (Client::of(server), shapes::diamonds(64));
    let id = client.register("", &[shapes::bucket(words, "b"), diamonds.clone()].concat()).await;
    let corners = batch(&id, &[(&diamonds[0], &diamonds[255])], Output::AllLadders);
    let mut unread = client.open().await.unwrap();
    unread.ask(SolveRequest { max_ladders: u32::MAX, ..corners }).await.unwrap();
    (id, unread)
}

async fn map(client: &Client, dictionary: &str, end: &str) -> Result<Vec<u32>, Status> {
    let (dictionary, end) = (dictionary.into(), end.into());
    let request = MapDistancesRequest { dictionary, end, ..Default::default() };
    let (messages, status) =
        drain(client.solver().map_distances(request).await?.into_inner()).await;
    status.map(|()| messages.iter().map(|message| message.steps).collect())
}

#[tokio::test]
async fn unread_streams_fill_their_limit_and_leave_room_for_small_calls_of_every_kind() {
    let server = Server::start(&["--max-bytes-in-flight", "8MiB"]);
    let unread = fill(&server).await;
    assert!((4..=8).contains(&unread.len()) && server.metric(IN_FLIGHT) < 9.0 * MIB);

    let client = Client::of(&server);
    assert_eq!(client.once(cold_to_warm()).await.unwrap()[0].length, 5);
    let thousand = batch("english", &[("cold", "warm"); 1000], Output::Length);
    client.once(packed(thousand.clone())).await.unwrap();
    client.once(thousand).await.unwrap();
    let mut stream = client.open().await.unwrap();
    assert_eq!(stream.ask(cold_to_warm()).await.unwrap().answers[0].length, 5);
    let one_puzzle = GenerateRequest { count: 1, word_length: between(4, 4), ..Default::default() };
    assert_eq!(client.generate(one_puzzle).await.unwrap().0.len(), 1);
    let rate = RateRequest { queries: cold_to_warm().queries, ..Default::default() };
    assert_eq!(client.puzzles().rate(rate).await.unwrap().into_inner().ratings.len(), 1);
    let id = client.register("", &COG).await;
    assert_eq!(map(&client, &id, "cog").await.unwrap(), [0, 1, 2, 3]);

    drop((unread, stream));
    metric_reaches(&server, IN_FLIGHT, |bytes| bytes == 0.0).await;
}

#[tokio::test]
async fn a_stream_of_small_batches_stays_small_for_as_long_as_it_is_read() {
    let server = Server::start(&["--max-bytes-in-flight", "4MiB"]);
    let _unread = fill(&server).await;
    let mut stream = Client::of(&server).open().await.unwrap();
    let small = batch("", &[("cat", "cot"); 50], Output::Length);
    for _ in 0..300 {
        assert_eq!(stream.ask(small.clone()).await.unwrap().answers.len(), 50);
    }
    // Far behind, it would need a window, for which the server has no room.
    (0..20_000).for_each(|_| drop(stream.requests.send(small.clone())));
    drop(stream.requests);
    assert_eq!(refusal(drain(stream.responses).await.1), NO_ROOM);
}

#[tokio::test]
async fn small_dictionaries_and_plans_have_room_beside_one_that_passes_the_limit() {
    let server = Server::start(&["--dictionary-memory", "1MiB", "--max-bytes-in-flight", "4MiB"]);
    let client = Client::of(&server);
    let ((large, _in_use), pair) = (keep_in_use(&server, 20_000).await, shapes::bucket(2, "b"));
    client.once(batch(&large, &[(&pair[0], &pair[1])], Output::Length)).await.unwrap();
    assert!(server.metric(DICTIONARIES) > MIB);
    // More than have places at once.
    for number in 0..20 {
        let id = client.register("", &[strings(&COG), vec![format!("x{number}")]].concat()).await;
        assert_eq!(client.once(hit_to_cog(&id)).await.unwrap()[0].length, 5);
    }
    let _unread = fill(&server).await;
    let of_any_length = GenerateRequest { count: 1, ..Default::default() };
    assert_eq!(client.generate(of_any_length).await.unwrap().0.len(), 1);
}

#[tokio::test]
async fn health_watches_pay_past_their_free_places_and_keep_no_probe_out() {
    let server = Server::start(&["--max-bytes-in-flight", "1MiB"]);
    let (mut health, mut watches) = (HealthClient::new(Client::of(&server).0), Vec::new());
    let refused = loop {
        match health.watch(HealthCheckRequest::default()).await {
            Ok(watch) => watches.push(watch),
            refused => break refused,
        }
        assert!(watches.len() < 500, "no watch was refused");
    };
    assert_eq!((watches.len(), refusal(refused)), (1 + 256 + 16, NO_ROOM));
    let other = Client::of(&server);
    assert!(crate::shutdown::is_serving(&other).await);
    other.once(cold_to_warm()).await.unwrap();
    drop(watches);
    metric_reaches(&server, IN_FLIGHT, |bytes| bytes == 0.0).await;
}

#[tokio::test]
async fn each_kind_of_large_call_works_alone_and_is_refused_on_a_full_server() {
    let server = Server::start(&["--max-bytes-in-flight", "1KiB"]);
    let (client, words) = (Client::of(&server), shapes::chain(4000));
    let chain = client.register("", &words).await;
    let cube = client.register("", &shapes::cube(8)).await;
    let corners = batch(&cube, &[("aaaaaaaa", "bbbbbbbb")], Output::AllLadders);
    let ends = batch(&chain, &[(&words[0], &words[3999])], Output::Length);
    let banned = Rules { banned_words: vec![String::new(); 5000], ..Default::default() };
    let own_list = Some(WordList { words: words[..500].into() });
    let batches = [
        batch("", &vec![("cat", "cot"); 20_000], Output::Length),
        packed(batch("", &vec![("", ""); 20_000], Output::Length)),
        // Small requests, which are large once decoded, built or answered.
        SolveRequest { rules: Some(banned), ..cold_to_warm() },
        SolveRequest { word_list: own_list, dictionary: String::new(), ..cold_to_warm() },
        SolveRequest { max_ladders: 10_000, ..corners },
    ];
    let calls = async || {
        let solving = batches.iter().map(async |batch| client.once(batch.clone()).await.map(drop));
        let mut outcomes = Vec::new();
        for solve in solving {
            outcomes.push(solve.await);
        }
        let (dictionary, queries) = (chain.clone(), ends.queries.clone());
        let rate = RateRequest { dictionary, queries, ..Default::default() };
        outcomes.push(client.puzzles().rate(rate).await.map(drop));
        let check = CheckRequest { attempts: vec![Attempt::default(); 5000], ..Default::default() };
        outcomes.push(client.puzzles().check(check).await.map(drop));
        let puzzles =
            GenerateRequest { dictionary: cube.clone(), count: 2000, ..Default::default() };
        outcomes.push(client.generate(puzzles).await.map(drop));
        outcomes.push(map(&client, &chain, &words[0]).await.map(drop));
        outcomes.push(client.upload(vec![upload("", &words)]).await.map(drop));
        outcomes
    };
    calls().await.into_iter().for_each(Result::unwrap);
    metric_reaches(&server, IN_FLIGHT, |bytes| bytes == 0.0).await;
    let mut unread = client.open().await.unwrap();
    let endless =
        SolveRequest { max_ladders: u32::MAX, ..Client::of(&server).endless_batch().await };
    metric_reaches(&server, IN_FLIGHT, |bytes| bytes == 0.0).await;
    unread.ask(endless).await.unwrap();
    calls().await.into_iter().for_each(|outcome| assert_eq!(refusal(outcome), NO_ROOM));
}

#[tokio::test]
async fn like_calls_for_puzzles_share_one_plan() {
    let server = Server::start(&[]);
    let dictionary = Client::of(&server).register("", &shapes::bucket(20_000, "a")).await;
    let start = async |seed| {
        let dictionary = dictionary.clone();
        let request = GenerateRequest {
            dictionary,
            seed,
            count: u32::MAX,
            steps: between(1, 1),
            ..Default::default()
        };
        let client = Client::of(&server);
        let mut puzzles = client.puzzles().generate(request).await.unwrap().into_inner();
        puzzles.message().await.unwrap();
        (client, puzzles)
    };
    let first = start(0).await;
    let with_one = server.metric(DICTIONARIES);
    let others = join_all((1..4).map(start)).await;
    assert_eq!(server.metric(DICTIONARIES), with_one);
    drop((first, others));
    metric_reaches(&server, DICTIONARIES, |bytes| bytes <= with_one - 4.0 * 20_000.0).await;
}

#[tokio::test]
async fn a_graph_is_charged_before_it_is_built_and_passes_the_limit_only_alone() {
    let server = Server::start(&["--dictionary-memory", "1MiB"]);
    let (client, words) = (Client::of(&server), shapes::bucket(20_000, "a"));
    let query =
        batch(&client.register("", &words).await, &[(&words[0], &words[1])], Output::Length);
    let unread = keep_in_use(&server, 10_000).await;
    assert_eq!(
        refusal(client.once(query.clone()).await),
        (Code::ResourceExhausted, "DICTIONARY_MEMORY_FULL", true)
    );
    assert!(server.metric(DICTIONARIES) < MIB);
    drop(unread);
    eventually("room", async || client.once(query.clone()).await.is_ok()).await;
    assert!(server.metric(DICTIONARIES) > MIB);
}

#[tokio::test]
async fn a_lone_stream_may_use_two_dictionaries_whose_graphs_each_pass_the_limit() {
    let server = Server::start(&["--dictionary-memory", "1500KiB"]);
    let (client, mut batches) = (Client::of(&server), Vec::new());
    for words in ["a", "b"].map(|ending| shapes::bucket(20_000, ending)) {
        let id = client.register("", &words).await;
        batches.push(batch(&id, &[(&words[0], &words[1])], Output::Length));
    }
    let (responses, status) = client.solve(batches).await;
    assert_eq!((responses.len(), status.ok()), (2, Some(())));
}

#[tokio::test]
async fn the_graphs_of_rules_on_a_built_in_list_count_and_give_way() {
    let server = Server::start(&["--dictionary-memory", "2MiB"]);
    let client = Client::of(&server);
    let rules = Some(Rules { banned_words: strings(&["cord"]), ..Default::default() });
    let banning = SolveRequest { rules, ..batch("", &[("cat", "cot"); 600], Output::Length) };
    client.once(banning.clone()).await.unwrap();
    let without = server.metric(DICTIONARIES);
    eventually("their own graph", async || {
        client.once(banning.clone()).await.unwrap();
        server.metric(DICTIONARIES) > without + 20_000.0
    })
    .await;
    // Beside another call, only the one dictionary that uses any memory may pass the limit.
    let (_idle, words) = (client.open().await.unwrap(), shapes::bucket(30_000, "a"));
    let id = client.register("", &words).await;
    client.once(batch(&id, &[(&words[0], &words[1])], Output::Length)).await.unwrap();
}

#[tokio::test]
async fn a_built_in_list_is_evicted_only_once_other_moves_outgrow_its_own_room() {
    let server = Server::start(&["--dictionary-memory", "1MiB"]);
    let (client, games) = (Client::of(&server), "english:games");
    let id = client.get(games).await.unwrap().dictionary.unwrap().id;
    let is_evicted = async |ending| {
        client.register("", &shapes::bucket(50_000, ending)).await;
        client.register("", &shapes::bucket(50_001, ending)).await;
        server.log().contains(&format!("evicted a dictionary id={id}"))
    };
    assert!(!is_evicted("a").await);
    eventually("another's eviction", async || server.log().contains("evicted")).await;
    let rules = Some(Rules { insert_delete: true, ..Default::default() });
    let joined = SolveRequest { rules, ..batch(games, &[("cat", "cats")], Output::Length) };
    assert_eq!(client.once(joined).await.unwrap()[0].length, 2);
    eventually("the eviction", async || is_evicted("b").await).await;
    assert!(server.metric(DICTIONARIES) < 2.0 * MIB);
}

#[tokio::test]
async fn a_graph_with_more_links_than_was_expected_is_built_all_the_same() {
    let server = Server::start(&["--dictionary-memory", "2MiB"]);
    let (client, words) = (Client::of(&server), shapes::cube(13));
    let idle = client.register("", &shapes::bucket(20_000, "a")).await;
    let id = client.register("", &words).await;
    let corners = batch(&id, &[(&words[0], &words[8191])], Output::Length);
    assert_eq!(client.once(corners).await.unwrap()[0].length, 14);
    assert!(server.log().contains(&format!("evicted a dictionary id={idle}")));
}

#[tokio::test]
async fn ratings_stop_once_they_are_too_large_to_send() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::chain(10_000));
    let dictionary = client.register("", &words).await;
    let queries = batch("", &vec![(&words[0], &words[9999]); 10_000], Output::Length).queries;
    let rated =
        client.puzzles().rate(RateRequest { dictionary, queries, ..Default::default() }).await;
    assert_eq!(refusal(rated), (Code::ResourceExhausted, "RESPONSE_TOO_LARGE", false));
    assert!(server.metric("rungs_queries_total{method=\"searched\"}") < 1000.0);
}

#[tokio::test]
async fn each_level_of_a_long_chain_has_a_message_of_its_own() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::chain(20_000));
    let id = client.register("", &words).await;
    assert_eq!(map(&client, &id, &words[0]).await.unwrap(), Vec::from_iter(0..20_000));
}

#[tokio::test]
async fn givens_are_refused_past_their_most_steps() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::chain(1002));
    let dictionary = client.register("", &words).await;
    let rate = async |steps: usize| {
        let queries = batch("", &[(&words[0], &words[steps])], Output::Length).queries;
        let dictionary = dictionary.clone();
        let request = RateRequest { dictionary, queries, givens: true, ..Default::default() };
        client.puzzles().rate(request).await
    };
    rate(1000).await.unwrap();
    assert_eq!(invalid_field(rate(1001).await), "givens");
}

/// Each request is small and so is its answer, but not the memory that finds it.
#[tokio::test]
async fn every_kind_of_search_works_alone_and_is_refused_on_a_full_server() {
    let server = Server::start(&["--max-bytes-in-flight", "1KiB", "--index-memory", "0"]);
    let client = Client::of(&server);
    // Words that join no other, to make a graph too large for a thread's own scratch.
    let lone = (0..70_000).map(|at| format!("{at:05}{at:05}"));
    let lone: Vec<String> = lone.chain(strings(&["aaaaaaaaaa", "aaaaaaaaab"])).collect();
    let (cube, bucket) = (shapes::cube(12), shapes::bucket(40_000, "a"));
    let id = client
        .register("", &[lone, cube.clone(), bucket.clone(), shapes::diamonds(300)].concat())
        .await;
    let ask = |begin: &str, end: &str, output| batch(&id, &[(begin, end)], output);
    let range = ask(&bucket[0], &bucket[1], Output::LaddersInRange);
    let batches = [
        ask("aaaaaaaaaa", "aaaaaaaaab", Output::Length),
        ask(&cube[0], &cube[4095], Output::Count),
        ask(&bucket[0], &bucket[1], Output::LeastRarity),
        ask("za", &bucket[1], Output::Length),
        SolveRequest { min_steps: 64, max_steps: 64, max_ladders: 1, ..range },
    ];
    let diamonds = shapes::diamonds(300);
    let queries = ask(&diamonds[0], &diamonds[400], Output::Length).queries;
    let rate = RateRequest { dictionary: id.clone(), queries, givens: true, ..Default::default() };
    let solve = async |at: usize| match batches.get(at) {
        Some(batch) => {
            client.once(batch.clone()).await.map(|answers| assert!(answers[0].length > 1))
        }
        None => client.puzzles().rate(rate.clone()).await.map(drop),
    };
    for at in 0..=batches.len() {
        solve(at).await.unwrap();
        metric_reaches(&server, IN_FLIGHT, |bytes| bytes == 0.0).await;
    }
    let _unread = fill(&server).await;
    for (at, outcome) in join_all((0..=batches.len()).map(solve)).await.into_iter().enumerate() {
        assert!(outcome.is_err(), "search {at} was not charged");
        assert_eq!(refusal(outcome), NO_ROOM);
    }
}

#[tokio::test]
async fn a_lone_call_passes_the_limit_by_one_job_however_many_workers_there_are() {
    let server = Server::start(&["--max-bytes-in-flight", "4MiB", "--workers", "32"]);
    let (client, words) = (Client::of(&server), shapes::bucket(40_000, "a"));
    let id = client.register("", &words).await;
    let ranges = batch(&id, &[(&words[0], &words[1]); 64], Output::LaddersInRange);
    let request = SolveRequest { min_steps: 4, max_steps: 4, max_ladders: 1, ..ranges };
    let mut peak = 0.0;
    let watching = async {
        loop {
            peak = server.metric(IN_FLIGHT).max(peak);
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
    };
    let answers = tokio::select! { answers = client.once(request) => answers.unwrap(), () = watching => Vec::new() };
    assert_eq!(answers.iter().filter(|answer| answer.ladders.len() == 1).count(), 64);
    assert!(peak < 8.0 * MIB, "{peak}");
}

#[tokio::test]
async fn a_range_through_a_large_bucket_misses_no_word_and_keeps_their_order() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::bucket(1500, "a"));
    let id = client.register("", &words).await;
    for begin in [words[7].as_str(), "za"] {
        let inner = || words.iter().filter(|&word| word != begin && *word != words[700]);
        let two = inner().flat_map(|a| inner().filter(move |&b| a != b).map(move |b| vec![a, b]));
        let expected = inner().map(|word| vec![word]).chain(two).take(5000);
        let range = batch(&id, &[(begin, &words[700])], Output::LaddersInRange);
        let request = SolveRequest { min_steps: 2, max_steps: 3, max_ladders: 5000, ..range };
        let answer = client.once(request.clone()).await.unwrap().remove(0);
        let found = answer
            .ladders
            .iter()
            .map(|ladder| Vec::from_iter(&ladder.words[1..ladder.words.len() - 1]));
        assert!(answer.truncated && found.eq(expected));
        let all =
            client.once(SolveRequest { min_steps: 2, max_steps: 2, ..request }).await.unwrap();
        assert_eq!((all[0].ladders.len(), all[0].truncated), (inner().count(), false));
    }
}

#[tokio::test]
async fn a_query_that_could_never_fit_is_refused_for_good_even_alone() {
    let server = Server::start(&["--max-bytes-in-flight", "64MiB"]);
    let (client, cube) = (Client::of(&server), shapes::cube(7));
    // Every word is on a ladder between the corners, and none is on all of them.
    let beside_cube = |link: String| cube.iter().map(move |corner| format!("{link}{corner}"));
    let words: Vec<String> = shapes::chain(600).into_iter().flat_map(beside_cube).collect();
    let dictionary = client.register("", &words).await;
    let queries = batch("", &[(&words[0], &words[words.len() - 1])], Output::Length).queries;
    let request = RateRequest { dictionary, queries, givens: true, ..Default::default() };
    let refused = client.puzzles().rate(request).await;
    assert_eq!(refusal(refused), (Code::ResourceExhausted, "QUERY_TOO_COSTLY", false));
}
