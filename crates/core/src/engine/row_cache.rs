//! Decides when a dictionary's puzzles get rows, and keeps them for like calls.

use std::hash::BuildHasher;
use std::sync::{Arc, Weak};
use std::time::Instant;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::graph::View;
use crate::index::{Evictable, IndexScheduler};
use crate::puzzle::{FigureRows, Plan, RowsEstimate, RowsKey};
use crate::work::WorkMeter;

const MOST_KEPT: usize = 16;
/// Kinds of call whose work is being counted.
const MOST_COUNTED: usize = 1024;

pub struct RowCache {
    scheduler: Arc<IndexScheduler>,
    /// The most recently used is last.
    kept: Arc<CachedRows>,
    /// The work of calls that had no rows, by a hash of their key.
    spent: Mutex<HashMap<u64, u64>>,
}

type CachedRows = Mutex<Vec<Kept>>;

struct Kept {
    key: RowsKey,
    rows: Arc<FigureRows>,
    last_used: Instant,
}

impl RowCache {
    pub fn new(scheduler: Arc<IndexScheduler>) -> Self {
        Self { scheduler, kept: Arc::default(), spent: Mutex::default() }
    }

    pub fn find(&self, key: &RowsKey) -> Option<Arc<FigureRows>> {
        let mut kept = self.kept.lock();
        let at = kept.iter().position(|kept| kept.key == *key)?;
        kept[at..].rotate_left(1);
        let found = kept.last_mut()?;
        found.last_used = Instant::now();
        Some(found.rows.clone())
    }

    /// Adds to the work that such calls have done without rows, and gives the sum.
    pub fn note_work(&self, key: &RowsKey, work: u64) -> u64 {
        let mut spent = self.spent.lock();
        if spent.len() >= MOST_COUNTED {
            spent.clear();
        }
        let hash = spent.hasher().hash_one(key);
        let sum = spent.entry(hash).or_default();
        *sum = sum.saturating_add(work);
        *sum
    }

    /// Rows for a plan, if they would cost less than their share of `work`, and have room.
    pub async fn build(&self, plan: &Plan, view: &View, work: u64) -> Option<Arc<FigureRows>> {
        let (key, meter) = (RowsKey::of(plan, view), &mut WorkMeter::default());
        let estimate =
            RowsEstimate::new(plan, view, self.scheduler.memory().limit() / 2, meter).await;
        if estimate.work as f64 >= estimate.coverage * work as f64 {
            return None;
        }
        let held = self.scheduler.make_room(estimate.bytes)?;
        let rows = Arc::new(estimate.build(plan, view, held, meter).await);
        let Some(key) = key else { return Some(rows) };
        let mut kept = self.kept.lock();
        if let Some(same) = kept.iter().find(|kept| kept.key == key) {
            return Some(same.rows.clone());
        }
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        // If these are evicted, such calls must earn them anew.
        let mut spent = self.spent.lock();
        let hash = spent.hasher().hash_one(&key);
        spent.remove(&hash);
        kept.push(Kept { key, rows: rows.clone(), last_used: Instant::now() });
        drop((kept, spent));
        self.scheduler.track(RowsHandle(Arc::downgrade(&self.kept), Arc::downgrade(&rows)));
        Some(rows)
    }
}

/// Keeps neither the cache nor the rows alive.
struct RowsHandle(Weak<CachedRows>, Weak<FigureRows>);

impl RowsHandle {
    fn is(&self, kept: &Kept) -> bool {
        Arc::as_ptr(&kept.rows) == self.1.as_ptr()
    }
}

impl Evictable for RowsHandle {
    fn last_used(&self) -> Option<Instant> {
        let last_used = self.0.upgrade()?.lock().iter().find(|kept| self.is(kept))?.last_used;
        Some(if self.1.strong_count() > 1 { Instant::now() } else { last_used })
    }

    fn evict(&self) {
        self.0.upgrade().inspect(|kept| kept.lock().retain(|kept| !self.is(kept)));
    }
}
