//! What the store's files mean: words under their id, names that point to ids,
//! and marks that retire ids. The store has no transactions, so each change is
//! ordered to leave a sound catalog wherever it is cut short.

use std::collections::HashSet;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use sha2::{Digest, Sha256};

use super::store::{Folder, Key, Store};
use super::{Name, Reference, RegistryError, blocking};
use crate::dictionary::{BuiltIn, Dictionary, DictionaryId, format};

/// Small files read at once.
const READS: usize = 16;
/// Enough for any sound name file.
const NAME_BYTES: usize = 256;
/// Tries at a new name whose rival's write is still in doubt.
const NAME_TRIES: u32 = 5;

/// The last entry of a page.
pub type PageToken = Reference;

/// A dictionary as callers see it listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub name: Option<Name>,
    pub id: DictionaryId,
    pub word_count: u32,
}

impl Listed {
    pub fn of(dictionary: &Dictionary, name: Option<Name>) -> Self {
        Self { name, id: dictionary.content_id(), word_count: dictionary.word_count() as u32 }
    }

    pub(super) fn built_in(list: &BuiltIn) -> Self {
        Self { name: Some(Name::of(list)), id: list.id(), word_count: list.word_count }
    }

    /// The one line of a name's file. It ends with a checksum, since a damaged
    /// id would still look like one.
    fn name_file(&self) -> Bytes {
        let line = format!("# rungs name format=1 id={} words={}", self.id, self.word_count);
        format!("{line} check={}\n", hex::encode(&Sha256::digest(&line)[..4])).into()
    }

    fn from_name_file(name: &Name, file: &[u8]) -> Option<Self> {
        let text = str::from_utf8(file).ok()?;
        let field = |key| text.split(' ').find_map(|field: &str| field.strip_prefix(key));
        let (id, word_count) =
            (DictionaryId::parse(field("id=")?)?, field("words=")?.parse().ok()?);
        Some(Self { name: Some(name.clone()), id, word_count })
            .filter(|read| read.name_file() == file)
    }
}

#[derive(Clone)]
pub struct Catalog {
    store: Store,
}

impl Catalog {
    pub fn new(store: Store) -> Self {
        Self { store }
    }

    pub(super) async fn resolve(
        &self,
        reference: &Reference,
    ) -> Result<DictionaryId, RegistryError> {
        let found = match reference {
            Reference::Name(name) => self.read_name(name).await?.map(|listed| listed.id),
            Reference::Id(id) => self.is_usable(*id).await?.then_some(*id),
        };
        found.ok_or_else(|| RegistryError::NotFound(reference.clone()))
    }

    /// A name overrides a mark: a registration may have raced with the retiring.
    async fn is_usable(&self, id: DictionaryId) -> Result<bool, RegistryError> {
        let (words, mark) =
            tokio::try_join!(self.store.size(Key::Words(id)), self.store.size(Key::Retired(id)))?;
        Ok(words.is_some() && (mark.is_none() || self.name_of(id).await?.is_some()))
    }

    /// Always writes the words afresh, which repairs a damaged file. Hands the
    /// dictionary back.
    pub(super) async fn register(
        &self,
        dictionary: Dictionary,
        listed: &Listed,
        replace: bool,
    ) -> Result<Dictionary, RegistryError> {
        // A small read first refuses a taken name, or a store that is down, before the large write.
        match &listed.name {
            Some(name) => self.check_name(name, listed, replace).await.map(drop)?,
            None => self.store.size(Key::Words(listed.id)).await.map(drop)?,
        }
        let (file, dictionary) = blocking(|| (format::write(&dictionary), dictionary)).await;
        self.store.write(Key::Words(listed.id), file.into()).await?;
        self.store.delete(Key::Retired(listed.id)).await?;
        if let Some(name) = &listed.name {
            self.write_name(name, listed, replace).await?;
        }
        Ok(dictionary)
    }

    /// Whether the name has a file, which `listed` may then overwrite.
    async fn check_name(
        &self,
        name: &Name,
        listed: &Listed,
        replace: bool,
    ) -> Result<Held, RegistryError> {
        match self.read_name(name).await {
            Ok(None) => Ok(Held::Free),
            Ok(Some(held)) if held.id == listed.id => Ok(Held::Same),
            Ok(Some(held)) if replace => Ok(Held::Other(Some(held.id))),
            Ok(Some(held)) => Err(RegistryError::NameTaken { name: name.clone(), id: held.id }),
            Err(RegistryError::Damaged { .. }) => Ok(Held::Other(None)),
            Err(error) => Err(error),
        }
    }

    async fn write_name(
        &self,
        name: &Name,
        listed: &Listed,
        replace: bool,
    ) -> Result<(), RegistryError> {
        for tried in 0..NAME_TRIES {
            if self.store.create(Key::Name(name), listed.name_file()).await? {
                return Ok(());
            }
            match self.check_name(name, listed, replace).await? {
                // S3 reports a conflict with a write that may yet fail.
                Held::Free => tokio::time::sleep(Duration::from_millis(20) * (1 << tried)).await,
                Held::Same => return Ok(()),
                Held::Other(earlier) => {
                    self.keep_usable(earlier).await?;
                    return self.store.write(Key::Name(name), listed.name_file()).await;
                }
            }
        }
        Err(RegistryError::StoreDown(format!("writes to the name {name} keep conflicting")))
    }

