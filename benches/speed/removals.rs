//! Requests that each remove a few words, with indexes against the search alone.

use rungs::proto::puzzle_service_client::PuzzleServiceClient;
use rungs::proto::{Attempt, CheckRequest, GenerateRequest, Output, Range, Rules, SolveRequest};

use crate::calls::{Client, batches};
use crate::report::{Report, medians, seconds};
use crate::scale::largest_component;
use crate::server::Server;

const GAMES: &str = "english:games";

/// With one worker each: the first may build indexes, and the second may not.
fn servers() -> [Server; 2] {
    ["1GiB", "0"].map(|memory| Server::start(&["--workers", "1", "--index-memory", memory]))
}

pub fn bans(report: &mut Report) {
    let (peer, _, pairs) = largest_component("polish", 7);
    let servers = servers();
    let [indexed, searching] = servers.each_ref().map(|server| Client::connect(server.url()));
    let [id, _] = [&indexed, &searching].map(|client| client.register(peer.words.clone()));
    // No set of bans comes twice, so none earns a graph of its own.
    let fresh = |seed: u64| {
        let random = &mut fastrand::Rng::with_seed(seed);
        let banning = |batch| {
            let banned_words = (0..10).map(|_| random.choice(&pairs).unwrap().0.clone()).collect();
            SolveRequest { rules: Some(Rules { banned_words, ..Default::default() }), ..batch }
        };
        Vec::from_iter(batches(&id, &pairs[..5000], 500, Output::Length).into_iter().map(banning))
    };
    indexed.warm_up(&servers[0], &batches(&id, &pairs[..20_000], 1000, Output::Length));
    let answers = |client: &Client| {
        let mut answers = Vec::new();
        client.stream(fresh(0), |response| answers.extend(response.answers));
        answers
    };
    assert!(answers(&indexed) == answers(&searching), "the answers differ");
    let timer = |client| {
        let mut seeds = 1..;
        move || Client::time(client, &fresh(seeds.next().unwrap()))
    };
    let times = medians(timer(&indexed), timer(&searching));
    let work = "Length, seven-letter Polish, in batches that each ban ten other words";
    report.ratio(work, "the search alone", times, Some(5.0));
}

/// Players two moves into a four- or five-letter puzzle, of whom every other one went astray.
fn attempts(client: &Client) -> Vec<Attempt> {
    let between = |min, max| Some(Range { min: Some(min), max: Some(max) });
    let request = GenerateRequest {
        dictionary: GAMES.into(),
        count: 10_000,
        word_length: between(4, 5),
        steps: between(4, 8),
        ..Default::default()
    };
    let mut puzzles = Vec::new();
    client.runtime.block_on(async {
        let call = PuzzleServiceClient::new(client.channel.clone()).generate(request).await;
        let mut responses = call.unwrap().into_inner();
        while let Some(response) = responses.message().await.unwrap() {
            puzzles.extend(response.puzzles);
        }
    });
    let attempt = |(at, puzzle): (usize, &rungs::proto::Puzzle)| {
        let mut others = puzzles[at + 1..].iter().filter(|_| at % 2 == 1);
        let other = others.find(|other| other.end.len() == puzzle.end.len());
        Attempt {
            begin: puzzle.begin.clone(),
            end: other.unwrap_or(puzzle).end.clone(),
            words: puzzle.ladder.as_ref().unwrap().words[..3].to_vec(),
        }
    };
    puzzles.iter().enumerate().map(attempt).collect()
}

pub fn hints(report: &mut Report) {
    let servers = servers();
    let [indexed, searching] = servers.each_ref().map(|server| Client::connect(server.url()));
    let request = CheckRequest {
        dictionary: GAMES.into(),
        attempts: attempts(&searching),
        forbid_repeats: true,
        ..Default::default()
    };
    let check = |client: &Client, request| {
        let mut service = PuzzleServiceClient::new(client.channel.clone());
        client.runtime.block_on(service.check(request)).unwrap().into_inner().reviews
    };
    for _ in 0..8 {
        let [ours, theirs] = [&indexed, &searching].map(|client| check(client, request.clone()));
        assert!(ours == theirs, "the reviews differ");
    }
    let time = |client| {
        let (request, count) = (request.clone(), request.attempts.len());
        seconds(|| check(client, request)) / count as f64
    };
    let times = medians(|| time(&indexed), || time(&searching));
    let work = "A hint with `forbid_repeats` on `english:games`";
    report.ratio(work, "the search alone", times, Some(3.0));
}
