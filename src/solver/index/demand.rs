//! Holds each component's index, and notices when one would pay for itself.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Instant;

use parking_lot::Mutex;

use super::{Declined, Index, SMALLEST_INDEXED};
use crate::solver::graph::{Component, Graph};
use crate::solver::host::Host;
use crate::solver::view::View;

/// Past this many, pinning a component again is quicker than finding its pin.
const RECENT_PINS: usize = 32;

/// The place for one component's index.
pub struct Slot {
    component: u32,
    /// The index, and when a query last took it.
    held: Mutex<Option<(Arc<Index>, Instant)>>,
    /// The work of the searches since the last build or eviction.
    searched: AtomicU64,
    /// The work that makes an index wanted. Rises when one does not fit.
    price: AtomicU64,
    /// A [`Wanted`] for this slot exists.
    is_wanted: AtomicBool,
}

impl Slot {
    pub(in crate::solver) fn new(number: u32, component: &Component) -> Option<Self> {
        let size = component.words.len();
        (size >= SMALLEST_INDEXED).then(|| Self {
            component: number,
            held: Mutex::new(None),
            searched: AtomicU64::new(0),
            price: AtomicU64::new(Index::price(size)),
            is_wanted: AtomicBool::new(false),
        })
    }

    fn take_index(&self) -> Option<Arc<Index>> {
        let mut held = self.held.lock();
        let (index, last_used) = held.as_mut()?;
        *last_used = Instant::now();
        Some(index.clone())
    }
}

/// A claim on one component's slot, for the host to fill and later to empty.
/// Dropping it lets demand ask again. It does not keep its graph alive.
pub struct Wanted {
    graph: Weak<Graph>,
    slot: usize,
}

impl Wanted {
    fn claim(graph: &Arc<Graph>, slot: usize) -> Option<Self> {
        let was_free = !graph.slots()[slot].is_wanted.swap(true, Relaxed);
        was_free.then(|| Self { graph: Arc::downgrade(graph), slot })
    }

    /// Claims every free slot of a graph, largest component first.
    pub fn all_of(graph: &Arc<Graph>) -> Vec<Self> {
        let size = |slot: usize| graph.component(graph.slots()[slot].component).words.len();
        let mut slots: Vec<usize> = (0..graph.slots().len()).collect();
        slots.sort_by_key(|&slot| std::cmp::Reverse(size(slot)));
        slots.into_iter().filter_map(|slot| Self::claim(graph, slot)).collect()
    }

    /// Builds the index and puts it to use, unless the graph has gone or has one.
    pub async fn build(&self, host: &dyn Host) -> Result<(), Declined> {
        let Some(graph) = self.graph.upgrade() else { return Ok(()) };
        let slot = &graph.slots()[self.slot];
        if slot.held.lock().is_some() {
            return Ok(());
        }
        let index = Index::build(&graph, graph.component(slot.component), host).await;
        let index = index.inspect_err(|declined| {
            let factor = if *declined == Declined::NoGain { u64::MAX } else { 2 };
            slot.price.store(slot.price.load(Relaxed).saturating_mul(factor), Relaxed);
        })?;
        *slot.held.lock() = Some((Arc::new(index), Instant::now()));
        Ok(())
    }

    /// When a query last took the index, if it is still there.
    pub fn last_used(&self) -> Option<Instant> {
        let graph = self.graph.upgrade()?;
        graph.slots()[self.slot].held.lock().as_ref().map(|held| held.1)
    }

    /// Removes the index. Its memory is free once running queries let go of it.
    pub fn evict(self) {
        if let Some(graph) = self.graph.upgrade() {
            graph.slots()[self.slot].held.lock().take();
        }
    }
}

impl Drop for Wanted {
    fn drop(&mut self) {
        if let Some(graph) = self.graph.upgrade() {
            let slot = &graph.slots()[self.slot];
            slot.searched.store(0, Relaxed);
            slot.is_wanted.store(false, Relaxed);
        }
    }
}

/// The slots that one task has used since it last rested. Workers share
/// nothing query by query: they take an index, and report demand, once a slice.
#[derive(Default)]
pub struct Pins {
    pins: Vec<Pin>,
    last: usize,
}

struct Pin {
    graph: Arc<Graph>,
    component: u32,
    slot: usize,
    index: Option<Arc<Index>>,
    /// Absent if there is an index, and so nothing to ask for.
    host: Option<Arc<dyn Host>>,
    searched: u64,
}

impl Pins {
    /// The pin of a component, unless it is too small for an index.
    #[inline]
    pub fn pin(&mut self, view: &View, graph: &Arc<Graph>, component: u32) -> Option<usize> {
        let holds = |pin: &Pin| pin.component == component && Arc::ptr_eq(&pin.graph, graph);
        if !self.pins.get(self.last).is_some_and(holds) {
            if graph.component(component).words.len() < SMALLEST_INDEXED {
                return None;
            }
            let recent = self.pins.len().saturating_sub(RECENT_PINS);
            self.last = match self.pins[recent..].iter().position(holds) {
                Some(pin) => recent + pin,
                None => self.add(view, graph, component)?,
            };
        }
        Some(self.last)
    }

    #[cold]
    fn add(&mut self, view: &View, graph: &Arc<Graph>, component: u32) -> Option<usize> {
        let slot = graph.slots().binary_search_by_key(&component, |slot| slot.component).ok()?;
        let index = graph.slots()[slot].take_index();
        let host = index.is_none().then(|| view.atlas().host().clone());
        self.pins.push(Pin { graph: graph.clone(), component, slot, index, host, searched: 0 });
        Some(self.pins.len() - 1)
    }

    #[inline]
    pub fn index(&self, pin: usize) -> Option<&Index> {
        self.pins[pin].index.as_deref()
    }

    #[inline]
    pub fn note_search(&mut self, pin: usize, work: u64) {
        self.pins[pin].searched += work;
    }

    pub fn release(&mut self) {
        for pin in self.pins.drain(..) {
            let slot = &pin.graph.slots()[pin.slot];
            if let Some(host) = pin.host
                && slot.searched.fetch_add(pin.searched, Relaxed) + pin.searched
                    >= slot.price.load(Relaxed)
                && let Some(wanted) = Wanted::claim(&pin.graph, pin.slot)
            {
                host.want_index(wanted);
            }
        }
    }
}

impl Drop for Pins {
    fn drop(&mut self) {
        self.release();
    }
}
