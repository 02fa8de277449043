//! Where a game's work is done, how equal games share it, and how it stays usable across forks and
//! signal handlers.

use std::mem;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rungs::Dictionary;
use rungs::client::ClientOptions;
use rungs::game::{Game, GameError, Host, Resources, Servers, Warn, find_token};
use rungs_core::work::MOST_THREADS;

use crate::errors::{self, invalid};
use crate::interrupt::{self, paused_calls, stop_after};
use crate::keywords::{Keywords, flag, number, path, seconds, string};

/// How many dictionaries keep their graphs and indexes for games that are yet to be opened.
const MOST_RECENT: usize = 4;

/// Where a game's work is done, and within what limits.
#[derive(Clone)]
pub struct Location {
    /// Their addresses, and how to reach them. With none, the work is done in this process.
    pub servers: Option<(String, ClientOptions)>,
    resources: Resources,
    /// For each call.
    timeout: Option<Duration>,
}

impl Location {
    pub fn read(keywords: &Keywords<'_>) -> PyResult<Self> {
        let mut options = ClientOptions::default().on_outage(log_outage);
        keywords.set(&mut options.gzip, "gzip", flag)?;
        keywords.set(&mut options.retry_for, "retry_for", seconds)?;
        options.tls_ca = keywords.take("tls_ca", path)?;
        let (certificate, key) =
            (keywords.take("tls_cert", path)?, keywords.take("tls_key", path)?);
        if certificate.is_some() != key.is_some() {
            return Err(invalid("tls_cert and tls_key need each other"));
        }
        options.tls_identity = certificate.zip(key);
        let server = keywords.take("server", string)?.filter(|server| !server.is_empty());
        options.token = match (keywords.take("token", string)?, keywords.take("token_file", path)?)
        {
            _ if server.is_none() => None,
            (Some(_), Some(_)) => return Err(invalid("give token or token_file, not both")),
            (None, file) => find_token(file.as_deref()).map_err(errors::of_game)?,
            (token, None) => token,
        };
        let threads = keywords.take("threads", |value| match number(value)? {
            threads @ ..=MOST_THREADS => Ok(threads),
            _ => Err(invalid(format_args!("it must be at most {MOST_THREADS}"))),
        })?;
        Ok(Self {
            servers: server.zip(Some(options)),
            resources: Resources { threads, index_memory: keywords.take("index_memory", number)? },
            timeout: keywords.take("timeout", seconds)?,
        })
    }

    /// Connects to any servers, and starts the clock of the timeout. Call it without the GIL.
    pub fn host(&self) -> Result<Host, GameError> {
        Ok(match &self.servers {
            Some((address, options)) => {
                Host::Servers(Servers::connect(address, options, stop_after(self.timeout))?)
            }
            None => Host::Process {
                find: Box::new(built_in),
                resources: self.resources,
                stop: stop_after(None),
            },
        })
    }

    /// A game in this process.
    pub fn play(&self, dictionary: Dictionary) -> Game {
        self.resources.game(dictionary, stop_after(None))
    }
}

pub fn built_in(name: &str) -> Result<Dictionary, GameError> {
    Dictionary::built_in(name).ok_or_else(|| {
        let names = Vec::from_iter(Dictionary::built_in_names()).join(", ");
        GameError::input(format!(
            "no built-in dictionary is named {name:?}; give one of {names}, a server= that has it, \
             or words="
        ))
    })
}

/// Logs and does not warn, since a filter can make a warning an error, and a retry should go on.
fn log_outage(message: &str) {
    Python::try_attach(|py| {
        let logger = py.import("logging").and_then(|log| log.call_method1("getLogger", ("rungs",)));
        if let Err(error) = logger.and_then(|log| log.call_method1("warning", ("%s", message))) {
            interrupt::stop_with(py, error);
        }
    });
}

#[derive(Clone)]
pub struct Backend {
    location: Location,
    /// Calls use the dictionary's id, since a name could move between two of them.
    pub id: String,
    /// Locked only under the GIL, so never while Python forks.
    games: Arc<Mutex<Games>>,
}

/// What was opened last in this process, the newest at the end. Locked only under the GIL too.
static RECENT: Mutex<Vec<Backend>> = Mutex::new(Vec::new());

struct Games {
    owner: Process,
    /// In this process, a game for each number of paused calls. On servers, one once connected.
    /// Each running call holds a clone of its `Arc`.
    all: Vec<Arc<Game>>,
}

impl Backend {
    /// With no `game`, it connects to its servers at its first call.
    pub fn new(location: Location, id: String, game: Option<Game>) -> Self {
        let all = game.into_iter().map(|game| game.stopping(stop_after(None)).into()).collect();
        let games = Arc::new(Mutex::new(Games { owner: Process::current(), all }));
        Self { location, id, games }
    }

    /// Plays `game`, or a recent one in its place. Later games may in turn share this one.
    pub fn sharing(py: Python<'_>, location: Location, game: Game) -> Self {
        Self::recent(py, &location, game.id()).unwrap_or_else(|| {
            let backend = Self::new(location, game.id().into(), Some(game));
            if backend.location.servers.is_none() {
                let mut recent = locked(py, &RECENT);
                if recent.len() == MOST_RECENT {
                    recent.remove(0);
                }
                recent.push(backend.clone());
            }
            backend
        })
    }

