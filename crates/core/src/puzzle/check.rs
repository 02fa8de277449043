//! Judges a player's attempt, and finds a hint.

use std::borrow::Cow;

use foldhash::HashSet;

use super::figures::is_common;
use crate::dictionary::WordNumber;
use crate::graph::{Filter, View};
use crate::solver::{Ladders, QueryContext, ResolvedQuery, Unsolvable};
use crate::work::WorkMeter;

/// What a player has so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The puzzle's begin word.
    pub begin: String,
    /// The puzzle's end word.
    pub end: String,
    /// From the begin word on. None at all means that no move has been made.
    pub words: Vec<String>,
    /// The par that the puzzle's own row gives, if any, for the caller to compare with the true one.
    /// It changes no result.
    pub stated_steps: Option<u32>,
}

impl Attempt {
    /// An attempt at the puzzle from `begin` to `end`.
    pub fn new<W: Into<String>>(
        begin: impl Into<String>,
        end: impl Into<String>,
        words: impl IntoIterator<Item = W>,
    ) -> Self {
        let words = words.into_iter().map(Into::into).collect();
        Self { begin: begin.into(), end: end.into(), words, stated_steps: None }
    }

    /// A pair with no words.
    pub fn of_pair((begin, end): (impl Into<String>, impl Into<String>)) -> Self {
        Self { begin: begin.into(), end: end.into(), ..Self::default() }
    }

    crate::setters! {
        stated_steps: Option<u32>,
    }
}

/// How an attempt stands. Where one word has several faults, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It reaches the end word.
    Solved,
    /// It is sound so far, but short of the end.
    Unfinished,
    /// The puzzle has no ladder, so no word is judged.
    Unsolvable,
    /// Its first word is not the begin word.
    WrongBegin,
    /// A word follows the end word.
    PastEnd,
    /// Some text is not a word.
    InvalidWord,
    /// A word is not listed.
    UnlistedWord,
    /// A word is not one move from the one before.
    IllegalMove,
    /// A word is played twice, where that is forbidden.
    RepeatedWord,
}

impl Verdict {
    /// Its name in the contract, without the prefix and in lower case.
    #[inline]
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Unfinished => "unfinished",
            Self::Unsolvable => "unsolvable",
            Self::WrongBegin => "wrong_begin",
            Self::PastEnd => "past_end",
            Self::InvalidWord => "invalid_word",
            Self::UnlistedWord => "unlisted_word",
            Self::IllegalMove => "illegal_move",
            Self::RepeatedWord => "repeated_word",
        }
    }
}

/// A next word to offer a player.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// The next word of the commonest shortest of the ways on whose inner words are common.
    pub word: String,
    /// The moves along that way: above `steps_left` where a quicker way may not be shown.
    pub steps: u32,
}

/// The judgement of one attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Review {
    /// How it stands.
    pub verdict: Verdict,
    /// Where in its words the first fault is, from 0.
    pub fault_index: Option<u32>,
    /// Whether the puzzle has a ladder.
    pub outcome: Result<(), Unsolvable>,
    /// The fewest moves that solve the puzzle.
    pub par_steps: Option<u32>,
    /// Sound moves made, up to the first fault.
    pub steps_taken: u32,
    /// The fewest moves from the last sound word to the end. `None` at a dead end.
    pub steps_left: Option<u32>,
    /// `None` if nothing is left to play, or no way on may be shown.
    pub hint: Option<Hint>,
    /// Where an unfinished ladder has no hint: the fewest of its sound moves to take back for there
    /// to be one. `None` if no number will do.
    pub undo_steps: Option<u32>,
}

impl Review {
    pub(super) fn unsolvable(cause: Unsolvable) -> Self {
        Self {
            verdict: Verdict::Unsolvable,
            fault_index: None,
            outcome: Err(cause),
            par_steps: None,
            steps_taken: 0,
            steps_left: None,
            hint: None,
            undo_steps: None,
        }
    }
}

impl Default for Review {
    fn default() -> Self {
        Self::unsolvable(Unsolvable::NoLadder)
    }
}

/// The work of judging one word.
const JUDGE: usize = 200;

