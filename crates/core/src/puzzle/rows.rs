//! A *row* holds the figures of every puzzle that ends in one word, from one search out of that
//! word. With a row for each end word of a plan, examining a pair takes one read.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use super::figures::is_common;
use super::order::Pair;
use super::plan::Plan;
use crate::dictionary::WordNumber;
use crate::graph::{Filter, Moves, View};
use crate::index::{LocalComponent, prefetch};
use crate::work::{Lease, WorkMeter};

/// A block with fewer words has too few pairs to matter.
const FEWEST_WORDS: usize = 24;
/// A row is built without a pause, so this bounds how long it keeps a worker.
const MOST_ROW_WORK: usize = 1 << 20;
/// The work of a row for each node, beside its links.
const NODE_WORK: usize = 4;

/// All that the rows of a plan with no pools, and without `related`, depend on, within one dictionary.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RowsKey {
    moves: Moves,
    filter: Filter,
    word_length: RangeInclusive<u64>,
    /// Of the ends, and of the inner words.
    rarities: [Option<u32>; 2],
}

impl RowsKey {
    pub fn of(plan: &Plan, view: &View) -> Option<Self> {
        let options = &plan.options;
        (!options.related && !plan.pools.iter().any(|pool| pool.is_given())).then(|| Self {
            moves: view.moves(),
            filter: view.filter().clone(),
            word_length: options.word_length.clone(),
            rarities: [options.endpoint_rarity, options.common_rarity].map(|limit| limit.or(None)),
        })
    }
}

/// Which blocks would get rows, and the memory and work that those would take.
#[derive(Default)]
pub struct RowsEstimate {
    /// Each block's number, its component, and the work of one row.
    blocks: Vec<(usize, LocalComponent, usize)>,
    pub bytes: usize,
    /// The work of building every row.
    pub work: u64,
    /// The fraction of the plan's pairs that the rows cover.
    pub coverage: f64,
}

impl RowsEstimate {
    /// Takes the blocks in order, passing over any that would not fit in `most_bytes`.
    pub async fn new(plan: &Plan, view: &View, most_bytes: usize, meter: &mut WorkMeter) -> Self {
        let mut estimate = Self { bytes: view.filter().bytes(), ..Self::default() };
        // Every worker may be searching for a row at once, in the largest block.
        let (workers, mut searches) = (view.executor().workers(), 0);
        for (number, block) in plan.pairs.blocks().iter().enumerate() {
            meter.pause_if_due(1).await;
            let offsets = plan.pairs.words_of(block);
            if offsets.len() < FEWEST_WORDS {
                continue;
            }
            let Some(component) = plan.component_of(view, block).await else { continue };
            let nodes = component.node_count();
            if nodes > LocalNode::MAX.into() {
                continue;
            }
            let links: usize = (0..nodes).map(|node| component.links(node).len()).sum();
            meter.spend(nodes);
            let (ends, work) = (block.end_offsets().len(), links + NODE_WORK * nodes);
            let more_searches = (workers * RowGraph::search_bytes(nodes)).saturating_sub(searches);
            let bytes = more_searches
                + RowGraph::bytes(nodes, links)
                + offsets.len() * (size_of::<LocalNode>() + size_of::<OnceLock<FigureRow>>())
                + ends * FigureRow::bytes(block.begin_offsets().len(), component.size());
            if work <= MOST_ROW_WORK && estimate.bytes + bytes <= most_bytes {
                estimate.blocks.push((number, component, work));
                estimate.bytes += bytes;
                searches += more_searches;
                estimate.work += (ends * work) as u64;
                estimate.coverage += block.pair_count() as f64 / plan.pairs.count() as f64;
            }
        }
        estimate
    }

