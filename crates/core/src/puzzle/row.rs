//! The figures of every puzzle that ends in one word, from one search out of it.

use super::figures::is_common;
use crate::dictionary::WordNumber;
use crate::graph::View;
use crate::index::{LocalComponent, prefetch};

/// A word or a bucket, numbered within its component.
pub type LocalNode = u16;

/// Steps, then ladders, then common ladders. The top value of each means that or more.
type Cell = u32;
const COUNT_BITS: u32 = 12;
const MOST_LADDERS: u32 = (1 << COUNT_BITS) - 1;
const MOST_STEPS: u32 = u8::MAX as u32;
/// The cost of the way through a word that is not common.
const BLOCKED: u64 = u64::MAX;

/// What a row knows of one begin word.
pub enum Reading {
    NoLadder,
    Figures {
        steps: u32,
        ladder_count: u64,
        common_ladder_count: u64,
    },
    /// The steps or the ladders are too many for a cell.
    TooLarge,
}

pub struct Row {
    /// One for each begin word.
    cells: Box<[Cell]>,
    /// For each word, the next on the commonest of its common ladders.
    next: Box<[LocalNode]>,
}

impl Row {
    pub fn bytes(begins: usize, words: usize) -> usize {
        size_of::<Self>() + begins * size_of::<Cell>() + words * size_of::<LocalNode>()
    }

    #[inline]
    pub fn fetch(&self, begin: usize) {
        prefetch(&self.cells[begin..=begin]);
    }

    #[inline]
    pub fn read(&self, begin: usize) -> Reading {
        let cell = self.cells[begin];
        match (cell >> (2 * COUNT_BITS), cell >> COUNT_BITS & MOST_LADDERS) {
            (0, _) => Reading::NoLadder,
            (MOST_STEPS, _) | (_, MOST_LADDERS) => Reading::TooLarge,
            (steps, ladders) => Reading::Figures {
                steps,
                ladder_count: ladders.into(),
                common_ladder_count: (cell & MOST_LADDERS).into(),
            },
        }
    }

    #[inline]
    pub fn next(&self, word: LocalNode) -> LocalNode {
        self.next[usize::from(word)]
    }
}

/// The shortest ways from a node to the end.
#[derive(Clone, Copy)]
struct Ways {
    /// All of them in the high half, and the common ones in the low.
    counts: u64,
    /// The least sum of rarities of a common one, above its first word, which is
    /// the order in which the contract ranks them.
    commonest: u64,
}

impl Ways {
    const NONE: Self = Self { counts: 0, commonest: BLOCKED };

    fn capped_counts(self) -> [u32; 2] {
        [(self.counts >> 32) as u32, self.counts as u32].map(|count| count.min(MOST_LADDERS))
    }

    fn new([all, common]: [u32; 2], commonest: u64) -> Self {
        Self { counts: u64::from(all) << 32 | u64::from(common), commonest }
    }
}

/// A compact copy of one component, without the words that the rules remove.
pub struct RowGraph {
    words: Vec<WordNumber>,
    /// What each word adds to [`Ways::commonest`].
    costs: Vec<u64>,
    bounds: Vec<u32>,
    links: Vec<LocalNode>,
}

impl RowGraph {
    pub fn bytes(nodes: usize, links: usize) -> usize {
        size_of::<Self>() + 16 * nodes + links * size_of::<LocalNode>()
    }

    /// The most working memory that the search for one row takes.
    pub fn search_bytes(nodes: usize) -> usize {
        let marks =
            size_of::<Ways>() + size_of::<bool>() + size_of::<Cell>() + 2 * size_of::<LocalNode>();
        // The list of a level's words doubles as it grows.
        nodes * (marks + 2 * size_of::<(usize, Ways)>())
    }

