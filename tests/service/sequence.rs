//! The sequence of puzzles, written afresh from `docs/contributors/puzzles.md`.

use std::collections::BTreeSet;

use rungs::proto::*;
use test_support::oracle::{Oracle, Words, differences, edit_distance, share_a_run};

use crate::calls::puzzle_rules;

fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d049bb133111eb);
    z ^ (z >> 31)
}

fn split_number(begin: &str, end: &str) -> u64 {
    let [a, b] = [begin, end].map(|word| {
        let mut hash = 14695981039346656037_u64;
        for &byte in word.as_bytes() {
            hash = (hash ^ byte as u64).wrapping_mul(1099511628211);
        }
        mix(hash)
    });
    mix(a.wrapping_add(b)) % 100
}

fn key(seed: u64, n: u64) -> u64 {
    mix(seed.wrapping_add((n + 1).wrapping_mul(0x9e3779b97f4a7c15)))
}

fn shuffle(seed: u64, count: u64, mut x: u64) -> u64 {
    let bits = (8..).find(|bits| 1 << bits >= count).unwrap();
    let (low_size, high_size) = (1 << (bits / 2), 1 << (bits - bits / 2));
    loop {
        let (mut high, mut low) = (x / low_size, x % low_size);
        for round in 0..4 {
            high = (high + mix(low ^ key(seed, 2 * round)) % high_size) % high_size;
            low = (low + mix(high ^ key(seed, 2 * round + 1)) % low_size) % low_size;
        }
        x = high * low_size + low;
        if x < count {
            return x;
        }
    }
}

pub fn level(difficulty: u32) -> i32 {
    match difficulty {
        ..=4 => PuzzleLevel::Easy,
        5..=6 => PuzzleLevel::Medium,
        7..=8 => PuzzleLevel::Hard,
        9.. => PuzzleLevel::Expert,
    }
    .into()
}

fn within(range: Option<Range>, value: u64) -> bool {
    range.is_none_or(|range| {
        (range.min.unwrap_or(0)..=range.max.unwrap_or(u64::MAX)).contains(&value)
    })
}

/// A dictionary's related pairs, each in its own direction.
pub type Related = BTreeSet<(String, String)>;

/// The candidates, in the order and the direction that the seed gives.
pub fn candidates(
    words: &Words,
    related: &Related,
    request: &GenerateRequest,
) -> Vec<(String, String)> {
    let rules = request.rules.clone().unwrap_or_default();
    let moves = rungs::Rules::default().insert_delete(rules.insert_delete).anagram(rules.anagram);
    let whole = Oracle::new(words, &moves);
    let allows = |pool: &[String], word: &String| {
        let (rarity, hidden) = words[word];
        let is_common =
            rarity <= request.endpoint_rarity.or(request.common_rarity).unwrap_or(u32::MAX);
        !hidden
            && rarity <= rules.max_rarity.unwrap_or(u32::MAX)
            && within(request.word_length, word.chars().count() as u64)
            && if pool.is_empty() { is_common } else { pool.contains(word) }
    };
    let components: BTreeSet<Vec<String>> =
        words.keys().map(|word| whole.distances(word, &|_| true).into_keys().collect()).collect();
    let mut components: Vec<_> = components.into_iter().collect();
    components.sort_by_key(|words| {
        (if rules.insert_delete { 0 } else { words[0].chars().count() }, words[0].clone())
    });

    let mut pairs = Vec::new();
    let takes_part = |begin: &String, end: &String| {
        related.contains(&(begin.clone(), end.clone()))
            && allows(&request.begin_words, begin)
            && allows(&request.end_words, end)
    };
    for (begin, end) in related.iter().filter(|_| request.related) {
        if takes_part(begin, end) && !(takes_part(end, begin) && end < begin) {
            pairs.push((begin, end, takes_part(end, begin)));
        }
    }
    for component in components.iter().filter(|_| !request.related) {
        let with_roles = |roles| -> Vec<&String> {
            component
                .iter()
                .filter(|w| {
                    (allows(&request.begin_words, w), allows(&request.end_words, w)) == roles
                })
                .collect()
        };
        let (begins, eithers, ends) =
            (with_roles((true, false)), with_roles((true, true)), with_roles((false, true)));
        for (at, &second) in eithers.iter().enumerate() {
            pairs.extend(eithers[..at].iter().map(|&first| (first, second, true)));
        }
        for &begin in &begins {
            pairs.extend(eithers.iter().chain(&ends).map(|&end| (begin, end, false)));
        }
        for &begin in &eithers {
            pairs.extend(ends.iter().map(|&end| (begin, end, false)));
        }
    }
    in_seeded_order(&pairs, request.seed).map(|(begin, end)| (begin.clone(), end.clone())).collect()
}

/// Takes each pair with whether it is reversible.
fn in_seeded_order<W: Copy>(pairs: &[(W, W, bool)], seed: u64) -> impl Iterator<Item = (W, W)> {
    (0..pairs.len() as u64).map(move |position| {
        let number = shuffle(seed, pairs.len() as u64, position);
        match pairs[number as usize] {
            (first, second, true) if mix(number ^ key(seed, 8)) % 2 == 1 => (second, first),
            (first, second, _) => (first, second),
        }
    })
}

