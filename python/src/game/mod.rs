//! The compiled calls behind `rungs.Game`.

mod class;
mod opening;
mod puzzles;
mod solving;
mod state;

pub use class::NativeGame;
