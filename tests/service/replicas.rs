//! One job over several replicas.

use std::process::Command;
use std::time::Duration;

use rungs::client::{Client, ClientError, ClientOptions};
use rungs::{
    Attempt, Balance, CheckOptions, Dictionary, Engine, Output, Puzzle, PuzzleOptions, RateOptions,
    SolveOptions,
};
use test_support::server::{PATIENCE, Server};
use test_support::shapes;
use tokio::net::TcpSocket;

/// Replicas with a store each, and a client of them all that has uploaded a cube to one.
struct Fleet {
    servers: Vec<Server>,
    client: Client,
    engine: Engine,
    id: String,
}

impl Fleet {
    async fn start(replicas: usize) -> Self {
        let servers: Vec<_> = (0..replicas).map(|_| start(&[])).collect();
        let client = connect(&servers, ClientOptions::default()).await;
        let id = client.register(cube(), None, false).await.unwrap().id;
        Self { servers, client, engine: Engine::new(cube()), id }
    }

    /// Repeats a job until every replica has had a share, since one may be slow to join.
    async fn until_all_have(&self, work: impl Fn(&Server) -> f64, job: impl AsyncFn()) {
        let before: Vec<f64> = self.servers.iter().map(&work).collect();
        for _ in 0..10 {
            job().await;
            if self.servers.iter().zip(&before).all(|(server, &before)| work(server) > before) {
                return;
            }
        }
        panic!("some replica never had a share");
    }
}

fn start(flags: &[&str]) -> Server {
    Server::start(&[&["--workers", "1"], flags].concat())
}

async fn connect(servers: &[Server], options: ClientOptions) -> Client {
    let addresses: Vec<_> = servers.iter().map(|server| &server.address[..]).collect();
    Client::connect(&addresses.join(","), &options).await.unwrap()
}

fn cube() -> Dictionary {
    Dictionary::from_words(shapes::cube(7)).unwrap()
}

fn pairs(count: usize) -> Vec<(String, String)> {
    let (words, mut random) = (shapes::cube(7), fastrand::Rng::with_seed(1));
    let mut word = || random.choice(&words).unwrap().clone();
    (0..count).map(|_| (word(), word())).collect()
}

/// The sum of the series that start so.
fn total(server: &Server, prefix: &str) -> f64 {
    let metrics = server.http_get("/metrics");
    let series = metrics.lines().filter(|line| line.starts_with(prefix));
    series.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}

fn queries(server: &Server) -> f64 {
    total(server, "rungs_queries_total")
}

