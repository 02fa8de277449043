//! Answers queries, from an index where there is one and by search where not.

use super::graph::Place;
use super::index::{FAR, Pins, Trial, Way};
use super::ladders::Ladders;
use super::pace::Pace;
use super::route::{Route, Unsolvable};
use super::scratch::Scratch;
use super::search::Search;
use super::trace::trace;
use super::view::View;

/// A query's begin and end, as the caller sent them.
pub type Texts<'t> = (&'t [u8], &'t [u8]);

/// Queries looked up before any of their distances is read, so that their
/// cache misses overlap.
pub const BLOCK: usize = 64;
/// An unlisted end with more neighbours than this is quicker to search from.
const MOST_INDEXED_TARGETS: usize = 64;

/// How a walker's queries were answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub indexed: u64,
    pub searched: u64,
}

/// One task's state while it answers queries. It tells the host what its
/// searches cost whenever it rests, and when it is dropped.
#[derive(Default)]
pub struct Walker {
    pub pace: Pace,
    pub tally: Tally,
    pins: Pins,
}

impl Walker {
    /// Pauses between queries, if a slice of work is done.
    #[inline]
    pub async fn rest(&mut self) {
        if self.pace.is_due() {
            self.let_go();
            self.pace.breathe(0).await;
        }
    }

    /// Lets go of the indexes in use, as a task must before it waits for long.
    pub fn let_go(&mut self) {
        self.pins.release();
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
            lengths[at] = match Route::find(view, queries[at], &mut self.pace).await {
                Ok(route) => self.steps(&route).await.map(|steps| steps + 1),
                Err(cause) => Err(cause),
            };
            self.rest().await;
        }
        self.rest().await;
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
        // Each query that has a pin: its position with that pin, and its nodes.
        let (mut pinned, mut pairs, mut count) = ([(0, 0); BLOCK], [[0; 2]; BLOCK], 0);
        let mut at = 0;
        while let Some(&(begin, _)) = queries.get(at) {
            // A graph holds only its own length, so it serves until a word is missing from it.
            let first = at;
            if let Some(graph) = view.built_graph_for(begin) {
                let mut pin = (u32::MAX, None);
                for &(begin, end) in &queries[at..] {
                    let Some(begin) = graph.find(begin) else { break };
                    let Some(end) = graph.find(end) else { break };
                    if begin.component != end.component {
                        lengths[at] = Err(Unsolvable::NoLadder);
                        left ^= 1 << at;
                    } else {
                        if pin.0 != end.component {
                            pin = (end.component, self.pins.pin(view, graph, end.component));
                        }
                        (pinned[count], pairs[count]) =
                            ((at as u32, pin.1.unwrap_or(0) as u32), [begin.node, end.node]);
                        count += usize::from(pin.1.is_some());
                    }
                    at += 1;
                }
            }
            at += usize::from(at == first);
        }
        self.pace.spend(10 * queries.len());

