//! Hub labels (Akiba, Iwata and Yoshida, 2013), with the busiest hubs kept dense.
//!
//! Each word holds its distances to some *hubs*, chosen so that any two words
//! share a hub that lies on a shortest ladder between them. The busiest hubs
//! would be in most labels, so every word holds all of those in a plain row,
//! which costs a byte each and is compared a vector at a time.

use std::borrow::Cow;

use super::component::{FAR, LocalComponent};
use super::machine::{least_sum, prefetch};
use super::memory::{Allowance, NoIndex};
use super::{flood, ranking};
use crate::work::WorkMeter;

/// An entry keeps its hub in the 24 bits above its distance.
const MOST_WORDS: usize = 1 << 24;
/// More make queries no quicker: reading the longer rows costs what the shorter lists save.
const DENSE_HUBS: usize = 1024;
/// Real lists need about 100 entries a word. A build that passes this, or the
/// square root of its words, is given up: it would take cubic time.
const LONGEST_MEAN_LABEL: usize = 400;
const REMEMBERED: usize = 512;
/// Words visited between chances to pause.
const NODES_PER_PAUSE: usize = 128;
/// The work of testing whether the labels so far cover a word, beside its entries.
const VISIT: usize = 100;

pub(super) struct Labels {
    /// The number of dense hubs.
    width: usize,
    rows: Vec<u8>,
    /// For each word, its other hubs.
    entries: Vec<Vec<u32>>,
}

impl Labels {
    pub(super) async fn build(
        component: &LocalComponent<'_>,
        allowance: &mut Allowance<'_>,
        meter: &mut WorkMeter,
    ) -> Result<Self, NoIndex> {
        let size = component.size();
        // Only a bucket's own words join it, so each must be a hub of half the others.
        let buckets =
            (size..component.node_count()).map(|bucket| component.links(bucket).len().pow(2) / 2);
        let most_entries = size.saturating_mul(LONGEST_MEAN_LABEL.max(size.isqrt()));
        if size > MOST_WORDS || buckets.sum::<usize>() > most_entries / 4 {
            return Err(NoIndex::NoGain);
        }
        let width = DENSE_HUBS.min(size / 8).min(allowance.limit() / 4 / size);
        let working = ranking::bytes(component).max(flood::bytes(component)) + 4 * size;
        allowance.take(working + size * (width + size_of::<Vec<u32>>()))?;
        let order = ranking::busiest_first(component, meter).await;
        let rows = flood::distances(component, &order[..width], meter).await;
        let mut builder = Builder {
            component,
            labels: Self { width, rows, entries: vec![Vec::new(); size] },
            hubs: vec![FAR; size],
            visits: vec![0; component.node_count()],
            queue: Vec::with_capacity(size),
            spare_bytes: 0,
            entries: 0,
        };
        for (hub, &root) in order.iter().enumerate().skip(width) {
            builder.add_hub(hub as u32, root as usize, allowance, meter).await?;
            if builder.entries > most_entries {
                return Err(NoIndex::NoGain);
            }
        }
        let mut labels = builder.labels;
        for entries in &mut labels.entries {
            entries.shrink_to_fit();
            meter.pause_if_due(entries.len()).await;
        }
        Ok(labels)
    }

    pub(super) fn bytes(&self) -> usize {
        let entries: usize = self.entries.iter().map(|entries| 4 * entries.capacity()).sum();
        self.rows.len() + size_of_val(&self.entries[..]) + entries
    }

    #[inline]
    fn row(&self, word: usize) -> &[u8] {
        &self.rows[word * self.width..][..self.width]
    }

    #[inline]
    fn fetch(&self, word: usize) {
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
    ) -> Toward<'a> {
        self.make_room(hubs);
        for &entry in targets.iter().flat_map(|&target| &self.entries[target]) {
            let noted = &mut hubs[hub_of(entry)];
            *noted = (entry as u8).min(*noted);
        }
        let (from, to) = (self.nearest_row(&sources), self.nearest_row(&targets));
        let columns = (0..).zip(from.iter().zip(to.iter()));
        let passed = columns.filter(|(_, (from, to))| from.saturating_add(**to) == steps);
        let passed = passed.map(|(column, (_, &to))| (column, to)).collect();
        Toward { labels: self, targets, passed, hubs, known: vec![(u32::MAX, FAR); REMEMBERED] }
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
pub(super) struct Toward<'a> {
    labels: &'a Labels,
    targets: Vec<usize>,
    /// The few dense hubs that lie on a shortest ladder, with their distances to
    /// the targets. No other is of use to a word on one.
    passed: Vec<(u32, u8)>,
    hubs: &'a mut [u8],
    /// Recent answers: the words on ladders share most of their neighbours.
    known: Vec<(u32, u8)>,
}

