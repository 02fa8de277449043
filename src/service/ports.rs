//! Accepts a port's connections, within their limits, and speaks HTTP/2 or HTTP/1 on them.
//!
//! Past `--max-connections` a port has a few spare slots, so that a probe is answered and a caller
//! is told why it is refused. tonic's own server cannot bound HTTP/1's buffers, so this uses hyper.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::Either;
use http::{Request, Response};
use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use rungs_core::work::{Budget, Quota};
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;
use tonic::body::Body;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::connection::{Connection, Peer, Slot, Socket};
use super::credentials::Tls;
use super::limits::{CONNECTION_BYTES, FREE_CONNECTIONS, Limits, STREAM_WINDOW};

/// The time for a TLS handshake and the HTTP/2 preface together. From then on, pings take over.
const OPENING: Duration = Duration::from_secs(10);
/// On each port.
const SPARE_SLOTS: usize = 64;
/// Long enough for a probe, and short enough that a refused caller soon connects afresh.
const SPARE_LIFE: Duration = Duration::from_secs(5);
/// Prometheus gives a scrape this long by default.
const SCRAPE_LIFE: Duration = Duration::from_secs(10);
/// At the limit of open files, accepting fails again at once.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);
/// The most that HTTP/2 allows, so that stalled streams never block their
/// connection. h2 also takes its allowance for unread small frames from this.
const CONNECTION_WINDOW: u32 = (1 << 31) - 1;
/// Streams on one connection beyond `--max-calls`, for health checks and for refusals.
const SPARE_STREAMS: u32 = 64;
/// Streams that a caller may reset, or have reset, before its connection is closed.
const RESET_STREAMS: usize = 1024;
/// With `PING_PATIENCE`, closes a connection within 30 s of its caller's falling silent.
const PING_INTERVAL: Duration = Duration::from_secs(8);
const PING_PATIENCE: Duration = Duration::from_secs(20);
/// HTTP/1 has no pings, so TCP's own probes find a caller that has vanished, also within 30 s.
const KEEPALIVE: TcpKeepalive = TcpKeepalive::new()
    .with_time(Duration::from_secs(10))
    .with_interval(Duration::from_secs(5))
    .with_retries(4);

/// What answers a port's requests.
pub type HttpService = BoxCloneSyncService<Request<Body>, Response<Body>, Status>;

/// How a port treats its connections. Clones share `--max-connections`.
#[derive(Clone)]
pub struct Port {
    slots: Arc<Semaphore>,
    /// The connections whose buffers do not count in `in_flight`.
    free: Arc<Quota>,
    in_flight: Arc<Budget>,
    spare_life: Duration,
    tls: Option<Tls>,
    protocols: Builder<TokioExecutor>,
    max_age: Duration,
    write_patience: Option<Duration>,
}

