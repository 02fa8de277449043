//! All the replicas that a client's addresses stand for, as DNS changes.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout, timeout_at};

use super::ClientOptions;
use super::connect::{CONNECT_TIMEOUT, Connector, host, label, parse_addresses, uses_tls};
use super::error::ClientError;
use super::replica::Replica;

/// How long the first replica to answer waits for the rest. Later ones join the work under way.
const GRACE: Duration = Duration::from_millis(250);

pub struct Replicas {
    /// How messages name them all.
    pub label: String,
    names: Vec<Arc<ServerName>>,
}

/// What became of the first call to one address.
enum Greeting {
    Answered,
    Unanswered(Arc<Replica>, String),
    Unresolved(ClientError),
}

impl Replicas {
    /// Succeeds if any replica answers.
    pub async fn connect(
        servers: &str,
        options: &ClientOptions,
        lookup: Lookup,
    ) -> Result<Self, ClientError> {
        let uris = parse_addresses(servers, options)?;
        let label = Vec::from_iter(uris.iter().map(label)).join(",");
        let names =
            uris.into_iter().map(|uri| Ok(ServerName::new(Connector::new(uri, options)?, lookup)));
        let replicas = Self { label, names: names.collect::<Result<_, ClientError>>()? };

        let (sender, mut greetings) = mpsc::channel(1);
        for name in &replicas.names {
            tokio::spawn(greet_all(name.clone(), sender.clone()));
        }
        drop(sender);
        let (mut failures, mut grace) = (Vec::new(), None);
        while let Some(greeting) = match grace {
            Some(end) => timeout_at(end, greetings.recv()).await.unwrap_or(None),
            None => greetings.recv().await,
        } {
            match greeting {
                Greeting::Answered => grace = grace.or(Some(Instant::now() + GRACE)),
                Greeting::Unanswered(replica, cause) => {
                    failures.push((replica.label.clone(), cause, Some(replica)))
                }
                Greeting::Unresolved(ClientError::Unreachable { address, cause }) => {
                    failures.push((address, cause, None))
                }
                Greeting::Unresolved(error) => return Err(error),
            }
        }
        if grace.is_none() {
            let cause = match &failures[..] {
                [(_, first, _), rest @ ..] if rest.iter().all(|other| other.1 == *first) => {
                    first.clone()
                }
                all => Vec::from_iter(all.iter().map(|(at, cause, _)| format!("{at}: {cause}")))
                    .join("; "),
            };
            return Err(ClientError::Unreachable { address: replicas.label, cause });
        }
        let counted = replicas.all();
        let counts =
            |replica: &Arc<Replica>| counted.iter().any(|other| Arc::ptr_eq(other, replica));
        for (address, cause, replica) in failures {
            if replica.is_none_or(|replica| counts(&replica) && replica.take_report()) {
                (options.on_outage)(&format!("{address}: {cause}; starting without it"));
            }
        }
        Ok(replicas)
    }

    /// In the order given, those that are down included. There is always one.
    pub fn all(&self) -> Vec<Arc<Replica>> {
        self.names.iter().flat_map(|name| name.replicas()).collect()
    }

    pub fn are_several(&self) -> bool {
        self.names.len() > 1 || self.all().len() > 1
    }

    /// Looks for replicas that are new or have returned. Calls drive this, so an idle client sends nothing.
    pub fn look_for_more(&self) {
        for name in &self.names {
            name.resolve_if_due();
            name.replicas()
                .iter()
                .filter(|replica| !replica.is_up())
                .for_each(Replica::probe_if_due);
        }
    }
}

async fn greet_all(name: Arc<ServerName>, greetings: mpsc::Sender<Greeting>) {
    let deadline = Instant::now() + CONNECT_TIMEOUT;
    let no_reply = || format!("no reply in {} s", CONNECT_TIMEOUT.as_secs());
    let resolved = timeout_at(deadline, name.resolve()).await.unwrap_or_else(|_| {
        let (address, cause) = (label(&name.connector.uri), format!("{} from DNS", no_reply()));
        Err(ClientError::Unreachable { address, cause })
    });
    if let Err(error) = resolved {
        let _ = greetings.send(Greeting::Unresolved(error)).await;
    }
    let (advice, greetings) = (name.connector.advice(), &greetings);
    let greet = |replica: Arc<Replica>| async move {
        let greeting = match timeout_at(deadline, replica.greet(advice)).await {
            Ok(Ok(())) => Greeting::Answered,
            Ok(Err(cause)) => Greeting::Unanswered(replica, cause),
            Err(_) => Greeting::Unanswered(replica, no_reply()),
        };
        // Nobody listens once the grace is over.
        let _ = greetings.send(greeting).await;
    };
    join_all(name.replicas().into_iter().map(greet)).await;
}

