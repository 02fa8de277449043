//! A puzzle for each day.

mod day;
mod filling;
mod kept;
mod options;
mod supply;

pub use day::{Change, ScheduledDay};
pub use filling::schedule;
pub use options::ScheduleOptions;
