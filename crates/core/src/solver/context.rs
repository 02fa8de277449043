//! Answers queries, from an index where there is one and by search where not.

use futures::future::BoxFuture;

use super::ladders::Ladders;
use super::query::{ResolvedQuery, Unsolvable};
use super::scratch::{Scratch, ScratchHold, Scratches};
use super::search::BidirectionalSearch;
use super::trace::trace;
use crate::graph::{Location, View};
use crate::index::{FAR, IndexHandles, IndexSet};
use crate::work::{MethodCounts, NoRoom, WorkMeter};

/// A query's begin and end, as the caller sent them.
pub type Texts<'t> = (&'t [u8], &'t [u8]);

/// Queries looked up before any of their distances is read, so that their
/// cache misses overlap.
pub const BLOCK: usize = 64;
/// An unlisted end with more neighbours than this is quicker to search from.
const MOST_INDEXED_TARGETS: usize = 64;

/// Roughly, the work of finding a masked word in a graph, and of a search's first step.
const ASKING_WORK: usize = 10;
const FIRST_STEP_WORK: usize = 25;

/// One task's state while it answers queries. It reports what its searches cost
/// whenever it pauses, and when it is dropped.
pub struct QueryContext<'s> {
    pub meter: WorkMeter,
    pub methods: MethodCounts,
    handles: IndexHandles<'s>,
    pub(super) scratches: Scratches,
}

impl<'s> QueryContext<'s> {
    /// For views over the graphs that `indexes` belongs to.
    pub fn new(indexes: &'s IndexSet) -> Self {
        let (meter, methods, scratches) = Default::default();
        Self { meter, methods, handles: IndexHandles::new(indexes), scratches }
    }

    /// Pauses between queries, if a slice of work is done.
    #[inline]
    pub async fn pause_if_due(&mut self) {
        if self.meter.is_due() {
            self.release_indexes();
            self.meter.pause_if_due(0).await;
        }
    }

    /// Lets go of the indexes and any large scratch in use, as a task must before it waits for long.
    pub fn release_indexes(&mut self) {
        self.handles.release();
        self.scratches.release();
    }

    /// Counts the work of another context as its own.
    pub fn absorb(&mut self, other: &QueryContext<'_>) {
        self.meter.spend(other.meter.work() as usize);
        self.methods.indexed += other.methods.indexed;
        self.methods.searched += other.methods.searched;
    }

