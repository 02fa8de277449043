//! Counts, exactly, the walks through each word, as words are ruled out.

use std::ops::Range;

use foldhash::HashMap;
use num_bigint::BigUint;

use super::ladders::{FAN, Ladders};
use super::walks::Walks;
use crate::dictionary::WordNumber;
use crate::work::{WorkMeter, WorkingMemory};

/// The work of adding one count, beside its digits.
const ADD: usize = 10;
/// What a count takes beside its digits, in a list or a table that may have just doubled.
const COUNT_BYTES: usize = 80;
/// What a section takes for each of its levels, beside a choice of its next given.
const LEVEL_BYTES: usize = 256;

/// The part of some walks that lies between two words which all of them have.
pub struct Section<'l> {
    ladders: &'l Ladders<'l>,
    twins: &'l [u32],
    /// The steps to its first word.
    first_steps: u32,
    /// The rungs of each level. The first and the last have one.
    levels: Vec<Range<usize>>,
    /// For each rung from the first, whether it is ruled out.
    is_out: Vec<bool>,
}

/// For each inner level, its steps and the ways through each of its words.
type WaysByLevel = Vec<(u32, Vec<(WordNumber, BigUint)>)>;

impl Walks<'_> {
    /// The sections that offer a choice. The memory is for them, and for counting one at a time.
    pub async fn sections(&self) -> (Vec<Section<'_>>, WorkingMemory) {
        let Self { links: ladders, levels, twins } = self;
        let shared: Vec<usize> =
            (0..levels.len()).filter(|&steps| levels[steps].len() == 1).collect();
        let section = |ends: &[usize]| Section {
            ladders,
            twins,
            first_steps: ends[0] as u32,
            levels: levels[ends[0]..=ends[1]].to_vec(),
            is_out: vec![false; levels[ends[1]].end - levels[ends[0]].start],
        };
        let choices = shared.windows(2).filter(|ends| ends[1] > ends[0] + 1);
        let counting = choices.clone().map(|ends| counting_bytes(&levels[ends[0]..=ends[1]])).max();
        let mut memory = WorkingMemory::default();
        let bytes = LEVEL_BYTES * levels.len() + ladders.rungs.len() + counting.unwrap_or(0);
        memory.grow(*ladders.executor, bytes).await;
        (choices.map(section).collect(), memory)
    }
}

/// The most that `count_ways` allocates for these levels.
fn counting_bytes(levels: &[Range<usize>]) -> usize {
    // The ways are at most the product of the levels' sizes.
    let bits: u32 = levels.iter().map(|level| level.len().next_power_of_two().ilog2()).sum();
    let rungs: usize = levels.iter().map(Range::len).sum();
    // Each rung has its ways onward, before and through; a fourth count covers the fans.
    4 * rungs * (COUNT_BYTES + bits as usize / 8)
}

impl Section<'_> {
    /// Rules out the other words that are this many steps from the begin word.
    pub fn keep(&mut self, steps: u32, keeps: impl Fn(WordNumber) -> bool) {
        for rung in self.levels[(steps - self.first_steps) as usize].clone() {
            self.is_out[rung - self.levels[0].start] |= !keeps(self.ladders.rungs[rung].word);
        }
    }

    /// All the ways through the section, and those through each word that has any.
    pub async fn count_ways(&self, meter: &mut WorkMeter) -> (BigUint, WaysByLevel) {
        let (onward, before) = (self.ways_onward(meter).await, self.ways_before(meter).await);
        let through = |rung: usize| {
            let at = rung - self.levels[0].start;
            let ways = &before[at] * &onward[at];
            (ways != BigUint::ZERO).then(|| (self.ladders.rungs[rung].word, ways))
        };
        let inner = (self.first_steps + 1..).zip(&self.levels[1..self.levels.len() - 1]);
        let by_level =
            inner.map(|(steps, rungs)| (steps, rungs.clone().filter_map(through).collect()));
        (onward[0].clone(), by_level.collect())
    }

    async fn ways_onward(&self, meter: &mut WorkMeter) -> Vec<BigUint> {
        let (first, last) = (self.levels[0].start, self.is_out.len() - 1);
        let mut ways = vec![BigUint::ZERO; last + 1];
        let mut fans: HashMap<u32, BigUint> = HashMap::default();
        ways[last] = 1u8.into();
        for at in (0..last).rev().filter(|&at| !self.is_out[at]) {
            let (next, mut sum) = (self.ladders.next_of(first + at), BigUint::ZERO);
            for &entry in next {
                let of_rung = |&rung: &u32| &ways[rung as usize - first];
                sum += match entry & FAN {
                    0 => of_rung(&entry),
                    _ => fans
                        .entry(entry)
                        .or_insert_with(|| self.fan(entry).iter().map(of_rung).sum()),
                };
            }
            if let Some((twin, fans)) = self.twin(first + at) {
                sum -= &ways[twin - first] * fans;
            }
            meter.pause_if_due(next.len() * (ADD + sum.iter_u64_digits().len())).await;
            ways[at] = sum;
        }
        ways
    }

    async fn ways_before(&self, meter: &mut WorkMeter) -> Vec<BigUint> {
        let first = self.levels[0].start;
        let mut ways = vec![BigUint::ZERO; self.is_out.len()];
        ways[0] = 1u8.into();
        for level in &self.levels[..self.levels.len() - 1] {
            let mut fans: HashMap<u32, BigUint> = HashMap::default();
            for rung in level.clone().filter(|rung| !self.is_out[rung - first]) {
                let (next, here) = (self.ladders.next_of(rung), ways[rung - first].clone());
                for &entry in next {
                    match entry & FAN {
                        0 => ways[entry as usize - first] += &here,
                        _ => *fans.entry(entry).or_default() += &here,
                    }
                }
                meter.pause_if_due(next.len() * (ADD + here.iter_u64_digits().len())).await;
            }
            for (entry, into_fan) in fans {
                self.fan(entry).iter().for_each(|&rung| ways[rung as usize - first] += &into_fan);
            }
            for rung in level.clone().filter(|rung| !self.is_out[rung - first]) {
                if let Some((twin, fans)) = self.twin(rung) {
                    let staying_put = &ways[rung - first] * fans;
                    ways[twin - first] -= staying_put;
                }
            }
        }
        ways
    }

    /// The rung of the same word in the next level, and how many of this rung's fans hold it.
    fn twin(&self, rung: usize) -> Option<(usize, usize)> {
        let twin = self.twins.get(rung).filter(|&&twin| twin != 0)?;
        let fans = self.ladders.next_of(rung).iter().filter(|&entry| entry & FAN != 0).count();
        (fans > 0).then_some((*twin as usize, fans))
    }

    fn fan(&self, entry: u32) -> &[u32] {
        &self.ladders.fans[(entry & !FAN) as usize]
    }
}
