//! Why a game could not be opened, or why one of its calls failed.

use std::io;

use rungs_core::dictionary::DictionaryError;
use rungs_core::engine::Error;
use rungs_files::{Message, ReadError, message, option};
use tonic::Code;

use crate::client::{CERTIFICATE_ADVICE, ClientError};

/// Why a call failed, wherever it ran.
#[derive(Debug, thiserror::Error)]
pub enum GameError {
    /// The request is wrong, the caller cancelled it, or a job in this process failed.
    #[error(transparent)]
    Engine(#[from] Error),
    /// A server refused the call, or could not be reached.
    #[error(transparent)]
    Client(ClientError),
    /// The caller's words make no dictionary.
    #[error(transparent)]
    Dictionary(#[from] DictionaryError),
    /// A file or an option cannot be used.
    #[error(transparent)]
    Input(#[from] ReadError),
    /// A local store cannot be opened.
    #[error(transparent)]
    OpenStore(io::Error),
    /// A local store failed. The message ends with the reason that a server would give.
    #[cfg(feature = "server")]
    #[error("{0} ({reason})", reason = .0.code_and_reason().1)]
    Store(#[from] crate::registry::RegistryError),
    /// The deadline has passed.
    #[error("the deadline has passed")]
    Timeout,
    /// The thread that talks to servers or to a store could not start.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

/// What a caller makes an exit status or an exception of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// What the caller asked for is wrong.
    Invalid,
    /// No dictionary has the name or the id.
    NotFound,
    /// The name points to another dictionary.
    NameTaken,
    /// One of the caller's files cannot be opened or read.
    File(io::ErrorKind),
    /// The server needs a token that it knows.
    Unauthenticated,
    /// The token or the store does not allow the call.
    Denied,
    /// The server or the store cannot be reached.
    Unavailable,
    /// The deadline has passed.
    Timeout,
    /// Anything else.
    Other,
}

impl From<Code> for ErrorKind {
    fn from(code: Code) -> Self {
        match code {
            Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => Self::Invalid,
            Code::NotFound => Self::NotFound,
            Code::AlreadyExists => Self::NameTaken,
            Code::Unauthenticated => Self::Unauthenticated,
            Code::PermissionDenied => Self::Denied,
            Code::Unavailable => Self::Unavailable,
            _ => Self::Other,
        }
    }
}

impl GameError {
    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Engine(Error::Invalid { .. } | Error::NoRelatedPairs) | Self::Dictionary(_) => {
                ErrorKind::Invalid
            }
            Self::Client(ClientError::Refused { code, .. }) => Code::from(*code).into(),
            Self::Client(ClientError::File { cause, .. }) => ErrorKind::File(cause.kind()),
            Self::Client(ClientError::Unreachable { .. } | ClientError::GaveUp { .. }) => {
                ErrorKind::Unavailable
            }
            Self::Client(error) if error.is_callers_fault() => ErrorKind::Invalid,
            Self::Input(error) => error.io_kind().map_or(ErrorKind::Invalid, ErrorKind::File),
            #[cfg(feature = "server")]
            Self::Store(error) => error.code_and_reason().0.into(),
            Self::Timeout => ErrorKind::Timeout,
            _ => ErrorKind::Other,
        }
    }

    /// Whether the message ends by suggesting a client certificate.
    pub fn may_need_certificate(&self) -> bool {
        matches!(self, Self::Client(ClientError::Unreachable { cause, .. }) if cause.ends_with(CERTIFICATE_ADVICE))
    }

    /// What to tell the user, with the options that it names left for the caller to spell.
    pub fn message(&self) -> Message {
        match self {
            Self::Input(error) => error.message.clone(),
            Self::Dictionary(DictionaryError::InvalidSetting { name, cause, .. }) => {
                message![option(name), ": ", cause]
            }
            other => other.to_string().into(),
        }
    }

    /// The error for an option that cannot be used.
    pub fn input(message: impl Into<Message>) -> Self {
        ReadError::new(message).into()
    }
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
