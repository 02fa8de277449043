//! The solver against the oracle, on seeded random dictionaries.

use fastrand::Rng;
use rungs_core::{Endpoints, Rules, Solver};
use test_support::dictionary_of;
use test_support::oracle::{Language, Oracle, RULE_COMBINATIONS, Words};

fn solver(words: &Words, rules: &Rules, index_memory: usize) -> Solver {
    Solver::with_index_memory(dictionary_of(words), rules, index_memory)
}

/// Returns how many of the queries have a ladder.
fn assert_agreement(solvers: &[&Solver], oracle: &Oracle, queries: &[(String, String)]) -> usize {
    let expected: Vec<_> = queries.iter().map(|(begin, end)| oracle.solve(begin, end)).collect();
    for solver in solvers {
        for (((begin, end), expected), length) in
            queries.iter().zip(&expected).zip(solver.lengths(queries))
        {
            let case = format!("{begin} to {end} under {:?} in {solver:?}", oracle.rules);
            assert_eq!(
                length,
                expected.as_ref().map(|all| all[0].len() as u32).map_err(|&e| e),
                "{case}"
            );
            assert_eq!(solver.length(begin, end), length, "{case}");
            let ladders = solver.ladders(begin, end);
            assert_eq!(
                ladders.as_ref().map(rungs_core::Ladders::length).map_err(|&e| e),
                length,
                "{case}"
            );
            if let (Ok(ladders), Ok(expected)) = (ladders, expected) {
                assert_eq!(ladders.iter().collect::<Vec<_>>(), *expected, "{case}");
                assert_eq!(ladders.count(), expected.len() as u64, "{case}");
                assert_eq!(ladders.commonest(), oracle.commonest(expected).unwrap(), "{case}");
            }
        }
    }
    expected.iter().flatten().count()
}

#[test]
fn search_and_table_agree_with_the_oracle_under_every_combination_of_rules() {
    let (mut found, mut indexed) = (0, 0);
    for seed in 0..3 * RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(seed as u64);
        let language = Language::random(random);
        let (words, rules) =
            (language.words(random, 160), language.rules(random, seed % RULE_COMBINATIONS));
        let (search, table) = (solver(&words, &rules, 0), solver(&words, &rules, 1 << 20));
        indexed += usize::from((1..=4).map(|length| table.index(length)).max() > Some(0));
        let queries: Vec<_> =
            (0..20).map(|_| (language.word(random), language.word(random))).collect();
        found += assert_agreement(&[&search, &table], &Oracle::new(&words, &rules), &queries);
    }
    assert!(found > 1000 && indexed > 50, "too easy a test: {found} found, {indexed} indexed");
}

#[test]
fn labels_agree_with_the_oracle() {
    // Sparse and deep; then the same with large buckets in it.
    for (seed, alphabets) in [(1, [6, 6, 6, 6, 5]), (2, [60, 3, 3, 3, 2])] {
        let random = &mut Rng::with_seed(seed);
        let word = |random: &mut Rng| {
            alphabets
                .map(|size| test_support::shapes::letter(random.usize(..size)))
                .iter()
                .collect()
        };
        let words: Words = (0..1100).map(|_| (word(random), (random.u32(..4), false))).collect();
        let rules = Rules::default().endpoints(Endpoints::Any);
        let table_bytes = solver(&words, &rules, 1 << 30).index(5);
        let labels = solver(&words, &rules, table_bytes - 1);
        let label_bytes = labels.index(5);
        assert!(
            (10_000..table_bytes * 3 / 4).contains(&label_bytes),
            "{label_bytes} of {table_bytes}"
        );

        let oracle = Oracle::new(&words, &rules);
        let listed: Vec<&String> = words.keys().collect();
        let end = |random: &mut Rng| {
            if random.bool() { word(random) } else { listed[random.usize(..listed.len())].clone() }
        };
        let queries: Vec<_> = (0..60).map(|_| (end(random), end(random))).collect();
        assert!(assert_agreement(&[&labels], &oracle, &queries) > 30);
        for end in listed.iter().step_by(20) {
            for (begin, steps) in oracle.distances(end, &|_| true) {
                assert_eq!(labels.length(&begin, end), Ok(steps + 1));
            }
        }
    }
}

#[test]
fn an_index_that_does_not_fit_takes_no_memory_and_changes_no_answer() {
    let words: Words =
        test_support::shapes::cube(9).into_iter().map(|word| (word, (0, false))).collect();
    let solver = solver(&words, &Rules::default(), 20_000);
    assert_eq!(solver.index(9), 0);
    assert_eq!(solver.length("aaaaaaaaa", "bbbbbbbbb"), Ok(10));
}
