//! One dictionary to play on, in this process or on servers.
//!
//! This module is a part of the `rungs` command, and may change in any release.
//!
//! The command and the Python package parse their arguments into a `GameSpec` and the other specs,
//! call the [`Game`] that it opens, and show its results and warnings.
//!
//! A game passes options on as they are, so only the engine knows what they mean. Its calls block.

mod calls;
mod choices;
mod error;
mod handle;
mod pipe;
mod puzzles;
mod record;
mod schedule;
mod spec;
mod warning;

pub use choices::{BALANCES, Choice, ENDPOINTS, OUTPUTS};
pub use error::{ErrorKind, GameError};
pub use handle::{Game, Servers, Stop};
pub use puzzles::PuzzleSpec;
pub use record::{Record, rules_as_keywords};
pub use schedule::{ScheduleSpec, Scheduled};
pub use spec::{GameSpec, Host, Input, OwnWords, Resources, find_token};
pub use warning::{HasPar, ParWatch, Supply, Unclued, Warn, Warning, unsound_answers};
