//! Large buffers between their uses, since making one costs more than a short search.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::budget::{Budget, Lease};

/// Keeps buffers only while their budget has memory to spare.
pub struct Shelf {
    memory: Arc<Budget>,
    /// The latest is last.
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    buffer: Box<dyn Any + Send>,
    since: Instant,
    _held: Lease,
}

impl Shelf {
    pub fn new(memory: Arc<Budget>) -> Arc<Self> {
        Arc::new(Self { memory, idle: Mutex::default() })
    }

    pub fn put(&self, buffer: Box<dyn Any + Send>, bytes: usize) {
        if let Some(_held) = self.memory.spare(bytes) {
            self.idle.lock().push(Idle { buffer, since: Instant::now(), _held });
        }
    }

    /// The latest buffer of this type, which its taker must pay for from now on.
    pub fn take<T: Any>(&self) -> Option<Box<T>> {
        let mut idle = self.idle.lock();
        let at = idle.iter().rposition(|idle| idle.buffer.is::<T>())?;
        idle.remove(at).buffer.downcast().ok()
    }

    /// Frees the buffers that have been idle for this long.
    pub fn free_idle(&self, age: Duration) {
        self.idle.lock().retain(|idle| idle.since.elapsed() < age);
    }
}
