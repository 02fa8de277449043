//! Levels, ranges and least costs, against the oracle.

use std::collections::BTreeSet;

use fastrand::Rng;
use rungs_core::{Answer, Endpoints, Engine, Error, Output, Rules, SolveOptions};
use test_support::oracle::{Language, Oracle, RULE_COMBINATIONS, Words, letter_distance};
use test_support::shapes;

use crate::{engine_of, plain_engine};

struct Game<'a> {
    engine: Engine,
    oracle: Oracle<'a>,
}

impl<'a> Game<'a> {
    fn new(words: &'a Words, rules: &Rules) -> Self {
        Self { engine: engine_of(words), oracle: Oracle::new(words, rules) }
    }

    fn solve(
        &self,
        [begin, end]: [&str; 2],
        output: Output,
        set: impl Fn(&mut SolveOptions),
    ) -> Answer {
        let mut options = SolveOptions::from(output);
        options.rules = self.oracle.rules.clone();
        set(&mut options);
        self.engine.solve(begin, end, &options).unwrap()
    }

    /// Returns how many ladders the range had.
    #[track_caller]
    fn assert_agrees(
        &self,
        ends @ [begin, end]: [&str; 2],
        most_steps: usize,
        random: &mut Rng,
    ) -> usize {
        let (oracle, rules) = (&self.oracle, &self.oracle.rules);
        let context = format!("{ends:?} under {rules:?}");
        let shortest = oracle.solve(begin, end).unwrap_or_default();
        let length = shortest.first().map_or(0, Vec::len);

        let levels = self.solve(ends, Output::Levels, |_| {});
        let level = |steps: usize| {
            Vec::from_iter(BTreeSet::from_iter(shortest.iter().map(|l| l[steps].clone())))
        };
        assert_eq!(
            (levels.levels, levels.ladder_count as usize),
            ((0..length).map(level).collect(), shortest.len()),
            "{context}"
        );

        let (least_steps, most) =
            (random.usize(..=most_steps), *random.choice(&[2, 7, 100_000]).unwrap());
        let mut in_range =
            if length > 0 { oracle.simple_ladders(begin, end, most_steps) } else { Vec::new() };
        in_range.retain(|ladder| ladder.len() > least_steps);
        let range = self.solve(ends, Output::LaddersInRange, |options| {
            (options.steps, options.max_ladders) =
                (least_steps as u64..=most_steps as u64, most as u32);
        });
        assert_eq!(
            (range.length as usize, range.truncated),
            (length, in_range.len() > most),
            "{context}"
        );
        assert_eq!(
            range.ladders,
            in_range[..most.min(in_range.len())],
            "{least_steps}..{most_steps}, {context}"
        );

        let assert_cheapest = |mut answer: Answer, cost: &dyn Fn(&str, &str) -> u64| {
            let expected = oracle.cheapest(begin, end, cost).filter(|_| length > 0);
            assert_eq!(
                answer.ladders.pop().map(|ladder| (answer.cost, ladder)),
                expected,
                "{context}"
            );
            assert_eq!(answer.length as usize, length);
        };
        let step_cost = *random.choice(&[0, 0, 1, u32::MAX]).unwrap();
        let rarity =
            |word: &str| if oracle.is_listed(word) { u64::from(oracle.rarity(word)) } else { 0 };
        assert_cheapest(
            self.solve(ends, Output::LeastRarity, |options| options.step_cost = step_cost),
            &|_, word| u64::from(step_cost) + rarity(word),
        );
        if !rules.insert_delete && !rules.anagram {
            assert_cheapest(
                self.solve(ends, Output::LeastLetterDistance, |_| {}),
                &letter_distance,
            );
        }
        in_range.len()
    }
}

#[test]
fn random_lists_agree_under_every_combination_of_rules() {
    let mut ladders = 0;
    for seed in 0..5 * RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(11_000 + seed as u64);
        let language = Language::random(random);
        let (words, rules) =
            (language.words(random, 90), language.rules(random, seed % RULE_COMBINATIONS));
        let game = Game::new(&words, &rules);
        for _ in 0..8 {
            let ends = [language.word(random), language.word(random)];
            ladders += game.assert_agrees([&ends[0], &ends[1]], random.usize(1..=3), random);
        }
    }
    assert!(ladders > 5000, "only {ladders} ladders were compared");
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
            let banned_words = list[1..=banned].to_vec();
            let rules = Rules::default().endpoints(Endpoints::Any).banned_words(banned_words);
            let game = Game::new(&words, &rules);
            game.assert_agrees([&list[0], &list[list.len() - 1]], most_steps, random);
            for _ in 0..15 {
                let ends = [list[random.usize(..4)].as_str(), random.choice(&list).unwrap()];
                game.assert_agrees(
                    if random.bool() { ends } else { [ends[1], ends[0]] },
                    most_steps,
                    random,
                );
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
