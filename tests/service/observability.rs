//! Logs, metrics and compression.

use rungs::proto::*;
use test_support::server::Server;
use tonic::codec::CompressionEncoding::Gzip;

use crate::calls::*;

#[tokio::test]
async fn each_call_leaves_a_json_line_and_metrics_that_hold_none_of_its_text() {
    let server = Server::start(&["--log-format", "json"]);
    let client = Client::of(&server);
    client.once(batch("", &[("cold", "warm"), ("private", "x")], Output::Length)).await.unwrap();
    client.upload(vec![upload("", &["private words"])]).await.unwrap_err();
    client.get("absent").await.unwrap_err();
    eventually("the log", async || server.log().matches("call ended").count() == 3).await;

    let lines: Vec<serde_json::Value> =
        server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let upload = lines.iter().find(|line| line["span"]["method"] == "RegisterDictionary").unwrap();
    assert_eq!([&upload["code"], &upload["reason"]], ["InvalidArgument", "INVALID_FIELD"]);
    for series in [
        "rungs_calls_total{code=\"Ok\",method=\"SolveOnce\"}",
        "rungs_calls_total{code=\"NotFound\",method=\"GetDictionary\"}",
        "rungs_call_duration_seconds_count{method=\"SolveOnce\"}",
        concat!("rungs_build_info{version=\"", env!("CARGO_PKG_VERSION"), "\"}"),
        "rungs_outcomes_total{outcome=\"found\"}",
        "rungs_outcomes_total{outcome=\"length_mismatch\"}",
        "rungs_queries_total{method=\"searched\"}",
        "rungs_queries_total{method=\"direct\"}",
    ] {
        assert_eq!(server.metric(series), 1.0, "{series}");
    }
    assert!(!(server.log() + &server.http_get("/metrics")).contains("private"));
    assert!(!server.http_get("/metrics").contains("absent"));
}

#[tokio::test]
async fn latency_buckets_are_few_and_close_together() {
    let server = Server::start(&[]);
    Client::of(&server).once(cold_to_warm()).await.unwrap();
    let count = "rungs_call_duration_seconds_count{method=\"SolveOnce\"}";
    metric_reaches(&server, count, |calls| calls == 1.0).await;
    let metrics = server.http_get("/metrics");
    let buckets = metrics.lines().filter(|line| line.starts_with("rungs_call_duration_seconds_b"));
    let bounds = buckets.map(|line| line.rsplit('"').nth(1).unwrap().parse::<f64>().unwrap());
    let bounds = Vec::from_iter(bounds.filter(|bound| bound.is_finite()));
    assert_eq!((bounds.len(), bounds[0], bounds[40]), (41, 0.0001, 104.8576));
    assert!(bounds.windows(2).all(|pair| pair[1] / pair[0] < 1.51));
}

#[tokio::test]
async fn responses_are_compressed_only_when_the_request_is() {
    let server = Server::start(&[]);
    let accepting = Client::of(&server).solver().accept_compressed(Gzip);
    let plain = accepting.clone().solve_once(cold_to_warm()).await.unwrap();
    let zipped = accepting.send_compressed(Gzip).solve_once(cold_to_warm()).await.unwrap();
    assert!(plain.metadata().get("grpc-encoding").is_none());
    assert_eq!(zipped.metadata().get("grpc-encoding").unwrap(), "gzip");
    assert_eq!(plain.into_inner(), zipped.into_inner());
}
