//! What the store's files mean: words under their id, names that point to ids,
//! and marks that retire ids. The store has no transactions, so each change is
//! ordered to leave a sound catalog wherever it is cut short.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rungs_core::dictionary::{Dictionary, DictionaryId, format};

use super::listing::{Listing, PageToken, ids_in};
use super::name_file::{NameFile, Naming, Target};
use super::name_files::NameFiles;
use super::store::{Folder, IfHeld, Key, Store};
use super::{Listed, Name, Reference, RegistryError};
use crate::offload::blocking;

/// Tries at writing a name while rivals write it too.
const NAME_TRIES: u32 = 16;

#[derive(Clone)]
pub struct Catalog {
    store: Store,
    names: Arc<NameFiles>,
    listing: Arc<Listing>,
}

impl Catalog {
    pub fn new(store: Store) -> Self {
        let names = Arc::new(NameFiles::new(store.clone()));
        Self { listing: Arc::new(Listing::new(store.clone(), names.clone())), names, store }
    }

    pub(super) async fn resolve(&self, reference: &Reference) -> Result<Target, RegistryError> {
        let found = match reference {
            Reference::Name(name) => self.names.read(name).await?.map(|file| file.target),
            Reference::Id(id) => self.is_usable(*id).await?.then(|| Target::from(*id)),
        };
        found.ok_or_else(|| RegistryError::NotFound(reference.clone()))
    }

    /// A name overrides a mark: a registration may have raced with the retiring.
    async fn is_usable(&self, id: DictionaryId) -> Result<bool, RegistryError> {
        // The mark is read, since S3 says which of a file and its bucket is missing only then.
        let mark = self.store.read(Key::Retired(id), 0);
        let (words, mark) = tokio::try_join!(self.store.size(Key::Words(id)), mark)?;
        Ok(words.is_some() && (mark.is_none() || self.name_of(id).await?.is_some()))
    }

    /// Always writes the words afresh, which repairs a damaged file. Hands the dictionary back,
    /// with what its name now stands for and the id, if any, that the name has just left.
    pub(super) async fn register(
        &self,
        dictionary: Dictionary,
        naming: &Naming,
    ) -> Result<(Dictionary, Target, Option<DictionaryId>), RegistryError> {
        let (id, word_count) = (DictionaryId::from(&dictionary), dictionary.word_count() as u32);
        // A small read first refuses a taken name, or a store that is down, before the large write.
        match &naming.name {
            Some(name) => self.check_name(name, id, naming).await.map(drop)?,
            None => self.store.read(Key::Retired(id), 0).await.map(drop)?,
        }
        let _change = self.listing.change();
        let (file, dictionary) = blocking(|| (format::write(&dictionary), dictionary)).await;
        self.store.write(Key::Words(id), file.into()).await?;
        self.store.delete(Key::Retired(id)).await?;
        let (target, left) = match &naming.name {
            Some(name) => self.write_name(name, id, word_count, naming).await?,
            None => (id.into(), None),
        };
        Ok((dictionary, target, left))
    }

    /// What a name's file holds, if the name may be given to `id`.
    async fn check_name(
        &self,
        name: &Name,
        id: DictionaryId,
        naming: &Naming,
    ) -> Result<Held, RegistryError> {
        let held = match self.names.read(name).await {
            Ok(file) => file.map_or(Held::Free, Held::Sound),
            Err(RegistryError::Damaged { .. }) => Held::Damaged,
            Err(error) => return Err(error),
        };
        let found = if let Held::Sound(file) = &held { Some(file.target.id) } else { None };
        match (found, naming.expected_id) {
            // A call whose reply was lost may be repeated.
            (Some(found), _) if found == id => Ok(held),
            (Some(id), _) if !naming.replace => {
                Err(RegistryError::NameTaken { name: name.clone(), id })
            }
            (_, Some(expected)) if found != Some(expected) => {
                Err(RegistryError::NameMoved { name: name.clone(), expected, found })
            }
            _ => Ok(held),
        }
    }

