//! Each quicker way to an answer, against the plain way that the oracle checks.

use std::collections::BTreeMap;

use fastrand::Rng;
use rungs_core::{
    Attempt, CheckOptions, Dictionary, DictionaryBuilder, Engine, Output, Puzzle, PuzzleOptions,
    RarityLimit, Rules, SolveOptions, Solver,
};
use test_support::shapes::{chain, cube, letter};

/// Random words whose positions have these many letters to choose from.
fn random_words(random: &mut Rng, alphabets: &[usize], count: usize) -> Vec<String> {
    let word = |_| alphabets.iter().map(|&size| letter(random.usize(..size))).collect();
    (0..count).map(word).collect()
}

fn graded(random: &mut Rng, words: &[String]) -> Dictionary {
    let mut builder = DictionaryBuilder::new();
    for word in words {
        builder.add(word, random.u32(..4)).unwrap();
        if random.u8(..12) == 0 {
            builder.hide(word).unwrap();
        }
    }
    builder.build().unwrap()
}

fn all(engine: &Engine, options: &PuzzleOptions) -> Vec<Puzzle> {
    engine.generate(u32::MAX, options).unwrap().map(Result::unwrap).collect()
}

#[test]
fn rows_give_the_puzzles_that_tracing_gives() {
    let random = &mut Rng::with_seed(1);
    let sparse = random_words(random, &[5, 5, 5, 5], 280);
    let with_buckets = random_words(random, &[50, 3, 3], 280);
    let two_lengths = [random_words(random, &[4, 4, 4], 40), sparse[..200].to_vec()].concat();
    for (case, words) in [sparse, with_buckets, two_lengths, cube(8)].iter().enumerate() {
        let dictionary = graded(random, words);
        let mut options = PuzzleOptions::default();
        (options.seed, options.common_rarity) = (case as u64, RarityLimit::AtMost(2));
        options.rules.insert_delete = case == 2;
        options.rules.banned_words = words[..case].to_vec();
        let expected = all(&Engine::with_index_memory(dictionary.clone(), 0), &options);
        assert!(expected.len() > 2000, "too easy a test: {}", expected.len());
        // The second has room for no rows, and the first keeps its own for later calls.
        let engines =
            [1 << 30, 1 << 17].map(|bytes| Engine::with_index_memory(dictionary.clone(), bytes));
        for engine in engines.iter().chain([&engines[0]; 2]) {
            assert!(all(engine, &options) == expected, "case {case}");
        }

        (options.steps, options.ladder_count) = (3..=5, 1..=4);
        let fits = |puzzle: &&Puzzle| (3..=5).contains(&puzzle.steps) && puzzle.ladder_count <= 4;
        let ladders = all(&engines[0], &options).into_iter().map(|puzzle| puzzle.ladder);
        assert!(ladders.eq(expected.iter().filter(fits).map(|puzzle| puzzle.ladder.clone())));

        let options = options.split(30..80);
        let traced = all(&Engine::with_index_memory(dictionary, 0), &options);
        assert!(!traced.is_empty() && all(&engines[0], &options) == traced, "case {case}");
    }
}

#[test]
fn the_longest_puzzles_are_all_found_though_most_words_are_never_searched_from() {
    let random = &mut Rng::with_seed(2);
    let words = random_words(random, &[6, 6, 6, 6, 5], 900);
    let engine = Engine::new(Dictionary::from_words(&words).unwrap());
    let mut options = PuzzleOptions::default();
    let counts = engine.count_puzzles(&options).unwrap();
    let longest = counts.last().unwrap().steps;
    for least in [longest - 2, longest, longest + 1] {
        options.steps = least.into()..=u64::MAX;
        let searching = Engine::with_index_memory(engine.dictionary().clone(), 0);
        let expected =
            counts.iter().filter(|count| count.steps >= least).map(|count| count.puzzles);
        assert_eq!(all(&searching, &options).len() as u64, expected.sum::<u64>());
    }
}

#[test]
fn hints_from_indexes_are_those_of_the_search() {
    let random = &mut Rng::with_seed(3);
    let words = random_words(random, &[5, 5, 5, 5], 300);
    let dictionary = graded(random, &words);
    let searching = Engine::with_index_memory(dictionary.clone(), 0);
    let mut attempts = Vec::new();
    while attempts.len() < 600 {
        // The player heads for the wrong word.
        let [begin, lure, end] = [(); 3].map(|()| random.choice(&words).unwrap());
        let way = searching.solve(begin, lure, &Output::FirstLadder.into()).unwrap().ladders;
        attempts.extend(way.into_iter().map(|played| Attempt::new(begin, end, played)));
    }
    let mut options = CheckOptions::default();
    (options.forbid_repeats, options.common_rarity) = (true, RarityLimit::AtMost(2));
    let expected = searching.check_many(attempts.clone(), &options).unwrap();
    assert!(expected.iter().filter(|review| review.hint.is_some()).count() > 300);
    let engine = Engine::new(dictionary);
    for _ in 0..12 {
        assert!(engine.check_many(attempts.clone(), &options).unwrap() == expected);
    }
}