fn signal(server: &Server, name: &str) {
    let kill = format!("kill -{name} {}", server.pid());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// `meanwhile` runs after the first puzzles.
async fn generate(
    client: &Client,
    dictionary: &str,
    count: u32,
    options: &PuzzleOptions,
    meanwhile: impl FnOnce(),
) -> Vec<Puzzle> {
    let (mut all, mut meanwhile) = (Vec::new(), Some(meanwhile));
    let keep = |more| {
        all.extend(more);
        meanwhile.take().into_iter().for_each(|meanwhile| meanwhile());
        Ok::<(), ClientError>(())
    };
    let made = client.generate(dictionary, count, options, keep).await.unwrap();
    assert_eq!(made as usize, all.len());
    all
}

#[tokio::test]
async fn replicas_share_a_few_thousand_rows_and_answer_as_one() {
    let fleet = Fleet::start(3).await;
    let (Fleet { client, engine, id, .. }, pairs) = (&fleet, pairs(2000));
    for output in [Output::Length, Output::CommonestLadder, Output::Levels] {
        let expected = engine.solve_many(pairs.clone(), &output.into()).unwrap();
        let solve = async || {
            assert!(
                client.solve_many(id, pairs.clone(), &output.into()).await.unwrap() == expected
            );
        };
        fleet.until_all_have(queries, solve).await;
    }

    let options = RateOptions::default();
    let expected = engine.rate_many(pairs.clone(), &options).unwrap();
    let rate =
        async || assert!(client.rate_many(id, pairs.clone(), &options).await.unwrap() == expected);
    fleet.until_all_have(queries, rate).await;

    let attempts: Vec<_> =
        pairs.iter().map(|(begin, end)| Attempt::new(begin, end, [begin])).collect();
    let options = CheckOptions::default();
    let expected = engine.check_many(attempts.clone(), &options).unwrap();
    let check = async || {
        assert!(client.check_many(id, attempts.clone(), &options).await.unwrap() == expected);
    };
    fleet.until_all_have(queries, check).await;

    let cases = || pairs[..300].iter().map(|(begin, end)| (begin, end, [end]));
    let expected = connect(&fleet.servers[..1], ClientOptions::default()).await;
    let expected = expected.solve_cases(cases(), &Output::Length.into()).await.unwrap();
    let solve = async || {
        assert!(client.solve_cases(cases(), &Output::Length.into()).await.unwrap() == expected);
    };
    fleet.until_all_have(queries, solve).await;
}

#[tokio::test]
async fn sequences_and_their_counts_are_the_engines() {
    let fleet = Fleet::start(3).await;
    let Fleet { client, engine, id, .. } = &fleet;
    let variants: [fn(&mut PuzzleOptions); 10] = [
        |_| {},
        |options| options.skip = 777,
        |options| options.skip = 1 << 40,
        |options| (options.shard, options.skip) = ((2, 5), 3),
        |options| options.positions = 100..=2000,
        |options| options.steps = 7..=7,
        |options| options.split = 20..=49,
        |options| (options.exclude, options.exclude_within) = (pairs(200), true),
        |options| (options.distinct_endpoints, options.skip) = (true, 5),
        // Only the dictionary shows that the first of these stands alone.
        |options| {
            options.distinct_endpoints = true;
            options.end_words = vec!["aaaaaaa".into(), "unlisted".into()];
        },
    ];
    for vary in variants {
        let mut options = PuzzleOptions::default();
        vary(&mut options);
        for count in [1, 900, rungs::ALL_PUZZLES] {
            let expected = engine.generate(count, &options).unwrap().map(Result::unwrap);
            assert!(expected.eq(generate(client, id, count, &options, || ()).await), "{options:?}");
        }
        let counts = client.count_puzzles(id, &options).await.unwrap();
        assert_eq!(counts, engine.count_puzzles(&options).unwrap());
    }

    let mut options = PuzzleOptions::default();
    let make = async || drop(generate(client, id, 2000, &options, || ()).await);
    fleet.until_all_have(|server| total(server, "rungs_puzzles_total"), make).await;
    // Without a filter on ladders, a list this small is counted by one search.
    let slow = options.clone().ladder_count(2..);
    fleet.until_all_have(queries, async || drop(client.count_puzzles(id, &slow).await)).await;

    options.steps = 5..=7;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let keep = |set: &mut Vec<Puzzle>, more| {
        set.extend::<Vec<_>>(more);
        Ok::<(), ClientError>(())
    };
    let dry = client
        .generate_balanced(id, 500, Balance::Steps, &options, |more| keep(&mut ours, more))
        .await;
    let expected =
        engine.generate_balanced(500, Balance::Steps, &options, |more| keep(&mut theirs, more));
    assert!((dry.unwrap(), ours) == (expected.unwrap(), theirs));
}

#[tokio::test]
async fn the_others_take_the_share_of_one_that_dies_or_freezes() {
    for fault in ["KILL", "STOP"] {
        let Fleet { servers, client, engine, id } = Fleet::start(3).await;
        let (pairs, options) = (pairs(5000), SolveOptions::from(Output::FirstLadder));
        let mut answers = Vec::new();
        let keep = |answer| {
            answers.push(answer);
            if answers.len() == 100 {
                signal(&servers[0], fault);
            }
            Ok::<(), ClientError>(())
        };
        client.solve_each(&id, pairs.clone(), &options, keep).await.unwrap();
        assert!(answers == engine.solve_many(pairs, &options).unwrap());

        let options = PuzzleOptions::default();
        let puzzles = generate(&client, &id, 8000, &options, || signal(&servers[1], fault)).await;
        assert!(engine.generate(8000, &options).unwrap().map(Result::unwrap).eq(puzzles));
    }
}

#[tokio::test]
async fn what_cannot_be_split_still_fails_over() {
    let Fleet { servers, client, engine, id } = Fleet::start(2).await;
    let mut options = PuzzleOptions::default();
    options.distinct_endpoints = true;
    signal(&servers[0], "STOP");
    let counts = client.count_puzzles(&id, &options).await.unwrap();
    assert_eq!(counts, engine.count_puzzles(&options).unwrap());
}

#[tokio::test]
async fn one_that_is_down_at_the_start_is_used_once_it_is_up() {
    let held = TcpSocket::new_v4().unwrap();
    held.set_reuseaddr(true).unwrap();
    held.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (late, early) = (held.local_addr().unwrap().to_string(), start(&[]));
    let options = ClientOptions::default();
    let client = Client::connect(&format!("{late},{}", early.address), &options).await.unwrap();
    let id = client.register(cube(), None, false).await.unwrap().id;
    let expected = Engine::new(cube()).solve_many(pairs(500), &Output::Count.into()).unwrap();
    let solve = async || {
        assert!(
            client.solve_many(&id, pairs(500), &Output::Count.into()).await.unwrap() == expected
        );
    };
    solve().await;

    drop(held);
    let late = start(&["--listen", &late]);
    let until_used = async {
        while queries(&late) == 0.0 {
            solve().await;
        }
    };
    tokio::time::timeout(PATIENCE, until_used).await.unwrap();
}

#[tokio::test]
async fn none_answering_is_an_error_that_names_each() {
    let held = [(); 2].map(|()| TcpSocket::new_v4().unwrap());
    let [a, b] = held.each_ref().map(|socket| {
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        socket.local_addr().unwrap()
    });
    let error = Client::connect(&format!("{a},{b}"), &ClientOptions::default()).await.unwrap_err();
    assert!(
        error.to_string().starts_with(&format!("cannot reach http://{a},http://{b}: ")),
        "{error}"
    );
}

#[tokio::test]
async fn a_replica_with_other_words_or_none_changes_no_answer() {
    let servers = [start(&[]), start(&[]), start(&[])];
    let other = Dictionary::from_words(&shapes::cube(7)[..50]).unwrap();
    for (at, words) in [(1, cube()), (2, other)] {
        let alone = connect(&servers[at..=at], ClientOptions::default()).await;
        alone.register(words, Some("game"), false).await.unwrap();
    }
    // Being spawned also shows that spread calls may move between threads.
    let (client, engine) = (connect(&servers, ClientOptions::default()).await, Engine::new(cube()));
    let calls = async move {
        let answers = client.solve_many("game", pairs(2000), &Output::Count.into()).await;
        assert!(answers.unwrap() == engine.solve_many(pairs(2000), &Output::Count.into()).unwrap());
        let ratings = client.rate_many("game", pairs(500), &RateOptions::default()).await;
        assert!(ratings.unwrap() == engine.rate_many(pairs(500), &RateOptions::default()).unwrap());
        let options = PuzzleOptions::default();
        let counts = client.count_puzzles("game", &options).await;
        assert_eq!(counts.unwrap(), engine.count_puzzles(&options).unwrap());
        client
    };
    let client = tokio::spawn(calls).await.unwrap();
    assert_eq!([queries(&servers[0]), queries(&servers[2])], [0.0; 2]);

    signal(&servers[2], "KILL");
    let error = client.solve_many("gmae", pairs(1), &Output::Count.into()).await.unwrap_err();
    assert!(error.to_string().contains("DICTIONARY_NOT_FOUND"), "{error}");
}

#[tokio::test]
async fn a_busy_replica_keeps_its_share_and_little_is_read_ahead_of_it() {
    let servers = [start(&[]), start(&[])];
    let mut options = ClientOptions::default();
    options.retry_for = Duration::from_secs(6);
    options.on_outage = |message| panic!("{message}");
    let client = connect(&servers, options).await;
    // No ladder on a cube has an odd number of steps to spare, and finding that out takes for ever.
    let id = client.register(cube(), None, false).await.unwrap().id;
    let mut options = SolveOptions::from(Output::LaddersInRange);
    options.steps = 41..=41;
    let (hopeless, quick) = (("aaaaaaa", "aaaaabb"), ("aaaaaaa", "b"));
    let mut read = 0;
    let rows = [hopeless].into_iter().chain(std::iter::repeat(quick)).inspect(|_| read += 1);
    let solving = client.solve_each(&id, rows, &options, |_| Ok::<(), ClientError>(()));
    // Over twice the silence after which a frozen replica is given up.
    assert!(tokio::time::timeout(Duration::from_secs(7), solving).await.is_err());
    assert!(read < 1_000_000, "{read} rows were read");
    assert!(queries(&servers[1]) > 0.0);
}

#[tokio::test]
async fn a_lone_server_that_freezes_is_given_up_on() {
    let (servers, mut options) = ([start(&[])], ClientOptions::default());
    options.retry_for = Duration::from_secs(1);
    let client = connect(&servers, options).await;
    signal(&servers[0], "STOP");
    let error = client.solve_many("", pairs(1), &Output::Length.into()).await.unwrap_err();
    assert!(matches!(error, ClientError::GaveUp { .. }), "{error}");
    assert!(error.to_string().ends_with("it has stopped answering"), "{error}");
}