    /// Writes only over the file that it has read, so that no rival's move is lost from the history.
    async fn write_name(
        &self,
        name: &Name,
        id: DictionaryId,
        word_count: u32,
        naming: &Naming,
    ) -> Result<(Target, Option<DictionaryId>), RegistryError> {
        for tried in 0..NAME_TRIES {
            let (target, left, if_held) = match self.check_name(name, id, naming).await? {
                Held::Sound(file) if file.target.id == id => return Ok((file.target, Some(id))),
                Held::Sound(file) => {
                    self.keep_usable(file.target.id).await?;
                    (
                        file.target.moved_to(id),
                        Some(file.target.id),
                        IfHeld::ReplaceOnly(file.write()),
                    )
                }
                Held::Free => (id.into(), None, IfHeld::Keep),
                Held::Damaged => (id.into(), None, IfHeld::Replace),
            };
            let file = NameFile { target, word_count };
            if self.store.write_if(Key::Name(name), file.write(), if_held).await? {
                return Ok((file.target, left));
            }
            // S3 also reports a conflict with a write that is still under way, and may yet fail.
            tokio::time::sleep(Duration::from_millis(10) * tried).await;
        }
        Err(RegistryError::StoreDown(format!("writes to the name {name} keep conflicting")))
    }

    /// Gives the id that the name had, unless its file was damaged.
    pub(super) async fn delete_name(
        &self,
        name: &Name,
    ) -> Result<Option<DictionaryId>, RegistryError> {
        let _change = self.listing.change();
        let id = match self.resolve(&Reference::Name(name.clone())).await {
            Err(RegistryError::Damaged { .. }) => None,
            target => Some(target?.id),
        };
        if let Some(id) = id {
            self.keep_usable(id).await?;
        }
        self.store.delete(Key::Name(name)).await.map(|()| id)
    }

    /// Clears a mark that a name, about to go, has been overriding.
    async fn keep_usable(&self, id: DictionaryId) -> Result<(), RegistryError> {
        self.store.delete(Key::Retired(id)).await
    }

    /// Only writes a mark, since removing the words could race with a registration.
    pub(super) async fn retire(&self, id: DictionaryId) -> Result<(), RegistryError> {
        if let Some(name) = self.name_of(id).await? {
            return Err(RegistryError::StillNamed { name, id });
        }
        self.resolve(&Reference::Id(id)).await?;
        let _change = self.listing.change();
        self.store.write(Key::Retired(id), Bytes::from_static(b"# rungs retired format=1\n")).await
    }

    /// Removes the words of retired ids, and returns those ids. No server may be running.
    pub async fn purge(&self) -> Result<Vec<DictionaryId>, RegistryError> {
        let mut named = HashSet::new();
        // A damaged name stops the purge: it may point to any of these ids.
        for (name, _) in self.names.list("", usize::MAX).await? {
            named.extend(self.names.read(&name).await?.map(|file| file.target.id));
        }
        let mut purged = Vec::new();
        for id in ids_in(&self.store, Folder::Retired).await? {
            if !named.contains(&id) {
                self.store.delete(Key::Words(id)).await?;
                purged.push(id);
            }
            self.store.delete(Key::Retired(id)).await?;
        }
        Ok(purged)
    }

    pub(super) async fn page(
        &self,
        built_in: Vec<Listed>,
        prefix: Option<&Name>,
        after: Option<PageToken>,
        size: usize,
    ) -> Result<(Vec<Listed>, Option<PageToken>), RegistryError> {
        self.listing.page(built_in, prefix, after, size).await
    }

    async fn name_of(&self, id: DictionaryId) -> Result<Option<Name>, RegistryError> {
        let mut names = self.names.all().await?.into_iter();
        Ok(names.find(|listed| listed.id == id).and_then(|listed| listed.name))
    }
}

/// The state of a name's file.
enum Held {
    Free,
    Sound(NameFile),
    Damaged,
}
