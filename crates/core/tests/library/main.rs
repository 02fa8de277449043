//! `Engine` and `Solver` as a library, against the oracle.

mod calls;
mod outputs;
mod properties;
mod schedule;
mod sets;
mod solver;
mod speed_ups;

use rungs_core::{Dictionary, Engine};
use test_support::{dictionary_of, oracle};

fn engine_of(words: &oracle::Words) -> Engine {
    Engine::new(dictionary_of(words))
}

fn plain_engine(words: &[String]) -> Engine {
    Engine::new(Dictionary::from_words(words).unwrap())
}
