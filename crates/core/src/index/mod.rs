//! Exact distances within one component, without a search.
//!
//! Queries take indexes through [`IndexHandles`], which also report what their
//! searches cost. Once those have paid for an index, the [`IndexScheduler`] builds it.

mod flood;
mod handles;
mod labelling;
mod labels;
mod machine;
mod ranking;
mod scheduler;
mod slots;
mod table;
mod tiers;

pub use handles::{IndexHandles, IndexSet};
pub use machine::prefetch;
pub use scheduler::{DEFAULT_INDEX_MEMORY, Evictable, IndexScheduler};
pub use tiers::{FAR, LocalComponent};