    /// Shares the engine of a recent game in this process. An engine depends only on its dictionary
    /// and its resources: rules, folding and the timeout come with each call.
    pub fn recent(py: Python<'_>, location: &Location, id: &str) -> Option<Self> {
        let mut recent = locked(py, &RECENT);
        let is_same = |other: &Self| {
            location.servers.is_none()
                && other.id == id
                && other.location.resources == location.resources
        };
        let at = recent.iter().position(is_same)?;
        recent[at..].rotate_left(1);
        Some(Self { location: location.clone(), ..recent.last()?.clone() })
    }

    #[inline]
    pub fn call<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&Game) -> Result<T, GameError> + Send,
    ) -> PyResult<T> {
        let (game, timeout) = (self.game(py)?, self.location.timeout);
        interrupt::watching(py, || within(timeout, &game, call).map_err(errors::of_game))
    }

    /// Goes on with a call that outlasts this step. The timeout holds for the step alone.
    pub fn resume<T: Send>(
        &self,
        py: Python<'_>,
        step: impl FnOnce() -> PyResult<T> + Send,
    ) -> PyResult<T> {
        interrupt::watching_until(py, stop_after(self.location.timeout).deadline, step)
    }

    /// As `call`, for work that may read files, and that gives warnings.
    pub fn prepare<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Game, Warn<'_>) -> Result<T, GameError> + Send + 'static,
    ) -> PyResult<T> {
        let (game, timeout) = (self.game(py)?, self.location.timeout);
        interrupt::on_own_thread(py, move |warn| within(timeout, &game, |game| work(game, warn)))
    }

    #[inline]
    pub fn game(&self, py: Python<'_>) -> PyResult<Arc<Game>> {
        if self.location.servers.is_some() { self.remote_game(py) } else { Ok(self.local_game(py)) }
    }

    /// Reads the dictionary, unless it is on servers.
    pub fn with_local_dictionary<T>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&Dictionary) -> T,
    ) -> Option<T> {
        self.games(py).all.first()?.local_dictionary().map(read)
    }

    /// A game in which no call is paused, since a new call would wait in vain for whatever the
    /// paused one had locked or half built. A call is paused for good in the child of a fork, and
    /// for as long as a signal handler runs inside it.
    fn local_game(&self, py: Python<'_>) -> Arc<Game> {
        let Games { owner, all } = &mut *self.games(py);
        let fresh = |like: &Game| {
            let dictionary = like.local_dictionary().expect("the game is local").clone();
            Arc::new(self.location.play(dictionary))
        };
        if *owner != Process::current() {
            *owner = Process::current();
            for busy in all.iter_mut().filter(|game| Arc::strong_count(game) > 1) {
                *busy = fresh(busy);
            }
        }
        let depth = paused_calls(py);
        while all.len() <= depth {
            all.push(fresh(&all[0]));
        }
        all[depth].clone()
    }

    fn remote_game(&self, py: Python<'_>) -> PyResult<Arc<Game>> {
        if let Some(game) = self.games(py).own_connection() {
            return Ok(game);
        }
        let game = interrupt::watching(py, || {
            self.location.host().and_then(|host| host.open(&self.id)).map_err(errors::of_game)
        })?;
        let game = Arc::new(game.stopping(stop_after(None)));
        self.games(py).all = vec![game.clone()];
        Ok(game)
    }

    fn games(&self, py: Python<'_>) -> MutexGuard<'_, Games> {
        locked(py, &self.games)
    }
}

#[inline]
fn locked<'a, T>(_holds_gil: Python<'_>, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
fn within<T>(timeout: Option<Duration>, game: &Game, call: impl FnOnce(&Game) -> T) -> T {
    match timeout {
        None => call(game),
        timeout => call(&game.clone().stopping(stop_after(timeout))),
    }
}

impl Games {
    fn own_connection(&mut self) -> Option<Arc<Game>> {
        self.leak_if_inherited();
        self.all.first().cloned()
    }

    /// A child must not use or even drop its parent's connection: its thread is not in the child,
    /// and its sockets and poller are still the parent's. An engine may have been left locked.
    fn leak_if_inherited(&mut self) {
        if mem::replace(&mut self.owner, Process::current()) != Process::current() {
            mem::forget(mem::take(&mut self.all));
        }
    }
}

impl Drop for Games {
    fn drop(&mut self) {
        self.leak_if_inherited();
    }
}

/// A place for a value that has threads or sockets. The child of a fork can neither use nor drop
/// such a value, so there the place is empty again.
pub struct Uninherited<T> {
    owner: Process,
    value: Option<T>,
}

impl<T> Uninherited<T> {
    pub fn empty() -> Self {
        Self { owner: Process::current(), value: None }
    }

    pub fn get_or_start(&mut self, start: impl FnOnce() -> PyResult<T>) -> PyResult<&mut T> {
        let value = self.take().map_or_else(start, Ok)?;
        Ok(self.value.insert(value))
    }

    fn take(&mut self) -> Option<T> {
        if mem::replace(&mut self.owner, Process::current()) != Process::current() {
            mem::forget(self.value.take());
        }
        self.value.take()
    }
}

impl<T> Drop for Uninherited<T> {
    fn drop(&mut self) {
        self.take();
    }
}

static FORKS: AtomicU64 = AtomicU64::new(0);

/// Python calls this in each child of a fork.
#[pyo3::pyfunction]
pub fn after_fork() {
    FORKS.fetch_add(1, Relaxed);
}

/// Tells a process from its ancestors by counting forks, since reading the process id would cost
/// every call a system call.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Process(u64);

impl Process {
    fn current() -> Self {
        Self(FORKS.load(Relaxed))
    }
}
