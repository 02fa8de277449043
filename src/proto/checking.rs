//! Conversions of Check's messages.

use rungs_core::build;
use rungs_core::engine::{CheckOptions, Error};
use rungs_core::puzzle::{Attempt, Hint, Review};

use super::generated as wire;
use super::ladders::{
    UnknownValue, convert_all, read_limit, read_outcome, read_rules, write_limit, write_rules,
};

impl wire::CheckRequest {
    /// A request with no dictionary and no attempts yet.
    pub fn new(options: CheckOptions) -> Self {
        let CheckOptions { rules, forbid_repeats, common_rarity, .. } = options;
        Self {
            dictionary: String::new(),
            rules: write_rules(rules),
            attempts: Vec::new(),
            forbid_repeats,
            common_rarity: write_limit(common_rarity),
        }
    }

    /// The `dictionary` field, and the rest.
    pub fn read(self) -> Result<(String, CheckOptions, Vec<Attempt>), Error> {
        let Self { dictionary, rules, attempts, forbid_repeats, common_rarity } = self;
        let common_rarity = read_limit(common_rarity);
        let options =
            build!(CheckOptions { rules: read_rules(rules)?, forbid_repeats, common_rarity });
        Ok((dictionary, options, convert_all(attempts)))
    }
}

impl From<Review> for wire::Review {
    fn from(review: Review) -> Self {
        let Review {
            verdict,
            fault_index,
            outcome,
            par_steps,
            steps_taken,
            steps_left,
            hint,
            undo_steps,
            ..
        } = review;
        let (hint, hint_steps) =
            hint.map(|Hint { word, steps, .. }| (word, steps)).unwrap_or_default();
        Self {
            verdict: wire::Verdict::from(verdict).into(),
            fault_index,
            outcome: wire::Outcome::of(outcome).into(),
            par_steps: par_steps.unwrap_or(0),
            steps_taken,
            steps_left,
            hint,
            hint_steps,
            undo_steps,
        }
    }
}

impl TryFrom<wire::Review> for Review {
    type Error = UnknownValue;

    fn try_from(review: wire::Review) -> Result<Self, UnknownValue> {
        let wire::Review {
            verdict,
            fault_index,
            outcome,
            par_steps,
            steps_taken,
            steps_left,
            hint,
            hint_steps,
            undo_steps,
        } = review;
        let verdict = wire::Verdict::read("verdict", verdict)?
            .ok_or(UnknownValue { field: "verdict", value: verdict })?;
        let outcome = read_outcome(outcome)?;
        let par_steps = outcome.is_ok().then_some(par_steps);
        let hint = (!hint.is_empty()).then_some(build!(Hint { word: hint, steps: hint_steps }));
        Ok(build!(Self {
            verdict,
            fault_index,
            outcome,
            par_steps,
            steps_taken,
            steps_left,
            hint,
            undo_steps
        }))
    }
}
