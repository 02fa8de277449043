//! Generate.

use fastrand::Rng;
use rungs::proto::*;
use test_support::oracle::{Language, RULE_COMBINATIONS};
use test_support::server::Server;
use test_support::shapes;

use crate::calls::*;
use crate::sequence;

/// The first id of `english`, which every release keeps usable.
const ENGLISH: &str = "sha256:481d77e4e43fb31da85cbd162f1846f8651f7f00c0329ae5088b7ae4d4a1bc26";

pub fn random_split(random: &mut Rng) -> Option<Range> {
    let (min, max) = (random.u64(..40), random.u64(60..100));
    let range = Range { min: random.bool().then_some(min), max: random.bool().then_some(max) };
    random.bool().then_some(range)
}

pub fn random_request(language: &Language, random: &mut Rng) -> GenerateRequest {
    let mut range = |lowest: u64, highest: u64| {
        let min = random.u64(lowest..=highest);
        let range = Range {
            min: random.bool().then_some(min),
            max: random.bool().then_some(min + random.u64(..2)),
        };
        (random.u8(..4) == 0).then_some(range)
    };
    let (word_length, steps, ladder_count) = (range(2, 3), range(1, 3), range(1, 2));
    let (detours, common_ladder_count, rarity) = (range(0, 1), range(1, 2), range(1, 3));
    let mut words = |counts: &[usize]| -> Vec<_> {
        (0..*random.choice(counts).unwrap()).map(|_| language.word(random)).collect()
    };
    let (begin_words, end_words, exclude_endpoints) =
        (words(&[0, 0, 0, 1, 20]), words(&[0, 0, 0, 1, 20]), words(&[0, 3]));
    let exclude = words(&[30])
        .into_iter()
        .zip(words(&[0, 30]))
        .map(|(begin, end)| Query { begin, end })
        .collect();
    GenerateRequest {
        count: u32::MAX,
        seed: random.u64(..),
        common_rarity: random.bool().then_some(2),
        distinct_endpoints: random.u8(..3) == 0,
        word_length,
        steps,
        ladder_count,
        detours,
        common_ladder_count,
        rarity,
        begin_words,
        end_words,
        exclude,
        exclude_endpoints,
        split: random_split(random),
        ..Default::default()
    }
}

#[tokio::test]
async fn the_sequence_is_the_specified_one_under_every_combination_of_rules() {
    let server = Server::start(&["--workers", "3"]);
    let client = Client::of(&server);
    let mut puzzles = 0;
    for seed in 0..5 * RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(3000 + seed as u64);
        let language = Language::random(random);
        let (words, rules) = (
            language.words(random, 45),
            wire_rules(&language.rules(random, seed % RULE_COMBINATIONS)),
        );
        let dictionary = client.register_words(&words).await;
        let mut request =
            GenerateRequest { dictionary, rules, ..random_request(&language, random) };
        // On lists this small, a good share of the puzzles have one step.
        if random.u8(..4) > 0 {
            request.steps.get_or_insert_default().min.get_or_insert(0);
        }
        let generated = client.generate(request.clone()).await;
        let expected = match sequence::expected(&words, &request) {
            Ok(expected) => expected,
            Err(field) => {
                assert_eq!(invalid_field(generated), field);
                continue;
            }
        };
        assert_eq!(generated.unwrap(), (expected.clone(), true), "{request:?}");
        puzzles += expected.len();

        let (skip, count) = (random.usize(..=expected.len()), random.usize(1..4));
        let stretch = expected.iter().skip(skip).take(count).cloned().collect();
        let generated = client
            .generate(GenerateRequest { skip: skip as u64, count: count as u32, ..request })
            .await;
        assert_eq!(generated.unwrap(), (stretch, skip + count > expected.len()));
    }
    assert!(puzzles > 2000, "too easy a test: {puzzles} puzzles");
}

fn everyday(seed: u64, count: u32) -> GenerateRequest {
    let (word_length, steps) = (between(4, 4), between(4, 6));
    GenerateRequest {
        dictionary: ENGLISH.into(),
        seed,
        count,
        common_rarity: Some(35),
        word_length,
        steps,
        ..Default::default()
    }
}

fn ladders(puzzles: &[Puzzle]) -> Vec<String> {
    puzzles.iter().map(|puzzle| puzzle.ladder.as_ref().unwrap().words.join(" ")).collect()
}

/// No release may change these.
#[tokio::test]
async fn golden_sequences() {
    let server = Server::start(&[]);
    let first = async |request| ladders(&Client::of(&server).generate(request).await.unwrap().0);
    let rules = Some(Rules { insert_delete: true, anagram: true, ..Default::default() });
    let all = [
        first(everyday(0, 3)).await,
        first(GenerateRequest { skip: 500, distinct_endpoints: true, ..everyday(u64::MAX, 1) })
            .await,
        first(GenerateRequest { word_length: None, ladder_count: between(1, 1), ..everyday(1, 2) })
            .await,
        first(GenerateRequest { end_words: strings(&["gold"]), ..everyday(2, 1) }).await,
        first(GenerateRequest { rules, word_length: between(3, 6), ..everyday(3, 1) }).await,
    ];
    assert_eq!(
        all.concat(),
        [
            "trot toot loot loon loan lean",
            "test lest less loss lows hows howl",
            "hick wick wink wine wide",
            "plop slop slip slid said sand sank",
            "juries buries buried burned turned turfed",
            "shunt shuns shins shine shire share",
            "lamb lame same sale sole sold gold",
            "opus opts spot soot root rook"
        ]
    );
}

