//! Shortest ladders: search, tracing and listing.
//!
//! A [`ResolvedQuery`] finds one query's ends in a view, and a [`QueryContext`]
//! answers it, from an index where there is one.

mod blocking;
mod context;
mod ladders;
mod levels;
mod query;
mod scratch;
mod search;
mod sections;
mod trace;

pub use blocking::Solver;
pub use context::{BLOCK, MethodCounts, QueryContext, Texts};
pub use ladders::Ladders;
pub use levels::Levels;
pub use query::{ResolvedQuery, Unsolvable};
pub use sections::Section;
