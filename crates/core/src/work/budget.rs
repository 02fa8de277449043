//! Limits on memory and on counts, and the pool of buffers that lives on spare memory.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A number of bytes that leases draw on. Anything else is counted by a `Quota`.
///
/// An *account* is one holder's part of a shared budget, such as a call's or a
/// dictionary's. It has some bytes of its own, and draws the rest from there.
pub struct Budget {
    /// The most bytes. For an account, the bytes that it may use without drawing on `shared`.
    limit: usize,
    /// A higher limit, for the needed bytes of an account that is this budget's only user.
    lone_limit: usize,
    /// Atomic, since some budgets are process-wide, and a forked child could inherit a lock held.
    used: AtomicUsize,
    /// Only an account locks this, to change its own count and its shared budget's together.
    changing: Mutex<()>,
    shared: Option<Arc<Budget>>,
    /// The bytes that this budget's accounts use without drawing on it.
    undrawn: AtomicUsize,
}

/// How far a lease may fill its budget.
#[derive(Clone, Copy)]
enum Claim {
    Spare,
    Fitting,
    Needed,
    InUse,
}

impl Budget {
    pub fn new(limit: usize) -> Arc<Self> {
        Self::drawing_on(None, limit, usize::MAX)
    }

    /// A budget whose limit even a lone account may pass only as far as `lone_limit`.
    pub fn capped(limit: usize, lone_limit: usize) -> Arc<Self> {
        Self::drawing_on(None, limit, lone_limit.max(limit))
    }

    fn drawing_on(shared: Option<Arc<Self>>, limit: usize, lone_limit: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            lone_limit,
            used: 0.into(),
            changing: Mutex::new(()),
            shared,
            undrawn: 0.into(),
        })
    }

    pub fn unlimited() -> Arc<Self> {
        Self::new(usize::MAX)
    }

    pub fn account(self: &Arc<Self>, own_bytes: usize) -> Arc<Self> {
        debug_assert!(self.shared.is_none());
        Self::drawing_on(Some(self.clone()), own_bytes, own_bytes)
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn lone_limit(&self) -> usize {
        self.lone_limit
    }

    pub fn used(&self) -> usize {
        self.used.load(SeqCst)
    }

    /// As `used`, plus the bytes that this budget's accounts use without drawing on it.
    pub fn used_with_accounts(&self) -> usize {
        self.used() + self.undrawn.load(Relaxed)
    }

    /// What an account has taken from its shared budget.
    pub fn drawn_now(&self) -> usize {
        self.drawn(self.used())
    }

    /// Whether an account's shared budget has nothing to spare.
    pub fn is_crowded(&self) -> bool {
        self.shared.as_ref().is_some_and(|shared| shared.used() > shared.limit / 2)
    }

    /// Whether an account has taken more than its shared budget could ever spare.
    pub fn has_outgrown_spare(&self) -> bool {
        self.shared.as_ref().is_some_and(|shared| self.drawn_now() > shared.limit / 2)
    }

    /// Counts bytes that are in use already, even past the limit.
    pub fn hold(self: &Arc<Self>, bytes: usize) -> Lease {
        let mut lease = self.lease();
        lease.grow(bytes);
        lease
    }

    /// Leases bytes that only make a call quicker. They may fill half of the limit, so that the
    /// rest is free for bytes that calls need.
    pub fn spare(self: &Arc<Self>, bytes: usize) -> Option<Lease> {
        let mut lease = self.lease();
        lease.claim(bytes, Claim::Spare).then_some(lease)
    }

    /// Leases these bytes, if they fit within the limit.
    pub fn fitting(self: &Arc<Self>, bytes: usize) -> Option<Lease> {
        let mut lease = self.lease();
        lease.try_grow(bytes).then_some(lease)
    }

    /// A lease of no bytes yet.
    pub fn lease(self: &Arc<Self>) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }

    /// `claimant` is what the account that asks has drawn from this budget already.
    fn take(&self, bytes: usize, claim: Claim, claimant: Option<usize>) -> bool {
        let Some(shared) = &self.shared else {
            let grown = |used: usize| {
                used.checked_add(bytes).filter(|&sum| match claim {
                    Claim::Spare => sum <= self.limit / 2,
                    Claim::Fitting => sum <= self.limit,
                    Claim::Needed => {
                        sum <= self.limit || claimant == Some(used) && sum <= self.lone_limit
                    }
                    Claim::InUse => true,
                })
            };
            return self.used.try_update(SeqCst, SeqCst, grown).is_ok();
        };
        let _changing = self.changing.lock();
        let used = self.used();
        let Some(sum) = used.checked_add(bytes) else { return false };
        let drawn = self.drawn(used);
        let more = self.drawn(sum) - drawn;
        let is_granted = more == 0 || shared.take(more, claim, Some(drawn));
        if is_granted {
            shared.undrawn.fetch_add(bytes - more, Relaxed);
            self.used.store(sum, SeqCst);
        }
        is_granted
    }

    fn give_back(&self, bytes: usize) {
        let _changing = self.shared.as_ref().map(|_| self.changing.lock());
        let used = self.used.fetch_sub(bytes, SeqCst);
        if let Some(shared) = &self.shared {
            let returned = self.drawn(used) - self.drawn(used - bytes);
            shared.undrawn.fetch_sub(bytes - returned, Relaxed);
            if returned > 0 {
                shared.give_back(returned);
            }
        }
    }

    fn drawn(&self, used: usize) -> usize {
        used.saturating_sub(self.limit)
    }
}

