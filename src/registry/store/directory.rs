//! A store in a folder.
//!
//! object_store has one too, but it would make a vanished folder again, leave deletes unsynced, and
//! fail a whole listing over one oddly named file.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore};

use super::{Backend, Folder, IfExists, Key, StoredFile, has_settled, no_answer};
use crate::offload::blocking;
use crate::registry::{RegistryError, StoreTrouble};

/// The longest wait for progress. A busy disk syncs slowly.
const PATIENCE: Duration = Duration::from_secs(30);
/// Reading this many bytes, or writing and syncing them, counts as progress.
const PIECE: usize = 1 << 20;
/// The most threads that a hung volume can hold.
const THREADS: usize = 64;
/// Past this many names, each page of a listing reads the folder again.
const MOST_SORTED: usize = 200_000;

pub struct Directory {
    root: Arc<Root>,
    threads: Arc<Semaphore>,
}

impl Directory {
    pub fn open(path: &str) -> io::Result<Self> {
        let path = fs::canonicalize(path)?;
        if !path.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        let root = Root { path, has_seen_words: false.into(), sorted_names: Mutex::default() };
        Ok(Self { root: Arc::new(root), threads: Arc::new(Semaphore::new(THREADS)) })
    }

    /// Runs a job for as long as it reports progress, and checks before and after that the
    /// store is there.
    async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Root, &Notify) -> io::Result<T> + Send + 'static,
    ) -> Result<T, RegistryError> {
        let (root, progress) = (self.root.clone(), Arc::new(Notify::new()));
        let reported = progress.clone();
        let mut running = std::pin::pin!(async {
            let thread = self.threads.clone().acquire_owned().await;
            blocking(move || {
                let _held = thread;
                root.check_present()?;
                let done = job(&root, &reported);
                root.check_present()?;
                Ok(done?)
            })
            .await
        });
        loop {
            tokio::select! {
                biased;
                done = &mut running => return done,
                () = progress.notified() => {}
                () = tokio::time::sleep(PATIENCE) => return Err(no_answer(PATIENCE)),
            }
        }
    }

    fn path(&self, key: Key<'_>) -> PathBuf {
        self.root.folder(key.folder()).join(key.file())
    }
}

#[tonic::async_trait]
impl Backend for Directory {
    async fn check(&self) -> Result<(), RegistryError> {
        self.run(|root, _| {
            [Folder::Words, Folder::Names, Folder::Retired]
                .into_iter()
                .try_for_each(|folder| found(fs::read_dir(root.folder(folder))).map(drop))
        })
        .await
    }

    async fn size(&self, key: Key<'_>) -> Result<Option<u64>, RegistryError> {
        let path = self.path(key);
        self.run(move |_, _| Ok(plain_file(&path)?.map(|file| file.len()))).await
    }

    async fn read(&self, key: Key<'_>, most: usize) -> Result<Option<Vec<u8>>, RegistryError> {
        let path = self.path(key);
        self.run(move |_, progress| {
            let Some(metadata) = plain_file(&path)? else { return Ok(None) };
            let Some(file) = found(File::open(&path))? else { return Ok(None) };
            let mut bytes = Vec::with_capacity(most.min(metadata.len() as usize));
            let mut wanted = file.take(most as u64);
            while (&mut wanted).take(PIECE as u64).read_to_end(&mut bytes)? == PIECE {
                progress.notify_one();
            }
            Ok(Some(bytes))
        })
        .await
    }

    async fn write(
        &self,
        key: Key<'_>,
        bytes: Bytes,
        if_exists: IfExists,
    ) -> Result<bool, RegistryError> {
        let (path, kind) = (self.path(key), key.folder());
        self.run(move |root, progress| {
            let folder = root.make_folder(kind)?;
            let (mut file, draft) = new_draft(&path)?;
            let written = bytes.chunks(PIECE).try_for_each(|piece| {
                file.write_all(piece).and_then(|()| file.sync_all())?;
                progress.notify_one();
                Ok(())
            });
            drop(file);
            let published = written.and_then(|()| {
                // A new name takes the lock too, so that its file exists before the disk is full.
                let _lock = root.lock(kind)?;
                match &if_exists {
                    IfExists::Keep => made(fs::hard_link(&draft, &path)),
                    IfExists::ReplaceOnly(expected) if !holds(&path, expected)? => Ok(false),
                    _ => fs::rename(&draft, &path).map(|()| true),
                }
            });
            // After a rename, the draft's name may already be another writer's.
            if if_exists == IfExists::Keep || !matches!(published, Ok(true)) {
                let _ = fs::remove_file(&draft);
            }
            published.and_then(|published| sync_folder(&folder).map(|()| published))
        })
        .await
    }

    async fn delete(&self, key: Key<'_>) -> Result<(), RegistryError> {
        let (path, folder) = (self.path(key), key.folder());
        self.run(move |root, _| {
            let lock = root.lock(folder)?;
            found(fs::remove_file(path))?;
            drop(lock);
            // Even if it had gone: whoever removed it may not have synced yet.
            found(sync_folder(&root.folder(folder))).map(drop)
        })
        .await
    }

