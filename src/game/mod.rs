//! One dictionary to play on, in this process or on servers.
//!
//! This module is a part of the `rungs` command, and may change in any release.
//!
//! The command and the Python package parse their arguments into a `GameSpec` and the other specs,
//! call the [`Game`] that it opens, and show its results and warnings.
//!
//! A game passes options on as they are, so only the engine knows what they mean. Its calls block.

mod calls;
mod error;
mod handle;
#[cfg(feature = "files")]
mod puzzles;
#[cfg(feature = "files")]
mod schedule;
mod spec;
#[cfg(feature = "files")]
mod warning;

pub use error::{ErrorKind, GameError};
pub use handle::{Game, Servers, Stop};
#[cfg(feature = "files")]
pub use puzzles::PuzzleSpec;
pub use schedule::{ScheduleSpec, Scheduled};
#[cfg(feature = "files")]
pub use spec::{GameSpec, Host, Input, OwnWords, Resources, find_token};
#[cfg(feature = "files")]
pub use warning::{Warn, Warning};