#[test]
fn a_graph_built_by_several_threads_is_the_graph_of_one() {
    let random = &mut Rng::with_seed(4);
    let words: Vec<String> =
        (4..=7).flat_map(|letters| random_words(random, &vec![9; letters], 30_000)).collect();
    let dictionary = Dictionary::from_words(&words).unwrap();
    assert!(dictionary.word_count() > 1 << 16);
    let mut options = SolveOptions::from(Output::Levels);
    options.rules.insert_delete = true;
    let mut pick = || random.choice(&words).unwrap().as_str();
    let pairs: Vec<_> = (0..100).map(|_| (pick(), pick())).collect();
    let [one, four] = [1, 4].map(|threads| {
        let engine = Engine::with_index_memory(dictionary.clone(), 0).threads(threads);
        engine.solve_many(pairs.clone(), &options).unwrap()
    });
    assert!(one == four && one.iter().filter(|answer| answer.outcome.is_ok()).count() > 30);
}

#[test]
fn long_words_that_end_alike_are_joined_by_every_move() {
    let ending = "ążśźęćńółążśźęćńół";
    let words = ["ab", "ac", "bc", "bcc", "dcc", "ba"].map(|start| format!("{start}{ending}"));
    let mut rules = Rules::default();
    rules.insert_delete = true;
    let solver = Solver::new(Dictionary::from_words(&words).unwrap(), &rules);
    assert_eq!(
        solver.ladders(&words[0], &words[4]).unwrap().iter().collect::<Vec<_>>(),
        [&words[..5]]
    );
}

#[test]
fn a_large_table_and_shared_labels_trace_the_ladders_of_the_search() {
    let random = &mut Rng::with_seed(5);
    let words =
        [random_words(random, &[7, 7, 7, 7, 7], 2700), random_words(random, &[60, 1, 1, 1, 1], 60)];
    let dictionary = Dictionary::from_words(words.concat()).unwrap();
    let mut pick = || random.choice(&words[0]).unwrap().as_str();
    let pairs: Vec<_> = (0..300).map(|_| (pick(), pick())).collect();
    let [search, table] = [(); 2].map(|()| Solver::new(dictionary.clone(), &Rules::default()));
    assert!(table.index(5) > 2048 * 2048 * 5 / 4);
    for (begin, end) in &pairs {
        let [expected, found] = [&search, &table].map(|solver| solver.ladders(begin, end));
        let listed =
            |ladders: rungs_core::Ladders| ladders.iter().map(|l| l.join(" ")).collect::<Vec<_>>();
        assert_eq!(found.map(listed), expected.map(listed));
    }

    // Too little for a table. The labels are built as these calls run, by all their threads.
    let engine = Engine::with_index_memory(dictionary, 4 << 20).threads(3);
    let expected = search.lengths(&pairs);
    for _ in 0..150 {
        let answers = engine.solve_many(pairs.clone(), &Output::Length.into()).unwrap();
        let lengths = answers.iter().map(|answer| answer.outcome.map(|()| answer.length));
        assert!(lengths.eq(expected.iter().copied()));
    }
}

#[test]
fn counts_are_those_of_the_puzzles_themselves() {
    let random = &mut Rng::with_seed(3);
    // More words than one search starts from, buckets, several lengths, and a par above 255.
    let large = random_words(random, &[5, 5, 5, 5, 2], 700);
    let with_buckets = random_words(random, &[50, 3, 3], 280);
    let mixed = [3, 4, 5].map(|letters| random_words(random, &vec![3; letters], 50)).concat();
    let mut total = 0;
    for (shape, words) in [large, with_buckets, mixed, chain(270)].iter().enumerate() {
        let plain = Dictionary::from_words(words).unwrap();
        for case in 0..[8, 12, 40, 1][shape] {
            let mut some = |most: usize| {
                Vec::from_iter(
                    (0..random.usize(1..most)).map(|_| words[random.usize(..words.len())].clone()),
                )
            };
            let mut options = PuzzleOptions::default().steps(1..);
            match case % 4 {
                0 => {}
                1 => options = options.begin_words(some(1500)).end_words(some(1500)),
                2 => options = options.end_words(some(20)).exclude_endpoints(some(9)),
                _ => (options.rules.banned_words, options.difficulty) = (some(30), 3..=6),
            }
            options.rules.insert_delete = shape == 2 && random.bool();
            options.rules.anagram = shape == 2 && random.bool();
            let dictionary = if case % 3 == 0 { plain.clone() } else { graded(random, words) };
            options.common_rarity = RarityLimit::AtMost(random.u32(1..4));
            options.endpoint_rarity = RarityLimit::AtMost(random.u32(1..4));
            options.rules.max_rarity = (case % 5 == 4).then_some(2);
            if case % 7 % 2 == 1 {
                options = options.split(case as u64..90);
            }
            let engine = Engine::new(dictionary);
            let Ok(counts) = engine.count_puzzles(&options) else {
                assert!(engine.generate(1, &options).is_err());
                continue;
            };
            let mut expected = BTreeMap::new();
            for puzzle in all(&engine, &options) {
                *expected.entry((puzzle.steps, puzzle.detours)).or_insert(0) += 1;
                total += 1;
            }
            let counts = counts.iter().map(|count| ((count.steps, count.detours), count.puzzles));
            assert_eq!(BTreeMap::from_iter(counts), expected, "shape {shape}, case {case}");
        }
    }
    assert!(total > 300_000, "too easy a test: {total}");
}
