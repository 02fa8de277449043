//! The solver as a library, on one thread, from words to answer.

use std::hint::black_box;

use rungs::{Dictionary, Rules, Solver};

use crate::peer::{Pair, Peer};
use crate::report::{Report, medians, seconds};

const BATCH: usize = 1000;

/// The time for one query, ours and the peer's, which does only the first `sample`.
pub fn time_lengths(solver: &Solver, peer: &Peer, pairs: &[Pair], sample: usize) -> (f64, f64) {
    let sample = &pairs[..sample];
    let lengths = solver.lengths(sample).into_iter().map(Result::ok);
    assert!(lengths.eq(sample.iter().map(|pair| peer.length(pair))), "the answers differ");
    medians(
        || {
            seconds(|| pairs.chunks(BATCH).for_each(|batch| drop(black_box(solver.lengths(batch)))))
                / pairs.len() as f64
        },
        || {
            seconds(|| sample.iter().filter_map(|pair| peer.length(pair)).sum::<u32>())
                / sample.len() as f64
        },
    )
}

pub fn time_ladders(solver: &Solver, peer: &Peer, pairs: &[Pair], sample: usize) -> (f64, f64) {
    let sample = &pairs[..sample];
    for (begin, end) in sample {
        let mut expected = peer.ladders(begin, end);
        expected.sort();
        assert!(solver.ladders(begin, end).unwrap().iter().eq(expected), "the answers differ");
    }
    let ours = |(begin, end): &Pair| {
        black_box(solver.ladders(begin, end).unwrap().iter().collect::<Vec<_>>()).len()
    };
    let theirs = |(begin, end): &Pair| black_box(peer.ladders(begin, end)).len();
    medians(
        || seconds(|| pairs.iter().map(ours).sum::<usize>()) / pairs.len() as f64,
        || seconds(|| sample.iter().map(theirs).sum::<usize>()) / sample.len() as f64,
    )
}

pub fn run(report: &mut Report) {
    let (solver, peer) = (Solver::new(Dictionary::english(), &Rules::default()), Peer::english(5));
    let pairs = peer.joined_pairs(1_000_000);
    let searched = time_lengths(&solver, &peer, &pairs[..20_000], 10_000);
    report.ratio("Length, search alone", "`bfs_bidirectional`", searched, Some(3.0));
    report.ratio(
        "All ladders, search alone",
        "`astar_bag`",
        time_ladders(&solver, &peer, &pairs[..10_000], 500),
        None,
    );
    solver.index(5);
    report.ratio(
        "Length, indexed",
        "`bfs_bidirectional`",
        time_lengths(&solver, &peer, &pairs, 10_000),
        Some(200.0),
    );
    report.ratio(
        "All ladders, indexed",
        "`astar_bag`",
        time_ladders(&solver, &peer, &pairs[..50_000], 500),
        Some(300.0),
    );
}
