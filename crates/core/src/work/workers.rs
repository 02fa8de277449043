//! Where a call's jobs run, and what they report to.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use futures::FutureExt;
use futures::future::RemoteHandle;

use super::budget::{Budget, Lease};
use super::executor::Executor;

/// A job panicked, which is a fault in rungs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobPanicked;

#[derive(Clone)]
pub struct Workers {
    pub executor: Arc<dyn Executor>,
    /// The call's requests and results in flight.
    pub memory: Arc<Budget>,
    /// For what is built from a dictionary and could be done without.
    pub dictionary_memory: Arc<Budget>,
    pub answered: Arc<AnsweredCounts>,
}

impl Workers {
    /// Runs a resumable call until it ends or its handle is dropped.
    pub fn run<T: Send + 'static>(
        &self,
        call: impl Future<Output = T> + Send + 'static,
    ) -> RemoteHandle<Result<T, JobPanicked>> {
        let caught = AssertUnwindSafe(call).catch_unwind();
        let (job, handle) = caught.map(|ended| ended.map_err(|_| JobPanicked)).remote_handle();
        self.executor.spawn(Box::pin(job));
        handle
    }

    /// Sets memory aside for the call, before it is allocated.
    pub async fn reserve(&self, bytes: usize) -> Lease {
        let mut lease = self.memory.lease();
        self.executor.reserve(&mut lease, bytes).await;
        lease
    }
}

/// How one job's queries were answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MethodCounts {
    pub indexed: u64,
    pub searched: u64,
}

/// Queries, attempts and candidate puzzles, by how they were answered.
#[derive(Default)]
pub struct AnsweredCounts {
    pub indexed: AtomicU64,
    pub searched: AtomicU64,
    /// Those that needed neither.
    pub direct: AtomicU64,
}

impl AnsweredCounts {
    pub fn add(&self, total: usize, MethodCounts { indexed, searched }: MethodCounts) {
        self.indexed.fetch_add(indexed, Relaxed);
        self.searched.fetch_add(searched, Relaxed);
        self.direct.fetch_add((total as u64).saturating_sub(indexed + searched), Relaxed);
    }
}
