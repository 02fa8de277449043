//! Where a command finds and keeps dictionaries: on servers, in a local store, or built in.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::Args;
use clap::builder::RangedU64ValueParser;
use rungs::client::{ClientError, ClientOptions, DictionaryInfo, Naming};
use rungs::game::{GameError, Host, OwnWords, Resources, Servers, Stop, find_token};
use rungs::registry::{self, Listed, Reference, Registry, RegistryError, Store};
use rungs_core::build;
use rungs_core::dictionary::{BuiltIn, Dictionary};
use rungs_core::index::IndexScheduler;
use rungs_core::work::MOST_THREADS;

use super::args::{values, warn};
use super::console;

/// Dictionaries that one request lists from a store.
const PAGE_SIZE: usize = 1000;

#[derive(Args)]
#[command(next_help_heading = "Server")]
pub struct ConnectionArgs {
    /// A server, as a URL or HOST:PORT, or replicas to share the work, as A,B,C. Without one,
    /// the work is done in this process
    #[arg(long, env = "RUNGS_SERVER", value_name = "URL", hide_env_values = true)]
    server: Option<String>,
    /// A file that holds a bearer token. Without one, RUNGS_TOKEN may hold the token itself
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Trust this PEM authority in place of the system's
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// A PEM client certificate, for mutual TLS
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM key of that certificate
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Compress requests and responses
    #[arg(long)]
    gzip: bool,
    /// Give up after this long in all, such as 30s or 5m
    #[arg(long, value_name = "DURATION", value_parser = values::duration)]
    timeout: Option<Duration>,
    /// How long to keep resuming while nothing new arrives; 0 never retries
    #[arg(long, value_name = "DURATION", value_parser = values::duration, default_value = "60s")]
    retry_for: Duration,
    /// Without a server: where dictionaries are kept, as for `rungs serve`
    #[arg(long, value_name = "DIR")]
    store: Option<String>,
    /// Without a server: memory for distance indexes; 0 leaves only the search
    #[arg(long, value_name = "SIZE", default_value_t = values::default_index_memory())]
    index_memory: ByteSize,
    /// Threads that solve, and parse and encode rows; the output is the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_THREADS as u64))]
    threads: Option<usize>,
}

impl ConnectionArgs {
    fn server(&self) -> Option<&str> {
        self.server.as_deref().filter(|server| !server.is_empty())
    }

    /// Whether a dictionary registered now outlives this process.
    pub fn is_durable(&self) -> bool {
        self.server().is_some() || self.store.is_some()
    }

    /// Connects if a server is given, and starts the clock of `--timeout`. In this process, indexes
    /// are built only if `is_bulk`.
    pub fn connect(&self, is_bulk: bool) -> Result<Connection, GameError> {
        let deadline = self.timeout.map(|timeout| Instant::now() + timeout);
        let stop = Stop { deadline, should_cancel: None };
        let store = self.store.clone().map(|location| LocalStore { location, deadline });
        let host = match (self.server(), store.clone()) {
            (Some(_), Some(_)) => {
                let clash =
                    "--store is for runs without a server, but --server or RUNGS_SERVER is set";
                return Err(GameError::input(clash));
            }
            (Some(server), None) => Host::Servers(self.servers(server, stop)?),
            (None, store) => {
                let bytes =
                    if is_bulk { self.index_memory.0.try_into().unwrap_or(usize::MAX) } else { 0 };
                let resources = Resources { threads: self.threads, index_memory: Some(bytes) };
                Host::Process {
                    find: Box::new(move |name| find(store.as_ref(), name)),
                    resources,
                    stop,
                }
            }
        };
        Ok(Connection { host, store })
    }

    fn servers(&self, server: &str, stop: Stop) -> Result<Servers, GameError> {
        let mut options = ClientOptions::default()
            .gzip(self.gzip)
            .retry_for(self.retry_for)
            .on_outage(console::say);
        options.token = find_token(self.token_file.as_deref())?;
        options.tls_ca = self.tls_ca.clone();
        options.tls_identity = self.tls_cert.clone().zip(self.tls_key.clone());
        match Servers::connect(server, &options, stop) {
            Err(GameError::Client(ClientError::Token)) => {
                let origin = self.token_file.as_deref().unwrap_or("RUNGS_TOKEN".as_ref()).display();
                let form = "must hold one token alone, in printable ASCII with no spaces";
                Err(GameError::input(format!("{origin} {form}")))
            }
            servers => Ok(self.threads.into_iter().fold(servers?, Servers::threads)),
        }
    }
}

/// With neither servers nor a store, there are only the built-in lists.
pub struct Connection {
    pub host: Host,
    store: Option<LocalStore>,
}

impl Connection {
    /// Only registering makes a store's folder. For any other command, a missing one is a mistake.
    pub fn make_store(&self) -> Result<(), GameError> {
        let Some(store) = &self.store else { return Ok(()) };
        Store::open_or_create(&store.location).map(drop).map_err(GameError::OpenStore)
    }

