//! Collects the words on a query's shortest ladders, from exact distances.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::ladders::{FAN, Ladders, Rung};
use super::query::ResolvedQuery;
use super::scratch::{ScratchHold, TraceSpace};
use crate::graph::{DistanceToEnd, Graph, Node};
use crate::work::{NoRoom, WorkMeter, WorkingMemory};

/// Rungs linked between chances to pause.
const RUNGS_PER_PAUSE: usize = 32;
/// A longer list is handed over, so that no scratch keeps its memory.
const LONGEST_COPIED: usize = 4096;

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
    space: &mut TraceSpace,
    hold: &mut ScratchHold<'_>,
    meter: &mut WorkMeter,
) -> Result<Option<Ladders<'v>>, NoRoom> {
    let graph: &Graph = query.graph;
    let base = space.marks.begin(graph.node_count(), hold)?;
    let mut tracer =
        Tracer { graph, space, hold, base, rungs: 1, next: 0, fans: Vec::new(), level_end: 0 };
    make_room(&mut tracer.space.next, query.begin.locations().len(), tracer.hold)?;
    for location in query.begin.locations() {
        tracer.space.next[tracer.next] = location.node;
        tracer.next += usize::from(distances.is_at(location.node, steps));
    }
    tracer.make_rungs(0)?;
    tracer.space.rungs[0] = Rung { word: 0, next_end: tracer.next as u32 };

    let mut linked = 1;
    for left in (0..steps).rev() {
        tracer.level_end = tracer.rungs;
        if (tracer.level_end - linked) as u64 > most {
            tracer.finish(linked);
            return Ok(None);
        }
        while linked < tracer.level_end {
            let end = tracer.level_end.min(linked + RUNGS_PER_PAUSE);
            meter.spend(tracer.link(linked..end, &mut distances, left)?);
            linked = end;
            if meter.is_due() {
                tracer.hold.pause_if_due(meter).await;
            }
        }
    }
    let memory = tracer.memory_for_ladders()?;
    let (rungs, next, fans) = tracer.finish(linked);
    Ok(Some(Ladders::new(query, steps, rungs, next, fans, memory)))
}

/// Which links lead nearer, and which of those are new, cannot be predicted. So
/// each is written past the end of its list, which then grows by one or by none.
struct Tracer<'t, 'h> {
    graph: &'t Graph,
    /// Its marks hold a word's rung, or a bucket's fan, above `base`. Its rungs hold nodes.
    space: &'t mut TraceSpace,
    hold: &'t mut ScratchHold<'h>,
    base: u32,
    /// The lengths in use of the space's lists.
    rungs: usize,
    next: usize,
    fans: Vec<Vec<u32>>,
    /// The first rung of the level after the one being linked.
    level_end: usize,
}

impl Tracer<'_, '_> {
    /// Links some rungs to their neighbours that have `left` steps to go, and returns the work done.
    #[inline]
    fn link(
        &mut self,
        rungs: Range<usize>,
        distances: &mut impl DistanceToEnd,
        left: u32,
    ) -> Result<usize, NoRoom> {
        let (graph, first, mut asked) = (self.graph, self.next, 0);
        distances.expect(self.space.rungs[rungs.clone()].iter().map(|rung| graph.links(rung.word)));
        for rung in rungs.clone() {
            let links = graph.links(self.space.rungs[rung].word);
            asked += links.len();
            make_room(&mut self.space.next, self.next + links.len(), self.hold)?;
            let (next, mut used, mut has_bucket) = (&mut self.space.next[..], self.next, false);
            for &link in links {
                if graph.is_bucket(link) {
                    has_bucket = true;
                    continue;
                }
                next[used] = link;
                used += usize::from(distances.is_at(link, left));
            }
            self.next = used;
            if has_bucket {
                asked += self.link_buckets(links, |word| distances.is_at(word, left))?;
            }
            self.space.rungs[rung].next_end = self.next as u32;
        }
        self.make_rungs(first)?;
        Ok(20 * rungs.len() + asked * distances.work())
    }

