//! How queries reach the indexes of their graphs.

use std::sync::{Arc, OnceLock};

use super::scheduler::IndexScheduler;
use super::slots::GraphIndexes;
use super::tiers::{Index, SMALLEST_INDEXED};
use crate::dictionary::MAX_LETTERS;
use crate::graph::Graph;

/// Past this many, taking a component's handle again is quicker than finding it.
const RECENT_HANDLES: usize = 32;

/// The indexes of the graphs of one [`crate::graph::GraphSet`], and of no other.
pub struct IndexSet {
    scheduler: Arc<IndexScheduler>,
    by_graph: [OnceLock<Arc<GraphIndexes>>; MAX_LETTERS + 1],
}

impl IndexSet {
    pub fn new(scheduler: Arc<IndexScheduler>) -> Arc<Self> {
        Arc::new(Self { scheduler, by_graph: std::array::from_fn(|_| OnceLock::new()) })
    }

    fn of(&self, graph: &Arc<Graph>) -> &Arc<GraphIndexes> {
        self.by_graph[graph.number()].get_or_init(|| GraphIndexes::new(graph))
    }

    /// Indexes some graphs without waiting for demand, largest component first, as far
    /// as memory allows. Returns the bytes that all the scheduler's indexes then take.
    pub async fn build_all(&self, graphs: &[Arc<Graph>]) -> usize {
        let mut requests = Vec::new();
        graphs.iter().for_each(|graph| requests.extend(self.of(graph).request_all()));
        requests.sort_by_key(|&(words, _)| std::cmp::Reverse(words));
        for (_, request) in requests {
            self.scheduler.build_unasked(request).await;
        }
        self.scheduler.memory().used()
    }
}

/// The indexes that one task has used since it last paused. Workers share
/// nothing query by query: they take an index, and report demand, once a slice.
pub struct IndexHandles<'s> {
    set: &'s IndexSet,
    handles: Vec<Handle<'s>>,
    last: usize,
}

struct Handle<'s> {
    /// The numbers of the graph and of its component.
    key: (usize, u32),
    indexes: &'s Arc<GraphIndexes>,
    slot: usize,
    index: Option<Arc<Index>>,
    searched: u64,
}

impl<'s> IndexHandles<'s> {
    pub fn new(set: &'s IndexSet) -> Self {
        Self { set, handles: Vec::new(), last: 0 }
    }

    /// The handle of a component, unless it is too small for an index.
    #[inline]
    pub fn handle(&mut self, graph: &Arc<Graph>, component: u32) -> Option<usize> {
        let holds = |handle: &Handle| handle.key == (graph.number(), component);
        if !self.handles.get(self.last).is_some_and(holds) {
            if graph.component(component).words.len() < SMALLEST_INDEXED {
                return None;
            }
            let recent = self.handles.len().saturating_sub(RECENT_HANDLES);
            self.last = match self.handles[recent..].iter().position(holds) {
                Some(handle) => recent + handle,
                None => self.add(graph, component)?,
            };
        }
        Some(self.last)
    }

    #[cold]
    fn add(&mut self, graph: &Arc<Graph>, component: u32) -> Option<usize> {
        let indexes = self.set.of(graph);
        let (key, slot) = ((graph.number(), component), indexes.slot_of(component)?);
        self.handles.push(Handle { key, indexes, slot, index: indexes.take(slot), searched: 0 });
        Some(self.handles.len() - 1)
    }

    #[inline]
    pub fn index(&self, handle: usize) -> Option<&Index> {
        self.handles[handle].index.as_deref()
    }

    #[inline]
    pub fn note_search(&mut self, handle: usize, work: u64) {
        self.handles[handle].searched += work;
    }

    pub fn release(&mut self) {
        for handle in self.handles.drain(..).filter(|handle| handle.index.is_none()) {
            if let Some(request) = handle.indexes.note_searches(handle.slot, handle.searched) {
                self.set.scheduler.schedule(request);
            }
        }
    }
}

impl Drop for IndexHandles<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
