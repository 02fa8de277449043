//! Collects the words on a query's shortest ladders, from exact distances.

use super::ladders::{FAN, Ladders, Rung};
use super::query::ResolvedQuery;
use super::scratch::{Marks, ScratchHold};
use crate::graph::{DistanceToEnd, Graph, Node};
use crate::work::WorkMeter;

/// Steps from the begin to each neighbour that is one nearer the end, level by
/// level.
///
/// Gives up with `None` on a level of more than `most` words, since there are
/// then more than `most` ladders.
#[inline]
pub async fn trace<'v>(
    query: &ResolvedQuery<'v>,
    steps: u32,
    most: u64,
    mut distances: impl DistanceToEnd,
    marks: &mut Marks,
    meter: &mut WorkMeter,
) -> Option<Ladders<'v>> {
    let graph: &Graph = query.graph;
    let base = marks.begin(graph.node_count());
    let hold = ScratchHold::new(marks, meter);
    let mut tracer =
        Tracer { graph, ladders: Ladders::new(query, steps), marks, base, level_end: 0 };
    for location in
        query.begin.locations().iter().filter(|location| distances.is_at(location.node, steps))
    {
        let rung = tracer.rung(location.node);
        tracer.ladders.next.push(rung);
    }
    tracer.ladders.rungs[0].next_end = tracer.ladders.next.len() as u32;

    let mut linked = 1;
    for left in (0..steps).rev() {
        tracer.level_end = tracer.ladders.rungs.len();
        if (tracer.level_end - linked) as u64 > most {
            return None;
        }
        while linked < tracer.level_end {
            meter.spend(tracer.link(linked, &mut distances, left));
            linked += 1;
            hold.pause_if_due(meter).await;
        }
    }
    let mut ladders = tracer.ladders;
    let next_end = ladders.next.len() as u32;
    ladders.rungs[linked..].iter_mut().for_each(|rung| rung.next_end = next_end);
    // Until now a rung held its node.
    ladders.rungs[1..].iter_mut().for_each(|rung| rung.word = graph.word(rung.word));
    Some(ladders)
}

struct Tracer<'t, 'v> {
    graph: &'t Graph,
    ladders: Ladders<'v>,
    /// A word's rung, or a bucket's fan, above `base`.
    marks: &'t mut Marks,
    base: u32,
    /// The first rung of the level after the one being linked.
    level_end: usize,
}

impl Tracer<'_, '_> {
    /// The rung of a word, made if it is new.
    #[inline]
    fn rung(&mut self, word: Node) -> u32 {
        if self.marks.stamps[word as usize] < self.base {
            self.mark(word, self.ladders.rungs.len());
            self.ladders.rungs.push(Rung { word, next_end: 0 });
        }
        self.marks.stamps[word as usize] - self.base
    }

    #[inline]
    fn mark(&mut self, node: Node, number: usize) {
        let stamp = self.base + number as u32;
        self.marks.stamps[node as usize] = stamp;
        self.marks.reach(stamp);
    }

    /// Links a rung to its neighbours that have `left` steps to go, and returns the work done.
    #[inline]
    fn link(&mut self, rung: usize, distances: &mut impl DistanceToEnd, left: u32) -> usize {
        let links = self.graph.links(self.ladders.rungs[rung].word);
        let mut asked = links.len();
        distances.expect(links);
        for &link in links {
            if self.graph.is_bucket(link) {
                asked += self.link_bucket(link, |word| distances.is_at(word, left));
            } else if distances.is_at(link, left) {
                let nearer = self.rung(link);
                self.ladders.next.push(nearer);
            }
        }
        self.ladders.rungs[rung].next_end = self.ladders.next.len() as u32;
        20 + asked * distances.work()
    }

    /// A bucket's nearer words are gathered once, as a fan that the whole level
    /// shares: linking them pair by pair would cost the square of its size.
    /// Returns how many words it asked after.
    #[inline(never)]
    fn link_bucket(&mut self, bucket: Node, mut is_nearer: impl FnMut(Node) -> bool) -> usize {
        let mut asked = 0;
        if self.marks.stamps[bucket as usize] < self.base {
            self.mark(bucket, self.ladders.fans.len());
            let members = self.graph.links(bucket);
            let fan = members
                .iter()
                .filter(|&&word| is_nearer(word))
                .map(|&word| self.rung(word))
                .collect();
            self.ladders.fans.push(fan);
            asked = members.len();
        }
        // A bucket spans two levels at most. From the nearer one it leads nowhere.
        let fan = self.marks.stamps[bucket as usize] - self.base;
        if self.ladders.fans[fan as usize].first().is_some_and(|&r| r as usize >= self.level_end) {
            self.ladders.next.push(FAN | fan);
        }
        asked
    }
}
