//! Names and stored dictionaries; demand, memory budgets and eviction.

mod catalog;
mod indexer;
mod loaded;
mod names;
mod reference;
mod store;
mod views;

use std::sync::Arc;

pub use catalog::{Catalog, Listed, PageToken};
pub use indexer::Indexer;
pub use reference::{Name, Reference};
pub use store::{Store, StoreError};
pub use views::Loaded;

use crate::dictionary::{Dictionary, DictionaryId};
use loaded::Cache;
use names::Names;

/// Why a dictionary could not be found, stored or removed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RegistryError {
    #[error("there is no dictionary {0}")]
    NotFound(Reference),
    #[error("the name {name} points to other words ({id}); set replace to move it")]
    NameTaken { name: Name, id: DictionaryId },
    #[error("the name {name} still points to {id}; delete the name first")]
    StillNamed { name: Name, id: DictionaryId },
    #[error("the built-in dictionary cannot be deleted or replaced")]
    BuiltIn,
    #[error("the stored {what} is damaged: {cause}; register the dictionary again to repair it")]
    Damaged { what: String, cause: String },
    #[error("the store cannot be reached: {0}")]
    StoreDown(String),
    #[error("the dictionaries in use fill the {limit} bytes of --dictionary-memory")]
    MemoryFull { limit: usize },
    #[error("the dictionary needs {bytes} bytes, and --dictionary-memory allows {limit}")]
    TooLarge { bytes: usize, limit: usize },
}

/// One replica's way to the dictionaries. Holds nothing that the store lacks.
pub struct Registry {
    catalog: Catalog,
    names: Arc<Names>,
    cache: Arc<Cache>,
    english: Arc<Loaded>,
}

impl Registry {
    pub fn new(store: Store, indexer: Arc<Indexer>, dictionary_memory: usize) -> Self {
        let catalog = Catalog::new(store.clone());
        Self {
            names: Names::new(catalog.clone()),
            catalog,
            english: Loaded::new(Dictionary::english(), indexer.clone()),
            cache: Cache::new(store, indexer, dictionary_memory),
        }
    }

    /// The id that a name or an id stands for now.
    pub async fn resolve(&self, reference: &Reference) -> Result<DictionaryId, RegistryError> {
        if self.is_built_in(reference) {
            return Ok(self.english.id());
        }
        self.names.resolve(reference).await
    }

    /// A resolved dictionary, from memory or else from the store.
    pub async fn load(&self, id: DictionaryId) -> Result<Arc<Loaded>, RegistryError> {
        if id == self.english.id() {
            return Ok(self.english.clone());
        }
        self.cache.get(id).await
    }

    /// Stores a dictionary durably, and then its name.
    pub async fn register(
        &self,
        dictionary: Dictionary,
        name: Option<Name>,
        replace: bool,
    ) -> Result<Listed, RegistryError> {
        let listed = Listed::of(&dictionary, name);
        if listed.name.as_ref().is_some_and(Name::is_built_in) {
            let is_same = listed.id == self.english.id();
            return if is_same { Ok(listed) } else { Err(RegistryError::BuiltIn) };
        }
        self.cache.check_size(dictionary.bytes())?;
        let stored = self.catalog.register(dictionary, &listed, replace).await;
        let name = listed.name.clone().map(Reference::Name);
        let dictionary =
            stored.inspect_err(|_| name.iter().for_each(|name| self.names.doubt(name)))?;
        for reference in name.into_iter().chain([Reference::Id(listed.id)]) {
            self.names.learn(reference, listed.id);
        }
        self.cache.offer(dictionary).await;
        Ok(listed)
    }

    pub async fn delete(&self, reference: &Reference) -> Result<(), RegistryError> {
        if self.is_built_in(reference) {
            return Err(RegistryError::BuiltIn);
        }
        let deleted = match reference {
            Reference::Name(name) => self.catalog.delete_name(name).await,
            Reference::Id(id) => {
                self.catalog.retire(*id).await.inspect(|()| self.cache.remove(*id))
            }
        };
        deleted
            .inspect(|()| self.names.forget(reference))
            .inspect_err(|_| self.names.doubt(reference))
    }

    /// Up to `size` dictionaries after a token, and the token for the next page.
    pub async fn list(
        &self,
        after: Option<PageToken>,
        size: usize,
    ) -> Result<(Vec<Listed>, Option<PageToken>), RegistryError> {
        let english = Listed::of(self.english.dictionary(), Some(Name::built_in()));
        self.catalog.page(english, after, size).await
    }

    /// The memory that loaded dictionaries and their graphs hold, and their number.
    pub fn usage(&self) -> (usize, usize) {
        let (bytes, count) = self.cache.usage();
        (bytes + self.english.bytes(), count + 1)
    }

    /// Evicts what no longer fits. Graphs are built on demand, so a dictionary
    /// grows after it is loaded.
    pub fn trim(&self) {
        self.cache.trim();
    }

    fn is_built_in(&self, reference: &Reference) -> bool {
        match reference {
            Reference::Name(name) => name.is_built_in(),
            Reference::Id(id) => *id == self.english.id(),
        }
    }
}

/// Runs a job that cannot pause on a thread of its own, and passes on its panic.
pub async fn blocking<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(job).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and this task with it.
        Err(Err(_)) => std::future::pending().await,
    }
}
