//! Chooses letters to print, until one ladder is the only one of its length that fits.
//!
//! The ladders are counted, never listed, and exactly, since they may be more
//! than 2⁶⁴. A word that all of them pass through parts them into *sections* that
//! have no effect on each other, so a letter costs only a count of its own section.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::ops::Range;

use num_bigint::BigUint;

use crate::dictionary::{Dictionary, WordNumber};
use crate::solver::{Ladders, ResolvedQuery, Section, Walks};
use crate::work::WorkMeter;

/// The most steps of a ladder that gets givens. Their cost can grow with the cube of the steps.
const MOST_STEPS: usize = 1000;
/// Above par, the most for the words at all steps times the steps. Each letter counts through
/// those words, and the letters grow with the steps, so this is some seconds of work.
const MOST_WORDS_BY_STEPS: usize = 10_000_000;

/// Why a ladder of this many steps gets no givens.
#[derive(Debug, thiserror::Error)]
pub enum TooLongForGivens {
    #[error("takes {0} steps, and givens allow {MOST_STEPS}")]
    Steps(usize),
    #[error("takes {0} steps, which is too far above par for givens")]
    AbovePar(usize),
}

/// One letter of a ladder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Given {
    /// Which word, from 0 for the begin word.
    pub word: u32,
    /// Which of its letters, from 0.
    pub letter: u32,
}

/// The best next letter of one section. Orders by the share of ladders that it
/// leaves, and then by its place.
struct Choice {
    left: BigUint,
    of: BigUint,
    given: Given,
    section: usize,
}

impl Ord for Choice {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.left * &other.of).cmp(&(&other.left * &self.of)).then(self.given.cmp(&other.given))
    }
}

impl PartialOrd for Choice {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Choice {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Choice {}

/// `key` is a ladder of `query`, whose ends are listed and whose words are all of one length.
pub async fn givens(
    key: &[WordNumber],
    query: &ResolvedQuery<'_>,
    shortest: Ladders<'_>,
    dictionary: &Dictionary,
    meter: &mut WorkMeter,
) -> Result<Vec<Given>, TooLongForGivens> {
    let steps = key.len() - 1;
    if steps > MOST_STEPS {
        return Err(TooLongForGivens::Steps(steps));
    }
    let walks = if key.len() == shortest.length() as usize {
        Walks::at_par(shortest, meter).await
    } else {
        drop(shortest);
        let walks = Walks::of_steps(query, steps as u32, MOST_WORDS_BY_STEPS / steps, meter).await;
        walks.ok_or(TooLongForGivens::AbovePar(steps))?
    };
    let key = Key { words: key, dictionary };
    let (mut sections, _memory) = walks.sections().await;
    let mut choices = BinaryHeap::new();
    for (number, section) in sections.iter().enumerate() {
        choices.extend(key.best_choice(section, number, meter).await.map(Reverse));
    }
    let mut givens = Vec::new();
    while let Some(Reverse(Choice { given, section: number, .. })) = choices.pop() {
        givens.push(given);
        let section = &mut sections[number];
        section.keep(given.word, |word| key.matches(given.word, word).any(|at| at == given.letter));
        choices.extend(key.best_choice(section, number, meter).await.map(Reverse));
    }
    Ok(givens)
}

struct Key<'k> {
    words: &'k [WordNumber],
    dictionary: &'k Dictionary,
}

impl Key<'_> {
    fn letters(&self) -> Range<u32> {
        0..self.dictionary.word(self.words[0]).chars().count() as u32
    }

    /// The places where a word agrees with the key's at these steps.
    fn matches(&self, steps: u32, word: WordNumber) -> impl Iterator<Item = u32> {
        let [wanted, word] =
            [self.words[steps as usize], word].map(|w| self.dictionary.word(w).chars());
        (0..)
            .zip(wanted.zip(word))
            .filter(|(_, (wanted, letter))| wanted == letter)
            .map(|(at, _)| at)
    }

    /// `None` once only the key's way through the section is left.
    async fn best_choice(
        &self,
        section: &Section<'_>,
        number: usize,
        meter: &mut WorkMeter,
    ) -> Option<Choice> {
        let (all, through) = section.count_ways(meter).await;
        let mut best: Option<(BigUint, Given)> = None;
        for (steps, words) in through {
            let mut left = vec![BigUint::ZERO; self.letters().len()];
            for (word, ways) in words {
                self.matches(steps, word).for_each(|at| left[at as usize] += &ways);
                meter.pause_if_due(20 * left.len()).await;
            }
            let givens = self.letters().map(|letter| Given { word: steps, letter });
            best = best.into_iter().chain(left.into_iter().zip(givens)).min();
        }
        let (left, given) = best.filter(|(left, _)| *left < all)?;
        Some(Choice { left, of: all, given, section: number })
    }
}
