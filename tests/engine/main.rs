//! The engine as a library, against the oracle.

mod calls;
#[path = "../support/oracle.rs"]
mod oracle;
mod outputs;
mod schedule;
mod sets;
#[path = "../support/shapes.rs"]
mod shapes;
mod solving;
mod speed_ups;

use rungs::{Dictionary, DictionaryBuilder, Endpoints, Engine, Rules, proto};

fn engine_of(words: &oracle::Words) -> Engine {
    let mut builder = DictionaryBuilder::new();
    for (word, &(rarity, hidden)) in words {
        builder.add(word, rarity).unwrap();
        if hidden {
            builder.hide(word).unwrap();
        }
    }
    Engine::new(builder.build().unwrap())
}

fn plain_engine(words: &[String]) -> Engine {
    Engine::new(Dictionary::from_words(words).unwrap())
}

/// The oracle takes the contract's rules.
fn rules_of(given: &proto::Rules) -> Rules {
    let mut rules = Rules::default();
    rules.endpoints = match given.endpoints() {
        proto::Endpoints::Any => Endpoints::Any,
        proto::Endpoints::BothListed => Endpoints::BothListed,
        _ => Endpoints::EndListed,
    };
    (rules.insert_delete, rules.anagram) = (given.insert_delete, given.anagram);
    (rules.max_rarity, rules.skip_hidden) = (given.max_rarity, given.skip_hidden);
    rules.banned_words = given.banned_words.clone();
    rules
}
