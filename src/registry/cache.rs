//! The dictionaries in memory, within a limit.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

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
use crate::work::Budget;

/// Files parsed at once.
const PARSES: usize = 2;
/// A few dictionaries with files this small each have bytes of their own, enough
/// for a graph, so that a large one cannot keep them out.
const SMALL_FILE: usize = 64 << 10;
const SMALL_PLACES: usize = 8;
const SMALL_PLACE_BYTES: usize = 2 << 20;

type Load = Shared<BoxFuture<'static, Result<Arc<LoadedDictionary>, RegistryError>>>;

/// Evicts the least recently used dictionaries, but none that a call is using:
/// that would free nothing.
pub struct Cache {
    store: Store,
    scheduler: Arc<IndexScheduler>,
    /// Each dictionary has an account here, so one that is alone may pass the limit.
    memory: Arc<Budget>,
    /// The accounts that have bytes of their own.
    small_accounts: Mutex<Vec<Weak<Budget>>>,
    parses: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    ready: HashMap<DictionaryId, (Arc<LoadedDictionary>, Instant)>,
    loading: HashMap<DictionaryId, Load>,
    /// In use and never evicted, as the built-in ones are. Their rules' graphs count here.
    others: HashMap<DictionaryId, Weak<LoadedDictionary>>,
}

impl State {
    fn for_each(&self, each: fn(&LoadedDictionary)) {
        self.ready.values().for_each(|(loaded, _)| each(loaded));
        self.others.values().filter_map(Weak::upgrade).for_each(|loaded| each(&loaded));
    }
}

impl Cache {
    pub fn new(store: Store, scheduler: Arc<IndexScheduler>, limit: usize) -> Arc<Self> {
        Arc::new(Self {
            store,
            scheduler,
            memory: Budget::new(limit),
            small_accounts: Mutex::default(),
            parses: Semaphore::new(PARSES),
            state: Mutex::default(),
        })
    }

    pub fn memory(&self) -> &Arc<Budget> {
        &self.memory
    }

    /// Lets the cache drop the graphs of a dictionary's rules, whoever keeps the dictionary.
    pub fn watch(&self, loaded: &Arc<LoadedDictionary>) {
        let (State { ready, others, .. }, id) = (&mut *self.state.lock(), loaded.id());
        if !ready.contains_key(&id) && !others.contains_key(&id) {
            others.retain(|_, other| other.strong_count() > 0);
            others.insert(id, Arc::downgrade(loaded));
        }
    }

    /// Evicts until `bytes` more would fit, or nothing idle is left.
    pub fn make_room(&self, bytes: usize) {
        let fits = || self.memory.used().saturating_add(bytes) <= self.memory.limit();
        if fits() {
            return;
        }
        let mut state = self.state.lock();
        state.for_each(LoadedDictionary::shed_views);
        let ready = &mut state.ready;
        let idle = ready.iter().filter(|(_, (loaded, _))| Arc::strong_count(loaded) == 1);
        let mut idle: Vec<_> = idle.map(|(&id, &(_, last_used))| (last_used, id)).collect();
        idle.sort_unstable();
        // With nothing to load, the latest stays, or a dictionary whose graphs
        // outgrow the limit would be loaded again for every batch.
        let spared = usize::from(bytes == 0 && idle.len() == ready.len());
        for (_, id) in idle[..idle.len().saturating_sub(spared)].iter().take_while(|_| !fits()) {
            ready.remove(id);
            tracing::info!(%id, "evicted a dictionary");
        }
        if bytes > 0 && !fits() {
            state.for_each(LoadedDictionary::shed_all_views);
        }
    }

    /// An account for a dictionary with a file of this size, after making room for `bytes`.
    fn open_account(&self, file_size: usize, bytes: usize) -> Arc<Budget> {
        let small_account = || {
            let mut accounts = self.small_accounts.lock();
            accounts.retain(|account| account.strong_count() > 0);
            let account =
                (accounts.len() < SMALL_PLACES).then(|| self.memory.account(SMALL_PLACE_BYTES));
            account.inspect(|account| accounts.push(Arc::downgrade(account)))
        };
        if file_size > SMALL_FILE {
            self.make_room(bytes);
            return self.memory.account(0);
        }
        let account = small_account().or_else(|| {
            // Either its graph will fit too, or the idle ones give up their places.
            self.make_room(file_size * (SMALL_PLACE_BYTES / SMALL_FILE));
            small_account()
        });
        account.unwrap_or_else(|| self.memory.account(0))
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
            state.loading.entry(id).or_insert_with(|| self.start_load(id)).clone()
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
        // The file, and columns that are moved as they grow.
        let bytes = size * 5 / 2;
        let account = self.open_account(size, bytes);
        let mut held = account.lease();
        if !held.try_cover(bytes) {
            return Err(RegistryError::MemoryFull { limit: self.memory.limit() });
        }
        let file = self.store.read(Key::Words(id), size).await?.ok_or_else(missing)?;
        let _turn = self.parses.acquire().await;
        let scheduler = self.scheduler.clone();
        blocking(move || match format::read(&file) {
            Ok(dictionary) if dictionary.content_id() == id => {
                drop(file);
                let loaded = LoadedDictionary::within(dictionary, scheduler, account);
                drop(held);
                Ok(loaded)
            }
            Ok(_) => Err(damaged("its words do not match its id".into())),
            Err(cause) => Err(damaged(cause.to_string())),
        })
        .await
    }

    /// Refuses what could never be loaded.
    pub fn check_size(&self, bytes: usize) -> Result<(), RegistryError> {
        let limit = self.memory.limit();
        if bytes > limit { Err(RegistryError::TooLarge { bytes, limit }) } else { Ok(()) }
    }

    /// Keeps a dictionary that was just registered, if there is room.
    pub async fn offer(&self, dictionary: Dictionary) {
        if self.state.lock().ready.contains_key(&dictionary.content_id()) {
            return;
        }
        let bytes = dictionary.bytes() + dictionary.word_count();
        let account = self.open_account(dictionary.bytes(), bytes);
        if let Some(_held) = account.fitting(bytes) {
            let scheduler = self.scheduler.clone();
            let loaded =
                blocking(|| LoadedDictionary::within(dictionary, scheduler, account)).await;
            self.state.lock().ready.entry(loaded.id()).or_insert((loaded, Instant::now()));
        }
    }

    pub fn remove(&self, id: DictionaryId) {
        self.state.lock().ready.remove(&id);
    }

    pub fn trim(&self) {
        self.make_room(0);
    }

    pub fn usage(&self) -> (usize, usize) {
        (self.memory.used_with_accounts(), self.state.lock().ready.len())
    }
}