    /// With neither a server nor a store, this only says what would have been stored.
    pub fn register(&self, own: OwnWords, naming: &Naming) -> Result<DictionaryInfo, GameError> {
        let parsed = registry::Naming::parse(&naming.name, naming.replace, &naming.expected_id)
            .map_err(|(field, cause)| GameError::input(format!("{field}: {cause}")))?;
        if let Host::Servers(servers) = &self.host {
            return own.register(servers, naming, &mut warn);
        }
        let dictionary = own.build(&self.host, &mut warn)?;
        self.make_store()?;
        match (&self.store, parsed.name.as_ref().and(BuiltIn::find(&naming.name))) {
            (Some(store), _) => {
                store.run(async |registry| Ok(info(registry.register(dictionary, &parsed).await?)))
            }
            (None, Some(list)) if list.id() != (&dictionary).into() => {
                Err(RegistryError::BuiltIn.into())
            }
            (None, _) => Ok(info(Listed::of(&dictionary, parsed.name))),
        }
    }

    /// The ids that a name had before, newest first.
    pub fn earlier_ids(&self, name: &str) -> Result<Vec<String>, GameError> {
        let ids = match (&self.host, &self.store) {
            (Host::Servers(servers), _) => {
                return servers.call(async |client| client.earlier_ids(name).await);
            }
            (_, None) => BuiltIn::find(name).into_iter().flat_map(BuiltIn::earlier_ids).collect(),
            (_, Some(store)) => {
                let reference = reference(name)?;
                store.run(async |registry| registry.target(&reference).await)?.earlier_ids
            }
        };
        Ok(ids.iter().map(ToString::to_string).collect())
    }

    /// Every name, then every id that has none.
    pub fn list(&self) -> Result<Vec<DictionaryInfo>, GameError> {
        match (&self.host, &self.store) {
            (Host::Servers(servers), _) => servers.call(async |client| client.list().await),
            (_, None) => Ok(BuiltIn::named().map(Listed::built_in).map(info).collect()),
            (_, Some(store)) => store.run(async |registry| {
                let (mut all, mut after) = (Vec::new(), None);
                loop {
                    let page;
                    (page, after) = registry.list(None, after, PAGE_SIZE).await?;
                    all.extend(page.into_iter().map(info));
                    if after.is_none() {
                        return Ok(all);
                    }
                }
            }),
        }
    }

    pub fn delete(&self, name: &str) -> Result<(), GameError> {
        if name.is_empty() {
            return Err(GameError::input("give the name or the id to delete"));
        }
        let reference = reference(name)?;
        match (&self.host, &self.store) {
            (Host::Servers(servers), _) => servers.call(async |client| client.delete(name).await),
            (_, None) if BuiltIn::find(name).is_some() => Err(RegistryError::BuiltIn.into()),
            (_, None) => Err(RegistryError::NotFound(reference).into()),
            (_, Some(store)) => store.run(async |registry| registry.delete(&reference).await),
        }
    }
}

fn find(store: Option<&LocalStore>, name: &str) -> Result<Dictionary, GameError> {
    let reference = reference(name)?;
    match store {
        None => Dictionary::built_in(name).ok_or(RegistryError::NotFound(reference).into()),
        Some(store) => store.run(async |registry| {
            Ok(registry.load(registry.resolve(&reference).await?).await?.dictionary().clone())
        }),
    }
}

fn reference(name: &str) -> Result<Reference, GameError> {
    Reference::parse(name).map_err(|cause| GameError::input(format!("dictionary: {cause}")))
}

fn info(Listed { name, id, word_count, history_of }: Listed) -> DictionaryInfo {
    build!(DictionaryInfo {
        id: id.to_string(),
        name: name.map(|name| name.to_string()),
        word_count,
        history_of: history_of.map(|name| name.to_string())
    })
}

#[derive(Clone)]
struct LocalStore {
    location: String,
    deadline: Option<Instant>,
}

impl LocalStore {
    /// Reads or changes the store as a server would.
    fn run<T>(
        &self,
        work: impl AsyncFnOnce(&Registry) -> Result<T, RegistryError>,
    ) -> Result<T, GameError> {
        let store = Store::open(&self.location).map_err(GameError::OpenStore)?;
        let registry = Registry::new(store, IndexScheduler::manual(0), usize::MAX);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(GameError::Thread)?;
        let done = runtime.block_on(async {
            match self.deadline {
                Some(at) => tokio::time::timeout_at(at.into(), work(&registry)).await.ok(),
                None => Some(work(&registry).await),
            }
        });
        // A plain drop would wait for a read that hangs.
        runtime.shutdown_background();
        Ok(done.ok_or(GameError::Timeout)??)
    }
}
