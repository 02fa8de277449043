//! Builds hub labels by a pruned search from each word, busiest first.
//!
//! The searches run in rounds, shared among the workers, and prune only by what
//! earlier rounds found. That leaves a few spare entries, and every distance exact.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::labels::{Labels, forget, least_through, note};
use super::machine::least_sum;
use super::scheduler::{Allowance, NoIndex};
use super::tiers::{FAR, LocalComponent};
use super::{flood, ranking};
use crate::work::{TaskRunner, WorkMeter};

/// An entry has 24 bits for its hub.
const MOST_WORDS: usize = 1 << 24;
/// More dense hubs make queries no quicker: reading the longer rows costs what the shorter lists
/// save.
const DENSE_HUBS: usize = 1024;
/// Real lists need about 100 entries a word. A build that passes this, or the
/// square root of its words, is given up: it would take cubic time.
const LONGEST_MEAN_LABEL: usize = 400;
/// A round adds one hub for this many that came before it.
const EARLIER_PER_NEW_HUB: usize = 32;
/// As many as a call has jobs for each worker, so that on a busy server a build gets as much time
/// as a call.
const SEARCHERS_PER_WORKER: usize = 4;
/// Words visited between chances to pause.
const NODES_PER_PAUSE: usize = 128;
/// The work of testing whether the labels so far cover a word, beside its entries.
const VISIT: usize = 30;

pub(super) async fn build(
    component: &LocalComponent,
    allowance: &mut Allowance<'_>,
    runner: &TaskRunner,
) -> Result<Labels, NoIndex> {
    let size = component.size();
    // Two words of a bucket have no word between them, so one must be a hub of the other. That
    // gives the least size of the labels.
    let buckets =
        (size..component.node_count()).map(|bucket| component.links(bucket).len().pow(2) / 2);
    let most_entries = size.saturating_mul(LONGEST_MEAN_LABEL.max(size.isqrt()));
    if size > MOST_WORDS || buckets.sum::<usize>() > most_entries / 4 {
        return Err(NoIndex::NoGain);
    }
    let width = DENSE_HUBS.min(size / 8).min(allowance.limit() / 4 / size);
    allowance.take(size * (width + size_of::<Vec<u32>>() + size_of::<u32>()))?;
    let order = ranking::busiest_first(component, allowance, runner).await?;
    let rows = flood::distances(component, &order[..width], allowance, runner).await?;
    let labels = Labels { width, rows, entries: vec![Vec::new(); size] };

    let most_searchers = (SEARCHERS_PER_WORKER * runner.workers()).min(width / EARLIER_PER_NEW_HUB);
    let searchers = allowance.take_parts(most_searchers, Searcher::bytes(component))?;
    let mut searchers: Vec<Searcher> = (0..searchers).map(|_| Searcher::new(component)).collect();
    let mut round = Round { labels, order, next_hub: width.into(), end: width };
    let (mut store, meter) = (EntryStore::default(), &mut WorkMeter::default());
    while round.end < size {
        round.end = size.min(round.end + 1 + round.end / EARLIER_PER_NEW_HUB);
        let shared = Arc::new(round);
        searchers =
            runner.run_all(searchers.into_iter().map(|s| s.run(shared.clone())).collect()).await;
        round = Arc::into_inner(shared).expect("the searchers have ended");
        round.end = round.end.min(*round.next_hub.get_mut());
        round.next_hub = round.end.into();
        for found in searchers.iter().flat_map(|searcher| searcher.found.chunks(NODES_PER_PAUSE)) {
            store.add(&mut round.labels, found, allowance)?;
            meter.pause_if_due(10 * found.len()).await;
        }
        if store.entries > most_entries {
            return Err(NoIndex::NoGain);
        }
    }
    for entries in &mut round.labels.entries {
        entries.shrink_to_fit();
        meter.pause_if_due(entries.len()).await;
    }
    Ok(round.labels)
}

/// The labels so far, and the hubs that searchers may take next.
struct Round {
    labels: Labels,
    /// Each hub's word.
    order: Vec<u32>,
    next_hub: AtomicUsize,
    end: usize,
}

