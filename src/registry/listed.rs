//! A dictionary as it is listed.

use rungs_core::dictionary::{BuiltIn, Dictionary, DictionaryId};

use super::Name;

/// A dictionary as callers see it listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub name: Option<Name>,
    pub id: DictionaryId,
    pub word_count: u32,
}

impl Listed {
    pub fn of(dictionary: &Dictionary, name: Option<Name>) -> Self {
        Self { name, id: dictionary.into(), word_count: dictionary.word_count() as u32 }
    }

    pub fn built_in(list: &BuiltIn) -> Self {
        Self { name: Some(Name::of(list)), id: list.id(), word_count: list.word_count }
    }
}
