//! The figures of a pair that an editor chose, the answer to print for it, and its given letters.
//!
//! Choosing givens counts the ladders with big integers and never lists them, since there may be
//! over 2⁶⁴. A word that all of them pass through parts them into *sections* that have no effect on
//! each other, so a letter costs only a count of its own section.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::ops::Range;

use num_bigint::BigUint;

use super::check::{Attempt, Solving, Verdict, verdict};
use super::figures;
use super::figures::{FoundPuzzle, Puzzle, clues_of, is_common, spelled};
use crate::dictionary::{Dictionary, WordNumber};
use crate::graph::View;
use crate::solver::{Ladders, QueryContext, ResolvedQuery, Section, Unsolvable, Walks};
use crate::work::WorkMeter;

/// The figures and the answer of a chosen pair that has a ladder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rating {
    /// Its figures, with an `index` of 0. If `common_ladder_count` is 0, `ladder` is
    /// the commonest of all the ladders at par.
    pub puzzle: Puzzle,
    /// The hidden words in that ladder, in its order.
    pub hidden_words: Vec<String>,
    /// If asked for, letters to print so that `answer` is the only ladder of its length that fits,
    /// through any listed words, even with one twice. Each in turn is the one that leaves the
    /// fewest ladders; of several, the first.
    pub givens: Vec<Given>,
    /// The ladder to print: the author's own if one is given and is sound, or with none given, the
    /// commonest of the shortest ladders whose inner words are all common. It may be above par, or
    /// empty.
    pub answer: Vec<String>,
    /// If the author gave an answer, the verdict on it, with no word twice.
    pub verdict: Option<Verdict>,
    /// If asked for, one for each word of `answer`, empty where the dictionary has none.
    pub clues: Vec<String>,
}

impl Rating {
    /// The words and clues of its lists, which are most of its size.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        self.puzzle
            .texts()
            .chain([&self.hidden_words, &self.answer, &self.clues].into_iter().flatten())
    }

    /// The answer with `_` for each inner letter that is not given.
    pub fn pattern(&self) -> Vec<String> {
        let ladder = &self.answer;
        let mut pattern: Vec<Vec<char>> =
            ladder.iter().map(|word| word.chars().collect()).collect();
        let inner = pattern.get_mut(1..ladder.len().saturating_sub(1)).unwrap_or_default();
        inner.iter_mut().for_each(|letters| letters.fill('_'));
        for &Given { word, letter } in &self.givens {
            let (word, at) = (word as usize, letter as usize);
            if let Some(letter) = ladder.get(word).and_then(|word| word.chars().nth(at)) {
                pattern[word][at] = letter;
            }
        }
        pattern.into_iter().map(String::from_iter).collect()
    }
}

/// The difficulty of a rating's answer, which may be above par. Each step above par is a detour too.
pub fn answer_difficulty(Rating { puzzle, answer, .. }: &Rating) -> u32 {
    let above_par = answer.len().saturating_sub(puzzle.ladder.len()) as u32;
    figures::difficulty(puzzle.steps + above_par, puzzle.detours + above_par)
}

/// How pairs are rated, beyond the rules of the game.
#[derive(Clone, Copy)]
pub struct Rater {
    pub common_rarity: Option<u32>,
    pub givens: bool,
    pub clues: bool,
}

impl Rater {
    /// The words of `pair` are its author's answer, if it has any. The game must want both ends
    /// listed, and `common` is the same game among its common words.
    pub async fn rate(
        self,
        pair: &Attempt,
        (view, context): Solving<'_, '_>,
        common: Solving<'_, '_>,
    ) -> Result<Result<Rating, Unsolvable>, TooLongForGivens> {
        let ends = (pair.begin.as_str(), pair.end.as_str());
        let (found, query, ladders) = match solve(view, ends, self.common_rarity, context).await {
            Ok(solved) => solved,
            Err(cause) => return Ok(Err(cause)),
        };
        let (dictionary, meter) = (view.dictionary(), &mut context.meter);
        let verdict =
            if pair.words.is_empty() { None } else { Some(verdict(pair, view, meter).await) };
        let answer = match verdict {
            Some(Verdict::Solved) => {
                pair.words.iter().filter_map(|word| dictionary.find_raw(word)).collect()
            }
            Some(_) => Vec::new(),
            None if found.common_ladder_count > 0 => found.ladder.clone(),
            None => commonest_in(common, query.words()).await.unwrap_or_default(),
        };
        let givens = if self.givens && !answer.is_empty() {
            givens(&answer, &query, ladders, dictionary, meter).await?
        } else {
            Vec::new()
        };
        let hidden = found.ladder.iter().filter(|&&word| dictionary.is_hidden(word));
        Ok(Ok(Rating {
            puzzle: found.spell(dictionary, 0, self.clues),
            hidden_words: spelled(dictionary, hidden),
            givens,
            clues: if self.clues { clues_of(dictionary, &answer) } else { Vec::new() },
            answer: spelled(dictionary, &answer),
            verdict,
        }))
    }
}

