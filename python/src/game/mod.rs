//! The compiled calls behind `rungs.Game`.

mod answer;
mod batches;
mod class;
mod opening;

pub use answer::Answer;
pub use batches::Batches;
pub use class::NativeGame;
