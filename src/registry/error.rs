//! What can go wrong with a stored dictionary.

use rungs_core::dictionary::DictionaryId;
use tonic::Code;

use super::reference::{Name, Reference};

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
    #[error("a built-in dictionary cannot be deleted or replaced")]
    BuiltIn,
    #[error("the stored {what} is damaged: {cause}; register the dictionary again to repair it")]
    Damaged { what: String, cause: String },
    #[error("the store cannot be reached: {0}")]
    StoreDown(String),
    #[error("the store refuses: {0}")]
    StoreRefused(String),
    #[error("the store is full: {0}")]
    StoreFull(String),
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
            Self::BuiltIn => (Code::FailedPrecondition, "DICTIONARY_BUILT_IN"),
            Self::Damaged { .. } => (Code::DataLoss, "DICTIONARY_DAMAGED"),
            Self::StoreDown(_) => (Code::Unavailable, "STORE_UNAVAILABLE"),
            Self::StoreRefused(_) => (Code::PermissionDenied, "STORE_REFUSED"),
            Self::StoreFull(_) => (Code::ResourceExhausted, "STORE_FULL"),
            Self::MemoryFull { .. } => (Code::ResourceExhausted, "DICTIONARY_MEMORY_FULL"),
            Self::TooLarge { .. } => (Code::ResourceExhausted, "DICTIONARY_TOO_LARGE"),
            Self::LoadFailed(_) => (Code::Internal, "INTERNAL"),
        }
    }

    /// The store said nothing of what was asked, so what was known before still stands.
    pub(super) fn is_store_failure(&self) -> bool {
        matches!(self, Self::StoreDown(_) | Self::StoreRefused(_) | Self::StoreFull(_))
    }
}
