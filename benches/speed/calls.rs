//! A bare tonic client with default settings.

use std::hint::black_box;
use std::time::{Duration, Instant};

use rungs::proto::dictionary_service_client::DictionaryServiceClient;
use rungs::proto::solver_service_client::SolverServiceClient;
use rungs::proto::*;
use test_support::server::Server;
use tokio::runtime::Runtime;
use tonic::transport::{Channel, Endpoint};

use crate::peer::Pair;

pub struct Client {
    pub runtime: Runtime,
    pub channel: Channel,
}

impl Client {
    pub fn connect(url: String) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let channel = runtime.block_on(Endpoint::from_shared(url).unwrap().connect()).unwrap();
        Self { runtime, channel }
    }

    /// Streams the batches, hands over each response, and returns the time for one query.
    pub fn stream(&self, batches: Vec<SolveRequest>, mut read: impl FnMut(SolveResponse)) -> f64 {
        let queries: usize = batches.iter().map(|batch| batch.queries.len()).sum();
        let (started, mut answered) = (Instant::now(), 0);
        self.runtime.block_on(async {
            let mut solver = SolverServiceClient::new(self.channel.clone());
            let mut responses =
                solver.solve(tokio_stream::iter(batches)).await.unwrap().into_inner();
            while let Some(response) = responses.message().await.unwrap() {
                answered += response.answers.iter().filter(|answer| !answer.continues).count();
                read(response);
            }
        });
        assert_eq!(answered, queries);
        started.elapsed().as_secs_f64() / queries as f64
    }

    pub fn time(&self, batches: &[SolveRequest]) -> f64 {
        self.stream(batches.to_vec(), |response| drop(black_box(response)))
    }

    /// Returns the id.
    pub fn register(&self, words: Vec<String>) -> String {
        let mut words = words.into_iter();
        let parts = std::iter::from_fn(move || {
            let part: Vec<String> = words.by_ref().take(50_000).collect();
            let last = words.len() == 0;
            (!part.is_empty()).then(|| RegisterDictionaryRequest {
                words: part,
                last,
                ..Default::default()
            })
        });
        let mut dictionaries = DictionaryServiceClient::new(self.channel.clone());
        let registered =
            self.runtime.block_on(dictionaries.register_dictionary(tokio_stream::iter(parts)));
        registered.unwrap().into_inner().dictionary.unwrap().id
    }

    /// Repeats the batches until they make the server build no more indexes.
    pub fn warm_up(&self, server: &Server, batches: &[SolveRequest]) {
        let mut builds = None;
        while builds.replace(server.metric("rungs_index_builds_total"))
            != Some(self.settle(server, batches))
        {}
    }

    fn settle(&self, server: &Server, batches: &[SolveRequest]) -> f64 {
        self.time(batches);
        while server.metric("rungs_indexes_pending") > 0.0 {
            std::thread::sleep(Duration::from_millis(20));
        }
        server.metric("rungs_index_builds_total")
    }
}

pub fn batches(dictionary: &str, pairs: &[Pair], size: usize, output: Output) -> Vec<SolveRequest> {
    let batch = |pairs: &[Pair]| SolveRequest {
        dictionary: dictionary.into(),
        queries: pairs.iter().cloned().map(|(begin, end)| Query { begin, end }).collect(),
        output: output.into(),
        ..Default::default()
    };
    pairs.chunks(size).map(batch).collect()
}
