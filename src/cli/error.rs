//! Why a command failed, and the exit status that says so.

use std::io;

use rungs::game::{ErrorKind, GameError};
use rungs::service::StartError;
use rungs_files::{Message, ReadError, counted};

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error("{0}")]
    Usage(String),
    #[error("{}", with_flags(.0))]
    Game(#[from] GameError),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("{file}: {} could not be read; all others were answered", counted(*rows, "row"))]
    BadRows { file: String, rows: u64 },
    #[error("{0}")]
    FellShort(Message),
    #[error("{} could not be filled; wider filters or a shorter --rest may help", counted(*dates, "date"))]
    Unfilled { dates: u64 },
    #[error("{file}: the book lacks {}; all others are in it", counted(*rows, "row"))]
    LeftOut { file: String, rows: u64 },
}

impl From<ReadError> for CliError {
    fn from(error: ReadError) -> Self {
        Self::Game(error.into())
    }
}

impl CliError {
    /// Whether the output's reader closed the pipe early, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Start(_) | Self::Thread(_) | Self::Output(_) => 1,
            Self::Usage(_) => 2,
            Self::BadRows { .. } | Self::LeftOut { .. } => 3,
            Self::FellShort(_) | Self::Unfilled { .. } => 4,
            Self::Game(error) => match error.kind() {
                ErrorKind::Unauthenticated | ErrorKind::Denied | ErrorKind::Other => 1,
                ErrorKind::Invalid
                | ErrorKind::NotFound
                | ErrorKind::NameTaken
                | ErrorKind::File(_) => 2,
                ErrorKind::Unavailable => 5,
                ErrorKind::Timeout => 6,
            },
        }
    }
}

/// A game's message, with the flag that bears on it.
fn with_flags(error: &GameError) -> String {
    let advice = match error.kind() {
        ErrorKind::Timeout => return "the time that --timeout allows ran out".into(),
        ErrorKind::Unauthenticated => "; give a token with --token-file or RUNGS_TOKEN",
        ErrorKind::NameTaken => "; --replace moves the name",
        _ if error.may_need_certificate() => " with --tls-cert and --tls-key",
        _ => "",
    };
    format!("{}{advice}", error.message())
}
