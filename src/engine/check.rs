//! Checking players' attempts.

use super::each::{ItemWork, for_each};
use super::error::Error;
use super::loaded::LoadedDictionary;
use super::workers::Workers;
use crate::graph::{Rules, View};
use crate::puzzle::{Attempt, Review, review};
use crate::solver::QueryContext;

/// How to judge attempts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The game.
    pub rules: Rules,
    /// A word may be used only once, so steps left and hints avoid those played.
    pub forbid_repeats: bool,
}

#[derive(Clone, Copy)]
struct Reviewing {
    forbid_repeats: bool,
}

impl ItemWork for Reviewing {
    type Item = Attempt;
    type Result = Review;

    async fn run(self, view: &View, attempt: &Attempt, context: &mut QueryContext<'_>) -> Review {
        review(view, attempt, self.forbid_repeats, context).await
    }
}

pub async fn check(
    dictionary: &LoadedDictionary,
    options: &CheckOptions,
    attempts: Vec<Attempt>,
    workers: &Workers,
) -> Result<Vec<Review>, Error> {
    let CheckOptions { ref rules, forbid_repeats } = *options;
    let view = dictionary.view(rules, attempts.len(), workers).await?;
    for_each(Reviewing { forbid_repeats }, attempts, view, workers).await
}
