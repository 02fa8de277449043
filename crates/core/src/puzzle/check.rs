//! Judges a player's ladder, and finds a hint.

use std::borrow::Cow;

use foldhash::HashSet;

use super::figures::is_common;
use super::review::{Attempt, Hint, Review, Verdict};
use crate::dictionary::WordNumber;
use crate::graph::{Filter, View};
use crate::solver::{Ladders, QueryContext, ResolvedQuery, Unsolvable};
use crate::work::WorkMeter;

/// The work of judging one word.
const JUDGE: usize = 200;

/// How attempts are judged, beyond the rules of the game.
#[derive(Clone, Copy)]
pub struct Judging {
    pub forbid_repeats: bool,
    /// The rarest word that a hint's way should pass through.
    pub common_rarity: Option<u32>,
}

/// A view, with the context that reaches its indexes.
pub type Solving<'a, 's> = (&'a View, &'a mut QueryContext<'s>);

/// `hints` is the same game among only the words that a hint should offer.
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
    hints: Solving<'_, '_>,
) -> Result<Review, Unsolvable> {
    let par_steps = steps(view, &attempt.begin, &attempt.end, context).await?;
    let (play, verdict, fault_index) =
        Play::follow(attempt, forbid_repeats, view, &mut context.meter).await?;
    let is_done = play.last == play.end;
    let (steps_left, hint) =
        if is_done { (Some(0), None) } else { play.way_on(common_rarity, context, hints).await };
    Ok(Review {
        verdict,
        fault_index,
        outcome: Ok(()),
        par_steps: Some(par_steps),
        steps_taken: play.steps,
        steps_left,
        hint,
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
    /// Plays an attempt's words, and gives its verdict and the place of any fault.
    async fn follow(
        Attempt { begin, end, words }: &'a Attempt,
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
        // Some shortest way is most often fit to offer, or at least repeats no word.
        let whole = self.view.without(Filter::default());
        let Some(ladders) = self.ladders(&whole, context).await else { return (None, None) };
        if let Some(hint) = self.hint(&ladders, common_rarity, context).await {
            return (Some(hint.steps), Some(hint));
        }
        let mut steps_left = ladders.length() - 1;
        if ladders.count_through(|word| !self.is_played(word), &mut context.meter).await == 0 {
            let unplayed = self.view.without(self.left_behind(false));
            let Ok(steps) = steps(&unplayed, &self.last, &self.end, context).await else {
                return (None, None);
            };
            steps_left = steps;
        }
        let mut hint =
            self.hint_in(&hint_view.without(self.left_behind(false)), hint_context).await;
        if hint.is_none() && common_rarity.is_some() {
            hint = self.hint_in(&self.view.without(self.left_behind(true)), context).await;
        }
        (Some(steps_left), hint)
    }

    fn is_played(&self, word: WordNumber) -> bool {
        self.played.as_ref().is_some_and(|played| played.contains(&word))
    }

    /// Removes the played words but the last, to which no shortest way returns.
    fn left_behind(&self, skip_hidden: bool) -> Filter {
        let is_earlier = |word: &WordNumber| self.view.dictionary().word(*word) != self.last;
        let earlier = self.played.iter().flatten().copied().filter(is_earlier);
        Filter::new(None, skip_hidden, earlier.collect())
    }

    async fn ladders<'v>(
        &self,
        view: &'v View,
        context: &mut QueryContext<'_>,
    ) -> Option<Ladders<'v>> {
        context.ladders_between(view, [&self.last, &self.end]).await.ok()
    }

    async fn hint_in(&self, view: &View, context: &mut QueryContext<'_>) -> Option<Hint> {
        self.hint(&self.ladders(view, context).await?, None, context).await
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
