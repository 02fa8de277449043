//! Working memory that queries reuse, so that none pays for the size of its graph.
//!
//! Each thread keeps one scratch for small graphs, which a query uses free of charge while it
//! runs. Any more memory is charged to the query's call first. A query that finds no room
//! gives up with [`NoRoom`], waits with no memory in hand, and starts again.

use std::cell::Cell;
use std::sync::Arc;

use super::ladders::Rung;
use crate::graph::Node;
use crate::lazy::Lazy;
use crate::work::{Budget, BufferPool, Executor, NoRoom, WorkMeter, WorkingMemory};

/// A paused query ties up its scratch, so a query does this much work before its first pause.
const WORK_BEFORE_PAUSING: u64 = 400_000;
/// The scratch that paused queries may keep free of charge. Past this their calls
/// pay for it, and a query whose call cannot runs on to its end.
static PAUSED_SCRATCH: Lazy<Arc<Budget>> = Lazy::new(|| Budget::new(16 << 20));
/// The most nodes that a thread's own scratch serves, at 16 bytes each.
const SMALL_GRAPH: usize = 1 << 16;
/// What a running query may use free of charge: that scratch, and as much again.
const THREAD_BYTES: usize = 2 << 20;

/// One query's use of a scratch: what it has grown by, and when it may pause.
pub struct ScratchHold<'h> {
    pub memory: &'h mut WorkingMemory,
    pub executor: &'h dyn Executor,
    started: u64,
}

impl<'h> ScratchHold<'h> {
    #[inline]
    pub fn new(
        memory: &'h mut WorkingMemory,
        executor: &'h dyn Executor,
        meter: &WorkMeter,
    ) -> Self {
        Self { memory, executor, started: meter.work() }
    }

    /// Adds bytes that are about to be allocated.
    #[inline]
    pub fn grow(&mut self, bytes: usize) -> Result<(), NoRoom> {
        self.memory.try_grow(self.executor, bytes)
    }

    #[inline]
    pub async fn pause_if_due(&mut self, meter: &mut WorkMeter) {
        if meter.is_due() && (meter.is_strict || meter.work() - self.started > WORK_BEFORE_PAUSING)
        {
            let parked = PAUSED_SCRATCH.fitting(self.memory.bytes());
            if parked.is_some() || self.pay_for_pause(meter.is_strict) {
                meter.pause_if_due(0).await;
            }
        }
    }

