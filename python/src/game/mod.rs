//! The compiled calls behind `rungs.Game`.

mod answer;
mod class;
mod opening;

pub use answer::Answer;
pub use class::NativeGame;
