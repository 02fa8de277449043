//! Walks the ladders of a range of steps that hold no word twice.
//!
//! A search out from the end gives each word's distance, and a depth-first walk from the begin then
//! enters only words that are near enough. Its memory does not grow with the ladders. Words already
//! in the ladder can still block every way on, so it may take exponential time to find nothing, and
//! pauses all the while.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;

use super::query::{End, ResolvedQuery};
use crate::dictionary::WordNumber;
use crate::graph::{Graph, Node};
use crate::work::{WorkMeter, WorkingMemory};

/// The most steps that a range may reach.
pub const MOST_RANGE_STEPS: u64 = 64;
/// The distance of a word that no ladder may enter.
const BARRED: u8 = 0x7f;
/// Added to a word's distance while it is in the ladder, which then looks too far.
const IN_USE: u8 = 0x80;
/// A step with more than twice this many words to try keeps only the first ones, and
/// finds the rest again later. Otherwise each step could hold a copy of a whole bucket.
const KEPT_CHOICES: usize = 256;
/// What a bucket takes in a table that has just doubled.
const BUCKET_BYTES: usize = 64;
const ALL_WORDS: Range<WordNumber> = 0..WordNumber::MAX;

/// A word to try, after this many inner words.
#[derive(Clone, Copy)]
struct Choice {
    word: Node,
    before: u8,
    /// The choice stands for its word and for all later words of its step, which were not kept.
    is_rest: bool,
}

