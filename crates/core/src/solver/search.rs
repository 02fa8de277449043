//! Bidirectional breadth-first search.

use std::ops::Range;

use foldhash::HashSet;

use super::query::ResolvedQuery;
use super::scratch::{Marks, ScratchHold, replace_with_zeros};
use crate::graph::{DistanceToEnd, Graph, Node};
use crate::work::{NoRoom, WorkMeter};

const FORWARD: usize = 0;
const BACKWARD: usize = 1;
/// Nodes grown between chances to pause.
const NODES_PER_PAUSE: usize = 1024;
/// What a full set of buckets allocates for each of them, as it doubles.
const BUCKET_BYTES: usize = 12;

/// A search from both ends of a query, which grows the smaller side by a whole
/// level at a time. A node's stamp is `base + 2 * depth + side`.
pub struct BidirectionalSearch<'s> {
    query: &'s ResolvedQuery<'s>,
    marks: &'s mut Marks,
    queues: &'s mut [Vec<Node>; 2],
    base: u32,
    /// Each side's last whole level, as a range of its queue, and that level's depth.
    frontiers: [Range<usize>; 2],
    depths: [u32; 2],
    /// The length in use of the queue that is growing.
    reached: usize,
    work: usize,
}

impl<'s> BidirectionalSearch<'s> {
    #[inline]
    pub fn new(
        query: &'s ResolvedQuery<'s>,
        marks: &'s mut Marks,
        queues: &'s mut [Vec<Node>; 2],
        hold: &mut ScratchHold<'_>,
    ) -> Result<Self, NoRoom> {
        let nodes = query.graph.node_count();
        for queue in queues.iter_mut().filter(|queue| queue.len() <= nodes) {
            replace_with_zeros(queue, nodes + 1, hold)?;
        }
        let base = marks.begin(nodes, hold)?;
        let frontiers = [0..query.begin.locations().len(), 0..query.end.locations().len()];
        Ok(Self { query, marks, queues, base, frontiers, depths: [0, 0], reached: 0, work: 0 })
    }

    #[inline]
    fn stamp(&self, side: usize, depth: u32) -> u32 {
        self.base + 2 * depth + side as u32
    }

    /// The fewest steps from a location of the begin to a location of the end.
    #[inline]
    pub async fn steps(
        &mut self,
        hold: &mut ScratchHold<'_>,
        meter: &mut WorkMeter,
    ) -> Option<u32> {
        if self.start() {
            return Some(0);
        }
        loop {
            let side = usize::from(self.frontiers[BACKWARD].len() < self.frontiers[FORWARD].len());
            let frontier = self.frontiers[side].clone();
            if frontier.is_empty() {
                return None;
            }
            let stamp = self.stamp(side, self.depths[side] + 1);
            self.marks.reach(stamp);
            self.reached = frontier.end;
            let mut next = frontier.start;
            // The frontier's words, then the buckets that they reached.
            while next < frontier.end || (next < self.reached && self.query.graph.has_buckets()) {
                let buckets = next >= frontier.end;
                let end =
                    (next + NODES_PER_PAUSE).min(if buckets { self.reached } else { frontier.end });
                let (view, graph) = (self.query.view, self.query.graph);
                let met = if view.is_masked() {
                    self.grow(side, next..end, buckets, stamp, |node| view.admits(graph, node))
                } else {
                    self.grow(side, next..end, buckets, stamp, |_| true)
                };
                meter.spend(std::mem::take(&mut self.work));
                if met {
                    return Some(self.depths[FORWARD] + self.depths[BACKWARD] + 1);
                }
                hold.pause_if_due(meter).await;
                next = end;
            }
            self.frontiers[side] = frontier.end..self.reached;
            self.depths[side] += 1;
        }
    }

