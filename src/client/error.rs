//! Why a call failed for good.

use std::{error::Error, io, path::PathBuf, time::Duration};

use tonic::{Code, Status};
use tonic_types::StatusExt;

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("{0}")]
    Setup(String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot reach {address}: {cause}")]
    Unreachable { address: String, cause: String },
    #[error("gave up on {address} after {} without progress: {cause}", humantime::format_duration(*waited))]
    GaveUp { address: String, waited: Duration, cause: String },
    #[error("the time that --timeout allows ran out")]
    Timeout,
    #[error("{}", refusal(.0))]
    Refused(Status),
    #[error(
        "the banned, chosen and excluded words take {bytes} bytes, but a request has room for \
         {limit}"
    )]
    TooLarge { bytes: usize, limit: usize },
    #[error("the server broke the contract: {0}")]
    Contract(&'static str),
}

fn refusal(status: &Status) -> String {
    let reason = status.get_details_error_info().map(|info| info.reason);
    let reason = reason.unwrap_or_else(|| format!("{:?}", status.code()));
    let advice = match status.code() {
        Code::Unauthenticated => "; give a token with --token-file or RUNGS_TOKEN",
        Code::AlreadyExists => "; --replace moves the name",
        _ => "",
    };
    format!("{} ({reason}){advice}", status.message())
}

/// The innermost cause. Those around it only say "transport error".
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    root.downcast_ref::<Status>().map_or_else(|| root.to_string(), |s| s.message().to_owned())
}
