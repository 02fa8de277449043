//! Ladders: search, tracing, listing and costs.
//!
//! A [`ResolvedQuery`] finds one query's ends in a view, and a [`QueryContext`]
//! answers it, from an index where there is one.

mod blocking;
mod cheapest;
mod context;
mod costs;
mod ladders;
mod levels;
mod query;
mod range;
mod scratch;
mod search;
mod sections;
mod trace;
mod walks;

pub use blocking::Solver;
pub use cheapest::cheapest;
pub use context::{BLOCK, QueryContext, Texts};
pub use costs::MoveCost;
pub use ladders::Ladders;
pub use levels::Levels;
pub use query::{ResolvedQuery, Unsolvable};
pub use range::{MOST_RANGE_STEPS, RangeWalk};
pub use sections::Section;
pub use walks::Walks;
