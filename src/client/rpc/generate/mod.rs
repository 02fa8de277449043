//! Generate and CountPuzzles.

mod call;
mod methods;
mod pieces;
