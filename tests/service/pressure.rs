//! Limits, deadlines, and callers that stall or vanish.

use std::time::Duration;

use rungs::proto::*;
use test_support::server::Server;
use test_support::shapes;
use tonic::{Code, Request};

use crate::calls::*;

const IN_FLIGHT: &str = "rungs_in_flight_bytes";
const CALLS: &str = "rungs_calls_in_progress";

/// A call whose answer never ends, and is not read.
async fn stalled_call(client: &Client, request: SolveRequest) -> Solving {
    let mut call = client.open().await.unwrap();
    call.ask(request).await.unwrap();
    call
}

#[tokio::test]
async fn calls_past_the_limit_are_refused_and_health_is_not() {
    let server = Server::start(&["--max-calls", "2"]);
    let client = Client::of(&server);
    let (mut first, second) = (client.open().await.unwrap(), client.open().await.unwrap());
    assert_eq!(
        refusal(client.once(cold_to_warm()).await),
        (Code::ResourceExhausted, "TOO_MANY_CALLS", true)
    );
    assert!(crate::shutdown::is_serving(&client).await);
    first.ask(cold_to_warm()).await.unwrap();
    drop(second);
    eventually("a free place", async || client.once(cold_to_warm()).await.is_ok()).await;
}

#[tokio::test]
async fn past_the_bytes_in_flight_large_calls_are_refused_and_admitted_ones_go_on() {
    let server = Server::start(&["--max-bytes-in-flight", "4MiB"]);
    let client = Client::of(&server);
    let (endless, mut admitted) = (client.endless_batch().await, client.open().await.unwrap());
    let large = batch("", &vec![("cat", "cot"); 20_000], Output::Length);
    let mut response = admitted.ask(large.clone()).await.unwrap();
    while !response.last {
        response = admitted.responses.message().await.unwrap().unwrap();
    }
    let stalled = stalled_call(&Client::of(&server), endless).await;
    assert_eq!(
        refusal(client.once(large).await),
        (Code::ResourceExhausted, "TOO_MANY_BYTES", true)
    );
    admitted.ask(cold_to_warm()).await.unwrap();
    (0..3).for_each(|_| {
        admitted.requests.send(batch("", &vec![("cat", "cot"); 20_000], Output::Length)).unwrap()
    });
    drop(admitted.requests);
    let (responses, status) = drain(admitted.responses).await;
    assert_eq!(
        (responses.iter().map(|r| r.answers.len()).sum::<usize>(), status.ok()),
        (60_000, Some(()))
    );
    drop(stalled);
    metric_reaches(&server, IN_FLIGHT, |bytes| bytes == 0.0).await;
}

#[tokio::test]
async fn uploads_past_their_limits_are_refused_for_good() {
    let server = Server::start(&["--max-upload-words", "5", "--max-upload-bytes", "100"]);
    for words in [strings(&COG), vec!["a".repeat(60); 2]] {
        let refused = Client::of(&server).upload(vec![upload("", &words)]).await;
        assert_eq!(refusal(refused), (Code::ResourceExhausted, "UPLOAD_TOO_LARGE", false));
    }
    Client::of(&server).register("", &COG[..5]).await;
}

#[tokio::test]
async fn large_uploads_have_places_of_their_own() {
    let server = Server::start(&["--max-large-uploads", "0"]);
    let part =
        RegisterDictionaryRequest { last: false, ..upload("", &vec!["a".repeat(64); 40_000]) };
    let refused = Client::of(&server).upload(vec![part.clone(), part]).await;
    assert_eq!(refusal(refused), (Code::ResourceExhausted, "TOO_MANY_UPLOADS", true));
}

#[tokio::test]
async fn dictionaries_are_evicted_and_reloaded_but_not_while_in_use() {
    let server = Server::start(&["--dictionary-memory", "500KiB"]);
    let client = Client::of(&server);
    client.once(cold_to_warm()).await.unwrap();
    let list = |ending| [shapes::bucket(20_000, ending), shapes::diamonds(64)].concat();
    let (first, second) =
        (client.register("", &list("a")).await, client.register("", &list("b")).await);
    let query = |id: &str| batch(id, &[(&list("")[20_000], &list("")[20_255])], Output::Length);
    for id in [&first, &second, &first] {
        eventually("room", async || {
            client.once(query(id)).await.is_ok_and(|answers| answers[0].length == 192)
        })
        .await;
        assert_eq!(server.metric("rungs_dictionaries_loaded"), 2.0);
    }

    let mut admitted = client.open().await.unwrap();
    admitted.ask(cold_to_warm()).await.unwrap();
    let endless =
        SolveRequest { output: Output::AllLadders.into(), max_ladders: u32::MAX, ..query(&first) };
    let stalled = stalled_call(&Client::of(&server), endless).await;
    assert_eq!(
        refusal(client.once(query(&second)).await),
        (Code::ResourceExhausted, "DICTIONARY_MEMORY_FULL", true)
    );
    let release = async {
        tokio::time::sleep(Duration::from_millis(200)).await;
        drop(stalled);
    };
    assert_eq!(
        tokio::join!(admitted.ask(query(&second)), release).0.unwrap().dictionary_id,
        second
    );

    let too_large = client.upload(vec![upload("", &shapes::bucket(40_000, "aaaa"))]).await;
    assert_eq!(refusal(too_large), (Code::ResourceExhausted, "DICTIONARY_TOO_LARGE", false));
}

