//! Exact word ladders and puzzles, as a library and as a gRPC service.
//!
//! Make a [`Dictionary`] and give it to an [`Engine`], which solves, generates and
//! checks in this process. `client::Client` makes the same calls on a server.
//!
//! ```
//! use rungs::{Attempt, CheckOptions, Dictionary, Engine, PuzzleOptions, Verdict};
//!
//! let engine = Engine::new(Dictionary::english_games());
//! let options = PuzzleOptions::default().word_length(4..=4).steps(5..=5);
//! for puzzle in engine.generate(3, &options)? {
//!     let puzzle = puzzle?;
//!     let attempt = Attempt::new(puzzle.begin, puzzle.end, puzzle.ladder);
//!     assert_eq!(engine.check(attempt, &CheckOptions::default())?.verdict, Verdict::Solved);
//! }
//! # Ok::<(), rungs::Error>(())
//! ```
//!
//! | Cargo feature | Adds |
//! | --- | --- |
//! | none | [`Engine`] and [`Solver`], with no runtime |
//! | `client` | The `client` module, on tokio and tonic |
//! | `files`, `grpc`, `server` | The modules `game`, `proto`, `registry` and `service`. They are parts of the command, and may change in any release. |
//! | `cli`, the default | The `rungs` command, and all of the above |
//!
//! `docs/architecture.md` has a map of the source.

#[cfg(feature = "client")]
pub mod client;
#[cfg(all(feature = "client", feature = "files"))]
pub mod game;
#[cfg(feature = "server")]
mod offload;
#[cfg(feature = "grpc")]
pub mod proto;
#[cfg(feature = "server")]
pub mod registry;
#[cfg(feature = "server")]
pub mod service;

// These names, and those of `client`, are the ones that later releases keep.
pub use rungs_core::{
    ALL_PUZZLES, Answer, Attempt, Balance, BalanceGroup, Change, CheckOptions, Dictionary,
    DictionaryBuilder, DictionaryEdit, DictionaryError, DictionarySettings, Distance,
    DistanceOptions, Edited, Endpoints, Engine, Entry, Error, Folding, Gap, Given, Hint,
    InvalidWord, Ladders, Level, Misfit, Output, Puzzle, PuzzleCount, PuzzleOptions, Puzzles,
    RarityLimit, RateOptions, Rating, Review, Rules, ScheduleOptions, ScheduledDay, SolveOptions,
    Solver, UnknownLevel, Unsolvable, Verdict, WordInfo, WordLengthStats,
};
