//! The engine as a plain, blocking library.

mod engine;
mod puzzle_iterator;
mod puzzles;
mod solving;
mod waiting;

pub use engine::Engine;
pub use puzzle_iterator::{Puzzles, SomePuzzles};
pub use waiting::Waiting;
