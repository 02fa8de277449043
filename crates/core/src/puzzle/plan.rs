//! One request for puzzles: its candidates, and what rules some of them out.

use std::mem::take;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use super::ends::{PairMaker, PlanMemory, Pool, UnusablePool};
use super::filters::ExcludedPairs;
use super::options::{NO_POSITIONS, PuzzleOptions, UNBOUNDED, equal_part, overlap};
use super::order::{Block, Pairs, Shuffle};
use crate::dictionary::{FIND_WORK, WordNumber};
use crate::graph::{View, WordLengths};
use crate::index::LocalComponent;
use crate::work::{Lease, WorkMeter};

/// The candidates of one request, in their seeded order. Workers share it.
#[derive(Clone)]
pub struct Plan {
    /// The options without their lists of words, which the fields below hold as numbers.
    pub(super) options: PuzzleOptions,
    pub(super) pairs: Arc<Pairs>,
    /// The graphs that its pairs are in.
    pub lengths: WordLengths,
    /// The letters in each end, for one group of a set that is balanced by them. The other lengths'
    /// pairs keep their positions.
    pub(super) only_length: Option<u64>,
    pub(super) shuffle: Shuffle,
    /// The words allowed at the begin, and at the end.
    pub(super) pools: Arc<[Pool; 2]>,
    pub(super) excluded: Arc<ExcludedPairs>,
    /// A bit for each word that no further puzzle may have as an end. Bits are set in sequence
    /// order, so a worker that sees one skips a pair that would have been dropped later anyway.
    /// Empty if the request can rule out no end.
    ruled_out: Arc<[AtomicU64]>,
    _held: Arc<Lease>,
}

impl Plan {
    /// The rarity limits in `options` must be settled already, and its rules be those of `view`.
    pub async fn new(
        view: &View,
        mut options: PuzzleOptions,
        memory: PlanMemory<'_>,
        meter: &mut WorkMeter,
    ) -> Result<Self, UnusablePool> {
        let dictionary = view.dictionary();
        let begins = Pool::read(view, "begin_words", take(&mut options.begin_words), meter).await?;
        let ends = Pool::read(view, "end_words", take(&mut options.end_words), meter).await?;
        let maker = PairMaker { view, options: &options, pools: [&begins, &ends], memory };
        let (mut lengths, pairs) = (maker.graph_lengths(), maker.pairs(meter).await);
        if options.related && !view.moves().insert_delete {
            let present: HashSet<_> =
                pairs.words().iter().map(|&word| view.all_graphs().letters_in(word)).collect();
            lengths.retain(|letters| present.contains(letters));
        }
        options.positions = options.positions_among(pairs.count());

        let rules_out = options.distinct_endpoints || !options.exclude_endpoints.is_empty();
        let ruled_out = if rules_out { dictionary.word_count().div_ceil(64) } else { 0 };
        let mut held = memory.call_memory.lease();
        view.executor().reserve(&mut held, ruled_out * size_of::<AtomicU64>()).await;
        let mut excluded = ExcludedPairs::default();
        for (begin, end) in take(&mut options.exclude) {
            if let Some((a, b)) = dictionary.find_raw(&begin).zip(dictionary.find_raw(&end)) {
                excluded.insert(a, b);
            }
            meter.pause_if_due(2 * FIND_WORK).await;
        }
        // These tables replace the request's strings, which were charged already, so they need not
        // wait for memory.
        held.grow(excluded.bytes() + begins.bytes() + ends.bytes() + view.filter().bytes());

        let excluded_ends = take(&mut options.exclude_endpoints);
        let plan = Self {
            shuffle: Shuffle::new(pairs.count(), options.seed),
            pairs,
            lengths: lengths.into_iter().collect(),
            only_length: None,
            pools: Arc::new([begins, ends]),
            excluded: Arc::new(excluded),
            ruled_out: (0..ruled_out).map(|_| AtomicU64::new(0)).collect(),
            _held: Arc::new(held),
            options,
        };
        for word in excluded_ends {
            dictionary.find_raw(&word).into_iter().for_each(|word| plan.rule_out(word));
            meter.pause_if_due(FIND_WORK).await;
        }
        Ok(plan.narrowed(view, &UNBOUNDED, &UNBOUNDED))
    }

