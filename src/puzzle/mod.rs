//! Generating puzzles and checking attempts. `docs/puzzles.md` specifies the
//! sequence that a seed gives, which no release may change.

mod candidates;
mod check;
mod figures;
mod options;
mod pairs;
mod plan;
mod review;
mod sequence;
mod shortlist;
mod shuffle;

pub use candidates::{CandidateRange, Candidates};
pub use check::review;
pub use figures::{FoundPuzzle, Puzzle};
pub use options::{PuzzleOptions, UNBOUNDED};
pub use plan::{Plan, UnusablePool};
pub use review::{Attempt, Hint, Review, Verdict};
pub use sequence::Sequence;