/// The candidates in one component of common words, by their alphabetical positions.
pub fn plain_candidates(words: usize, seed: u64) -> Vec<(usize, usize)> {
    let pairs: Vec<_> =
        (0..words).flat_map(|second| (0..second).map(move |first| (first, second, true))).collect();
    in_seeded_order(&pairs, seed).collect()
}

fn qualify(
    oracle: &Oracle,
    request: &GenerateRequest,
    begin: String,
    end: String,
) -> Option<Puzzle> {
    let all = oracle.solve(&begin, &end).ok()?;
    let is_common = |word: &String| {
        !oracle.is_hidden(word) && oracle.rarity(word) <= request.common_rarity.unwrap_or(u32::MAX)
    };
    let common: Vec<_> = all
        .iter()
        .filter(|ladder| ladder[1..ladder.len() - 1].iter().all(is_common))
        .cloned()
        .collect();
    let words = oracle.commonest(&common)?;
    let steps = words.len() as u32 - 1;
    let apparent = if oracle.rules.insert_delete {
        edit_distance(&begin, &end)
    } else {
        differences(&begin, &end)
    };
    let puzzle = Puzzle {
        index: 0,
        begin,
        end,
        steps,
        ladder_count: all.len() as u64,
        common_ladder_count: common.len() as u64,
        rarity: words.iter().map(|word| oracle.rarity(word)).max()?,
        detours: steps.saturating_sub(apparent),
        difficulty: steps + steps.saturating_sub(apparent),
        position: 0,
        level: level(steps + steps.saturating_sub(apparent)),
        ladder: Some(Ladder { words }),
        clues: Vec::new(),
    };
    let holds = |word: &String| puzzle.ladder.as_ref().unwrap().words.contains(word);
    let gives_away = |pair: &Query| holds(&pair.begin) && holds(&pair.end);
    let Range { min, max } = request.steps.unwrap_or_default();
    let min = min.or(Some(max.unwrap_or(2).min(2)));
    (within(Some(Range { min, max }), steps.into())
        && within(request.ladder_count, puzzle.ladder_count)
        && within(request.common_ladder_count, puzzle.common_ladder_count)
        && within(request.split, split_number(&puzzle.begin, &puzzle.end))
        && within(request.detours, puzzle.detours.into())
        && within(request.difficulty, puzzle.difficulty.into())
        && !(request.exclude_within && request.exclude.iter().any(gives_away))
        && within(request.rarity, puzzle.rarity.into()))
    .then_some(puzzle)
}

/// The whole sequence, or the name of a pool that has no usable word.
pub fn expected(words: &Words, request: &GenerateRequest) -> Result<Vec<Puzzle>, &'static str> {
    expected_with(words, &Related::new(), request)
}

/// The same for a dictionary with related pairs. It may be balanced by word length.
pub fn expected_with(
    words: &Words,
    related: &Related,
    request: &GenerateRequest,
) -> Result<Vec<Puzzle>, &'static str> {
    let rules = puzzle_rules(&request.rules);
    let oracle = Oracle::new(words, &rules);
    let mut recurring = Vec::new();
    for (field, pool) in [("begin_words", &request.begin_words), ("end_words", &request.end_words)]
    {
        let usable: BTreeSet<_> =
            pool.iter().filter(|word| oracle.is_listed(word) && !oracle.is_hidden(word)).collect();
        match usable.len() {
            0 if !pool.is_empty() => return Err(field),
            1 => recurring.extend(usable),
            _ => {}
        }
    }
    let mut kept = Vec::new();
    let candidates = (0..).zip(candidates(words, related, request));
    for (position, (begin, end)) in candidates.filter(|(at, _)| within(request.positions, *at)) {
        let ends = BTreeSet::from([&begin, &end]);
        let is_dropped =
            request.exclude.iter().any(|pair| BTreeSet::from([&pair.begin, &pair.end]) == ends)
                || request.exclude_endpoints.iter().any(|word| ends.contains(word));
        if !is_dropped && let Some(puzzle) = qualify(&oracle, request, begin, end) {
            kept.push(Puzzle { position, ..puzzle });
        }
    }
    let lengths = match (request.balance(), request.word_length) {
        (Balance::WordLength, Some(Range { min: Some(min), max: Some(max) })) => {
            (min..=max).map(Some).collect()
        }
        _ => vec![None],
    };
    let group = |length: Option<u64>| {
        let has_length = move |word: &str| length.is_none_or(|n| word.chars().count() as u64 == n);
        kept.iter().filter(move |puzzle| has_length(&puzzle.begin) && has_length(&puzzle.end))
    };
    let (mut groups, mut sequence) = (Vec::from_iter(lengths.into_iter().map(group)), Vec::new());
    let clash = |a: &Puzzle, b: &Puzzle| {
        let is_used =
            |word: &String| !recurring.contains(&word) && [&b.begin, &b.end].contains(&word);
        let [a_words, b_words] = [a, b].map(|puzzle| &puzzle.ladder.as_ref().unwrap().words);
        request.distinct_endpoints && (is_used(&a.begin) || is_used(&a.end))
            || request.distinct_runs && share_a_run(a_words, b_words)
    };
    loop {
        let turn = sequence.len() % groups.len();
        let Some(next) = groups[turn].find(|next| !sequence.iter().any(|used| clash(next, used)))
        else {
            return Ok(sequence);
        };
        sequence.push(Puzzle { index: sequence.len() as u64, ..next.clone() });
    }
}
