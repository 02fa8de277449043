//! Stored dictionaries, their names, and which of them are in memory.
//!
//! This module is a part of the `rungs` command, and may change in any release.
//!
//! | File | Its job |
//! | --- | --- |
//! | `reference`, `error` | Names and ids, and what can go wrong |
//! | `store` | Files in a folder or a bucket |
//! | `name_files`, `catalog` | What those files mean, and how they are changed and listed |
//! | `resolver` | Remembers what each name stands for |
//! | `cache` | The loaded dictionaries |
//!
//! [`Registry`] puts these together, and adds the built-in lists.

mod cache;
mod catalog;
mod error;
mod name_files;
mod reference;
mod resolver;
mod store;

use std::sync::Arc;

use rungs_core::dictionary::{BuiltIn, Dictionary, DictionaryId};
use rungs_core::engine::LoadedDictionary;
use rungs_core::index::IndexScheduler;

use self::cache::Cache;
pub use self::catalog::Catalog;
pub use self::error::{RegistryError, StoreTrouble};
pub use self::reference::{Listed, Name, Naming, Reference, Target};
use self::resolver::Resolver;
pub use self::store::Store;

/// Finds, stores and removes dictionaries. All that lasts is in the store, which replicas share.
pub struct Registry {
    catalog: Arc<Catalog>,
    resolver: Arc<Resolver>,
    pub(crate) cache: Arc<Cache>,
    built_in: Vec<(&'static BuiltIn, DictionaryId)>,
}

impl Registry {
    pub fn new(store: Store, scheduler: Arc<IndexScheduler>, dictionary_memory: usize) -> Self {
        let catalog = Arc::new(Catalog::new(store.clone()));
        Self {
            resolver: Resolver::new(catalog.clone()),
            catalog,
            built_in: BuiltIn::every_version().map(|list| (list, list.id())).collect(),
            cache: Cache::new(store, scheduler, dictionary_memory),
        }
    }

    /// The id that a name or an id stands for now.
    pub async fn resolve(&self, reference: &Reference) -> Result<DictionaryId, RegistryError> {
        match self.built_in_id(reference) {
            Some(id) => Ok(id),
            None => Ok(self.resolver.resolve(reference).await?.id),
        }
    }

    /// The same, with a name's earlier ids.
    pub async fn target(&self, reference: &Reference) -> Result<Target, RegistryError> {
        match (self.find_built_in(reference), reference) {
            (Some((list, id)), Reference::Name(_)) => {
                Ok(Target { id, earlier_ids: list.earlier_ids().collect() })
            }
            (Some((_, id)), Reference::Id(_)) => Ok(id.into()),
            (None, _) => self.resolver.resolve(reference).await,
        }
    }

    /// Like `resolve`, but always asks the store, so it sees another replica's change at once.
    pub async fn resolve_afresh(
        &self,
        reference: &Reference,
    ) -> Result<DictionaryId, RegistryError> {
        match self.built_in_id(reference) {
            Some(id) => Ok(id),
            None => Ok(self.resolver.ask(reference).await?.id),
        }
    }

    /// A resolved dictionary, from memory or else from the store.
    pub async fn load(&self, id: DictionaryId) -> Result<Arc<LoadedDictionary>, RegistryError> {
        let built_in = self.built_in.iter().find(|(_, built_in)| *built_in == id);
        self.cache.get(id, built_in.map(|&(list, _)| list)).await
    }

    /// Stores a dictionary durably, and then its name.
    pub async fn register(
        &self,
        dictionary: Dictionary,
        naming: &Naming,
    ) -> Result<Listed, RegistryError> {
        let listed = Listed::of(&dictionary, naming.name.clone());
        let name = listed.name.clone().map(Reference::Name);
        if let Some(id) = name.as_ref().and_then(|name| self.built_in_id(name)) {
            let is_same = id == listed.id;
            return is_same.then_some(listed).ok_or(RegistryError::BuiltIn);
        }
        self.cache.check_size(dictionary.bytes())?;
        let stored = self.catalog.register(dictionary, naming).await;
        let (dictionary, target) =
            stored.inspect_err(|_| name.iter().for_each(|name| self.resolver.doubt(name)))?;
        if let Some(name) = name {
            self.resolver.learn(name, target);
        }
        self.resolver.learn(Reference::Id(listed.id), listed.id.into());
        self.cache.offer(dictionary).await;
        Ok(listed)
    }

    /// Removes a name, or retires an id.
    pub async fn delete(&self, reference: &Reference) -> Result<(), RegistryError> {
        if self.built_in_id(reference).is_some() {
            return Err(RegistryError::BuiltIn);
        }
        let deleted = match reference {
            Reference::Name(name) => self.catalog.delete_name(name).await,
            Reference::Id(id) => {
                self.catalog.retire(*id).await.inspect(|()| self.cache.remove(*id))
            }
        };
        deleted
            .inspect(|_| self.resolver.forget(reference))
            .inspect_err(|_| self.resolver.doubt(reference))
    }

    /// Lists every name, and then every id that has none: up to `size` of them after `after`, and
    /// the last of those if more follow. With a prefix, only built-in lists and names that have it.
    pub async fn list(
        &self,
        prefix: Option<&Name>,
        after: Option<Reference>,
        size: usize,
    ) -> Result<(Vec<Listed>, Option<Reference>), RegistryError> {
        self.catalog.page(prefix, after, size).await
    }

    fn built_in_id(&self, reference: &Reference) -> Option<DictionaryId> {
        self.find_built_in(reference).map(|(_, id)| id)
    }

    fn find_built_in(&self, reference: &Reference) -> Option<(&'static BuiltIn, DictionaryId)> {
        let is_meant = |(list, id): &(&BuiltIn, DictionaryId)| match reference {
            Reference::Name(name) => name.as_str() == list.name && !list.is_earlier(),
            Reference::Id(wanted) => wanted == id,
        };
        self.built_in.iter().copied().find(is_meant)
    }
}
