//! Why a command failed, and the exit status that says so.

use std::io;

use rungs::client::{CERTIFICATE_ADVICE, ClientError};
use rungs::game::GameError;
use rungs::registry::RegistryError;
use rungs::service::{Fault, StartError};
use rungs_core::dictionary::DictionaryError;
use rungs_core::engine;
use rungs_files::{ReadError, option};
use tonic::Code;

use super::counted::counted;

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{}", with_flags(.0))]
    Game(#[from] GameError),
    #[error("{}", of_dictionary(.0))]
    Dictionary(#[from] DictionaryError),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("{file}: {} could not be read; all others were answered", counted(*rows, "row"))]
    BadRows { file: String, rows: u64 },
    #[error("made {made} of {}: {cause}", counted((*wanted).into(), "puzzle"))]
    FellShort { made: u32, wanted: u32, cause: String },
    #[error("{} could not be filled; wider filters or a shorter --rest may help", counted(*dates, "date"))]
    Unfilled { dates: u64 },
    #[error("{file}: the book lacks {}; all others are in it", counted(*rows, "row"))]
    LeftOut { file: String, rows: u64 },
}

/// A local store's errors read as a server's would, with the same reason and exit status.
impl From<RegistryError> for CliError {
    fn from(error: RegistryError) -> Self {
        GameError::Client(ClientError::refused(&Fault::from(error).into())).into()
    }
}

impl CliError {
    /// Whoever read the output has had enough, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    /// No dictionary has the name or the id that was given.
    pub fn is_not_found(&self) -> bool {
        self.refusal() == Some(Code::NotFound)
    }

    fn refusal(&self) -> Option<Code> {
        match self {
            Self::Game(GameError::Client(ClientError::Refused { code, .. })) => {
                Some(Code::from(*code))
            }
            _ => None,
        }
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Usage(_) | Self::Read(_) | Self::Dictionary(_) => 2,
            Self::Game(GameError::Engine(
                engine::Error::Invalid { .. } | engine::Error::NoRelatedPairs,
            )) => 2,
            Self::Game(GameError::Client(error)) if error.is_callers_fault() => 2,

            Self::BadRows { .. } | Self::LeftOut { .. } => 3,
            Self::FellShort { .. } | Self::Unfilled { .. } => 4,
            Self::Game(GameError::Client(
                ClientError::Unreachable { .. } | ClientError::GaveUp { .. },
            )) => 5,
            _ if self.refusal() == Some(Code::Unavailable) => 5,
            Self::Game(GameError::Timeout) => 6,
            Self::Game(_) | Self::Start(_) | Self::Thread(_) | Self::Output(_) => 1,
        }
    }
}

fn of_dictionary(error: &DictionaryError) -> String {
    match error {
        DictionaryError::InvalidSetting { name, cause, .. } => {
            format!("{}: {cause}", option(&name.replace('_', "-")))
        }
        other => other.to_string(),
    }
}

/// A game's message, with the flag that bears on it.
fn with_flags(error: &GameError) -> String {
    let error = match error {
        GameError::Client(error) => error,
        GameError::Timeout => return "the time that --timeout allows ran out".into(),
        other => return other.to_string(),
    };
    let advice = match error {
        ClientError::Unreachable { cause, .. } if cause.ends_with(CERTIFICATE_ADVICE) => {
            " with --tls-cert and --tls-key"
        }
        ClientError::Refused { code, .. } => match Code::from(*code) {
            Code::Unauthenticated => "; give a token with --token-file or RUNGS_TOKEN",
            Code::AlreadyExists => "; --replace moves the name",
            _ => "",
        },
        _ => "",
    };
    format!("{error}{advice}")
}
