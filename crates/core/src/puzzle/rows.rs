//! A row for each end word of a plan, so that judging a pair is one read.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use super::pairs::Pair;
use super::plan::Plan;
use super::row::{LocalNode, Row, RowGraph};
use crate::dictionary::WordNumber;
use crate::graph::{Filter, Moves, View};
use crate::index::LocalComponent;
use crate::work::{Lease, WorkMeter};

/// A block with fewer words has too few pairs to matter.
const FEWEST_SEATS: usize = 24;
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

/// Which blocks would get rows, and at what price.
#[derive(Default)]
pub struct RowLayout {
    /// Each one's number, its component, and the work of one row.
    blocks: Vec<(usize, LocalComponent, usize)>,
    pub bytes: usize,
    /// Of building every row.
    pub work: u64,
    /// How many of the plan's pairs they hold, from 0 to 1.
    pub share: f64,
}

impl RowLayout {
    /// Takes the blocks in order, passing over any that would not fit in `most_bytes`.
    pub async fn new(plan: &Plan, view: &View, most_bytes: usize, meter: &mut WorkMeter) -> Self {
        let mut layout = Self { bytes: view.filter().bytes(), ..Self::default() };
        // Every worker may be searching for a row at once, in the largest block.
        let (workers, mut searches) = (view.executor().workers(), 0);
        for (number, block) in plan.pairs.blocks().iter().enumerate() {
            meter.pause_if_due(1).await;
            let seats = plan.pairs.words_of(block);
            if seats.len() < FEWEST_SEATS {
                continue;
            }
            let Some(component) = plan.component_of(view, block).await else { continue };
            let nodes = component.node_count();
            if nodes > LocalNode::MAX.into() {
                continue;
            }
            let links: usize = (0..nodes).map(|node| component.links(node).len()).sum();
            meter.spend(nodes);
            let (ends, work) = (block.end_seats().len(), links + NODE_WORK * nodes);
            let more_searches = (workers * RowGraph::search_bytes(nodes)).saturating_sub(searches);
            let bytes = more_searches
                + RowGraph::bytes(nodes, links)
                + seats.len() * (size_of::<LocalNode>() + size_of::<OnceLock<Row>>())
                + ends * Row::bytes(block.begin_seats().len(), component.size());
            if work <= MOST_ROW_WORK && layout.bytes + bytes <= most_bytes {
                layout.blocks.push((number, component, work));
                layout.bytes += bytes;
                searches += more_searches;
                layout.work += (ends * work) as u64;
                layout.share += block.pair_count() as f64 / plan.pairs.count() as f64;
            }
        }
        layout
    }

    /// `held` pays for every row, though each is built only when it is first read.
    pub async fn build(self, plan: &Plan, view: &View, held: Lease, meter: &mut WorkMeter) -> Rows {
        let mut blocks = Vec::with_capacity(self.blocks.len());
        for (number, component, row_work) in self.blocks {
            let graph = RowGraph::new(&component, view, plan.common_rarity());
            let block = &plan.pairs.blocks()[number];
            let seats: Vec<LocalNode> =
                plan.pairs.words_of(block).iter().map(|&word| graph.node(word)).collect();
            let rows = seats.iter().map(|_| OnceLock::new()).collect();
            let begins = block.begin_seats().len();
            blocks.push(BlockRows { number, graph, seats, begins, rows, row_work });
            meter.pause_if_due(row_work).await;
        }
        Rows { blocks, share: self.share, _held: held }
    }
}

/// Workers share these, and so may plans that have one [`RowsKey`].
pub struct Rows {
    blocks: Vec<BlockRows>,
    /// How many of the plan's pairs they hold, from 0 to 1.
    pub share: f64,
    _held: Lease,
}

impl Rows {
    #[inline]
    pub(super) fn of(&self, pair: &Pair) -> Option<&BlockRows> {
        let at = self.blocks.binary_search_by_key(&pair.block, |rows| rows.number).ok()?;
        Some(&self.blocks[at])
    }
}

pub(super) struct BlockRows {
    number: usize,
    graph: RowGraph,
    /// Each seat's node. The first `begins` of them may begin a puzzle.
    seats: Vec<LocalNode>,
    begins: usize,
    /// By the seat of their end.
    rows: Vec<OnceLock<Row>>,
    row_work: usize,
}

impl BlockRows {
    #[inline]
    pub fn fetch(&self, pair: &Pair) {
        self.rows[pair.seats[1]].get().inspect(|row| row.fetch(pair.seats[0]));
    }

    /// A pair's row if it exists already, with the node of its begin.
    #[inline]
    pub fn built_row(&self, pair: &Pair) -> Option<(&Row, LocalNode)> {
        Some((self.rows[pair.seats[1]].get()?, self.seats[pair.seats[0]]))
    }

    /// The row of a pair whose end is listed.
    #[inline]
    pub fn row(&self, pair: &Pair, meter: &mut WorkMeter) -> &Row {
        self.rows[pair.seats[1]].get_or_init(|| {
            meter.spend(self.row_work);
            self.graph.row(self.seats[pair.seats[1]], &self.seats[..self.begins])
        })
    }

    /// The commonest of a pair's common ladders, if it has some and `row` is its own.
    #[inline]
    pub fn ladder(&self, pair: &Pair, row: &Row, steps: u32) -> Vec<WordNumber> {
        let mut node = self.seats[pair.seats[0]];
        let mut step = |_| {
            let next = row.next(node);
            self.graph.word(std::mem::replace(&mut node, next))
        };
        (0..steps + 1).map(&mut step).collect()
    }
}
