//! Where a command finds dictionaries and plays on them: on servers, or in this process.

use std::time::Instant;

use rungs::client::{DictionaryInfo, Naming};
use rungs::game::{Game, GameError, Servers, Stop};
use rungs::registry::{self, Listed, Reference, Registry, RegistryError, Store};
use rungs::service::StartError;
use rungs_core::build;
use rungs_core::dictionary::{BuiltIn, Dictionary};
use rungs_core::engine::Engine;
use rungs_core::index::IndexScheduler;

use super::error::CliError;

/// Dictionaries that one request lists from a store.
const PAGE_SIZE: usize = 1000;

pub enum Host {
    Servers(Servers),
    Process {
        /// The location of `--store`. Without one there are only the built-in lists.
        store: Option<String>,
        index_memory: usize,
        stop: Stop,
    },
}

impl Host {
    /// A game on the dictionary with this name or id.
    pub fn open(&self, dictionary: &str) -> Result<Game, CliError> {
        match self {
            Self::Servers(servers) => Ok(Game::open(servers.clone(), dictionary)?),
            Self::Process { .. } => self.play(self.fetch(dictionary)?),
        }
    }

    /// A game on a list that serves one run. It leaves nothing in a local store.
    pub fn play(&self, dictionary: Dictionary) -> Result<Game, CliError> {
        Ok(match *self {
            Self::Servers(ref servers) => Game::upload(servers.clone(), dictionary)?,
            Self::Process { index_memory, stop, .. } => {
                Game::local(Engine::with_index_memory(dictionary, index_memory)).stopping(stop)
            }
        })
    }

    /// The whole dictionary with this name or id.
    pub fn fetch(&self, dictionary: &str) -> Result<Dictionary, CliError> {
        match self {
            Self::Servers(servers) => {
                Ok(servers.call(async |client| client.export(dictionary).await)?)
            }
            Self::Process { store: None, .. } => match Dictionary::built_in(dictionary) {
                Some(built_in) => Ok(built_in),
                None => Err(RegistryError::NotFound(reference(dictionary)?).into()),
            },
            Self::Process { store: Some(store), stop, .. } => {
                let reference = reference(dictionary)?;
                in_store(store, stop.deadline, async |registry| {
                    Ok(registry
                        .load(registry.resolve(&reference).await?)
                        .await?
                        .dictionary()
                        .clone())
                })
            }
        }
    }

    /// Only registering makes a store's folder. For any other command, a missing one is a slip.
    pub fn make_store(&self) -> Result<(), CliError> {
        if let Self::Process { store: Some(store), .. } = self {
            Store::open_or_create(store).map_err(StartError::from)?;
        }
        Ok(())
    }

    /// With neither a server nor a store, this only says what would have been stored.
    pub fn register(
        &self,
        dictionary: Dictionary,
        naming: &Naming,
    ) -> Result<DictionaryInfo, CliError> {
        let parsed = registry::Naming::parse(&naming.name, naming.replace, &naming.expected_id)
            .map_err(|(field, cause)| CliError::Usage(format!("{field}: {cause}")))?;
        match self {
            Self::Servers(servers) => {
                Ok(servers.call(async |client| client.register_as(dictionary, naming).await)?)
            }
            Self::Process { store: None, .. } => {
                match parsed.name.as_ref().and(BuiltIn::find(&naming.name)) {
                    Some(list) if list.id() != (&dictionary).into() => {
                        Err(RegistryError::BuiltIn.into())
                    }
                    _ => Ok(info(Listed::of(&dictionary, parsed.name))),
                }
            }
            Self::Process { store: Some(store), stop, .. } => {
                self.make_store()?;
                in_store(store, stop.deadline, async |registry| {
                    Ok(info(registry.register(dictionary, &parsed).await?.listed))
                })
            }
        }
    }

    /// The ids that a name had before, newest first.
    pub fn earlier_ids(&self, name: &str) -> Result<Vec<String>, CliError> {
        match self {
            Self::Servers(servers) => {
                Ok(servers.call(async |client| client.earlier_ids(name).await)?)
            }
            Self::Process { store: None, .. } => {
                let ids = BuiltIn::find(name).into_iter().flat_map(BuiltIn::earlier_ids);
                Ok(ids.map(|id| id.to_string()).collect())
            }
            Self::Process { store: Some(store), stop, .. } => {
                let reference = reference(name)?;
                let target = in_store(store, stop.deadline, async |registry| {
                    registry.target(&reference).await
                })?;
                Ok(target.earlier_ids.iter().map(ToString::to_string).collect())
            }
        }
    }

    /// Every name, then every id that has none.
    pub fn list(&self) -> Result<Vec<DictionaryInfo>, CliError> {
        match self {
            Self::Servers(servers) => Ok(servers.call(async |client| client.list().await)?),
            Self::Process { store: None, .. } => {
                Ok(BuiltIn::ALL.map(Listed::built_in).map(info).into())
            }
            Self::Process { store: Some(store), stop, .. } => {
                in_store(store, stop.deadline, async |registry| {
                    let (mut all, mut after) = (Vec::new(), None);
                    loop {
                        let page;
                        (page, after) = registry.list(None, after, PAGE_SIZE).await?;
                        all.extend(page.into_iter().map(info));
                        if after.is_none() {
                            return Ok(all);
                        }
                    }
                })
            }
        }
    }

    pub fn delete(&self, dictionary: &str) -> Result<(), CliError> {
        if dictionary.is_empty() {
            return Err(CliError::Usage("give the name or the id to delete".into()));
        }
        let reference = reference(dictionary)?;
        match self {
            Self::Servers(servers) => {
                Ok(servers.call(async |client| client.delete(dictionary).await)?)
            }
            Self::Process { store: None, .. } if BuiltIn::find(dictionary).is_some() => {
                Err(RegistryError::BuiltIn.into())
            }
            Self::Process { store: None, .. } => Err(RegistryError::NotFound(reference).into()),
            Self::Process { store: Some(store), stop, .. } => {
                in_store(store, stop.deadline, async |registry| registry.delete(&reference).await)
                    .map(drop)
            }
        }
    }
}

fn reference(dictionary: &str) -> Result<Reference, CliError> {
    Reference::parse(dictionary).map_err(|cause| CliError::Usage(format!("dictionary: {cause}")))
}

fn info(Listed { name, id, word_count }: Listed) -> DictionaryInfo {
    build!(DictionaryInfo {
        id: id.to_string(),
        name: name.map(|name| name.to_string()),
        word_count
    })
}

/// Reads or changes a store as a server would.
fn in_store<T>(
    location: &str,
    deadline: Option<Instant>,
    work: impl AsyncFnOnce(&Registry) -> Result<T, RegistryError>,
) -> Result<T, CliError> {
    let store = Store::open(location).map_err(StartError::from)?;
    let registry = Registry::new(store, IndexScheduler::manual(0), usize::MAX);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(CliError::Thread)?;
    let done = runtime.block_on(async {
        match deadline {
            Some(at) => tokio::time::timeout_at(at.into(), work(&registry)).await.ok(),
            None => Some(work(&registry).await),
        }
    });
    // A plain drop would wait for a read that hangs.
    runtime.shutdown_background();
    Ok(done.ok_or(GameError::Timeout)??)
}
