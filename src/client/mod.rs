//! Calls a rungs service: connecting, uploading, and resuming after a failure
//! so that the caller sees each result exactly once.

/// A generated client over this client's transport, with its compression.
macro_rules! stub {
    ($client:expr, $stub:ty) => {{
        let stub = <$stub>::new($client.transport.clone());
        if $client.options.gzip {
            let gzip = tonic::codec::CompressionEncoding::Gzip;
            stub.send_compressed(gzip).accept_compressed(gzip)
        } else {
            stub
        }
    }};
}

mod batch;
mod connect;
mod dictionaries;
mod distances;
mod error;
mod puzzles;
mod retry;
mod solve;

use std::time::Duration;

pub use batch::QueryBatch;
pub use connect::{Remote, bearer_token};
pub use error::ClientError;
use prost::Message;
pub use puzzles::AttemptBatch;
use tokio::time::Instant;
use tonic::{Request, body::Body, metadata::AsciiMetadataValue};

pub type Transport = tower::util::BoxCloneSyncService<
    http::Request<Body>,
    http::Response<Body>,
    Box<dyn std::error::Error + Send + Sync>,
>;

/// The contract's limit.
const MAX_REQUEST_BYTES: usize = 4 << 20;
/// A batch is sent once it has this many bytes, whatever its count.
const BATCH_BYTES: usize = 128 << 10;

pub struct CallOptions {
    pub token: Option<AsciiMetadataValue>,
    pub gzip: bool,
    /// When every call must be over, retries included.
    pub deadline: Option<Instant>,
    /// How long to keep trying while nothing new arrives.
    pub retry_for: Duration,
    /// Told once of each outage, as the retries begin.
    pub on_outage: fn(&str),
}

pub struct Client {
    transport: Transport,
    /// How messages name the server.
    address: String,
    options: CallOptions,
}

impl Client {
    pub fn new(transport: Transport, address: String, options: CallOptions) -> Self {
        Self { transport, address, options }
    }

    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        if let Some(token) = &self.options.token {
            request.metadata_mut().insert("authorization", token.clone());
        }
        if let Some(deadline) = self.options.deadline {
            request.set_timeout(deadline.saturating_duration_since(Instant::now()));
        }
        request
    }
}

/// Refuses lists of words that leave a request no room for `reserved` more bytes.
fn check_size(request: &impl Message, reserved: usize) -> Result<(), ClientError> {
    // A resumed request is a little longer: it has an id in place of a name.
    let (bytes, limit) = (request.encoded_len(), MAX_REQUEST_BYTES - reserved - 128);
    if bytes > limit { Err(ClientError::TooLarge { bytes, limit }) } else { Ok(()) }
}
