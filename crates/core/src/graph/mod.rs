//! Neighbours and components, and views of them under rules.
//!
//! [`DictionaryGraphs`] holds what is built from one dictionary, a [`GraphSet`]
//! the graphs of one choice of moves and words, and a [`View`] applies one
//! request's rules to those.

mod build;
mod control;
mod links;
mod lookup;
mod on_demand;
mod rules;
mod sets;
mod view;
mod words_of_length;

pub use links::{Component, DistanceToEnd, Graph, Location, Node, WordLengthStats};
pub use on_demand::{DictionaryGraphs, GraphSet, WordLengths};
pub use rules::{Endpoints, Filter, Moves, Rules};
pub use view::{FEW_MASKED, View};
