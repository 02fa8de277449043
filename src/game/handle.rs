//! `Game`: where it runs, what is known of its dictionary, and what ends its calls early.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rungs_core::dictionary::{Dictionary, DictionarySettings};
use rungs_core::engine::{Engine, Error};
use rungs_core::graph::WordLengthStats;
use rungs_core::work::one_for_each_core;
use tokio::runtime::{Builder, Runtime};

use super::error::GameError;
use crate::client::{Client, ClientError, ClientOptions};
use crate::proto::Overview;

/// One dictionary, in this process or on servers. It keeps to the id that it was opened with,
/// even if a name moves. Clones share its graphs, indexes and connections.
#[derive(Clone)]
pub struct Game {
    pub(super) place: Place,
    pub(super) stop: Stop,
    pub(super) overview: Overview,
}

#[derive(Clone)]
pub(super) enum Place {
    Local(Engine),
    Remote(Servers),
}

impl Game {
    /// A game in this process.
    pub fn local(engine: Engine) -> Self {
        let (loaded, settings) =
            (rungs_core::engine::loaded(&engine), engine.dictionary().settings().clone());
        let overview = Overview {
            id: loaded.id_text().into(),
            settings,
            highest_rarity: loaded.highest_rarity(),
            has_hidden_words: loaded.has_hidden_words(),
            has_clues: loaded.dictionary().has_clues(),
        };
        Self { place: Place::Local(engine), stop: Stop::default(), overview }
    }

    /// A game on the dictionary that a name or an id means on the servers now.
    pub fn open(servers: Servers, dictionary: &str) -> Result<Self, GameError> {
        let overview = servers.call(async |client| client.overview(dictionary).await)?;
        Ok(Self { stop: servers.stop, place: Place::Remote(servers), overview })
    }

    /// The same game, whose calls give up as `stop` says.
    #[must_use]
    pub fn stopping(self, stop: Stop) -> Self {
        let place = match self.place {
            Place::Local(engine) => Place::Local(engine.cancel_when(move || stop.is_due())),
            Place::Remote(mut servers) => {
                servers.stop = stop;
                Place::Remote(servers)
            }
        };
        Self { place, stop, ..self }
    }

    /// The dictionary's id.
    pub fn id(&self) -> &str {
        &self.overview.id
    }

    /// How the dictionary is played.
    pub fn settings(&self) -> &DictionarySettings {
        &self.overview.settings
    }

    /// The dictionary, if the game runs in this process.
    pub fn local_dictionary(&self) -> Option<&Dictionary> {
        match &self.place {
            Place::Local(engine) => Some(engine.dictionary()),
            Place::Remote(_) => None,
        }
    }

    /// The graph of each word length, shortest first.
    pub fn stats(&self) -> Result<Vec<WordLengthStats>, GameError> {
        match &self.place {
            Place::Local(engine) => engine.stats().map_err(|error| self.stop.explain(error)),
            Place::Remote(servers) => {
                Ok(servers.call(async |client| client.describe(self.id()).await)?.1)
            }
        }
    }
}

/// How often a call that is waiting looks at its [`Stop`].
const STOP_INTERVAL: Duration = Duration::from_millis(20);

/// The connections to a server or its replicas, and the one thread that keeps them alive between
/// calls. Clones share both, and neither works in the child of a fork.
#[derive(Clone)]
pub struct Servers {
    client: Client,
    runtime: Arc<Background>,
    pub(super) stop: Stop,
    pub(super) threads: usize,
}

struct Background(Option<Runtime>);

impl Drop for Background {
    /// Dropping the runtime in the usual way would block on a DNS look-up that hangs.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Background {
    fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("only a drop takes the runtime")
    }

    /// Runs `call` on the calling thread, which is therefore free to block on its output.
    fn run<T, E: From<GameError>>(
        &self,
        stop: Stop,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let watched = async {
            let mut call = pin!(call);
            while !stop.is_due() {
                if let Ok(result) = tokio::time::timeout(STOP_INTERVAL, &mut call).await {
                    return result;
                }
            }
            Err(stop.explain(Error::Cancelled).into())
        };
        // A callback or a signal handler may make a call of its own from within this one.
        tokio::task::block_in_place(|| self.runtime().block_on(watched))
    }
}

impl Servers {
    /// As [`Client::connect`]. `stop` holds for connecting and for later calls.
    pub fn connect(server: &str, options: &ClientOptions, stop: Stop) -> Result<Self, GameError> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("rungs-client")
            .enable_all()
            .build();
        let runtime = Background(Some(runtime.map_err(GameError::Thread)?));
        let client = runtime
            .run(stop, async { Ok::<_, GameError>(Client::connect(server, options).await?) })?;
        Ok(Self { client, runtime: runtime.into(), stop, threads: one_for_each_core() })
    }

    /// The same servers, with this many threads here for the jobs of [`Game::pipe`].
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Makes any call of the client.
    pub fn call<T>(
        &self,
        call: impl AsyncFnOnce(&Client) -> Result<T, ClientError>,
    ) -> Result<T, GameError> {
        self.run(async |client| Ok(call(client).await?))
    }

    pub(super) fn run<T, E: From<GameError>>(
        &self,
        call: impl AsyncFnOnce(&Client) -> Result<T, E>,
    ) -> Result<T, E> {
        self.runtime.run(self.stop, call(&self.client_with_deadline()))
    }

    pub(super) fn client_with_deadline(&self) -> Client {
        self.stop.deadline.into_iter().fold(self.client.clone(), Client::with_deadline)
    }

    pub(super) fn runtime(&self) -> &Runtime {
        self.runtime.runtime()
    }
}

/// When calls give up. By default they never do.
#[derive(Clone, Copy, Default)]
pub struct Stop {
    /// Calls then fail with [`GameError::Timeout`].
    pub deadline: Option<Instant>,
    /// Asked many times a second, on any of a call's threads. Once it returns true, the call
    /// fails with [`Error::Cancelled`].
    pub should_cancel: Option<fn() -> bool>,
}

impl Stop {
    fn is_late(self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub(super) fn is_due(self) -> bool {
        self.is_late() || self.should_cancel.is_some_and(|should_cancel| should_cancel())
    }

    /// The engine calls both kinds of stop a cancellation, so this tells them apart.
    pub(super) fn explain(self, error: Error) -> GameError {
        if error == Error::Cancelled && self.is_late() { GameError::Timeout } else { error.into() }
    }
}
