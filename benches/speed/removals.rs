//! Requests that each remove a few words, with indexes against the search alone.

use rungs::proto::{Output, Rules, SolveRequest};
use rungs::{Attempt, CheckOptions, Dictionary, Engine, Puzzle, PuzzleOptions};
use test_support::server::Server;

use crate::calls::{Client, batches};
use crate::report::{Report, medians, seconds};
use crate::scale::largest_component;

pub fn bans(report: &mut Report) {
    let (peer, _, pairs) = largest_component("polish", 7);
    let servers =
        ["1GiB", "0"].map(|memory| Server::start(&["--workers", "1", "--index-memory", memory]));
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
fn attempts(engine: &Engine) -> Vec<Attempt> {
    let mut options = PuzzleOptions::default();
    (options.word_length, options.steps) = (4..=5, 4..=8);
    let puzzles: Vec<_> = engine.generate(10_000, &options).unwrap().map(Result::unwrap).collect();
    let attempt = |(at, puzzle): (usize, &Puzzle)| {
        let mut others = puzzles[at + 1..].iter().filter(|_| at % 2 == 1);
        let other = others.find(|other| other.end.len() == puzzle.end.len());
        Attempt::new(&puzzle.begin, &other.unwrap_or(puzzle).end, &puzzle.ladder[..3])
    };
    puzzles.iter().enumerate().map(attempt).collect()
}

pub fn hints(report: &mut Report) {
    let engine = |memory| Engine::with_index_memory(Dictionary::english_games(), memory).threads(1);
    let [indexed, searching] = [1 << 30, 0].map(engine);
    let (attempts, mut options) = (attempts(&searching), CheckOptions::default());
    options.forbid_repeats = true;
    let check = |engine: &Engine, attempts| engine.check_many(attempts, &options).unwrap();
    for _ in 0..20 {
        let [ours, theirs] = [&indexed, &searching].map(|engine| check(engine, attempts.clone()));
        assert!(ours == theirs, "the reviews differ");
    }
    let time = |engine| {
        let copy: Vec<Attempt> = attempts.clone();
        seconds(|| check(engine, copy)) / attempts.len() as f64
    };
    let times = medians(|| time(&indexed), || time(&searching));
    let work = "A hint with `forbid_repeats` on `english:games`";
    report.ratio(work, "the search alone", times, Some(3.0));
}
