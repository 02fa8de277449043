//! Reads the files of names. Nothing in the store leads from an id to its names,
//! so all of them are often needed, and those that have not changed are remembered.

use std::collections::HashMap;
use std::time::SystemTime;

use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use rungs_core::dictionary::DictionaryId;

use super::name_file::NameFile;
use super::store::{Entry, Folder, Key, Store};
use super::{Listed, Name, RegistryError};

/// Small files read at once.
pub const READS: usize = 16;

/// At most about 15 MiB.
const MOST_REMEMBERED: usize = 50_000;

struct Remembered {
    version: (SystemTime, String),
    id: DictionaryId,
    word_count: u32,
}

pub struct NameFiles {
    store: Store,
    remembered: Mutex<HashMap<Name, Remembered>>,
}

impl NameFiles {
    pub fn new(store: Store) -> Self {
        Self { store, remembered: Mutex::default() }
    }

    /// Always asks the store.
    pub async fn read(&self, name: &Name) -> Result<Option<NameFile>, RegistryError> {
        let Some(file) = self.store.read(Key::Name(name), NameFile::MOST_BYTES).await? else {
            return Ok(None);
        };
        let damaged = || RegistryError::Damaged {
            what: format!("name {name}"),
            cause: "it does not match its checksum, or is of a later format".into(),
        };
        NameFile::read(&file).map(Some).ok_or_else(damaged)
    }

    /// The names after `after` that have files, sound or not, as `Store::list` gives them.
    pub async fn list(
        &self,
        after: &str,
        most: usize,
    ) -> Result<Vec<(Name, Entry)>, RegistryError> {
        let entries = self.store.list(Folder::Names, after, most).await?.into_iter();
        Ok(entries.filter_map(|entry| Some((Name::parse(&entry.file).ok()?, entry))).collect())
    }

    /// The first `count` sound names after `after`, in order.
    pub async fn after(&self, after: &str, count: usize) -> Result<Vec<Listed>, RegistryError> {
        let (mut sound, mut after) = (Vec::new(), after.to_owned());
        while sound.len() < count {
            let files = self.list(&after, count).await?;
            let last = files.last().filter(|_| files.len() >= count).map(|f| f.1.file.clone());
            let wanted = count - sound.len();
            sound.extend(self.read_each(files).take(wanted).try_collect::<Vec<_>>().await?);
            let Some(last) = last else { break };
            after = last;
        }
        Ok(sound)
    }

    /// Every sound name, in order.
    pub async fn all(&self) -> Result<Vec<Listed>, RegistryError> {
        let files = self.list("", usize::MAX).await?;
        let is_there = |name: &Name| files.binary_search_by(|file| file.0.cmp(name)).is_ok();
        self.remembered.lock().retain(|name, _| is_there(name));
        self.read_each(files).try_collect().await
    }

    /// Passes over names that are damaged or have just gone.
    fn read_each(
        &self,
        mut files: Vec<(Name, Entry)>,
    ) -> impl futures::Stream<Item = Result<Listed, RegistryError>> {
        files.dedup_by(|a, b| a.0 == b.0);
        let read = move |(name, entry)| async move {
            match self.recall_or_read(name, entry).await {
                Err(error @ RegistryError::Damaged { .. }) => {
                    tracing::warn!(%error);
                    None
                }
                other => other.transpose(),
            }
        };
        stream::iter(files).map(read).buffered(READS).filter_map(std::future::ready)
    }

    async fn recall_or_read(
        &self,
        name: Name,
        entry: Entry,
    ) -> Result<Option<Listed>, RegistryError> {
        let recalled = entry.version.as_ref().and_then(|version| {
            let remembered = self.remembered.lock();
            let known = remembered.get(&name).filter(|known| known.version == *version)?;
            Some((known.id, known.word_count))
        });
        if let Some((id, word_count)) = recalled {
            return Ok(Some(Listed { name: Some(name), id, word_count }));
        }
        let Some(NameFile { target, word_count }) = self.read(&name).await? else {
            return Ok(None);
        };
        let (id, mut remembered) = (target.id, self.remembered.lock());
        if let Some(version) = entry.version
            && (remembered.len() < MOST_REMEMBERED || remembered.contains_key(&name))
        {
            remembered.insert(name.clone(), Remembered { version, id, word_count });
        }
        Ok(Some(Listed { name: Some(name), id, word_count }))
    }
}