    async fn list(
        &self,
        folder: Folder,
        after: &str,
        most: usize,
    ) -> Result<Vec<StoredFile>, RegistryError> {
        let after = after.to_owned();
        self.run(move |root, progress| {
            let (files, path) = (root.sorted_files(folder)?, root.folder(folder));
            let entry = |file: &String| {
                progress.notify_one();
                let Some(metadata) = plain_file(&path.join(file))? else { return Ok(None) };
                Ok(Some(StoredFile::new(
                    file.clone(),
                    metadata.modified()?,
                    metadata.len().to_string(),
                )))
            };
            let ahead = &files[files.partition_point(|file| *file <= after)..];
            ahead.iter().map(entry).filter_map(Result::transpose).take(most).collect()
        })
        .await
    }
}

struct Root {
    path: PathBuf,
    has_seen_words: AtomicBool,
    /// The files of `names/`, and the time of that folder when they were read.
    sorted_names: Mutex<Option<(SystemTime, Arc<[String]>)>>,
}

impl Root {
    fn folder(&self, folder: Folder) -> PathBuf {
        self.path.join(folder.name())
    }

    /// A volume that is unmounted leaves an empty folder. rungs never removes the
    /// folder of words, so if that folder was seen and is now missing, the store has gone.
    fn check_present(&self) -> Result<(), RegistryError> {
        let had_words = self.has_seen_words.load(Relaxed);
        if fs::exists(self.folder(Folder::Words))? {
            self.has_seen_words.store(true, Relaxed);
        } else if !fs::exists(&self.path)? {
            return Err(StoreTrouble::Missing.error("its folder has gone"));
        } else if had_words {
            return Err(StoreTrouble::Missing.error("its folder has been emptied or unmounted"));
        }
        Ok(())
    }

    /// Held while a name's file is written or removed, since no file system compares and renames
    /// in one step. The system lets go of it if the process dies. Other files need none.
    fn lock(&self, folder: Folder) -> io::Result<Option<File>> {
        if folder != Folder::Names {
            return Ok(None);
        }
        // NFS grants an exclusive lock only on a file that is open for writing.
        let file = File::options().create(true).append(true).open(self.path.join("lock"))?;
        file.lock().map(|()| Some(file))
    }

    /// Never makes the root.
    fn make_folder(&self, folder: Folder) -> io::Result<PathBuf> {
        let path = self.folder(folder);
        if !path.is_dir() {
            made(fs::create_dir(&path))?;
            sync_folder(&self.path)?;
        }
        Ok(path)
    }

    /// A folder cannot be read from the middle, so the pages of a listing share one reading.
    fn sorted_files(&self, folder: Folder) -> io::Result<Arc<[String]>> {
        let path = self.folder(folder);
        let Some(metadata) = found(fs::metadata(&path))? else { return Ok(Arc::default()) };
        let time =
            Some(metadata.modified()?).filter(|&t| folder == Folder::Names && has_settled(t));
        if let Some((read_at, files)) = &*self.sorted_names.lock()
            && Some(*read_at) == time
        {
            return Ok(files.clone());
        }
        let mut files = Vec::new();
        for entry in fs::read_dir(path)? {
            files.extend(entry?.file_name().into_string().ok().filter(|f| folder.may_hold(f)));
        }
        files.sort_unstable();
        let files: Arc<[String]> = files.into();
        if let Some(time) = time.filter(|_| files.len() <= MOST_SORTED) {
            *self.sorted_names.lock() = Some((time, files.clone()));
        }
        Ok(files)
    }
}

/// Passes over folders, pipes and links that lead nowhere.
fn plain_file(path: &Path) -> io::Result<Option<Metadata>> {
    match found(fs::metadata(path)) {
        Err(_) if path.is_symlink() => Ok(None),
        metadata => Ok(metadata?.filter(Metadata::is_file)),
    }
}

fn holds(path: &Path, expected: &[u8]) -> io::Result<bool> {
    let is_as_long = plain_file(path)?.is_some_and(|file| file.len() == expected.len() as u64);
    Ok(is_as_long && fs::read(path)? == expected)
}

/// A new file beside `path`, with `#` and a number after its name.
fn new_draft(path: &Path) -> io::Result<(File, PathBuf)> {
    let mut number = 0;
    loop {
        number += 1;
        let mut draft = path.as_os_str().to_owned();
        draft.push(format!("#{number}"));
        match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => return Ok((file?, draft.into())),
        }
    }
}

/// Only Unix lets a folder be opened for this.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}

fn found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// False if it was there already.
fn made(result: io::Result<()>) -> io::Result<bool> {
    match result {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        other => other.map(|()| true),
    }
}

impl From<io::Error> for RegistryError {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        let kind = match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => StoreTrouble::Full,
            PermissionDenied | ReadOnlyFilesystem | Unsupported => StoreTrouble::Refused,
            NotADirectory | IsADirectory => StoreTrouble::Refused,
            _ => StoreTrouble::Down,
        };
        kind.error(error.to_string())
    }
}