/// How attempts are judged, beyond the rules of the game.
#[derive(Clone, Copy)]
pub struct Judging {
    pub forbid_repeats: bool,
    /// The rarest word that a hint's way may pass through.
    pub common_rarity: Option<u32>,
}

/// A view, with the context that reaches its indexes.
pub type Solving<'a, 's> = (&'a View, &'a mut QueryContext<'s>);

/// `hints` is the same game among only the words that a hint may offer.
pub async fn review(
    attempt: &Attempt,
    judging: Judging,
    game: Solving<'_, '_>,
    hints: Solving<'_, '_>,
) -> Review {
    judge(attempt, judging, game, hints).await.unwrap_or_else(Review::unsolvable)
}

/// The verdict, with no word twice, on an attempt at a puzzle that has a ladder.
pub async fn verdict(attempt: &Attempt, view: &View, meter: &mut WorkMeter) -> Verdict {
    let followed = Play::follow(attempt, true, view, meter).await;
    followed.map_or(Verdict::Unsolvable, |(_, verdict, _)| verdict)
}

async fn judge(
    attempt: &Attempt,
    Judging { forbid_repeats, common_rarity }: Judging,
    (view, context): Solving<'_, '_>,
    (hint_view, hint_context): Solving<'_, '_>,
) -> Result<Review, Unsolvable> {
    let par_steps = steps(view, &attempt.begin, &attempt.end, context).await?;
    let (play, verdict, fault_index) =
        Play::follow(attempt, forbid_repeats, view, &mut context.meter).await?;
    let (mut steps_left, mut hint, mut undo_steps) = (Some(0), None, None);
    if play.last != play.end {
        (steps_left, hint) = play.way_on(common_rarity, context, (hint_view, hint_context)).await;
        if hint.is_none() {
            undo_steps = play.undo_steps(&attempt.words, (hint_view, hint_context)).await;
        }
    }
    Ok(Review {
        verdict,
        fault_index,
        outcome: Ok(()),
        par_steps: Some(par_steps),
        steps_taken: play.steps,
        steps_left,
        hint,
        undo_steps,
    })
}

/// An attempt, up to its last sound word.
struct Play<'a> {
    view: &'a View,
    last: Cow<'a, str>,
    end: Cow<'a, str>,
    /// Kept only where repeats are forbidden.
    played: Option<HashSet<WordNumber>>,
    steps: u32,
}

impl<'a> Play<'a> {
    /// Plays an attempt's words, and gives its verdict and the index of any fault.
    async fn follow(
        Attempt { begin, end, words, .. }: &'a Attempt,
        forbid_repeats: bool,
        view: &'a View,
        meter: &mut WorkMeter,
    ) -> Result<(Self, Verdict, Option<u32>), Unsolvable> {
        let word = |text| view.dictionary().normalize(text).map_err(|_| Unsolvable::InvalidWord);
        let mut play = Self { view, last: word(begin)?, end: word(end)?, played: None, steps: 0 };
        if forbid_repeats {
            play.played = Some(view.number_of(&play.last).into_iter().collect());
        }
        for (index, text) in (0..).zip(words) {
            let judged = if index == 0 { play.begin_with(text) } else { play.move_to(text) };
            if let Err(verdict) = judged {
                return Ok((play, verdict, Some(index)));
            }
            meter.pause_if_due(JUDGE).await;
        }
        let verdict = if play.last == play.end { Verdict::Solved } else { Verdict::Unfinished };
        Ok((play, verdict, None))
    }

    fn begin_with(&self, text: &str) -> Result<(), Verdict> {
        self.view
            .dictionary()
            .normalize(text)
            .is_ok_and(|word| word == self.last)
            .then_some(())
            .ok_or(Verdict::WrongBegin)
    }

