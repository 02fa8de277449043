//! Earlier schedules, and their dates.

mod dates;
mod kept;

pub use dates::{days_between, parse_date};
pub use kept::{DatedRow, KeptDay, KeptSchedule};
