//! Solve and SolveOnce.

mod call;
mod methods;
mod pieces;
mod progress;