    /// Where memory is short, a query does better to finish and free its scratch for others.
    fn pay_for_pause(&mut self, is_strict: bool) -> bool {
        let is_crowded = self.executor.call_memory().is_some_and(|call| call.account.is_crowded());
        (is_strict || !is_crowded)
            && self.memory.try_pay(self.executor, self.memory.bytes()).is_ok()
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
    pub fn begin(&mut self, nodes: usize, hold: &mut ScratchHold<'_>) -> Result<u32, NoRoom> {
        if self.stamps.len() < nodes {
            replace_with_zeros(&mut self.stamps, nodes, hold)?;
            self.fresh = 0;
        } else if u64::from(self.fresh) + 2 * nodes as u64 + 16 > u32::MAX.into() {
            self.stamps.fill(0);
            self.fresh = 0;
        }
        self.fresh = (self.fresh + 2) & !1;
        Ok(self.fresh)
    }

    /// Records that the stamps in use reach this high.
    #[inline]
    pub fn reach(&mut self, stamp: u32) {
        self.fresh = self.fresh.max(stamp + 1);
    }
}

/// Gives a list a greater length, and forgets what it held.
#[cold]
pub fn replace_with_zeros(
    list: &mut Vec<u32>,
    length: usize,
    hold: &mut ScratchHold<'_>,
) -> Result<(), NoRoom> {
    let old_length = std::mem::take(list).len();
    hold.grow(size_of::<u32>() * (length - old_length))?;
    *list = vec![0; length];
    Ok(())
}

/// Where ladders are traced, before they are copied out at their own size.
#[derive(Default)]
pub struct TraceSpace {
    pub marks: Marks,
    pub(super) rungs: Vec<Rung>,
    pub(super) next: Vec<u32>,
}

/// Taken for one query. A query that pauses keeps it, and the thread makes another meanwhile.
pub struct Scratch {
    /// The side and depth at which a search reached each node.
    pub depths: Marks,
    /// Each side's nodes, in the order reached.
    pub queues: [Vec<Node>; 2],
    pub trace: TraceSpace,
    /// The distance from each hub to a target. All `FAR` between uses.
    pub hubs: Vec<u8>,
    /// Accounts for the buffers above, and whatever else the query allocates.
    pub memory: WorkingMemory,
}

thread_local! {
    static OWN: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

impl Scratch {
    fn empty() -> Box<Self> {
        let (depths, queues, trace, hubs) = Default::default();
        let memory = WorkingMemory::free_up_to(THREAD_BYTES);
        Box::new(Self { depths, queues, trace, hubs, memory })
    }

    /// Takes the thread's own scratch.
    #[inline]
    pub fn take() -> Box<Self> {
        OWN.take().unwrap_or_else(Self::empty)
    }

    /// Makes this the thread's own scratch. Not done on drop: a cancelled query leaves its scratch
    /// untidy.
    #[inline]
    pub fn put_back(mut self: Box<Self>) {
        self.memory.release();
        self.recount();
        OWN.set(Some(self));
    }

    /// An empty scratch that may grow to the size for which there was no room.
    pub async fn once_there_is_room(NoRoom(size): NoRoom, executor: &dyn Executor) -> Box<Self> {
        let mut scratch = Self::empty();
        scratch.memory.pay(executor, size).await;
        // Takes some extra memory if it is free, so that the query is less likely to start a third
        // time.
        let _ = scratch.memory.try_pay(executor, size + size / 4);
        scratch
    }

    /// Forgets what a finished query allocated beside the scratch.
    #[inline]
    fn recount(&mut self) {
        let Self { depths, queues: [forward, backward], trace, hubs, memory } = self;
        let lists = [&depths.stamps, &*forward, &*backward, &trace.marks.stamps, &trace.next];
        let numbers: usize = lists.map(Vec::len).iter().sum();
        memory.settle(size_of::<u32>() * numbers + size_of_val(&trace.rungs[..]) + hubs.len());
    }
}

/// Lends a job its scratches. On a server, a scratch for a large graph is paid for by the call. It
/// stays here from one query to the next, and in the server's `BufferPool` between jobs.
#[derive(Default)]
pub struct Scratches {
    large: Option<Box<Scratch>>,
    buffers: Option<Arc<BufferPool>>,
}

impl Scratches {
    /// A scratch for a search of this many nodes.
    #[inline]
    pub fn take(&mut self, nodes: usize, executor: &dyn Executor) -> Box<Scratch> {
        if nodes <= SMALL_GRAPH { Scratch::take() } else { self.take_large(executor) }
    }

    fn take_large(&mut self, executor: &dyn Executor) -> Box<Scratch> {
        let Some(memory) = executor.call_memory() else { return Scratch::take() };
        let buffers = self.buffers.get_or_insert_with(|| memory.buffers.clone());
        let from_pool = || {
            let mut scratch = buffers.take::<Scratch>()?;
            scratch.memory.try_pay(executor, scratch.memory.bytes()).ok().map(|()| scratch)
        };
        self.large.take().or_else(from_pool).unwrap_or_else(|| {
            let mut scratch = Scratch::empty();
            scratch.memory = WorkingMemory::free_up_to(0);
            scratch
        })
    }

    /// Takes back a scratch that was lent for this many nodes.
    #[inline]
    pub fn put_back(&mut self, nodes: usize, mut scratch: Box<Scratch>) {
        if nodes <= SMALL_GRAPH || self.buffers.is_none() {
            return scratch.put_back();
        }
        scratch.recount();
        self.large = Some(scratch);
    }

    /// Lets other jobs use the large scratch.
    #[inline]
    pub fn release(&mut self) {
        if let Some((mut scratch, buffers)) = self.large.take().zip(self.buffers.as_ref()) {
            scratch.memory.release();
            let bytes = scratch.memory.bytes();
            buffers.put(scratch, bytes);
        }
    }
}

impl Drop for Scratches {
    fn drop(&mut self) {
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::Inline;

    #[test]
    fn old_marks_are_forgotten_when_the_stamps_run_out() {
        let (mut marks, mut memory) = (Marks::default(), WorkingMemory::default());
        let hold = &mut ScratchHold::new(&mut memory, &Inline, &WorkMeter::default());
        marks.begin(10, hold).unwrap();
        marks.stamps[3] = u32::MAX - 20;
        marks.reach(u32::MAX - 20);
        let base = marks.begin(10, hold).unwrap();
        assert!(marks.stamps.iter().all(|&stamp| stamp < base));
    }
}
