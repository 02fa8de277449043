//! Tells what this process made from what it inherited.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

static FORKS: AtomicU64 = AtomicU64::new(0);

/// Python calls this in each child of a fork.
#[pyo3::pyfunction]
pub fn after_fork() {
    FORKS.fetch_add(1, Relaxed);
}

/// Tells a process from its ancestors by counting forks, since reading the process id would cost
/// every call a system call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Process(u64);

impl Process {
    pub fn current() -> Self {
        Self(FORKS.load(Relaxed))
    }
}