    /// Sets each of `lengths` to its query's length, for up to `BLOCK` queries.
    pub async fn lengths(
        &mut self,
        view: &View,
        queries: &[Texts<'_>],
        lengths: &mut [Result<u32, Unsolvable>],
    ) {
        let mut left = self.indexed_lengths(view, queries, lengths);
        while left != 0 {
            let at = left.trailing_zeros() as usize;
            left &= left - 1;
            lengths[at] = match ResolvedQuery::find(view, queries[at], &mut self.meter).await {
                Ok(query) => self.steps(&query).await.map(|steps| steps + 1),
                Err(cause) => Err(cause),
            };
            self.pause_if_due().await;
        }
        self.pause_if_due().await;
    }

    /// Answers the usual queries that an index covers. Returns the others, a bit for each.
    fn indexed_lengths(
        &mut self,
        view: &View,
        queries: &[Texts<'_>],
        lengths: &mut [Result<u32, Unsolvable>],
    ) -> u64 {
        assert!(queries.len() <= BLOCK && queries.len() == lengths.len());
        let mut left = u64::MAX.unbounded_shr((BLOCK - queries.len()) as u32);
        if view.is_masked() {
            return left;
        }
        // Each query that has a handle: its position with that handle, and its nodes.
        let (mut covered, mut pairs, mut count) = ([(0, 0); BLOCK], [[0; 2]; BLOCK], 0);
        let mut at = 0;
        while let Some(&(begin, _)) = queries.get(at) {
            // A graph holds only its own length, so it serves until a word is missing from it.
            let first = at;
            if let Some(graph) = view.built_graph_for(begin) {
                let mut handle = (u32::MAX, None);
                for &(begin, end) in &queries[at..] {
                    let Some(begin) = graph.find(begin) else { break };
                    let Some(end) = graph.find(end) else { break };
                    if begin.component != end.component {
                        lengths[at] = Err(Unsolvable::NoLadder);
                        left ^= 1 << at;
                    } else {
                        if handle.0 != end.component {
                            handle = (end.component, self.handles.handle(graph, end.component));
                        }
                        (covered[count], pairs[count]) =
                            ((at as u32, handle.1.unwrap_or(0) as u32), [begin.node, end.node]);
                        count += usize::from(handle.1.is_some());
                    }
                    at += 1;
                }
            }
            at += usize::from(at == first);
        }
        self.meter.spend(10 * queries.len());

        let (mut scratch, mut distances, mut done) = (Scratch::take(), [FAR; BLOCK], 0);
        for run in covered[..count].chunk_by(|a, b| a.1 == b.1) {
            let range = done..done + run.len();
            done = range.end;
            if let Some(index) = self.handles.index(run[0].1 as usize) {
                index.distances(&pairs[range.clone()], &mut distances[range], &mut scratch.hubs);
                self.meter.spend(run.len() * index.work());
            }
        }
        scratch.put_back();
        let before = left;
        for (&(at, _), &steps) in
            covered[..count].iter().zip(&distances).filter(|(_, steps)| **steps != FAR)
        {
            lengths[at as usize] = Ok(u32::from(steps) + 1);
            left ^= 1 << at;
        }
        self.methods.indexed += u64::from((before ^ left).count_ones());
        left
    }

    /// The steps in a shortest ladder.
    #[inline]
    pub async fn steps(&mut self, query: &ResolvedQuery<'_>) -> Result<u32, Unsolvable> {
        if let Some(steps) = query.outside_steps {
            return Ok(steps);
        }
        let handle = self.handle(query);
        let mut scratch = Scratch::take();
        let mut inside = self.indexed_steps(query, handle, &mut scratch.hubs);
        scratch.put_back();
        if inside.is_none() {
            let (started, nodes) = (self.meter.work(), query.graph.node_count());
            let mut scratch = self.scratches.take(nodes, query.view.executor());
            inside = loop {
                match search_steps(query, &mut scratch, &mut self.meter).await {
                    Ok(steps) => break steps,
                    Err(no_room) => scratch = self.start_again(scratch, no_room, query).await,
                }
            };
            self.scratches.put_back(nodes, scratch);
            self.note_search(handle, started);
        }
        inside.map(|steps| steps + query.steps_to_enter()).ok_or(Unsolvable::NoLadder)
    }

    /// All the shortest ladders.
    pub async fn ladders<'v>(
        &mut self,
        query: &ResolvedQuery<'v>,
    ) -> Result<Ladders<'v>, Unsolvable> {
        let ladders = self.ladders_if(query, |_| true, u64::MAX).await;
        ladders.ok_or(Unsolvable::NoLadder)
    }

