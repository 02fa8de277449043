//! How callers point to a dictionary. Only these types become paths in the
//! store, so no caller's text can reach outside it.

use std::fmt;

use rungs_core::dictionary::{BuiltIn, DictionaryId, quoted};

/// Up to 63 of a-z, 0-9, `.`, `_` and `-`, starting with a letter or a digit;
/// or a built-in list's name, which never reaches the store.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

impl Name {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_plain = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
        let bytes = text.as_bytes();
        if BuiltIn::ALL.iter().any(|list| list.name == text)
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

    pub(super) fn of(list: &BuiltIn) -> Self {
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
