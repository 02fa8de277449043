//! Why a game's call failed.

use rungs_core::engine::Error;

use crate::client::ClientError;

/// Why a call failed, wherever it ran.
#[derive(Debug, thiserror::Error)]
pub enum GameError {
    /// The request is wrong, the caller cancelled it, or a job in this process failed.
    #[error(transparent)]
    Engine(#[from] Error),
    /// A server refused the call, or could not be reached.
    #[error(transparent)]
    Client(ClientError),
    /// The deadline has passed.
    #[error("the deadline has passed")]
    Timeout,
    /// The thread that talks to servers could not start.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}

impl From<ClientError> for GameError {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Invalid(error) => Self::Engine(error),
            ClientError::Timeout => Self::Timeout,
            error => Self::Client(error),
        }
    }
}