    /// `held` pays for every row, though each is built only when it is first read.
    pub async fn build(
        self,
        plan: &Plan,
        view: &View,
        held: Lease,
        meter: &mut WorkMeter,
    ) -> FigureRows {
        let mut blocks = Vec::with_capacity(self.blocks.len());
        for (number, component, row_work) in self.blocks {
            let graph = RowGraph::new(&component, view, plan.common_rarity());
            let block = &plan.pairs.blocks()[number];
            let offsets: Vec<LocalNode> =
                plan.pairs.words_of(block).iter().map(|&word| graph.node(word)).collect();
            let rows = offsets.iter().map(|_| OnceLock::new()).collect();
            let begins = block.begin_offsets().len();
            blocks.push(BlockRows { number, graph, offsets, begins, rows, row_work });
            meter.pause_if_due(row_work).await;
        }
        FigureRows { blocks, coverage: self.coverage, _held: held }
    }
}

/// The rows of a plan. Workers coverage them, and so may plans that have one [`RowsKey`].
pub struct FigureRows {
    blocks: Vec<BlockRows>,
    /// The fraction of the plan's pairs that the rows cover.
    pub coverage: f64,
    _held: Lease,
}

impl FigureRows {
    #[inline]
    pub(super) fn of(&self, pair: &Pair) -> Option<&BlockRows> {
        let at = self.blocks.binary_search_by_key(&pair.block, |rows| rows.number).ok()?;
        Some(&self.blocks[at])
    }
}

pub(super) struct BlockRows {
    number: usize,
    graph: RowGraph,
    /// The node of each of the block's words. The first `begins` of them may begin a puzzle.
    offsets: Vec<LocalNode>,
    begins: usize,
    /// The rows, by the offset of their end word.
    rows: Vec<OnceLock<FigureRow>>,
    row_work: usize,
}

impl BlockRows {
    #[inline]
    pub fn fetch(&self, pair: &Pair) {
        self.rows[pair.offsets[1]].get().inspect(|row| row.fetch(pair.offsets[0]));
    }

    /// A pair's row if it exists already, with the node of its begin.
    #[inline]
    pub fn built_row(&self, pair: &Pair) -> Option<(&FigureRow, LocalNode)> {
        Some((self.rows[pair.offsets[1]].get()?, self.offsets[pair.offsets[0]]))
    }

    /// The row of a pair whose end is listed.
    #[inline]
    pub fn row(&self, pair: &Pair, meter: &mut WorkMeter) -> &FigureRow {
        self.rows[pair.offsets[1]].get_or_init(|| {
            meter.spend(self.row_work);
            self.graph.row(self.offsets[pair.offsets[1]], &self.offsets[..self.begins])
        })
    }

    /// The commonest of a pair's common ladders, if it has some and `row` is its own.
    #[inline]
    pub fn ladder(&self, pair: &Pair, row: &FigureRow, steps: u32) -> Vec<WordNumber> {
        let mut node = self.offsets[pair.offsets[0]];
        let mut step = |_| {
            let next = row.next(node);
            self.graph.word(std::mem::replace(&mut node, next))
        };
        (0..steps + 1).map(&mut step).collect()
    }
}

/// A word or a bucket, numbered within its component.
pub(super) type LocalNode = u16;

/// Three fields, from the high bits down: steps, ladders and common ladders. The top value of each
/// means that or more.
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

pub struct FigureRow {
    /// One for each begin word.
    cells: Box<[Cell]>,
    /// For each word, the next on the commonest of its common ladders.
    next: Box<[LocalNode]>,
}

impl FigureRow {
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
    /// The number of ways in the high half, and of common ways in the low.
    counts: u64,
    /// The commonest of the common ways: its sum of rarities in the high bits, and its first word
    /// in the low. Comparing these numbers ranks ways as the contract does.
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
struct RowGraph {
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
    pub fn row(&self, end: LocalNode, begins: &[LocalNode]) -> FigureRow {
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
            // A level's ways are stored only once it is complete, so that a visit merges only those
            // of the level before.
            level.drain(..).for_each(|(word, ways)| search.ways[word] = ways);
            steps += 1;
        }
        let cells = begins.iter().map(|&begin| cells[usize::from(begin)]).collect();
        FigureRow { cells, next: next.into() }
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
