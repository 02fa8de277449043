//! `rungs schedule`

mod command;
mod dates;
mod kept;

pub use command::{ScheduleArgs, run};
