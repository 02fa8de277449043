//! Working memory that queries reuse, so that none pays for the size of its graph.

use std::cell::Cell;

use super::graph::Node;

/// One number for each node, all forgotten at once by raising a base.
#[derive(Default)]
pub struct Marks {
    pub stamps: Vec<u32>,
    /// Above every stamp in use.
    fresh: u32,
}

impl Marks {
    /// Forgets all marks. Returns an even base: older stamps are below it, and
    /// there is room above it for two stamps a node and a few more.
    #[inline]
    pub fn begin(&mut self, nodes: usize) -> u32 {
        if self.stamps.len() < nodes
            || u64::from(self.fresh) + 2 * nodes as u64 + 16 > u32::MAX.into()
        {
            *self = Self { stamps: vec![0; nodes.max(self.stamps.len())], fresh: 0 };
        }
        self.fresh = (self.fresh + 2) & !1;
        self.fresh
    }

    /// Records that the stamps in use reach this high.
    #[inline]
    pub fn reach(&mut self, stamp: u32) {
        self.fresh = self.fresh.max(stamp + 1);
    }
}

/// Taken from its thread for one query. A query that pauses keeps it, and the
/// thread makes another meanwhile.
#[derive(Default)]
pub struct Scratch {
    /// The side and depth at which a search reached each node.
    pub depths: Marks,
    /// Each side's nodes, in the order reached.
    pub queues: [Vec<Node>; 2],
    /// Each node's rung among the ladders being traced.
    pub rungs: Marks,
    /// The distance from each hub to a target. All `FAR` between uses.
    pub hubs: Vec<u8>,
}

thread_local! {
    static SPARE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

impl Scratch {
    #[inline]
    pub fn take() -> Box<Self> {
        SPARE.take().unwrap_or_default()
    }

    /// Not done on drop: a cancelled query leaves its scratch untidy.
    #[inline]
    pub fn put_back(self: Box<Self>) {
        SPARE.set(Some(self));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_marks_are_forgotten_when_the_stamps_run_out() {
        let mut marks = Marks::default();
        marks.begin(10);
        marks.stamps[3] = u32::MAX - 20;
        marks.reach(u32::MAX - 20);
        let base = marks.begin(10);
        assert!(marks.stamps.iter().all(|&stamp| stamp < base));
    }
}
