//! Health, and SIGTERM.

use std::time::Duration;

use rungs::proto::*;
use test_support::server::Server;
use test_support::shapes;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::calls::*;

const SHUTTING_DOWN: (Code, &str, bool) = (Code::Unavailable, "SHUTTING_DOWN", true);

pub async fn is_serving(client: &Client) -> bool {
    let health = HealthClient::new(client.0.clone()).check(HealthCheckRequest::default()).await;
    health.unwrap().into_inner().status() == ServingStatus::Serving
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watch_stays_open_and_hears_of_changes_even_if_its_service_is_unknown() {
    let server = Server::start(&[]);
    let mut health = HealthClient::new(Client::of(&server).0);
    let about = |service: &str| HealthCheckRequest { service: service.into() };
    assert_eq!(health.check(about("other")).await.unwrap_err().code(), Code::NotFound);
    let mut unknown = health.watch(about("other")).await.unwrap().into_inner();
    let mut known = health.watch(about("rungs.v1.SolverService")).await.unwrap().into_inner();
    assert_eq!(unknown.message().await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    assert_eq!(known.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    assert!(tokio::time::timeout(Duration::from_millis(300), unknown.message()).await.is_err());
    server.terminate();
    assert_eq!(known.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
}

#[tokio::test(flavor = "multi_thread")]
async fn accepted_batches_finish_and_open_streams_end_as_unavailable() {
    let mut server = Server::start(&["--shutdown-timeout", "2m"]);
    let client = Client::of(&server);
    let id = client.register("", &shapes::cube(9)).await;
    let large = SolveRequest {
        max_ladders: 60_000,
        ..batch(&id, &[("aaaaaaaaa", "bbbbbbbbb")], Output::AllLadders)
    };
    let (idle, mut busy) =
        (client.open().await.unwrap(), Client::of(&server).open().await.unwrap());
    let first = busy.ask(large).await.unwrap();
    let fruitless =
        GenerateRequest { count: 1, ladder_count: between(1 << 40, 1 << 40), ..Default::default() };
    let generating = client.puzzles().generate(fruitless).await.unwrap().into_inner();
    let _watch =
        HealthClient::new(client.0.clone()).watch(HealthCheckRequest::default()).await.unwrap();

    server.terminate();
    assert_eq!(refusal(drain(idle.responses).await.1), SHUTTING_DOWN);
    assert_eq!(refusal(drain(generating).await.1), SHUTTING_DOWN);
    assert!(
        !is_serving(&Client::of(&server)).await && server.http_get("/healthz").contains(" 503 ")
    );
    assert_eq!(refusal(client.once(cold_to_warm()).await), SHUTTING_DOWN);

    let (rest, status) = drain(busy.responses).await;
    let answers = [&first].into_iter().chain(&rest).flat_map(|response| &response.answers);
    assert_eq!(answers.map(|answer| answer.ladders.len()).sum::<usize>(), 60_000);
    assert_eq!((rest.last().unwrap().last, refusal(status)), (true, SHUTTING_DOWN));
    assert!(server.exit_status().success());
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endless_answer_does_not_outlast_the_shutdown_timeout() {
    let mut server = Server::start(&["--shutdown-timeout", "1s"]);
    let client = Client::of(&server);
    let mut call = client.open().await.unwrap();
    call.ask(client.endless_batch().await).await.unwrap();
    server.terminate();
    assert!(server.exit_status().success());
    assert!(drain(call.responses).await.1.is_err());
}
