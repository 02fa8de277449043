//! What an earlier schedule recorded for a day: its puzzle, its clues and the pairs that it lost.

use std::ops::Range;

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::{ScheduleOptions, ScheduledDay};
use crate::dictionary::{Dictionary, DictionaryId, FIND_WORK, Folding, WordNumber, quoted};
use crate::engine::look_up::normal_form;
use crate::graph::View;
use crate::puzzle::{Attempt, Misfit, Puzzle, Verdict, verdict};
use crate::work::WorkMeter;

/// One day of `keep`, `kept_steps` and `kept_days` together. What is unknown is empty.
#[derive(Clone, Copy)]
pub struct DayRecord<'o> {
    pub ends: [&'o str; 2],
    pub par: Option<u32>,
    pub ladder: &'o [String],
    pub clues: &'o [String],
    pub puzzle: Option<&'o Puzzle>,
    pub dictionary_id: &'o str,
}

impl<'o> DayRecord<'o> {
    /// `None` if the day had no pair.
    pub fn of(options: &'o ScheduleOptions, day: i64) -> Option<Self> {
        let kept = options.kept_days.get(&day);
        let puzzle = kept.and_then(|kept| kept.puzzle.as_ref());
        let ends = match options.keep.get(&day) {
            Some((begin, end)) => [&begin[..], end],
            None => [&puzzle?.begin[..], &puzzle?.end],
        };
        let par = puzzle.map(|puzzle| puzzle.steps).filter(|&steps| steps > 0);
        Some(Self {
            ends,
            par: par.or(options.kept_steps.get(&day).copied()),
            ladder: puzzle.map_or(&[], |puzzle| &puzzle.ladder),
            clues: puzzle.map_or(&[], |puzzle| &puzzle.clues),
            puzzle,
            dictionary_id: kept.map_or("", |kept| &kept.dictionary_id),
        })
    }

    /// Every day that had a pair, in no order.
    pub fn all(options: &'o ScheduleOptions) -> impl Iterator<Item = (i64, Self)> + Send {
        let others = options.kept_days.keys().filter(|day| !options.keep.contains_key(day));
        options.keep.keys().chain(others).filter_map(|&day| Some((day, Self::of(options, day)?)))
    }

    /// Those of them that are outside the period.
    pub fn published(
        options: &'o ScheduleOptions,
        period: Range<i64>,
    ) -> impl Iterator<Item = (i64, Self)> + Send {
        Self::all(options).filter(move |(day, _)| !period.contains(day))
    }

    /// An end is `None` where the dictionary lacks it.
    pub fn numbers(&self, dictionary: &Dictionary) -> [Option<WordNumber>; 2] {
        self.ends.map(|word| dictionary.find_raw(word))
    }

    /// Whether the ladder is this pair's. An editor may type a new pair over a row and leave the rest.
    pub fn has_own_ladder(&self, dictionary: &Dictionary) -> bool {
        let ends = self.ladder.first().zip(self.ladder.last());
        ends.is_some_and(|(first, last)| {
            // Spellings are compared, since the dictionary may have lost a frozen day's words.
            [&first[..], last].map(|word| normal_form(dictionary, word))
                == self.ends.map(|word| normal_form(dictionary, word))
        })
    }

    /// The ladder, if it solves the pair in this game.
    pub async fn sound_ladder(
        &self,
        view: &View,
        meter: &mut WorkMeter,
    ) -> Option<Vec<WordNumber>> {
        let attempt = Attempt::new(self.ends[0], self.ends[1], self.ladder);
        if self.ladder.is_empty() || verdict(&attempt, view, meter).await != Verdict::Solved {
            return None;
        }
        self.ladder.iter().map(|word| view.dictionary().find_raw(word)).collect()
    }

    /// The parts of the ladder that the dictionary still has.
    pub async fn known_parts(
        &self,
        dictionary: &Dictionary,
        meter: &mut WorkMeter,
    ) -> Vec<Vec<WordNumber>> {
        let (mut parts, mut part) = (Vec::new(), Vec::new());
        for word in self.ladder {
            match dictionary.find_raw(word) {
                Some(number) => part.push(number),
                None if part.is_empty() => {}
                None => parts.push(std::mem::take(&mut part)),
            }
            meter.pause_if_due(FIND_WORK).await;
        }
        parts.push(part);
        parts
    }

