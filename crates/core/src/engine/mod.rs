//! The one place that knows what a request means: its defaults, its validation,
//! and the jobs that answer it.
//!
//! Each call is a [`Request`], which streams its results from some [`Workers`](crate::work::Workers)
//! and needs no runtime. The service runs requests on tokio tasks, and [`Engine`] on plain threads.

mod answers;
mod attempts;
mod balance;
mod batches;
mod count;
mod distances;
mod error;
mod generate;
mod library;
mod loaded;
mod look_up;
mod puzzle_search;
mod request;
mod row_cache;
mod schedule;
mod solve;

pub use answers::{Answer, AnswerFigures, AnswerPart, Joiner, PackedAnswers, line_count};
pub use attempts::{Check, CheckOptions, Judged, Rate, RateOptions, check, rate};
pub use balance::BalanceGroup;
pub use batches::{Batchable, Batcher, FULL_BATCH, OwnList, QueryBatch, in_batches};
pub use count::{Count, Counted, PuzzleCount};
pub use distances::{Distance, DistanceOptions, MapDistances};
pub use error::Error;
pub use generate::{ALL_PUZZLES, DEFAULT_COUNT, Generate, PuzzleGroup, Puzzles, puzzles_wanted};
pub use library::{Engine, begin_call, call, loaded};
pub use loaded::LoadedDictionary;
pub use look_up::{LookUp, WordInfo, look_up};
pub use request::{Blocking, Request, all_results};
pub use schedule::{Change, Gap, Schedule, ScheduleOptions, ScheduledDay, check_kept_day};
pub use solve::{
    AnswerEncoder, Batch, BatchCutter, Output, Solve, SolveOptions, Solved, own_list_bytes,
    solve_one,
};
