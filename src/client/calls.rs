//! A client, and what all its calls share.

use std::time::{Duration, Instant};

use prost::Message;
use tonic::Request;
use tonic::metadata::AsciiMetadataValue;

use super::connect::{Transport, connect};
use super::error::ClientError;
use super::options::ClientOptions;

/// The contract's limit.
const MAX_REQUEST_BYTES: usize = 4 << 20;

/// A connection to a rungs server. Clones share it.
#[derive(Clone)]
pub struct Client {
    pub(super) transport: Transport,
    /// How messages name the server.
    pub(super) address: String,
    token: Option<AsciiMetadataValue>,
    pub(super) gzip: bool,
    pub(super) deadline: Option<Instant>,
    pub(super) retry_for: Duration,
    pub(super) on_outage: fn(&str),
}

impl Client {
    /// Connects to `http://…`, `https://…` or a bare `HOST:PORT`. A bare host means
    /// port 50051, and any TLS option makes a bare address `https`.
    ///
    /// Fails within five seconds if nothing there speaks gRPC. Later failures reconnect.
    pub async fn connect(server: &str, options: &ClientOptions) -> Result<Self, ClientError> {
        let token = options.token.as_deref().map(authorization).transpose()?;
        let (transport, address) = connect(server, options).await?;
        Ok(Self { token, ..Self::over(transport, address, options) })
    }

    pub(crate) fn over(transport: Transport, address: String, options: &ClientOptions) -> Self {
        let ClientOptions { gzip, retry_for, on_outage, .. } = *options;
        Self { transport, address, token: None, gzip, deadline: None, retry_for, on_outage }
    }

    /// The same client, whose calls end with [`ClientError::Timeout`] at this
    /// time, retries included. The server is told, so that it stops working too.
    #[must_use]
    pub fn with_deadline(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    pub(super) fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        if let Some(token) = &self.token {
            request.metadata_mut().insert("authorization", token.clone());
        }
        if let Some(deadline) = self.deadline {
            request.set_timeout(deadline.saturating_duration_since(Instant::now()));
        }
        request
    }

    /// A server that has gone silent cannot keep the deadline, so it is kept here too.
    pub(super) async fn by_deadline<T, E: From<ClientError>>(
        &self,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        match self.deadline {
            Some(at) => {
                tokio::time::timeout_at(at.into(), call).await.map_err(|_| ClientError::Timeout)?
            }
            None => call.await,
        }
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Client").field(&self.address).finish()
    }
}

/// No message repeats the token.
fn authorization(token: &str) -> Result<AsciiMetadataValue, ClientError> {
    let token = token.trim();
    let is_one_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    let header = format!("Bearer {token}").parse().ok().filter(|_| is_one_token);
    let mut header: AsciiMetadataValue = header.ok_or(ClientError::Token)?;
    header.set_sensitive(true);
    Ok(header)
}

/// Refuses lists of words that leave a request no room for `reserved` more bytes.
pub(super) fn check_size(request: &impl Message, reserved: usize) -> Result<(), ClientError> {
    // A resumed request is a little longer: it has an id in place of a name.
    let (bytes, limit) = (request.encoded_len(), MAX_REQUEST_BYTES - reserved - 128);
    if bytes > limit { Err(ClientError::TooLarge { bytes, limit }) } else { Ok(()) }
}
