//! Judges a player's ladder, and finds a hint.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::dictionary::{WordNumber, normalize};
use crate::solver::{Filter, Route, Unsolvable, View, Walker};

/// The work of judging one word.
const JUDGE: usize = 200;

/// The contract explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Solved,
    Unfinished,
    WrongBegin,
    PastEnd,
    InvalidWord,
    UnlistedWord,
    IllegalMove,
    RepeatedWord,
}

/// The review of an attempt at a puzzle that has a ladder.
#[derive(Debug, PartialEq, Eq)]
pub struct Review {
    pub verdict: Verdict,
    pub fault_index: Option<u32>,
    pub par_steps: u32,
    pub steps_taken: u32,
    pub steps_left: Option<u32>,
    /// The next word, and the steps along its way.
    pub hint: Option<(String, u32)>,
}

pub async fn review(
    view: &View,
    (begin, end): (&str, &str),
    words: &[String],
    forbid_repeats: bool,
    walker: &mut Walker,
) -> Result<Review, Unsolvable> {
    let par_steps = steps(view, begin, end, walker).await?;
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
        walker.pace.breathe(JUDGE).await;
    }
    let is_done = play.last == play.end;
    let (steps_left, hint) = if is_done { (Some(0), None) } else { play.way_on(walker).await };
    let sound = if is_done { Verdict::Solved } else { Verdict::Unfinished };
    Ok(Review {
        verdict: fault.map_or(sound, |fault| fault.0),
        fault_index: fault.map(|fault| fault.1),
        par_steps,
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
    async fn way_on(&self, walker: &mut Walker) -> (Option<u32>, Option<(String, u32)>) {
        // Some shortest way nearly always avoids the hidden and the played words,
        // and an index can find that one.
        if let Some(hint) = self.hint(&self.view.without(Filter::default()), walker).await {
            return (Some(hint.1), Some(hint));
        }
        let without_played = |skip_hidden| {
            let played = self.played.iter().flatten().copied().collect();
            self.view.without(Filter::new(None, skip_hidden, played))
        };
        match steps(&without_played(false), &self.last, &self.end, walker).await {
            Ok(steps) => (Some(steps), self.hint(&without_played(true), walker).await),
            Err(_) => (None, None),
        }
    }

    /// The hint among the shortest ways in `view`, if one is fit to offer.
    async fn hint(&self, view: &View, walker: &mut Walker) -> Option<(String, u32)> {
        let texts = (self.last.as_bytes(), self.end.as_bytes());
        let route = Route::find(view, texts, &mut walker.pace).await.ok()?;
        let ladders = walker.ladders(&route).await.ok()?;
        let is_played = |word| self.played.as_ref().is_some_and(|played| played.contains(&word));
        let fit = |word| !view.dictionary().is_hidden(word) && !is_played(word);
        let way = ladders.commonest_through(fit, &mut walker.pace).await?;
        let next = ladders.spell(&way).nth(1)?;
        Some((next.to_owned(), ladders.length() - 1))
    }
}

async fn steps(
    view: &View,
    begin: &str,
    end: &str,
    walker: &mut Walker,
) -> Result<u32, Unsolvable> {
    let route = Route::find(view, (begin.as_bytes(), end.as_bytes()), &mut walker.pace).await?;
    walker.steps(&route).await
}
