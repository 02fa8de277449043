//! The cheapest ladder, from the engine on one thread, against Dijkstra's search.

use pathfinding::prelude::dijkstra;
use rungs::{Dictionary, Engine, Output};

use crate::peer::{Pair, Peer};
use crate::report::{Report, medians, seconds};

fn letter_distance(a: &str, b: &str) -> u64 {
    a.bytes().zip(b.bytes()).map(|(a, b)| u64::from(a.abs_diff(b))).sum()
}

pub fn run(report: &mut Report) {
    let (english, peer) = (Dictionary::english(), Peer::english(5));
    let five_letters = english.entries().filter(|entry| entry.word.len() == 5);
    let rarities: Vec<u64> = five_letters.map(|entry| entry.rarity.into()).collect();
    let (engine, pairs) = (Engine::new(english).threads(1), peer.joined_pairs(5000));
    let mut compare = |work: &str, output: Output, cost: &dyn Fn(usize, usize) -> u64| {
        let with_costs = |(from, next): (usize, &Vec<u32>)| {
            next.iter().map(|&to| (to, cost(from, to as usize))).collect()
        };
        let edges: Vec<Vec<(u32, u64)>> =
            peer.neighbours.iter().enumerate().map(with_costs).collect();
        let theirs = |(begin, end): &Pair| {
            let (next, end) =
                (|&word: &u32| edges[word as usize].iter().copied(), peer.numbers[end]);
            let (path, cost) = dijkstra(&peer.numbers[begin], next, |&word| word == end).unwrap();
            (Vec::from_iter(path.into_iter().map(|word| &peer.words[word as usize])), cost)
        };
        let ours = || {
            engine
                .solve_many(pairs.iter().map(|(begin, end)| (begin, end)), &output.into())
                .unwrap()
        };
        let sample = &pairs[..1000];
        assert!(
            ours().iter().zip(sample).all(|(answer, pair)| answer.cost == theirs(pair).1),
            "the answers differ"
        );
        let times = medians(
            || seconds(ours) / pairs.len() as f64,
            || seconds(|| Vec::from_iter(sample.iter().map(theirs))) / sample.len() as f64,
        );
        report.ratio(work, "`dijkstra`", times, Some(3.0));
    };
    compare("Least rarity", Output::LeastRarity, &|_, to| rarities[to]);
    compare("Least letter distance", Output::LeastLetterDistance, &|from, to| {
        letter_distance(&peer.words[from], &peer.words[to])
    });
}