impl Toward<'_> {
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

impl Drop for Toward<'_> {
    fn drop(&mut self) {
        self.targets.iter().for_each(|&target| forget(self.hubs, &self.labels.entries[target]));
    }
}

#[inline]
fn hub_of(entry: u32) -> usize {
    (entry >> 8) as usize
}

#[inline]
fn note(hubs: &mut [u8], entries: &[u32]) {
    entries.iter().for_each(|&entry| hubs[hub_of(entry)] = entry as u8);
}

#[inline]
fn forget(hubs: &mut [u8], entries: &[u32]) {
    entries.iter().for_each(|&entry| hubs[hub_of(entry)] = FAR);
}

#[inline]
fn least_through(hubs: &[u8], entries: &[u32]) -> u8 {
    let sums = entries.iter().map(|&entry| u32::from(hubs[hub_of(entry)]) + (entry & 0xff));
    sums.fold(FAR.into(), u32::min) as u8
}

struct Builder<'p> {
    component: &'p LocalComponent<'p>,
    labels: Labels,
    hubs: Vec<u8>,
    /// One more than the last hub whose search reached each node.
    visits: Vec<u32>,
    queue: Vec<(u32, u8)>,
    /// Taken from the allowance, and not yet allocated.
    spare_bytes: usize,
    entries: usize,
}

impl Builder<'_> {
    /// Searches out from a new hub, stopping at words that earlier hubs cover.
    async fn add_hub(
        &mut self,
        hub: u32,
        root: usize,
        allowance: &mut Allowance<'_>,
        meter: &mut WorkMeter,
    ) -> Result<(), NoIndex> {
        note(&mut self.hubs, &self.labels.entries[root]);
        self.visits[root] = hub + 1;
        self.queue.clear();
        self.queue.push((root as u32, 0));
        let mut next = 0;
        while next < self.queue.len() {
            let end = self.queue.len().min(next + NODES_PER_PAUSE);
            for at in next..end {
                let (word, steps) = (self.queue[at].0 as usize, self.queue[at].1);
                if let Some(&(soon, _)) = self.queue.get(at + 2) {
                    self.labels.fetch(soon as usize);
                }
                if !self.is_covered(root, word, steps) {
                    self.add_entry(word, hub << 8 | u32::from(steps), allowance)?;
                    if steps + 1 < FAR {
                        self.visit_links(word, hub + 1, steps + 1);
                    }
                }
            }
            meter.pause_if_due((end - next) * (VISIT + self.entries / self.component.size())).await;
            next = end;
        }
        forget(&mut self.hubs, &self.labels.entries[root]);
        Ok(())
    }

    #[inline]
    fn is_covered(&self, root: usize, word: usize, steps: u8) -> bool {
        least_sum(self.labels.row(root), self.labels.row(word)) <= steps
            || least_through(&self.hubs, &self.labels.entries[word]) <= steps
    }

    fn visit_links(&mut self, node: usize, visit: u32, steps: u8) {
        for link in self.component.links(node) {
            if std::mem::replace(&mut self.visits[link], visit) == visit {
                continue;
            }
            if link < self.component.size() {
                self.queue.push((link as u32, steps));
            } else {
                self.visit_links(link, visit, steps);
            }
        }
    }

    fn add_entry(
        &mut self,
        word: usize,
        entry: u32,
        allowance: &mut Allowance<'_>,
    ) -> Result<(), NoIndex> {
        let entries = &mut self.labels.entries[word];
        if entries.len() == entries.capacity() {
            let more = 8 + entries.len() / 4;
            if self.spare_bytes < 4 * more {
                let bytes = (4 * more).max(self.component.size());
                allowance.take(bytes)?;
                self.spare_bytes += bytes;
            }
            self.spare_bytes -= 4 * more;
            entries.reserve_exact(more);
        }
        entries.push(entry);
        self.entries += 1;
        Ok(())
    }
}
