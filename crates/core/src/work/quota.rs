//! Limits on how many things there are at once, such as calls or connections.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// A count with a limit. Nothing waits on it: a taker gets a permit at once, or none.
pub struct Quota {
    limit: usize,
    used: AtomicUsize,
}

/// Counts as one in its [`Quota`] until it is dropped.
pub struct Permit(Arc<Quota>);

impl Quota {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, used: 0.into() })
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn is_exceeded(&self) -> bool {
        self.used() > self.limit
    }

    /// A permit, unless the limit is reached.
    pub fn try_take(self: &Arc<Self>) -> Option<Permit> {
        let one_more = |used| (used < self.limit).then(|| used + 1);
        self.used.try_update(Relaxed, Relaxed, one_more).ok().map(|_| Permit(self.clone()))
    }

    /// A permit, even past the limit.
    pub fn take(self: &Arc<Self>) -> Permit {
        self.used.fetch_add(1, Relaxed);
        Permit(self.clone())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.used.fetch_sub(1, Relaxed);
    }
}
