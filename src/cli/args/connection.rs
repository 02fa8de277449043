//! The flags that choose between servers and this process.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::Args;
use rungs::client::{ClientError, ClientOptions};
use rungs::game::{GameError, Servers, Stop};

use super::values;
use crate::cli::host::Host;
use crate::cli::{CliError, console};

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

impl ConnectionArgs {
    fn server(&self) -> Option<&str> {
        self.server.as_deref().filter(|server| !server.is_empty())
    }

    /// Whether a dictionary registered now outlives this process.
    pub fn is_durable(&self) -> bool {
        self.server().is_some() || self.store.is_some()
    }

    /// Connects if a server is given, and starts the clock of `--timeout`. In this process, indexes
    /// are built only if `is_bulk`.
    pub fn host(&self, is_bulk: bool) -> Result<Host, CliError> {
        let stop = Stop {
            deadline: self.timeout.map(|timeout| Instant::now() + timeout),
            should_cancel: None,
        };
        let Some(server) = self.server() else {
            let index_memory =
                if is_bulk { self.index_memory.0.try_into().unwrap_or(usize::MAX) } else { 0 };
            return Ok(Host::Process { store: self.store.clone(), index_memory, stop });
        };
        if self.store.is_some() {
            let clash = "--store is for runs without a server, but --server or RUNGS_SERVER is set";
            return Err(CliError::Usage(clash.into()));
        }
        let mut options = ClientOptions::default()
            .gzip(self.gzip)
            .retry_for(self.retry_for)
            .on_outage(console::say);
        options.token = self.token().map_err(GameError::from)?;
        options.tls_ca = self.tls_ca.clone();
        options.tls_identity = self.tls_cert.clone().zip(self.tls_key.clone());
        match Servers::connect(server, &options, stop) {
            Err(GameError::Client(ClientError::Token)) => {
                let origin =
                    self.token_file.as_deref().unwrap_or(TOKEN_VARIABLE.as_ref()).display();
                let form = "must hold one token alone, in printable ASCII with no spaces";
                Err(CliError::Usage(format!("{origin} {form}")))
            }
            servers => Ok(Host::Servers(servers?)),
        }
    }

    fn token(&self) -> Result<Option<String>, ClientError> {
        let Some(path) = &self.token_file else {
            let token = std::env::var_os(TOKEN_VARIABLE).filter(|token| !token.is_empty());
            return Ok(token.map(|token| token.to_string_lossy().into_owned()));
        };
        let bytes = std::fs::read(path)
            .map_err(|cause| ClientError::Setup(format!("{}: {cause}", path.display())))?;
        Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }
}