        let (mut scratch, mut distances, mut done) = (Scratch::take(), [FAR; BLOCK], 0);
        for run in pinned[..count].chunk_by(|a, b| a.1 == b.1) {
            let range = done..done + run.len();
            done = range.end;
            if let Some(index) = self.pins.index(run[0].1 as usize) {
                index.distances(&pairs[range.clone()], &mut distances[range], &mut scratch.hubs);
                self.pace.spend(run.len() * index.work());
            }
        }
        scratch.put_back();
        let before = left;
        for (&(at, _), &steps) in
            pinned[..count].iter().zip(&distances).filter(|(_, steps)| **steps != FAR)
        {
            lengths[at as usize] = Ok(u32::from(steps) + 1);
            left ^= 1 << at;
        }
        self.tally.indexed += u64::from((before ^ left).count_ones());
        left
    }

    /// The steps in a shortest ladder.
    #[inline]
    pub async fn steps(&mut self, route: &Route<'_>) -> Result<u32, Unsolvable> {
        if let Some(steps) = route.outside_steps {
            return Ok(steps);
        }
        let pin = self.pin(route);
        let mut scratch = Scratch::take();
        let mut inside = self.indexed_steps(route, pin, &mut scratch.hubs);
        if inside.is_none() {
            let started = self.pace.work();
            let Scratch { depths, queues, .. } = &mut *scratch;
            inside = Search::new(route, depths, queues).steps(&mut self.pace).await;
            self.note_search(pin, started);
        }
        scratch.put_back();
        inside.map(|steps| steps + route.steps_to_enter()).ok_or(Unsolvable::NoLadder)
    }

    /// All the shortest ladders.
    pub async fn ladders<'v>(&mut self, route: &Route<'v>) -> Result<Ladders<'v>, Unsolvable> {
        let ladders = self.ladders_if(route, |_| true, u64::MAX).await;
        ladders.ok_or(Unsolvable::NoLadder)
    }

    /// All the shortest ladders, if there are any and `wanted` accepts their
    /// steps within the graph. May give `None` if there are more than `most`.
    #[inline]
    pub async fn ladders_if<'v>(
        &mut self,
        route: &Route<'v>,
        mut wanted: impl FnMut(u32) -> bool,
        most: u64,
    ) -> Option<Ladders<'v>> {
        if route.outside_steps.is_some() {
            return Some(Ladders::new(route, 0));
        }
        let pin = self.pin(route);
        let mut scratch = Scratch::take();
        let started = self.pace.work();
        let ladders = match self
            .indexed_steps(route, pin, &mut scratch.hubs)
            .zip(pin.and_then(|pin| self.pins.index(pin)))
        {
            Some((steps, index)) if wanted(steps) => {
                // Only an index can give up on too many ladders without a whole search.
                let trial = index.trial().filter(|_| most == u64::MAX);
                let way = trial.map_or(Way::Index, Trial::way);
                let ladders = if way == Way::Index {
                    let Scratch { rungs, hubs, .. } = &mut *scratch;
                    let toward =
                        index.toward([route.begin.places(), route.end.places()], steps, hubs);
                    trace(route, steps, most, toward, rungs, &mut self.pace).await
                } else {
                    search_ladders(route, |_| true, most, &mut scratch, &mut self.pace).await
                };
                trial.inspect(|trial| trial.note(way, self.pace.work() - started));
                ladders
            }
            Some(_) => None,
            None => {
                let ladders =
                    search_ladders(route, wanted, most, &mut scratch, &mut self.pace).await;
                self.note_search(pin, started);
                ladders
            }
        };
        scratch.put_back();
        ladders
    }

    #[inline]
    fn pin(&mut self, route: &Route<'_>) -> Option<usize> {
        if route.view.is_masked() || route.end.places().len() > MOST_INDEXED_TARGETS {
            return None;
        }
        self.pins.pin(route.view, route.graph, route.component()?)
    }

    #[inline]
    fn indexed_steps(
        &mut self,
        route: &Route<'_>,
        pin: Option<usize>,
        hubs: &mut Vec<u8>,
    ) -> Option<u32> {
        let index = self.pins.index(pin?)?;
        let (from, to) = (route.begin.places(), route.end.places());
        let mut distance = |a: &Place, b: &Place| index.distance(a.node, b.node, hubs);
        let steps = from
            .iter()
            .flat_map(|a| to.iter().map(move |b| (a, b)))
            .map(|(a, b)| distance(a, b))
            .min()?;
        self.pace.spend(from.len() * to.len() * index.work());
        self.tally.indexed += u64::from(steps != FAR);
        (steps != FAR).then_some(steps.into())
    }

    #[inline]
    fn note_search(&mut self, pin: Option<usize>, started: u64) {
        self.tally.searched += 1;
        if let Some(pin) = pin {
            self.pins.note_search(pin, self.pace.work() - started);
        }
    }
}

async fn search_ladders<'v>(
    route: &Route<'v>,
    mut wanted: impl FnMut(u32) -> bool,
    most: u64,
    Scratch { depths, queues, rungs, .. }: &mut Scratch,
    pace: &mut Pace,
) -> Option<Ladders<'v>> {
    let mut search = Search::new(route, depths, queues);
    let steps = search.steps(pace).await.filter(|&steps| wanted(steps))?;
    if steps > 0 {
        search.mark_ladders(pace).await;
    }
    trace(route, steps, most, search, rungs, pace).await
}
