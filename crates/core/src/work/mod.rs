//! Pausing and cancelling, where jobs run, and limits on memory and on counts.

mod blocking;
mod budget;
mod crew;
mod executor;
mod jobs;
mod meter;
mod query_time;
mod quota;
mod shelf;
mod threads;
mod turn;
mod workers;
mod working_memory;

pub use blocking::block_on;
pub use budget::{Budget, Lease};
pub use crew::{Crew, Spawn};
pub use executor::{BlockingJob, CallMemory, Executor, Inline};
pub use jobs::{RESULT_BYTES, Results, Sink, Spawner, fan_out, piece_size, pipeline, produced};
pub use meter::{WorkMeter, pause};
pub use query_time::within_time;
pub use quota::{Permit, Quota};
pub use shelf::Shelf;
pub use threads::{CallThreads, TaskQueue, ThreadPolicy};
pub use workers::{AnsweredCounts, JobPanicked, MethodCounts, Workers};
pub use working_memory::{NoRoom, WorkingMemory, wait_if_call_is_large};
