//! The engine as a plain, blocking library.

mod calls;
mod puzzles;
mod solving;

pub use calls::Engine;
pub use puzzles::Puzzles;
