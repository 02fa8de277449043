//! Collects the words on a route's shortest ladders, from exact distances.

use super::graph::{Graph, Node};
use super::ladders::{FAN, Ladders, Rung};
use super::pace::Pace;
use super::route::Route;
use super::scratch::{Marks, Stint};

/// Knows how far words are from a route's end.
pub trait Compass {
    /// Hears which nodes are about to be asked after.
    fn expect(&mut self, _nodes: &[Node]) {}

    /// Whether a word is this many steps from the end. Asked only of the begin's
    /// places, and of neighbours of words on shortest ladders that are one farther.
    fn is_at(&mut self, word: Node, steps: u32) -> bool;

    /// The work of one `is_at`.
    fn work(&self) -> usize;
}

/// Steps from the begin to each neighbour that is one nearer the end, level by
/// level.
///
/// Gives up with `None` on a level of more than `most` words, since there are
/// then more than `most` ladders.
#[inline]
pub async fn trace<'v>(
    route: &Route<'v>,
    steps: u32,
    most: u64,
    mut compass: impl Compass,
    marks: &mut Marks,
    pace: &mut Pace,
) -> Option<Ladders<'v>> {
    let graph: &Graph = route.graph;
    let base = marks.begin(graph.node_count());
    let stint = Stint::new(marks, pace);
    let mut tracer =
        Tracer { graph, ladders: Ladders::new(route, steps), marks, base, level_end: 0 };
    for place in route.begin.places().iter().filter(|place| compass.is_at(place.node, steps)) {
        let rung = tracer.rung(place.node);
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
            pace.spend(tracer.link(linked, &mut compass, left));
            linked += 1;
            stint.breathe(pace).await;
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
    fn link(&mut self, rung: usize, compass: &mut impl Compass, left: u32) -> usize {
        let links = self.graph.links(self.ladders.rungs[rung].word);
        let mut asked = links.len();
        compass.expect(links);
        for &link in links {
            if self.graph.is_bucket(link) {
                asked += self.link_bucket(link, |word| compass.is_at(word, left));
            } else if compass.is_at(link, left) {
                let nearer = self.rung(link);
                self.ladders.next.push(nearer);
            }
        }
        self.ladders.rungs[rung].next_end = self.ladders.next.len() as u32;
        20 + asked * compass.work()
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
