//! The engine of rungs, with no runtime and no I/O.
//!
//! Each module imports only from those above it. The crate `rungs` re-exports the names that later
//! releases keep.

mod lazy;
mod setters;

pub mod dictionary;

pub mod work;

pub mod graph;

pub mod index;

pub mod solver;

pub mod puzzle;

pub mod engine;

pub use dictionary::{
    Dictionary, DictionaryBuilder, DictionaryEdit, DictionaryError, DictionarySettings, Edited,
    Entry, Folding, InvalidWord, RarityLimit,
};
pub use engine::*;
pub use graph::{Endpoints, Rules, WordLengthStats};
pub use puzzle::{
    Attempt, Balance, Given, Hint, Level, Misfit, Puzzle, PuzzleOptions, Rating, Review,
    UnknownLevel, Verdict,
};
pub use solver::{Ladders, Solver, Unsolvable};
