//! Larger dictionaries, from Debian's `wamerican`, `wamerican-insane` and `wpolish`.

use std::collections::BTreeMap;

use rungs::proto::Output;
use rungs::{Dictionary, Rules, Solver};
use serde_json::json;
use test_support::server::Server;

use crate::calls::{Client, batches};
use crate::engine::{time_ladders, time_lengths};
use crate::peer::{Pair, Peer};
use crate::report::{MIB, Report, duration, figure, medians, peak_bytes, seconds};

pub fn lines(file: &str) -> Vec<String> {
    let path = format!("/usr/share/dict/{file}");
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
    text.lines().map(String::from).collect()
}

/// One length of a list, without its names and possessives, and pairs in its largest component.
pub fn largest_component(file: &str, letters: usize) -> (Peer, usize, Vec<Pair>) {
    let is_letter = |letter: char| letter.is_lowercase() && (letter.is_ascii() || file == "polish");
    let peer = Peer::new(
        lines(file).iter().map(String::as_str).filter(|word| word.chars().all(is_letter)),
        letters,
    );
    let largest = &peer.components()[..1];
    let pairs = peer.pairs(largest, 1_000_000);
    (peer, largest[0].len(), pairs)
}

pub fn indexes(report: &mut Report) {
    for (package, file, letters, index_mib, target, ladder_target, most_queries, sample) in [
        ("wamerican", "american-english", 5, 1024, 400.0, None, Some(1500.0), 10_000),
        ("wamerican-insane", "american-english-insane", 6, 128, 60.0, Some(200.0), None, 4000),
        ("wpolish", "polish", 7, 512, 550.0, Some(200.0), Some(20_000.0), 500),
    ] {
        let (peer, size, pairs) = largest_component(file, letters);
        let solver = Solver::with_index_memory(
            Dictionary::from_words(&peer.words).unwrap(),
            &Rules::default(),
            index_mib << 20,
        );
        let name = format!("`{package}`, {letters} letters");
        let searched = time_lengths(&solver, &peer, &pairs[..sample], sample);
        report.ratio(
            &format!("Length, {name} ({size} words), search alone"),
            "`bfs_bidirectional`",
            searched,
            None,
        );

        let mut bytes = 0;
        let build = seconds(|| bytes = solver.index(letters));
        let indexed = time_lengths(&solver, &peer, &pairs, sample);
        report.ratio(
            &format!("Length, {name}, indexed"),
            "`bfs_bidirectional`",
            indexed,
            Some(target),
        );
        let ladders = time_ladders(&solver, &peer, &pairs[..4 * sample], sample / 10);
        report.ratio(
            &format!("All ladders, {name}, indexed"),
            "`astar_bag`",
            ladders,
            ladder_target,
        );

        let work =
            format!("Building that index ({:.0} MiB of {index_mib} allowed)", bytes as f64 / MIB);
        let queries = build / indexed.1;
        let limit = most_queries.map(|most| format!("{most} queries")).unwrap_or_default();
        report.row(
            &work,
            [&duration(build), "`bfs_bidirectional`", &format!("{queries:.0} queries"), &limit],
            Some(queries) <= most_queries,
        );

        let lengths: Vec<_> = pairs[..sample].iter().map(|pair| peer.length(pair)).collect();
        report.export(&json!({
            "name": name, "size": size, "words": peer.words, "neighbours": peer.neighbours,
            "pairs": pairs[..sample], "lengths": lengths,
            "seconds": {"rungs, indexed": indexed.0, "rungs, search alone": searched.0, "pathfinding": indexed.1},
        }));
    }
}

/// Registers the words on a new server and asks for ladders of each of their
/// lengths. Gives the time, and the peak memory beside the index.
fn register_and_query(words: &[String]) -> (f64, f64) {
    let mut by_length: BTreeMap<usize, Vec<&String>> = BTreeMap::new();
    words.iter().for_each(|word| by_length.entry(word.chars().count()).or_default().push(word));
    let random = &mut fastrand::Rng::with_seed(1);
    let mut pick = |words: &[&String]| words[random.usize(..words.len())].clone();
    let pairs: Vec<Pair> = by_length
        .values()
        .flat_map(|words| [words; 100])
        .map(|words| (pick(words), pick(words)))
        .collect();
    let (server, words) = (Server::start(&[]), words.to_vec());
    let client = Client::connect(server.url());
    let time =
        seconds(|| client.time(&batches(&client.register(words), &pairs, 100, Output::Length)));
    (time, peak_bytes(server.pid()).unwrap() - server.metric("rungs_index_bytes"))
}

pub fn whole_list(report: &mut Report) {
    let mut words = lines("polish");
    words.retain(|word| !word.contains(' '));
    let tenth: Vec<String> = words.iter().step_by(10).cloned().collect();
    let mut peak = 0f64;
    let whole = || {
        let (time, bytes) = register_and_query(&words);
        peak = peak.max(bytes);
        time
    };
    let (whole, tenth) = medians(whole, || register_and_query(&tenth).0);
    let work =
        format!("All of `wpolish` ({} entries) registered and every length queried", words.len());
    let cells = [
        duration(whole),
        format!("every tenth word: {}", duration(tenth)),
        format!("{}×", figure(whole / tenth)),
    ];
    report.row(&work, [&cells[0], &cells[1], &cells[2], "at most 15×"], whole / tenth <= 15.0);
    report.memory("Server's peak memory for that, beside its index", peak, 1024.0);
}
