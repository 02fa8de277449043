//! Each output, under every combination of rules.

use fastrand::Rng;
use rungs::{Output, SolveOptions};

use crate::oracle::{Language, Oracle, RULE_COMBINATIONS};
use crate::{engine_of, rules_of};

#[test]
fn shortest_ladders_agree_with_the_oracle() {
    let random = &mut Rng::with_seed(9);
    for combination in 0..RULE_COMBINATIONS {
        let language = Language::random(random);
        let (words, rules) = (language.words(random, 80), language.rules(random, combination));
        let (engine, oracle) = (engine_of(&words), Oracle::new(&words, &rules));
        let queries: Vec<_> =
            (0..20).map(|_| (language.word(random), language.word(random))).collect();
        let solve = |output: Output| {
            let mut options = SolveOptions::from(output);
            (options.rules, options.max_ladders) = (rules_of(&rules), 3);
            let answers = engine.solve_many(queries.iter().cloned(), &options).unwrap();
            assert_eq!(engine.solve(&queries[0].0, &queries[0].1, &options).unwrap(), answers[0]);
            answers
        };
        let [length, count, first, commonest, all] = [
            Output::Length,
            Output::Count,
            Output::FirstLadder,
            Output::CommonestLadder,
            Output::AllLadders,
        ]
        .map(solve);
        for (at, (begin, end)) in queries.iter().enumerate() {
            let ladders = oracle.solve(begin, end).unwrap_or_default();
            assert_eq!(length[at].outcome.is_ok(), !ladders.is_empty());
            assert_eq!(length[at].length as usize, ladders.first().map_or(0, Vec::len));
            assert_eq!(count[at].ladder_count as usize, ladders.len());
            assert_eq!(first[at].ladders.first(), ladders.first());
            assert_eq!(commonest[at].ladders.first(), oracle.commonest(&ladders).as_ref());
            assert_eq!(all[at].ladders, ladders[..ladders.len().min(3)]);
            assert_eq!(all[at].truncated, ladders.len() > 3);
        }
    }
}
