//! Generating, rating, checking and scheduling. `docs/contributors/puzzles.md` specifies the
//! sequence that a seed gives, which no release may change.

mod calendar;
mod candidates;
mod check;
mod difficulty;
mod ends;
mod examine;
mod excluded;
mod figures;
mod filters;
mod givens;
mod misfit;
mod options;
mod pairs;
mod plan;
mod rate;
mod related;
mod review;
mod row;
mod rows;
mod runs;

pub mod shares;
mod shortlist;
mod shuffle;
mod tally;

pub use calendar::Calendar;
pub use candidates::{CandidateRange, Candidates, FIRST_TRY};
pub use check::{Judging, review};
pub use difficulty::{Level, UnknownLevel};
pub use ends::{PlanRoom, SharedPairs, UnusablePool};
pub use examine::{Examiner, GROUP};
pub use figures::{FoundPuzzle, Puzzle};
pub use givens::Given;
pub use misfit::{Misfit, out_of_range};
pub use options::{
    Balance, Bounds, NO_POSITIONS, PuzzleOptions, RANGE_FILTERS, RangeFilter, UNBOUNDED, overlap,
};
pub use plan::Plan;
pub use rate::{Rater, Rating, answer_level, find_figures};
pub use review::{Attempt, Hint, Review, Verdict};
pub use rows::{RowLayout, Rows, RowsKey};
pub use runs::Runs;
pub use tally::{Counts, Tally};
