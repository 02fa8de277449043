//! What the tests and benchmarks of rungs share.

pub mod desk;
pub mod oracle;
pub mod server;
pub mod shapes;

use std::env;
use std::process::Command;

use rungs_core::{Dictionary, DictionaryBuilder};

/// The variable that caps every size at which rungs cuts input and results.
pub const PIECE_SIZE: &str = "RUNGS_PIECE_SIZE";

/// The `rungs` command that Cargo built for this test or benchmark.
pub fn rungs() -> Command {
    Command::new(env::var_os("CARGO_BIN_EXE_rungs").expect("CARGO_BIN_EXE_rungs names the command"))
}

pub fn dictionary_of(words: &oracle::Words) -> Dictionary {
    let mut builder = DictionaryBuilder::new();
    for (word, &(rarity, hidden)) in words {
        builder.add(word, rarity).unwrap();
        if hidden {
            builder.hide(word).unwrap();
        }
    }
    builder.build().unwrap()
}
