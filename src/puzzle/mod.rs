//! Generating puzzles and checking attempts. `docs/puzzles.md` specifies the
//! sequence that a seed gives, which no release may change.

mod check;
mod pairs;
mod plan;
mod sequence;
mod shortlist;
mod shuffle;

pub use check::{Review, Verdict, review};
pub use plan::{Criteria, Plan, Puzzle, UnusablePool};
pub use sequence::{Sequence, Stretch, Stretches};
