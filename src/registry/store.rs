//! Files in a folder, a bucket or memory, with every wait bounded.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{
    BackoffConfig, ClientConfigKey, ObjectStore, ObjectStoreExt, PutMode, RetryConfig,
};

use super::{Name, RegistryError};
use crate::dictionary::DictionaryId;

/// The longest wait for a remote store to show progress. Past it, the store is down.
const REMOTE_PATIENCE: Duration = Duration::from_secs(3);
/// A local disk has no outage to notice quickly, and a busy one syncs slowly.
const LOCAL_PATIENCE: Duration = Duration::from_secs(30);
/// A write may take a second longer for each of these.
const SLOWEST_BYTES_PER_SECOND: usize = 1 << 20;

/// A file in the store.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    Words(DictionaryId),
    Name(&'a Name),
    Retired(DictionaryId),
}

/// A folder in the store.
#[derive(Clone, Copy)]
pub enum Folder {
    Words,
    Names,
    Retired,
}

impl Folder {
    fn path(self) -> Path {
        Path::from(match self {
            Self::Words => "dictionaries",
            Self::Names => "names",
            Self::Retired => "retired",
        })
    }
}

impl Key<'_> {
    fn path(self) -> Path {
        match self {
            Self::Words(id) => Folder::Words.path().join(id.hex()),
            Self::Name(name) => Folder::Names.path().join(name.to_string()),
            Self::Retired(id) => Folder::Retired.path().join(id.hex()),
        }
    }
}

/// Why a store could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("cannot open the store {location}: {cause}")]
pub struct StoreError {
    location: String,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

#[derive(Clone)]
pub struct Store {
    files: Arc<dyn ObjectStore>,
    patience: Duration,
}

impl Store {
    pub fn in_memory() -> Self {
        Self { files: Arc::new(InMemory::new()), patience: LOCAL_PATIENCE }
    }

    /// Like `open`, but makes a folder that is missing.
    pub fn open_or_create(location: &str) -> Result<Self, StoreError> {
        if !location.contains("://") {
            std::fs::create_dir_all(location).map_err(|cause| StoreError {
                location: location.to_owned(),
                cause: cause.into(),
            })?;
        }
        Self::open(location)
    }

    /// Opens a folder, or `s3://BUCKET/PREFIX`.
    pub fn open(location: &str) -> Result<Self, StoreError> {
        let opened = match location.split_once("://") {
            None => Self::folder(location),
            Some(("s3", rest)) => Self::bucket(rest),
            Some(_) => Err("give a folder or s3://BUCKET/PREFIX".into()),
        };
        opened.map_err(|cause| StoreError { location: location.to_owned(), cause })
    }

    fn folder(path: &str) -> Result<Self, tower::BoxError> {
        let files = LocalFileSystem::new_with_prefix(path)?.with_fsync(true);
        Ok(Self { files: Arc::new(files), patience: LOCAL_PATIENCE })
    }

    fn bucket(location: &str) -> Result<Self, tower::BoxError> {
        let (bucket, prefix) = location.split_once('/').unwrap_or((location, ""));
        if bucket.is_empty() {
            return Err("it names no bucket".into());
        }
        let backoff =
            BackoffConfig { max_backoff: Duration::from_millis(500), ..BackoffConfig::default() };
        let bucket = AmazonS3Builder::from_env()
            .with_bucket_name(bucket)
            .with_retry(RetryConfig { backoff, max_retries: 2, retry_timeout: REMOTE_PATIENCE })
            // The default of 30 s would cut a large transfer that is making progress.
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "30m")
            .build()?;
        let files = PrefixStore::new(bucket, Path::parse(prefix)?);
        Ok(Self { files: Arc::new(files), patience: REMOTE_PATIENCE })
    }

    /// A file's size, if it exists.
    pub async fn size(&self, key: Key<'_>) -> Result<Option<u64>, RegistryError> {
        Ok(self.wait(0, found(self.files.head(&key.path()))).await?.map(|meta| meta.size))
    }

    /// A file's first `most` bytes, or a few more, if it exists.
    pub async fn read(&self, key: Key<'_>, most: usize) -> Result<Option<Vec<u8>>, RegistryError> {
        let Some(file) = self.wait(0, found(self.files.get(&key.path()))).await? else {
            return Ok(None);
        };
        let mut bytes = Vec::with_capacity(most.min(file.meta.size as usize));
        let mut pieces = file.into_stream();
        while bytes.len() < most {
            let Some(piece) = self.wait(0, async { pieces.next().await.transpose() }).await? else {
                break;
            };
            bytes.extend_from_slice(&piece);
        }
        Ok(Some(bytes))
    }

    /// Writes a file whole or not at all.
    pub async fn write(&self, key: Key<'_>, bytes: Bytes) -> Result<(), RegistryError> {
        self.wait(bytes.len(), self.files.put(&key.path(), bytes.into())).await.map(drop)
    }

    /// Writes a file unless it exists, and tells whether it did.
    pub async fn create(&self, key: Key<'_>, bytes: Bytes) -> Result<bool, RegistryError> {
        let create = async {
            match self.files.put_opts(&key.path(), bytes.into(), PutMode::Create.into()).await {
                Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                other => other.map(|_| true),
            }
        };
        self.wait(0, create).await
    }

    pub async fn delete(&self, key: Key<'_>) -> Result<(), RegistryError> {
        self.wait(0, found(self.files.delete(&key.path()))).await.map(drop)
    }

    /// What `parse` makes of the names of a folder's files, sorted.
    pub async fn list<T: Ord>(
        &self,
        folder: Folder,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Vec<T>, RegistryError> {
        let mut files = self.files.list(Some(&folder.path()));
        let mut parsed = Vec::new();
        while let Some(file) = self.wait(0, async { files.next().await.transpose() }).await? {
            parsed.extend(file.location.filename().and_then(&parse));
        }
        parsed.sort_unstable();
        Ok(parsed)
    }

    async fn wait<T>(
        &self,
        bytes: usize,
        call: impl Future<Output = object_store::Result<T>>,
    ) -> Result<T, RegistryError> {
        let limit = self.patience + Duration::from_secs((bytes / SLOWEST_BYTES_PER_SECOND) as u64);
        match tokio::time::timeout(limit, call).await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) => {
                // The details name paths and endpoints, which are for the operator alone.
                tracing::warn!(%error, "the store failed");
                Err(classify(&error))
            }
            Err(_) => Err(RegistryError::StoreDown(format!("no answer in {} s", limit.as_secs()))),
        }
    }
}

fn classify(error: &object_store::Error) -> RegistryError {
    use object_store::Error::{PermissionDenied, Unauthenticated};
    use std::io::ErrorKind::{QuotaExceeded, StorageFull};
    let mut causes = std::iter::successors(Some(error as &dyn std::error::Error), |e| e.source());
    match (error, causes.find_map(|cause| cause.downcast_ref::<std::io::Error>())) {
        (PermissionDenied { .. } | Unauthenticated { .. }, _) => {
            RegistryError::StoreRefused("its keys are wrong, or do not allow this".into())
        }
        (_, Some(cause)) if matches!(cause.kind(), StorageFull | QuotaExceeded) => {
            RegistryError::StoreFull(cause.to_string())
        }
        _ => RegistryError::StoreDown("it gave an error, which the server has logged".into()),
    }
}

async fn found<T>(
    call: impl Future<Output = object_store::Result<T>>,
) -> object_store::Result<Option<T>> {
    match call.await {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}
