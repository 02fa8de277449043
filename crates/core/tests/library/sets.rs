//! Shards and balanced sets.

use std::collections::HashSet;

use rungs_core::{Balance, BalanceGroup, Engine, Error, Level, Puzzle, PuzzleOptions};
use test_support::shapes;

use crate::plain_engine;

fn all(engine: &Engine, options: &PuzzleOptions) -> Vec<Puzzle> {
    engine.generate(u32::MAX, options).unwrap().map(Result::unwrap).collect()
}

fn balanced(
    engine: &Engine,
    count: u32,
    by: Balance,
    options: &PuzzleOptions,
) -> (Vec<Puzzle>, Option<BalanceGroup>) {
    let mut set = engine.generate(count, &options.clone().balance(by)).unwrap();
    (set.by_ref().map(Result::unwrap).collect(), set.ran_dry())
}

fn positions(puzzles: &[Puzzle]) -> Vec<u64> {
    puzzles.iter().map(|puzzle| puzzle.position.unwrap()).collect()
}

#[test]
fn shards_joined_in_order_are_the_whole_sequence() {
    let (engine, mut options) = (plain_engine(&shapes::cube(4)), PuzzleOptions::default());
    options.steps = 2..=3;
    let whole = positions(&all(&engine, &options));
    assert_eq!((whole.len(), engine.generate(1, &options).unwrap().position_count()), (80, 120));
    // With more shards than positions, some are empty.
    for shards in [1, 7, 500] {
        let shard = |number| {
            let mut options = options.clone();
            options.shard = (number, shards);
            let part = positions(&all(&engine, &options));
            assert!(
                part.iter()
                    .all(|at| (number * 120 / shards..(number + 1) * 120 / shards).contains(at))
            );
            part
        };
        assert_eq!((0..shards).flat_map(shard).collect::<Vec<_>>(), whole);
    }
    options.shard = (3, 3);
    assert!(
        matches!(engine.count_puzzles(&options), Err(Error::Invalid { field, .. }) if field == "shard")
    );
}

#[test]
fn a_balanced_set_takes_each_sequence_in_turn_until_one_runs_dry() {
    let (engine, mut options) = (plain_engine(&shapes::cube(7)), PuzzleOptions::default());
    let [five, six, seven] = [5, 6, 7].map(|steps| {
        options.steps = steps..=steps;
        positions(&all(&engine, &options))
    });
    options.steps = 5..=7;
    let (set, ran_dry) = balanced(&engine, 1000, Balance::Steps, &options);
    let mut expected: Vec<_> = (0..64).flat_map(|at| [five[at], six[at], seven[at]]).collect();
    expected.extend([five[64], six[64]]);
    assert_eq!((positions(&set), ran_dry), (expected, Some(BalanceGroup::Steps(7))));
    assert!(set.iter().map(|puzzle| puzzle.index).eq(0..194));

    options.skip = 100;
    assert_eq!(balanced(&engine, 50, Balance::Steps, &options), (set[100..150].to_vec(), None));
}

#[test]
fn distinct_ends_hold_across_the_levels_of_a_balanced_set() {
    let (engine, mut options) = (plain_engine(&shapes::cube(7)), PuzzleOptions::default());
    (options.difficulty, options.distinct_endpoints) = (4..=6, true);
    let (set, ran_dry) = balanced(&engine, 50, Balance::Level, &options);
    assert!(
        set.iter().map(Puzzle::level).eq([Level::Easy, Level::Medium].into_iter().cycle().take(50))
    );
    let ends: HashSet<_> = set.iter().flat_map(|puzzle| [&puzzle.begin, &puzzle.end]).collect();
    assert_eq!((ends.len(), ran_dry), (100, None));

    let unbounded = engine.generate_balanced(1, Balance::Steps, &options, |_| Ok(()));
    assert!(matches!(unbounded, Err(Error::Invalid { field, .. }) if field == "balance"));
}