    fn move_to(&mut self, text: &'a str) -> Result<(), Verdict> {
        if self.last == self.end {
            return Err(Verdict::PastEnd);
        }
        let word = self.view.dictionary().normalize(text).map_err(|_| Verdict::InvalidWord)?;
        let listed = self.view.number_of(&word).filter(|&number| self.view.lists(number));
        // The puzzle has a ladder, so its rules allow its end, listed or not.
        if listed.is_none() && word != self.end {
            return Err(Verdict::UnlistedWord);
        }
        if !self.view.moves().join(&self.last, &word) {
            return Err(Verdict::IllegalMove);
        }
        if self.played.as_mut().zip(listed).is_some_and(|(played, number)| !played.insert(number)) {
            return Err(Verdict::RepeatedWord);
        }
        self.last = word;
        self.steps += 1;
        Ok(())
    }

    /// The steps left, and the hint.
    async fn way_on(
        &self,
        common_rarity: Option<u32>,
        context: &mut QueryContext<'_>,
        (hint_view, hint_context): Solving<'_, '_>,
    ) -> (Option<u32>, Option<Hint>) {
        // The whole game is tried first, since one of its shortest ways can usually be offered as a
        // hint, or at least repeats no word.
        let whole = self.view.without(Filter::default());
        let Some(ladders) = self.ladders(&whole, context).await else { return (None, None) };
        if let Some(hint) = self.hint(&ladders, common_rarity, context).await {
            return (Some(hint.steps), Some(hint));
        }
        let mut steps_left = ladders.length() - 1;
        if ladders.count_through(|word| !self.is_played(word), &mut context.meter).await == 0 {
            let unplayed = self.view.without(self.left_behind());
            let Ok(steps) = steps(&unplayed, &self.last, &self.end, context).await else {
                return (None, None);
            };
            steps_left = steps;
        }
        let common = hint_view.without(self.left_behind());
        let Some(ladders) = self.ladders(&common, hint_context).await else {
            return (Some(steps_left), None);
        };
        (Some(steps_left), self.hint(&ladders, None, hint_context).await)
    }

    /// How far back the latest of the played `words` that has a hint is, where the last has none.
    async fn undo_steps(&self, words: &[String], (view, context): Solving<'_, '_>) -> Option<u32> {
        // Words that are taken back could be played again, but they can stay removed: a way on
        // through one of them would have given that word a hint.
        let played = self.played.iter().flatten().copied().collect();
        let common = view.without(Filter::new(None, false, played));
        let mut tried = HashSet::default();
        for (undone, word) in (1..).zip(words[..self.steps as usize].iter().rev()) {
            if tried.insert(word) && steps(&common, word, &self.end, context).await.is_ok() {
                return Some(undone);
            }
            context.meter.pause_if_due(JUDGE).await;
        }
        None
    }

    fn is_played(&self, word: WordNumber) -> bool {
        self.played.as_ref().is_some_and(|played| played.contains(&word))
    }

    /// Removes the played words. The last one stays, since the way on starts there.
    fn left_behind(&self) -> Filter {
        let is_earlier = |word: &WordNumber| self.view.dictionary().word(*word) != self.last;
        let earlier = self.played.iter().flatten().copied().filter(is_earlier);
        Filter::new(None, false, earlier.collect())
    }

    async fn ladders<'v>(
        &self,
        view: &'v View,
        context: &mut QueryContext<'_>,
    ) -> Option<Ladders<'v>> {
        context.ladders_between(view, [&self.last, &self.end]).await.ok()
    }

    /// The hint among some shortest ways, if one is fit to offer.
    async fn hint(
        &self,
        ladders: &Ladders<'_>,
        common_rarity: Option<u32>,
        context: &mut QueryContext<'_>,
    ) -> Option<Hint> {
        let dictionary = self.view.dictionary();
        let fit = |word| is_common(dictionary, common_rarity, word) && !self.is_played(word);
        let way = ladders.commonest_through(fit, &mut context.meter).await?;
        let next = ladders.spell(&way).nth(1)?;
        Some(Hint { word: next.to_owned(), steps: ladders.length() - 1 })
    }
}

async fn steps(
    view: &View,
    begin: &str,
    end: &str,
    context: &mut QueryContext<'_>,
) -> Result<u32, Unsolvable> {
    let query =
        ResolvedQuery::find(view, (begin.as_bytes(), end.as_bytes()), &mut context.meter).await?;
    context.steps(&query).await
}
