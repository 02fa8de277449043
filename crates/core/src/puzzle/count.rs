//! Counts a plan's puzzles without finding their ladders, by a breadth-first search from hundreds
//! of *source* words at once, with one bit for each.
//!
//! A source's bit reaches a word at the level that is their par. A second bit travels beside it
//! through common words only. If both arrive together, some ladder at par is common.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;

use super::figures::{detours, is_common};
use super::order::{Block, split_key, split_number};
use super::plan::Plan;
use crate::dictionary::{MAX_LETTERS, WordNumber};
use crate::graph::View;
use crate::index::LocalComponent;
use crate::work::WorkMeter;

const MOST_SOURCES: usize = 512;

/// The pairs that one search counts: those of some source words in one block.
pub struct CountTask {
    block: usize,
    pub component: LocalComponent,
    /// Up to `MOST_SOURCES` of the block's covering offsets.
    sources: Range<u32>,
    pub pair_count: u64,
}

/// The sources that form a pair with the word at this offset. Two words that are both sources form
/// their pair from one side only, so that it is counted once.
#[inline]
fn partners(block: &Block, offset: u32) -> Range<u32> {
    match block.is_covered_by_begins() {
        true if block.end_offsets().contains(&(offset as usize)) => 0..offset,
        false if block.begin_offsets().contains(&(offset as usize)) => offset + 1..u32::MAX,
        _ => 0..0,
    }
}

/// How many pairs are counted from this source.
fn pairs_of(block: &Block, source: usize) -> usize {
    match block.is_covered_by_begins() {
        true => block.end_offsets().end - block.end_offsets().start.max(source + 1),
        false => block.begin_offsets().end.min(source),
    }
}

fn most_tasks(plan: &Plan) -> usize {
    plan.pairs.blocks().len() + plan.pairs.words().len() / MOST_SOURCES
}

/// The most memory that `count_tasks` takes.
pub fn count_tasks_bytes(plan: &Plan) -> usize {
    most_tasks(plan) * size_of::<CountTask>()
}

/// Cuts a plan's pairs into tasks.
pub async fn count_tasks(plan: &Plan, view: &View) -> Vec<CountTask> {
    if plan.positions().is_empty() {
        return Vec::new();
    }
    let (mut tasks, meter) = (Vec::with_capacity(most_tasks(plan)), &mut WorkMeter::default());
    for (number, block) in plan.pairs.blocks().iter().enumerate() {
        let Some(component) = plan.component_of(view, block).await else { continue };
        let Range { start, end } = block.covering_offsets();
        for first in (start..end).step_by(MOST_SOURCES) {
            let sources = first as u32..end.min(first + MOST_SOURCES as u64) as u32;
            let pair_count =
                sources.clone().map(|offset| pairs_of(block, offset as usize) as u64).sum();
            tasks.push(CountTask {
                block: number,
                component: component.clone(),
                sources,
                pair_count,
            });
        }
        meter.pause_if_due(100 + (end - start) as usize).await;
    }
    tasks
}

/// What travels along a link: one cache line. It holds a bit for each of 512 sources or, where
/// some words are not common, both bits for each of 256.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct SourceBits([u64; ALL_LANES]);
const ALL_LANES: usize = MOST_SOURCES / 64;

/// Puzzles by steps and detours.
pub type Counts = BTreeMap<(u32, u32), u64>;

const NOT_AN_END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Word {
    number: WordNumber,
    /// The word's offset in its block, or `NOT_AN_END`.
    offset: u32,
    is_listed: bool,
    is_common: bool,
}

/// One worker's memory for counting, and what it has counted.
#[derive(Default)]
pub struct Tally {
    pub counts: Counts,
    /// The block whose component `words` describes.
    block: Option<usize>,
    words: Vec<Word>,
    /// The `split_key` of each word of that block, by offset. Empty if the plan has no split.
    split_keys: Vec<u64>,
    /// For each word, the sources that have reached it.
    seen: Vec<SourceBits>,
    /// What arrives at this level, and at the next.
    frontiers: [Frontier; 2],
    /// For each word, the places at which it differs from each source, as binary digits.
    differences: Vec<SourceBits>,
}