    /// Turns the words in `next`, from `first` on, into their rungs.
    #[inline]
    fn make_rungs(&mut self, first: usize) -> Result<(), NoRoom> {
        let TraceSpace { marks, rungs, next } = &mut *self.space;
        make_room(rungs, self.rungs + self.next - first, self.hold)?;
        let (stamps, rungs, mut used) = (&mut marks.stamps[..], &mut rungs[..], self.rungs);
        for entry in next[first..self.next].iter_mut().filter(|entry| **entry & FAN == 0) {
            let stamp = &mut stamps[*entry as usize];
            let is_new = *stamp < self.base;
            *stamp = select_unpredictable(is_new, self.base + used as u32, *stamp);
            rungs[used].word = *entry;
            used += usize::from(is_new);
            *entry = *stamp - self.base;
        }
        self.rungs = used;
        marks.reach(self.base + used as u32);
        Ok(())
    }

    /// A bucket's nearer words are gathered once, as a fan that the whole level shares: linking
    /// them pair by pair would cost the square of its size. Returns how many words' distances it
    /// read.
    #[inline(never)]
    fn link_buckets(
        &mut self,
        links: &[Node],
        mut is_nearer: impl FnMut(Node) -> bool,
    ) -> Result<usize, NoRoom> {
        let (graph, mut asked) = (self.graph, 0);
        for &bucket in links.iter().filter(|&&link| graph.is_bucket(link)) {
            if self.space.marks.stamps[bucket as usize] < self.base {
                let stamp = self.base + self.fans.len() as u32;
                self.space.marks.stamps[bucket as usize] = stamp;
                self.space.marks.reach(stamp);
                let (members, first) = (graph.links(bucket), self.next);
                make_room(&mut self.space.next, first + members.len() + links.len(), self.hold)?;
                for &word in members {
                    self.space.next[self.next] = word;
                    self.next += usize::from(is_nearer(word));
                }
                self.make_rungs(first)?;
                self.hold.grow(Ladders::fan_bytes(self.next - first))?;
                self.fans.push(self.space.next[first..self.next].to_vec());
                (self.next, asked) = (first, asked + members.len());
            }
            // A bucket spans two levels at most. From the nearer one it leads nowhere.
            let fan = self.space.marks.stamps[bucket as usize] - self.base;
            if self.fans[fan as usize].first().is_some_and(|&r| r as usize >= self.level_end) {
                self.space.next[self.next] = FAN | fan;
                self.next += 1;
            }
        }
        Ok(asked)
    }

    #[inline]
    fn memory_for_ladders(&mut self) -> Result<WorkingMemory, NoRoom> {
        let bytes = Ladders::most_bytes(self.rungs, self.next, &self.fans);
        self.hold.memory.try_split(self.hold.executor, bytes)
    }

    #[inline]
    fn finish(self, linked: usize) -> (Vec<Rung>, Vec<u32>, Vec<Vec<u32>>) {
        let mut rungs = hand_over(&mut self.space.rungs, self.rungs);
        rungs[linked..].iter_mut().for_each(|rung| rung.next_end = self.next as u32);
        rungs[1..].iter_mut().for_each(|rung| rung.word = self.graph.word(rung.word));
        (rungs, hand_over(&mut self.space.next, self.next), self.fans)
    }
}

#[inline]
fn make_room<T: Copy + Default>(
    list: &mut Vec<T>,
    length: usize,
    hold: &mut ScratchHold<'_>,
) -> Result<(), NoRoom> {
    if list.len() < length { lengthen(list, length + length / 2, hold) } else { Ok(()) }
}

#[cold]
fn lengthen<T: Copy + Default>(
    list: &mut Vec<T>,
    length: usize,
    hold: &mut ScratchHold<'_>,
) -> Result<(), NoRoom> {
    hold.grow(size_of::<T>() * length)?;
    list.reserve_exact(length - list.len());
    list.resize(length, T::default());
    Ok(())
}

#[inline]
fn hand_over<T: Copy>(list: &mut Vec<T>, length: usize) -> Vec<T> {
    if list.len() <= LONGEST_COPIED {
        return list[..length].to_vec();
    }
    list.truncate(length);
    list.shrink_to_fit();
    std::mem::take(list)
}