/// Bytes held from a [`Budget`] until this is dropped.
pub struct Lease {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether its bytes come from this budget, directly or through an account.
    pub fn draws_on(&self, budget: &Arc<Budget>) -> bool {
        Arc::ptr_eq(self.budget.shared.as_ref().unwrap_or(&self.budget), budget)
    }

    /// Takes more bytes if the budget has them.
    #[must_use]
    pub fn try_grow(&mut self, bytes: usize) -> bool {
        self.claim(bytes, Claim::Fitting)
    }

    /// Grows to at least this size, if the budget has the bytes to [spare](Budget::spare).
    #[must_use]
    pub fn try_spare(&mut self, size: usize) -> bool {
        self.claim(size.saturating_sub(self.bytes), Claim::Spare)
    }

    /// Grows to a size that its holder cannot do without. An account that is
    /// the only one to draw on its budget may pass the limit, up to its lone limit.
    #[must_use]
    pub fn try_cover(&mut self, size: usize) -> bool {
        self.claim(size.saturating_sub(self.bytes), Claim::Needed)
    }

    /// Records bytes that are in use already, even past the limit.
    pub fn grow(&mut self, bytes: usize) {
        self.claim(bytes, Claim::InUse);
    }

    /// Records the size that something turned out to have.
    pub fn settle(&mut self, size: usize) {
        self.grow(size.saturating_sub(self.bytes));
        self.shrink_to(size);
    }

    pub fn shrink_to(&mut self, bytes: usize) {
        if bytes < self.bytes {
            self.budget.give_back(self.bytes - bytes);
            self.bytes = bytes;
        }
    }

    /// Moves some of its bytes to a lease of their own.
    pub fn split_off(&mut self, bytes: usize) -> Self {
        self.grow(bytes.saturating_sub(self.bytes));
        self.bytes -= bytes;
        Self { budget: self.budget.clone(), bytes }
    }

    fn claim(&mut self, bytes: usize, claim: Claim) -> bool {
        let is_granted = bytes == 0 || self.budget.take(bytes, claim, None);
        self.bytes += if is_granted { bytes } else { 0 };
        is_granted
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

/// Keeps large buffers between uses, since making one costs more than a short search. It keeps them
/// only while their budget has memory to spare.
pub struct BufferPool {
    memory: Arc<Budget>,
    /// The most recently returned buffer is last.
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    buffer: Box<dyn Any + Send>,
    since: Instant,
    _held: Lease,
}

impl BufferPool {
    pub fn new(memory: Arc<Budget>) -> Arc<Self> {
        Arc::new(Self { memory, idle: Mutex::default() })
    }

    pub fn put(&self, buffer: Box<dyn Any + Send>, bytes: usize) {
        if let Some(_held) = self.memory.spare(bytes) {
            self.idle.lock().push(Idle { buffer, since: Instant::now(), _held });
        }
    }

    /// The latest buffer of this type, which the caller must charge to its own budget.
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

/// A limit on how many things there are at once, such as calls or connections. A permit is given or
/// refused at once, with no waiting.
pub struct Quota {
    limit: usize,
    used: AtomicUsize,
}

/// Counts as one use of its [`Quota`] until it is dropped.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_account_passes_the_limit_and_small_ones_never_notice() {
        let shared = Budget::new(100);
        let [mut first, mut second] = [(); 2].map(|()| shared.account(10).lease());
        assert!(second.try_cover(10) && !first.try_grow(500) && first.try_cover(500));
        assert_eq!((shared.used(), shared.used_with_accounts()), (490, 510));
        assert!(!second.try_cover(11) && shared.account(10).lease().try_cover(10));
        first.shrink_to(60);
        assert!(shared.spare(1).is_none() && second.try_cover(60) && !first.try_cover(61));
        drop((first, second));
        assert_eq!(shared.used_with_accounts(), 0);
    }
}