    /// The same for two words that are yet to be found in a view.
    pub async fn ladders_between<'v>(
        &mut self,
        view: &'v View,
        [begin, end]: [&str; 2],
    ) -> Result<Ladders<'v>, Unsolvable> {
        let texts = (begin.as_bytes(), end.as_bytes());
        let query = ResolvedQuery::find(view, texts, &mut self.meter).await?;
        self.ladders(&query).await
    }

    /// All the shortest ladders, if there are any and `wanted` accepts their
    /// steps within the graph. May give `None` if there are more than `most`.
    #[inline]
    pub async fn ladders_if<'v>(
        &mut self,
        query: &ResolvedQuery<'v>,
        mut wanted: impl FnMut(u32) -> bool,
        most: u64,
    ) -> Option<Ladders<'v>> {
        if query.outside_steps.is_some() {
            return Some(Ladders::outside(query));
        }
        let handle = self.handle(query);
        let (executor, nodes) = (query.view.executor(), query.graph.node_count());
        let mut scratch = self.scratches.take(nodes, executor);
        let started = self.meter.work();
        let indexed_steps = self.indexed_steps(query, handle, &mut scratch.hubs);
        let ladders = loop {
            let index = handle.and_then(|handle| self.handles.index(handle));
            let meter = &mut self.meter;
            let traced = match indexed_steps.zip(index) {
                Some((steps, index)) if wanted(steps) => {
                    let ends = [query.begin.locations(), query.end.locations()];
                    let Scratch { trace: space, hubs, memory, .. } = &mut *scratch;
                    let hold = &mut ScratchHold::new(memory, executor, meter);
                    if let Some(remainders) = index.remainders(ends) {
                        trace(query, steps, most, remainders, space, hold, meter).await
                    } else {
                        let toward = index.toward(ends, steps, hubs);
                        trace(query, steps, most, toward, space, hold, meter).await
                    }
                }
                Some(_) => Ok(None),
                None => search_ladders(query, &mut wanted, most, &mut scratch, meter).await,
            };
            match traced {
                Ok(ladders) => break ladders,
                Err(no_room) => scratch = self.start_again(scratch, no_room, query).await,
            }
        };
        if indexed_steps.is_none() {
            self.note_search(handle, started);
        }
        self.scratches.put_back(nodes, scratch);
        ladders
    }

    /// Frees the scratch of a search that found no room, and waits for a larger one.
    #[cold]
    pub(super) fn start_again<'q>(
        &mut self,
        scratch: Box<Scratch>,
        no_room: NoRoom,
        query: &ResolvedQuery<'q>,
    ) -> BoxFuture<'q, Box<Scratch>> {
        drop(scratch);
        self.scratches.release();
        Box::pin(Scratch::once_there_is_room(no_room, query.view.executor()))
    }

    #[inline]
    fn handle(&mut self, query: &ResolvedQuery<'_>) -> Option<usize> {
        let masks_many = query.view.is_masked() && query.view.few_masked().is_none();
        if masks_many || query.end.locations().len() > MOST_INDEXED_TARGETS {
            return None;
        }
        self.handles.handle(query.graph, query.component()?)
    }

    #[inline]
    fn indexed_steps(
        &mut self,
        query: &ResolvedQuery<'_>,
        handle: Option<usize>,
        hubs: &mut Vec<u8>,
    ) -> Option<u32> {
        let index = self.handles.index(handle?)?;
        let (from, to) = (query.begin.locations(), query.end.locations());
        let mut least = |from: &[Location], to: &[Location]| {
            self.meter.spend(from.len() * to.len() * index.work());
            let pairs = from.iter().flat_map(|a| to.iter().map(move |b| (a.node, b.node)));
            u32::from(pairs.map(|(a, b)| index.distance(a, b, hubs)).fold(FAR, u8::min))
        };
        let steps = Some(least(from, to)).filter(|&steps| steps != u32::from(FAR))?;
        // The index knows of no mask, so it is right only if no masked word is on a shortest ladder.
        if query.view.is_masked() {
            let masked = query.view.few_masked()?;
            let component = query.graph.component(query.component()?);
            let asking = masked.size_hint().0 * (ASKING_WORK + index.work() / 2);
            // A search about doubles with each step, until it has seen much of the component.
            if asking > component.words.len().min(FIRST_STEP_WORK << steps.min(20)) {
                return None;
            }
            for word in masked {
                let masked = query.graph.find(query.view.dictionary().word(word).as_bytes());
                if let Some(masked) = masked.filter(|at| Some(at.component) == query.component())
                    && let Some(left) = steps.checked_sub(least(&[masked], from))
                    && least(&[masked], to) == left
                {
                    return None;
                }
            }
        }
        self.methods.indexed += 1;
        Some(steps)
    }

    #[inline]
    fn note_search(&mut self, handle: Option<usize>, started: u64) {
        self.methods.searched += 1;
        if let Some(handle) = handle {
            self.handles.note_search(handle, self.meter.work() - started);
        }
    }
}

#[inline]
async fn search_steps(
    query: &ResolvedQuery<'_>,
    Scratch { depths, queues, memory, .. }: &mut Scratch,
    meter: &mut WorkMeter,
) -> Result<Option<u32>, NoRoom> {
    let hold = &mut ScratchHold::new(memory, query.view.executor(), meter);
    Ok(BidirectionalSearch::new(query, depths, queues, hold)?.steps(hold, meter).await)
}

async fn search_ladders<'v>(
    query: &ResolvedQuery<'v>,
    mut wanted: impl FnMut(u32) -> bool,
    most: u64,
    Scratch { depths, queues, trace: space, memory, .. }: &mut Scratch,
    meter: &mut WorkMeter,
) -> Result<Option<Ladders<'v>>, NoRoom> {
    let hold = &mut ScratchHold::new(memory, query.view.executor(), meter);
    let mut search = BidirectionalSearch::new(query, depths, queues, hold)?;
    let Some(steps) = search.steps(hold, meter).await.filter(|&steps| wanted(steps)) else {
        return Ok(None);
    };
    if steps > 0 {
        search.mark_ladders(hold, meter).await?;
    }
    trace(query, steps, most, search, space, hold, meter).await
}
