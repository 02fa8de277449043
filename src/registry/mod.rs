//! Names and stored dictionaries, and which of those are in memory.

mod blocking;
mod cache;
mod catalog;
mod error;
mod lookup;
mod names;
mod reference;
mod store;

pub use blocking::blocking;
pub use catalog::{Catalog, Listed, PageToken};
pub use error::RegistryError;
pub use lookup::Registry;
pub use reference::{Name, Reference};
pub use store::{Store, StoreError};
