//! Where each file lies in the store.

use rungs_core::dictionary::{BuiltIn, DictionaryId};

use crate::registry::Name;

/// A file in the store.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    Words(DictionaryId),
    Name(&'a Name),
    Retired(DictionaryId),
}

/// A folder in the store.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Folder {
    Words,
    Names,
    Retired,
}

impl Key<'_> {
    pub(super) fn folder(self) -> Folder {
        match self {
            Self::Words(_) => Folder::Words,
            Self::Name(_) => Folder::Names,
            Self::Retired(_) => Folder::Retired,
        }
    }

    pub(super) fn file(self) -> String {
        match self {
            Self::Words(id) | Self::Retired(id) => id.hex(),
            Self::Name(name) => name.to_string(),
        }
    }
}

impl Folder {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Words => "dictionaries",
            Self::Names => "names",
            Self::Retired => "retired",
        }
    }

    /// Whether rungs could have written a file so named. Any other is a stray.
    pub(super) fn may_hold(self, file: &str) -> bool {
        match self {
            Self::Names => {
                Name::parse(file).is_ok() && BuiltIn::ALL.iter().all(|list| list.name != file)
            }
            Self::Words | Self::Retired => {
                DictionaryId::from_hex(file).is_some_and(|id| id.hex() == file)
            }
        }
    }
}
