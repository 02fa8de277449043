//! Names and ids as callers give them, and what they stand for.
//!
//! Only a [`Name`] or an id becomes a path in the store, so no caller's text can reach outside it.

use std::fmt;
use std::sync::Arc;

use rungs_core::dictionary::{BuiltIn, Dictionary, DictionaryId, quoted};

/// The earlier ids that a name's file keeps.
const MOST_EARLIER: usize = 20;

/// Up to 63 of a-z, 0-9, `.`, `_` and `-`, starting with a letter or a digit;
/// or a built-in list's name, which never reaches the store.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

impl Name {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_plain = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
        let bytes = text.as_bytes();
        if BuiltIn::named().any(|list| list.name == text)
            || bytes.len() <= 63
                && bytes.first().is_some_and(is_plain)
                && bytes.iter().all(|byte| is_plain(byte) || b"._-".contains(byte))
        {
            return Ok(Self(text.to_owned()));
        }
        Err(format!(
            "{} is not a name: use up to 63 of a-z, 0-9, \".\", \"_\" and \"-\", starting with a letter or a digit",
            quoted(text)
        ))
    }

    fn of(list: &BuiltIn) -> Self {
        Self(list.name.to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A name or an id. Names sort first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reference {
    Name(Name),
    Id(DictionaryId),
}

impl Reference {
    /// Reads a `dictionary` field, where empty means `english:games`.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.starts_with(DictionaryId::PREFIX) {
            let bad =
                || format!("{} is not an id: 64 hex digits must follow \"sha256:\"", quoted(text));
            DictionaryId::parse(text).map(Self::Id).ok_or_else(bad)
        } else if let Some(list) = BuiltIn::find(text) {
            Ok(Self::Name(Name::of(list)))
        } else {
            Name::parse(text).map(Self::Name)
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Id(id) => id.fmt(f),
        }
    }
}

/// A dictionary as callers see it listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub name: Option<Name>,
    pub id: DictionaryId,
    pub word_count: u32,
    /// For an id that a listing shows with no name: the first name that has it as an earlier id.
    pub history_of: Option<Name>,
}

impl Listed {
    pub fn of(dictionary: &Dictionary, name: Option<Name>) -> Self {
        Self {
            name,
            id: dictionary.into(),
            word_count: dictionary.word_count() as u32,
            history_of: None,
        }
    }

    pub fn built_in(list: &BuiltIn) -> Self {
        Self {
            name: Some(Name::of(list)),
            id: list.id(),
            word_count: list.word_count,
            history_of: None,
        }
    }
}

/// The name to give a dictionary, and whether the name may be moved from another dictionary.
#[derive(Clone, Debug, Default)]
pub struct Naming {
    pub name: Option<Name>,
    pub replace: bool,
    /// The name moves only from this id.
    pub expected_id: Option<DictionaryId>,
}

impl Naming {
    /// Reads a request's fields, where empty means none. A failure has the field and the cause.
    pub fn parse(
        name: &str,
        replace: bool,
        expected_id: &str,
    ) -> Result<Self, (&'static str, String)> {
        let name = Some(name).filter(|name| !name.is_empty()).map(Name::parse);
        let name = name.transpose().map_err(|cause| ("name", cause))?;
        let expected_id = match expected_id {
            "" => Ok(None),
            _ if name.is_none() || !replace => Err("it needs a name and replace".into()),
            text => DictionaryId::parse(text)
                .map(Some)
                .ok_or_else(|| format!("{} is not an id", quoted(text))),
        };
        Ok(Self {
            name,
            replace,
            expected_id: expected_id.map_err(|cause| ("expected_id", cause))?,
        })
    }
}

/// What a name or an id stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub id: DictionaryId,
    /// The ids that the name had before, newest first.
    pub earlier_ids: Arc<[DictionaryId]>,
}

impl From<DictionaryId> for Target {
    fn from(id: DictionaryId) -> Self {
        Self { id, earlier_ids: Arc::default() }
    }
}

impl Target {
    pub(super) fn moved_to(&self, id: DictionaryId) -> Self {
        let earlier = [self.id].into_iter().chain(self.earlier_ids.iter().copied());
        Self { id, earlier_ids: earlier.take(MOST_EARLIER).collect() }
    }
}
