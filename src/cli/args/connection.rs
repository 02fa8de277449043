//! Reaches a server, or starts the same service in this process.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::Args;
use tokio::time::timeout_at;

use super::values;
use crate::{
    cli::{CliError, console},
    client::{Client, ClientError, ClientOptions},
    registry::Store,
    service::{Embedded, StartError},
};

const TOKEN_VARIABLE: &str = "RUNGS_TOKEN";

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
}

/// What a command needs of the service if it runs in this process.
#[derive(Clone, Copy)]
pub struct Locally {
    pub store: bool,
    pub index: bool,
}

impl Locally {
    pub const STORE_ONLY: Self = Self { store: true, index: false };
}

impl ConnectionArgs {
    fn server(&self) -> Option<&str> {
        self.server.as_deref().filter(|server| !server.is_empty())
    }

    /// Whether a dictionary registered now outlives this process.
    pub fn is_durable(&self) -> bool {
        self.server().is_some() || self.store.is_some()
    }

    /// Makes the folder of `--store`, which only registering may do: for any other
    /// command a missing one is a slip.
    pub fn create_store(&self) -> Result<(), CliError> {
        let local = self.store.as_deref().filter(|_| self.server().is_none());
        local.map(Store::open_or_create).transpose().map_err(StartError::from)?;
        Ok(())
    }

    /// Runs `work` on this thread, which is free to block on its output.
    pub fn run<T>(
        &self,
        locally: Locally,
        work: impl AsyncFnOnce(&Client) -> Result<T, CliError>,
    ) -> Result<T, CliError> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(CliError::Thread)?;
        let deadline = self.timeout.map(|timeout| Instant::now() + timeout);
        let result = runtime.block_on(async {
            let connected = async {
                let (client, _service) = self.connect(locally).await?;
                work(&deadline.into_iter().fold(client, Client::with_deadline)).await
            };
            match deadline {
                Some(at) => {
                    timeout_at(at.into(), connected).await.map_err(|_| ClientError::Timeout)?
                }
                None => connected.await,
            }
        });
        runtime.shutdown_background();
        result
    }

    async fn connect(&self, locally: Locally) -> Result<(Client, Option<Embedded>), CliError> {
        let mut options = ClientOptions {
            retry_for: self.retry_for,
            on_outage: console::say,
            ..Default::default()
        };
        let Some(server) = self.server() else {
            let store = self.store.as_deref().filter(|_| locally.store);
            let service =
                Embedded::start(store, if locally.index { self.index_memory.0 } else { 0 })?;
            let address = store.unwrap_or("this process").to_owned();
            return Ok((Client::over(service.transport(), address, &options), Some(service)));
        };
        if self.store.is_some() {
            let clash = "--store is for runs without a server, but --server or RUNGS_SERVER is set";
            return Err(CliError::Usage(clash.into()));
        }
        (options.token, options.gzip) = (self.token()?, self.gzip);
        options.tls_ca = self.tls_ca.clone();
        options.tls_identity = self.tls_cert.clone().zip(self.tls_key.clone());
        match Client::connect(server, &options).await {
            Err(ClientError::Token) => {
                let origin =
                    self.token_file.as_deref().unwrap_or(TOKEN_VARIABLE.as_ref()).display();
                let form = "must hold one token alone, in printable ASCII with no spaces";
                Err(CliError::Usage(format!("{origin} {form}")))
            }
            client => Ok((client?, None)),
        }
    }

    fn token(&self) -> Result<Option<String>, ClientError> {
        let Some(path) = &self.token_file else {
            let token = std::env::var_os(TOKEN_VARIABLE).filter(|token| !token.is_empty());
            return Ok(token.map(|token| token.to_string_lossy().into_owned()));
        };
        let bytes =
            std::fs::read(path).map_err(|cause| ClientError::File { path: path.clone(), cause })?;
        Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }
}
