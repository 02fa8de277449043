//! Opens a store of any kind, and turns its failures into the registry's errors.

use std::sync::Arc;

use bytes::Bytes;

use super::backend::{Backend, Entry, IfHeld};
use super::bucket::Bucket;
use super::directory::Directory;
use super::failure::{Failure, Kind};
use super::key::{Folder, Key};
use crate::registry::RegistryError;

/// Why a store could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("cannot open the store {location}: {cause}")]
pub struct StoreError {
    location: String,
    cause: tower::BoxError,
}

#[derive(Clone)]
pub struct Store(Arc<dyn Backend>);

impl Store {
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

    /// Opens a folder, or `s3://BUCKET/PREFIX`, and blocks while it tries a read. A store
    /// that is missing or refuses is an error. One that is only down is logged, and opened.
    pub fn open(location: &str) -> Result<Self, StoreError> {
        let open = || -> Result<Self, tower::BoxError> {
            let store = Self(match location.split_once("://") {
                None => Arc::new(Directory::open(location)?),
                Some(("s3", rest)) => Arc::new(Bucket::open(rest)?),
                Some(_) => return Err("give a folder or s3://BUCKET/PREFIX".into()),
            });
            match store.check()? {
                Ok(()) => {}
                Err(Failure { kind: Kind::Down, summary, detail }) => tracing::warn!(
                    error = summary,
                    detail,
                    "the store cannot be reached; calls that need it fail until it answers"
                ),
                Err(failure) => return Err(failure.summary.into()),
            }
            Ok(store)
        };
        open().map_err(|cause| StoreError { location: location.to_owned(), cause })
    }

    /// On a thread and a runtime of its own, since the caller may be within a runtime or not.
    fn check(&self) -> Result<Result<(), Failure>, tower::BoxError> {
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
        Ok(self.0.size(key).await?)
    }

    /// A file's first `most` bytes, or a few more, if it exists.
    pub async fn read(&self, key: Key<'_>, most: usize) -> Result<Option<Vec<u8>>, RegistryError> {
        Ok(self.0.read(key, most).await?)
    }

    /// Writes a file whole or not at all.
    pub async fn write(&self, key: Key<'_>, bytes: Bytes) -> Result<(), RegistryError> {
        Ok(self.0.write(key, bytes, IfHeld::Replace).await.map(drop)?)
    }

    /// Writes a file if `held` allows it, and tells whether it did.
    pub async fn write_if(
        &self,
        key: Key<'_>,
        bytes: Bytes,
        held: IfHeld,
    ) -> Result<bool, RegistryError> {
        Ok(self.0.write(key, bytes, held).await?)
    }

    pub async fn delete(&self, key: Key<'_>) -> Result<(), RegistryError> {
        Ok(self.0.delete(key).await?)
    }

    /// A folder's files after `after`, in order. Fewer than `most` means that there are no more.
    pub async fn list(
        &self,
        folder: Folder,
        after: &str,
        most: usize,
    ) -> Result<Vec<Entry>, RegistryError> {
        Ok(self.0.list(folder, after, most).await?)
    }
}
