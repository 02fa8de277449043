//! One address as the caller gave it, and the replicas that it stands for.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::timeout;

use super::address::{host, label, uses_tls};
use super::connect::{CONNECT_TIMEOUT, Connector};
use super::replica::Replica;
use crate::client::error::ClientError;

/// Replicas come and go behind a name, and a lost one may return at another address.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(2);

pub type Lookup = fn(String, u16) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>>;

pub fn system_lookup(host: String, port: u16) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>> {
    async move { Ok(tokio::net::lookup_host((host, port)).await?.collect()) }.boxed()
}

pub struct ServerName {
    pub connector: Connector,
    lookup: Lookup,
    replicas: Mutex<Vec<(SocketAddr, Arc<Replica>)>>,
    next_lookup: Mutex<Instant>,
}

impl ServerName {
    pub fn new(connector: Connector, lookup: Lookup) -> Arc<Self> {
        let next_lookup = Mutex::new(Instant::now() + LOOKUP_INTERVAL);
        Arc::new(Self { connector, lookup, replicas: Mutex::default(), next_lookup })
    }

    /// A machine with an address of each family is still one replica, so only a
    /// family that works counts, if either does.
    pub fn replicas(&self) -> Vec<Arc<Replica>> {
        let all = self.replicas.lock();
        let working = all.iter().find(|(_, replica)| replica.is_up()).map(|(at, _)| at.is_ipv4());
        let counted =
            all.iter().filter(|(at, _)| working.is_none_or(|is_ipv4| at.is_ipv4() == is_ipv4));
        counted.map(|(_, replica)| replica.clone()).collect()
    }

    /// Keeps the replicas whose addresses remain. Calls on the others run to their ends.
    pub async fn resolve(&self) -> Result<(), ClientError> {
        let uri = &self.connector.uri;
        let port = uri.port_u16().unwrap_or(if uses_tls(uri) { 443 } else { 80 });
        let found = (self.lookup)(host(uri).to_owned(), port).await;
        let found = found.map_err(|cause| ClientError::Unreachable {
            address: label(uri),
            cause: cause.to_string(),
        })?;
        let mut replicas = self.replicas.lock().clone();
        replicas.retain(|(known, _)| found.contains(known));
        for &address in &found {
            if replicas.iter().all(|(known, _)| *known != address) {
                let label = match found.len() {
                    1 => label(uri),
                    _ => format!("{} at {}", label(uri), address.ip()),
                };
                replicas.push((address, Replica::new(label, self.connector.transport(address)?)));
            }
        }
        if !replicas.is_empty() {
            *self.replicas.lock() = replicas;
        }
        Ok(())
    }

    pub fn resolve_if_due(self: &Arc<Self>) {
        let (mut next_lookup, now) = (self.next_lookup.lock(), Instant::now());
        if now >= *next_lookup && host(&self.connector.uri).parse::<IpAddr>().is_err() {
            *next_lookup = now + CONNECT_TIMEOUT + LOOKUP_INTERVAL;
            let name = self.clone();
            tokio::spawn(async move {
                // After a failure, the addresses already known are the best guess.
                let _ = timeout(CONNECT_TIMEOUT, name.resolve()).await;
                *name.next_lookup.lock() = Instant::now() + LOOKUP_INTERVAL;
            });
        }
    }
}
