//! Callers share a server's calls and bytes, and no query runs for ever.

use std::net::Ipv4Addr;

use rungs::proto::solver_service_client::SolverServiceClient;
use rungs::proto::*;
use test_support::server::Server;
use test_support::shapes;
use tokio_stream::StreamExt;
use tonic::transport::Endpoint;
use tonic::{Code, Request, Status, Streaming};

use crate::calls::*;

const CALLS: &str = "rungs_calls_in_progress";
const GAVE_WAY: (Code, &str, bool) = (Code::ResourceExhausted, "OVER_FAIR_SHARE", true);
const NO_PLACE: (Code, &str, bool) = (Code::ResourceExhausted, "TOO_MANY_CALLS", true);
const TOO_COSTLY: (Code, &str, bool) = (Code::ResourceExhausted, "QUERY_TOO_COSTLY", false);

/// A client on another loopback address, which the server takes for another caller.
fn neighbour(server: &Server) -> Client {
    let endpoint = Endpoint::from_shared(server.url()).unwrap();
    Client(endpoint.local_address(Some(Ipv4Addr::new(127, 0, 0, 2).into())).connect_lazy())
}

/// A Solve stream that sends nothing.
async fn idle(client: &Client, token: &str) -> Result<Streaming<SolveResponse>, Status> {
    let mut request = Request::new(tokio_stream::pending::<SolveRequest>());
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    Ok(SolverServiceClient::new(client.0.clone()).solve(request).await?.into_inner())
}

/// Opens streams until one is refused.
async fn take_places(client: &Client, token: &str) -> Vec<Streaming<SolveResponse>> {
    let mut streams = Vec::new();
    loop {
        match idle(client, token).await {
            Ok(stream) => streams.push(stream),
            refused => {
                assert_eq!(refusal(refused), NO_PLACE);
                return streams;
            }
        }
        assert!(streams.len() < 100, "no stream was refused");
    }
}

/// Asks for a ladder of more steps than there are words, which takes for ever to rule out.
async fn fruitless_range(client: &Client) -> SolveRequest {
    let words = shapes::bucket(30, "a");
    let id = client.register("", &words).await;
    let ends = batch(&id, &[(&words[0], &words[1])], Output::LaddersInRange);
    SolveRequest { min_steps: 64, max_steps: 64, ..ends }
}

#[tokio::test]
async fn a_token_may_take_every_place_and_gives_up_half_to_another() {
    let tokens = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&tokens, "first\nsecond\n").unwrap();
    let flags = ["--max-calls", "6", "--token-file", tokens.path().to_str().unwrap()];
    let server = Server::start(&flags);
    let client = Client::of(&server);
    let mut first = take_places(&client, "first").await;
    assert_eq!(first.len(), 6);
    // The token is the caller, wherever it calls from.
    assert_eq!(refusal(idle(&neighbour(&server), "first").await), NO_PLACE);

    let second = take_places(&client, "second").await;
    assert_eq!(second.len(), 3);
    for newest in first.split_off(3) {
        assert_eq!(refusal(drain(newest).await.1), GAVE_WAY);
    }
    metric_reaches(&server, CALLS, |calls| calls == 6.0).await;
    assert_eq!(refusal(idle(&client, "first").await), NO_PLACE);
}

#[tokio::test]
async fn endless_queries_from_one_address_keep_no_other_out() {
    let server = Server::start(&["--max-calls", "8", "--workers", "1"]);
    let client = Client::of(&server);
    let (endless, mut calls) = (fruitless_range(&client).await, tokio::task::JoinSet::new());
    for (mut solver, request) in std::iter::repeat_n((client.solver(), endless), 8) {
        calls.spawn(async move { solver.solve_once(request).await });
    }
    metric_reaches(&server, CALLS, |calls| calls == 8.0).await;
    assert_eq!(refusal(client.once(cold_to_warm()).await), NO_PLACE);
    let many = batch("", &[("cold", "warm"); 500], Output::Length);
    assert_eq!(neighbour(&server).once(many).await.unwrap().len(), 500);
    assert_eq!(refusal(calls.join_next().await.unwrap().unwrap()), GAVE_WAY);
    assert!(calls.try_join_next().is_none());
}

#[tokio::test]
async fn unread_streams_give_their_bytes_up_to_another_caller() {
    let server = Server::start(&["--max-bytes-in-flight", "32MiB"]);
    let _unread = crate::memory::fill(&server).await;
    let large = batch("", &vec![("cat", "cot"); 50_000], Output::Length);
    let refused = Client::of(&server).once(large.clone()).await;
    assert_eq!(refusal(refused), (Code::ResourceExhausted, "TOO_MANY_BYTES", true));

    let before = server.metric(CALLS);
    let batches = tokio_stream::iter([large.clone(), large]);
    let responses = neighbour(&server).solver().solve(batches).await.unwrap().into_inner();
    let answers = responses.fold(0, |sum, response| sum + response.unwrap().answers.len());
    assert_eq!(answers.await, 100_000);
    metric_reaches(&server, CALLS, |calls| calls < before).await;
    assert!(server.metric(CALLS) >= before / 2.0);
}

