//! The public client gives, from a server, what the engine gives in process.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rungs::client::{Client, ClientError, ClientOptions};
use rungs::{
    Attempt, CheckOptions, Dictionary, DistanceOptions, Engine, Output, PuzzleOptions, SolveOptions,
};
use test_support::server::Server;
use test_support::shapes;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

async fn connect(server: &Server) -> Client {
    Client::connect(&server.address, &ClientOptions::default()).await.unwrap()
}

/// Being spawned also shows that each call may move between threads.
#[tokio::test]
async fn every_call_agrees_with_the_engine() {
    let (server, words) = (Server::start(&[]), shapes::cube(8));
    let (client, dictionary) = (connect(&server).await, Dictionary::from_words(&words).unwrap());
    let calls = async move {
        let engine = Engine::new(dictionary.clone());
        let stored = client.register(dictionary.clone(), Some("cube"), false).await.unwrap();
        assert_eq!((stored.id.clone(), stored.word_count), (dictionary.id(), 256));
        assert!(client.list().await.unwrap().contains(&stored));
        assert_eq!(client.export("cube").await.unwrap().id(), dictionary.id());
        assert_eq!(client.describe("cube").await.unwrap().1, engine.stats().unwrap());

        // The first answer takes several messages.
        let queries = [("aaaaaaaa", "bbbbbbbb"), ("aaaaaaaa", "b"), (" AAAAAAAB", "aaaaaaba")];
        let mut all = SolveOptions::from(Output::AllLadders);
        all.max_ladders = 5000;
        let answers = client.solve_many("cube", queries, &all).await.unwrap();
        assert_eq!((answers[0].ladders.len(), answers[0].truncated), (5000, true));
        assert!(answers == engine.solve_many(queries, &all).unwrap());

        let (options, mut puzzles) = (PuzzleOptions::default(), Vec::new());
        let keep = |more| {
            puzzles.extend(more);
            Ok::<(), ClientError>(())
        };
        assert_eq!(client.generate("cube", 2500, &options, keep).await.unwrap(), 2500);
        assert!(engine.generate(2500, &options).unwrap().map(Result::unwrap).eq(puzzles.clone()));

        let attempts: Vec<_> =
            puzzles.into_iter().map(|p| Attempt::new(p.begin, p.end, &p.ladder[..2])).collect();
        let reviews = client.check_many("cube", attempts.clone(), &CheckOptions::default()).await;
        assert!(reviews.unwrap() == engine.check_many(attempts, &CheckOptions::default()).unwrap());

        let distances = client.distances("cube", "abababab", &DistanceOptions::default()).await;
        assert_eq!(
            distances.unwrap(),
            engine.distances("abababab", &DistanceOptions::default()).unwrap()
        );

        client.delete("cube").await.unwrap();
        let gone = client.describe("cube").await.unwrap_err();
        assert!(
            matches!(&gone, ClientError::Refused { reason, .. } if reason == "DICTIONARY_NOT_FOUND")
        );
        assert!(gone.is_callers_fault());
    };
    tokio::spawn(calls).await.unwrap();
}

#[tokio::test]
async fn a_built_in_lists_defaults_are_the_engines() {
    let server = Server::start(&[]);
    let (client, mut options) = (connect(&server).await, PuzzleOptions::default());
    options.word_length = 3..=3;
    let english = Dictionary::english();
    let (id, engine) = (english.id(), Engine::new(english));
    let expected: Vec<_> = engine.generate(50, &options).unwrap().map(Result::unwrap).collect();
    assert!(expected.iter().all(|puzzle| puzzle.rarity <= 35));
    for dictionary in ["english", &id] {
        let mut puzzles = Vec::new();
        let keep = |more| {
            puzzles.extend(more);
            Ok::<(), ClientError>(())
        };
        client.generate(dictionary, 50, &options, keep).await.unwrap();
        assert_eq!(puzzles, expected);
    }
}

#[tokio::test]
async fn a_deadline_ends_a_call_that_would_not() {
    let server = Server::start(&[]);
    let client = connect(&server).await.with_deadline(Instant::now() + Duration::from_millis(300));
    let mut hopeless = PuzzleOptions::default();
    hopeless.ladder_count = 1 << 40..=u64::MAX;
    let ended = client.generate("", 1, &hopeless, |_| Ok(())).await;
    assert!(matches!(ended, Err(ClientError::Timeout)), "{ended:?}");
}

