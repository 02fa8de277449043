//! Generating, rating, checking and scheduling. `docs/contributors/puzzles.md` specifies the
//! sequence that a seed gives, which no release may change.

mod calendar;
mod candidates;
mod check;
mod count;
mod ends;
mod examine;
mod figures;
mod filters;
mod options;
mod order;
mod plan;
mod rate;
mod rows;

pub use calendar::{Calendar, Runs};
pub use candidates::{CandidateRange, Candidates, LONG_CALL_WORK};
pub use check::{Attempt, Hint, Judging, Review, Verdict, review, verdict};
pub use count::{CountTask, Counts, Tally, count_tasks, count_tasks_bytes};
pub use ends::{PlanMemory, SharedPairs, UnusablePool};
pub use examine::{Examiner, GROUP};
pub use figures::{FoundPuzzle, Level, Puzzle, UnknownLevel, detours, is_common};
pub use filters::{Misfit, out_of_range};
pub use options::{
    Balance, Bounds, NO_POSITIONS, PuzzleOptions, RANGE_FILTERS, RangeFilter, UNBOUNDED, overlap,
    rarity_limits,
};
pub use order::SPLIT_NUMBERS;
pub use plan::Plan;
pub use rate::{Given, Rater, Rating, answer_difficulty, find_figures};
pub use rows::{FigureRows, RowsEstimate, RowsKey};
