//! Answers with all their words in one string, for callers that print them or make columns of them.

use super::answer::{Answer, AnswerHead};
use super::writer::AnswerWriter;
use crate::engine::error::Error;
use crate::solver::Unsolvable;
use crate::work::RESULT_BYTES;

/// Consecutive answers, or parts of them. No word holds white space, so a space parts the words of
/// a ladder or a level, and a line feed ends it.
#[derive(Default)]
pub struct PackedAnswers {
    /// Each part's index and length.
    parts: Vec<(u32, Result<u32, Unsolvable>)>,
    /// The rest of each, up to the last part that has more. Plain lengths thus take little memory.
    details: Vec<Detail>,
    text: String,
}

#[derive(Clone, Copy, Default)]
struct Detail {
    ladder_count: u64,
    cost: u64,
    truncated: bool,
    continues: bool,
    /// Where its words stop.
    end: usize,
}

/// One answer, or a part of one whose ladders are too many to hold at once.
#[derive(Clone, Copy)]
pub struct PackedAnswer<'a> {
    /// All but its words.
    pub head: AnswerHead,
    /// The next part has more ladders of this answer.
    pub continues: bool,
    /// Its ladders or its levels, a line for each.
    pub lists: &'a str,
}

impl<'a> PackedAnswer<'a> {
    /// Empty if there is none.
    pub fn first_ladder(&self) -> &'a str {
        self.lists.lines().next().unwrap_or_default()
    }
}

impl PackedAnswers {
    /// How many parts there are.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The part at this position.
    #[inline]
    pub fn get(&self, at: usize) -> PackedAnswer<'_> {
        let (index, length) = self.parts[at];
        let head = AnswerHead::new(index as usize, length);
        let Some(&Detail { ladder_count, cost, truncated, continues, end }) = self.details.get(at)
        else {
            return PackedAnswer { head, continues: false, lists: "" };
        };
        let start = at.checked_sub(1).map_or(0, |before| self.details[before].end);
        let head = AnswerHead { ladder_count, cost, truncated, ..head };
        PackedAnswer { head, continues, lists: &self.text[start..end] }
    }

    /// Every part, in order.
    pub fn iter(&self) -> impl Iterator<Item = PackedAnswer<'_>> {
        (0..self.len()).map(|at| self.get(at))
    }

    /// Adds the answers that follow, and joins the parts of each into one.
    pub fn extend(&mut self, more: &Self) {
        for at in 0..more.details.len() {
            let PackedAnswer { head, continues, lists } = more.get(at);
            self.text.push_str(lists);
            if !continues {
                self.end_part(head, false);
            }
        }
        self.parts.extend_from_slice(&more.parts[more.details.len()..]);
    }

    /// Adds an answer, or a part of one, to the query at `index` of its batch.
    pub fn push(&mut self, index: usize, answer: &Answer, continues: bool) {
        let Answer { outcome, length, ladder_count, ref ladders, truncated, ref levels, cost } =
            *answer;
        for list in ladders.iter().chain(levels) {
            self.add_list(list.iter().map(String::as_str));
        }
        let length = outcome.map(|()| length);
        self.end_part(
            AnswerHead { index: index as u32, length, ladder_count, truncated, cost },
            continues,
        );
    }

    #[inline]
    fn add_list<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        for word in words {
            self.text.push_str(word);
            self.text.push(' ');
        }
        if self.text.ends_with(' ') {
            self.text.pop();
        }
        self.text.push('\n');
    }

    #[inline]
    fn end_part(&mut self, head: AnswerHead, continues: bool) {
        let AnswerHead { index, length, ladder_count, truncated, cost } = head;
        let (start, end) = (self.details.last().map_or(0, |last| last.end), self.text.len());
        if end > start || ladder_count > 0 || cost > 0 || truncated || continues {
            self.details.resize(self.parts.len(), Detail { end: start, ..Detail::default() });
            self.details.push(Detail { ladder_count, cost, truncated, continues, end });
        }
        self.parts.push((index, length));
    }
}

/// Writes packed answers. Each group is handed on with a copy of `B`, which tells its reader the
/// batch that they belong to.
pub struct Packer<B> {
    batch: B,
    answers: PackedAnswers,
    open: Open,
    full: Option<PackedAnswers>,
    /// The text in the groups that have been handed on.
    handed_on: usize,
}

/// What has been written of an answer that has not ended.
#[derive(Clone, Copy)]
enum Open {
    Nothing,
    Ladders,
    /// Up to the level with these steps.
    Levels(u32),
}

impl<B> Packer<B> {
    pub fn new(batch: B) -> Self {
        Self {
            batch,
            answers: PackedAnswers::default(),
            open: Open::Nothing,
            full: None,
            handed_on: 0,
        }
    }
}

impl<B: Clone + Send + Sync + 'static> AnswerWriter for Packer<B> {
    type Written = (B, PackedAnswers);
    type Error = Error;
    const NAMES_ITS_DICTIONARY: bool = false;

    fn for_job(&self, queries: usize) -> Self {
        let answers = PackedAnswers { parts: Vec::with_capacity(queries), ..Default::default() };
        Self { answers, ..Self::new(self.batch.clone()) }
    }

    #[inline]
    fn bare_answer(&mut self, head: AnswerHead) {
        self.answers.end_part(head, false);
    }

    #[inline]
    fn ladder<'w>(
        &mut self,
        head: AnswerHead,
        words: impl Iterator<Item = &'w str>,
    ) -> Result<(), Error> {
        // An answer is cut only ahead of a further ladder, so its last part is never empty.
        if matches!(self.open, Open::Ladders) && self.answers.text.len() >= RESULT_BYTES {
            self.answers.end_part(head, true);
            self.handed_on += self.answers.text.len();
            self.full = Some(std::mem::take(&mut self.answers));
        }
        self.open = Open::Ladders;
        self.answers.add_list(words);
        Ok(())
    }

    fn level(&mut self, _: AnswerHead, steps: u32, words: &[&str]) -> Result<(), Error> {
        if matches!(self.open, Open::Levels(last) if last == steps) {
            self.answers.text.pop();
            self.answers.text.push(' ');
        }
        self.open = Open::Levels(steps);
        self.answers.add_list(words.iter().copied());
        Ok(())
    }

    #[inline]
    fn end_answer(&mut self, head: AnswerHead) -> Result<(), Error> {
        self.open = Open::Nothing;
        self.answers.end_part(head, false);
        Ok(())
    }

    /// An answer's ladders may be cut between two parts, but its levels stay together.
    #[inline]
    fn take_full(&mut self) -> Option<Self::Written> {
        if let Some(full) = self.full.take() {
            return Some((self.batch.clone(), full));
        }
        if self.answers.text.len() < RESULT_BYTES || !matches!(self.open, Open::Nothing) {
            return None;
        }
        self.handed_on += self.answers.text.len();
        Some((self.batch.clone(), std::mem::take(&mut self.answers)))
    }

    fn finish(self, _: bool) -> (Self::Written, usize) {
        let bytes = self.handed_on + self.answers.text.len();
        ((self.batch, self.answers), bytes)
    }
}
