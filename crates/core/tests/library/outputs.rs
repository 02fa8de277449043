//! Every output, against the oracle.

use fastrand::Rng;
use rungs_core::{Answer, Endpoints, Engine, Error, Output, Rules, SolveOptions};
use test_support::oracle::{Language, Oracle, RULE_COMBINATIONS, Words};
use test_support::shapes;

use crate::{engine_of, plain_engine};

type Pair = (String, String);

#[track_caller]
fn assert_agrees(
    engine: &Engine,
    oracle: &Oracle,
    pairs: &[Pair],
    options: SolveOptions,
) -> Vec<Answer> {
    let options = options.rules(oracle.rules.clone());
    let answers = engine.solve_many(pairs.to_vec(), &options).unwrap();
    assert_eq!(answers.len(), pairs.len());
    for (answer, (begin, end)) in answers.iter().zip(pairs) {
        assert_eq!(*answer, oracle.answer(begin, end, &options), "{begin} to {end}, {options:?}");
    }
    answers
}

/// Returns how many ladders were compared.
#[track_caller]
fn assert_outputs_agree(
    oracle: &Oracle,
    pairs: &[Pair],
    most_steps: u64,
    random: &mut Rng,
) -> usize {
    use Output::*;
    let mut outputs = vec![
        Length,
        Count,
        FirstLadder,
        CommonestLadder,
        AllLadders,
        Levels,
        LaddersInRange,
        LeastRarity,
    ];
    if !oracle.rules.insert_delete && !oracle.rules.anagram {
        outputs.push(LeastLetterDistance);
    }
    let (engine, mut ladders) = (engine_of(oracle.words), 0);
    for output in outputs {
        let options = SolveOptions::from(output)
            .steps(random.u64(..=most_steps)..=most_steps)
            .max_ladders(random.choice([2, 7, 100_000]).unwrap())
            .step_cost(random.choice([0, 0, 1, u32::MAX]).unwrap());
        let answers = assert_agrees(&engine, oracle, pairs, options);
        ladders += answers.iter().map(|answer| answer.ladders.len()).sum::<usize>();
    }
    ladders
}

#[test]
fn random_lists_agree_under_every_combination_of_rules() {
    let mut ladders = 0;
    for seed in 0..5 * RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(11_000 + seed as u64);
        let language = Language::random(random);
        let (words, rules) =
            (language.words(random, 90), language.rules(random, seed % RULE_COMBINATIONS));
        let pairs = Vec::from_iter((0..8).map(|_| (language.word(random), language.word(random))));
        let oracle = Oracle::new(&words, &rules);
        ladders += assert_outputs_agree(&oracle, &pairs, random.u64(1..=3), random);
    }
    assert!(ladders > 10_000, "only {ladders} ladders were compared");
}

#[test]
fn common_ladders_agree_under_every_combination_of_rules() {
    let (random, mut above_par, mut none) = (&mut Rng::with_seed(10), 0, 0);
    for combination in 0..3 * RULE_COMBINATIONS {
        let language = Language::random(random);
        let words = language.words(random, 80);
        let rules = language.rules(random, combination % RULE_COMBINATIONS);
        let (engine, oracle) = (engine_of(&words), Oracle::new(&words, &rules));
        let pairs = Vec::from_iter((0..20).map(|_| (language.word(random), language.word(random))));
        let options = SolveOptions::from(Output::CommonLadders).rules(rules).max_ladders(3);
        let options = options.common_rarity(*random.choice(&[u32::MAX, 1, 2]).unwrap());
        let answers = assert_agrees(&engine, &oracle, &pairs, options.clone());
        for Answer { length, ladders, .. } in &answers {
            above_par += usize::from(ladders.first().is_some_and(|l| l.len() > *length as usize));
            none += usize::from(*length > 0 && ladders.is_empty());
        }
        // By the fourth such batch, the engine has built graphs of the common words alone.
        if combination % 16 == 0 {
            let many = || pairs.iter().cloned().cycle().take(600);
            for _ in 0..4 {
                assert_eq!(engine.solve_many(many(), &options).unwrap()[580..], answers);
            }
        }
    }
    assert!(above_par > 20 && none > 20, "{above_par} above par, and {none} with none");
}

#[test]
fn hard_shapes_agree() {
    let random = &mut Rng::with_seed(11);
    let mut grid = ["aa", "ab", "bb", "bc"].map(|ending| shapes::bucket(26, ending)).concat();
    grid.retain(|_| random.u8(..5) > 0);
    for (list, most_steps) in
        [(shapes::cube(5), 7), (shapes::diamonds(4), 15), (shapes::chain(60), 64), (grid, 3)]
    {
        let rarity = |random: &mut Rng| *random.choice(&[0, 1, 5, u32::MAX]).unwrap();
        let words: Words =
            list.iter().map(|word| (word.clone(), (rarity(random), false))).collect();
        for banned in [0, 2] {
            let rules = Rules::default().endpoints(Endpoints::Any).banned_words(&list[1..=banned]);
            let oracle = Oracle::new(&words, &rules);
            let mut pairs = vec![(list[0].clone(), list[list.len() - 1].clone())];
            for _ in 0..15 {
                let [near, far] = [4, list.len()].map(|most| list[random.usize(..most)].clone());
                pairs.push(if random.bool() { (near, far) } else { (far, near) });
            }
            for pairs in pairs.chunks(2) {
                assert_outputs_agree(&oracle, pairs, most_steps, random);
            }
        }
    }
}

/// The square of this bucket would take hours.
#[test]
fn a_huge_bucket_costs_only_its_size() {
    let words = [shapes::bucket(40_000, "aa"), shapes::bucket(40_000, "ab")].concat();
    let engine = plain_engine(&words);
    let solve = |output: Output| engine.solve(&words[0], &words[79_999], &output.into()).unwrap();
    let cheapest = solve(Output::LeastLetterDistance);
    assert_eq!((cheapest.cost, &cheapest.ladders[0][1]), (40_000, &words[40_000]));
    assert_eq!(solve(Output::LeastRarity).ladders, cheapest.ladders);

    let mut three_steps = SolveOptions::from(Output::LaddersInRange);
    (three_steps.steps, three_steps.max_ladders) = (3..=3, u32::MAX);
    let ladders = engine.solve(&words[0], &words[79_999], &three_steps).unwrap().ladders;
    assert_eq!(ladders.len(), 3 * 39_998);
}

#[test]
fn a_walk_that_finds_nothing_can_be_cancelled() {
    let words = shapes::cube(10);
    let started = std::time::Instant::now();
    let engine = plain_engine(&words).cancel_when(move || started.elapsed().as_millis() > 200);
    // Opposite corners are an even number of steps apart, by every way.
    let mut odd = SolveOptions::from(Output::LaddersInRange);
    odd.steps = 41..=41;
    assert_eq!(engine.solve(&words[0], &words[1023], &odd), Err(Error::Cancelled));
}
