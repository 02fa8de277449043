//! Why a command failed, and the exit status that says so.

use std::io;

use tonic::Code;

use super::output::counted;
use crate::{client::ClientError, files::ReadError, service::StartError};

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Client(#[from] ClientError),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("{file}: {} could not be read; all others were answered", counted(*rows, "row"))]
    BadRows { file: String, rows: u64 },
    #[error("made {made} of {}: no more qualify{advice}", counted((*wanted).into(), "puzzle"))]
    FellShort { made: u32, wanted: u32, advice: String },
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
            Self::BadRows { .. } => 3,
            Self::FellShort { .. } => 4,
            Self::Client(error) => match error {
                ClientError::Contract(_) => 1,
                ClientError::Refused(status) => match status.code() {
                    Code::InvalidArgument
                    | Code::NotFound
                    | Code::AlreadyExists
                    | Code::FailedPrecondition
                    | Code::OutOfRange => 2,
                    _ => 1,
                },
                ClientError::Setup(_) | ClientError::File { .. } | ClientError::TooLarge { .. } => {
                    2
                }
                ClientError::Unreachable { .. } | ClientError::GaveUp { .. } => 5,
                ClientError::Timeout => 6,
            },
        }
    }
}
