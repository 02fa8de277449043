//! Counts one block's puzzles without finding their ladders, by a breadth-first search from
//! hundreds of words at once, one bit for each.
//!
//! A source's bit reaches a word at the level that is their par. A second bit travels beside it
//! through common words only. If both arrive together, some ladder at par is common.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::figures::{detours, is_common};
use super::plan::Plan;
use super::shares::{MOST_SOURCES, Share, partners};
use crate::dictionary::{MAX_LETTERS, WordNumber};
use crate::graph::View;
use crate::index::LocalComponent;
use crate::work::WorkMeter;

/// What travels along a link: one cache line. It holds a bit for each of 512 sources or, where
/// some words are not common, both bits for each of 256.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Wave([u64; WAVE_LANES]);
const WAVE_LANES: usize = MOST_SOURCES / 64;

/// Puzzles by steps and detours.
pub type Counts = BTreeMap<(u32, u32), u64>;

const NO_SEAT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Word {
    number: WordNumber,
    /// `NO_SEAT` unless it may be an end.
    seat: u32,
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
    /// For each word, the sources that have reached it.
    seen: Vec<Wave>,
    /// What arrives at this level, and at the next.
    fronts: [Front; 2],
    /// For each word, the places at which it differs from each source, as binary digits.
    differences: Vec<Wave>,
}

/// What is on its way to each node, and a bit for each node that has anything.
#[derive(Default)]
struct Front {
    waves: Vec<Wave>,
    is_touched: Vec<u64>,
}

impl Front {
    fn reset(&mut self, nodes: usize) {
        for at in 0..self.is_touched.len() {
            ones(std::mem::take(&mut self.is_touched[at]))
                .for_each(|bit| self.waves[64 * at + bit] = Wave::default());
        }
        resize(&mut self.waves, nodes);
        self.is_touched.resize(nodes.div_ceil(64), 0);
    }

    #[inline(always)]
    fn send(&mut self, wave: Wave, to: impl Iterator<Item = usize>) {
        for node in to {
            let held = &mut self.waves[node].0;
            *held = from_fn(|lane| held[lane] | wave.0[lane]);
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
                let wave = std::mem::take(&mut self.waves[bucket]);
                links += component.links(bucket).len();
                self.send(wave, component.links(bucket));
            }
        }
        links
    }
}

