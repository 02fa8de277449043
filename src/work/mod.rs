//! Pausing and cancelling, where work runs, and memory budgets.

mod blocking;
mod budget;
mod crew;
mod executor;
mod meter;
mod threads;

pub use blocking::block_on;
pub use budget::{Budget, Lease};
pub use crew::{Crew, Spawn};
pub use executor::{BlockingJob, Executor, Inline};
pub use meter::{WorkMeter, pause};
pub use threads::{CallThreads, TaskQueue, ThreadPolicy};
