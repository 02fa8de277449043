//! A client with default settings, and short ways to make each call.

use std::fmt::Debug;

use rungs::Unsolvable;
use rungs::proto::dictionary_service_client::DictionaryServiceClient;
use rungs::proto::puzzle_service_client::PuzzleServiceClient;
use rungs::proto::solver_service_client::SolverServiceClient;
use rungs::proto::*;
use rungs_core::build;
use test_support::oracle::Words;
use test_support::server::{PATIENCE, Server};
use test_support::shapes;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status, Streaming};
use tonic_types::StatusExt;

pub const COG: [&str; 6] = ["hot", "dot", "dog", "lot", "log", "cog"];

/// A connection of its own to a server.
pub struct Client(pub Channel);

/// An open Solve call.
pub struct Solving {
    pub requests: mpsc::UnboundedSender<SolveRequest>,
    pub responses: Streaming<SolveResponse>,
}

impl Client {
    pub fn of(server: &Server) -> Self {
        Self(Endpoint::from_shared(server.url()).unwrap().connect_lazy())
    }

    pub fn solver(&self) -> SolverServiceClient<Channel> {
        SolverServiceClient::new(self.0.clone())
    }

    pub fn puzzles(&self) -> PuzzleServiceClient<Channel> {
        PuzzleServiceClient::new(self.0.clone())
    }

    pub fn dictionaries(&self) -> DictionaryServiceClient<Channel> {
        DictionaryServiceClient::new(self.0.clone())
    }

    pub async fn upload(
        &self,
        parts: Vec<RegisterDictionaryRequest>,
    ) -> Result<Dictionary, Status> {
        let response = self.dictionaries().register_dictionary(tokio_stream::iter(parts)).await?;
        Ok(response.into_inner().dictionary.unwrap())
    }

    /// Returns the id.
    pub async fn register(&self, name: &str, words: &[impl AsRef<str>]) -> String {
        self.upload(vec![upload(name, words)]).await.unwrap().id
    }

    pub async fn register_words(&self, words: &Words) -> String {
        let part = RegisterDictionaryRequest {
            rarities: words.values().map(|entry| entry.0).collect(),
            hidden_words: words.iter().filter(|word| word.1.1).map(|word| word.0.clone()).collect(),
            ..upload("", &words.keys().collect::<Vec<_>>())
        };
        self.upload(vec![part]).await.unwrap().id
    }

    pub async fn get(&self, dictionary: &str) -> Result<GetDictionaryResponse, Status> {
        let request = GetDictionaryRequest { dictionary: dictionary.into() };
        Ok(self.dictionaries().get_dictionary(request).await?.into_inner())
    }

    pub async fn id_of(&self, dictionary: &str) -> Result<String, Status> {
        Ok(self.get(dictionary).await?.dictionary.unwrap().id)
    }

    pub async fn delete(&self, dictionary: &str) -> Result<(), Status> {
        self.dictionaries()
            .delete_dictionary(DeleteDictionaryRequest { dictionary: dictionary.into() })
            .await
            .map(drop)
    }

    pub async fn once(&self, request: SolveRequest) -> Result<Vec<Answer>, Status> {
        Ok(self.solver().solve_once(request).await?.into_inner().answers)
    }

    pub async fn open(&self) -> Result<Solving, Status> {
        let (requests, unsent) = mpsc::unbounded_channel();
        let responses =
            self.solver().solve(UnboundedReceiverStream::new(unsent)).await?.into_inner();
        Ok(Solving { requests, responses })
    }

    pub async fn solve(
        &self,
        batches: Vec<SolveRequest>,
    ) -> (Vec<SolveResponse>, Result<(), Status>) {
        drain(self.solver().solve(tokio_stream::iter(batches)).await.unwrap().into_inner()).await
    }

    /// The puzzles, and whether the sequence was exhausted.
    pub async fn generate(&self, request: GenerateRequest) -> Result<(Vec<Puzzle>, bool), Status> {
        let (messages, status) = drain(self.puzzles().generate(request).await?.into_inner()).await;
        status?;
        assert!(messages.iter().rev().skip(1).all(|message| !message.exhausted));
        let exhausted = messages.last().unwrap().exhausted;
        Ok((messages.into_iter().flat_map(|message| message.puzzles).collect(), exhausted))
    }

    /// Registers a list, and returns a batch whose path set on it would take hours to send.
    pub async fn endless_batch(&self) -> SolveRequest {
        let words = shapes::diamonds(64);
        let batch = batch(
            &self.register("", &words).await,
            &[(&words[0], &words[255])],
            Output::AllLadders,
        );
        SolveRequest { max_ladders: u32::MAX, ..batch }
    }
}

/// Registers a list, and returns a request that tries each of its 500 million pairs in vain.
pub async fn hopeless_sequence(client: &Client) -> GenerateRequest {
    let dictionary = client.register("", &shapes::cube(15)).await;
    // A pair's ladders number the factorial of its steps.
    GenerateRequest { dictionary, count: 1, ladder_count: between(7, 23), ..Default::default() }
}

impl Solving {
    /// Sends a small batch, and waits for its one response.
    pub async fn ask(&mut self, request: SolveRequest) -> Result<SolveResponse, Status> {
        self.requests.send(request).unwrap();
        Ok(self.responses.message().await?.unwrap())
    }
}

/// Every message of a stream, and how it ended.
pub async fn drain<T>(mut stream: Streaming<T>) -> (Vec<T>, Result<(), Status>) {
    let mut messages = Vec::new();
    loop {
        match tokio::time::timeout(PATIENCE, stream.message()).await.expect("the stream hangs") {
            Ok(Some(message)) => messages.push(message),
            end => return (messages, end.map(drop)),
        }
    }
}

