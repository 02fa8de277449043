//! Holds each component's index, and notices when one would pay for itself.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};
use std::time::Instant;

use parking_lot::Mutex;

use super::scheduler::{Allowance, Evictable, NoIndex};
use super::tiers::{Index, LocalComponent, SMALLEST_INDEXED};
use crate::graph::Graph;
use crate::work::TaskRunner;

/// Where one component's index is kept.
struct IndexSlot {
    component: u32,
    /// The index, and when a query last took it.
    held: Mutex<Option<(Arc<Index>, Instant)>>,
    /// The work of the searches since the last build or eviction.
    searched: AtomicU64,
    /// The work of searches after which an index is requested. It rises when the index does not
    /// fit.
    price: AtomicU64,
    /// An [`IndexRequest`] for this slot exists.
    is_requested: AtomicBool,
}

/// A slot for each component of one graph that could gain from an index.
pub struct GraphIndexes {
    graph: Arc<Graph>,
    slots: Vec<IndexSlot>,
}

impl GraphIndexes {
    pub fn new(graph: &Arc<Graph>) -> Arc<Self> {
        let sizes = (0..).zip(graph.components().map(|component| component.words.len()));
        let slots = sizes.filter(|&(_, size)| size >= SMALLEST_INDEXED).map(|(component, size)| {
            IndexSlot {
                component,
                held: Mutex::new(None),
                searched: AtomicU64::new(0),
                price: AtomicU64::new(Index::price(size)),
                is_requested: AtomicBool::new(false),
            }
        });
        Arc::new(Self { graph: graph.clone(), slots: slots.collect() })
    }

    pub fn slot_of(&self, component: u32) -> Option<usize> {
        self.slots.binary_search_by_key(&component, |slot| slot.component).ok()
    }

    /// The slot's index, which counts as used.
    pub fn take(&self, slot: usize) -> Option<Arc<Index>> {
        let mut held = self.slots[slot].held.lock();
        let (index, last_used) = held.as_mut()?;
        *last_used = Instant::now();
        Some(index.clone())
    }

    /// Adds to the work of a slot's searches, and asks for its index once they have paid for it.
    pub fn note_searches(self: &Arc<Self>, slot: usize, work: u64) -> Option<IndexRequest> {
        let IndexSlot { searched, price, .. } = &self.slots[slot];
        let has_paid = searched.fetch_add(work, Relaxed) + work >= price.load(Relaxed);
        has_paid.then(|| self.request(slot)).flatten()
    }

    /// Asks for every index that nobody has asked for. Each comes with its number of words.
    pub fn request_all(self: &Arc<Self>) -> impl Iterator<Item = (usize, IndexRequest)> {
        let words = |slot: usize| self.graph.component(self.slots[slot].component).words.len();
        (0..self.slots.len()).filter_map(move |slot| Some((words(slot), self.request(slot)?)))
    }

    fn request(self: &Arc<Self>, slot: usize) -> Option<IndexRequest> {
        let was_free = !self.slots[slot].is_requested.swap(true, Relaxed);
        was_free.then(|| IndexRequest { indexes: Arc::downgrade(self), slot })
    }
}

/// A claim on one component's slot, for the scheduler to fill and later to empty. Once it is
/// dropped, searches may request the index again. It does not keep its graph alive.
pub struct IndexRequest {
    indexes: Weak<GraphIndexes>,
    slot: usize,
}

impl IndexRequest {
    /// Builds the index and puts it to use, unless the graph has gone or has one.
    pub async fn build(
        &self,
        allowance: Allowance<'_>,
        runner: &TaskRunner,
    ) -> Result<(), NoIndex> {
        let Some(indexes) = self.indexes.upgrade() else { return Ok(()) };
        let slot = &indexes.slots[self.slot];
        if slot.held.lock().is_some() {
            return Ok(());
        }
        let component = LocalComponent::new(&indexes.graph, slot.component);
        let index = Index::build(component, allowance, runner).await.inspect_err(|cause| {
            let factor = if *cause == NoIndex::NoGain { u64::MAX } else { 2 };
            slot.price.store(slot.price.load(Relaxed).saturating_mul(factor), Relaxed);
        })?;
        *slot.held.lock() = Some((Arc::new(index), Instant::now()));
        Ok(())
    }
}

impl Evictable for IndexRequest {
    fn last_used(&self) -> Option<Instant> {
        self.indexes.upgrade()?.slots[self.slot].held.lock().as_ref().map(|held| held.1)
    }

    fn evict(&self) {
        if let Some(indexes) = self.indexes.upgrade() {
            indexes.slots[self.slot].held.lock().take();
        }
    }
}

impl Drop for IndexRequest {
    fn drop(&mut self) {
        if let Some(indexes) = self.indexes.upgrade() {
            let slot = &indexes.slots[self.slot];
            slot.searched.store(0, Relaxed);
            slot.is_requested.store(false, Relaxed);
        }
    }
}