    /// Marks both ends' locations, and tells whether they share one.
    #[inline]
    fn start(&mut self) -> bool {
        let mut met = false;
        for (side, end) in [(FORWARD, &self.query.begin), (BACKWARD, &self.query.end)] {
            let stamp = self.stamp(side, 0);
            self.marks.reach(stamp);
            for (slot, location) in self.queues[side].iter_mut().zip(end.locations()) {
                *slot = location.node;
                met |= std::mem::replace(&mut self.marks.stamps[location.node as usize], stamp)
                    >= self.base;
            }
        }
        met
    }

    /// Follows the links of either the words or the buckets in a range of one
    /// side's queue. Stops early, with `true`, on touching the other side.
    #[inline]
    fn grow(
        &mut self,
        side: usize,
        range: Range<usize>,
        buckets: bool,
        stamp: u32,
        admits: impl Fn(Node) -> bool,
    ) -> bool {
        let graph: &Graph = self.query.graph;
        let (queue, stamps) = (&mut self.queues[side][..], &mut self.marks.stamps[..]);
        let (base, mut reached, mut work) = (self.base, self.reached, 0);
        let mut met = 0;
        for at in range {
            let node = queue[at];
            if graph.is_bucket(node) != buckets {
                continue;
            }
            let links = graph.links(node);
            work += 4 + links.len();
            // Whether a link is new cannot be predicted, so nothing here branches on it.
            for &link in links {
                let old = stamps[link as usize];
                let seen = old >= base;
                let new = !seen && admits(link);
                met |= u32::from(seen) & (old ^ stamp);
                stamps[link as usize] = std::hint::select_unpredictable(new, stamp, old);
                queue[reached] = link;
                reached += usize::from(new);
            }
            if met != 0 {
                break;
            }
        }
        self.reached = reached;
        self.work += work;
        met != 0
    }

    /// After the sides have met at one step or more, carries the backward side
    /// on through just those forward words that lead to it. Dead branches stay
    /// behind, and every word on a shortest ladder learns its distance to the end.
    pub async fn mark_ladders(
        &mut self,
        hold: &mut ScratchHold<'_>,
        meter: &mut WorkMeter,
    ) -> Result<(), NoRoom> {
        let graph: &Graph = self.query.graph;
        let mut level = self.frontiers[BACKWARD].clone();
        let mut buckets = HashSet::default();
        for (further, depth) in (1..).zip((0..=self.depths[FORWARD]).rev()) {
            let wanted = self.stamp(FORWARD, depth);
            let stamp = self.stamp(BACKWARD, self.depths[BACKWARD] + further);
            self.marks.reach(stamp);
            let (queue, stamps) = (&mut self.queues[BACKWARD], &mut self.marks.stamps);
            let mut reached = level.end;
            buckets.clear();
            for at in level.clone() {
                let node = queue[at];
                if graph.is_bucket(node) {
                    continue;
                }
                let mut take = |word: Node| {
                    let stamp_now = &mut stamps[word as usize];
                    let is_wanted = *stamp_now == wanted;
                    *stamp_now = std::hint::select_unpredictable(is_wanted, stamp, *stamp_now);
                    queue[reached] = word;
                    reached += usize::from(is_wanted);
                };
                meter.spend(graph.links(node).len());
                for &link in graph.links(node) {
                    if !graph.is_bucket(link) {
                        take(link);
                        continue;
                    }
                    if buckets.len() == buckets.capacity() {
                        hold.grow(BUCKET_BYTES * (buckets.len() + 4))?;
                    }
                    if buckets.insert(link) {
                        meter.spend(graph.links(link).len());
                        graph.links(link).iter().copied().for_each(&mut take);
                    }
                }
                if meter.is_due() {
                    hold.pause_if_due(meter).await;
                }
            }
            level = level.end..reached;
        }
        Ok(())
    }
}

/// The answers are right only after `mark_ladders` has run.
impl DistanceToEnd for BidirectionalSearch<'_> {
    #[inline]
    fn is_at(&mut self, word: Node, steps: u32) -> bool {
        self.marks.stamps[word as usize] == self.stamp(BACKWARD, steps)
    }

    fn work(&self) -> usize {
        2
    }
}
