//! Tells a replica that is frozen from one that is busy.
//!
//! A busy one answers health checks. Behind a proxy those may reach some other
//! replica, so a long silence is also put to the test of a second try.

use std::sync::Arc;
use std::time::Duration;

use super::replica::Replica;

/// Silence is counted in ticks, so time that the caller spends blocked is no part of it.
pub const TICK: Duration = Duration::from_millis(250);
const PROBE_AFTER: Duration = Duration::from_millis(500);
/// Long enough for two probes.
const LEAST_PATIENCE: Duration = Duration::from_secs(3);
const PATIENCE_AMONG_SEVERAL: Duration = Duration::from_secs(5);
/// With no other replica to turn to, giving up sooner would gain nothing.
const PATIENCE_WITH_ONE: Duration = Duration::from_secs(20);
const SECOND_TRY_AFTER: Duration = Duration::from_secs(5);

/// How long one try has waited.
#[derive(Default)]
pub struct Silence {
    /// For a message of its own.
    of_call: Duration,
    /// For any sign of life.
    pub of_replica: Duration,
    signs_of_life: u64,
}

impl Silence {
    pub fn tick(&mut self, replica: &Arc<Replica>) {
        let signs = replica.signs_of_life();
        let has_stirred = std::mem::replace(&mut self.signs_of_life, signs) != signs;
        self.of_call += TICK;
        self.of_replica = if has_stirred { Duration::ZERO } else { self.of_replica + TICK };
        if self.is_notable() {
            replica.probe_if_due();
        }
    }

    pub fn is_notable(&self) -> bool {
        self.of_replica >= PROBE_AFTER
    }

    pub fn means_frozen(&self, retry_for: Duration, are_several: bool) -> bool {
        let most = if are_several { PATIENCE_AMONG_SEVERAL } else { PATIENCE_WITH_ONE };
        let patience =
            if retry_for.is_zero() { most } else { (retry_for / 2).clamp(LEAST_PATIENCE, most) };
        self.of_replica >= patience
    }

    /// Each second try lasts half as long as the silence before it, and the next
    /// comes at four times that silence. So a long query loses little to them, and
    /// one of them is long enough in the end.
    pub fn wants_second_try(&self, retry_for: Duration) -> bool {
        let mut start = if retry_for.is_zero() {
            SECOND_TRY_AFTER
        } else {
            (retry_for / 4).clamp(4 * TICK, SECOND_TRY_AFTER)
        };
        while 4 * start <= self.of_call {
            start *= 4;
        }
        (start..start + start / 2).contains(&self.of_call)
    }
}