/// Gives its ladders shorter first, and then alphabetically.
pub struct RangeWalk<'q> {
    query: &'q ResolvedQuery<'q>,
    graph: &'q Graph,
    par: u32,
    range: RangeInclusive<u32>,
    /// Each word's steps to the end, and each bucket's least of its members'.
    distances: Vec<u8>,
    /// For each bucket met so far, its members that are nearest the end. The rest are one step
    /// farther.
    nearest_members: HashMap<Node, Box<[Node]>>,
    /// The steps of the ladders being walked, and those still to come.
    steps: u32,
    later_steps: RangeInclusive<u32>,
    /// The ladder's inner words so far.
    inner: Vec<Node>,
    /// The words still to try, with the next one last.
    untried: Vec<Choice>,
    memory: WorkingMemory,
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
            memory: WorkingMemory::default(),
        };
        if !walk.range.is_empty() {
            walk.measure(meter).await;
        }
        walk
    }

    /// Finds the distances of the words that could be inner ones.
    async fn measure(&mut self, meter: &mut WorkMeter) {
        let (graph, view) = (self.graph, self.query.view);
        let (distances, memory, executor) =
            (&mut self.distances, &mut self.memory, view.executor());
        let nearest_members =
            size_of_val(graph.bucket_members()) + BUCKET_BYTES * graph.bucket_count();
        let kept_bytes = graph.node_count() + nearest_members;
        memory.grow(executor, kept_bytes).await;
        *distances = vec![BARRED; graph.node_count()];
        let listed_ends = [&self.query.begin, &self.query.end].map(|end| match end {
            End::Listed(location) => Some(location.node),
            End::Unlisted(..) => None,
        });
        listed_ends.iter().flatten().for_each(|&end| distances[end as usize] = 0);
        let (mut level, ends) = (Vec::new(), self.query.end.locations());
        memory.reserve(executor, &mut level, ends.len()).await;
        level.extend(ends.iter().map(|at| at.node));
        let first = u8::from(listed_ends[1].is_none());
        if first == 1 {
            level.retain(|&word| distances[word as usize] == BARRED);
            level.iter().for_each(|&word| distances[word as usize] = 1);
        }
        let mut next = Vec::new();
        for steps in first + 1..*self.range.end() as u8 {
            while let Some(node) = level.pop() {
                // A bucket links only to words, which all go to the next level.
                let links = graph.links(node).len();
                memory.reserve(executor, &mut next, links).await;
                if graph.has_buckets() && !graph.is_bucket(node) {
                    memory.reserve(executor, &mut level, links).await;
                }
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
        drop((level, next));
        memory.settle(kept_bytes);
    }

    /// How many ladders there are, or `most` if there are more. Starts the walk afresh.
    pub async fn count(&mut self, most: u64, meter: &mut WorkMeter) -> u64 {
        let mut count = 0;
        while count < most && self.find(false, meter).await {
            // The other last words of this ladder are next, and each makes a ladder too.
            let is_last_word =
                |choice: &&Choice| !choice.is_rest && u32::from(choice.before) + 2 == self.steps;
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
        let executor = self.query.view.executor();
        loop {
            self.memory.reserve(executor, &mut self.untried, 2 * KEPT_CHOICES + 1).await;
            let work = match self.untried.pop() {
                Some(Choice { word, before, is_rest: true }) => {
                    self.back_up_to(before.into());
                    self.branch(self.graph.word(word), in_order)
                }
                Some(Choice { word, before, .. }) => {
                    self.back_up_to(before.into());
                    self.inner.push(word);
                    self.distances[word as usize] |= IN_USE;
                    if self.inner.len() as u32 + 1 == self.steps {
                        return true;
                    }
                    self.branch(0, in_order)
                }
                None => {
                    self.back_up_to(0);
                    let Some(steps) = self.later_steps.next() else { return false };
                    self.steps = steps;
                    if steps == self.par && steps < 2 {
                        return true;
                    }
                    self.branch(0, in_order)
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

    /// Adds the words, from `first_word` on, that may follow the ladder so far. Returns the work done.
    #[inline]
    fn branch(&mut self, first_word: WordNumber, in_order: bool) -> usize {
        let (graph, distances) = (self.graph, &self.distances);
        let (before, left) =
            (self.inner.len() as u8, (self.steps - 1 - self.inner.len() as u32) as u8);
        let is_near = |&node: &Node| distances[node as usize] <= left;
        let (start, window) = (self.untried.len(), first_word..ALL_WORDS.end);
        let mut step =
            Step { graph, untried: &mut self.untried, start, before, window, rest: None };
        let mut work = 10;
        match (self.inner.last(), &self.query.begin) {
            (None, End::Unlisted(_, neighbours, _)) => {
                work += neighbours.len();
                neighbours.iter().map(|at| at.node).filter(is_near).for_each(|word| step.add(word));
            }
            (from, begin) => {
                let links = graph.links(from.copied().unwrap_or_else(|| begin.locations()[0].node));
                work += links.len();
                for &link in links {
                    let distance = distances[link as usize];
                    if !graph.is_bucket(link) {
                        work += 1;
                        if distance <= left {
                            step.add(link);
                        }
                        continue;
                    }
                    let words = if distance == BARRED || distance == left {
                        // No member but the nearest can be near enough.
                        let farthest = distance.min(*self.range.end() as u8 - 1);
                        let is_nearest =
                            |&word: &Node| distances[word as usize] & !IN_USE == farthest;
                        let gather =
                            || graph.links(link).iter().copied().filter(is_nearest).collect();
                        &**self.nearest_members.entry(link).or_insert_with(gather)
                    } else if distance < left {
                        graph.links(link)
                    } else {
                        continue;
                    };
                    work += words.len();
                    // A step keeps its alphabetically first words, and a bucket usually lists those
                    // last.
                    words.iter().rev().copied().filter(is_near).for_each(|word| step.add(word));
                }
            }
        }
        step.finish(in_order);
        work
    }
}

/// The words to try at one step, as they are gathered at the end of `untried`.
struct Step<'w> {
    graph: &'w Graph,
    untried: &'w mut Vec<Choice>,
    start: usize,
    before: u8,
    /// Earlier words have been tried, and later ones are left to `rest`.
    window: Range<WordNumber>,
    /// The first word that was not kept.
    rest: Option<Node>,
}

impl Step<'_> {
    #[inline]
    fn add(&mut self, word: Node) {
        if self.window == ALL_WORDS || self.window.contains(&self.graph.word(word)) {
            self.untried.push(Choice { word, before: self.before, is_rest: false });
            if self.untried.len() - self.start == 2 * KEPT_CHOICES {
                self.drop_later_half();
            }
        }
    }

    #[cold]
    fn drop_later_half(&mut self) {
        let (graph, choices) = (self.graph, &mut self.untried[self.start..]);
        let rest = choices.select_nth_unstable_by_key(KEPT_CHOICES, |c| graph.word(c.word)).1.word;
        (self.rest, self.window.end) = (Some(rest), graph.word(rest));
        self.untried.truncate(self.start + KEPT_CHOICES);
    }

    #[inline]
    fn finish(self, in_order: bool) {
        let Self { graph, untried, start, before, rest, .. } = self;
        if in_order {
            untried[start..].sort_unstable_by_key(|choice| Reverse(graph.word(choice.word)));
        }
        if let Some(word) = rest {
            untried.insert(start, Choice { word, before, is_rest: true });
        }
    }
}
