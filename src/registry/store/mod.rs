//! Files in a folder or a bucket, with every wait bounded.

mod bucket;
mod directory;

use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use rungs_core::dictionary::{BuiltIn, DictionaryId};

use self::bucket::Bucket;
use self::directory::Directory;
use super::{Name, RegistryError, StoreTrouble};

/// Longer than the coarsest tick of a store's clock.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Store(Arc<dyn Backend>);

impl Store {
    /// Like `open`, but makes a folder that is missing.
    pub fn open_or_create(location: &str) -> io::Result<Self> {
        if !location.contains("://") {
            std::fs::create_dir_all(location).map_err(|cause| cannot_open(location, &cause))?;
        }
        Self::open(location)
    }

    /// Opens a folder, or `s3://BUCKET/PREFIX`, and blocks while it tries a read. A store
    /// that is missing or refuses is an error. One that is only down is logged, and opened.
    pub fn open(location: &str) -> io::Result<Self> {
        let open = || -> Result<Self, tower::BoxError> {
            let store = Self(match location.split_once("://") {
                None => Arc::new(Directory::open(location)?),
                Some(("s3", rest)) => Arc::new(Bucket::open(rest)?),
                Some(_) => return Err("give a folder or s3://BUCKET/PREFIX".into()),
            });
            match store.check()? {
                Err(RegistryError::Store { trouble: StoreTrouble::Down, summary, detail }) => {
                    tracing::warn!(
                        error = summary,
                        detail,
                        "the store cannot be reached; calls that need it fail until it answers"
                    )
                }
                Err(RegistryError::Store { summary, .. }) => return Err(summary.into()),
                other => other?,
            }
            Ok(store)
        };
        open().map_err(|cause| cannot_open(location, &cause))
    }

    /// On a thread and a runtime of its own, since the caller may be within a runtime or not.
    fn check(&self) -> Result<Result<(), RegistryError>, tower::BoxError> {
        let backend = self.0.clone();
        let checking = std::thread::Builder::new().spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let checked = runtime.block_on(backend.check());
            // A plain drop would wait for a read or a look-up that hangs.
            runtime.shutdown_background();
            Ok(checked)
        })?;
        checking.join().map_err(|_| "its settings do not make a valid request")?
    }

    /// A file's size, if it exists.
    pub async fn size(&self, key: Key<'_>) -> Result<Option<u64>, RegistryError> {
        self.0.size(key).await.inspect_err(log_failure)
    }

    /// A file's first `most` bytes, or a few more, if it exists.
    pub async fn read(&self, key: Key<'_>, most: usize) -> Result<Option<Vec<u8>>, RegistryError> {
        self.0.read(key, most).await.inspect_err(log_failure)
    }

    /// Writes a file durably and whole, unless `if_exists` forbids it, and tells whether it did.
    pub async fn write(
        &self,
        key: Key<'_>,
        bytes: Bytes,
        if_exists: IfExists,
    ) -> Result<bool, RegistryError> {
        self.0.write(key, bytes, if_exists).await.inspect_err(log_failure)
    }

    /// Removes a file durably, if it exists.
    pub async fn delete(&self, key: Key<'_>) -> Result<(), RegistryError> {
        self.0.delete(key).await.inspect_err(log_failure)
    }

    /// A folder's files after `after`, in order. Fewer than `most` means that there are no more.
    pub async fn list(
        &self,
        folder: Folder,
        after: &str,
        most: usize,
    ) -> Result<Vec<StoredFile>, RegistryError> {
        self.0.list(folder, after, most).await.inspect_err(log_failure)
    }
}

fn cannot_open(location: &str, cause: &dyn std::fmt::Display) -> io::Error {
    io::Error::other(format!("cannot open the store {location}: {cause}"))
}

fn log_failure(error: &RegistryError) {
    if let RegistryError::Store { summary, detail, .. } = error {
        tracing::warn!(error = summary, detail, "the store failed");
    }
}

fn no_answer(waited: Duration) -> RegistryError {
    StoreTrouble::Down.error(format!("no answer in {} s", waited.as_secs()))
}

/// A file in the store.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    Words(DictionaryId),
    Name(&'a Name),
    Retired(DictionaryId),
}

/// A folder in the store.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Folder {
    Words,
    Names,
    Retired,
}

impl Key<'_> {
    fn folder(self) -> Folder {
        match self {
            Self::Words(_) => Folder::Words,
            Self::Name(_) => Folder::Names,
            Self::Retired(_) => Folder::Retired,
        }
    }

    fn file(self) -> String {
        match self {
            Self::Words(id) | Self::Retired(id) => id.hex(),
            Self::Name(name) => name.to_string(),
        }
    }
}

impl Folder {
    fn name(self) -> &'static str {
        match self {
            Self::Words => "dictionaries",
            Self::Names => "names",
            Self::Retired => "retired",
        }
    }

    /// Whether rungs could have written a file so named. Listings pass over any other.
    fn may_hold(self, file: &str) -> bool {
        match self {
            Self::Names => {
                Name::parse(file).is_ok() && BuiltIn::named().all(|list| list.name != file)
            }
            Self::Words | Self::Retired => {
                DictionaryId::from_hex(file).is_some_and(|id| id.hex() == file)
            }
        }
    }
}

/// A kind of store, whose methods do as `Store`'s do. A file is reported absent only if the store
/// itself is there.
#[tonic::async_trait]
trait Backend: Send + Sync {
    /// Finds out whether the store can be read, and changes nothing.
    async fn check(&self) -> Result<(), RegistryError>;

    async fn size(&self, key: Key<'_>) -> Result<Option<u64>, RegistryError>;

    async fn read(&self, key: Key<'_>, most: usize) -> Result<Option<Vec<u8>>, RegistryError>;

    async fn write(
        &self,
        key: Key<'_>,
        bytes: Bytes,
        if_exists: IfExists,
    ) -> Result<bool, RegistryError>;

    async fn delete(&self, key: Key<'_>) -> Result<(), RegistryError>;

    async fn list(
        &self,
        folder: Folder,
        after: &str,
        most: usize,
    ) -> Result<Vec<StoredFile>, RegistryError>;
}

/// What a write does about a file that exists.
#[derive(Clone, PartialEq, Eq)]
pub enum IfExists {
    Replace,
    Keep,
    /// Replaces a small file that holds just these bytes, in one step. It makes no new file.
    ReplaceOnly(Bytes),
}

/// A file as a listing shows it.
pub struct StoredFile {
    pub file: String,
    /// While this stays the same, so do the contents. A file just written has none.
    pub version: Option<(SystemTime, String)>,
}

impl StoredFile {
    fn new(file: String, modified: SystemTime, tag: String) -> Self {
        Self { file, version: has_settled(modified).then_some((modified, tag)) }
    }
}

/// Whether a file with this time is old enough that a further change would get a later time.
fn has_settled(modified: SystemTime) -> bool {
    modified.elapsed().is_ok_and(|age| age > SETTLING)
}
