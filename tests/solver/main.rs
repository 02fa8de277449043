//! The solver as a library.

mod hard_shapes;
#[path = "../support/oracle.rs"]
mod oracle;
mod properties;
#[path = "../support/shapes.rs"]
mod shapes;

use rungs::{Dictionary, Endpoints, Rules, Solver, Unsolvable};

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
