//! Generate, over loopback gRPC with one worker, against trying random pairs on one thread.

use std::collections::BTreeSet;

use rungs::Dictionary;
use rungs::proto::puzzle_service_client::PuzzleServiceClient;
use rungs::proto::{GenerateRequest, Output, Range};
use test_support::server::Server;

use crate::calls::{Client, batches};
use crate::peer::Peer;
use crate::report::{Report, duration, medians, peak_bytes, seconds};

const COMMON_RARITY: u32 = 35;

fn between(min: u64, max: u64) -> Option<Range> {
    Some(Range { min: Some(min), max: Some(max) })
}

fn request(letters: u64, count: u32) -> GenerateRequest {
    GenerateRequest {
        dictionary: "english".into(),
        count,
        common_rarity: Some(COMMON_RARITY),
        word_length: between(letters, letters),
        ..Default::default()
    }
}

/// The time that a request takes, which must give `expected` puzzles.
fn time(client: &Client, request: &GenerateRequest, expected: u32) -> f64 {
    seconds(|| {
        client.runtime.block_on(async {
            let call =
                PuzzleServiceClient::new(client.channel.clone()).generate(request.clone()).await;
            let (mut responses, mut count) = (call.unwrap().into_inner(), 0);
            while let Some(response) = responses.message().await.unwrap() {
                count += response.puzzles.len();
            }
            assert_eq!(count, expected as usize);
        });
    })
}

/// The peer's time for one puzzle whose ladders `qualify`.
fn time_peer(
    peer: &Peer,
    common: &BTreeSet<&str>,
    count: usize,
    qualify: fn(&[Vec<&str>]) -> bool,
) -> f64 {
    let ends: Vec<&String> =
        peer.words.iter().filter(|word| common.contains(word.as_str())).collect();
    let random = &mut fastrand::Rng::with_seed(1);
    let tries = std::iter::repeat_with(|| {
        peer.ladders(random.choice(&ends).unwrap(), random.choice(&ends).unwrap())
    });
    let is_common = |ladder: &Vec<&str>| ladder.iter().all(|word| common.contains(word));
    let puzzles = tries.filter(|ladders| ladders.iter().any(is_common) && qualify(ladders));
    seconds(|| puzzles.take(count).count()) / count as f64
}

pub fn run(report: &mut Report) {
    let english = Dictionary::english();
    let common = english.entries().filter(|entry| entry.rarity <= COMMON_RARITY && !entry.hidden);
    let common: BTreeSet<&str> = common.map(|entry| entry.word).collect();
    let (four, five) = (Peer::english(4), Peer::english(5));
    let server = Server::start(&["--workers", "1"]);
    let client = Client::connect(server.url());
    for peer in [&four, &five] {
        client.warm_up(
            &server,
            &batches("english", &peer.joined_pairs(50_000), 1000, Output::Length),
        );
    }
    let mut compare = |work: &str, request: GenerateRequest, theirs: &dyn Fn() -> f64| {
        let times =
            medians(|| time(&client, &request, request.count) / f64::from(request.count), theirs);
        report.ratio(
            &format!("{work} ({:.0} a second)", 1.0 / times.0),
            "`astar_bag`",
            times,
            Some(100.0),
        );
    };
    compare(
        "A four-letter puzzle of 4 to 7 steps",
        GenerateRequest { steps: between(4, 7), ..request(4, 100_000) },
        &|| time_peer(&four, &common, 400, |ladders| (5..=8).contains(&ladders[0].len())),
    );
    compare(
        "A five-letter puzzle with one solution",
        GenerateRequest { ladder_count: between(1, 1), ..request(5, 20_000) },
        &|| time_peer(&five, &common, 60, |ladders| ladders.len() == 1),
    );

    time(
        &client,
        &GenerateRequest { word_length: between(4, 5), ..request(4, 1_000_000) },
        1_000_000,
    );
    let beyond_index = peak_bytes(server.pid()).unwrap() - server.metric("rungs_index_bytes");
    report.memory(
        "Server's peak memory beyond its index, after a million puzzles",
        beyond_index,
        100.0,
    );

    let too_long = GenerateRequest { steps: between(60, 60), ..request(5, 1) };
    report.note(
        "Proving that no five-letter puzzle has 60 steps",
        &duration(time(&client, &too_long, 0)),
    );
    let too_many = GenerateRequest { ladder_count: between(1 << 30, u64::MAX), ..request(5, 1) };
    report.note(
        "Proving that none has 2³⁰ ladders (the worst case)",
        &duration(time(&client, &too_many, 0)),
    );
}
