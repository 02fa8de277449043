//! Each output, under every combination of rules.

use fastrand::Rng;
use rungs_core::{Output, SolveOptions};
use test_support::oracle::{Language, Oracle, RULE_COMBINATIONS};

use crate::engine_of;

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
            (options.rules, options.max_ladders) = (rules.clone(), 3);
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

#[test]
fn common_ladders_agree_with_the_oracle() {
    let (random, mut above_par, mut none) = (&mut Rng::with_seed(10), 0, 0);
    for combination in 0..3 * RULE_COMBINATIONS {
        let language = Language::random(random);
        let words = language.words(random, 80);
        let rules = language.rules(random, combination % RULE_COMBINATIONS);
        let (engine, oracle) = (engine_of(&words), Oracle::new(&words, &rules));
        let queries: Vec<_> =
            (0..20).map(|_| (language.word(random), language.word(random))).collect();
        let limit = *random.choice(&[None, Some(1), Some(2)]).unwrap();
        let options = SolveOptions::from(Output::CommonLadders).rules(rules.clone());
        let options = options.max_ladders(3).common_rarity(limit.unwrap_or(u32::MAX));
        let answers = engine.solve_many(queries.iter().cloned(), &options).unwrap();
        for (answer, (begin, end)) in answers.iter().zip(&queries) {
            let length = oracle.solve(begin, end).map_or(0, |all| all[0].len());
            let common = oracle.common_ladders(begin, end, limit);
            assert_eq!(
                (answer.length as usize, answer.ladder_count as usize, answer.truncated),
                (length, common.len(), common.len() > 3)
            );
            assert_eq!(answer.ladders, common[..common.len().min(3)]);
            above_par += usize::from(common.first().is_some_and(|ladder| ladder.len() > length));
            none += usize::from(length > 0 && common.is_empty());
        }
        // By the fourth such batch, the common words have earned graphs of their own.
        if combination % 16 == 0 {
            let many = || queries.iter().cloned().cycle().take(600);
            for _ in 0..4 {
                assert_eq!(engine.solve_many(many(), &options).unwrap()[580..], answers);
            }
        }
    }
    assert!(above_par > 20 && none > 20, "{above_par} above par, and {none} with none");
}