struct Searcher {
    component: LocalComponent,
    hubs: Vec<u8>,
    /// One more than the last hub whose search reached each node.
    visits: Vec<u32>,
    queue: Vec<(u32, u8)>,
    /// This round's words, each with its new entry.
    found: Vec<(u32, u32)>,
}

impl Searcher {
    fn bytes(component: &LocalComponent) -> usize {
        29 * component.node_count()
    }

    fn new(component: &LocalComponent) -> Self {
        let size = component.size();
        Self {
            component: component.clone(),
            hubs: vec![FAR; size],
            visits: vec![0; component.node_count()],
            queue: Vec::with_capacity(size),
            found: Vec::with_capacity(2 * size),
        }
    }

    /// Takes hubs until the round has no more, or another search might not fit.
    async fn run(mut self, round: Arc<Round>) -> Self {
        let meter = &mut WorkMeter::default();
        self.found.clear();
        while self.found.len() <= self.component.size() {
            let hub = round.next_hub.fetch_add(1, Relaxed);
            if hub >= round.end {
                break;
            }
            self.search(&round.labels, hub as u32, round.order[hub] as usize, meter).await;
        }
        self
    }

    /// Searches out from a new hub, stopping at words that earlier hubs cover.
    async fn search(&mut self, labels: &Labels, hub: u32, root: usize, meter: &mut WorkMeter) {
        note(&mut self.hubs, &labels.entries[root]);
        self.visits[root] = hub + 1;
        self.queue.clear();
        self.queue.push((root as u32, 0));
        let mut next = 0;
        while next < self.queue.len() {
            let end = self.queue.len().min(next + NODES_PER_PAUSE);
            for at in next..end {
                let (word, steps) = (self.queue[at].0 as usize, self.queue[at].1);
                if let Some(&(soon, _)) = self.queue.get(at + 2) {
                    labels.fetch(soon as usize);
                }
                meter.spend(VISIT + labels.entries[word].len() / 4);
                let is_covered = least_sum(labels.row(root), labels.row(word)) <= steps
                    || least_through(&self.hubs, &labels.entries[word]) <= steps;
                if !is_covered {
                    self.found.push((word as u32, hub << 8 | u32::from(steps)));
                    if steps + 1 < FAR {
                        self.visit_links(word, hub + 1, steps + 1);
                    }
                }
            }
            meter.pause_if_due(0).await;
            next = end;
        }
        forget(&mut self.hubs, &labels.entries[root]);
    }

    fn visit_links(&mut self, node: usize, visit: u32, steps: u8) {
        let Self { component, visits, queue, .. } = self;
        let mut is_new = |link: usize| std::mem::replace(&mut visits[link], visit) != visit;
        for link in component.links(node) {
            if !is_new(link) {
                continue;
            }
            if link < component.size() {
                queue.push((link as u32, steps));
            } else {
                let members = component.links(link).filter(|&member| is_new(member));
                queue.extend(members.map(|member| (member as u32, steps)));
            }
        }
    }
}

/// Grows the labels within their allowance.
#[derive(Default)]
struct EntryStore {
    /// Taken from the allowance, and not yet allocated.
    spare_bytes: usize,
    entries: usize,
}

impl EntryStore {
    fn add(
        &mut self,
        labels: &mut Labels,
        found: &[(u32, u32)],
        allowance: &mut Allowance<'_>,
    ) -> Result<(), NoIndex> {
        let size = labels.entries.len();
        for &(word, entry) in found {
            let entries = &mut labels.entries[word as usize];
            if entries.len() == entries.capacity() {
                let more = 8 + entries.len() / 4;
                if self.spare_bytes < 4 * more {
                    let bytes = (4 * more).max(size);
                    allowance.take(bytes)?;
                    self.spare_bytes += bytes;
                }
                self.spare_bytes -= 4 * more;
                entries.reserve_exact(more);
            }
            entries.push(entry);
        }
        self.entries += found.len();
        Ok(())
    }
}
