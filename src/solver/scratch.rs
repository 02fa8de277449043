//! Working memory that queries reuse, so that none pays for the size of its graph.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use super::ladders::Rung;
use crate::graph::Node;
use crate::work::{Budget, WorkMeter};

/// A query keeps its scratch while it is paused, so a short one ends first.
const WORK_BEFORE_PAUSING: u64 = 400_000;
/// The scratch that paused queries may keep free of charge. Past this their calls
/// pay for it, and a query whose call cannot runs on to its end.
static PARKED: LazyLock<Arc<Budget>> = LazyLock::new(|| Budget::new(16 << 20));
/// A thread keeps only one spare scratch for more nodes than this.
const LARGE_GRAPH: usize = 1 << 16;
const SPARES_PER_THREAD: usize = 2;

/// Lets a long query pause while it holds a scratch.
pub struct ScratchHold {
    started: u64,
    bytes: usize,
}

impl ScratchHold {
    #[inline]
    pub fn new(marks: &Marks, meter: &WorkMeter) -> Self {
        // Two sets of marks and two queues.
        Self { started: meter.work(), bytes: 4 * size_of_val(&marks.stamps[..]) }
    }

    #[inline]
    pub async fn pause_if_due(&self, meter: &mut WorkMeter) {
        if meter.is_due() && (meter.is_strict || meter.work() - self.started > WORK_BEFORE_PAUSING)
        {
            let payers = [&*PARKED].into_iter().chain(&meter.memory);
            let parked = payers
                .map(Budget::lease)
                .find_map(|mut lease| lease.try_grow(self.bytes).then_some(lease));
            if parked.is_some() {
                meter.pause_if_due(0).await;
            }
        }
    }
}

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

/// Where ladders are traced, before they are copied out at their own size.
#[derive(Default)]
pub struct TraceSpace {
    pub marks: Marks,
    pub(super) rungs: Vec<Rung>,
    pub(super) next: Vec<u32>,
}

/// Taken from its thread for one query. A query that pauses keeps it, and the
/// thread makes another meanwhile.
#[derive(Default)]
pub struct Scratch {
    /// The side and depth at which a search reached each node.
    pub depths: Marks,
    /// Each side's nodes, in the order reached.
    pub queues: [Vec<Node>; 2],
    pub trace: TraceSpace,
    /// The distance from each hub to a target. All `FAR` between uses.
    pub hubs: Vec<u8>,
}

thread_local! {
    static SPARES: RefCell<[Option<Box<Scratch>>; SPARES_PER_THREAD]> = RefCell::default();
}

impl Scratch {
    #[inline]
    pub fn take() -> Box<Self> {
        SPARES
            .with_borrow_mut(|spares| spares.iter_mut().find_map(Option::take))
            .unwrap_or_default()
    }

    /// Not done on drop: a cancelled query leaves its scratch untidy.
    #[inline]
    pub fn put_back(self: Box<Self>) {
        SPARES.with_borrow_mut(|spares| {
            let is_large = |scratch: &Self| {
                scratch.depths.stamps.len().max(scratch.trace.marks.stamps.len()) > LARGE_GRAPH
            };
            if is_large(&self) && spares.iter().flatten().any(|spare| is_large(spare)) {
                return;
            }
            if let Some(free) = spares.iter_mut().find(|spare| spare.is_none()) {
                *free = Some(self);
            }
        });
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
