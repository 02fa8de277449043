//! Positions, counts and the filters that keep sets apart, against the written sequence.

use std::collections::BTreeMap;

use fastrand::Rng;
use rungs::proto::*;
use test_support::oracle::{Language, RULE_COMBINATIONS};
use test_support::server::Server;
use test_support::shapes;

use crate::calls::*;
use crate::generate::random_split;
use crate::sequence::{candidates, expected};

fn between(min: u64, max: u64) -> Option<Range> {
    Some(Range { min: Some(min), max: Some(max) })
}

#[tokio::test]
async fn sequences_and_their_counts_agree_with_the_oracle() {
    let server = Server::start(&[]);
    let (client, mut total) = (Client::of(&server), 0);
    for combination in 0..RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(7000 + combination as u64);
        let language = Language::random(random);
        let words = language.words(random, 48);
        let pair =
            |random: &mut Rng| Query { begin: language.word(random), end: language.word(random) };
        let request = GenerateRequest {
            dictionary: client.register_words(&words).await,
            rules: wire_rules(&language.rules(random, combination)),
            count: u32::MAX,
            seed: random.u64(..),
            common_rarity: random.bool().then(|| random.u32(1..4)),
            endpoint_rarity: random.bool().then(|| random.u32(1..4)),
            difficulty: between(random.u64(..4), random.u64(3..7)).filter(|_| random.bool()),
            positions: between(random.u64(..20), random.u64(20..200)).filter(|_| random.bool()),
            exclude: (0..30).map(|_| pair(random)).collect(),
            exclude_within: random.bool(),
            steps: between(1, u64::MAX).filter(|_| combination % 4 > 0),
            distinct_endpoints: random.u8(..4) == 0,
            split: random_split(random),
            ..Default::default()
        };
        let puzzles = expected(&words, &request).unwrap();
        assert_eq!(
            client.generate(request.clone()).await.unwrap(),
            (puzzles.clone(), true),
            "{request:?}"
        );
        total += puzzles.len();

        let mut stream = client.puzzles().generate(request.clone()).await.unwrap();
        assert_eq!(stream.metadata().get("rungs-revision").unwrap(), "4");
        let first = stream.get_mut().message().await.unwrap().unwrap();
        assert_eq!(
            first.position_count as usize,
            candidates(&words, &Default::default(), &request).len()
        );

        let mut counts = BTreeMap::new();
        puzzles.iter().for_each(|p| *counts.entry((p.steps, p.detours)).or_default() += 1);
        let counts = counts.iter().map(|(&(steps, detours), &puzzles)| PuzzleCount {
            steps,
            detours,
            puzzles,
        });
        let sequence = Some(GenerateRequest { count: 0, skip: 5, ..request });
        let mut summed = BTreeMap::new();
        for part in 0..3 {
            let request = CountPuzzlesRequest { sequence: sequence.clone(), part, parts: 3 };
            for count in client.puzzles().count_puzzles(request).await.unwrap().into_inner().counts
            {
                *summed.entry((count.steps, count.detours)).or_default() += count.puzzles;
            }
        }
        assert!(
            summed
                .into_iter()
                .eq(counts.clone().map(|count| ((count.steps, count.detours), count.puzzles)))
        );
        let counted = client
            .puzzles()
            .count_puzzles(CountPuzzlesRequest { sequence, part: 0, parts: 0 })
            .await;
        assert_eq!(counted.unwrap().into_inner().counts, Vec::from_iter(counts));
    }
    assert!(total > 1000, "only {total} puzzles were compared");
}

#[tokio::test]
async fn a_stock_client_gets_shards_and_balanced_sets() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let dictionary = client.register("", &shapes::cube(4)).await;
    let all =
        GenerateRequest { dictionary, count: 999, steps: between(2, 4), ..Default::default() };
    let positions =
        |puzzles: &[Puzzle]| Vec::from_iter(puzzles.iter().map(|puzzle| puzzle.position));
    let whole = client.generate(all.clone()).await.unwrap().0;

    let shard = |index| GenerateRequest { shard: Some(Shard { index, count: 7 }), ..all.clone() };
    let mut joined = Vec::new();
    for index in 0..7 {
        joined.extend(client.generate(shard(index)).await.unwrap().0);
    }
    assert_eq!(positions(&joined), positions(&whole));
    for wrong in [shard(7), GenerateRequest { positions: between(0, 9), ..shard(0) }] {
        assert_eq!(invalid_field(client.generate(wrong).await), "shard");
    }

    let groups =
        [2, 3, 4].map(|steps| Vec::from_iter(whole.iter().filter(|puzzle| puzzle.steps == steps)));
    let turns = (0..).map_while(|at| groups[at % 3].get(at / 3)).map(|puzzle| puzzle.position);
    let balanced = GenerateRequest { balance: Balance::Steps.into(), ..all.clone() };
    let (responses, _) =
        drain(client.puzzles().generate(balanced).await.unwrap().into_inner()).await;
    assert!(responses.iter().flat_map(|response| positions(&response.puzzles)).eq(turns));
    let last = responses.last().unwrap();
    assert_eq!(
        (last.exhausted, last.ran_dry),
        (true, Some(generate_response::RanDry::DrySteps(4)))
    );
}

/// Few pairs are this far apart, so each range switches to a shortlist partway.
#[tokio::test]
async fn ranges_of_a_sparse_sequence_join_up() {
    let server = Server::start(&["--index-memory", "0"]);
    let client = Client::of(&server);
    let dictionary = client.register("", &shapes::cube(9)).await;
    let within = async |positions| {
        let request = GenerateRequest {
            dictionary: dictionary.clone(),
            count: 1000,
            steps: between(9, 9),
            positions,
            ..Default::default()
        };
        let puzzles = client.generate(request).await.unwrap().0;
        Vec::from_iter(puzzles.into_iter().map(|puzzle| (puzzle.position, puzzle.begin)))
    };
    let (whole, parts) = (
        within(None).await,
        [within(between(0, 60_000)).await, within(between(60_001, 130_815)).await],
    );
    assert_eq!((whole.len(), whole), (256, parts.concat()));
}

#[tokio::test]
async fn a_range_that_runs_backwards_is_named() {
    let server = Server::start(&[]);
    let (client, one) = (Client::of(&server), GenerateRequest { count: 1, ..Default::default() });
    let positions = GenerateRequest { positions: between(2, 1), ..one.clone() };
    assert_eq!(invalid_field(client.generate(positions).await), "positions");
    let sequence = Some(GenerateRequest { difficulty: between(2, 1), ..one });
    assert_eq!(
        invalid_field(
            client
                .puzzles()
                .count_puzzles(CountPuzzlesRequest { sequence, part: 0, parts: 0 })
                .await
        ),
        "difficulty"
    );
}
