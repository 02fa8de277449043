//! What can go wrong with a stored dictionary.

use rungs_core::dictionary::DictionaryId;
use tonic::Code;

use super::{Name, Reference};

/// Why a dictionary could not be found, stored or removed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RegistryError {
    #[error("there is no dictionary {0}")]
    NotFound(Reference),
    #[error("the name {name} points to other words ({id}); set replace to move it")]
    NameTaken { name: Name, id: DictionaryId },
    #[error(
"the name {name} points to {}, not to the expected {expected}, so it was left alone; make the change again from there",
found.map_or("no dictionary".into(), |id| id.to_string())
)]
    NameMoved { name: Name, expected: DictionaryId, found: Option<DictionaryId> },
    #[error("the name {name} still points to {id}; delete the name first")]
    StillNamed { name: Name, id: DictionaryId },
    #[error(
        "{id} is an earlier id of the name {name}, which a rollback or a schedule may need; it can be deleted once the name is, or has moved on 20 times"
    )]
    InHistory { name: Name, id: DictionaryId },
    #[error("a built-in dictionary cannot be deleted or replaced")]
    BuiltIn,
    #[error("the stored {what} is damaged: {cause}; register the dictionary again to repair it")]
    Damaged { what: String, cause: String },
    #[error("{}: {summary}", trouble.headline())]
    Store {
        trouble: StoreTrouble,
        /// For callers, so it names no path or endpoint.
        summary: String,
        /// For the operator's log alone.
        detail: Option<String>,
    },
    #[error("the dictionaries in use fill the {limit} bytes of --dictionary-memory")]
    MemoryFull { limit: usize },
    #[error("the dictionary needs {bytes} bytes, and --dictionary-memory allows {limit}")]
    TooLarge { bytes: usize, limit: usize },
    #[error("loading dictionary {0} failed, and the next call tries again; the log has the cause")]
    LoadFailed(DictionaryId),
}

impl RegistryError {
    /// The kind of error, as a gRPC code, and its stable reason, such as `DICTIONARY_NOT_FOUND`.
    pub fn code_and_reason(&self) -> (Code, &'static str) {
        match self {
            Self::NotFound(_) => (Code::NotFound, "DICTIONARY_NOT_FOUND"),
            Self::NameTaken { .. } => (Code::AlreadyExists, "NAME_TAKEN"),
            Self::NameMoved { .. } => (Code::Aborted, "NAME_MOVED"),
            Self::StillNamed { .. } => (Code::FailedPrecondition, "DICTIONARY_NAMED"),
            Self::InHistory { .. } => (Code::FailedPrecondition, "DICTIONARY_IN_HISTORY"),
            Self::BuiltIn => (Code::FailedPrecondition, "DICTIONARY_BUILT_IN"),
            Self::Damaged { .. } => (Code::DataLoss, "DICTIONARY_DAMAGED"),
            Self::Store { trouble, .. } => match trouble {
                StoreTrouble::Down | StoreTrouble::Missing => {
                    (Code::Unavailable, "STORE_UNAVAILABLE")
                }
                StoreTrouble::Refused => (Code::PermissionDenied, "STORE_REFUSED"),
                StoreTrouble::Full => (Code::ResourceExhausted, "STORE_FULL"),
            },
            Self::MemoryFull { .. } => (Code::ResourceExhausted, "DICTIONARY_MEMORY_FULL"),
            Self::TooLarge { .. } => (Code::ResourceExhausted, "DICTIONARY_TOO_LARGE"),
            Self::LoadFailed(_) => (Code::Internal, "INTERNAL"),
        }
    }

    /// Whether the store failed to answer, as opposed to answering that something is absent.
    pub(super) fn is_store_failure(&self) -> bool {
        matches!(self, Self::Store { .. })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum StoreTrouble {
    Down,
    /// The folder or bucket is not there: an outage once the store is open, and a mistake before.
    Missing,
    Refused,
    Full,
}

impl StoreTrouble {
    pub(super) fn error(self, summary: impl Into<String>) -> RegistryError {
        RegistryError::Store { trouble: self, summary: summary.into(), detail: None }
    }

    fn headline(self) -> &'static str {
        match self {
            Self::Down | Self::Missing => "the store cannot be reached",
            Self::Refused => "the store refuses",
            Self::Full => "the store is full",
        }
    }
}