/// What is on its way to each node, and a bit for each node that has anything.
#[derive(Default)]
struct Frontier {
    bits: Vec<SourceBits>,
    is_touched: Vec<u64>,
}

impl Frontier {
    fn reset(&mut self, nodes: usize) {
        for at in 0..self.is_touched.len() {
            ones(std::mem::take(&mut self.is_touched[at]))
                .for_each(|bit| self.bits[64 * at + bit] = SourceBits::default());
        }
        resize(&mut self.bits, nodes);
        self.is_touched.resize(nodes.div_ceil(64), 0);
    }

    // Inlined into the search, this loop may get no vector instructions.
    #[inline(never)]
    fn send(&mut self, &sent: &SourceBits, to: impl Iterator<Item = usize>) {
        for node in to {
            let held = &mut self.bits[node].0;
            *held = from_fn(|lane| held[lane] | sent.0[lane]);
            self.is_touched[node / 64] |= 1 << (node % 64);
        }
    }

    /// A bucket is no step, so it passes at once to its words all that has reached it.
    fn empty_buckets(&mut self, component: &LocalComponent) -> usize {
        let (words, mut links) = (component.size(), 0);
        for at in words / 64..self.is_touched.len() {
            let buckets = self.is_touched[at] & u64::MAX << words.saturating_sub(64 * at);
            self.is_touched[at] ^= buckets;
            for bucket in ones(buckets).map(|bit| 64 * at + bit) {
                let sent = std::mem::take(&mut self.bits[bucket]);
                links += component.links(bucket).len();
                self.send(&sent, component.links(bucket));
            }
        }
        links
    }
}

/// Grows to the exact size, since doubling would take more memory than was charged.
fn resize(bits: &mut Vec<SourceBits>, count: usize) {
    bits.reserve_exact(count.saturating_sub(bits.len()));
    bits.resize(count, SourceBits::default());
}

#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The binary digits of the most places at which two words of a component can differ.
fn digits(view: &View, component: &LocalComponent) -> usize {
    let letters = view.all_graphs().letters_in(component.graph.word(component.nodes.words.start));
    if view.moves().insert_delete { 0 } else { letters.ilog2() as usize + 1 }
}

impl Tally {
    /// The most memory that counting in this component takes.
    pub fn bytes(view: &View, component: &LocalComponent) -> usize {
        let bits = 3 + digits(view, component);
        let word = size_of::<Word>() + size_of::<u64>();
        component.node_count() * (bits * size_of::<SourceBits>() + word + 1)
    }

    pub async fn add(&mut self, plan: &Plan, view: &View, task: &CountTask, meter: &mut WorkMeter) {
        if self.block.replace(task.block) != Some(task.block) {
            self.read_words(plan, view, task);
            meter.pause_if_due(20 * self.words.len()).await;
        }
        if self.words.iter().all(|word| word.is_common || !word.is_listed) {
            return self.search::<ALL_LANES>(plan, view, task, task.sources.clone(), meter).await;
        }
        for start in task.sources.clone().step_by(MOST_SOURCES / 2) {
            let half = start..task.sources.end.min(start + MOST_SOURCES as u32 / 2);
            self.search::<{ ALL_LANES / 2 }>(plan, view, task, half, meter).await;
        }
    }

    fn read_words(
        &mut self,
        plan: &Plan,
        view: &View,
        CountTask { block, component, .. }: &CountTask,
    ) {
        let word = |number| Word {
            number,
            offset: NOT_AN_END,
            is_listed: view.lists(number),
            is_common: is_common(view.dictionary(), plan.common_rarity(), number),
        };
        self.words.clear();
        self.words.reserve_exact(component.size());
        self.words
            .extend(component.nodes.words.clone().map(|node| word(component.graph.word(node))));
        let ends = plan.pairs.words_of(&plan.pairs.blocks()[*block]);
        if plan.split().is_some() {
            self.split_keys.clear();
            self.split_keys.reserve_exact(ends.len());
            self.split_keys.extend(ends.iter().map(|&end| split_key(view.dictionary().word(end))));
        }
        for (offset, &number) in (0..).zip(ends) {
            if plan.test_ends(view, [number; 2]).is_ok() {
                let node = self.words.partition_point(|word| word.number < number);
                self.words[node].offset = offset;
            }
        }
    }

