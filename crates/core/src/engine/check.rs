//! Checking players' attempts.

use super::each::{ItemWork, for_each};
use super::error::Error;
use super::loaded::{IndexedView, LoadedDictionary};
use crate::dictionary::RarityLimit;
use crate::graph::{Rules, View};
use crate::puzzle::{Attempt, Judging, Review, review};
use crate::setters;
use crate::solver::QueryContext;
use crate::work::Workers;

/// How to judge attempts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The game.
    pub rules: Rules,
    /// A word may be used only once, so steps left and hints avoid those played.
    pub forbid_repeats: bool,
    /// Where some way on keeps to words no rarer than this, the hint follows it, even
    /// if it is longer. The default is in the dictionary's settings.
    pub common_rarity: RarityLimit,
}

impl CheckOptions {
    setters! {
        rules: Rules,
        forbid_repeats: bool,
        common_rarity: impl Into<RarityLimit> => Into::into,
    }
}

#[derive(Clone)]
struct Checking {
    judging: Judging,
    /// The game among the words that a hint should offer.
    hints: IndexedView,
}

impl ItemWork for Checking {
    type Item = Attempt;
    type Result = Review;

    async fn run(
        &self,
        view: &View,
        attempt: &Attempt,
        context: &mut QueryContext<'_>,
    ) -> Result<Review, Error> {
        let mut hint_context = self.hints.context();
        let hints = (&self.hints.view, &mut hint_context);
        let review = review(attempt, self.judging, (view, context), hints).await;
        context.absorb(&hint_context);
        Ok(review)
    }

    /// A hint is no larger than the attempt, which was charged.
    fn words(_: &Review) -> (usize, usize) {
        (0, 0)
    }
}

pub(super) fn attempt_begin(attempt: &Attempt) -> &[u8] {
    attempt.begin.as_bytes()
}

pub async fn check(
    dictionary: &LoadedDictionary,
    options: &CheckOptions,
    attempts: Vec<Attempt>,
    workers: &Workers,
) -> Result<Vec<Review>, Error> {
    let CheckOptions { ref rules, forbid_repeats, common_rarity } = *options;
    let common_rarity = dictionary.dictionary().settings().common_limit(common_rarity);
    let begins = attempts.iter().map(attempt_begin);
    let view = dictionary.view(rules, attempts.len(), begins.clone(), workers).await?;
    let hints = dictionary.common_view(&view.view, common_rarity, begins, workers).await;
    let checking = Checking { judging: Judging { forbid_repeats, common_rarity }, hints };
    for_each(checking, attempts, usize::MAX, view, workers).await
}
