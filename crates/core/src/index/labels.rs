//! Hub labels (Akiba, Iwata and Yoshida, 2013), with the busiest hubs kept dense.
//!
//! Each word holds its distances to some *hubs*, chosen so that any two words
//! share a hub that lies on a shortest ladder between them. The busiest hubs
//! would be in most labels, so every word holds all of those in a plain row,
//! which costs a byte each and is compared a vector at a time.

use std::borrow::Cow;

use super::machine::{least_sum, prefetch};
use super::tiers::FAR;

const REMEMBERED: usize = 512;

pub(super) struct Labels {
    /// The number of dense hubs.
    pub(super) width: usize,
    pub(super) rows: Vec<u8>,
    /// For each word, its other hubs, each in the 24 bits above its distance.
    pub(super) entries: Vec<Vec<u32>>,
}

impl Labels {
    pub(super) fn bytes(&self) -> usize {
        let entries: usize = self.entries.iter().map(|entries| 4 * entries.capacity()).sum();
        self.rows.len() + size_of_val(&self.entries[..]) + entries
    }

    #[inline]
    pub(super) fn row(&self, word: usize) -> &[u8] {
        &self.rows[word * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn fetch(&self, word: usize) {
        prefetch(self.row(word));
        prefetch(&self.entries[word]);
    }

    pub(super) fn distances(
        &self,
        pairs: impl Iterator<Item = [usize; 2]>,
        distances: &mut [u8],
        hubs: &mut Vec<u8>,
    ) {
        let mut pairs = pairs.zip(distances).peekable();
        while let Some(([from, to], steps)) = pairs.next() {
            if let Some((next, _)) = pairs.peek() {
                next.iter().for_each(|&word| self.fetch(word));
            }
            *steps = self.distance(from, to, hubs);
        }
    }

    pub(super) fn distance(&self, from: usize, to: usize, hubs: &mut Vec<u8>) -> u8 {
        self.make_room(hubs);
        let (from_entries, to_entries) = (&self.entries[from], &self.entries[to]);
        let dense = least_sum(self.row(from), self.row(to));
        note(hubs, to_entries);
        let sparse = least_through(hubs, from_entries);
        forget(hubs, to_entries);
        dense.min(sparse)
    }

    pub(super) fn toward<'a>(
        &'a self,
        [sources, targets]: [Vec<usize>; 2],
        steps: u8,
        hubs: &'a mut Vec<u8>,
    ) -> TargetLabels<'a> {
        self.make_room(hubs);
        for &entry in targets.iter().flat_map(|&target| &self.entries[target]) {
            let noted = &mut hubs[hub_of(entry)];
            *noted = (entry as u8).min(*noted);
        }
        let (from, to) = (self.nearest_row(&sources), self.nearest_row(&targets));
        let columns = (0..).zip(from.iter().zip(to.iter()));
        let passed = columns.filter(|(_, (from, to))| from.saturating_add(**to) == steps);
        let passed = passed.map(|(column, (_, &to))| (column, to)).collect();
        TargetLabels {
            labels: self,
            targets,
            passed,
            hubs,
            known: vec![(u32::MAX, FAR); REMEMBERED],
        }
    }

    /// Each dense hub's distance to the nearest of some words.
    fn nearest_row(&self, words: &[usize]) -> Cow<'_, [u8]> {
        let mut least = Cow::Borrowed(self.row(words[0]));
        for &word in &words[1..] {
            let columns = least.to_mut().iter_mut().zip(self.row(word));
            columns.for_each(|(least, &other)| *least = other.min(*least));
        }
        least
    }

    #[inline]
    fn make_room(&self, hubs: &mut Vec<u8>) {
        if hubs.len() < self.entries.len() {
            hubs.resize(self.entries.len(), FAR);
        }
    }
}

/// The merged labels of some targets, spread out by hub.
pub(super) struct TargetLabels<'a> {
    labels: &'a Labels,
    targets: Vec<usize>,
    /// The few dense hubs that lie on a shortest ladder, with their distances to the targets. A
    /// word on a shortest ladder needs no other dense hub.
    passed: Vec<(u32, u8)>,
    hubs: &'a mut [u8],
    /// Recent answers: the words on ladders share most of their neighbours.
    known: Vec<(u32, u8)>,
}

impl TargetLabels<'_> {
    /// Fetches what `distance` will read for those of some nodes that are words.
    pub(super) fn fetch(&self, nodes: impl Iterator<Item = usize>) {
        for word in nodes.filter(|&node| self.known[node % REMEMBERED].0 != node as u32) {
            let Some(entries) = self.labels.entries.get(word) else { continue };
            prefetch(entries);
            let row = self.labels.row(word);
            self.passed.iter().for_each(|&(hub, _)| prefetch(&row[hub as usize..][..1]));
        }
    }

    /// Exact for a word on a shortest ladder, and never too low for any.
    pub(super) fn distance(&mut self, from: usize) -> u8 {
        let known = &mut self.known[from % REMEMBERED];
        if known.0 != from as u32 {
            let (row, entries) = (self.labels.row(from), &self.labels.entries[from]);
            let dense =
                self.passed.iter().map(|&(hub, onward)| row[hub as usize].saturating_add(onward));
            *known = (from as u32, dense.fold(FAR, u8::min).min(least_through(self.hubs, entries)));
        }
        known.1
    }
}

impl Drop for TargetLabels<'_> {
    fn drop(&mut self) {
        self.targets.iter().for_each(|&target| forget(self.hubs, &self.labels.entries[target]));
    }
}

#[inline]
fn hub_of(entry: u32) -> usize {
    (entry >> 8) as usize
}

#[inline]
pub(super) fn note(hubs: &mut [u8], entries: &[u32]) {
    entries.iter().for_each(|&entry| hubs[hub_of(entry)] = entry as u8);
}

#[inline]
pub(super) fn forget(hubs: &mut [u8], entries: &[u32]) {
    entries.iter().for_each(|&entry| hubs[hub_of(entry)] = FAR);
}

#[inline]
pub(super) fn least_through(hubs: &[u8], entries: &[u32]) -> u8 {
    let sums = entries.iter().map(|&entry| u32::from(hubs[hub_of(entry)]) + (entry & 0xff));
    sums.fold(FAR.into(), u32::min) as u8
}
