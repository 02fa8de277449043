//! What a `rungs.Game` holds.

use super::opening::Origin;
use crate::backend::Backend;
use crate::options::Settings;

pub struct State {
    pub backend: Backend,
    pub settings: Settings,
    pub origin: Origin,
}
