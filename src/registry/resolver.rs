//! Remembers what names and ids stand for, so that a batch seldom waits for the store.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::{Catalog, Reference, RegistryError, StoreTrouble, Target};

/// An answer older than this is used, and checked in the background.
const FRESH: Duration = Duration::from_secs(2);
/// An answer older than this is checked first: the contract allows five seconds.
const STALE: Duration = Duration::from_secs(4);
/// How long that check may hold a caller up before the old answer is used.
const CHECK_PATIENCE: Duration = Duration::from_secs(1);
/// The pause after a check that the store failed, without which each call would ask again.
const CHECK_PAUSE: Duration = Duration::from_secs(1);
const MOST_ENTRIES: usize = 10_000;

type Check = Shared<BoxFuture<'static, Result<Target, RegistryError>>>;

struct Known {
    target: Target,
    /// When the store was asked.
    as_of: Instant,
    /// The check under way, and when it began.
    check: Option<(Check, Instant)>,
    /// When the last check found the store down, if it did.
    failed_at: Option<Instant>,
}

/// Absence is never remembered, so a new name or id works everywhere at once.
pub struct Resolver {
    catalog: Arc<Catalog>,
    state: Mutex<ResolverState>,
}

#[derive(Default)]
struct ResolverState {
    known: HashMap<Reference, Known>,
    /// Counts this replica's own changes. An answer read before a change may be out of date.
    changes: u64,
}

impl Resolver {
    pub fn new(catalog: Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self { catalog, state: Mutex::default() })
    }

    pub async fn resolve(self: &Arc<Self>, reference: &Reference) -> Result<Target, RegistryError> {
        let stale = match self.state.lock().known.get_mut(reference) {
            None => None,
            Some(known) if known.as_of.elapsed() < FRESH => return Ok(known.target.clone()),
            Some(known) if known.failed_at.is_some_and(|at| at.elapsed() < CHECK_PAUSE) => {
                return Ok(known.target.clone());
            }
            Some(known) => {
                let start = || (self.start_check(reference.clone()), Instant::now());
                let (check, began) = known.check.get_or_insert_with(start).clone();
                if known.failed_at.unwrap_or(known.as_of).elapsed() < STALE {
                    return Ok(known.target.clone());
                }
                Some((known.target.clone(), check, CHECK_PATIENCE.saturating_sub(began.elapsed())))
            }
        };
        let Some((target, check, patience)) = stale else { return self.ask(reference).await };
        match timeout(patience, check).await {
            Ok(answer) if !answer.as_ref().is_err_and(RegistryError::is_store_failure) => answer,
            _ => Ok(target),
        }
    }

    fn start_check(self: &Arc<Self>, reference: Reference) -> Check {
        let resolver = self.clone();
        let check = async move {
            // A check that panicked would otherwise stay, and fail every later call.
            let asked = AssertUnwindSafe(resolver.ask(&reference)).catch_unwind().await;
            asked.unwrap_or_else(|_| {
                resolver.state.lock().known.remove(&reference);
                Err(StoreTrouble::Down.error("a check of the name panicked"))
            })
        };
        let check = check.boxed().shared();
        tokio::spawn(check.clone());
        check
    }

    /// Always asks the store.
    pub async fn ask(&self, reference: &Reference) -> Result<Target, RegistryError> {
        let (as_of, changes) = (Instant::now(), self.state.lock().changes);
        let answer = self.catalog.resolve(reference).await;
        let mut state = self.state.lock();
        let is_down = answer.as_ref().is_err_and(RegistryError::is_store_failure);
        let is_overtaken =
            state.changes != changes && state.known.get(reference).is_none_or(|k| k.as_of > as_of);
        if let Some(known) = state.known.get_mut(reference) {
            (known.check, known.failed_at) = (None, is_down.then(Instant::now));
        }
        match &answer {
            _ if is_down || is_overtaken => {}
            Ok(target) => {
                let id = target.id;
                state.insert(reference.clone(), target.clone(), as_of);
                // A caller may go on to use the id, while the store is down too.
                if !state.known.contains_key(&Reference::Id(id)) && state.changes == changes {
                    state.insert(Reference::Id(id), id.into(), as_of);
                }
            }
            Err(_) => drop(state.known.remove(reference)),
        }
        answer
    }

    /// Records a change that this replica made.
    pub fn learn(&self, reference: Reference, target: Target) {
        let mut state = self.state.lock();
        state.changes += 1;
        state.insert(reference, target, Instant::now());
    }

    /// Records a change that failed, and may yet have reached the store. The old
    /// answer is checked before its next use, and kept in case the store is down.
    pub fn doubt(&self, reference: &Reference) {
        if let Some(known) = self.state.lock().known.get_mut(reference) {
            known.as_of = known.as_of.checked_sub(STALE).unwrap_or(known.as_of);
        }
    }

    /// Records a deletion that this replica made.
    pub fn forget(&self, reference: &Reference) {
        let mut state = self.state.lock();
        state.changes += 1;
        state.known.remove(reference);
    }
}

impl ResolverState {
    fn insert(&mut self, reference: Reference, target: Target, as_of: Instant) {
        if self.known.len() >= MOST_ENTRIES {
            let mut times: Vec<Instant> = self.known.values().map(|known| known.as_of).collect();
            let (_, &mut median, _) = times.select_nth_unstable(MOST_ENTRIES / 2);
            self.known.retain(|_, known| known.as_of > median);
        }
        self.known.insert(reference, Known { target, as_of, check: None, failed_at: None });
    }
}
