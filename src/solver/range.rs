//! Walks the ladders of a range of steps that hold no word twice.
//!
//! A search out from the end gives each word's distance, and a depth-first walk
//! from the begin then enters only words that are near enough. Its memory does not
//! grow with the ladders. Words already used can still wall it in, so it may take
//! exponential time to find nothing, and pauses all the while.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::query::{End, ResolvedQuery};
use crate::graph::{Graph, Node};
use crate::work::WorkMeter;

/// The most steps that a range may reach.
pub const MOST_RANGE_STEPS: u64 = 64;
/// The distance of a word that no ladder may enter.
const BARRED: u8 = 0x7f;
/// Added to a word's distance while it is in the ladder, which then looks too far.
const IN_USE: u8 = 0x80;

/// Gives its ladders shorter first, and then alphabetically.
pub struct RangeWalk<'q> {
    query: &'q ResolvedQuery<'q>,
    graph: &'q Graph,
    par: u32,
    range: RangeInclusive<u32>,
    /// Each word's steps to the end, and each bucket's least of its members'.
    distances: Vec<u8>,
    /// Those members, for the buckets met so far. The rest are one step farther.
    nearest_members: HashMap<Node, Vec<Node>>,
    /// The steps of the ladders being walked, and those still to come.
    steps: u32,
    later_steps: RangeInclusive<u32>,
    /// The ladder's inner words so far.
    inner: Vec<Node>,
    /// Words to try, each with the number of inner words before it. The next is last.
    untried: Vec<(Node, u8)>,
}

impl<'q> RangeWalk<'q> {
    /// For a query whose shortest ladders have `par` steps.
    pub async fn new(
        query: &'q ResolvedQuery<'q>,
        par: u32,
        steps: RangeInclusive<u32>,
        meter: &mut WorkMeter,
    ) -> Self {
        // A longer ladder from a word to itself would hold it twice.
        let range = par.max(*steps.start())..=if par == 0 { 0 } else { *steps.end() };
        let mut walk = Self {
            query,
            graph: query.graph,
            par,
            later_steps: range.clone(),
            range,
            distances: Vec::new(),
            nearest_members: HashMap::default(),
            steps: 0,
            inner: Vec::new(),
            untried: Vec::new(),
        };
        if !walk.range.is_empty() {
            walk.measure(meter).await;
        }
        walk
    }

    pub fn bytes(&self) -> usize {
        self.distances.len()
    }

    /// Finds the distances of the words that could be inner ones.
    async fn measure(&mut self, meter: &mut WorkMeter) {
        let (graph, view) = (self.graph, self.query.view);
        let distances = &mut self.distances;
        *distances = vec![BARRED; graph.node_count()];
        let listed_ends = [&self.query.begin, &self.query.end].map(|end| match end {
            End::Listed(location) => Some(location.node),
            End::Unlisted(..) => None,
        });
        listed_ends.iter().flatten().for_each(|&end| distances[end as usize] = 0);
        let mut level: Vec<Node> = self.query.end.locations().iter().map(|at| at.node).collect();
        let first = u8::from(listed_ends[1].is_none());
        if first == 1 {
            level.retain(|&word| distances[word as usize] == BARRED);
            level.iter().for_each(|&word| distances[word as usize] = 1);
        }
        let mut next = Vec::new();
        for steps in first + 1..*self.range.end() as u8 {
            while let Some(node) = level.pop() {
                for &link in graph.links(node) {
                    if distances[link as usize] == BARRED
                        && (!view.is_masked() || view.admits(graph, link))
                    {
                        let is_bucket = graph.is_bucket(link);
                        distances[link as usize] = steps - u8::from(is_bucket);
                        if is_bucket { &mut level } else { &mut next }.push(link);
                    }
                }
                meter.pause_if_due(4 + graph.links(node).len()).await;
            }
            std::mem::swap(&mut level, &mut next);
        }
        listed_ends.iter().flatten().for_each(|&end| distances[end as usize] = BARRED);
    }

