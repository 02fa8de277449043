//! Related ends, distinct runs, sets balanced by word length, and clues.

use fastrand::Rng;
use prost::Message;
use rungs::proto::*;
use rungs::{DictionaryBuilder, Engine, PuzzleOptions, RateOptions, ScheduleOptions};
use test_support::oracle::{Language, RULE_COMBINATIONS, Words};
use test_support::server::Server;
use test_support::shapes;
use tonic::Code;

use crate::calls::*;
use crate::generate::random_request;
use crate::sequence::{Related, candidates, expected_with};

/// Hidden words have none.
fn clue(words: &Words, word: &str) -> String {
    if words[word].1 { String::new() } else { format!("Says {word}") }
}

fn dictionary(words: &Words, related: &Related) -> rungs::Dictionary {
    let mut builder = DictionaryBuilder::new();
    for (word, &(rarity, is_hidden)) in words {
        builder.add(word, rarity).unwrap();
        builder.set_clue(word, &clue(words, word)).unwrap();
        if is_hidden {
            builder.hide(word).unwrap();
        }
    }
    related.iter().for_each(|(begin, end)| builder.relate(begin, end).unwrap());
    builder.build().unwrap()
}

async fn connect(server: &Server) -> rungs::client::Client {
    rungs::client::Client::connect(&server.address, &Default::default()).await.unwrap()
}

#[tokio::test]
async fn the_sequence_is_the_specified_one_beside_every_other_filter() {
    let server = Server::start(&[]);
    let (client, ours, mut totals) = (Client::of(&server), connect(&server).await, [0; 3]);
    for seed in 0..3 * RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(8000 + seed as u64);
        let language = Language::random(random);
        let words = language.words(random, 45);
        let pairs = words.keys().flat_map(|a| words.keys().map(move |b| (a.clone(), b.clone())));
        let related: Related = pairs.filter(|(a, b)| a != b && random.bool()).collect();
        let filters =
            if random.bool() { random_request(&language, random) } else { Default::default() };
        let mut request = GenerateRequest {
            dictionary: ours.register(dictionary(&words, &related), None, false).await.unwrap().id,
            rules: wire_rules(&language.rules(random, seed % RULE_COMBINATIONS)),
            count: u32::MAX,
            seed: random.u64(..),
            related: !related.is_empty() && random.u8(..3) > 0,
            distinct_runs: random.bool(),
            clues: random.bool(),
            positions: between(random.u64(..9), random.u64(9..99)).filter(|_| random.u8(..4) == 0),
            ..filters
        };
        if random.u8(..3) == 0 {
            let lengths = words.keys().map(|word| word.chars().count() as u64);
            request.word_length = between(lengths.clone().min().unwrap(), lengths.max().unwrap());
            request.set_balance(Balance::WordLength);
        }
        let Ok(mut expected) = expected_with(&words, &related, &request) else { continue };
        for puzzle in expected.iter_mut().filter(|_| request.clues) {
            let ladder = &puzzle.ladder.as_ref().unwrap().words;
            puzzle.clues = ladder.iter().map(|word| clue(&words, word)).collect();
        }
        let (responses, _) =
            drain(client.puzzles().generate(request.clone()).await.unwrap().into_inner()).await;
        assert_eq!(
            responses[0].position_count as usize,
            candidates(&words, &related, &request).len()
        );
        assert_eq!(
            Vec::from_iter(responses.into_iter().flat_map(|r| r.puzzles)),
            expected,
            "{request:?}"
        );

        let asked = [request.related, request.distinct_runs, request.balance > 0];
        (0..3).filter(|&at| asked[at]).for_each(|at| totals[at] += expected.len());
        let counted = client
            .puzzles()
            .count_puzzles(CountPuzzlesRequest { sequence: Some(request), part: 0, parts: 0 })
            .await;
        let counts = counted.unwrap().into_inner().counts;
        assert_eq!(counts.iter().map(|count| count.puzzles).sum::<u64>(), expected.len() as u64);
    }
    assert!(totals.iter().all(|&total| total > 300), "too easy a test: {totals:?}");
}

/// Words of these lengths over two letters, where a third of the pairs are related.
fn cubes(lengths: &[usize]) -> rungs::Dictionary {
    let list = Vec::from_iter(lengths.iter().flat_map(|&letters| shapes::cube(letters)));
    let pairs = list.iter().flat_map(|a| list.iter().map(move |b| (a.clone(), b.clone())));
    let related = pairs.filter(|(a, b)| a < b).step_by(3).collect();
    dictionary(&list.iter().map(|word| (word.clone(), (0, false))).collect(), &related)
}

#[tokio::test]
async fn a_caller_can_learn_that_a_dictionary_has_no_clues() {
    let server = Server::start(&[]);
    let client = connect(&server).await;
    for is_hidden in [false, true] {
        let words = Words::from_iter([("cat".to_owned(), (0, is_hidden))]);
        let dictionary = dictionary(&words, &Related::default());
        assert_eq!(dictionary.has_clues(), !is_hidden);
        let id = client.register(dictionary, None, false).await.unwrap().id;
        assert_eq!(client.has_clues(&id).await.unwrap(), !is_hidden);
    }
}

