//! A connection that a call can close, and that closes itself if it is slow to open or its caller
//! has gone.
//!
//! HTTP/2 cannot send even a status to a stream whose caller has stopped reading, so closing the
//! connection is the only way to get that stream's memory back.

use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::Either;
use rungs_core::work::{Lease, Permit, Quota};
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, Sleep, sleep, sleep_until};
use tokio_rustls::server::TlsStream;
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

/// What an HTTP/2 client sends first. hyper waits for it for ever.
const PREFACE_BYTES: usize = 24;
/// The time between looks at whether the caller has closed a connection that hyper is not reading.
const CLOSE_WATCH_PAUSE: Duration = Duration::from_secs(1);

/// The far end of a connection, as each of its requests carries it.
#[derive(Clone, Default)]
pub struct Peer {
    pub address: Option<SocketAddr>,
    /// The connection came past `--max-connections`, so it may make only health calls.
    pub is_spare: bool,
    /// Allows one health call that no other connection can crowd out.
    pub health_call: Option<Arc<Quota>>,
    hang_up: CancellationToken,
}

impl Peer {
    pub fn new(address: SocketAddr, is_spare: bool) -> Self {
        let health_call = Some(Quota::new(1));
        Self { address: Some(address), is_spare, health_call, hang_up: CancellationToken::new() }
    }

    pub fn hang_up(&self) {
        self.hang_up.cancel();
    }

    pub fn is_hung_up(&self) -> bool {
        self.hang_up.is_cancelled()
    }

    pub async fn unless_hung_up<T>(&self, wait: impl Future<Output = T>) -> Option<T> {
        self.hang_up.run_until_cancelled(wait).await
    }

    /// Closes the connection unless this is dropped first.
    pub async fn hang_up_after(self, patience: Duration) {
        tokio::time::sleep(patience).await;
        tracing::warn!(peer = ?self.address, "closing a connection whose caller has stopped reading");
        self.hang_up();
    }
}

/// Counts a connection against its port's limits, from accepting a socket to closing it.
pub struct Slot {
    pub peer: Peer,
    /// When a spare connection is closed, as is any that has not sent its preface.
    pub deadline: Instant,
    pub _permit: OwnedSemaphorePermit,
    /// Counts among `FREE_CONNECTIONS`, or else as bytes in flight. A spare slot does neither.
    pub _buffers: Option<Either<Permit, Lease>>,
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.peer.hang_up();
    }
}

/// TCP, or TLS over it.
pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin + 'static {
    fn tcp(&self) -> &TcpStream;
}

impl Socket for TcpStream {
    fn tcp(&self) -> &TcpStream {
        self
    }
}

impl Socket for TlsStream<TcpStream> {
    fn tcp(&self) -> &TcpStream {
        self.get_ref().0
    }
}

pub struct Connection {
    stream: Box<dyn Socket>,
    slot: Slot,
    hung_up: Pin<Box<WaitForCancellationFutureOwned>>,
    deadline: Option<Pin<Box<Sleep>>>,
    preface_left: usize,
    /// How long a write may wait. HTTP/2 needs no such limit, since it has pings.
    write_patience: Option<Duration>,
    blocked: Option<Pin<Box<Sleep>>>,
    /// A read is waiting, and will see the connection close.
    is_reading: bool,
    close_watch: Option<Pin<Box<Sleep>>>,
}

impl Connection {
    pub fn new(stream: Box<dyn Socket>, slot: Slot, write_patience: Option<Duration>) -> Self {
        Self {
            stream,
            hung_up: Box::pin(slot.peer.hang_up.clone().cancelled_owned()),
            deadline: Some(Box::pin(sleep_until(slot.deadline))),
            preface_left: PREFACE_BYTES,
            write_patience,
            blocked: None,
            is_reading: false,
            close_watch: None,
            slot,
        }
    }

    /// Ready once the connection should close. While hyper holds any bytes past an HTTP/1 request,
    /// it reads no more until it has answered, so it would never see the caller leave. The system
    /// reports a close however much is unread before it, but tokio cannot wait for that alone.
    fn poll_closed_unread(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if self.is_reading {
            self.close_watch = None;
            return Poll::Pending;
        }
        loop {
            let timer = self.close_watch.get_or_insert_with(|| Box::pin(sleep(CLOSE_WATCH_PAUSE)));
            std::task::ready!(timer.as_mut().poll(context));
            self.close_watch = None;
            let state = self.stream.tcp().ready(Interest::READABLE).now_or_never();
            let is_closed = state.is_some_and(|state| state.is_ok_and(|s| s.is_read_closed()));
            if is_closed || self.slot.peer.is_hung_up() {
                return Poll::Ready(());
            }
        }
    }

    fn poll_writing<T>(
        &mut self,
        context: &mut Context<'_>,
        poll: impl FnOnce(Pin<&mut dyn Socket>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let polled = self.poll(context, poll);
        let Some(patience) = self.write_patience.filter(|_| polled.is_pending()) else {
            self.blocked = None;
            return polled;
        };
        let timer = self.blocked.get_or_insert_with(|| Box::pin(sleep(patience)));
        timer.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    /// Polls the stream and, where that would wait, the reasons to close it.
    fn poll<T>(
        &mut self,
        context: &mut Context<'_>,
        poll: impl FnOnce(Pin<&mut dyn Socket>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let polled = poll(Pin::new(&mut *self.stream), context);
        if polled.is_ready() {
            return polled;
        }
        if self.deadline.as_mut().is_some_and(|timer| timer.as_mut().poll(context).is_ready()) {
            self.slot.peer.hang_up();
        }
        self.hung_up.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buf.filled().len();
        let polled = self.poll(cx, |stream, cx| stream.poll_read(cx, buf));
        self.is_reading = polled.is_pending();
        self.preface_left = self.preface_left.saturating_sub(buf.filled().len() - before);
        if self.preface_left == 0 && !self.slot.peer.is_spare {
            self.deadline = None;
        }
        polled
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_writing(cx, |stream, cx| stream.poll_write(cx, buf))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.poll_writing(cx, |stream, cx| stream.poll_write_vectored(cx, bufs))
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        // hyper flushes each time that its task wakes, even with nothing to write.
        if self.poll_closed_unread(cx).is_ready() {
            return Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into()));
        }
        self.poll_writing(cx, |stream, cx| stream.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_writing(cx, |stream, cx| stream.poll_shutdown(cx))
    }
}
