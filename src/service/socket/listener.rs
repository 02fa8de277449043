//! Accepts connections, and bounds their number and how long they take to open.
//!
//! Past `--max-connections` there are a few spare places, so that a probe is
//! answered and a caller is told why it is not. The metrics port has only such places.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::middleware::{Next, from_fn, map_response};
use axum::response::Response;
use futures::future::Either;
use futures::{Stream, StreamExt, stream};
use http::header::{CONNECTION, HeaderValue};
use rungs_core::work::{Budget, Quota};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tonic::service::Routes;

use super::connection::{Connection, Peer, Place};
use super::tls::Tls;
use crate::service::errors::Fault;
use crate::service::limits::{CONNECTION_BYTES, FREE_CONNECTIONS};

/// The time for a TLS handshake and the HTTP/2 preface together. From then on, pings take over.
const OPENING: Duration = Duration::from_secs(10);
/// On each port.
const SPARE_PLACES: usize = 64;
/// Long enough for a probe, and short enough that a refused caller soon connects afresh.
const SPARE_LIFE: Duration = Duration::from_secs(5);
/// Prometheus gives a scrape this long by default.
const SCRAPE_LIFE: Duration = Duration::from_secs(10);
/// At the limit of open files, accepting fails again at once.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);

/// What the gRPC port and the HTTP port share: `--max-connections`, and TLS.
pub struct Ports {
    places: Places,
    tls: Option<Tls>,
}

impl Ports {
    pub fn new(most: NonZeroUsize, in_flight: Arc<Budget>, tls: Option<Tls>) -> Self {
        Self { places: Places::new(most.get(), in_flight), tls }
    }

    /// A port's connections, each past its TLS handshake if there is one.
    pub fn connections(&self, listener: TcpListener) -> impl Stream<Item = Connection> {
        let port = Port::new(listener, self.places.clone(), SPARE_LIFE);
        stream::unfold(port, |mut port| async { Some((port.next().await, port)) })
            .map(|(socket, place)| {
                let opening = open(socket, place, self.tls.as_ref().map(Tls::acceptor));
                AbortOnDropHandle::new(tokio::spawn(opening))
            })
            // Each holds a place, which is what bounds them.
            .buffer_unordered(usize::MAX)
            .filter_map(|opened| async { opened.ok().flatten() })
    }
}

async fn open(socket: TcpStream, place: Place, tls: Option<TlsAcceptor>) -> Option<Connection> {
    let Some(tls) = tls else { return Some(Connection::new(socket, place)) };
    let handshake = timeout_at(place.deadline, tls.accept(socket));
    match place.peer.unless_hung_up(handshake).await?.unwrap_or_else(|late| Err(late.into())) {
        Ok(stream) => Some(Connection::new(stream, place)),
        Err(error) => {
            tracing::debug!(peer = ?place.peer.address, %error, "a TLS handshake failed");
            None
        }
    }
}

/// Makes these routes refuse calls from spare places. Services added later do not.
pub fn refusing_spares(routes: Routes) -> Routes {
    let refuse = async |request: Request, next: Next| -> Response {
        match request.extensions().get::<Peer>() {
            Some(peer) if peer.is_spare => Status::from(Fault::TooManyConnections).into_http(),
            _ => next.run(request).await,
        }
    };
    routes.into_axum_router().layer(from_fn(refuse)).into()
}

/// Serves plain HTTP, one request for each connection.
pub async fn serve_http(listener: TcpListener, router: axum::Router) -> std::io::Result<()> {
    // A connection kept for the next request could run out of time in the middle of it.
    let close = async |mut response: Response| {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        response
    };
    let port = Port::new(listener, Places::new(0, Budget::new(0)), SCRAPE_LIFE);
    axum::serve(port, router.layer(map_response(close))).await
}

#[derive(Clone)]
struct Places {
    all: Arc<Semaphore>,
    /// Those whose buffers need not be paid for out of `in_flight`.
    free: Arc<Quota>,
    in_flight: Arc<Budget>,
}

impl Places {
    fn new(most: usize, in_flight: Arc<Budget>) -> Self {
        let all = Arc::new(Semaphore::new(most.min(Semaphore::MAX_PERMITS)));
        Self { all, free: Quota::new(FREE_CONNECTIONS), in_flight }
    }

    fn try_take(&self, address: SocketAddr) -> Option<Place> {
        let permit = self.all.clone().try_acquire_owned().ok()?;
        let free = self.free.try_take().map(Either::Left);
        let buffers =
            free.or_else(|| self.in_flight.fitting(CONNECTION_BYTES).map(Either::Right))?;
        Some(
            Place::new(Peer::new(address, false), permit, Instant::now() + OPENING)
                .paid_by(buffers),
        )
    }
}

struct Port {
    listener: TcpListener,
    places: Places,
    spare_places: Arc<Semaphore>,
    spare_life: Duration,
    /// Who holds the spare places, oldest first.
    spares: VecDeque<Peer>,
}

impl Port {
    fn new(listener: TcpListener, places: Places, spare_life: Duration) -> Self {
        Self {
            listener,
            places,
            spare_places: Arc::new(Semaphore::new(SPARE_PLACES)),
            spare_life,
            spares: VecDeque::new(),
        }
    }

    async fn next(&mut self) -> (TcpStream, Place) {
        loop {
            match self.listener.accept().await {
                Ok((socket, address)) => {
                    // It fails only on a socket that is already closed.
                    let _ = socket.set_nodelay(true);
                    return (socket, self.place_for(address).await);
                }
                Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }

    async fn place_for(&mut self, address: SocketAddr) -> Place {
        if let Some(place) = self.places.try_take(address) {
            return place;
        }
        // The oldest makes way, so that silent sockets cannot keep a probe out.
        self.spares.retain(|peer| !peer.is_hung_up());
        if self.spares.len() >= SPARE_PLACES
            && let Some(oldest) = self.spares.pop_front()
        {
            oldest.hang_up();
        }
        let permit = self.spare_places.clone().acquire_owned().await.expect("it is never closed");
        let peer = Peer::new(address, true);
        self.spares.push_back(peer.clone());
        Place::new(peer, permit, Instant::now() + self.spare_life)
    }
}

impl axum::serve::Listener for Port {
    type Io = Connection;
    type Addr = ();

    async fn accept(&mut self) -> (Connection, ()) {
        let (socket, place) = self.next().await;
        (Connection::new(socket, place), ())
    }

    fn local_addr(&self) -> std::io::Result<()> {
        Ok(())
    }
}