#[tokio::test]
async fn a_deadline_holds_over_a_whole_stream_read_or_not() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let mut endless = client.endless_batch().await;
    endless.queries = vec![endless.queries[0].clone(); 4];
    for batches in [vec![], vec![endless]] {
        let mut request = Request::new(futures::StreamExt::chain(
            tokio_stream::iter(batches),
            tokio_stream::pending(),
        ));
        request.set_timeout(Duration::from_secs(2));
        let responses = client.solver().solve(request).await.unwrap().into_inner();
        tokio::time::sleep(Duration::from_secs(1)).await;
        // The jobs have gone, and only the room for unread messages is left.
        metric_reaches(&server, IN_FLIGHT, |bytes| bytes < 1_200_000.0).await;
        assert_eq!(
            refusal(drain(responses).await.1),
            (Code::DeadlineExceeded, "DEADLINE_EXCEEDED", false)
        );
    }
}

#[tokio::test]
async fn stalled_callers_hold_little_and_no_worker_and_vanish_without_trace() {
    let server = Server::start(&["--workers", "1"]);
    let client = Client::of(&server);
    let mut endless = client.endless_batch().await;
    endless.queries = vec![endless.queries[0].clone(); 1000];
    let mut stalled = Vec::new();
    for _ in 0..4 {
        stalled.push(stalled_call(&Client::of(&server), endless.clone()).await);
    }
    assert_eq!(client.once(cold_to_warm()).await.unwrap()[0].length, 5);
    // Each has a window and its unread messages, beside its jobs.
    assert!(server.metric(IN_FLIGHT) < 4.0 * (2_100_000.0 + 1_000_000.0));
    drop(stalled);
    metric_reaches(&server, IN_FLIGHT, |bytes| bytes == 0.0).await;
    metric_reaches(&server, CALLS, |calls| calls == 0.0).await;
}

#[tokio::test]
async fn callers_that_neither_send_nor_read_lose_their_places() {
    let server = Server::start(&["--stall-timeout", "1s"]);
    let client = Client::of(&server);
    let _unread = stalled_call(&Client::of(&server), client.endless_batch().await).await;
    let mut dictionaries = client.dictionaries();
    let (upload, idle) =
        tokio::join!(dictionaries.register_dictionary(tokio_stream::pending()), client.open());
    assert_eq!(refusal(upload), (Code::Unavailable, "CALLER_STALLED", true));
    assert_eq!(
        refusal(drain(idle.unwrap().responses).await.1),
        (Code::Unavailable, "CALLER_STALLED", true)
    );
    metric_reaches(&server, CALLS, |calls| calls == 0.0).await;
}

#[tokio::test]
async fn one_query_batches_with_a_slow_reader_all_arrive() {
    let server = Server::start(&[]);
    let call = Client::of(&server).open().await.unwrap();
    // One at a time, so that each is a small frame of its own.
    for _ in 0..30_000 {
        call.requests.send(batch("", &[("cat", "cot")], Output::Length)).unwrap();
        tokio::task::yield_now().await;
    }
    tokio::time::sleep(Duration::from_secs(1)).await;
    drop(call.requests);
    let (responses, status) = drain(call.responses).await;
    status.unwrap();
    assert_eq!(responses.len(), 30_000);
}

#[tokio::test]
async fn a_burst_of_cancelled_calls_leaves_the_connection_open() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let mut steady = client.open().await.unwrap();
    let hasty = |_| tokio::time::timeout(Duration::from_millis(1), client.open());
    drop(futures::future::join_all((0..300).map(hasty)).await);
    assert_eq!(steady.ask(cold_to_warm()).await.unwrap().answers[0].length, 5);
}

#[tokio::test]
async fn an_unread_unary_response_stays_counted_until_its_connection_is_closed() {
    let server = Server::start(&["--stall-timeout", "2s"]);
    let id = Client::of(&server).register("", &shapes::cube(8)).await;
    let large = SolveRequest {
        max_ladders: 40_000,
        ..batch(&id, &[("aaaaaaaa", "bbbbbbbb")], Output::AllLadders)
    };
    // Made as a stream, so that nothing reads it.
    let mut grpc = tonic::client::Grpc::new(Client::of(&server).0);
    grpc.ready().await.unwrap();
    let path = "/rungs.v1.SolverService/SolveOnce".parse().unwrap();
    let codec = tonic_prost::ProstCodec::<_, SolveResponse>::default();
    let _unread = grpc.server_streaming(Request::new(large), path, codec).await.unwrap();
    metric_reaches(&server, IN_FLIGHT, |bytes| bytes > 3e6).await;
    eventually("the hang-up", async || server.log().contains("stopped reading")).await;
    metric_reaches(&server, CALLS, |calls| calls == 0.0).await;
}

#[tokio::test]
async fn an_idle_reflection_stream_loses_its_place() {
    use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
    let server = Server::start(&["--stall-timeout", "200ms"]);
    let mut reflection = ServerReflectionClient::new(Client::of(&server).0);
    let idle =
        reflection.server_reflection_info(tokio_stream::pending()).await.unwrap().into_inner();
    assert_eq!(refusal(drain(idle).await.1), (Code::Unavailable, "CALLER_STALLED", true));
}