/// The commonest shortest ladder between two of the dictionary's words, which the view may not list.
async fn commonest_in(
    (view, context): Solving<'_, '_>,
    ends: [&str; 2],
) -> Option<Vec<WordNumber>> {
    let ladders = context.ladders_between(view, ends).await.ok()?;
    let listed = ladders.commonest_through(|_| true, &mut context.meter).await?;
    ladders.spell(&listed).map(|word| view.number_of(word)).collect()
}

/// A pair's figures. Both ends must be listed in `view`.
pub async fn find_figures(
    view: &View,
    ends: (&str, &str),
    common_rarity: Option<u32>,
    context: &mut QueryContext<'_>,
) -> Result<FoundPuzzle, Unsolvable> {
    Ok(solve(view, ends, common_rarity, context).await?.0)
}

/// A pair's figures, with its query and all its ladders at par.
async fn solve<'v>(
    view: &'v View,
    (begin, end): (&str, &str),
    common_rarity: Option<u32>,
    context: &mut QueryContext<'_>,
) -> Result<(FoundPuzzle, ResolvedQuery<'v>, Ladders<'v>), Unsolvable> {
    let query =
        ResolvedQuery::find(view, (begin.as_bytes(), end.as_bytes()), &mut context.meter).await?;
    let ladders = context.ladders(&query).await?;
    let (dictionary, meter) = (view.dictionary(), &mut context.meter);
    let common = |word| is_common(dictionary, common_rarity, word);
    let ladder_count = ladders.count_through(|_| true, meter).await;
    let common_ladder_count = ladders.count_through(common, meter).await;
    let fit = |word| common_ladder_count == 0 || common(word);
    let ladder = ladders.commonest_through(fit, meter).await.ok_or(Unsolvable::NoLadder)?;
    let rarity = ladder.iter().map(|&word| dictionary.rarity(word)).max().unwrap_or(0);
    let detours = figures::detours(view.moves(), query.words(), ladders.length() - 1);
    let position = None;
    Ok((
        FoundPuzzle { ladder, ladder_count, common_ladder_count, rarity, detours, position },
        query,
        ladders,
    ))
}

/// The most steps of a ladder that gets givens. Their cost can grow with the cube of the steps.
const MOST_STEPS: usize = 1000;
/// For an answer above par, a limit on its steps times the words that could stand at any step.
/// Choosing each letter visits all those words, and more steps need more letters, so the limit is
/// some seconds of work.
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

/// The best next letter of one section. Orders by the fraction of the ladders that it leaves, and
/// then by its position.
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

/// Chooses letters to print, until `answer` is the only ladder of its length that fits. It is a
/// ladder of `query`, whose ends are listed and whose words are all of one length.
async fn givens(
    answer: &[WordNumber],
    query: &ResolvedQuery<'_>,
    shortest: Ladders<'_>,
    dictionary: &Dictionary,
    meter: &mut WorkMeter,
) -> Result<Vec<Given>, TooLongForGivens> {
    let steps = answer.len() - 1;
    if steps > MOST_STEPS {
        return Err(TooLongForGivens::Steps(steps));
    }
    let walks = if answer.len() == shortest.length() as usize {
        Walks::at_par(shortest, meter).await
    } else {
        drop(shortest);
        let walks = Walks::of_steps(query, steps as u32, MOST_WORDS_BY_STEPS / steps, meter).await;
        walks.ok_or(TooLongForGivens::AbovePar(steps))?
    };
    let answer = Answer { words: answer, dictionary };
    let (mut sections, _memory) = walks.sections().await;
    let mut choices = BinaryHeap::new();
    for (number, section) in sections.iter().enumerate() {
        choices.extend(answer.best_choice(section, number, meter).await.map(Reverse));
    }
    let mut givens = Vec::new();
    while let Some(Reverse(Choice { given, section: number, .. })) = choices.pop() {
        givens.push(given);
        let section = &mut sections[number];
        section
            .keep(given.word, |word| answer.matches(given.word, word).any(|at| at == given.letter));
        choices.extend(answer.best_choice(section, number, meter).await.map(Reverse));
    }
    Ok(givens)
}

struct Answer<'k> {
    words: &'k [WordNumber],
    dictionary: &'k Dictionary,
}

impl Answer<'_> {
    fn letters(&self) -> Range<u32> {
        0..self.dictionary.word(self.words[0]).chars().count() as u32
    }

    /// The positions at which a word agrees with the answer's word at this step.
    fn matches(&self, steps: u32, word: WordNumber) -> impl Iterator<Item = u32> {
        let [wanted, word] =
            [self.words[steps as usize], word].map(|w| self.dictionary.word(w).chars());
        (0..)
            .zip(wanted.zip(word))
            .filter(|(_, (wanted, letter))| wanted == letter)
            .map(|(at, _)| at)
    }

    /// `None` once only the answer's way through the section is left.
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