/// Relays to a server, but cuts the connection in place of the first bytes that it sends once `is_due`.
async fn lossy_proxy(server: &Server, is_due: impl Fn() -> bool + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, upstream) = (listener.local_addr().unwrap(), server.address.clone());
    tokio::spawn(async move {
        let mut has_cut = false;
        while let Ok((mut client, _)) = listener.accept().await {
            let mut server = TcpStream::connect(&upstream).await.unwrap();
            let (mut request, mut reply) = ([0; 4096], [0; 4096]);
            loop {
                tokio::select! {
                    Ok(bytes @ 1..) = client.read(&mut request) => server.write_all(&request[..bytes]).await.unwrap(),
                    Ok(bytes @ 1..) = server.read(&mut reply) => {
                        if !has_cut && is_due() {
                            has_cut = true;
                            break;
                        }
                        client.write_all(&reply[..bytes]).await.unwrap();
                    }
                    else => break,
                }
            }
        }
    });
    address.to_string()
}

#[tokio::test]
async fn a_lost_reply_neither_fails_a_deletion_nor_passes_a_mistyped_name() {
    static HAS_RETRIED: AtomicBool = AtomicBool::new(false);
    let mut options = ClientOptions::default();
    options.on_outage = |_| HAS_RETRIED.store(true, Relaxed);
    for (name, lost_call) in
        [("cube", "DeleteDictionary"), ("cbue", "DeleteDictionary"), ("cbue", "LookUpWords")]
    {
        let server = Arc::new(Server::start(&[]));
        let words = Dictionary::from_words(shapes::cube(2)).unwrap();
        connect(&server).await.register(words, Some("cube"), false).await.unwrap();
        let (watched, series) = (server.clone(), format!("method=\"{lost_call}\""));
        let is_due = move || {
            // A call is counted just after its reply has left.
            std::thread::sleep(Duration::from_millis(50));
            let metrics = watched.http_get("/metrics");
            metrics.lines().any(|line| {
                line.starts_with("rungs_calls_total")
                    && line.contains(&series)
                    && !line.ends_with(" 0")
            })
        };
        let client = Client::connect(&lossy_proxy(&server, is_due).await, &options).await.unwrap();
        let deleted = client.delete(name).await;
        assert!(HAS_RETRIED.swap(false, Relaxed));
        match name {
            "cube" => deleted.unwrap(),
            _ => assert!(deleted.unwrap_err().to_string().contains("DICTIONARY_NOT_FOUND")),
        }
    }
}

/// A caller may spawn any call as a task. This compiles only while their futures are `Send`.
#[tokio::test]
async fn every_call_can_be_spawned() {
    use rungs::client::{Client, ClientError};
    use rungs::{Attempt, Balance, PuzzleOptions};

    let server = test_support::server::Server::start(&[]);
    let client = Client::connect(&server.address, &Default::default()).await.unwrap();
    let counts = tokio::spawn(async move {
        let words = rungs::Dictionary::from_words(["hot", "dot", "dog"]).unwrap();
        let id = &client.register(words, None, false).await?.id;
        let (pair, puzzles) = ([("hot", "dog")], &PuzzleOptions::default());
        let cases = [("hot", "dot", ["dot"])];
        let attempts = [Attempt::new("hot", "dog", ["hot"])];
        client.solve_each(id, pair, &Default::default(), |_| Ok::<_, ClientError>(())).await?;
        client
            .generate_balanced(id, 1, Balance::Level, puzzles, |_| Ok::<_, ClientError>(()))
            .await?;
        client.position_count(id, puzzles).await?;
        Ok::<_, ClientError>([
            client.solve_many(id, pair, &Default::default()).await?.len(),
            client.solve_cases(cases, &Default::default()).await?.len(),
            client.generate(id, 1, puzzles, |_| Ok::<_, ClientError>(())).await? as usize,
            client.count_puzzles(id, puzzles).await?.len(),
            client.rate_many(id, pair, &Default::default()).await?.len(),
            client.check_many(id, attempts, &Default::default()).await?.len(),
            client.schedule(id, 1, &Default::default()).await?.len(),
            client.look_up(id, ["hot"]).await?.len(),
            client.distances(id, "dog", &Default::default()).await?.len() - 2,
        ])
    });
    assert_eq!(counts.await.unwrap().unwrap(), [1; 9]);
}