#[tokio::test]
async fn threads_and_indexes_change_nothing() {
    let (plain, indexed) = (
        Server::start(&["--workers", "1", "--index-memory", "0"]),
        Server::start(&["--workers", "4"]),
    );
    let request = GenerateRequest { word_length: between(3, 3), ..everyday(7, 1500) };
    let expected = Client::of(&plain).generate(request.clone()).await.unwrap();
    eventually("the index to serve", async || {
        assert_eq!(Client::of(&indexed).generate(request.clone()).await.unwrap(), expected);
        indexed.metric("rungs_queries_total{method=\"indexed\"}") > 3000.0
    })
    .await;
    assert_eq!(plain.metric("rungs_index_bytes"), 0.0);
}

#[tokio::test]
async fn a_sparse_request_is_listed_directly_and_keeps_its_order() {
    let server = Server::start(&["--index-memory", "0"]);
    let (client, words) = (Client::of(&server), shapes::chain(1000));
    let dictionary = client.register("", &words).await;
    let request =
        GenerateRequest { dictionary, count: u32::MAX, steps: between(2, 2), ..Default::default() };
    let (puzzles, exhausted) = client.generate(request.clone()).await.unwrap();
    let searched = server.metric("rungs_queries_total{method=\"searched\"}");
    assert!(exhausted && searched < 100_000.0, "{searched} of 499,500 pairs were searched");

    let at = |word: &String| words.binary_search(word).unwrap();
    let mut expected = sequence::plain_candidates(words.len(), request.seed);
    expected.retain(|(begin, end)| begin.abs_diff(*end) == 2);
    assert_eq!(
        puzzles.iter().map(|puzzle| (at(&puzzle.begin), at(&puzzle.end))).collect::<Vec<_>>(),
        expected
    );
}

#[tokio::test]
async fn a_fruitless_search_stops_with_its_caller() {
    let server = Server::start(&["--index-memory", "0"]);
    let request =
        GenerateRequest { count: 1, ladder_count: between(1 << 40, 1 << 40), ..Default::default() };
    let client = Client::of(&server);
    let call = client.puzzles().generate(request).await.unwrap();
    let searched = || server.metric("rungs_queries_total{method=\"searched\"}");
    eventually("the search to start", async || searched() > 0.0).await;
    drop(call);
    metric_reaches(&server, "rungs_in_flight_bytes", |bytes| bytes == 0.0).await;
    assert_eq!(server.metric("rungs_calls_total{code=\"Cancelled\",method=\"Generate\"}"), 1.0);
}

#[tokio::test]
async fn bad_requests_name_their_field() {
    let server = Server::start(&[]);
    let (good, backwards) = (|| everyday(0, 1), between(2, 1));
    for (field, request) in [
        ("count", everyday(0, 0)),
        ("word_length", GenerateRequest { word_length: backwards, ..good() }),
        ("steps", GenerateRequest { steps: backwards, ..good() }),
        ("ladder_count", GenerateRequest { ladder_count: backwards, ..good() }),
        ("detours", GenerateRequest { detours: backwards, ..good() }),
        ("common_ladder_count", GenerateRequest { common_ladder_count: backwards, ..good() }),
        ("rarity", GenerateRequest { rarity: backwards, ..good() }),
        ("split", GenerateRequest { split: backwards, ..good() }),
        ("split", GenerateRequest { split: between(80, 100), ..good() }),
        ("split", GenerateRequest { split: between(100, u64::MAX), ..good() }),
        ("begin_words", GenerateRequest { begin_words: strings(&["zzzz", "a b"]), ..good() }),
        ("end_words", GenerateRequest { end_words: strings(&[""]), ..good() }),
    ] {
        assert_eq!(invalid_field(Client::of(&server).generate(request).await), field);
    }
}

#[tokio::test]
async fn ranges_that_rule_out_everything_need_no_search() {
    let server = Server::start(&[]);
    let any = || everyday(0, 1);
    for request in [
        GenerateRequest { rarity: between(36, 99), ..any() },
        GenerateRequest { rarity: between(0, 9), ..any() },
        GenerateRequest { ladder_count: between(0, 0), ..any() },
        GenerateRequest { common_ladder_count: between(0, 0), ..any() },
        GenerateRequest {
            ladder_count: between(1, 2),
            common_ladder_count: between(3, 3),
            ..any()
        },
        GenerateRequest { detours: between(7, 7), ..any() },
    ] {
        assert_eq!(Client::of(&server).generate(request).await.unwrap(), (Vec::new(), true));
    }
    assert_eq!(server.metric("rungs_queries_total{method=\"searched\"}"), 0.0);
}