    async fn search<const LANES: usize>(
        &mut self,
        plan: &Plan,
        view: &View,
        CountTask { block, component, .. }: &CountTask,
        sources: Range<u32>,
        meter: &mut WorkMeter,
    ) {
        let Self { counts, words, split_keys, seen, frontiers, differences, .. } = self;
        let (block, digits) = (&plan.pairs.blocks()[*block], digits(view, component));
        let spell = |word| view.dictionary().word(word);
        let source_words =
            &plan.pairs.words_of(block)[sources.start as usize..sources.end as usize];
        let [mut frontier, mut next] = frontiers.each_mut();
        frontier.reset(component.node_count());
        next.reset(component.node_count());
        seen.clear();
        resize(seen, words.len());
        resize(differences, words.len() * digits);

        // For each place and letter, the sources that have it.
        let mut spellings: HashMap<(usize, char), SourceBits> = HashMap::default();
        for (node, word) in words.iter().enumerate().filter(|(_, w)| sources.contains(&w.offset)) {
            let (source, mut sent) =
                ((word.offset - sources.start) as usize, SourceBits::default());
            let (lane, bit) = (source / 64, 1 << (source % 64));
            (sent.0[lane], sent.0[(LANES + lane) % ALL_LANES]) = (bit, bit);
            seen[node] = sent;
            frontier.send(&sent, component.links(node));
            for spelling in spell(word.number).chars().enumerate() {
                spellings.entry(spelling).or_default().0[lane] |= bit;
            }
        }
        let partners = |word: &Word| {
            let Range { start, end } = partners(block, word.offset);
            start.saturating_sub(sources.start)..end.min(sources.end).saturating_sub(sources.start)
        };
        for (word, sum) in words.iter().zip(differences.chunks_mut(digits.max(1))) {
            if !partners(word).is_empty() {
                sum.fill(SourceBits::default());
                for spelling in spell(word.number).chars().enumerate() {
                    add_one_except(sum, spellings.get(&spelling).copied().unwrap_or_default());
                }
                meter.pause_if_due(60).await;
            }
        }

        let letters = view.all_graphs().letters_in(words[0].number);
        let split = plan.split();
        for steps in 1..=(*plan.options.steps.end()).min(u32::MAX.into()) as u32 {
            meter.spend(3 * frontier.empty_buckets(component));
            let is_counted = plan.test_steps(steps).is_ok();
            // `found` counts this level's puzzles by the steps that their ends alone suggest.
            let (mut found, mut goes_on) = ([0; MAX_LETTERS + 1], false);
            for at in 0..words.len().div_ceil(64) {
                let mut work = 1;
                for node in
                    ones(std::mem::take(&mut frontier.is_touched[at])).map(|bit| 64 * at + bit)
                {
                    let (word, SourceBits(arrived)) =
                        (words[node], std::mem::take(&mut frontier.bits[node]));
                    let seen = &mut seen[node].0;
                    let new: [u64; LANES] = from_fn(|lane| arrived[lane] & !seen[lane]);
                    work += 4;
                    if !word.is_listed || is_empty(new) {
                        continue;
                    }
                    (0..LANES).for_each(|lane| seen[lane] |= new[lane]);
                    let common: [u64; LANES] =
                        from_fn(|lane| new[lane] & arrived[(LANES + lane) % ALL_LANES]);
                    let onward = |lane| match lane < LANES {
                        true => new[lane],
                        false => {
                            if word.is_common {
                                common[lane - LANES]
                            } else {
                                0
                            }
                        }
                    };
                    next.send(&SourceBits(from_fn(onward)), component.links(node));
                    work += 3 * component.links(node).len();
                    if is_empty(common) {
                        continue;
                    }
                    goes_on |= word.is_common;
                    let partners = partners(&word);
                    if !is_counted || partners.is_empty() {
                        continue;
                    }
                    let mut pairs = keep_within(common, partners);
                    if let Some(split) = split {
                        let source_keys = &split_keys[sources.start as usize..];
                        let key = split_keys[word.offset as usize];
                        work += count(pairs) as usize;
                        pairs = keep_in_split(pairs, source_keys, key, split);
                    }
                    if digits > 0 {
                        let most = letters.min(steps as usize);
                        count_by(
                            pairs,
                            &differences[node * digits..][..digits],
                            &mut found[..=most],
                        );
                        work += 5 * most;
                        continue;
                    }
                    for source in (0..LANES)
                        .flat_map(|lane| ones(pairs[lane]).map(move |bit| 64 * lane + bit))
                    {
                        let ends = [source_words[source], word.number].map(spell);
                        found[(steps - detours(view.moves(), ends, steps)) as usize] += 1;
                        work += 40;
                    }
                }
                meter.pause_if_due(work).await;
            }
            for (apparent, puzzles) in (0..).zip(found).filter(|&(_, puzzles)| puzzles > 0) {
                // An anagram changes several places in one step.
                let detours = steps.saturating_sub(apparent);
                if plan.test_detours(steps, detours).is_ok() {
                    *counts.entry((steps, detours)).or_default() += puzzles;
                }
            }
            if !goes_on {
                return;
            }
            std::mem::swap(&mut frontier, &mut next);
        }
    }
}

