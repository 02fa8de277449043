//! The files of names: their format, and reading many of them.
//!
//! Nothing in the store leads from an id to its names, so all the files are often needed.
//! Those that have not changed are remembered.

use std::collections::HashMap;
use std::time::SystemTime;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use rungs_core::dictionary::DictionaryId;
use sha2::{Digest, Sha256};

use super::store::{Folder, Key, Store, StoredFile};
use super::{Listed, Name, RegistryError, Target};

/// Small files read at once.
pub const READS: usize = 16;
/// The most names that are remembered, which take about 15 MiB, or 50 MiB with full histories.
const MOST_REMEMBERED: usize = 50_000;

#[derive(Clone)]
pub struct NameFile {
    pub target: Target,
    pub word_count: u32,
}

impl NameFile {
    /// Enough for any sound file.
    pub const MOST_BYTES: usize = 2048;

    /// One line, which ends with a checksum, since a damaged id would still look like one.
    pub fn write(&self) -> Bytes {
        let Self { target: Target { id, earlier_ids }, word_count } = self;
        let earlier: Vec<_> = earlier_ids.iter().map(DictionaryId::to_string).collect();
        let line = match earlier.join(",") {
            ids if ids.is_empty() => format!("# rungs name format=1 id={id} words={word_count}"),
            ids => format!("# rungs name format=2 id={id} words={word_count} earlier={ids}"),
        };
        format!("{line} check={}\n", hex::encode(&Sha256::digest(&line)[..4])).into()
    }

    pub fn read(file: &[u8]) -> Option<Self> {
        let text = str::from_utf8(file).ok()?;
        let field = |key| text.split(' ').find_map(|field: &str| field.strip_prefix(key));
        let earlier = field("earlier=").unwrap_or_default().split_terminator(',');
        let target = Target {
            id: DictionaryId::parse(field("id=")?)?,
            earlier_ids: earlier.map(DictionaryId::parse).collect::<Option<_>>()?,
        };
        Some(Self { target, word_count: field("words=")?.parse().ok()? })
            .filter(|read| read.write() == file)
    }
}

struct Remembered {
    version: (SystemTime, String),
    file: NameFile,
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
    ) -> Result<Vec<(Name, StoredFile)>, RegistryError> {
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
            let read: Vec<_> = self.read_each(files).take(wanted).try_collect().await?;
            sound.extend(read.into_iter().map(|(name, NameFile { target, word_count })| Listed {
                name: Some(name),
                id: target.id,
                word_count,
                history_of: None,
            }));
            let Some(last) = last else { break };
            after = last;
        }
        Ok(sound)
    }

    /// Every sound name, in order.
    pub async fn all(&self) -> Result<Vec<(Name, NameFile)>, RegistryError> {
        let files = self.list("", usize::MAX).await?;
        let is_there = |name: &Name| files.binary_search_by(|file| file.0.cmp(name)).is_ok();
        self.remembered.lock().retain(|name, _| is_there(name));
        self.read_each(files).try_collect().await
    }

    /// Passes over names that are damaged or have just gone.
    fn read_each(
        &self,
        mut files: Vec<(Name, StoredFile)>,
    ) -> impl futures::Stream<Item = Result<(Name, NameFile), RegistryError>> {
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
        entry: StoredFile,
    ) -> Result<Option<(Name, NameFile)>, RegistryError> {
        if let Some(known) = self.remembered.lock().get(&name)
            && entry.version.as_ref() == Some(&known.version)
        {
            return Ok(Some((name, known.file.clone())));
        }
        let Some(file) = self.read(&name).await? else { return Ok(None) };
        let mut remembered = self.remembered.lock();
        if let Some(version) = entry.version
            && (remembered.len() < MOST_REMEMBERED || remembered.contains_key(&name))
        {
            remembered.insert(name.clone(), Remembered { version, file: file.clone() });
        }
        Ok(Some((name, file)))
    }
}
