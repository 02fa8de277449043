//! A store that lasts as long as the process.

use std::collections::BTreeMap;

use bytes::Bytes;
use parking_lot::Mutex;

use super::backend::{Backend, Entry, IfHeld};
use super::failure::Failure;
use super::key::{Folder, Key};

#[derive(Default)]
pub struct Memory(Mutex<BTreeMap<(Folder, String), Bytes>>);

impl Memory {
    fn get(&self, key: Key<'_>) -> Option<Bytes> {
        self.0.lock().get(&(key.folder(), key.file())).cloned()
    }
}

#[tonic::async_trait]
impl Backend for Memory {
    async fn check(&self) -> Result<(), Failure> {
        Ok(())
    }

    async fn size(&self, key: Key<'_>) -> Result<Option<u64>, Failure> {
        Ok(self.get(key).map(|bytes| bytes.len() as u64))
    }

    async fn read(&self, key: Key<'_>, most: usize) -> Result<Option<Vec<u8>>, Failure> {
        Ok(self.get(key).map(|bytes| bytes[..most.min(bytes.len())].to_vec()))
    }

    async fn write(&self, key: Key<'_>, bytes: Bytes, held: IfHeld) -> Result<bool, Failure> {
        let (mut files, key) = (self.0.lock(), (key.folder(), key.file()));
        let may_write = held == IfHeld::Replace || !files.contains_key(&key);
        files.extend(may_write.then_some((key, bytes)));
        Ok(may_write)
    }

    async fn delete(&self, key: Key<'_>) -> Result<(), Failure> {
        self.0.lock().remove(&(key.folder(), key.file()));
        Ok(())
    }

    async fn list(&self, folder: Folder, after: &str, most: usize) -> Result<Vec<Entry>, Failure> {
        let files = self.0.lock();
        let ahead = files.range((folder, after.to_owned())..).map(|(key, _)| key);
        let ahead = ahead.take_while(|key| key.0 == folder).filter(|key| key.1 != after);
        Ok(ahead.take(most).map(|key| Entry { file: key.1.clone(), version: None }).collect())
    }
}
