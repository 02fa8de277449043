//! The figures of a pair that an editor chose, and the answer to print for it.

use super::check::{Solving, verdict};
use super::difficulty::Level;
use super::figures::{self, FoundPuzzle, Puzzle, clues_of, is_common, spelled};
use super::givens::{Given, TooLongForGivens, givens};
use super::review::{Attempt, Verdict};
use crate::dictionary::WordNumber;
use crate::graph::View;
use crate::solver::{Ladders, QueryContext, ResolvedQuery, Unsolvable};

/// What is said of a chosen pair that has a ladder.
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

/// The level of a rating's answer, which may be above par. Each step above par is a detour too.
pub fn answer_level(Rating { puzzle, answer, .. }: &Rating) -> Level {
    let above_par = answer.len().saturating_sub(puzzle.ladder.len()) as u32;
    Level::of(figures::difficulty(puzzle.steps + above_par, puzzle.detours + above_par))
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

/// The same with its query, and all its ladders at par.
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
