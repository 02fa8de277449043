//! The dictionaries that a caller may reach.

use rungs_core::dictionary::BuiltIn;

use crate::registry::{Name, Reference};
use crate::service::errors::Fault;

/// Every dictionary, or only what a token's prefix allows. The store is never asked, so a refusal
/// does not tell whether another team's name exists.
#[derive(Clone, Default, PartialEq)]
pub struct Scope {
    pub prefix: Option<Name>,
}

impl Scope {
    /// An id cannot be guessed, so whoever has one was given it, or has its words.
    pub fn check_read(&self, reference: &Reference) -> Result<(), Fault> {
        match reference {
            Reference::Name(name) if BuiltIn::find(name.as_str()).is_none() => {
                self.check_change(reference)
            }
            _ => Ok(()),
        }
    }

    /// Callers who upload the same words share an id, so no team may retire one.
    pub fn check_change(&self, reference: &Reference) -> Result<(), Fault> {
        let Some(prefix) = &self.prefix else { return Ok(()) };
        match reference {
            Reference::Name(name) if name.as_str().starts_with(prefix.as_str()) => Ok(()),
            Reference::Name(name) => {
                Err(Fault::OutsidePrefix { name: name.clone(), prefix: prefix.clone() })
            }
            Reference::Id(_) => Err(Fault::SharedId),
        }
    }
}
