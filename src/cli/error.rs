//! Why a command failed, and the exit status that says so.

use std::io;

use tonic::Code;

use super::counted::counted;
use crate::{
    client::{CERTIFICATE_ADVICE, ClientError},
    files::ReadError,
    service::StartError,
};

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{}", with_flags(.0))]
    Client(#[from] ClientError),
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

impl CliError {
    /// Whoever read the output has had enough, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Start(_) | Self::Thread(_) | Self::Output(_) => 1,
            Self::Usage(_) | Self::Read(_) => 2,
            Self::BadRows { .. } | Self::LeftOut { .. } => 3,
            Self::FellShort { .. } | Self::Unfilled { .. } => 4,
            Self::Client(ClientError::Unreachable { .. } | ClientError::GaveUp { .. }) => 5,
            Self::Client(ClientError::Timeout) => 6,
            Self::Client(error) if error.is_callers_fault() => 2,
            Self::Client(_) => 1,
        }
    }
}

/// A client's message, with the flag that bears on it.
fn with_flags(error: &ClientError) -> String {
    let advice = match error {
        ClientError::Timeout => return "the time that --timeout allows ran out".into(),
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
