//! What a game holds.

use crate::backend::Backend;
use crate::options::Settings;

pub struct Game {
    pub backend: Backend,
    pub settings: Settings,
    /// The dictionary whose defaults it has inherited.
    pub defaults_from: Option<String>,
    pub origin: Origin,
}

/// How a game came by its dictionary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Default,
    Named,
    OwnWords,
}
