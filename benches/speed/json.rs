//! A Check as JSON over HTTP/1.1, against the same over gRPC. Each side encodes and decodes.

use bytes::Bytes;
use futures::FutureExt;
use futures::future::join_all;
use http::Request;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper_util::rt::TokioIo;
use rungs::proto::puzzle_service_client::PuzzleServiceClient;
use rungs::proto::{Attempt, CheckRequest};
use serde_json::{Value, json};
use test_support::server::Server;
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tonic::transport::Channel;

use crate::calls::Client;
use crate::peer::{Pair, Peer};
use crate::report::{Report, medians, seconds};

const CALLS: usize = 4000;

async fn connect(address: &str) -> SendRequest<Full<Bytes>> {
    let socket = TcpStream::connect(address).await.unwrap();
    socket.set_nodelay(true).unwrap();
    let (sender, connection) = handshake(TokioIo::new(socket)).await.unwrap();
    tokio::spawn(connection);
    sender
}

/// Gives the par.
async fn over_json(sender: &mut SendRequest<Full<Bytes>>, (begin, end): &Pair) -> u32 {
    let attempt = json!({"begin": begin, "end": end, "words": [begin]});
    let body = json!({"dictionary": "english", "attempts": [attempt]}).to_string();
    let request = Request::post("/rungs.v1.PuzzleService/Check")
        .header("host", "localhost")
        .header("content-type", "application/json");
    sender.ready().await.unwrap();
    let response = sender.send_request(request.body(body.into()).unwrap()).await.unwrap();
    let body = response.collect().await.unwrap().to_bytes();
    let response: Value = serde_json::from_slice(&body).unwrap();
    response["reviews"][0]["parSteps"].as_u64().unwrap_or(0) as u32
}

async fn over_grpc(client: &mut PuzzleServiceClient<Channel>, (begin, end): &Pair) -> u32 {
    let attempt = Attempt { begin: begin.clone(), end: end.clone(), words: vec![begin.clone()] };
    let request = CheckRequest {
        dictionary: "english".into(),
        attempts: vec![attempt],
        ..Default::default()
    };
    client.check(request).await.unwrap().into_inner().reviews[0].par_steps
}

/// The time for one call, and the sum of the pars. Each caller has one call at a time.
fn time<C>(
    runtime: &Runtime,
    connections: impl Iterator<Item: Future<Output = C>>,
    pairs: &[Pair],
    call: impl AsyncFn(&mut C, &Pair) -> u32,
) -> (f64, u32) {
    // Each round connects afresh, since the server closes an HTTP/1 connection that is idle.
    let mut callers = runtime.block_on(join_all(connections));
    let shares = pairs.chunks(pairs.len().div_ceil(callers.len()));
    let calling = callers.iter_mut().zip(shares).map(async |(caller, pairs)| {
        let mut pars = 0;
        for pair in pairs {
            pars += call(caller, pair).await;
        }
        pars
    });
    let mut pars = 0;
    let elapsed = seconds(|| pars = runtime.block_on(join_all(calling)).iter().sum());
    (elapsed / pairs.len() as f64, pars)
}

pub fn run(report: &mut Report) {
    let server = Server::start(&["--http-listen", "127.0.0.1:0"]);
    let log = server.log();
    let address = log.lines().find_map(|line| line.split_once("serving HTTP address=")).unwrap().1;
    let (Client { runtime, .. }, pairs) =
        (Client::connect(server.url()), Peer::english(5).joined_pairs(CALLS));
    for callers in [1, 16] {
        let json = || time(&runtime, (0..callers).map(|_| connect(address)), &pairs, over_json);
        let grpc = || {
            let connections = (0..callers)
                .map(|_| PuzzleServiceClient::connect(server.url()).map(Result::unwrap));
            time(&runtime, connections, &pairs, over_grpc)
        };
        // This round also makes the server build its indexes.
        assert_eq!(json().1, grpc().1);
        let times = medians(|| json().0, || grpc().0);
        let work = format!("Check over JSON against gRPC, {callers} at a time");
        report.ratio(&work, "gRPC", times, Some(0.5));
    }
}
