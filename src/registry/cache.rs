//! The dictionaries in memory, within `--dictionary-memory`.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use rungs_core::dictionary::{BuiltIn, Dictionary, DictionaryId, format};
use rungs_core::engine::LoadedDictionary;
use rungs_core::index::IndexScheduler;
use rungs_core::work::Budget;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::RegistryError;
use super::store::{Key, Store};
use crate::offload::blocking_apart;

/// Files parsed at once.
const PARSES: usize = 2;
/// Up to `SMALL_ACCOUNTS` dictionaries with files this small each get `SMALL_ACCOUNT_BYTES` outside
/// the limit, enough for a graph, so that a large dictionary cannot keep them from loading.
const SMALL_FILE: usize = 64 << 10;
const SMALL_ACCOUNTS: usize = 8;
const SMALL_ACCOUNT_BYTES: usize = 2 << 20;
/// What a built-in list gets outside the limit, for each word: enough for its default graphs.
const BUILT_IN_WORD_BYTES: usize = 110;
/// About what a built-in list takes for each word, with no graph.
const UNPACKED_WORD_BYTES: usize = 20;

type Load = Shared<BoxFuture<'static, Result<Arc<LoadedDictionary>, RegistryError>>>;

/// Evicts the least recently used dictionaries, but none that a call is using:
/// that would free nothing.
pub struct Cache {
    store: Store,
    scheduler: Arc<IndexScheduler>,
    /// Each dictionary has an account here, so a dictionary that is alone may pass the limit.
    memory: Arc<Budget>,
    /// The accounts that have `SMALL_ACCOUNT_BYTES`.
    small_accounts: Mutex<Vec<Weak<Budget>>>,
    parses: Semaphore,
    state: Mutex<CacheState>,
}

#[derive(Default)]
struct CacheState {
    ready: HashMap<DictionaryId, Ready>,
    loading: HashMap<DictionaryId, Load>,
}

struct Ready {
    loaded: Arc<LoadedDictionary>,
    last_used: Instant,
    /// A built-in list is not evicted while it fits in this many bytes.
    own_room: usize,
}

impl Ready {
    fn new(loaded: Arc<LoadedDictionary>, own_room: usize) -> Self {
        Self { loaded, last_used: Instant::now(), own_room }
    }

    fn may_be_evicted(&self) -> bool {
        self.own_room == 0 || self.loaded.bytes() > self.own_room
    }
}