/// Takes no more memory than was charged.
fn resize(waves: &mut Vec<Wave>, count: usize) {
    waves.reserve_exact(count.saturating_sub(waves.len()));
    waves.resize(count, Wave::default());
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
        let waves = 3 + digits(view, component);
        component.node_count() * (waves * size_of::<Wave>() + size_of::<Word>() + 1)
    }

    pub async fn add(&mut self, plan: &Plan, view: &View, share: &Share, meter: &mut WorkMeter) {
        if self.block.replace(share.block) != Some(share.block) {
            self.read_words(plan, view, share);
            meter.pause_if_due(20 * self.words.len()).await;
        }
        if self.words.iter().all(|word| word.is_common || !word.is_listed) {
            return self
                .search::<WAVE_LANES>(plan, view, share, share.sources.clone(), meter)
                .await;
        }
        for start in share.sources.clone().step_by(MOST_SOURCES / 2) {
            let half = start..share.sources.end.min(start + MOST_SOURCES as u32 / 2);
            self.search::<{ WAVE_LANES / 2 }>(plan, view, share, half, meter).await;
        }
    }

    fn read_words(&mut self, plan: &Plan, view: &View, Share { block, component, .. }: &Share) {
        let word = |number| Word {
            number,
            seat: NO_SEAT,
            is_listed: view.lists(number),
            is_common: is_common(view.dictionary(), plan.common_rarity(), number),
        };
        self.words.clear();
        self.words.reserve_exact(component.size());
        self.words
            .extend(component.nodes.words.clone().map(|node| word(component.graph.word(node))));
        for (seat, &number) in (0..).zip(plan.pairs.words_of(&plan.pairs.blocks()[*block])) {
            if plan.test_ends(view, [number; 2]).is_ok() {
                let node = self.words.partition_point(|word| word.number < number);
                self.words[node].seat = seat;
            }
        }
    }

    async fn search<const LANES: usize>(
        &mut self,
        plan: &Plan,
        view: &View,
        Share { block, component, .. }: &Share,
        sources: Range<u32>,
        meter: &mut WorkMeter,
    ) {
        let Self { counts, words, seen, fronts, differences, .. } = self;
        let (block, digits) = (&plan.pairs.blocks()[*block], digits(view, component));
        let spell = |word| view.dictionary().word(word);
        let source_words =
            &plan.pairs.words_of(block)[sources.start as usize..sources.end as usize];
        let [mut front, mut next] = fronts.each_mut();
        front.reset(component.node_count());
        next.reset(component.node_count());
        seen.clear();
        resize(seen, words.len());
        resize(differences, words.len() * digits);

        // For each place and letter, the sources that have it.
        let mut spellings: HashMap<(usize, char), Wave> = HashMap::default();
        for (node, word) in words.iter().enumerate().filter(|(_, w)| sources.contains(&w.seat)) {
            let (source, mut wave) = ((word.seat - sources.start) as usize, Wave::default());
            let (lane, bit) = (source / 64, 1 << (source % 64));
            (wave.0[lane], wave.0[(LANES + lane) % WAVE_LANES]) = (bit, bit);
            seen[node] = wave;
            front.send(wave, component.links(node));
            for spelling in spell(word.number).chars().enumerate() {
                spellings.entry(spelling).or_default().0[lane] |= bit;
            }
        }
        let partners = |word: &Word| {
            let Range { start, end } = partners(block, word.seat);
            start.saturating_sub(sources.start)..end.min(sources.end).saturating_sub(sources.start)
        };
        for (word, sum) in words.iter().zip(differences.chunks_mut(digits.max(1))) {
            if !partners(word).is_empty() {
                sum.fill(Wave::default());
                for spelling in spell(word.number).chars().enumerate() {
                    add_one_except(sum, spellings.get(&spelling).copied().unwrap_or_default());
                }
                meter.pause_if_due(60).await;
            }
        }

        let letters = view.all_graphs().letters_in(words[0].number);
        for steps in 1..=(*plan.options.steps.end()).min(u32::MAX.into()) as u32 {
            meter.spend(3 * front.empty_buckets(component));
            let is_counted = plan.test_steps(steps).is_ok();
            // By the steps that the ends alone suggest.
            let (mut found, mut goes_on) = ([0; MAX_LETTERS + 1], false);
            for at in 0..words.len().div_ceil(64) {
                let mut work = 1;
                for node in ones(std::mem::take(&mut front.is_touched[at])).map(|bit| 64 * at + bit)
                {
                    let (word, Wave(arrived)) =
                        (words[node], std::mem::take(&mut front.waves[node]));
                    let seen = &mut seen[node].0;
                    let new: [u64; LANES] = from_fn(|lane| arrived[lane] & !seen[lane]);
                    work += 4;
                    if !word.is_listed || is_empty(new) {
                        continue;
                    }
                    (0..LANES).for_each(|lane| seen[lane] |= new[lane]);
                    let common: [u64; LANES] =
                        from_fn(|lane| new[lane] & arrived[(LANES + lane) % WAVE_LANES]);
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
                    next.send(Wave(from_fn(onward)), component.links(node));
                    work += 3 * component.links(node).len();
                    if is_empty(common) {
                        continue;
                    }
                    goes_on |= word.is_common;
                    let partners = partners(&word);
                    if !is_counted || partners.is_empty() {
                        continue;
                    }
                    let pairs = keep_within(common, partners);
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
            std::mem::swap(&mut front, &mut next);
        }
    }
}

#[inline(always)]
fn is_empty<const LANES: usize>(bits: [u64; LANES]) -> bool {
    bits.iter().fold(0, |any, lane| any | lane) == 0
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

/// Adds one to the number of every source but some.
#[inline]
fn add_one_except(digits: &mut [Wave], Wave(except): Wave) {
    let mut carry = except.map(|bits| !bits);
    for Wave(digit) in digits {
        (*digit, carry) =
            (from_fn(|lane| digit[lane] ^ carry[lane]), from_fn(|lane| digit[lane] & carry[lane]));
    }
}

/// Counts some sources by their number, which is at least 1. The last count also takes those above it.
#[inline(always)]
fn count_by<const LANES: usize>(mut sources: [u64; LANES], digits: &[Wave], counts: &mut [u64]) {
    let count =
        |bits: [u64; LANES]| bits.iter().map(|lane| u64::from(lane.count_ones())).sum::<u64>();
    let last = counts.len() - 1;
    for (number, sum) in counts[..last].iter_mut().enumerate().skip(1) {
        let mut matching = sources;
        for (place, Wave(digit)) in digits.iter().enumerate() {
            let flip = (number as u64 >> place & 1).wrapping_sub(1);
            matching = from_fn(|lane| matching[lane] & (digit[lane] ^ flip));
        }
        *sum += count(matching);
        sources = from_fn(|lane| sources[lane] ^ matching[lane]);
    }
    counts[last] += count(sources);
}
