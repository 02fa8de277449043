//! Pausing and cancelling, where jobs run, and limits on memory and on counts.

mod budget;
mod jobs;
mod meter;
mod threads;
mod workers;
mod working_memory;

pub use budget::{Budget, BufferPool, Lease, Permit, Quota};
pub use jobs::{RESULT_BYTES, Results, Sink, Spawner, fan_out, piece_size, pipeline, produced};
pub use meter::{WorkMeter, pause, within_time};
pub use threads::{
    CallThreads, MOST_THREADS, TaskQueue, ThreadPolicy, block_on, one_for_each_core,
};
pub use workers::{
    AnsweredCounts, BlockingJob, CallMemory, Executor, Inline, JobPanicked, MethodCounts, Spawn,
    TaskRunner, Workers,
};
pub use working_memory::{NoRoom, WorkingMemory, wait_if_call_is_large};
