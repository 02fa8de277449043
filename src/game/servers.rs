//! A client whose calls block.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use rungs_core::engine::Error;
use tokio::runtime::{Builder, Runtime};

use super::error::GameError;
use super::stop::Stop;
use crate::client::{Client, ClientError, ClientOptions};

/// How often a call that is waiting looks at its [`Stop`].
const STOP_INTERVAL: Duration = Duration::from_millis(20);

/// The connections to a server or its replicas, and the one thread that keeps them alive between
/// calls. Clones share both, and neither works in the child of a fork.
#[derive(Clone)]
pub struct Servers {
    client: Client,
    runtime: Arc<Background>,
    pub(super) stop: Stop,
}

struct Background(Option<Runtime>);

impl Drop for Background {
    /// Dropping the runtime in the usual way would block on a DNS look-up that hangs.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Background {
    /// Runs `call` on the calling thread, which is therefore free to block on its output.
    fn run<T, E: From<GameError>>(
        &self,
        stop: Stop,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let watched = async {
            let mut call = pin!(call);
            while !stop.is_due() {
                if let Ok(result) = tokio::time::timeout(STOP_INTERVAL, &mut call).await {
                    return result;
                }
            }
            Err(stop.explain(Error::Cancelled).into())
        };
        let runtime = self.0.as_ref().expect("only a drop takes the runtime");
        // A callback or a signal handler may make a call of its own from within this one.
        tokio::task::block_in_place(|| runtime.block_on(watched))
    }
}

impl Servers {
    /// As [`Client::connect`]. `stop` holds for connecting and for later calls.
    pub fn connect(server: &str, options: &ClientOptions, stop: Stop) -> Result<Self, GameError> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("rungs-client")
            .enable_all()
            .build();
        let runtime = Background(Some(runtime.map_err(GameError::Thread)?));
        let client = runtime
            .run(stop, async { Ok::<_, GameError>(Client::connect(server, options).await?) })?;
        Ok(Self { client, runtime: runtime.into(), stop })
    }

    /// Makes any call of the client.
    pub fn call<T>(
        &self,
        call: impl AsyncFnOnce(&Client) -> Result<T, ClientError>,
    ) -> Result<T, GameError> {
        self.run(async |client| Ok(call(client).await?))
    }

    pub(super) fn run<T, E: From<GameError>>(
        &self,
        call: impl AsyncFnOnce(&Client) -> Result<T, E>,
    ) -> Result<T, E> {
        let client =
            self.stop.deadline.into_iter().fold(self.client.clone(), Client::with_deadline);
        self.runtime.run(self.stop, call(&client))
    }
}