#[tokio::test]
async fn replicas_give_what_the_engine_does() {
    let (servers, engine) = ([Server::start(&[]), Server::start(&[])], Engine::new(cubes(&[4, 7])));
    for server in &servers {
        connect(server).await.register(engine.dictionary().clone(), None, false).await.unwrap();
    }
    let addresses = format!("{},{}", servers[0].address, servers[1].address);
    let client = rungs::client::Client::connect(&addresses, &Default::default()).await.unwrap();
    let (id, related) =
        (engine.dictionary().id(), PuzzleOptions::default().related(true).clues(true));
    for options in [
        related.clone().steps(7..),
        related.clone().shard((1, 3)),
        related.clone().distinct_runs(true),
        related.clone().word_length(4..=5).balance(rungs::Balance::WordLength),
        related.clone().steps(2..=5).balance(rungs::Balance::Steps),
    ] {
        let mut puzzles = Vec::new();
        let keep = |more| {
            puzzles.extend(more);
            Ok::<_, rungs::client::ClientError>(())
        };
        client.generate(&id, u32::MAX, &options, keep).await.unwrap();
        let expected = engine.generate(u32::MAX, &options).unwrap().map(Result::unwrap);
        assert!(!puzzles.is_empty() && expected.eq(puzzles), "{options:?}");
    }

    let earlier = engine.schedule(200, &ScheduleOptions::default().rest_days(0)).unwrap();
    let kept = earlier.into_iter().flat_map(|day| day.puzzle).map(|p| (p.begin, p.end));
    let options = ScheduleOptions::default()
        .puzzles(related.distinct_runs(true))
        .rest_days(0)
        .keep((0..).zip(kept));
    let days = client.schedule(&id, 200, &options).await.unwrap();
    assert_eq!(days, engine.schedule(200, &options).unwrap());
    let causes = Vec::from_iter(days.iter().map(rungs::ScheduledDay::reason)).concat();
    assert!(causes.contains("are not related") && causes.contains("has the run"), "{causes}");
    let puzzle = days[0].puzzle.as_ref().unwrap();
    assert_eq!(
        puzzle.clues,
        Vec::from_iter(puzzle.ladder.iter().map(|word| format!("Says {word}")))
    );

    let pair = rungs::Attempt::new("aaaa", "aaab", ["AAAA", "baaa", "baab", "aaab"]);
    let options = RateOptions::default().clues(true).givens(true);
    let ratings = client.rate_with_answers(&id, [pair.clone()], &options).await.unwrap();
    assert_eq!(ratings, engine.rate_with_answers([pair], &options).unwrap());
    let rating = ratings[0].as_ref().unwrap();
    assert_eq!(rating.clues, ["Says aaaa", "Says baaa", "Says baab", "Says aaab"]);
    assert_eq!(rating.puzzle.clues, ["Says aaaa", "Says aaab"]);
}

#[tokio::test]
async fn clues_count_towards_the_size_of_a_message() {
    let (server, words) = (Server::start(&[]), shapes::chain(60));
    let mut builder = DictionaryBuilder::new();
    for word in &words {
        builder.add(word, 0).unwrap();
        builder.set_clue(word, &"c".repeat(200)).unwrap();
    }
    let (client, ours) = (Client::of(&server), connect(&server).await);
    let id = ours.register(builder.build().unwrap(), None, false).await.unwrap().id;
    let all =
        GenerateRequest { dictionary: id.clone(), count: 1000, clues: true, ..Default::default() };
    let (made, _) = drain(client.puzzles().generate(all.clone()).await.unwrap().into_inner()).await;
    let (puzzles, start) = (Some(all), "2027-01-01".into());
    let period =
        ScheduleRequest { puzzles, start, days: 1000, rest_days: Some(0), ..Default::default() };
    let (days, _) = drain(client.puzzles().schedule(period).await.unwrap().into_inner()).await;
    for sizes in [
        Vec::from_iter(made.iter().map(Message::encoded_len)),
        days.iter().map(Message::encoded_len).collect(),
    ] {
        assert!(sizes.iter().sum::<usize>() > 4 << 20 && sizes.iter().all(|&size| size <= 1 << 20));
    }

    let pairs = [(&words[0], &words[59]); 300];
    let queries = batch("", &pairs, Output::Length).queries;
    let request = |clues| RateRequest {
        dictionary: id.clone(),
        queries: queries.clone(),
        clues,
        ..Default::default()
    };
    client.puzzles().rate(request(false)).await.unwrap();
    let refused = client.puzzles().rate(request(true)).await;
    assert_eq!(refusal(refused), (Code::ResourceExhausted, "RESPONSE_TOO_LARGE", false));
    let ratings = ours.rate_many(&id, pairs, &RateOptions::default().clues(true)).await.unwrap();
    assert_eq!(ratings.iter().flatten().map(|rating| rating.clues.len()).sum::<usize>(), 300 * 60);
}

#[tokio::test]
async fn what_cannot_be_had_is_named() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let dictionary = client.register("", &shapes::cube(3)).await;
    let some = GenerateRequest { dictionary, count: 9, ..Default::default() };
    let refused = client.generate(GenerateRequest { related: true, ..some.clone() }).await;
    assert_eq!(refusal(refused), (Code::FailedPrecondition, "NO_RELATED_PAIRS", false));

    let balanced = |min, max| GenerateRequest {
        word_length: Some(Range { min, max }),
        balance: Balance::WordLength.into(),
        ..some.clone()
    };
    for open in [balanced(None, Some(4)), balanced(Some(3), None)] {
        assert_eq!(invalid_field(client.generate(open).await), "balance");
    }
    let short = client.puzzles().generate(balanced(Some(3), Some(4))).await.unwrap();
    let last = drain(short.into_inner()).await.0.pop().unwrap();
    assert_eq!(last.ran_dry, Some(generate_response::RanDry::DryWordLength(4)));
}