    /// Each node's number must fit a `LocalNode`.
    pub fn new(component: &LocalComponent, view: &View, common_rarity: Option<u32>) -> Self {
        let dictionary = view.dictionary();
        let words: Vec<WordNumber> =
            component.nodes.words.clone().map(|node| component.graph.word(node)).collect();
        let cost = |(node, &word): (u64, &WordNumber)| {
            let cost = u64::from(dictionary.rarity(word)) << LocalNode::BITS | node;
            if is_common(dictionary, common_rarity, word) { cost } else { BLOCKED }
        };
        let is_listed: Vec<bool> = words.iter().map(|&word| view.lists(word)).collect();
        let (mut bounds, mut links) = (vec![0], Vec::new());
        for node in 0..component.node_count() {
            let listed = component.links(node).filter(|&to| is_listed.get(to) != Some(&false));
            links.extend(listed.map(|to| to as LocalNode));
            bounds.push(links.len() as u32);
        }
        links.shrink_to_fit();
        Self { costs: (0..).zip(&words).map(cost).collect(), words, bounds, links }
    }

    /// The node of one of its words.
    pub fn node(&self, word: WordNumber) -> LocalNode {
        self.words.partition_point(|&other| other < word) as LocalNode
    }

    #[inline]
    pub fn word(&self, node: LocalNode) -> WordNumber {
        self.words[usize::from(node)]
    }

    /// Searches out from a listed word. The row has a cell for each of `begins`.
    pub fn row(&self, end: LocalNode, begins: &[LocalNode]) -> Row {
        let (size, nodes) = (self.words.len(), self.bounds.len() - 1);
        let mut search = RowSearch {
            graph: self,
            ways: vec![Ways::NONE; nodes],
            is_seen: vec![false; nodes],
            queue: vec![0; nodes + 1],
            queued: 0,
        };
        let (mut cells, mut next) = (vec![0; size], vec![0; size]);
        next[usize::from(end)] = end;
        search.is_seen[usize::from(end)] = true;
        search.visit(end.into());
        search.ways[usize::from(end)] = Ways::new([1, 1], end.into());
        let (mut start, mut steps, mut level) = (0, 1, Vec::new());
        while start < search.queued {
            // A bucket passes on what reached it at the last level, and adds its words to this one.
            for at in (start..search.queued).take_while(|_| nodes > size) {
                let bucket = usize::from(search.queue[at]);
                if bucket >= size {
                    let ways = search.visit(bucket);
                    search.ways[bucket] = Ways::new(ways.capped_counts(), ways.commonest);
                }
            }
            for at in std::mem::replace(&mut start, search.queued)..search.queued {
                let word = usize::from(search.queue[at]);
                let Some(&cost) = self.costs.get(word) else { continue };
                let onward = search.visit(word);
                let [all, common] = onward.capped_counts();
                cells[word] = (steps.min(MOST_STEPS) << COUNT_BITS | all) << COUNT_BITS | common;
                next[word] = onward.commonest as LocalNode;
                let common = if cost == BLOCKED { 0 } else { common };
                let rarities = onward.commonest >> LocalNode::BITS << LocalNode::BITS;
                let commonest = if common == 0 { BLOCKED } else { rarities.wrapping_add(cost) };
                level.push((word, Ways::new([all, common], commonest)));
            }
            // Held back until now, so that a visit finds ways only at the level before its own.
            level.drain(..).for_each(|(word, ways)| search.ways[word] = ways);
            steps += 1;
        }
        let cells = begins.iter().map(|&begin| cells[usize::from(begin)]).collect();
        Row { cells, next: next.into() }
    }
}

struct RowSearch<'g> {
    graph: &'g RowGraph,
    ways: Vec<Ways>,
    is_seen: Vec<bool>,
    queue: Vec<LocalNode>,
    queued: usize,
}

impl RowSearch<'_> {
    /// Queues a node's new links, and merges the ways of the others, without a branch on either.
    #[inline(always)]
    fn visit(&mut self, node: usize) -> Ways {
        let RowGraph { bounds, links, .. } = self.graph;
        let (mut merged, mut queued) = (Ways::NONE, self.queued);
        let (ways, is_seen) = (&self.ways[..], &mut self.is_seen[..self.ways.len()]);
        for &link in &links[bounds[node] as usize..bounds[node + 1] as usize] {
            let Ways { counts, commonest } = ways[usize::from(link)];
            merged.counts += counts;
            merged.commonest = merged.commonest.min(commonest);
            self.queue[queued] = link;
            queued += usize::from(!std::mem::replace(&mut is_seen[usize::from(link)], true));
        }
        self.queued = queued;
        merged
    }
}
