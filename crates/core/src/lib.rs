//! The engine of rungs, with no runtime and no I/O.
//!
//! Each module imports only from those above it. The names at the root are those that the crate
//! `rungs` re-exports, and that later releases keep.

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
pub use engine::{
    Answer, BalanceGroup, Change, CheckOptions, Distance, DistanceOptions, Engine, Error, Output,
    PuzzleCount, Puzzles, RateOptions, ScheduleOptions, ScheduledDay, SolveOptions, WordInfo,
};
pub use graph::{Endpoints, Rules, WordLengthStats};
pub use puzzle::{
    Attempt, Balance, Given, Hint, Level, Misfit, Puzzle, PuzzleOptions, Rating, Review,
    UnknownLevel, Verdict,
};
pub use solver::{Ladders, Solver, Unsolvable};
