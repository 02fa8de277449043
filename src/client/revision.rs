//! Refuses a server that would ignore part of a request.

use std::collections::HashMap;

use tonic::metadata::MetadataMap;
use tonic::{Code, Response, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::proto::{REVISION, REVISION_HEADER};

pub const TOO_OLD: &str = "SERVER_TOO_OLD";

pub fn is_revised(headers: &MetadataMap) -> bool {
    let revision = headers.get(REVISION_HEADER).and_then(|value| value.to_str().ok()?.parse().ok());
    revision.is_some_and(|revision: u32| revision >= REVISION)
}

/// Passes on a reply, unless its request used a `feature` that the server does not know.
pub fn require<T>(
    feature: Option<&str>,
    reply: Result<Response<T>, Status>,
) -> Result<Response<T>, Status> {
    let is_old = match &reply {
        Ok(response) => !is_revised(response.metadata()),
        // What an old server makes of a new method or name. A proxy's errors have no header either.
        Err(status) => {
            matches!(status.code(), Code::Unimplemented | Code::InvalidArgument | Code::NotFound)
                && !is_revised(status.metadata())
        }
    };
    feature.filter(|_| is_old).map_or(reply, |feature| Err(too_old(feature)))
}

pub fn too_old(feature: &str) -> Status {
    let message = format!(
        "{feature} needs revision {REVISION} of the contract, and the server is older; upgrade it"
    );
    let details = ErrorDetails::with_error_info(TOO_OLD, "rungs", HashMap::new());
    Status::with_error_details(Code::Unimplemented, message, details)
}