    /// How many ladders there are, or `most` if there are more. Starts the walk afresh.
    pub async fn count(&mut self, most: u64, meter: &mut WorkMeter) -> u64 {
        let mut count = 0;
        while count < most && self.find(false, meter).await {
            // The other last words of this ladder are next, and each makes a ladder too.
            let is_last_word = |&&(_, before): &&(Node, u8)| u32::from(before) + 2 == self.steps;
            let siblings = self.untried.iter().rev().take_while(is_last_word).count();
            self.untried.truncate(self.untried.len() - siblings);
            count += 1 + siblings as u64;
        }
        self.back_up_to(0);
        self.untried.clear();
        self.later_steps = self.range.clone();
        count.min(most)
    }

    /// The words of the next ladder.
    pub async fn next(
        &mut self,
        meter: &mut WorkMeter,
    ) -> Option<impl Iterator<Item = &str> + use<'_, 'q>> {
        if !self.find(true, meter).await {
            return None;
        }
        let [begin, end] = self.query.words();
        let inner = self.inner.iter().map(|&node| self.query.word_at(node));
        Some([begin].into_iter().chain(inner).chain((self.steps > 0).then_some(end)))
    }

    /// Walks on until `inner` makes a whole ladder, and tells whether it does.
    async fn find(&mut self, in_order: bool, meter: &mut WorkMeter) -> bool {
        loop {
            let work = match self.untried.pop() {
                Some((word, before)) => {
                    self.back_up_to(before.into());
                    self.inner.push(word);
                    self.distances[word as usize] |= IN_USE;
                    if self.inner.len() as u32 + 1 == self.steps {
                        return true;
                    }
                    self.branch(Some(word), in_order)
                }
                None => {
                    self.back_up_to(0);
                    let Some(steps) = self.later_steps.next() else { return false };
                    self.steps = steps;
                    if steps == self.par && steps < 2 {
                        return true;
                    }
                    self.branch(None, in_order)
                }
            };
            meter.pause_if_due(work).await;
        }
    }

    #[inline]
    fn back_up_to(&mut self, words: usize) {
        for word in self.inner.drain(words..) {
            self.distances[word as usize] &= !IN_USE;
        }
    }

    /// Adds the words that may follow this one, or the begin. Returns the work done.
    #[inline]
    fn branch(&mut self, from: Option<Node>, in_order: bool) -> usize {
        let (graph, distances, start) = (self.graph, &self.distances, self.untried.len());
        let (before, left) =
            (self.inner.len() as u8, (self.steps - 1 - self.inner.len() as u32) as u8);
        let is_near = |&&node: &&Node| distances[node as usize] <= left;
        let mut work = 10;
        match (from, &self.query.begin) {
            (None, End::Unlisted(_, neighbours)) => {
                self.untried.extend(
                    neighbours
                        .iter()
                        .map(|at| &at.node)
                        .filter(is_near)
                        .map(|&word| (word, before)),
                );
            }
            (from, begin) => {
                let links = graph.links(from.unwrap_or_else(|| begin.locations()[0].node));
                work += links.len();
                for &link in links {
                    let distance = distances[link as usize];
                    let words = if !graph.is_bucket(link) {
                        std::slice::from_ref(&link)
                    } else if distance == BARRED || distance == left {
                        // No member but the nearest can be near enough.
                        let farthest = distance.min(*self.range.end() as u8 - 1);
                        let is_nearest =
                            |&word: &Node| distances[word as usize] & !IN_USE == farthest;
                        let gather =
                            || graph.links(link).iter().copied().filter(is_nearest).collect();
                        self.nearest_members.entry(link).or_insert_with(gather)
                    } else if distance < left {
                        graph.links(link)
                    } else {
                        continue;
                    };
                    work += words.len();
                    self.untried.extend(words.iter().filter(is_near).map(|&word| (word, before)));
                }
            }
        }
        if in_order {
            self.untried[start..].sort_unstable_by_key(|&(word, _)| Reverse(graph.word(word)));
        }
        work
    }
}
