//! The memory that indexes share.

use std::sync::Arc;

use crate::work::{Budget, Lease};

/// Why a component gets no index.
#[derive(Debug, PartialEq, Eq)]
pub enum NoIndex {
    /// It does not fit in the memory for indexes, as things stand.
    NoRoom,
    /// Its labels would be so long that the search is the better way.
    NoGain,
}

/// The memory of one index, taken before it is allocated.
pub struct Allowance<'a> {
    lease: Lease,
    limit: usize,
    /// Evicts an index, if it can, to make room.
    evict: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Allowance<'a> {
    pub fn new(memory: &Arc<Budget>, evict: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { lease: memory.lease(), limit: memory.limit(), evict }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn take(&mut self, bytes: usize) -> Result<(), NoIndex> {
        // Evicting is no use to an index that would not fit alone.
        let could_fit = self.lease.bytes() + bytes <= self.limit;
        while !self.lease.try_grow(bytes) {
            if !(could_fit && (self.evict)()) {
                return Err(NoIndex::NoRoom);
            }
        }
        Ok(())
    }

    /// Gives back all but the bytes of the finished index.
    pub fn keep(mut self, bytes: usize) -> Lease {
        self.lease.shrink_to(bytes);
        self.lease
    }
}
