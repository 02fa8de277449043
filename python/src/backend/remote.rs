//! A connection to servers, made afresh in each process.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{fs, io, mem};

use pyo3::prelude::*;
use rungs::client::{Client, ClientError, ClientOptions};
use tokio::runtime::{Builder, Runtime};

use super::fork::Process;
use crate::errors::{self, invalid};
use crate::interrupt::{self, SIGNAL_INTERVAL};
use crate::keywords::{Keywords, flag, path, seconds, string};

pub struct Remote {
    server: String,
    options: ClientOptions,
    /// Locked only under the GIL, so never while Python forks.
    connection: Mutex<Option<Arc<Connection>>>,
}

impl Remote {
    /// Gives `None` if no server is named. It connects at its first call.
    pub fn read(keywords: &Keywords<'_>) -> PyResult<Option<Self>> {
        let mut options = ClientOptions::default();
        options.on_outage = log_outage;
        keywords.set(&mut options.gzip, "gzip", flag)?;
        keywords.set(&mut options.retry_for, "retry_for", seconds)?;
        options.tls_ca = keywords.take("tls_ca", path)?;
        options.tls_identity =
            match (keywords.take("tls_cert", path)?, keywords.take("tls_key", path)?) {
                (Some(_), None) | (None, Some(_)) => {
                    return Err(invalid("tls_cert and tls_key need each other"));
                }
                (certificate, key) => certificate.zip(key),
            };
        let (token, token_file) =
            (keywords.take("token", string)?, keywords.take("token_file", path)?);
        let Some(server) = keywords.take("server", string)?.filter(|server| !server.is_empty())
        else {
            return Ok(None);
        };
        options.token = match (token, token_file) {
            (Some(_), Some(_)) => return Err(invalid("give token or token_file, not both")),
            (None, Some(path)) => Some(read_token(path)?),
            (token, None) => {
                token.or_else(|| std::env::var("RUNGS_TOKEN").ok().filter(|set| !set.is_empty()))
            }
        };
        Ok(Some(Self { server, options, connection: Mutex::default() }))
    }

    pub fn call<T: Send>(
        &self,
        py: Python<'_>,
        deadline: Option<Instant>,
        call: impl AsyncFnOnce(&Client) -> Result<T, ClientError> + Send,
    ) -> PyResult<T> {
        let connection = self.connection(py, deadline)?;
        let (runtime, client) = connection.parts.as_ref().expect("only a drop takes them");
        let client = deadline.into_iter().fold(client.clone(), Client::with_deadline);
        interrupt::watching(py, deadline, || run(runtime, call(&client)))
    }

    fn connection(&self, py: Python<'_>, deadline: Option<Instant>) -> PyResult<Arc<Connection>> {
        if let Some(own) = self.slot(py).clone().filter(|made| made.owner == Process::current()) {
            return Ok(own);
        }
        let parts = interrupt::watching(py, deadline, || {
            // Its thread answers pings between calls, and tells a server of an abandoned call.
            let mut builder = Builder::new_multi_thread();
            let runtime =
                builder.worker_threads(1).thread_name("rungs-client").enable_all().build()?;
            match run(&runtime, Client::connect(&self.server, &self.options)) {
                Ok(client) => Ok((runtime, client)),
                Err(error) => {
                    runtime.shutdown_background();
                    Err(error)
                }
            }
        })?;
        let connection = Connection { parts: Some(parts), owner: Process::current() };
        Ok(self.slot(py).insert(Arc::new(connection)).clone())
    }

    fn slot(&self, _holds_gil: Python<'_>) -> MutexGuard<'_, Option<Arc<Connection>>> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Connection {
    parts: Option<(Runtime, Client)>,
    owner: Process,
}

impl Drop for Connection {
    fn drop(&mut self) {
        match self.parts.take() {
            Some((runtime, _)) if self.owner == Process::current() => runtime.shutdown_background(),
            // Its thread is not here, and its sockets and poller are still the parent's.
            inherited => mem::forget(inherited),
        }
    }
}

fn run<T>(runtime: &Runtime, call: impl Future<Output = Result<T, ClientError>>) -> PyResult<T> {
    let watched = async {
        let mut call = pin!(call);
        while !interrupt::should_stop() {
            if let Ok(result) = tokio::time::timeout(SIGNAL_INTERVAL, &mut call).await {
                return result.map_err(errors::of_client);
            }
        }
        Err(errors::of_engine(rungs::Error::Cancelled))
    };
    // A signal handler or a log handler may make a call of its own from within this one.
    tokio::task::block_in_place(|| runtime.block_on(watched))
}

fn read_token(path: PathBuf) -> io::Result<String> {
    let named =
        |cause: io::Error| io::Error::new(cause.kind(), format!("{}: {cause}", path.display()));
    Ok(fs::read_to_string(&path).map_err(named)?.trim_start_matches('\u{feff}').to_owned())
}

/// A log and not a warning, which a filter could turn into an error that nothing here can raise.
fn log_outage(message: &str) {
    Python::try_attach(|py| {
        let logger = py.import("logging").and_then(|log| log.call_method1("getLogger", ("rungs",)));
        if let Err(error) = logger.and_then(|log| log.call_method1("warning", ("%s", message))) {
            interrupt::stop_with(py, error);
        }
    });
}