#[tokio::test]
async fn a_large_claim_waits_until_the_calls_that_give_way_have_gone() {
    let server = Server::start(&["--max-bytes-in-flight", "80MiB"]);
    let unread = crate::memory::fill(&server).await;
    // About 25 MiB is set aside for this list.
    let words = shapes::bucket(40_000, "abc");
    let query = batch("", &[(&words[0], &words[1])], Output::Length);
    let request = SolveRequest { word_list: Some(WordList { words }), ..query };
    assert_eq!(neighbour(&server).once(request).await.unwrap()[0].length, 2);
    metric_reaches(&server, CALLS, |calls| calls < unread.len() as f64).await;
}

#[tokio::test]
async fn a_query_that_costs_too_much_ends_its_call_and_is_named() {
    let server = Server::start(&["--max-query-time", "50ms"]);
    let client = Client::of(&server);
    let endless = fruitless_range(&client).await;
    let own_list = Some(WordList { words: shapes::bucket(30, "a") });
    let inline = SolveRequest { dictionary: String::new(), word_list: own_list, ..endless.clone() };
    assert_eq!(refusal(client.once(inline).await), TOO_COSTLY);

    let begin = endless.queries[0].begin.clone();
    let (responses, status) = client.solve(vec![cold_to_warm(), endless]).await;
    assert_eq!(responses[0].answers[0].length, 5);
    let message = status.clone().unwrap_err().message().to_owned();
    assert!(message.contains(&begin) && message.contains("--max-query-time"), "{message}");
    assert_eq!(refusal(status), TOO_COSTLY);
}

#[tokio::test]
async fn the_limit_on_time_holds_for_ratings_too() {
    let server = Server::start(&["--max-query-time", "1us"]);
    let (client, words) = (Client::of(&server), shapes::cube(12));
    let dictionary = client.register("", &words).await;
    let queries = batch("", &[(&words[0], &words[4095])], Output::Length).queries;
    let request = RateRequest { dictionary, queries, givens: true, ..Default::default() };
    assert_eq!(refusal(client.puzzles().rate(request).await), TOO_COSTLY);
}

#[tokio::test]
async fn a_search_for_puzzles_ends_when_it_has_had_its_time_with_nothing_sent() {
    let server = Server::start(&["--max-query-time", "200ms"]);
    let client = Client::of(&server);
    let hopeless = hopeless_sequence(&client).await;
    assert_eq!(refusal(client.generate(hopeless.clone()).await), TOO_COSTLY);
    let count = CountPuzzlesRequest { sequence: Some(hopeless.clone()), ..Default::default() };
    assert_eq!(refusal(client.puzzles().count_puzzles(count).await), TOO_COSTLY);
    let (start, puzzles) = ("2027-01-04".into(), Some(hopeless));
    let week = ScheduleRequest { start, days: 7, puzzles, ..Default::default() };
    let days = client.puzzles().schedule(week).await.unwrap().into_inner();
    assert_eq!(refusal(drain(days).await.1), TOO_COSTLY);
}

#[tokio::test]
async fn a_search_that_keeps_sending_and_a_clients_count_outlast_the_limit_on_time() {
    let server = Server::start(&["--max-query-time", "500ms", "--workers", "1"]);
    let dictionary = Client::of(&server).register("", &shapes::cube(9)).await;
    let request =
        GenerateRequest { dictionary: dictionary.clone(), count: 60_000, ..Default::default() };
    assert_eq!(Client::of(&server).generate(request).await.unwrap().0.len(), 60_000);

    // This filter needs each pair's ladders, and every pair passes it.
    let options = rungs::PuzzleOptions::default().ladder_count(2..=u64::MAX);
    let client = rungs::client::Client::connect(&server.address, &Default::default()).await;
    let counts = client.unwrap().count_puzzles(&dictionary, &options).await.unwrap();
    // All pairs, but for those one step apart.
    assert_eq!(counts.iter().map(|count| count.puzzles).sum::<u64>(), 512 * (511 - 9) / 2);
}

#[tokio::test]
async fn even_a_call_that_is_alone_cannot_take_memory_without_end() {
    let server = Server::start(&["--max-bytes-in-flight", "4MiB"]);
    let banning = async |words| {
        let rules = Some(Rules { banned_words: vec![String::new(); words], ..Default::default() });
        let request = CheckRequest { dictionary: "english".into(), rules, ..Default::default() };
        Client::of(&server).puzzles().check(request).await
    };
    // Each word is charged 72 bytes, and a lone call may have 128 MiB.
    banning(100_000).await.unwrap();
    assert_eq!(refusal(banning(2_000_000).await), TOO_COSTLY);
}
