//! Reads the files of names. Nothing in the store leads from an id to its names,
//! so all of them are often needed, and those that have not changed are remembered.

use std::collections::HashMap;
use std::time::SystemTime;

use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;

use super::store::{Entry, Folder, Key, Store};
use super::{Listed, Name, RegistryError};
use crate::dictionary::DictionaryId;

/// Small files read at once.
pub const READS: usize = 16;
/// Enough for any sound file.
const NAME_BYTES: usize = 256;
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
    pub async fn read(&self, name: &Name) -> Result<Option<Listed>, RegistryError> {
        let Some(file) = self.store.read(Key::Name(name), NAME_BYTES).await? else {
            return Ok(None);
        };
        let damaged = || RegistryError::Damaged {
            what: format!("name {name}"),
            cause: "it does not match its checksum, or is of a later format".into(),
        };
        Listed::from_name_file(name, &file).map(Some).ok_or_else(damaged)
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
        let Some(version) = entry.version else { return self.read(&name).await };
        if let Some(known) = self.remembered.lock().get(&name).filter(|k| k.version == version) {
            return Ok(Some(Listed {
                name: Some(name),
                id: known.id,
                word_count: known.word_count,
            }));
        }
        let listed = self.read(&name).await?;
        let mut remembered = self.remembered.lock();
        if let Some(Listed { id, word_count, .. }) = listed
            && (remembered.len() < MOST_REMEMBERED || remembered.contains_key(&name))
        {
            remembered.insert(name, Remembered { version, id, word_count });
        }
        Ok(listed)
    }
}
