//! Rating chosen pairs.

use super::check::attempt_begin;
use super::each::{ItemWork, for_each};
use super::error::Error;
use super::loaded::{IndexedView, LoadedDictionary};
use crate::dictionary::{RarityLimit, quoted};
use crate::graph::{Endpoints, Rules, View};
use crate::puzzle::{Attempt, Rater, Rating};
use crate::setters;
use crate::solver::{QueryContext, Unsolvable};
use crate::work::Workers;

/// How to rate pairs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RateOptions {
    /// The game. Its `endpoints` has no effect here: both ends must be listed.
    pub rules: Rules,
    /// What counts as a common inner word. The default is in the dictionary's settings.
    pub common_rarity: RarityLimit,
    /// Asks for [`Rating::givens`], which `insert_delete` does not allow.
    pub givens: bool,
    /// Asks for [`Rating::clues`], and for those of its puzzle.
    pub clues: bool,
}

impl RateOptions {
    setters! {
        rules: Rules,
        common_rarity: impl Into<RarityLimit> => Into::into,
        givens: bool,
        clues: bool,
    }

    /// Fails as a call with these options would, whatever its dictionary.
    pub fn validate(&self) -> Result<(), Error> {
        if self.givens && self.rules.insert_delete {
            return Err(Error::invalid(
                "givens",
                "letters have no fixed places with insert_delete",
            ));
        }
        Ok(())
    }
}

#[derive(Clone)]
struct PairRating {
    rater: Rater,
    /// The game among its common words, for the pairs that have no common ladder at par.
    common: IndexedView,
}

impl ItemWork for PairRating {
    type Item = Attempt;
    type Result = Result<Rating, Unsolvable>;

    async fn run(
        &self,
        view: &View,
        pair: &Attempt,
        context: &mut QueryContext<'_>,
    ) -> Result<Self::Result, Error> {
        let mut common_context = self.common.context();
        let common = (&self.common.view, &mut common_context);
        let rating = self.rater.rate(pair, (view, context), common).await;
        context.absorb(&common_context);
        rating.map_err(|cause| {
            let [begin, end] = [&pair.begin, &pair.end].map(|word| quoted(word));
            Error::invalid("givens", format_args!("{begin} to {end} {cause}"))
        })
    }

    fn words(result: &Self::Result) -> (usize, usize) {
        let Ok(rating) = result else { return (0, 0) };
        // The two ends and the figures take about as much memory as eight more words.
        (rating.texts().count() + 8, rating.texts().map(String::len).sum())
    }
}

/// The words of each pair are its author's answer, if it has any.
pub async fn rate(
    dictionary: &LoadedDictionary,
    options: &RateOptions,
    pairs: Vec<Attempt>,
    workers: &Workers,
) -> Result<Vec<Result<Rating, Unsolvable>>, Error> {
    rate_within(dictionary, options, pairs, usize::MAX, workers).await
}

/// Leaves out the remaining pairs once the text of the ladders and clues passes `most_text` bytes.
pub async fn rate_within(
    dictionary: &LoadedDictionary,
    options: &RateOptions,
    pairs: Vec<Attempt>,
    most_text: usize,
    workers: &Workers,
) -> Result<Vec<Result<Rating, Unsolvable>>, Error> {
    options.validate()?;
    let RateOptions { ref rules, common_rarity, givens, clues } = *options;
    let common_rarity = dictionary.dictionary().settings().common_limit(common_rarity);
    let rules = Rules { endpoints: Endpoints::BothListed, ..rules.clone() };
    let begins = pairs.iter().map(attempt_begin);
    let view = dictionary.view(&rules, pairs.len(), begins.clone(), workers).await?;
    let common = dictionary.common_view(&view.view, common_rarity, begins, workers).await;
    let rating = PairRating { rater: Rater { common_rarity, givens, clues }, common };
    for_each(rating, pairs, most_text, view, workers).await
}