/// Replicas come and go behind a name, and a lost one may return at another address.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(2);

pub type Lookup = fn(String, u16) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>>;

pub fn system_lookup(host: String, port: u16) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>> {
    async move { Ok(tokio::net::lookup_host((host, port)).await?.collect()) }.boxed()
}

/// One address as the caller gave it, and the replicas that it stands for.
struct ServerName {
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

#[cfg(test)]
mod tests {

    use tokio::net::TcpSocket;
    use tonic::transport::server::TcpIncoming;
    use tonic::transport::{Identity, Server, ServerTlsConfig};
    use tower::util::MapRequestLayer;

    use super::*;

    /// Answers health checks, but only those that are addressed to `authority`.
    fn serve(server: Server, authority: &'static str) -> SocketAddr {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = incoming.local_addr().unwrap();
        let check = MapRequestLayer::new(move |request: http::Request<tonic::body::Body>| {
            assert_eq!(request.uri().authority().unwrap(), authority);
            request
        });
        let health = tonic_health::server::health_reporter().1;
        tokio::spawn(server.layer(check).serve_with_incoming(health, incoming));
        address
    }

    async fn wait_until_up(replicas: &Replicas, count: usize) {
        let all_up = async {
            while replicas.all().iter().map(|replica| replica.is_up()).ne(vec![true; count]) {
                replicas.look_for_more();
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(120), all_up).await.unwrap();
    }

    #[tokio::test]
    async fn a_names_addresses_are_replicas_under_that_name_and_may_change() {
        static ADDRESSES: Mutex<Vec<SocketAddr>> = Mutex::new(Vec::new());
        let issued = rcgen::generate_simple_self_signed(["rungs.test".into()]).unwrap();
        let identity = Identity::from_pem(issued.cert.pem(), issued.signing_key.serialize_pem());
        let server =
            Server::builder().tls_config(ServerTlsConfig::new().identity(identity)).unwrap();
        let [a, b, c, d] = [(); 4].map(|()| serve(server.clone(), "rungs.test:7"));
        let authority = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&authority, issued.cert.pem()).unwrap();
        let options = ClientOptions { tls_ca: Some(authority.path().into()), ..Default::default() };

        *ADDRESSES.lock() = vec![a, b];
        let lookup: Lookup = |_, _| async { Ok(ADDRESSES.lock().clone()) }.boxed();
        let replicas = Replicas::connect("rungs.test:7", &options, lookup).await.unwrap();
        wait_until_up(&replicas, 2).await;
        let kept = replicas.all().remove(1);

        *ADDRESSES.lock() = vec![c, b, d];
        wait_until_up(&replicas, 3).await;
        assert!(Arc::ptr_eq(&kept, &replicas.all()[0]));
    }

    #[tokio::test]
    async fn a_family_that_nothing_listens_on_is_no_replica_and_no_outage() {
        static ADDRESSES: Mutex<Vec<SocketAddr>> = Mutex::new(Vec::new());
        let held = TcpSocket::new_v4().unwrap();
        held.bind(([127, 0, 0, 1], 0).into()).unwrap();
        // The mapped form reaches the held port, even on a machine with no IPv6 loopback.
        let closed = format!("[::ffff:127.0.0.1]:{}", held.local_addr().unwrap().port());
        *ADDRESSES.lock() = vec![closed.parse().unwrap(), serve(Server::builder(), "localhost:7")];
        let options =
            ClientOptions { on_outage: |message| panic!("{message}"), ..Default::default() };
        let lookup: Lookup = |_, _| async { Ok(ADDRESSES.lock().clone()) }.boxed();
        let replicas = Replicas::connect("localhost:7", &options, lookup).await.unwrap();
        assert!(!replicas.are_several() && replicas.all()[0].is_up());
    }
}