/// An earlier version of a list gets no room of its own, or every release that changed a list would
/// raise the memory bound.
fn own_room(list: &BuiltIn) -> usize {
    if list.is_earlier() { 0 } else { BUILT_IN_WORD_BYTES * list.word_count as usize }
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

    /// Evicts until `bytes` more would fit, or nothing idle is left. Graphs are built on demand, so
    /// even 0 may evict.
    pub fn make_room(&self, bytes: usize) {
        let fits = || self.memory.used().saturating_add(bytes) <= self.memory.limit();
        if fits() {
            return;
        }
        let ready = &mut self.state.lock().ready;
        ready.values().for_each(|ready| ready.loaded.shed_views());
        let (mut idle, mut is_any_in_use) = (Vec::new(), false);
        for (&id, ready) in ready.iter().filter(|(_, ready)| ready.may_be_evicted()) {
            match Arc::strong_count(&ready.loaded) {
                1 => idle.push((ready.last_used, id)),
                _ => is_any_in_use = true,
            }
        }
        idle.sort_unstable();
        // With nothing to load, the dictionary used last stays. Otherwise one whose graphs
        // outgrow the limit would be loaded again for every batch.
        let spared = usize::from(bytes == 0 && !is_any_in_use);
        for (_, id) in idle[..idle.len().saturating_sub(spared)].iter().take_while(|_| !fits()) {
            ready.remove(id);
            tracing::info!(%id, "evicted a dictionary");
        }
        if bytes > 0 && !fits() {
            ready.values().for_each(|ready| ready.loaded.shed_all_views());
        }
    }

    /// An account for a dictionary with a file of this size, after making room for `bytes`.
    fn open_account(&self, file_size: usize, bytes: usize) -> Arc<Budget> {
        let small_account = || {
            let mut accounts = self.small_accounts.lock();
            accounts.retain(|account| account.strong_count() > 0);
            let account =
                (accounts.len() < SMALL_ACCOUNTS).then(|| self.memory.account(SMALL_ACCOUNT_BYTES));
            account.inspect(|account| accounts.push(Arc::downgrade(account)))
        };
        if file_size > SMALL_FILE {
            self.make_room(bytes);
            return self.memory.account(0);
        }
        let account = small_account().or_else(|| {
            // This either frees room for its graph too, or evicts the owner of a small account.
            self.make_room(file_size * (SMALL_ACCOUNT_BYTES / SMALL_FILE));
            small_account()
        });
        account.unwrap_or_else(|| self.memory.account(0))
    }

    /// Callers share one load, which goes on if they all give up: a caller with
    /// a short deadline then succeeds on a later try.
    pub async fn get(
        self: &Arc<Self>,
        id: DictionaryId,
        built_in: Option<&'static BuiltIn>,
    ) -> Result<Arc<LoadedDictionary>, RegistryError> {
        let load = {
            let mut state = self.state.lock();
            if let Some(Ready { loaded, last_used, .. }) = state.ready.get_mut(&id) {
                *last_used = Instant::now();
                return Ok(loaded.clone());
            }
            let cache = self.clone();
            let loading = async move {
                match built_in {
                    Some(list) => Ok(cache.unpack(list).await),
                    None => cache.load(id).await,
                }
            };
            let start = || self.start_load(id, built_in.map_or(0, own_room), loading);
            state.loading.entry(id).or_insert_with(start).clone()
        };
        load.await
    }

    /// However the load ends, even in a panic, it is forgotten, so that the next call can try again.
    fn start_load(
        self: &Arc<Self>,
        id: DictionaryId,
        own_room: usize,
        loading: impl Future<Output = Result<Arc<LoadedDictionary>, RegistryError>> + Send + 'static,
    ) -> Load {
        let cache = self.clone();
        let load = async move {
            let loaded = AssertUnwindSafe(loading).catch_unwind().await;
            let mut state = cache.state.lock();
            state.loading.remove(&id);
            let loaded = loaded.unwrap_or(Err(RegistryError::LoadFailed(id)))?;
            state.ready.insert(id, Ready::new(loaded.clone(), own_room));
            Ok(loaded)
        };
        let load = load.boxed().shared();
        tokio::spawn(load.clone());
        load
    }

    async fn unpack(&self, list: &'static BuiltIn) -> Arc<LoadedDictionary> {
        if list.is_earlier() {
            self.make_room(UNPACKED_WORD_BYTES * list.word_count as usize);
        }
        let (scheduler, account) = (self.scheduler.clone(), self.memory.account(own_room(list)));
        blocking_apart(move || LoadedDictionary::within(list.build(), scheduler, account)).await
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
        blocking_apart(move || match format::read(&file) {
            Ok(dictionary) if DictionaryId::from(&dictionary) == id => {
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
        if self.state.lock().ready.contains_key(&DictionaryId::from(&dictionary)) {
            return;
        }
        let bytes = dictionary.bytes() + dictionary.word_count();
        let account = self.open_account(dictionary.bytes(), bytes);
        if let Some(_held) = account.fitting(bytes) {
            let scheduler = self.scheduler.clone();
            let loaded =
                blocking_apart(|| LoadedDictionary::within(dictionary, scheduler, account)).await;
            self.state.lock().ready.entry(loaded.id()).or_insert(Ready::new(loaded, 0));
        }
    }

    pub fn remove(&self, id: DictionaryId) {
        self.state.lock().ready.remove(&id);
    }

    /// The memory that loaded dictionaries and their graphs hold, and their number.
    pub fn usage(&self) -> (usize, usize) {
        (self.memory.used_with_accounts(), self.state.lock().ready.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registry::store::IfExists;

    #[tokio::test]
    async fn a_load_that_panics_fails_its_callers_and_the_next_call_loads_it() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().to_str().unwrap()).unwrap();
        let dictionary = Dictionary::from_words(["cat", "cot"]).unwrap();
        let id = DictionaryId::from(&dictionary);
        store
            .write(Key::Words(id), format::write(&dictionary).into(), IfExists::Replace)
            .await
            .unwrap();
        let cache = Cache::new(store, IndexScheduler::manual(0), 1 << 20);

        let load = cache.start_load(id, 0, blocking_apart(|| panic!("on purpose")));
        cache.state.lock().loading.insert(id, load);
        assert!(matches!(cache.get(id, None).await, Err(RegistryError::LoadFailed(_))));
        assert_eq!(cache.get(id, None).await.unwrap().id(), id);
    }
}
