//! What ends a call early.

use std::time::Instant;

use rungs_core::engine::Error;

use super::error::GameError;

/// When calls give up. By default they never do.
#[derive(Clone, Copy, Default)]
pub struct Stop {
    /// Calls then fail with [`GameError::Timeout`].
    pub deadline: Option<Instant>,
    /// Asked many times a second, on any of a call's threads. Once it returns true, the call
    /// fails with [`Error::Cancelled`].
    pub should_cancel: Option<fn() -> bool>,
}

impl Stop {
    fn is_late(self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub(super) fn is_due(self) -> bool {
        self.is_late() || self.should_cancel.is_some_and(|should_cancel| should_cancel())
    }

    /// The engine calls both kinds of stop a cancellation, so this tells them apart.
    pub(super) fn explain(self, error: Error) -> GameError {
        if error == Error::Cancelled && self.is_late() { GameError::Timeout } else { error.into() }
    }
}