impl Port {
    /// The port of Connect and gRPC-Web, which speaks both versions of HTTP.
    pub fn http(
        limits: &Limits,
        in_flight: Arc<Budget>,
        tls: Option<Tls>,
        max_age: Option<Duration>,
        idle_timeout: Duration,
    ) -> Self {
        let streams = u32::try_from(limits.max_calls.get()).unwrap_or(u32::MAX);
        let mut protocols = Builder::new(TokioExecutor::new());
        protocols
            .http2()
            .timer(TokioTimer::new())
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_concurrent_streams(streams.saturating_add(SPARE_STREAMS))
            .max_pending_accept_reset_streams(RESET_STREAMS)
            .max_local_error_reset_streams(RESET_STREAMS)
            .keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_PATIENCE);
        protocols
            .http1()
            .timer(TokioTimer::new())
            // The wait for a kept connection's next request counts too.
            .header_read_timeout(idle_timeout)
            // One buffer each way.
            .max_buf_size(CONNECTION_BYTES / 2);
        Self {
            slots: Arc::new(Semaphore::new(
                limits.max_connections.get().min(Semaphore::MAX_PERMITS),
            )),
            free: Quota::new(FREE_CONNECTIONS),
            in_flight,
            spare_life: SPARE_LIFE,
            tls,
            protocols,
            max_age: max_age.unwrap_or(Duration::MAX),
            write_patience: Some(limits.unread_patience()),
        }
    }

    pub fn for_grpc(self) -> Self {
        Self { protocols: self.protocols.http2_only(), write_patience: None, ..self }
    }

    /// The metrics port has no TLS, and only spare slots.
    pub fn for_metrics(self) -> Self {
        let mut protocols = Builder::new(TokioExecutor::new());
        // A connection kept for the next request could run out of time in the middle of it.
        protocols.http1().keep_alive(false);
        let (slots, max_age) = (Arc::new(Semaphore::new(0)), Duration::MAX);
        Self {
            slots,
            spare_life: SCRAPE_LIFE,
            tls: None,
            protocols,
            max_age,
            write_patience: None,
            ..self
        }
    }

    /// Serves connections until `halted`, and then waits for them to close.
    pub async fn serve(
        self,
        listener: TcpListener,
        service: HttpService,
        halted: CancellationToken,
    ) {
        let (port, tasks) = (Arc::new(self), TaskTracker::new());
        let accepting = async {
            let mut spares =
                Spares { slots: Arc::new(Semaphore::new(SPARE_SLOTS)), peers: VecDeque::new() };
            loop {
                let (socket, address) = accept(&listener).await;
                let slot = match port.try_take_slot(address) {
                    Some(slot) => slot,
                    None => spares.take(address, port.spare_life).await,
                };
                tasks.spawn(port.clone().serve_one(socket, slot, service.clone(), halted.clone()));
            }
        };
        halted.run_until_cancelled(accepting).await;
        drop(listener);
        tasks.close();
        tasks.wait().await;
    }

    fn try_take_slot(&self, address: SocketAddr) -> Option<Slot> {
        let _permit = self.slots.clone().try_acquire_owned().ok()?;
        let free = self.free.try_take().map(Either::Left);
        let buffers =
            free.or_else(|| self.in_flight.fitting(CONNECTION_BYTES).map(Either::Right))?;
        let (peer, deadline) = (Peer::new(address, false), Instant::now() + OPENING);
        Some(Slot { peer, deadline, _permit, _buffers: Some(buffers) })
    }

    async fn handshake(&self, socket: TcpStream, slot: &Slot) -> Option<Box<dyn Socket>> {
        let Some(tls) = &self.tls else { return Some(Box::new(socket)) };
        let handshake = timeout_at(slot.deadline, TlsAcceptor::from(tls.current()).accept(socket));
        match slot.peer.unless_hung_up(handshake).await?.unwrap_or_else(|late| Err(late.into())) {
            Ok(stream) => Some(Box::new(stream)),
            Err(error) => {
                tracing::debug!(peer = ?slot.peer.address, %error, "a TLS handshake failed");
                None
            }
        }
    }

    async fn serve_one(
        self: Arc<Self>,
        socket: TcpStream,
        slot: Slot,
        service: HttpService,
        halted: CancellationToken,
    ) {
        // Boxed, so that an open connection does not keep the handshake's memory.
        let handshake = Box::pin(halted.run_until_cancelled(self.handshake(socket, &slot)));
        let Some(stream) = handshake.await.flatten() else { return };
        let peer = slot.peer.clone();
        let connection = Connection::new(stream, slot, self.write_patience);
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer.clone());
            service.clone().oneshot(request.map(Body::new))
        });
        let mut serving = pin!(self.protocols.serve_connection(TokioIo::new(connection), service));
        let served = tokio::select! {
            served = &mut serving => served,
            _ = timeout(self.max_age, halted.cancelled()) => {
                serving.as_mut().graceful_shutdown();
                serving.await
            }
        };
        if let Err(error) = served {
            tracing::debug!(%error, "a connection failed");
        }
    }
}

async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((socket, address)) => {
                // These fail only on a socket that is already closed.
                let _ = socket.set_nodelay(true);
                let _ = SockRef::from(&socket).set_tcp_keepalive(&KEEPALIVE);
                return (socket, address);
            }
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

/// One port's spare slots.
struct Spares {
    slots: Arc<Semaphore>,
    /// Who holds them, oldest first.
    peers: VecDeque<Peer>,
}

impl Spares {
    /// Closes the oldest if no slot is free, so that silent sockets cannot keep a probe out.
    async fn take(&mut self, address: SocketAddr, life: Duration) -> Slot {
        self.peers.retain(|peer| !peer.is_hung_up());
        if self.peers.len() >= SPARE_SLOTS
            && let Some(oldest) = self.peers.pop_front()
        {
            oldest.hang_up();
        }
        let _permit = self.slots.clone().acquire_owned().await.expect("it is never closed");
        let peer = Peer::new(address, true);
        self.peers.push_back(peer.clone());
        Slot { peer, deadline: Instant::now() + life, _permit, _buffers: None }
    }
}
