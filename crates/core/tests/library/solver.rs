//! `Solver` on small cases, and on lists where a careless solver overflows, recurses too deep or
//! never ends.

use rungs_core::{Dictionary, Endpoints, Rules, Solver, Unsolvable};
use test_support::shapes;

fn solver<W: AsRef<str>>(words: impl IntoIterator<Item = W>, endpoints: Endpoints) -> Solver {
    let mut rules = Rules::default();
    rules.endpoints = endpoints;
    Solver::new(Dictionary::from_words(words).unwrap(), &rules)
}

const WITHOUT_COG: [&str; 5] = ["hot", "dot", "dog", "lot", "log"];

#[test]
fn each_endpoint_rule_asks_for_its_own_ends() {
    let length = |endpoints| solver(WITHOUT_COG, endpoints).length("hit", "cog");
    assert_eq!(length(Endpoints::EndListed), Err(Unsolvable::EndUnlisted));
    assert_eq!(length(Endpoints::BothListed), Err(Unsolvable::BeginUnlisted));
    assert_eq!(length(Endpoints::Any), Ok(5));
}

#[test]
fn hit_to_cog_has_two_ladders() {
    let solver = solver(WITHOUT_COG.into_iter().chain(["cog"]), Endpoints::EndListed);
    let ladders = solver.ladders(" HIT", "Cog\r\n").unwrap();
    let expected = [["hit", "hot", "dot", "dog", "cog"], ["hit", "hot", "lot", "log", "cog"]];
    assert_eq!(ladders.iter().collect::<Vec<_>>(), expected);
}

#[test]
fn words_at_and_past_the_longest_length() {
    let (longest, mut rules) = ("a".repeat(64), Rules::default());
    (rules.insert_delete, rules.anagram) = (true, true);
    let solver = Solver::new(Dictionary::from_words([&longest]).unwrap(), &rules);
    assert_eq!(solver.length(&"a".repeat(63), &longest), Ok(2));
    assert_eq!(solver.length(&("a".repeat(63) + "b"), &longest), Ok(2));
    assert_eq!(solver.length(&"a".repeat(65), &longest), Err(Unsolvable::InvalidWord));
    assert_eq!(solver.length("", &longest), Err(Unsolvable::InvalidWord));
}

#[test]
fn a_ladder_of_thousands_of_steps() {
    let words = shapes::chain(30_000);
    let solver = solver(&words, Endpoints::EndListed);
    let ladders = solver.ladders(&words[0], &words[29_999]).unwrap();
    assert_eq!((ladders.length(), ladders.count()), (30_000, 1));
    assert_eq!(ladders.iter().collect::<Vec<_>>(), [&words[..]]);
    assert_eq!(ladders.commonest(), words);
}

#[test]
fn both_indexes_are_exact_around_255_steps() {
    let words = shapes::chain(1200);
    for memory in [1 << 30, 1200 * 1200 - 1] {
        let solver = Solver::with_index_memory(
            Dictionary::from_words(&words).unwrap(),
            &Rules::default(),
            memory,
        );
        assert!((1..=memory).contains(&solver.index(2)));
        for begin in [0, 77, 600] {
            let queries: Vec<_> = words[begin..].iter().map(|end| (&words[begin], end)).collect();
            assert_eq!(
                solver.lengths(&queries),
                (1..=queries.len() as u32).map(Ok).collect::<Vec<_>>()
            );
            for end in begin + 250..begin + 260 {
                assert_eq!(
                    solver.ladders(&words[begin], &words[end]).unwrap().commonest(),
                    words[begin..=end]
                );
            }
        }
    }
}

#[test]
fn counts_are_exact_up_to_64_bits_and_then_saturate() {
    for (squares, count) in [(63, 1 << 63), (64, u64::MAX), (200, u64::MAX)] {
        let words = shapes::diamonds(squares);
        let solver = solver(&words, Endpoints::EndListed);
        let ladders = solver.ladders(&words[0], &words[words.len() - 1]).unwrap();
        assert_eq!((ladders.length(), ladders.count()), (3 * squares as u32, count));
        let first: Vec<_> = ladders.iter().take(100).collect();
        assert!(first.len() == 100 && first.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn dead_branches_are_never_walked() {
    // Each end of one plain ladder also opens into 2^100 ladders that lead nowhere.
    let maze = shapes::diamonds(100);
    let origin = &maze[0];
    let path: Vec<String> =
        shapes::chain(401).iter().map(|word| format!("{origin}{word}")).collect();
    let dead_end = |at: usize| {
        let tail: String = path[at].chars().skip(3).collect();
        maze.iter().map(move |word| format!("{word}{tail}"))
    };
    let words: Vec<String> = dead_end(0).chain(dead_end(400)).chain(path.clone()).collect();
    let solver = solver(&words, Endpoints::EndListed);
    assert_eq!(
        solver.ladders(&path[0], &path[400]).unwrap().iter().collect::<Vec<_>>(),
        [&path[..]]
    );
}

#[test]
fn tens_of_thousands_of_words_that_differ_in_one_position() {
    // From "-aa", any of 30,000 words leads through three buckets to "+bb".
    let size = 30_000;
    let words = ["aa", "ab", "bb"].map(|ending| shapes::bucket(size, ending)).concat();
    let solver = solver(&words, Endpoints::Any);
    assert_eq!(solver.length(&words[0], &words[size - 1]), Ok(2));
    let ladders = solver.ladders("-aa", "+bb").unwrap();
    assert_eq!((ladders.length(), ladders.count()), (5, size as u64));
    assert_eq!(ladders.iter().count(), size);
    assert_eq!(ladders.commonest(), ["-aa", &words[0], &words[size], &words[2 * size], "+bb"]);
}

#[test]
fn a_large_bucket_between_two_large_levels_costs_its_size_and_not_its_square() {
    let size = 20_000;
    let middle = shapes::bucket(2 * size, "m");
    let (before, after) = (&shapes::bucket(size, "a")[..], &shapes::bucket(2 * size, "z")[size..]);
    let solver = solver([before, &middle, after].concat(), Endpoints::Any);
    let ladders = solver.ladders("-a", "+z").unwrap();
    assert_eq!((ladders.length(), ladders.count()), (6, (size * size) as u64));
    assert_eq!(ladders.commonest(), ladders.iter().next().unwrap());
}

#[test]
fn a_bucket_too_large_for_a_table_is_left_to_the_search() {
    let words = shapes::bucket(20_000, "a");
    let solver = solver(&words, Endpoints::EndListed);
    assert_eq!((solver.index(2), solver.length(&words[0], &words[1])), (0, Ok(2)));
}