    /// Gives each word of the day's puzzle the clue that it had, in place of the dictionary's.
    /// Tells of any change to the clues that does not follow from a change of words.
    pub async fn pass_on_clues(
        &self,
        puzzle: &mut Puzzle,
        dictionary: &Dictionary,
        meter: &mut WorkMeter,
    ) -> Option<Misfit> {
        if self.clues.is_empty() && (self.ladder.is_empty() || puzzle.clues.is_empty()) {
            return None;
        }
        let words = self.clued_words(puzzle, dictionary);
        let mut clues = HashMap::default();
        for word in self.ladder {
            clues.extend(dictionary.find_raw(word).map(|number| (number, "")));
            meter.pause_if_due(FIND_WORK).await;
        }
        for (word, clue) in words.iter().zip(self.clues) {
            if let Some(number) = word.and_then(|word| dictionary.find_raw(word)) {
                clues.insert(number, &clue[..]);
            }
            meter.pause_if_due(FIND_WORK).await;
        }
        let has_no_word = |&(at, clue): &(usize, &String)| {
            !clue.is_empty() && words.get(at).is_none_or(Option::is_none)
        };
        let dropped = self.clues.iter().enumerate().filter(has_no_word).count() as u32;

        let mut added = Vec::new();
        puzzle.clues.resize(puzzle.ladder.len(), String::new());
        for (word, clue) in puzzle.ladder.iter().zip(&mut puzzle.clues) {
            match dictionary.find(word).and_then(|number| clues.get(&number)) {
                Some(kept) if !kept.is_empty() => *clue = (*kept).into(),
                Some(_) if !clue.is_empty() => added.push(word.clone()),
                _ => {}
            }
            meter.pause_if_due(FIND_WORK).await;
        }
        if dropped > 0 {
            Some(Misfit::CluesDropped(dropped))
        } else {
            (!added.is_empty()).then_some(Misfit::CluesAdded(added))
        }
    }

    /// The word that each clue is for, where that is certain. There may be a clue for each word of
    /// the ladder, or as in a book, for each inner word.
    fn clued_words<'a>(&'a self, now: &'a Puzzle, dictionary: &Dictionary) -> Vec<Option<&'a str>> {
        let mut words = Vec::from_iter(self.ladder.iter().map(|word| Some(&word[..])));
        let has_same_ends =
            [&now.begin, &now.end].map(|word| dictionary.find(word)) == self.numbers(dictionary);
        if words.is_empty() && has_same_ends && self.par.is_none_or(|par| par == now.steps) {
            // With no ladder beside them, the inner clues could be for any ladder at par.
            let is_certain = |at| now.ladder_count == 1 || at == 0 || at == now.steps;
            words.extend(
                (0..).zip(&now.ladder).map(|(at, word)| is_certain(at).then_some(&word[..])),
            );
        }
        match words.len().checked_sub(self.clues.len()) {
            Some(0) => words,
            Some(2) => words[1..words.len() - 1].to_vec(),
            _ => Vec::new(),
        }
    }
}

/// The hex digits of a mark. Two pairs share one with a chance of 2⁻⁴⁸, and then both are retired.
const MARK_DIGITS: usize = 12;
/// Keeps a spreadsheet from taking a mark for a number.
const MARK_PREFIX: char = 'p';

/// Stands for a pair, in either direction and in any dictionary. A row does not spell the pairs
/// that it lost, since they were often replaced for a word that must not be shown. Accents do not
/// count, since an edit may come to fold them.
pub fn pair_mark(ends: [&str; 2], dictionary: &Dictionary) -> String {
    let plain = Folding::of_accents();
    let mut ends = ends.map(|word| plain.apply(normal_form(dictionary, word)));
    ends.sort();
    format!("{MARK_PREFIX}{}", hex::encode(&Sha256::digest(ends.join(" "))[..MARK_DIGITS / 2]))
}

/// Says what is wrong with a kept day's `dictionary_id` or `retired_pairs`, if anything is.
pub fn check_kept_day(day: &ScheduledDay) -> Result<(), String> {
    let id = &day.dictionary_id;
    if !id.is_empty() && DictionaryId::parse(id).is_none() {
        return Err(format!(
            "its dictionary_id, {}, is not \"sha256:\" and 64 hex digits",
            quoted(id)
        ));
    }
    let is_mark = |text: &&String| {
        text.strip_prefix(MARK_PREFIX).is_some_and(|digits| {
            digits.len() == MARK_DIGITS
                && digits.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
        })
    };
    match day.retired_pairs.iter().find(|text| !is_mark(text)) {
        Some(text) => {
            Err(format!("its retired_pairs has {}, which no schedule wrote", quoted(text)))
        }
        None => Ok(()),
    }
}
