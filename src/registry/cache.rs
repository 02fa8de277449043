//! The dictionaries in memory, within a limit.

use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::store::{Key, Store};
use super::{RegistryError, blocking};
use crate::dictionary::{Dictionary, DictionaryId, format};
use crate::engine::LoadedDictionary;
use crate::index::IndexScheduler;

/// Files parsed at once. Each takes its own size again while it is.
const PARSES: usize = 2;

type Load = Shared<BoxFuture<'static, Result<Arc<LoadedDictionary>, RegistryError>>>;

/// Evicts the least recently used dictionaries, but none that a call is using:
/// that would free nothing.
pub struct Cache {
    store: Store,
    scheduler: Arc<IndexScheduler>,
    limit: usize,
    parses: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    ready: HashMap<DictionaryId, (Arc<LoadedDictionary>, Instant)>,
    /// Each load under way, with the bytes set aside for it.
    loading: HashMap<DictionaryId, (Load, usize)>,
}

impl State {
    fn bytes(&self) -> usize {
        let ready: usize = self.ready.values().map(|(loaded, _)| loaded.bytes()).sum();
        ready + self.loading.values().map(|load| load.1).sum::<usize>()
    }

    /// Evicts until `bytes` more would fit, and tells whether they now do.
    fn make_room(&mut self, bytes: usize, limit: usize) -> bool {
        if self.bytes() + bytes <= limit {
            return true;
        }
        self.ready.values().for_each(|(loaded, _)| loaded.shed_views());
        let mut used = self.bytes() + bytes;
        let is_idle = |loaded: &Arc<LoadedDictionary>| Arc::strong_count(loaded) == 1;
        let idle = self.ready.iter().filter(|(_, (loaded, _))| is_idle(loaded));
        let mut idle: Vec<_> = idle.map(|(&id, &(_, last_used))| (last_used, id)).collect();
        idle.sort_unstable();
        // With nothing to load, the latest stays, or a dictionary whose graphs
        // outgrow the limit would be loaded again for every batch.
        let spared = usize::from(bytes == 0 && idle.len() == self.ready.len());
        for (_, id) in &idle[..idle.len().saturating_sub(spared)] {
            if used > limit
                && let Some((loaded, _)) = self.ready.remove(id)
            {
                tracing::info!(%id, "evicted a dictionary");
                used = used.saturating_sub(loaded.bytes());
            }
        }
        used <= limit
    }
}

impl Cache {
    pub fn new(store: Store, scheduler: Arc<IndexScheduler>, limit: usize) -> Arc<Self> {
        Arc::new(Self {
            store,
            scheduler,
            limit,
            parses: Semaphore::new(PARSES),
            state: Mutex::default(),
        })
    }

    /// Callers share one load, which goes on if they all give up: a caller with
    /// a short deadline then succeeds on a later try.
    pub async fn get(
        self: &Arc<Self>,
        id: DictionaryId,
    ) -> Result<Arc<LoadedDictionary>, RegistryError> {
        let load = {
            let mut state = self.state.lock();
            if let Some((loaded, last_used)) = state.ready.get_mut(&id) {
                *last_used = Instant::now();
                return Ok(loaded.clone());
            }
            state.loading.entry(id).or_insert_with(|| (self.start_load(id), 0)).0.clone()
        };
        load.await
    }

    fn start_load(self: &Arc<Self>, id: DictionaryId) -> Load {
        let cache = self.clone();
        let load = async move {
            let loaded = cache.load(id).await;
            let mut state = cache.state.lock();
            state.loading.remove(&id);
            loaded.inspect(|loaded| drop(state.ready.insert(id, (loaded.clone(), Instant::now()))))
        };
        let load = load.boxed().shared();
        tokio::spawn(load.clone());
        load
    }

    async fn load(&self, id: DictionaryId) -> Result<Arc<LoadedDictionary>, RegistryError> {
        let damaged = move |cause: String| {
            tracing::error!(%id, cause, "a stored dictionary is damaged");
            RegistryError::Damaged { what: format!("dictionary {id}"), cause }
        };
        let missing = || damaged("its file is missing".into());
        // A file is within a few bytes a word of what its dictionary takes.
        let size = self.store.size(Key::Words(id)).await?.ok_or_else(missing)? as usize;
        self.check_size(size / 2)?;
        self.set_aside(id, size.min(self.limit))?;
        let file = self.store.read(Key::Words(id), size).await?.ok_or_else(missing)?;
        let _turn = self.parses.acquire().await;
        let scheduler = self.scheduler.clone();
        blocking(move || match format::read(&file) {
            Ok(dictionary) if dictionary.content_id() == id => {
                Ok(LoadedDictionary::new(dictionary, scheduler))
            }
            Ok(_) => Err(damaged("its words do not match its id".into())),
            Err(cause) => Err(damaged(cause.to_string())),
        })
        .await
    }

    fn set_aside(&self, id: DictionaryId, bytes: usize) -> Result<(), RegistryError> {
        let mut state = self.state.lock();
        if !state.make_room(bytes, self.limit) {
            return Err(RegistryError::MemoryFull { limit: self.limit });
        }
        state.loading.entry(id).and_modify(|load| load.1 = bytes);
        Ok(())
    }

    /// Refuses what could never be loaded.
    pub fn check_size(&self, bytes: usize) -> Result<(), RegistryError> {
        let limit = self.limit;
        if bytes > limit { Err(RegistryError::TooLarge { bytes, limit }) } else { Ok(()) }
    }

    /// Keeps a dictionary that was just registered, if there is room.
    pub async fn offer(&self, dictionary: Dictionary) {
        let scheduler = self.scheduler.clone();
        let loaded = blocking(|| LoadedDictionary::new(dictionary, scheduler)).await;
        let mut state = self.state.lock();
        if !state.ready.contains_key(&loaded.id()) && state.make_room(loaded.bytes(), self.limit) {
            state.ready.insert(loaded.id(), (loaded, Instant::now()));
        }
    }

    pub fn remove(&self, id: DictionaryId) {
        self.state.lock().ready.remove(&id);
    }

    pub fn trim(&self) {
        self.state.lock().make_room(0, self.limit);
    }

    pub fn usage(&self) -> (usize, usize) {
        let state = self.state.lock();
        (state.bytes(), state.ready.len())
    }
}
