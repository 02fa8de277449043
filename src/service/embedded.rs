//! The service within a command's own process.

use super::gate::{Transport, gate};
use super::node::{Node, Workers};
use super::routes::routes;
use super::{Limits, StartError};
use crate::registry::Store;

/// The same handlers as a server's, with no socket. Dropping it stops them.
pub struct Embedded {
    transport: Transport,
    _workers: Workers,
}

impl Embedded {
    /// Without a store's location, dictionaries last as long as the process.
    pub fn start(store: Option<&str>, index_memory: u64) -> Result<Self, StartError> {
        let store = store.map_or_else(|| Ok(Store::in_memory()), Store::open)?;
        let (node, workers) = Node::start(store, Limits::for_one_caller(index_memory))?;
        Ok(Self { transport: gate(node, routes().prepare(), None), _workers: workers })
    }

    pub fn transport(&self) -> Transport {
        self.transport.clone()
    }
}
