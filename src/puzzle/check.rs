//! Judges a player's ladder, and finds a hint.

use std::borrow::Cow;

use foldhash::HashSet;

use super::figures::is_common;
use super::review::{Attempt, Hint, Review, Verdict};
use crate::dictionary::{WordNumber, normalize};
use crate::graph::{Filter, View};
use crate::solver::{QueryContext, ResolvedQuery, Unsolvable};

/// The work of judging one word.
const JUDGE: usize = 200;

/// How attempts are judged, beyond the rules of the game.
#[derive(Clone, Copy)]
pub struct Judging {
    pub forbid_repeats: bool,
    /// The rarest word that a hint's way should pass through.
    pub common_rarity: Option<u32>,
}

pub async fn review(
    view: &View,
    attempt: &Attempt,
    judging: Judging,
    context: &mut QueryContext<'_>,
) -> Review {
    judge(view, attempt, judging, context).await.unwrap_or_else(Review::unsolvable)
}

async fn judge(
    view: &View,
    Attempt { begin, end, words }: &Attempt,
    Judging { forbid_repeats, common_rarity }: Judging,
    context: &mut QueryContext<'_>,
) -> Result<Review, Unsolvable> {
    let par_steps = steps(view, begin, end, context).await?;
    let word = |text| normalize(text).map_err(|_| Unsolvable::InvalidWord);
    let mut play = Play { view, last: word(begin)?, end: word(end)?, played: None, steps: 0 };
    if forbid_repeats {
        play.played = Some(view.dictionary().find(&play.last).into_iter().collect());
    }
    let mut fault = None;
    for (index, text) in (0..).zip(words) {
        let judged = if index == 0 { play.begin_with(text) } else { play.move_to(text) };
        if let Err(verdict) = judged {
            fault = Some((verdict, index));
            break;
        }
        context.meter.pause_if_due(JUDGE).await;
    }
    let is_done = play.last == play.end;
    let (steps_left, hint) =
        if is_done { (Some(0), None) } else { play.way_on(common_rarity, context).await };
    let sound = if is_done { Verdict::Solved } else { Verdict::Unfinished };
    Ok(Review {
        verdict: fault.map_or(sound, |fault| fault.0),
        fault_index: fault.map(|fault| fault.1),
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
    fn begin_with(&self, text: &str) -> Result<(), Verdict> {
        normalize(text).is_ok_and(|word| word == self.last).then_some(()).ok_or(Verdict::WrongBegin)
    }

    fn move_to(&mut self, text: &'a str) -> Result<(), Verdict> {
        if self.last == self.end {
            return Err(Verdict::PastEnd);
        }
        let word = normalize(text).map_err(|_| Verdict::InvalidWord)?;
        let listed = self.view.dictionary().find(&word).filter(|&number| self.view.lists(number));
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
    ) -> (Option<u32>, Option<Hint>) {
        // Some shortest way is most often fit to offer, and an index can find that one.
        let whole = self.view.without(Filter::default());
        if let Some(hint) = self.hint(&whole, common_rarity, context).await {
            return (Some(hint.steps), Some(hint));
        }
        let without_played = |max_rarity, skip_hidden| {
            let played = self.played.iter().flatten().copied().collect();
            self.view.without(Filter::new(max_rarity, skip_hidden, played))
        };
        let Ok(steps) = steps(&without_played(None, false), &self.last, &self.end, context).await
        else {
            return (None, None);
        };
        let mut hint = self.hint(&without_played(common_rarity, true), None, context).await;
        if hint.is_none() && common_rarity.is_some() {
            hint = self.hint(&without_played(None, true), None, context).await;
        }
        (Some(steps), hint)
    }

    /// The hint among the shortest ways in `view`, if one is fit to offer.
    async fn hint(
        &self,
        view: &View,
        common_rarity: Option<u32>,
        context: &mut QueryContext<'_>,
    ) -> Option<Hint> {
        let texts = (self.last.as_bytes(), self.end.as_bytes());
        let query = ResolvedQuery::find(view, texts, &mut context.meter).await.ok()?;
        let ladders = context.ladders(&query).await.ok()?;
        let is_played = |word| self.played.as_ref().is_some_and(|played| played.contains(&word));
        let fit = |word| is_common(view.dictionary(), common_rarity, word) && !is_played(word);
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