#[inline(always)]
fn is_empty<const LANES: usize>(bits: [u64; LANES]) -> bool {
    bits.iter().fold(0, |any, lane| any | lane) == 0
}

#[inline(always)]
fn count<const LANES: usize>(bits: [u64; LANES]) -> u64 {
    bits.iter().map(|lane| u64::from(lane.count_ones())).sum()
}

#[inline(always)]
fn keep_within<const LANES: usize>(bits: [u64; LANES], range: Range<u32>) -> [u64; LANES] {
    let from =
        |start: u32, lane: usize| u64::MAX.unbounded_shl(start.saturating_sub(64 * lane as u32));
    if range.start == 0 && range.end as usize == 64 * LANES {
        return bits;
    }
    from_fn(|lane| bits[lane] & from(range.start, lane) & !from(range.end, lane))
}

/// Keeps the sources whose pair with the word of this `key` is in the split.
// Inlined, or given a reference, it slows the search of a count that has no split.
#[inline(never)]
fn keep_in_split<const LANES: usize>(
    mut sources: [u64; LANES],
    source_keys: &[u64],
    key: u64,
    split: &RangeInclusive<u64>,
) -> [u64; LANES] {
    let (min, span) = (*split.start(), split.end() - split.start());
    for (bits, keys) in sources.iter_mut().zip(source_keys.chunks(64)) {
        for bit in ones(*bits) {
            // The outcome is random, so a branch on it would often be mispredicted.
            let is_outside = split_number([keys[bit], key]).wrapping_sub(min) > span;
            *bits ^= u64::from(is_outside) << bit;
        }
    }
    sources
}

/// `digits` holds a binary counter for each source. This adds one to all but those in `except`.
#[inline]
fn add_one_except(digits: &mut [SourceBits], SourceBits(except): SourceBits) {
    let mut carry = except.map(|bits| !bits);
    for SourceBits(digit) in digits {
        (*digit, carry) =
            (from_fn(|lane| digit[lane] ^ carry[lane]), from_fn(|lane| digit[lane] & carry[lane]));
    }
}

/// Adds each of `sources` to the entry of `counts` for its counter in `digits`, which is at least
/// 1. The last entry also takes the higher counters.
#[inline(always)]
fn count_by<const LANES: usize>(
    mut sources: [u64; LANES],
    digits: &[SourceBits],
    counts: &mut [u64],
) {
    let last = counts.len() - 1;
    for (number, sum) in counts[..last].iter_mut().enumerate().skip(1) {
        let mut matching = sources;
        for (place, SourceBits(digit)) in digits.iter().enumerate() {
            let flip = (number as u64 >> place & 1).wrapping_sub(1);
            matching = from_fn(|lane| matching[lane] & (digit[lane] ^ flip));
        }
        // Few pairs differ in few places, and the test costs less than the count.
        if !is_empty(matching) {
            *sum += count(matching);
            sources = from_fn(|lane| sources[lane] ^ matching[lane]);
        }
    }
    counts[last] += count(sources);
}
