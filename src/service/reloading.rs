//! A value made from files, and made again when they change.
//!
//! It compares contents, not times or inodes, so it sees a file that is
//! rewritten, renamed over, or swapped behind a symlink as Kubernetes does.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::RwLock;

use super::errors::StartError;

const INTERVAL: Duration = Duration::from_millis(500);

/// The last sound value. Its files are watched until it is dropped.
pub struct Reloading<T>(Arc<RwLock<Arc<T>>>);

impl<T: Send + Sync + 'static> Reloading<T> {
    /// `make` gets the contents of `paths`, in order. `what` names the value in the log.
    pub fn start(
        what: &'static str,
        paths: Vec<PathBuf>,
        make: impl Fn(&[Vec<u8>]) -> Result<T, StartError> + Send + 'static,
    ) -> Result<Self, StartError> {
        let contents: Vec<_> = paths.iter().map(|path| read(path)).collect::<Result<_, _>>()?;
        let value = Arc::new(RwLock::new(Arc::new(make(&contents)?)));
        let sources = paths.into_iter().zip(&contents).map(|(path, bytes)| match path.is_file() {
            true => Source::File(path),
            false => Source::ReadOnce(bytes.clone()),
        });
        let (sources, watched) = (sources.collect::<Vec<_>>(), Arc::downgrade(&value));
        // A thread of its own, since a read from a network volume can hang.
        std::thread::Builder::new()
            .name("rungs-reload".into())
            .spawn(move || watch(what, &sources, contents, make, &watched))?;
        Ok(Self(value))
    }

    pub fn current(&self) -> Arc<T> {
        self.0.read().clone()
    }
}

enum Source {
    File(PathBuf),
    /// The contents of a pipe, which cannot be read again.
    ReadOnce(Vec<u8>),
}

impl Source {
    fn read(&self) -> Result<Vec<u8>, String> {
        match self {
            Self::File(path) => read(path).map_err(|error| error.to_string()),
            Self::ReadOnce(bytes) => Ok(bytes.clone()),
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>, StartError> {
    std::fs::read(path)
        .map_err(|error| StartError::File { path: path.to_owned(), cause: error.to_string() })
}

fn watch<T>(
    what: &str,
    sources: &[Source],
    contents: Vec<Vec<u8>>,
    make: impl Fn(&[Vec<u8>]) -> Result<T, StartError>,
    value: &Weak<RwLock<Arc<T>>>,
) {
    let (mut tried, mut previous) = (Ok(contents.clone()), Ok(contents));
    loop {
        std::thread::sleep(INTERVAL);
        let Some(value) = value.upgrade() else { return };
        let now: Result<Vec<_>, _> = sources.iter().map(Source::read).collect();
        // A file must stay the same for one interval, or a half-written token would be accepted.
        if now == previous && now != tried {
            tried = now.clone();
            match now.clone().and_then(|now| make(&now).map_err(|error| error.to_string())) {
                Ok(made) => {
                    *value.write() = Arc::new(made);
                    tracing::info!("reloaded the {what}");
                }
                Err(error) => tracing::error!(error, "keeping the old {what}"),
            }
        }
        previous = now;
    }
}