pub fn upload(name: &str, words: &[impl AsRef<str>]) -> RegisterDictionaryRequest {
    RegisterDictionaryRequest {
        name: name.into(),
        words: strings(words),
        last: true,
        ..Default::default()
    }
}

pub fn strings(words: &[impl AsRef<str>]) -> Vec<String> {
    words.iter().map(|word| word.as_ref().to_owned()).collect()
}

pub fn batch<W: AsRef<str>>(dictionary: &str, pairs: &[(W, W)], output: Output) -> SolveRequest {
    let query =
        |(begin, end): &(W, W)| Query { begin: begin.as_ref().into(), end: end.as_ref().into() };
    let queries = pairs.iter().map(query).collect();
    SolveRequest {
        dictionary: dictionary.into(),
        queries,
        output: output.into(),
        ..Default::default()
    }
}

pub fn cold_to_warm() -> SolveRequest {
    batch("english", &[("cold", "warm")], Output::Length)
}

pub fn hit_to_cog(dictionary: &str) -> SolveRequest {
    batch(dictionary, &[("hit", "cog")], Output::Length)
}

pub fn between(min: u64, max: u64) -> Option<Range> {
    Some(Range { min: Some(min), max: Some(max) })
}

/// The code, the reason, and whether the status invites a retry.
#[track_caller]
pub fn refusal<T: Debug>(result: Result<T, Status>) -> (Code, &'static str, bool) {
    let status = result.unwrap_err();
    let reason =
        status.get_details_error_info().unwrap_or_else(|| panic!("no reason in {status:?}")).reason;
    (status.code(), reason.leak(), status.get_details_retry_info().is_some())
}

/// The field that an INVALID_ARGUMENT names, in both its message and its details.
#[track_caller]
pub fn invalid_field<T: Debug>(result: Result<T, Status>) -> String {
    let status = result.unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument, "{status:?}");
    let field = status.get_details_bad_request().unwrap().field_violations.remove(0).field;
    assert!(status.message().starts_with(&field) && status.message().len() < 1000, "{status:?}");
    field
}

/// Waits for a metric, while the test's own connections keep running.
pub async fn metric_reaches(server: &Server, series: &str, accepts: impl Fn(f64) -> bool) {
    eventually(series, async || accepts(server.metric(series))).await;
}

pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let started = std::time::Instant::now();
    while !holds().await {
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
}

/// The oracle's rules as a request has them.
pub fn wire_rules(rules: &rungs::Rules) -> Option<Rules> {
    let rungs::Rules { insert_delete, anagram, max_rarity, banned_words, skip_hidden, .. } =
        rules.clone();
    let endpoints = match rules.endpoints {
        rungs::Endpoints::Any => Endpoints::Any,
        rungs::Endpoints::BothListed => Endpoints::BothListed,
        _ => Endpoints::EndListed,
    }
    .into();
    Some(Rules { endpoints, insert_delete, anagram, max_rarity, banned_words, skip_hidden })
}

/// The oracle's rules for a request about puzzles, whose ends must both be listed.
pub fn puzzle_rules(rules: &Option<Rules>) -> rungs::Rules {
    let Rules { insert_delete, anagram, max_rarity, banned_words, skip_hidden, .. } =
        rules.clone().unwrap_or_default();
    build!(rungs::Rules { insert_delete, anagram, max_rarity, banned_words, skip_hidden })
        .endpoints(rungs::Endpoints::BothListed)
}

const CAUSES: [(Unsolvable, Outcome); 5] = [
    (Unsolvable::InvalidWord, Outcome::InvalidWord),
    (Unsolvable::LengthMismatch, Outcome::LengthMismatch),
    (Unsolvable::BeginUnlisted, Outcome::BeginUnlisted),
    (Unsolvable::EndUnlisted, Outcome::EndUnlisted),
    (Unsolvable::NoLadder, Outcome::NoLadder),
];

pub fn wire_outcome(cause: Unsolvable) -> i32 {
    CAUSES.iter().find(|known| known.0 == cause).unwrap().1.into()
}

/// An outcome as a row has it.
pub fn outcome_name(outcome: i32) -> String {
    Outcome::try_from(outcome).unwrap().as_str_name()["OUTCOME_".len()..].to_lowercase()
}

/// The whole answers of one batch. Every part of an answer must have the same figures.
pub fn join_parts(parts: Vec<Answer>) -> Vec<rungs::Answer> {
    assert!(parts.last().is_none_or(|part| !part.continues));
    let join = |(index, parts): (u32, &[Answer])| {
        let figures = |p: &Answer| (p.outcome, p.length, p.ladder_count, p.truncated, p.cost);
        assert!(
            parts.iter().all(|part| part.index == index && figures(part) == figures(&parts[0]))
        );
        let (outcome, length, ladder_count, truncated, cost) = figures(&parts[0]);
        let cause = CAUSES.iter().find(|known| known.1 as i32 == outcome);
        assert!(cause.is_some() || outcome == Outcome::Found as i32);
        let ladders =
            parts.iter().flat_map(|part| &part.ladders).map(|l| l.words.clone()).collect();
        let mut levels: Vec<Vec<String>> = Vec::new();
        for Level { steps, words } in parts.iter().flat_map(|part| &part.levels) {
            levels.resize(*steps as usize + 1, Vec::new());
            levels[*steps as usize].extend_from_slice(words);
        }
        let outcome = cause.map_or(Ok(()), |known| Err(known.0));
        build!(rungs::Answer { outcome, length, ladder_count, truncated, cost, ladders, levels })
    };
    (0..).zip(parts.split_inclusive(|part| !part.continues)).map(join).collect()
}
