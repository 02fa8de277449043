//! The one place that knows what a request means: its defaults, its validation,
//! and the jobs that answer it.
//!
//! Each call here is `async` over some [`Workers`](crate::work::Workers), and needs no runtime. The
//! service runs them on tokio tasks, and [`Engine`] on plain threads.

mod balance;
mod check;
#[doc(hidden)]
pub mod columns;
mod count;
mod distances;
mod each;
mod error;
mod generate;
mod library;
mod loaded;
mod look_up;
mod puzzle_reader;
mod puzzle_search;
mod rate;
mod row_cache;
mod schedule;
mod solve;

pub use balance::BalanceGroup;
pub use check::{CheckOptions, check};
pub use count::{CountPart, PuzzleCount, count_puzzles};
pub use distances::{Distance, DistanceOptions, map_distances};
pub use error::Error;
pub use generate::PuzzleRequest;
pub use library::{Engine, Puzzles, SomePuzzles, Waiting};
pub use loaded::LoadedDictionary;
pub use look_up::{WordInfo, look_up};
pub use rate::{RateOptions, rate, rate_within};
pub use schedule::{Change, ScheduleOptions, ScheduledDay, schedule};
pub use solve::{
    Answer, AnswerHead, AnswerJoiner, AnswerPart, AnswerWriter, Batch, BatchCutter, Output,
    PackedAnswer, PackedAnswers, Queries, QueryBatch, SolveOptions, own_list_bytes,
};
