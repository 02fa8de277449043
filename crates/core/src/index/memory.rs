//! The memory that indexes share.

use std::sync::Arc;
use std::time::Instant;

use crate::work::{Budget, Lease};

/// Why a component gets no index.
#[derive(Debug, PartialEq, Eq)]
pub enum NoIndex {
    /// It does not fit in the memory for indexes, as things stand.
    NoRoom,
    /// Its labels would be so long that the search is the better way.
    NoGain,
}

/// Something that keeps memory for indexes until that is needed for another.
pub trait Evictable: Send {
    /// When a query last took it, if it is still there.
    fn last_used(&self) -> Option<Instant>;

    /// Removes it. Its memory is free once running queries let go of it.
    fn evict(&self);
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

    /// Takes the memory for one part of a task, and for more as far as it is
    /// free, up to `most`. Returns their number.
    pub fn take_parts(&mut self, most: usize, bytes_each: usize) -> Result<usize, NoIndex> {
        self.take(bytes_each)?;
        Ok(1 + (1..most).take_while(|_| self.take_spare(bytes_each)).count())
    }

    /// Takes memory that the index could do without, if plenty is free.
    pub fn take_spare(&mut self, bytes: usize) -> bool {
        self.lease.bytes() + bytes <= self.limit / 2 && self.lease.try_grow(bytes)
    }

    pub fn give_back(&mut self, bytes: usize) {
        self.lease.shrink_to(self.lease.bytes() - bytes);
    }

    /// Gives back all but the bytes of the finished index.
    pub fn keep(mut self, bytes: usize) -> Lease {
        self.lease.shrink_to(bytes);
        self.lease
    }
}
