//! Shortest ladders: graphs, search, distance indexes and path sets.
//!
//! An [`Atlas`] holds a dictionary's graphs, and a [`View`] applies some rules
//! to it. A [`Route`] places one query in a view, and a [`Walker`] answers it.
//! Nothing here knows of gRPC or of a runtime: see [`pace`] and [`Host`].

mod atlas;
mod graph;
mod host;
mod index;
mod ladders;
mod levels;
mod library;
mod pace;
mod route;
mod rules;
mod scratch;
mod search;
mod shelf;
mod trace;
mod view;
mod walker;

pub use atlas::{Atlas, Graphs};
pub use host::{Budget, Host, Lease};
pub use index::Wanted;
pub use ladders::Ladders;
pub use levels::Levels;
pub use library::Solver;
pub use pace::Pace;
pub use route::{Route, Unsolvable};
pub use rules::{Endpoints, Filter, Rules};
pub use view::View;
pub use walker::{BLOCK, Tally, Texts, Walker};