    pub(super) async fn delete_name(&self, name: &Name) -> Result<(), RegistryError> {
        match self.resolve(&Reference::Name(name.clone())).await {
            Err(RegistryError::Damaged { .. }) => {}
            id => self.keep_usable(Some(id?)).await?,
        }
        self.store.delete(Key::Name(name)).await
    }

    /// Clears a mark that a name, about to go, has been overriding.
    async fn keep_usable(&self, id: Option<DictionaryId>) -> Result<(), RegistryError> {
        match id {
            Some(id) => self.store.delete(Key::Retired(id)).await,
            None => Ok(()),
        }
    }

    /// Only writes a mark, since removing the words could race with a registration.
    pub(super) async fn retire(&self, id: DictionaryId) -> Result<(), RegistryError> {
        if let Some(name) = self.name_of(id).await? {
            return Err(RegistryError::StillNamed { name, id });
        }
        self.resolve(&Reference::Id(id)).await?;
        self.store.write(Key::Retired(id), Bytes::from_static(b"# rungs retired format=1\n")).await
    }

    /// Removes the words of retired ids, and returns those ids. No server may be running.
    pub async fn purge(&self) -> Result<Vec<DictionaryId>, RegistryError> {
        let mut named = HashSet::new();
        // A damaged name stops the purge: it may point to any of these ids.
        for name in self.names().await? {
            named.extend(self.read_name(&name).await?.map(|listed| listed.id));
        }
        let mut purged = Vec::new();
        for id in self.store.list(Folder::Retired, DictionaryId::from_hex).await? {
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
        after: Option<PageToken>,
        size: usize,
    ) -> Result<(Vec<Listed>, Option<PageToken>), RegistryError> {
        let is_ahead = |reference: Reference| Some(reference) > after;
        let names = self.names().await?;
        let ahead: Vec<Name> =
            names.iter().filter(|&n| is_ahead(Reference::Name(n.clone()))).cloned().collect();
        // One more than the page holds tells whether there is a next one.
        let mut page: Vec<Listed> = self.read_names(ahead).take(size + 1).try_collect().await?;
        let is_named_ahead =
            |list: &&Listed| list.name.clone().map(Reference::Name).is_some_and(is_ahead);
        page.extend(built_in.iter().filter(is_named_ahead).cloned());
        page.sort_by(|a, b| a.name.cmp(&b.name));

        if page.len() <= size {
            let mut taken: HashSet<_> =
                self.read_names(names).map_ok(|listed| listed.id).try_collect().await?;
            taken.extend(built_in.iter().map(|list| list.id));
            taken.extend(self.store.list(Folder::Retired, DictionaryId::from_hex).await?);
            let mut ids = self.store.list(Folder::Words, DictionaryId::from_hex).await?;
            ids.retain(|id| !taken.contains(id) && is_ahead(Reference::Id(*id)));
            ids.truncate(size + 1 - page.len());
            let unnamed = stream::iter(ids).map(|id| self.read_unnamed(id)).buffered(READS);
            page.extend(unnamed.try_collect::<Vec<_>>().await?);
        }
        let is_cut = page.len() > size;
        page.truncate(size);
        let last = page.last().filter(|_| is_cut);
        let token =
            last.map(|last| last.name.clone().map_or(Reference::Id(last.id), Reference::Name));
        Ok((page, token))
    }

    /// A damaged file is listed with no words, so that it hides no other.
    async fn read_unnamed(&self, id: DictionaryId) -> Result<Listed, RegistryError> {
        let start =
            self.store.read(Key::Words(id), format::MARKER_BYTES).await?.unwrap_or_default();
        let marker =
            start.split(|&byte| byte == b'\n').next().and_then(|line| str::from_utf8(line).ok());
        let word_count = marker.and_then(|line| format::read_marker(line).ok()).unwrap_or(0);
        Ok(Listed { name: None, id, word_count })
    }

    async fn names(&self) -> Result<Vec<Name>, RegistryError> {
        self.store.list(Folder::Names, |file| Name::parse(file).ok()).await
    }

    async fn name_of(&self, id: DictionaryId) -> Result<Option<Name>, RegistryError> {
        let mut names = std::pin::pin!(self.read_names(self.names().await?));
        while let Some(listed) = names.try_next().await? {
            if listed.id == id {
                return Ok(listed.name);
            }
        }
        Ok(None)
    }

    /// Passes over names that are damaged or have just gone.
    fn read_names(
        &self,
        names: Vec<Name>,
    ) -> impl futures::Stream<Item = Result<Listed, RegistryError>> {
        let read = move |name: Name| async move {
            match self.read_name(&name).await {
                Err(error @ RegistryError::Damaged { .. }) => {
                    tracing::warn!(%error);
                    None
                }
                other => other.transpose(),
            }
        };
        stream::iter(names).map(read).buffered(READS).filter_map(std::future::ready)
    }

    async fn read_name(&self, name: &Name) -> Result<Option<Listed>, RegistryError> {
        let Some(file) = self.store.read(Key::Name(name), NAME_BYTES).await? else {
            return Ok(None);
        };
        let damaged = || RegistryError::Damaged {
            what: format!("name {name}"),
            cause: "it does not match its checksum, or is of a later format".into(),
        };
        Listed::from_name_file(name, &file).map(Some).ok_or_else(damaged)
    }
}

/// What a name's file holds, against the dictionary being registered.
enum Held {
    Free,
    Same,
    /// Another id, or none if the file is damaged.
    Other(Option<DictionaryId>),
}