    /// The part of the plan whose steps and difficulty are also in these ranges.
    pub fn narrowed(
        mut self,
        view: &View,
        steps: &RangeInclusive<u64>,
        difficulty: &RangeInclusive<u64>,
    ) -> Self {
        let options = &mut self.options;
        options.difficulty = overlap(&options.difficulty, difficulty);
        // Detours are fewer than steps, so difficulty bounds steps on both sides.
        let (least, most) = options.difficulty.clone().into_inner();
        options.steps =
            overlap(&overlap(&options.steps, steps), &(least.div_ceil(2).max(1)..=most));
        if is_hopeless(view, options, &self.pairs) {
            options.positions = NO_POSITIONS;
        }
        self
    }

    /// The part of the plan whose ends both have this many letters.
    pub fn of_length(mut self, view: &View, letters: u64) -> Self {
        let has_length = |&word| view.all_graphs().letters_in(word) as u64 == letters;
        if !self.pairs.words().iter().any(has_length) {
            self.options.positions = NO_POSITIONS;
        }
        Self { only_length: Some(letters), ..self }
    }

    /// Whether no run of three words may come twice.
    pub fn has_distinct_runs(&self) -> bool {
        self.options.distinct_runs
    }

    /// The rarest word that counts as common.
    pub fn common_rarity(&self) -> Option<u32> {
        self.options.common_rarity.or(None)
    }

    pub fn wants_clues(&self) -> bool {
        self.options.clues
    }

    /// The begin word and the end word that every puzzle has, if any, and that may therefore recur.
    pub fn lone_words(&self) -> [Option<WordNumber>; 2] {
        self.pools.each_ref().map(|pool| pool.lone_word)
    }

    /// Every position is below this.
    pub fn position_count(&self) -> u64 {
        self.pairs.count()
    }

    /// The positions to examine.
    pub fn positions(&self) -> Range<u64> {
        let within = |position: u64| position.min(self.position_count());
        within(*self.options.positions.start())
            ..within(self.options.positions.end().saturating_add(1))
    }

    /// Cuts the plan's positions into equal parts, and keeps the one with this number.
    pub fn keep_part(&mut self, part: (u64, u64)) {
        self.options.positions = equal_part(self.positions(), part);
    }

    /// The component of the whole dictionary that a block's words are in.
    pub(super) async fn component_of(&self, view: &View, block: &Block) -> Option<LocalComponent> {
        let word = self.pairs.words_of(block)[0];
        let graph = view.unfiltered_graph(view.all_graphs().letters_in(word)).await;
        let found = graph.find(view.dictionary().word(word).as_bytes())?;
        Some(LocalComponent::new(graph, found.component))
    }

    /// Applies `distinct_endpoints` to the next puzzle of the sequence.
    #[inline]
    pub fn claim_ends(&self, ends: [WordNumber; 2]) -> bool {
        if !self.options.distinct_endpoints {
            return true;
        }
        let free = !ends.iter().any(|&word| self.is_ruled_out(word));
        let claimed =
            ends.into_iter().filter(|&word| free && !self.lone_words().contains(&Some(word)));
        claimed.for_each(|word| self.rule_out(word));
        free
    }

    fn rule_out(&self, word: WordNumber) {
        self.ruled_out[word as usize / 64].fetch_or(1 << (word % 64), Relaxed);
    }

    #[inline]
    pub(super) fn is_ruled_out(&self, word: WordNumber) -> bool {
        self.ruled_out
            .get(word as usize / 64)
            .is_some_and(|bits| bits.load(Relaxed) >> (word % 64) & 1 == 1)
    }
}

/// Whether the ranges alone rule out every pair, so that none need be examined.
fn is_hopeless(view: &View, options: &PuzzleOptions, pairs: &Pairs) -> bool {
    let PuzzleOptions { steps, ladder_count, common_ladder_count, detours, rarity, .. } = options;
    let ends = || pairs.words().iter().map(|&word| view.dictionary().rarity(word));
    let rarest_inner =
        view.all_graphs().highest_rarity().min(options.common_rarity.or(None).unwrap_or(u32::MAX));
    [steps, ladder_count, common_ladder_count].iter().any(|range| *range.end() == 0)
        || steps.is_empty()
        || options.difficulty.is_empty()
        || detours.start().saturating_add(*steps.start()) > *options.difficulty.end()
        || common_ladder_count.start() > ladder_count.end()
        || detours.start() > steps.end()
        || ends().all(|end| u64::from(end) > *rarity.end())
        || [rarest_inner].into_iter().chain(ends()).all(|word| u64::from(word) < *rarity.start())
}
